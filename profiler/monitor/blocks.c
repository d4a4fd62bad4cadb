#include "profiler/monitor/blocks.h"

#include "profiler/analysis/pairs.h"

#include <math.h>
#include <stdlib.h>

// A plot that blocks have filled is then all but sure to have a tenant.
enum { SAMPLES_IN_PLOT = 8, SMALLEST_PLOT = 1 << 16, LARGEST_PLOT = 1 << 30 };

// Of one block, whose size the program may have overwritten in its channel.
enum { MOST_PLOTS = 1 << 22 };

Blocks blocks_new(CallStacks *stacks, double rate) {
    Blocks blocks = {stacks, rate, SMALLEST_PLOT};
    while (blocks.plot_bytes < LARGEST_PLOT &&
           (double)blocks.plot_bytes < SAMPLES_IN_PLOT * sizeof(void *) / rate)
        blocks.plot_bytes *= 2;
    return blocks;
}

static void free_block(Blocks *blocks, LiveBlock *block) {
    call_stack_release(blocks->stacks, block->stack);
    free(block);
}

void blocks_free(Blocks *blocks) {
    MAP_EACH (entry, &blocks->live)
        free_block(blocks, entry->value);
    MAP_EACH (entry, &blocks->tenants)
        call_stack_release(blocks->stacks, entry->value);
    arena_free(&blocks->arena);
}

static void become_tenant(Blocks *blocks, uintptr_t address, const LiveBlock *block) {
    uint64_t end = address + MIN(block->size, (uint64_t)MOST_PLOTS * blocks->plot_bytes);
    for (uint64_t plot = blocks_plot_of(blocks, address); plot < end; plot += blocks->plot_bytes) {
        CallStack *last = map_get_int(&blocks->tenants, plot);
        map_put_int(&blocks->arena, &blocks->tenants, plot, call_stack_hold(block->stack));
        call_stack_release(blocks->stacks, last);
    }
}

void blocks_add(Blocks *blocks, uint64_t time, uintptr_t address, LiveBlock block) {
    blocks_end(blocks, time, address);
    block.id = trace_write_malloc(blocks->stacks->writer, time, block.size, block.samples,
                                  block.stack->codes, block.stack->depth);
    become_tenant(blocks, address, &block);
    blocks->live_samples += block.samples;
    LiveBlock *kept = array_resize(NULL, 1, sizeof *kept);
    *kept = block;
    map_put_int(&blocks->arena, &blocks->live, address, kept);
}

void blocks_end(Blocks *blocks, uint64_t time, uintptr_t address) {
    LiveBlock *block = map_get_int(&blocks->live, address);
    if (!block)
        return;
    trace_write_collect(blocks->stacks->writer, time, block->id);
    become_tenant(blocks, address, block);
    blocks->live_samples -= block->samples;
    map_put_int(&blocks->arena, &blocks->live, address, NULL);
    free_block(blocks, block);
}

// Unlike its count of samples, this adds no noise for a large block, which is sure to have one.
double blocks_weight(const Blocks *blocks, const LiveBlock *block) {
    double words = (double)block->size / sizeof(void *);
    return 1 / (words < 1 ? words * blocks->rate : 1 - pow(1 - blocks->rate, words));
}
