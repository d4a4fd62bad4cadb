// What from_core.c (control) and from_core_functions.c (variables, closures and calls) share.
//
// After a terminator, the cursor stands in a block that nothing reaches. So building always goes
// on, and the first tidying drops what is dead.
#pragma once
#include "compiler/flow/from_core.h"
#include "compiler/flow/mutables.h"

typedef struct {
    Cursor cursor;
    FlowProgram *program;
    Mutables mutables;
    Map joins;    // by CoreJoin: its block
    Map ways_out; // by handler and target
    Block *exit;  // that returns its parameter; made when it is first needed
    RoutineVec *inner;
    Block *restart;    // where a tail call to this routine jumps
    Inst *environment; // the closure that holds its captured variables
} Builder;

Inst *builder_evaluate(Builder *builder, const Core *expr);

// The values of `exprs`, computed from right to left.
Inst **builder_evaluate_all(Builder *builder, const CoreVec *exprs);

// Moves the cursor to a block that nothing reaches, and gives a value for it to use.
Inst *builder_abandon(Builder *builder);

// from_core_functions.c

void builder_enter_routine(Builder *builder);
void builder_bind(Builder *builder, const CoreVar *var, Inst *value);
Inst *builder_read(Builder *builder, const CoreVar *var);
void builder_assign(Builder *builder, const CoreVar *var, Inst *value);

// Makes the closures of the group, if it has any, and gives that of its first member.
Inst *builder_define_group(Builder *builder, const Group *group);

// A tail call gives nothing of use.
Inst *builder_apply(Builder *builder, const Core *expr, bool is_tail);
