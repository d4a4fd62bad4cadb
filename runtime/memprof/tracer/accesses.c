// A large array is always sampled, and an inner loop may touch it all the time. So once a block has
// been read, and touched often and from end to end, it rests until the clock has moved on. Its
// counts are then too low, but its span and its times stay right.
#include "runtime/memprof/tracer/accesses.h"
#include "runtime/core/access.h"
#include "runtime/core/world.h"

enum {
    EXACT_ACCESSES = 4096,
    REST_TICKS = 16,
    END_SLACK = 16, // a span may miss this share of the block, for padding and a spare element
};

typedef struct Watch {
    TraceAccess accesses;
    value block;
    size_t bytes;
    uint32_t first_thread;
    size_t rest_number; // 1 + its index in `resting`, or 0
} Watch;

static WordMap watches; // by block
static TABLE(Watch *) resting;
static const uint64_t *trace_clock;
static uint64_t woken_at;

// A count that has reached the top stays there.
static void count_in_filter(const Watch *watch, int change) {
    uint8_t *count = access_filter_of(watch->block);
    if (*count != UINT8_MAX)
        *count = (uint8_t)(*count + change);
}

static void wake(Watch *watch) {
    Watch *last = resting.items[--resting.count];
    resting.items[watch->rest_number - 1] = last;
    last->rest_number = watch->rest_number;
    watch->rest_number = 0;
    count_in_filter(watch, 1);
}

static bool may_rest(const Watch *watch) {
    const TraceAccess *seen = &watch->accesses;
    return seen->reads > 0 && seen->reads + seen->writes > EXACT_ACCESSES && !watch->rest_number &&
           seen->high - seen->low >= watch->bytes - watch->bytes / END_SLACK;
}

static void note(value block, size_t offset, size_t bytes, unsigned count, bool is_write) {
    const WordEntry *entry = word_map_find(&watches, (uintptr_t)block);
    Watch *watch = entry ? (Watch *)entry->content : NULL;
    if (!watch || bytes == 0 || offset >= watch->bytes)
        return;
    bytes = MIN(bytes, watch->bytes - offset);
    TraceAccess *seen = &watch->accesses;
    if (seen->reads + seen->writes == 0) {
        *seen = (TraceAccess){.first = *trace_clock, .low = offset};
        watch->first_thread = this_mutator->thread->number;
    }
    *(is_write ? &seen->writes : &seen->reads) += count;
    seen->last = *trace_clock;
    seen->low = MIN(seen->low, offset);
    seen->high = MAX(seen->high, offset + bytes);
    seen->shared |= watch->first_thread != this_mutator->thread->number;
    if (may_rest(watch)) {
        TABLE_PUSH(resting, watch);
        watch->rest_number = resting.count;
        count_in_filter(watch, -1);
    }
}

static void note_with_lock(value block, size_t offset, size_t bytes, unsigned count,
                           bool is_write) {
    world_lock();
    note(block, offset, bytes, count, is_write);
    world_unlock();
}

// A custom block may have two samples. The later, that of its outside memory, gets the accesses.
static void withdraw(Watch *watch) {
    if (watch->rest_number)
        wake(watch);
    count_in_filter(watch, -1);
    const WordEntry *entry = word_map_find(&watches, (uintptr_t)watch->block);
    if (entry && entry->content == (uintptr_t)watch)
        word_map_remove(&watches, entry->key);
}

void accesses_watch(Sample *sample, const uint64_t *clock) {
    trace_clock = clock;
    RACY_STORE(access_hook, note_with_lock);
    if (*clock - woken_at >= REST_TICKS) {
        woken_at = *clock;
        while (resting.count > 0)
            wake(resting.items[resting.count - 1]);
    }
    bool is_new = !sample->watch;
    if (!is_new)
        withdraw(sample->watch);
    else
        sample->watch = table_zeroed(1, sizeof(Watch));
    Watch *watch = sample->watch;
    watch->block = sample->block;
    watch->bytes = Bsize_wsize(sample->size);
    word_map_set(&watches, (uintptr_t)watch->block, (uintptr_t)watch);
    count_in_filter(watch, 1);
    // A direct call reads a closure without saying so.
    if (is_new && sample->tag == Closure_tag)
        note(watch->block, 0, SIZE_MAX, 1, false);
}

void accesses_unwatch(Sample *sample) {
    withdraw(sample->watch);
    free(sample->watch);
    sample->watch = NULL;
}

const TraceAccess *accesses_of(const Sample *sample) {
    const TraceAccess *seen = &sample->watch->accesses;
    return seen->reads + seen->writes > 0 ? seen : NULL;
}
