// An ephemeron that lacks a key waits for it, so that a chain takes linear time in any order.
#include "runtime/memprof/retainers/ephemeral.h"
#include "runtime/core/mutator.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/memprof/host/scratch.h"
#include "runtime/memprof/retainers/cells.h"
#include <string.h>

typedef struct {
    value ephemeron;
    mlsize_t next_key; // those before it have been reached
    size_t next;       // 1 + the index of another that waits for the same block, or 0
} Waiter;

static struct {
    TABLE(Waiter) waiters;
    TABLE(size_t) woken;  // indices in `waiters`
    WordMap awaited;      // by block, 1 + the index of its last waiter
    TABLE(value) holding; // the ephemerons whose data was followed, in that order
} ephemeral;

static bool is_in_heap(value v) {
    return Is_block(v) && !header_is_static(Hd_val(block_containing(v)));
}

static RouteId route_of(value v) {
    return cell_route_id(shadow_peek(block_containing(v)));
}

static void enlist(value ephemeron) {
    if (!is_in_heap(Field(ephemeron, EPHEMERON_DATA)))
        return;
    SCRATCH_PUSH(ephemeral.woken, ephemeral.waiters.count);
    SCRATCH_PUSH(ephemeral.waiters, (Waiter){ephemeron, EPHEMERON_FIRST_KEY});
}

// The ephemeron itself or a key, or 0 if it holds its data.
static value first_unreached(Waiter *waiter) {
    if (route_of(waiter->ephemeron) == 0)
        return waiter->ephemeron;
    for (; waiter->next_key < Wosize_val(waiter->ephemeron); waiter->next_key++) {
        value key = Field(waiter->ephemeron, waiter->next_key);
        if (is_in_heap(key) && route_of(key) == 0)
            return block_containing(key);
    }
    return 0;
}

static bool follow_data(value ephemeron, RouteFollower *follow) {
    RouteId route = route_extend(route_of(ephemeron), make_step(STEP_FIXED, FIXED_EPHEMERON_DATA));
    for (mlsize_t i = EPHEMERON_FIRST_KEY; i < Wosize_val(ephemeron); i++)
        if (is_in_heap(Field(ephemeron, i)))
            route = route_depend_on(route, route_of(Field(ephemeron, i)));
    return follow(block_containing(Field(ephemeron, EPHEMERON_DATA)), route);
}

static void consider(size_t index, RouteFollower *follow) {
    Waiter *waiter = &ephemeral.waiters.items[index];
    value needed = first_unreached(waiter);
    if (!needed) {
        SCRATCH_PUSH(ephemeral.holding, waiter->ephemeron);
        follow_data(waiter->ephemeron, follow);
        return;
    }
    WordEntry *entry = scratch_map_claim(&ephemeral.awaited, (uintptr_t)needed, 0);
    waiter->next = entry->content;
    entry->content = index + 1;
    *shadow_cell(needed) = CELL_AWAITED;
}

void ephemeral_wake(value block) {
    size_t last = word_map_find(&ephemeral.awaited, (uintptr_t)block)->content;
    for (size_t i = last; i != 0; i = ephemeral.waiters.items[i - 1].next)
        SCRATCH_PUSH(ephemeral.woken, i - 1);
}

void ephemeral_reach(RouteFollower *follow) {
    memset(&ephemeral, 0, sizeof ephemeral);
    ephemerons_each(enlist);
    while (ephemeral.woken.count > 0)
        consider(ephemeral.woken.items[--ephemeral.woken.count], follow);
    for (size_t i = 0; i < ephemeral.awaited.capacity; i++) {
        value block = (value)ephemeral.awaited.entries[i].key;
        if (block != 0 && route_of(block) == 0)
            *shadow_cell(block) = 0;
    }
}

void ephemeral_revisit(RouteFollower *follow) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < ephemeral.holding.count; i++)
            has_changed |= follow_data(ephemeral.holding.items[i], follow);
    }
}
