// The sampled blocks of one process: those that are live, and where others have been.
//
// An allocator's pages are resident because blocks have been in them. So addresses are cut into
// *plots*, and a plot's *tenant* is the stack of the sampled block that last came or went there.
#pragma once
#include "profiler/monitor/call_stacks.h"

typedef struct {
    uint64_t id, samples;
    size_t size;
    CallStack *stack;
} LiveBlock;

typedef struct {
    CallStacks *stacks;
    double rate;
    uintptr_t plot_bytes;
    Arena arena;
    Map live; // by address, to a LiveBlock
    uint64_t live_samples;
    Map tenants; // by a plot's first address, to a CallStack
} Blocks;

Blocks blocks_new(CallStacks *stacks, double rate);
void blocks_free(Blocks *blocks);

// These two write to the trace. The first gives the block its id, and takes over its stack.
void blocks_add(Blocks *blocks, uint64_t time, uintptr_t address, LiveBlock block);
void blocks_end(Blocks *blocks, uint64_t time, uintptr_t address);

// How many blocks of its size a sampled one stands for, itself included.
double blocks_weight(const Blocks *blocks, const LiveBlock *block);

static inline uintptr_t blocks_plot_of(const Blocks *blocks, uintptr_t address) {
    return address & -blocks->plot_bytes;
}
