// From Core to high Flow. Each function here adds to `inner` the routines whose definitions it
// meets, for the caller to build in their turn.
#pragma once
#include "compiler/flow/program.h"

void build_routine(FlowFunction *function, RoutineVec *inner);

// Code of no arguments that computes a top-level binding, and sets its global.
void build_initialiser(FlowFunction *function, const CoreBinding *binding, RoutineVec *inner);

// Code that calls each initialiser in turn.
void build_start(FlowFunction *function, const RoutineVec *initialisers);

// For other builders of high Flow.

Inst *build_prim(Cursor *cursor, CorePrim prim, Rep rep, Inst *const *operands, size_t count);
Inst *build_field(Cursor *cursor, Inst *block, uint32_t index);

// `op` is FLOW_ENTER, FLOW_APPLY or the tail call of either.
Inst *build_closure_call(Cursor *cursor, Op op, Inst *closure, Inst *const *arguments,
                         size_t count);
