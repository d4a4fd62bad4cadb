// What the parts of the expansion to machine Flow share. Each function takes an instruction of high
// Flow whose operands are already expanded, appends what stands for it, and gives its result.
#pragma once
#include "compiler/flow/program.h"
#include "compiler/native/passes/fold.h"

// expand_numbers.c: the primitives from PRIM_ADD to PRIM_REINTERPRET.
Inst *expand_arithmetic(Cursor *cursor, const Inst *inst);

// expand_memory.c: boxes, blocks, arrays and strings.
Inst *expand_memory(Cursor *cursor, const Inst *inst);
Inst *expand_closure(Cursor *cursor, const Inst *inst);

// expand_pairs.c: what flow_is_pair holds for. Memory need not be aligned.
Inst *expand_pair_arithmetic(Cursor *cursor, const Inst *inst);
Inst *expand_pair_load(Cursor *cursor, Address address, Memory memory);
void expand_pair_store(Cursor *cursor, Address address, Memory memory, Inst *pair);
InstVec expand_pair_arguments(Cursor *cursor, const Inst *call);

// expand_strings.c. NULL unless the call to C compares strings, or copies a few bytes.
Inst *expand_string_call(Cursor *cursor, const Inst *call);

// expand_switch.c. `targets` has a block without parameters for each successor.
void expand_switch(Cursor *cursor, const Inst *inst, const BlockVec *targets);

// touches.c
Inst *expand_touch(Cursor *cursor, const Inst *inst);

// expand.c

Inst *expand_c_call(Cursor *cursor, const Inst *inst);

// Calls a function of the runtime that may allocate.
Inst *expand_runtime_call(Cursor *cursor, const char *name, Inst *a, Inst *b);

// Two paths that meet again, each with a result. expand_fork leaves the cursor on the first,
// expand_otherwise moves it to the second, and expand_meet past them both.
typedef struct {
    Block *otherwise, *after;
} Fork;

Fork expand_fork(Cursor *cursor, Comparison comparison);
void expand_otherwise(Cursor *cursor, const Fork *fork, Inst *result);
Inst *expand_meet(Cursor *cursor, const Fork *fork, Inst *result, Kind kind);

// On either path: goes to the meeting point with `result` if the comparison holds.
void expand_case(Cursor *cursor, const Fork *fork, Comparison comparison, Inst *result);

// expand_atomics.c

// NULL unless the call to C is of an atomic operation that needs no C.
Inst *expand_atomic(Cursor *cursor, const Inst *call);
