#include "profiler/monitor/call_stacks.h"

#include "common/base/hash.h"
#include "profiler/analysis/pairs.h"
#include "profiler/preload/protocol.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void call_stacks_free(CallStacks *stacks) {
    ASSERT(!map_next(&stacks->by_hash, NULL));
    arena_free(&stacks->module_arena);
    arena_free(&stacks->arena);
}

void call_stacks_add_module(CallStacks *stacks, LoadedModule module) {
    VEC_PUSH(&stacks->module_arena, &stacks->modules, module);
}

void call_stacks_forget_modules(CallStacks *stacks) {
    arena_free(&stacks->module_arena);
    stacks->modules.count = stacks->modules.capacity = 0;
    stacks->codes = (Map){0};
}

static uint32_t code_of(CallStacks *stacks, uintptr_t address) {
    uint32_t code = (uint32_t)(uintptr_t)map_get_int(&stacks->codes, address);
    if (code)
        return code;
    LoadedModule owner = {.path = "<unknown>"};
    VEC_EACH (module, &stacks->modules)
        if (address > module->start && address <= module->end)
            owner = *module;
    char offset[24];
    snprintf(offset, sizeof offset, "%" PRIxPTR, address - 1 - owner.base);
    code = ++stacks->last_code;
    trace_write_location(stacks->writer, code, &(TraceFrame){offset, owner.path}, 1, NULL);
    map_put_int(&stacks->module_arena, &stacks->codes, address, (void *)(uintptr_t)code);
    return code;
}

CallStack *call_stack_of_addresses(CallStacks *stacks, const uintptr_t *addresses, size_t depth) {
    uint32_t codes[MOST_FRAMES];
    ASSERT(depth <= COUNT_OF(codes));
    for (size_t i = 0; i < depth; i++)
        codes[depth - 1 - i] = code_of(stacks, addresses[i]);
    return call_stack_of_codes(stacks, codes, depth);
}

CallStack *call_stack_of_codes(CallStacks *stacks, const uint32_t *codes, size_t depth) {
    if (depth == 0)
        return NULL;
    uint64_t hash = 0;
    for (size_t i = 0; i < depth; i++)
        hash = hash_scramble(hash + codes[i]);
    CallStack *known = map_get_int(&stacks->by_hash, hash);
    if (known && known->depth == depth && memcmp(known->codes, codes, depth * sizeof *codes) == 0)
        return call_stack_hold(known);
    CallStack *stack = array_resize(NULL, 1, sizeof *stack + depth * sizeof *codes);
    *stack = (CallStack){hash, .holders = 1, .depth = (uint32_t)depth};
    memcpy(stack->codes, codes, depth * sizeof *codes);
    map_put_int(&stacks->arena, &stacks->by_hash, hash, stack);
    return stack;
}

CallStack *call_stack_hold(CallStack *stack) {
    if (stack)
        stack->holders++;
    return stack;
}

void call_stack_release(CallStacks *stacks, CallStack *stack) {
    if (!stack || --stack->holders > 0)
        return;
    if (map_get_int(&stacks->by_hash, stack->hash) == stack)
        map_put_int(&stacks->arena, &stacks->by_hash, stack->hash, NULL);
    free(stack);
}
