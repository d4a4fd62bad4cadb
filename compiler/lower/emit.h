// Shorthands for building Core.
#pragma once
#include "compiler/lower/lowerer.h"

#define OPERANDS(lower, ...) CORE_VEC((lower)->program, __VA_ARGS__)

// Straight-line code under construction. A zeroed Block is empty and ready.
typedef struct Block {
    CoreBindingVec bindings;
    bool is_top;     // the program's top level, which is bindings and nothing else
    bool is_functor; // the body of one, which opt/ may move to the top level
    // After block_nest: the whole is `prefix` around `outer`, and `bindings` go in its `hole`.
    CoreBindingVec prefix;
    Core *outer, *hole;
} Block;

void block_bind(Lowerer *lower, Block *block, CoreVar *var, Core *bound);
void block_run(Lowerer *lower, Block *block, Core *effect);
// A variable that holds `expr`: itself, if it is one.
CoreVar *block_name(Lowerer *lower, Block *block, Core *expr);
// A variable or a constant, to be used through emit_copy.
Core *block_atom(Lowerer *lower, Block *block, Core *expr);
// Replaces each operand by an atom, evaluating them from right to left.
void block_atoms(Lowerer *lower, Block *block, CoreVec operands);
// Adds `code`, and carries on inside it, at a node made by emit_hole.
void block_nest(Block *block, Core *code, Core *hole);
Core *block_finish(Lowerer *lower, Block *block, Core *result);

// A `let` without bindings around `body`, which may be NULL for now.
Core *emit_hole(Lowerer *lower, Core *body);

CoreVar *emit_temporary(Lowerer *lower, const CoreType *type);
Core *emit_var(Lowerer *lower, CoreVar *var);
Core *emit_copy(Lowerer *lower, const Core *atom);
Core *emit_int(Lowerer *lower, int64_t integer);
Core *emit_unit(Lowerer *lower);
Core *emit_text(Lowerer *lower, const char *text);
Core *emit_unreachable(Lowerer *lower);
Core *emit_sequence(Lowerer *lower, Core *first, Core *second);
Core *emit_try(Lowerer *lower, Core *body, CoreVar *exception, Core *handler);

// The function has the name of the current scope.
Core *emit_function(Lowerer *lower, CoreVarVec params, Core *body, const CorePlace *place);
Core *emit_unary_function(Lowerer *lower, CoreVar *param, Core *body, const CorePlace *place);

// Likewise, but if `body` is a function, `param` becomes its first parameter.
Core *emit_curried(Lowerer *lower, CoreVar *param, Core *body, const CorePlace *place);

Core *emit_unary(Lowerer *lower, CoreOp op, Rep rep, Core *operand);
Core *emit_binary(Lowerer *lower, CoreOp op, Rep rep, Core *left, Core *right);
Core *emit_test(Lowerer *lower, CoreCondition condition, Core *left, Core *right);
Core *emit_convert(Lowerer *lower, Core *operand, Rep to);

// These two leave a REP_VALUE as it is.
Core *emit_box(Lowerer *lower, Core *raw, Span span);
Core *emit_unbox(Lowerer *lower, Rep rep, Core *boxed);

bool emit_are_constants(CoreVec fields);
Core *emit_static(Lowerer *lower, CoreDataKind kind, unsigned tag, unsigned shape, CoreVec fields);

// `block` is a MAKE_BLOCK or a MAKE_FLOATS. The result is data if it can be.
Core *emit_allocation(Lowerer *lower, CorePrim block, Span span, Type *type);
// An immutable block without a shape.
Core *emit_block(Lowerer *lower, unsigned tag, CoreVec fields, Span span, Type *type);

// A block with the tag and the shape of `model`, whose fields are to be set later.
Core *emit_empty_block(Lowerer *lower, CorePrim model, uint32_t size, const CorePlace *place);

Core *emit_field(Lowerer *lower, Core *block, uint32_t index);
Core *emit_mutable_field(Lowerer *lower, Core *block, uint32_t index);
Core *emit_float_field(Lowerer *lower, Core *block, uint32_t index, bool is_mutable);
Core *emit_set_field(Lowerer *lower, Core *block, uint32_t index, Core *value);
Core *emit_array_length(Lowerer *lower, Core *array, const CoreType *element);
Core *emit_array_get(Lowerer *lower, Core *array, Core *index, const CoreType *element, Span span);

// A call to a function of the runtime that takes and gives values.
Core *emit_c_call(Lowerer *lower, const char *name, CoreVec operands, const CorePlace *place);
Core *emit_noalloc_call(Lowerer *lower, const char *name, CoreVec operands, const CorePlace *place);
Core *emit_raise(Lowerer *lower, CoreRaiseMode mode, Core *exception, Span span);
// The constant (file, line, column).
Core *emit_position(Lowerer *lower, Span span);
// Raises Match_failure or Assert_failure for `span`.
Core *emit_failure(Lowerer *lower, const char *exception, Span span);

// Calls `visit` on the slot of each expression whose value `*slot` may return. That includes the
// bodies of `try` only if `into_try`.
void visit_results(Core **slot, bool into_try, CoreVisitor *visit, void *context);
// The same, for a visitor that changes the type of the result.
void replace_results(Core **slot, bool into_try, CoreVisitor *visit, void *context);

static inline bool core_is_prim(const Core *expr, CoreOp op) {
    return expr->kind == CORE_PRIM && expr->prim.op == op;
}
