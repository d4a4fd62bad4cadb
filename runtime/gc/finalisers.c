#include "runtime/gc/finalisers.h"
#include "runtime/core/actions.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include <caml/callback.h>
#include <caml/fail.h>

typedef struct {
    value function, block;
} Finaliser;

typedef struct {
    TABLE(Finaliser) entries;
    size_t first_young; // the earlier ones have been through a minor collection
} Finalisers;

static Finalisers reviving, last;

// The calls to make, from `next_call` on.
static Finalisers calls;
static size_t next_call;
static bool running;

static value run_calls(void) {
    while (!running && next_call < calls.entries.count) {
        Finaliser call = calls.entries.items[next_call++];
        if (next_call == calls.entries.count)
            next_call = calls.entries.count = calls.first_young = 0;
        running = true;
        value outcome = caml_callback_exn(call.function, call.block);
        running = false;
        if (Is_exception_result(outcome)) {
            actions_request(ACTION_FINALISE);
            return outcome;
        }
    }
    return Val_unit;
}

static void queue_call(value function, value argument) {
    TABLE_PUSH(calls.entries, (Finaliser){function, argument});
    actions_request(ACTION_FINALISE);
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
    scan(&calls, young ? MAX(calls.first_young, next_call) : next_call, true, visit);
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
            queue_call(entry.function, Val_unit);
    }
    last.first_young = last.entries.count = kept;
    reviving.first_young = reviving.entries.count;
    calls.first_young = calls.entries.count;
}

// Of blocks that die together, the last to get its finaliser is the first to have it called.
static void reverse_calls(size_t first) {
    Finaliser *items = calls.entries.items;
    for (size_t end = calls.entries.count; first + 1 < end; first++) {
        Finaliser earlier = items[first];
        items[first] = items[--end];
        items[end] = earlier;
    }
}

static void queue_dead(Finalisers *table) {
    size_t first_call = calls.entries.count, kept = 0, old_count = table->first_young;
    for (size_t i = 0; i < table->entries.count; i++) {
        Finaliser entry = table->entries.items[i];
        if (mark_is_kept(entry.block)) {
            table->entries.items[kept++] = entry;
            continue;
        }
        queue_call(entry.function, table == &reviving ? entry.block : Val_unit);
        table->first_young -= i < old_count;
    }
    table->entries.count = kept;
    reverse_calls(first_call);
}

void finalisers_revive_dead(void) {
    size_t first = calls.entries.count;
    queue_dead(&reviving);
    for (size_t i = first; i < calls.entries.count; i++)
        mark_shade(calls.entries.items[i].block);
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
    actions_set_handler(ACTION_FINALISE, run_calls);
    TABLE_PUSH(table->entries, (Finaliser){function, block});
    return Val_unit;
}

value caml_final_register(value function, value block) {
    return add(&reviving, function, block);
}

value caml_final_register_called_without_value(value function, value block) {
    return add(&last, function, block);
}

value caml_final_release(value unit CAMLunused) {
    running = false;
    if (next_call < calls.entries.count)
        actions_request(ACTION_FINALISE);
    return Val_unit;
}
