#include "runtime/gc/minor.h"
#include "runtime/core/actions.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/custom.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/gc/finalisers.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/observer.h"
#include "runtime/gc/pauses.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/verify.h"
#include <sys/mman.h>

enum {
    LEAST_WORDS = 4096,
    FIRST_WORDS = 32 << 10, // a short program never faults in more than this
    USUAL_WORDS = 256 << 10,
    MOST_WORDS = 1 << 20, // of a heap that sizes itself
    MOST_PROMOTED = 192 << 10,
    MOST_CHOSEN_WORDS = 1 << (sizeof(value) == 8 ? 28 : 25),
    ALIGNMENT = 2 << 20,
    PREFETCH_DISTANCE = 8,
    NEARBY_BYTES = 256,
};

MinorHeap minor_heap;

static bool sizes_itself;

// A field of a moved block that still points into the minor heap. With the pointer at hand, going
// on to that block need not wait for the address of the copy.
typedef struct {
    value *slot;
    value block;
} Unvisited;

// A stack with room for every word of the minor heap, so pushing needs no test.
static Unvisited *unvisited;

// A forced lazy value stands for its result, unless that could be taken for something else.
static bool can_short_cut(value result) {
    if (Is_long(result))
        return true;
    value moved = minor_survivor(result);
    tag_t tag = Tag_val(moved ? moved : result);
    return tag != Forward_tag && tag != Lazy_tag && tag != Forcing_tag && tag != Double_tag;
}

// Goes depth first, and to the first field first, so that a block lies near those it points to.
static inline __attribute__((always_inline)) void promote(value *slot, value block) {
    const uintptr_t young_start = this_mutator->young_start,
                    young_bytes = this_mutator->young_bytes;
    Unvisited *const bottom = unvisited, *top = bottom;
    uintnat promoted_words = 0;
    for (;;) {
        // Blocks that point to each other were mostly made one after the other.
        __builtin_prefetch((char *)block + NEARBY_BYTES, 1);
        __builtin_prefetch((char *)block - NEARBY_BYTES, 1);
        header_t header = Hd_val(block);
        if (header == 0) {
            *slot = Field(block, 0);
        } else if (UNLIKELY(Tag_hd(header) == Forward_tag) && can_short_cut(Forward_val(block))) {
            *slot = block = Forward_val(block);
            if (is_young_block(block))
                continue;
        } else if (UNLIKELY(Tag_hd(header) == Infix_tag)) {
            if (!block_forwarding(block)) { // Its enclosing closure moves first.
                *top++ = (Unvisited){slot, block};
                block = block_containing(block);
                continue;
            }
            *slot = block_forwarding(block);
        } else {
            size_t fields = Wosize_hd(header);
            header_t *room = heap_take_slot(fields + 1);
            if (UNLIKELY(!room))
                caml_fatal_error("out of memory");
            *room = header;
            value *copy = Op_val(Val_hp(room));
            promoted_words += fields + 1;
            if (LIKELY(Tag_hd(header) < No_scan_tag)) {
                // A closure's code is never young, so it needs no care here.
                do {
                    value field = Field(block, --fields);
                    copy[fields] = field;
                    *top = (Unvisited){&copy[fields], field};
                    top += Is_block(field) & ((uintptr_t)field - young_start < young_bytes);
                } while (fields > 0);
            } else {
                do {
                    fields--;
                    copy[fields] = Field(block, fields);
                } while (fields > 0);
            }
            Hd_val(block) = 0;
            *slot = Field(block, 0) = Val_op(copy);
        }
        if (top == bottom)
            break;
        top--;
        slot = top->slot;
        block = top->block;
    }
    minor_heap.promoted_words += promoted_words;
}

void minor_promote(value *root) {
    if (is_young_block(*root))
        promote(root, *root);
}

