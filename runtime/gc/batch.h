// Unmarshalling makes many blocks with no collection in between, all in one generation. So it may
// hold raw pointers to them, and store them in each other with no barrier.
#pragma once
#include "runtime/gc/heap.h"
#include "runtime/gc/observer.h"
#include "runtime/gc/words.h"

// A zeroed one has ended.
typedef struct {
    SlotClaim *claims;   // NULL if the blocks are young
    uintnat young_words; // that may still be taken
    uintnat major_words; // taken so far
} BlockBatch;

// Starts a batch of at most `words` words, headers included. May collect.
BlockBatch batch_begin(uintnat words);

// Counts the batch's words as allocated.
void batch_end(BlockBatch *batch);

// Has the finaliser of a batch's custom block run when it dies. Call it once the block is whole.
void batch_adopt_custom(value block, mlsize_t outside_bytes);

// Offers a new block to the profiler.
void batch_observe(value block);

static inline header_t *batch_take(BlockBatch *batch, uintnat words) {
    if (batch->claims) {
        header_t *room = LIKELY(words <= MAX_SLOT_WORDS) ? heap_take_slot(batch->claims, words)
                                                         : heap_allocate(words);
        batch->major_words += room ? words : 0;
        return room;
    }
    if (words > batch->young_words)
        return NULL;
    batch->young_words -= words;
    return (header_t *)(this_mutator->young_pointer -= words);
}

// Of the words just taken.
static inline bool batch_is_unsampled(const BlockBatch *batch, uintnat words) {
    return batch->claims ? observer_skips(words)
                         : (uintptr_t)this_mutator->young_pointer >= this_mutator->sampler_limit;
}

// A block of 1 to Max_wosize fields, sampled as unmarshalled. Fields that are values start as ().
// Returns 0 if memory runs out, or if a young batch outgrows what it announced.
static inline value batch_allocate(BlockBatch *batch, mlsize_t fields, tag_t tag) {
    header_t *room = batch_take(batch, fields + 1);
    if (UNLIKELY(!room))
        return 0;
    *room = Make_header(fields, tag, 0);
    value block = Val_hp(room);
    if (UNLIKELY(heap_observer) && !batch_is_unsampled(batch, fields + 1))
        batch_observe(block);
    if (tag < No_scan_tag)
        words_fill(Op_val(block), Val_unit, fields);
    return block;
}
