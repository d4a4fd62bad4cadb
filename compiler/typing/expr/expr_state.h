// What is kept while the expressions of one unit are typed, and the checks that wait for its end.
#pragma once
#include "compiler/typing/expr/pattern_witness.h"

typedef struct DelayedCheck DelayedCheck;

struct ExpressionState {
    VEC(DelayedCheck) delayed;
    Map unused; // the watched identifiers that nothing has used yet

    // Identifiers with a smaller stamp were bound outside the innermost GADT case. Their types are
    // copied at each use, so that the case's equations leave no trace on them.
    uint32_t first_stamp_in_gadt_case;
};

ExpressionState *expr_state(Typer *typer);

// Warns at the end of the unit if the variable has not been used.
void watch_variable(Typer *typer, Ident *ident, Span span, Warning warning);

static inline void note_variable_use(Typer *typer, ExpressionState *state, const Ident *ident) {
    if (state->unused.count > 0 && map_get(&state->unused, ident))
        map_put(typer->arena, &state->unused, ident, NULL);
}

// Looks for unused cases once the rows of the subject's type are final.
void check_cases_later(Typer *typer, MatchSubject subject, TypedCaseVec cases);

// Warns if the value that a statement drops is not (), or the one given to `ignore` or `let _` is
// a function that lacks arguments.
void check_dropped_value(Typer *typer, const TypedExpr *expr, bool is_statement);
