// Marking is bound by memory latency. So a pointer is prefetched when it is found, and waits in a
// queue until its block has had time to arrive. The stack takes what the queue has no room for.
#include "runtime/gc/mark.h"

#include "runtime/core/engine.h"
#include "runtime/gc/mark_shared.h"

enum {
    QUEUE_LEAD = 64,  // with fewer waiting, the stack is drawn on first
    MAX_RANGE = 4096, // fields scanned at a time, so that a huge array makes no long pause
    LEAST_SHARED_WORK = 4096,
};

void (*mark_watcher)(value block);

static Marker pool;

static inline bool set_shared_bit(uint64_t *bits, size_t index) {
    uint64_t bit = UINT64_C(1) << index % 64;
    return !bitmap_has(bits, index) &&
           !(__atomic_fetch_or(&bits[index / 64], bit, __ATOMIC_RELAXED) & bit);
}

// Returns whether the block was unmarked. Others may be marking blocks, or their new slots.
static inline bool set_mark(value block, header_t header, bool others_run) {
    size_t words = Whsize_hd(header);
    if (header_is_static(header))
        return false;
    if (others_run && words <= MAX_SLOT_WORDS)
        return set_shared_bit(page_of(block)->marked, slot_number(block, words));
    if (LIKELY(words <= MAX_SLOT_WORDS))
        return bitmap_add(page_of(block)->marked, slot_number(block, words));
    uintptr_t *marked = &large_of(block)->marked;
    return !RACY_LOAD(*marked) && !__atomic_exchange_n(marked, true, __ATOMIC_RELAXED);
}

static inline FieldRange fields_of(value block, header_t header) {
    return (FieldRange){Op_val(block) + block_first_value(block, header),
                        Op_val(block) + Wosize_hd(header)};
}

static __attribute__((noinline)) void postpone_frames(Marker *marker, value continuation) {
    TABLE_PUSH(marker->continuations, continuation);
}

static __attribute__((noinline)) void postpone(Marker *marker, value *first, value *end) {
    TABLE_PUSH(marker->stack, (FieldRange){first, end});
}

static inline void shade(Marker *marker, value pointer) {
    value block = block_containing(pointer);
    header_t header = RACY_LOAD(Hd_val(block));
    if (!set_mark(block, header, world_is_parallel))
        return;
    marker->live_words += Whsize_hd(header);
    if (mark_watcher)
        mark_watcher(block);
    if (Tag_hd(header) == Cont_tag)
        postpone_frames(marker, block);
    if (Tag_hd(header) < No_scan_tag)
        TABLE_PUSH(marker->stack, fields_of(block, header));
}

void mark_shade(value v) {
    if (Is_block(v) && !is_young_address((uintptr_t)v))
        shade(&pool, v);
}

void marker_unqueue(Marker *marker, size_t count) {
    for (; count > 0; count--)
        shade(marker, marker->queue[marker->head++ % MARKER_QUEUE_SIZE]);
}

static inline __attribute__((always_inline)) bool drain(Marker *marker, intnat *budget,
                                                        bool is_shared) {
    const uintptr_t young_start = this_mutator->young_start,
                    young_bytes = this_mutator->young_bytes;
    size_t head = marker->head, tail = marker->tail;
    uintnat live_words = 0;
    intnat left = *budget;
    while (left > 0) {
        FieldRange range;
        if (tail - head > QUEUE_LEAD || (marker->stack.count == 0 && tail != head)) {
            value block = block_containing(marker->queue[head++ % MARKER_QUEUE_SIZE]);
            header_t header = Hd_val(block);
            left--;
            if (!set_mark(block, header, is_shared))
                continue;
            live_words += Whsize_hd(header);
            if (!is_shared && UNLIKELY(mark_watcher))
                mark_watcher(block);
            if (Tag_hd(header) >= No_scan_tag)
                continue;
            if (UNLIKELY(Tag_hd(header) == Cont_tag))
                postpone_frames(marker, block);
            range = fields_of(block, header);
        } else if (marker->stack.count > 0) {
            range = marker->stack.items[--marker->stack.count];
        } else if (!is_shared && marker->continuations.count > 0) {
            value continuation = marker->continuations.items[--marker->continuations.count];
            left -= (intnat)cria_engine->mark_continuation(continuation);
            continue;
        } else {
            break;
        }

        value *field = range.first, *stop = MIN(range.end, field + MAX_RANGE);
        for (; field < stop; field++) {
            value v = *field;
            if (Is_long(v) || (uintptr_t)v - young_start < young_bytes)
                continue;
            if (UNLIKELY(tail - head == MARKER_QUEUE_SIZE))
                break;
            __builtin_prefetch(Hp_val(v));
            __builtin_prefetch(Op_val(v) + 2);
            marker->queue[tail++ % MARKER_QUEUE_SIZE] = v;
        }
        left -= field - range.first;
        if (UNLIKELY(field < range.end))
            postpone(marker, field, range.end);
    }
    marker->head = head;
    marker->tail = tail;
    marker->live_words += live_words;
    *budget = left;
    return head == tail && marker->stack.count == 0 &&
           (is_shared || marker->continuations.count == 0);
}

bool marker_drain_beside_others(Marker *marker, intnat *budget) {
    return drain(marker, budget, true);
}

static __attribute__((noinline)) bool drain_alone(intnat *budget) {
    return drain(&pool, budget, false);
}

// The leader starts alone, since often little is left. It stays alone while there is a watcher.
bool mark_drain(intnat *budget) {
    CAMLassert(world_is_stopped());
    while (*budget > 2 * (intnat)LEAST_SHARED_WORK && !mark_watcher && world_count_helpers() > 0) {
        intnat left = LEAST_SHARED_WORK;
        bool is_done = drain_alone(&left);
        *budget -= LEAST_SHARED_WORK - left;
        if (is_done)
            return true;
        mark_with_helpers(&pool, budget);
    }
    return drain_alone(budget);
}

uintnat mark_finish(void) {
    uintnat live_words = pool.live_words;
    pool.live_words = 0;
    if (pool.stack.capacity > MAX_RANGE)
        TABLE_FREE(pool.stack);
    TABLE_FREE(pool.continuations);
    return live_words;
}
