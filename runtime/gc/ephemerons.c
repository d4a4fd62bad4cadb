#include "runtime/gc/ephemerons.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/promote.h"

enum { VISIT_COST = 8 }; // as words of marking

const header_t ephemeron_empty_header[2] = {Caml_out_of_heap_header(0, Abstract_tag)};

typedef struct {
    value ephemeron;
    mlsize_t field;
} YoungField;

static TABLE(YoungField) young_fields;

// While they are cleaned, those before `cleaned` are done and those from `next_to_clean` on are
// not.
static TABLE(value) all;
static size_t cleaned, next_to_clean;

typedef struct {
    value ephemeron;
    size_t next; // 1 + the index of another that waits for the same block, or 0
} Waiter;

// An ephemeron whose data is not marked waits for a block that it needs: itself or a key. The
// marker wakes it, so a chain takes linear time in any order.
static struct {
    size_t enlisted; // how many of `all` have been considered
    TABLE(value) woken;
    TABLE(Waiter) waiters;
    WordMap awaited; // by block, 1 + the index of its last waiter
} marking;

value ephemeron_create(mlsize_t key_count) {
    caml_check_urgent_gc(Val_unit);
    value ephemeron = caml_alloc_shr(EPHEMERON_FIRST_KEY + key_count, Abstract_tag);
    for (mlsize_t i = 0; i < Wosize_val(ephemeron); i++)
        Field(ephemeron, i) = EPHEMERON_EMPTY;
    world_lock();
    TABLE_PUSH(all, ephemeron);
    world_unlock();
    return ephemeron;
}

static void clean_keys(value ephemeron, mlsize_t first, mlsize_t end) {
    for (mlsize_t i = first; i < end; i++)
        if (!mark_is_kept(Field(ephemeron, i)))
            Field(ephemeron, i) = Field(ephemeron, EPHEMERON_DATA) = EPHEMERON_EMPTY;
}

value ephemeron_peek(value ephemeron, mlsize_t field) {
    if (major_cycle.phase != PHASE_CLEAN)
        return __atomic_load_n(&Field(ephemeron, field), __ATOMIC_ACQUIRE);
    world_lock();
    if (field == EPHEMERON_DATA)
        clean_keys(ephemeron, EPHEMERON_FIRST_KEY, Wosize_val(ephemeron));
    else
        clean_keys(ephemeron, field, field + 1);
    value content = Field(ephemeron, field);
    world_unlock();
    return content;
}

void ephemeron_store(value ephemeron, mlsize_t field, value content) {
    world_lock();
    value old = ephemeron_peek(ephemeron, field);
    __atomic_store_n(&Field(ephemeron, field), content, __ATOMIC_RELEASE);
    // Marking may have passed this ephemeron by, so its data is given the benefit of the doubt.
    if (major_cycle.phase == PHASE_MARK)
        mark_shade(Field(ephemeron, EPHEMERON_DATA));
    if (is_young_block(content) && !is_young_block(old)) {
        TABLE_PUSH(young_fields, (YoungField){ephemeron, field});
        if (young_fields.count > minor_size() / 4)
            minor_request();
    }
    world_unlock();
}

void ephemerons_promote_data(void) {
    for (size_t i = 0; i < young_fields.count; i++)
        if (young_fields.items[i].field == EPHEMERON_DATA)
            promote_root(&Field(young_fields.items[i].ephemeron, EPHEMERON_DATA));
}

void ephemerons_after_minor(void) {
    for (size_t i = 0; i < young_fields.count; i++) {
        value ephemeron = young_fields.items[i].ephemeron;
        value *field = &Field(ephemeron, young_fields.items[i].field);
        *field = minor_survivor(*field);
        if (*field == 0)
            *field = Field(ephemeron, EPHEMERON_DATA) = EPHEMERON_EMPTY;
    }
    young_fields.count = 0;
}

// Itself or a key, or 0 if it holds its data.
static value first_dead_part(value ephemeron) {
    if (!mark_is_kept(ephemeron))
        return ephemeron;
    for (mlsize_t i = EPHEMERON_FIRST_KEY; i < Wosize_val(ephemeron); i++)
        if (!mark_is_kept(Field(ephemeron, i)))
            return Field(ephemeron, i);
    return 0;
}

static void wake_waiters(value block) {
    const WordEntry *entry = word_map_find(&marking.awaited, (uintptr_t)block);
    for (size_t i = entry ? entry->content : 0; i != 0; i = marking.waiters.items[i - 1].next)
        TABLE_PUSH(marking.woken, marking.waiters.items[i - 1].ephemeron);
}

static void consider(value ephemeron) {
    if (mark_is_kept(Field(ephemeron, EPHEMERON_DATA)))
        return;
    value needed = first_dead_part(ephemeron);
    if (!needed) {
        mark_shade(Field(ephemeron, EPHEMERON_DATA));
        return;
    }
    WordEntry *entry = word_map_claim(&marking.awaited, (uintptr_t)block_containing(needed), 0);
    TABLE_PUSH(marking.waiters, (Waiter){ephemeron, entry->content});
    entry->content = marking.waiters.count;
    mark_watcher = wake_waiters;
}

bool ephemerons_mark(intnat *budget) {
    for (; mark_drain(budget) && *budget > 0; *budget -= VISIT_COST) {
        if (marking.woken.count > 0)
            consider(marking.woken.items[--marking.woken.count]);
        else if (marking.enlisted < all.count)
            consider(all.items[marking.enlisted++]);
        else
            return true;
    }
    return false;
}

void ephemerons_end_marking(void) {
    mark_watcher = NULL;
    marking.enlisted = 0;
    TABLE_FREE(marking.woken);
    TABLE_FREE(marking.waiters);
    word_map_free(&marking.awaited);
}

bool ephemerons_clean(intnat *budget) {
    for (; next_to_clean < all.count; *budget -= VISIT_COST) {
        if (*budget <= 0)
            return false;
        value ephemeron = all.items[next_to_clean++];
        if (!mark_is_kept(ephemeron))
            continue;
        clean_keys(ephemeron, EPHEMERON_FIRST_KEY, Wosize_val(ephemeron));
        *budget -= (intnat)Wosize_val(ephemeron);
        all.items[cleaned++] = ephemeron;
    }
    all.count = cleaned;
    cleaned = next_to_clean = 0;
    return true;
}

void ephemerons_scan_weak(RootVisitor *visit) {
    for (size_t i = 0; i < all.count; i++) {
        visit(&all.items[i]);
        for (mlsize_t field = EPHEMERON_DATA; field < Wosize_val(all.items[i]); field++)
            visit(&Field(all.items[i], field));
    }
}

void ephemerons_each(void (*visit)(value ephemeron)) {
    for (size_t i = 0; i < all.count; i++)
        if (i < cleaned || i >= next_to_clean)
            visit(all.items[i]);
}
