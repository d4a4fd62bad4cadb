// Frame descriptors: what the runtime knows about a frame that is stopped at a safe point.
//
// A descriptor is a run of 32-bit words with no address in it, so equal ones are shared. A frame
// table maps the return addresses of one stretch of code to descriptors. It is sorted as it is
// emitted, so a program builds nothing at start-up.
#pragma once
#include "common/base/macros.h"

// One block of a combined allocation.
typedef struct {
    uint32_t words; // with the header
    uint32_t site;
} FrameBlock;

// Neighbouring slots. A function with very many live values has them in such runs.
typedef struct {
    uint32_t first, count;
} SlotRun;

typedef struct {
    uint32_t frame_words;    // without the return address above them
    uint32_t site;           // of the call, or of the first block; 0 hides the frame from stacks
    uint32_t live_registers; // a bit for each register that holds a value, at a slow path
    uint32_t live_slot_count;
    uint32_t block_count : 10; // 0 at a call or a poll
    uint32_t live_run_count : 22;
    // The live slots, in words from the frame's base, then the blocks in source order, then the
    // runs of further live slots. The first block has the highest address, and the last starts at
    // the bumped allocation pointer.
    uint32_t rest[];
} FrameDescriptor;

typedef struct {
    uint32_t return_offset; // in bytes from the table's `code_start`, rising
    uint32_t descriptor;    // in 32-bit words from the table's `descriptors`
} FrameEntry;

// Each field is one target word.
typedef struct {
    const char *code_start, *code_end;
    const FrameEntry *entries;
    uintptr_t entry_count;
    const uint32_t *descriptors;
} FrameTable;

static inline const uint32_t *frame_live_slots(const FrameDescriptor *frame) {
    return frame->rest;
}

static inline const FrameBlock *frame_blocks(const FrameDescriptor *frame) {
    return (const FrameBlock *)(frame->rest + frame->live_slot_count);
}

static inline const SlotRun *frame_live_runs(const FrameDescriptor *frame) {
    return (const SlotRun *)(frame_blocks(frame) + frame->block_count);
}

// The length in 32-bit words of the descriptor that starts with `head`.
size_t frame_descriptor_words(const FrameDescriptor *head);

// Writes a whole descriptor, of the length above, at `out`.
void frame_descriptor_write(uint32_t *out, const FrameDescriptor *head, const uint32_t *live_slots,
                            const FrameBlock *blocks, const SlotRun *live_runs);

// The descriptor for a return address, or NULL if it is not in these tables. This is a binary
// search: a stack walk keeps a cache in front of it.
const FrameDescriptor *frame_tables_find(const FrameTable *const *tables, size_t count,
                                         const void *return_address);
