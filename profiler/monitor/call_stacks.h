// The call stacks of one process, as the location codes of its raw trace (session.h).
#pragma once
#include "common/base/map.h"
#include "common/base/vec.h"
#include "common/trace/writer.h"

// Equal ones are nearly always one object, which lasts while anything holds it.
typedef struct {
    uint64_t hash;
    uint32_t holders, depth;
    uint32_t codes[]; // outermost first
} CallStack;

typedef struct {
    uintptr_t start, end, base;
    const char *path; // it must last
} LoadedModule;

// Set the first two fields, and the rest to zero.
typedef struct {
    TraceWriter *writer;
    uint32_t last_code;
    Arena arena, module_arena; // the latter has the next two
    VEC(LoadedModule) modules;
    Map codes; // by return address
    Map by_hash;
} CallStacks;

// Once no stack is held.
void call_stacks_free(CallStacks *stacks);

void call_stacks_add_module(CallStacks *stacks, LoadedModule module);

// Addresses may now mean something else. Stacks that are held keep their meaning.
void call_stacks_forget_modules(CallStacks *stacks);

// The caller holds the result, which is NULL for no frames. Addresses run innermost first.
CallStack *call_stack_of_addresses(CallStacks *stacks, const uintptr_t *addresses, size_t depth);
CallStack *call_stack_of_codes(CallStacks *stacks, const uint32_t *codes, size_t depth);

// Both allow NULL.
CallStack *call_stack_hold(CallStack *stack);
void call_stack_release(CallStacks *stacks, CallStack *stack);