static void promote_remembered(void) {
    value **end = this_mutator->remembered_next;
    for (value **entry = barrier_remembered_first(); entry < end; entry++) {
        if (end - entry > 2 * (ptrdiff_t)PREFETCH_DISTANCE) {
            __builtin_prefetch(entry[2 * (ptrdiff_t)PREFETCH_DISTANCE], 1);
            __builtin_prefetch(Hp_val(*entry[PREFETCH_DISTANCE]), 1);
        }
        if (is_young_block(**entry))
            promote(*entry, **entry);
    }
    barrier_forget_remembered();
}

static void map_heap(uintnat words) {
    size_t bytes = (Bsize_wsize(words) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes == this_mutator->young_bytes)
        return;
    char *memory = pages_map(3 * bytes, ALIGNMENT);
    if (!memory && unvisited)
        return;
    if (!memory)
        caml_fatal_error("not enough memory for the minor heap");
    if (unvisited)
        munmap((void *)this_mutator->young_start, 3 * this_mutator->young_bytes);
    this_mutator->young_start = (uintptr_t)memory;
    this_mutator->young_bytes = bytes;
    unvisited = (Unvisited *)(memory + bytes);
    this_mutator->young_pointer = minor_heap.top = (value *)(memory + bytes);
}

void minor_set_size(uintnat words) {
    sizes_itself = words == 0;
    words = sizes_itself ? FIRST_WORDS : MIN(MAX(words, LEAST_WORDS), MOST_CHOSEN_WORDS);
    map_heap(sizes_itself ? MOST_WORDS : words);
    minor_heap.floor = minor_heap.top - MIN(words, Wsize_bsize(this_mutator->young_bytes));
}

uintnat minor_nominal_size(void) {
    return sizes_itself ? USUAL_WORDS : minor_size();
}

// A larger heap gives blocks more time to die. It must stay a small part of the whole, and it makes
// long pauses if they live on all the same.
static void adapt_size(uint64_t promoted) {
    uintnat words = minor_size();
    bool futile = promoted > words - words / 4 && heap_words() >= MOST_WORDS;
    if (words < USUAL_WORDS && !futile)
        words = USUAL_WORDS;
    else if (futile ? words > 2 * (uintnat)FIRST_WORDS
                    : words > USUAL_WORDS && promoted > MOST_PROMOTED)
        words /= 2;
    else if (words < MOST_WORDS && promoted < MOST_PROMOTED / 3 && heap_words() >= 16 * words)
        words *= 2;
    else
        return;
    minor_heap.floor = minor_heap.top - words;
    if (words >= USUAL_WORDS)
        madvise(minor_heap.floor, Bsize_wsize(words), MADV_HUGEPAGE);
}

bool minor_reserve_room(void) {
    return pages_reserve(2 * (minor_size() + minor_size() / 4) / PAGE_WORDS + MAX_SIZE_CLASSES);
}

void minor_request(void) {
    minor_heap.requested = true;
    actions_request(ACTION_COLLECT);
}

void minor_collect(void) {
    minor_heap.requested = false;
    if (minor_is_empty()) {
        barrier_forget_remembered();
        cria_engine->scan_young_continuations(domain_self(), minor_promote);
        return;
    }
    uint64_t beginning = pause_begin();
    uint64_t promoted_before = minor_heap.promoted_words;
    promote_remembered();
    roots_scan(ROOTS_YOUNG, minor_promote);
    cria_engine->scan_young_continuations(domain_self(), minor_promote);
    ephemerons_promote_data();

    ephemerons_after_minor();
    finalisers_after_minor();
    if (heap_observer)
        heap_observer->after_minor();
    custom_after_minor();

    uintnat used = (uintnat)(minor_heap.top - this_mutator->young_pointer);
    verify_poison((header_t *)this_mutator->young_pointer, used);
    minor_heap.earlier_words += used;
    minor_heap.collections++;
    this_mutator->young_pointer = minor_heap.top;
    if (sizes_itself && used > minor_size() / 2)
        adapt_size(minor_heap.promoted_words - promoted_before);
    if (!minor_reserve_room())
        actions_request(ACTION_LOW_MEMORY);
    pause_end(PAUSE_MINOR, beginning);
    verify_after_minor(used);
}
