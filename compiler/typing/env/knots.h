// Where the language makes a lower layer of the checker depend on a higher one. These are the only
// calls that go upward; units.c fills in the table.
#pragma once
#include "compiler/typing/tree/pattern_parts.h"

struct Knots {
    // Expanding an abbreviation whose parameters are constrained unifies them with its arguments.
    bool (*unify)(Typer *typer, const Env *env, Type *left, Type *right);

    // Looking up F(X).t checks X against the parameter, then the result for cyclic types.
    void (*include_module_path)(Typer *typer, const Env *env, Path *provided,
                                const ModuleType *expected, Span span, const char *heading);
    void (*check_instance_cycles)(Typer *typer, const Env *env, const ModuleType *type, Span span);

    // Under GADTs, a case is missing only if it can be typed.
    TypedPattern *(*find_witness)(Typer *typer, MatchSubject subject, TypedPattern *witness,
                                  int fuel);
};
