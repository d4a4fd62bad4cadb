// Lowering of the core language.
#pragma once
#include "compiler/lower/emit.h"

// expressions.c

Core *lower_expr(Lowerer *lower, const TypedExpr *expr);
CoreVec lower_exprs(Lowerer *lower, TypedExprVec exprs);
// `in_structure` says that these are a structure's own, which lend their names to all their code.
void lower_bindings(Lowerer *lower, Block *block, const TypedBindings *group, bool in_structure);

// data.c

// Floats and boxed integers come out raw.
Core *lower_raw_literal(Lowerer *lower, Literal literal, Span span);
Core *lower_construct(Lowerer *lower, const TypedExpr *expr);
Core *lower_list(Lowerer *lower, const TypedExpr *expr);
Core *lower_variant(Lowerer *lower, const TypedExpr *expr);
Core *lower_record(Lowerer *lower, const TypedExpr *expr);
Core *lower_field(Lowerer *lower, Core *record, const LabelDescription *label, Span span);
Core *lower_set_field(Lowerer *lower, const TypedExpr *expr);
Core *lower_array(Lowerer *lower, const TypedExpr *expr);
Core *lower_lazy(Lowerer *lower, const TypedExpr *expr);
Core *lower_force(Lowerer *lower, Core *lazy, Span span);

// functions.c

// The function takes the name of the current scope.
Core *lower_function(Lowerer *lower, const TypedExpr *expr);
// Binds the variables of a parameter, and returns the variable that receives the argument.
CoreVar *lower_parameter(Lowerer *lower, Block *block, const TypedParameter *parameter,
                         const Env *env);
Core *lower_application(Lowerer *lower, const TypedExpr *expr);
// Some arguments may be left out.
Core *lower_call(Lowerer *lower, Core *callee, TypedArgumentVec arguments, Span span, Type *type);

// let_rec.c

// Adds a recursive group, whose right sides need not be functions.
void lower_recursive_group(Lowerer *lower, Block *block, CoreBindingVec bindings);
