// Typing patterns. Variables are collected in a scope, and enter an environment only once the
// caller has generalised their types.
#pragma once
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/expr/goal.h"
#include "compiler/typing/tree/pattern_parts.h"

typedef struct {
    Ident *ident;
    Type *type;
    Span span;
    bool is_module; // `(module M)`
    bool is_alias;  // `p as x`
} PatternVariable;

typedef VEC(PatternVariable) PatternVariableVec;

// One for each case, or for all the patterns of a `let`. Fill in the first four fields.
typedef struct {
    Typer *typer;
    const Env *env;              // gains existential types and equations
    int equation_scope;          // of those: a level that encloses the case's body
    const char *no_existentials; // if they are not allowed, where this is: "in a let rec"

    PatternVariableVec variables;
    Map positions;                         // name -> index in `variables`, plus one; may be stale
    const struct Alternative *alternative; // in an or-pattern: the variables of its first side
    IdentVec type_names;                   // `C (type a)`
    DelayedVariables delayed;              // see type_variables_force
    bool has_gadt, has_variant;
} PatternScope;

// The generic parts of `expected` flow inward, as for expressions.
TypedPattern *infer_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected);

// The pattern of a `match` case, which may have `exception` alternatives.
void infer_case_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected,
                        TypedCase *typed);

// `name : 'a. t`, where `poly` is that type.
TypedPattern *infer_polymorphic_variable(PatternScope *scope, AstName name, Span span, Type *poly);

// Adds the variables to `env`, and the values among them to `bound` unless that is NULL.
const Env *pattern_bind_variables(const PatternScope *scope, const Env *env, BoundValueVec *bound);

// pattern_variants.c: closes the rows of the polymorphic variants that the patterns list with no
// wildcard, and makes the tags of the others present.
void patterns_settle_variants(Typer *typer, const Env *env, TypedPatternVec patterns);

// Once types are final: reports a tag of the pattern that its type has since come to exclude.
void pattern_check_tags(Typer *typer, TypedPattern *pattern);

// ---- For the files that type patterns

TypedPattern *pattern_new(const PatternScope *scope, TypedPatternKind kind, Span span, Type *type);
void pattern_unify(const PatternScope *scope, Span span, Type *found, Type *expected);

// pattern_construct.c
TypedPattern *infer_construct_pattern(PatternScope *scope, const AstPattern *syntax,
                                      Type *expected);
TypedPattern *infer_list_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected);
TypedPattern *infer_record_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected);

// pattern_variants.c
TypedPattern *infer_variant_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected);
TypedPattern *infer_tags_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected);

// pattern_alias.c: the type of `x` in `pattern as x`, which may be more general than the pattern's.
Type *pattern_alias_type(const PatternScope *scope, TypedPattern *pattern);
