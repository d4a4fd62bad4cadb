#include "runtime/gc/finalisers.h"
#include "runtime/core/actions.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include <caml/callback.h>
#include <caml/fail.h>

typedef struct {
    value function, block;
    Domain *domain; // NULL once that has ended
} Finaliser;

typedef struct {
    TABLE(Finaliser) entries;
    size_t first_young; // the earlier ones have been through a minor collection
} Finalisers;

// A domain's calls to make, from `next` on.
typedef struct DueFinalisers {
    Finalisers calls;
    size_t next;
    bool is_running;
} DueFinalisers;

static Finalisers reviving, last;

static value run_calls(void) {
    DueFinalisers *due = domain_self()->finalisers;
    while (!due->is_running && due->next < due->calls.entries.count) {
        Finaliser call = due->calls.entries.items[due->next++];
        if (due->next == due->calls.entries.count)
            due->next = due->calls.entries.count = due->calls.first_young = 0;
        due->is_running = true;
        value outcome = caml_callback_exn(call.function, call.block);
        due->is_running = false;
        if (Is_exception_result(outcome)) {
            actions_request(ACTION_FINALISE);
            return outcome;
        }
    }
    return Val_unit;
}

void finalisers_prepare_domain(void) {
    actions_set_handler(ACTION_FINALISE, run_calls);
    if (!domain_self()->finalisers)
        domain_self()->finalisers = table_zeroed(1, sizeof(DueFinalisers));
}

// The first domain may do nothing but wait for the others.
static Domain *find_heir(void) {
    EACH_DOMAIN (domain)
        if (domain->status != DOMAIN_BLOCKED)
            return domain;
    return &first_domain;
}

static void queue_call(Finaliser entry, value argument) {
    Domain *domain = entry.domain && entry.domain->is_live ? entry.domain : find_heir();
    TABLE_PUSH(domain->finalisers->calls.entries, (Finaliser){entry.function, argument, domain});
    if (!(domain->actions & 1U << ACTION_FINALISE))
        actions_request_in(domain, ACTION_FINALISE);
}

static void leave_to_heir(Finalisers *table, const Domain *domain) {
    for (size_t i = 0; i < table->entries.count; i++)
        if (table->entries.items[i].domain == domain)
            table->entries.items[i].domain = NULL;
}

void finalisers_bequeath(Domain *domain) {
    DueFinalisers *due = domain->finalisers;
    for (size_t i = due->next; i < due->calls.entries.count; i++)
        queue_call(due->calls.entries.items[i], due->calls.entries.items[i].block);
    TABLE_FREE(due->calls.entries);
    *due = (DueFinalisers){0};
    leave_to_heir(&reviving, domain);
    leave_to_heir(&last, domain);
}

static void scan(Finalisers *table, size_t first, bool with_blocks, RootVisitor *visit) {
    for (size_t i = first; i < table->entries.count; i++) {
        visit(&table->entries.items[i].function);
        if (with_blocks)
            visit(&table->entries.items[i].block);
    }
}

// A young block that is to be revived is promoted anyway, and left for a major cycle to find.
void finalisers_scan(RootScope scope, RootVisitor *visit) {
    bool young = scope == ROOTS_YOUNG;
    scan(&reviving, young ? reviving.first_young : 0, young, visit);
    scan(&last, young ? last.first_young : 0, false, visit);
    EACH_DOMAIN (domain) {
        DueFinalisers *due = domain->finalisers;
        scan(&due->calls, young ? MAX(due->calls.first_young, due->next) : due->next, true, visit);
    }
}

void finalisers_scan_weak(RootVisitor *visit) {
    scan(&reviving, 0, true, visit);
    scan(&last, 0, true, visit);
}

void finalisers_after_minor(void) {
    size_t kept = last.first_young;
    for (size_t i = kept; i < last.entries.count; i++) {
        Finaliser entry = last.entries.items[i];
        entry.block = minor_survivor(entry.block);
        if (entry.block)
            last.entries.items[kept++] = entry;
        else
            queue_call(entry, Val_unit);
    }
    last.first_young = last.entries.count = kept;
    reviving.first_young = reviving.entries.count;
    EACH_DOMAIN (domain)
        domain->finalisers->calls.first_young = domain->finalisers->calls.entries.count;
}

// Of blocks that die together, the last to get its finaliser is the first to have it called. A
// block may have several, so none is revived until all are found.
static void queue_dead(Finalisers *table) {
    TABLE(Finaliser) dead = {0};
    size_t kept = 0, old_count = table->first_young;
    for (size_t i = 0; i < table->entries.count; i++) {
        Finaliser entry = table->entries.items[i];
        if (mark_is_kept(entry.block)) {
            table->entries.items[kept++] = entry;
            continue;
        }
        TABLE_PUSH(dead, entry);
        table->first_young -= i < old_count;
    }
    table->entries.count = kept;
    while (dead.count > 0) {
        Finaliser entry = dead.items[--dead.count];
        queue_call(entry, table == &reviving ? entry.block : Val_unit);
        if (table == &reviving)
            mark_shade(entry.block);
    }
    TABLE_FREE(dead);
}

void finalisers_revive_dead(void) {
    queue_dead(&reviving);
}

void finalisers_after_marking(void) {
    queue_dead(&last);
}

// Floats and lazy values are refused because the compiler and the collector copy or drop their
// blocks.
static value add(Finalisers *table, value function, value block) {
    if (Is_long(block) || Tag_val(block) == Lazy_tag || Tag_val(block) == Forcing_tag ||
        Tag_val(block) == Forward_tag || Tag_val(block) == Double_tag)
        caml_invalid_argument("Gc.finalise");
    world_lock();
    TABLE_PUSH(table->entries, (Finaliser){function, block, domain_self()});
    world_unlock();
    return Val_unit;
}

value caml_final_register(value function, value block) {
    return add(&reviving, function, block);
}

value caml_final_register_called_without_value(value function, value block) {
    return add(&last, function, block);
}

value caml_final_release(value unit CAMLunused) {
    DueFinalisers *due = domain_self()->finalisers;
    due->is_running = false;
    if (due->next < due->calls.entries.count)
        actions_request(ACTION_FINALISE);
    return Val_unit;
}
