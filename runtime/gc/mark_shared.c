// Each helper has a marker of its own, and the process's marker is the pool that they draw on. One
// that finds the pool empty says that it is hungry, and the busy ones then put back half of their
// work. Between slices all the work is in the pool.
#include "runtime/gc/mark_shared.h"

enum {
    STINT = 2048,    // the work between two looks at what is shared
    MOST_DRAWN = 32, // ranges at a time
};

// The pool is under the world's lock.
static struct {
    _Alignas(64) Marker *pool;
    _Atomic intnat budget;
    atomic_uint busy_count, hungry_count;
    atomic_bool has_work;
} slice;

// The oldest ranges tend to lead to the most.
static void put_back(Marker *own, size_t count) {
    for (size_t i = 0; i < count; i++)
        TABLE_PUSH(slice.pool->stack, own->stack.items[i]);
    for (size_t i = count; i < own->stack.count; i++)
        own->stack.items[i - count] = own->stack.items[i];
    own->stack.count -= count;
    slice.has_work = slice.pool->stack.count > 0;
}

static void feed_the_hungry(Marker *own) {
    if (own->stack.count == 0)
        marker_unqueue(own, (own->tail - own->head) / 2);
    if (own->stack.count == 0)
        return;
    world_lock();
    put_back(own, (own->stack.count + 1) / 2);
    world_unlock();
}

static bool draw(Marker *own) {
    Marker *pool = slice.pool;
    world_lock();
    for (size_t count = MIN((pool->stack.count + 1) / 2, MOST_DRAWN); count > 0; count--) {
        FieldRange range = pool->stack.items[--pool->stack.count];
        TABLE_PUSH(own->stack, range);
    }
    slice.busy_count += own->stack.count > 0;
    slice.has_work = pool->stack.count > 0;
    world_unlock();
    return own->stack.count > 0;
}

// False if the slice is over, or if the busy ones seem to have nothing to spare.
static bool find_work(Marker *own) {
    bool has_drawn = false;
    slice.hungry_count++;
    for (unsigned spins = world_patience(); !has_drawn && spins > 0 && slice.budget > 0; spins--) {
        if (slice.has_work)
            has_drawn = draw(own);
        else if (slice.busy_count == 0)
            break;
        else
            world_relax();
    }
    slice.hungry_count--;
    return has_drawn;
}

static void work_until_idle(Marker *own) {
    for (bool is_done = false; !is_done && slice.budget > 0;) {
        if (slice.hungry_count > 0 && !slice.has_work)
            feed_the_hungry(own);
        intnat left = STINT;
        is_done = marker_drain_beside_others(own, &left);
        slice.budget -= STINT - left;
    }
    slice.busy_count--;
}

static void help(void) {
    Marker own = {0};
    while (find_work(&own))
        work_until_idle(&own);
    marker_unqueue(&own, own.tail - own.head);
    world_lock();
    put_back(&own, own.stack.count);
    for (size_t i = 0; i < own.continuations.count; i++)
        TABLE_PUSH(slice.pool->continuations, own.continuations.items[i]);
    slice.pool->live_words += own.live_words;
    world_unlock();
    TABLE_FREE(own.stack);
    TABLE_FREE(own.continuations);
}

void mark_with_helpers(Marker *pool, intnat *budget) {
    marker_unqueue(pool, pool->tail - pool->head);
    slice.pool = pool;
    slice.budget = *budget;
    slice.has_work = pool->stack.count > 0;
    if (slice.has_work)
        world_share(help);
    *budget = slice.budget;
}
