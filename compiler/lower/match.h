// Pattern matching, compiled to tests and jumps.
#pragma once
#include "compiler/lower/emit.h"

// Whether a pattern can fail to match, and the place that Match_failure then names.
typedef struct {
    bool is_possible;
    Span span;
} Refutation;

// Evaluates `value`, and binds the variables of `pattern` for the rest of the block.
void lower_pattern(Lowerer *lower, Block *block, const TypedPattern *pattern, Core *value,
                   Refutation refutation);

Core *lower_match(Lowerer *lower, const TypedExpr *expr);
Core *lower_try(Lowerer *lower, const TypedExpr *expr);
// A `match` or a `try` with effect cases.
Core *lower_effect_handler(Lowerer *lower, const TypedExpr *expr);
