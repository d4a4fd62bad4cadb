// Marking is bound by memory latency. So a pointer is prefetched when it is found, and waits in a
// queue until its block has had time to arrive. The stack takes what the queue has no room for.
#include "runtime/gc/mark.h"

#include "runtime/core/engine.h"

enum {
    QUEUE_SIZE = 256,
    QUEUE_LEAD = 64,  // with fewer waiting, the stack is drawn on first
    MAX_RANGE = 4096, // fields scanned at a time, so that a huge array makes no long pause
};

typedef struct {
    value *first, *end;
} FieldRange;

uintnat mark_live_words;
void (*mark_watcher)(value block);

static TABLE(FieldRange) stack;
static TABLE(value) continuations; // marked, but for their frames
static value queue[QUEUE_SIZE];
static size_t queue_head, queue_tail;

static bool set_shared_bit(uint64_t *bits, size_t index) {
    uint64_t bit = UINT64_C(1) << index % 64;
    return !bitmap_has(bits, index) &&
           !(__atomic_fetch_or(&bits[index / 64], bit, __ATOMIC_RELAXED) & bit);
}

// Returns whether the block was unmarked. A running domain may be marking its new slots meanwhile.
static inline bool set_mark(value block, header_t header, bool others_run) {
    size_t words = Whsize_hd(header);
    if (header_is_static(header))
        return false;
    if (others_run && words <= MAX_SLOT_WORDS)
        return set_shared_bit(page_of(block)->marked, slot_number(block, words));
    if (LIKELY(words <= MAX_SLOT_WORDS))
        return bitmap_add(page_of(block)->marked, slot_number(block, words));
    bool was_marked = large_of(block)->marked;
    large_of(block)->marked = true;
    return !was_marked;
}

static inline FieldRange fields_of(value block, header_t header) {
    return (FieldRange){Op_val(block) + block_first_value(block, header),
                        Op_val(block) + Wosize_hd(header)};
}

static __attribute__((noinline)) void postpone_frames(value continuation) {
    TABLE_PUSH(continuations, continuation);
}

void mark_shade(value v) {
    if (Is_long(v) || is_young_address((uintptr_t)v))
        return;
    v = block_containing(v);
    header_t header = RACY_LOAD(Hd_val(v));
    if (!set_mark(v, header, world_is_parallel))
        return;
    mark_live_words += Whsize_hd(header);
    if (mark_watcher)
        mark_watcher(v);
    if (Tag_hd(header) == Cont_tag)
        postpone_frames(v);
    if (Tag_hd(header) < No_scan_tag)
        TABLE_PUSH(stack, fields_of(v, header));
}

static __attribute__((noinline)) void postpone(value *first, value *end) {
    TABLE_PUSH(stack, (FieldRange){first, end});
}

bool mark_drain(intnat *budget) {
    CAMLassert(world_is_stopped());
    const uintptr_t young_start = this_mutator->young_start,
                    young_bytes = this_mutator->young_bytes;
    size_t head = queue_head, tail = queue_tail;
    uintnat live_words = 0;
    intnat left = *budget;
    while (left > 0) {
        FieldRange range;
        if (tail - head > QUEUE_LEAD || (stack.count == 0 && tail != head)) {
            value block = block_containing(queue[head++ % QUEUE_SIZE]);
            header_t header = Hd_val(block);
            left--;
            if (!set_mark(block, header, false))
                continue;
            live_words += Whsize_hd(header);
            if (UNLIKELY(mark_watcher))
                mark_watcher(block);
            if (Tag_hd(header) >= No_scan_tag)
                continue;
            if (UNLIKELY(Tag_hd(header) == Cont_tag))
                postpone_frames(block);
            range = fields_of(block, header);
        } else if (stack.count > 0) {
            range = stack.items[--stack.count];
        } else if (continuations.count > 0) {
            value continuation = continuations.items[--continuations.count];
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
            if (UNLIKELY(tail - head == QUEUE_SIZE))
                break;
            __builtin_prefetch(Hp_val(v));
            __builtin_prefetch(Op_val(v) + 2);
            queue[tail++ % QUEUE_SIZE] = v;
        }
        left -= field - range.first;
        if (UNLIKELY(field < range.end))
            postpone(field, range.end);
    }
    queue_head = head;
    queue_tail = tail;
    mark_live_words += live_words;
    *budget = left;
    return head == tail && stack.count == 0 && continuations.count == 0;
}

void mark_finish(void) {
    if (stack.capacity > MAX_RANGE)
        TABLE_FREE(stack);
    TABLE_FREE(continuations);
}
