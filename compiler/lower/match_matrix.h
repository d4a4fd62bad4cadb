// The insides of the match compiler.
//
// A match is a list of rows. Each holds the tests that remain before its case is chosen, from left
// to right; patterns that cannot fail leave no test. The compiler always makes the first test of
// the first row. So it reads a part of the value only after the tests that establish its type,
// which GADTs require.
#pragma once
#include "compiler/lower/match.h"
#include "compiler/typing/checks/coverage_heads.h"
#include "compiler/typing/tree/pattern_walk.h"

// ---- Exits (match_exits.c)

// A piece of code that others jump to. It becomes a join only if several do.
typedef struct {
    CoreJoin *join;
    uint32_t use_count;
    Core *last_jump;
} Exit;

Exit *exit_new(Lowerer *lower);
// Unreachable code if `exit` is NULL.
Core *exit_jump(Lowerer *lower, Exit *exit);
Core *exit_jump_with(Lowerer *lower, Exit *exit, CoreVec arguments);
// Gives a used exit its code, after the last jump to it. If it needs a join, adds that to `joins`.
void exit_define(Lowerer *lower, Exit *exit, Core *code, CoreJoinVec *joins);
Core *exit_enclose(Lowerer *lower, CoreJoinVec joins, Core *body);

// ---- Occurrences and rows (match_rows.c)

typedef enum {
    ACCESS_VARIABLE,
    ACCESS_UNBUILT_TUPLE, // its children are variables; it is allocated only if a pattern names it
    ACCESS_FIELD,
    ACCESS_MUTABLE_FIELD,
    ACCESS_FLOAT_FIELD,
    ACCESS_MUTABLE_FLOAT_FIELD,
    ACCESS_ELEMENT,
} Access;

// A part of the value being matched.
typedef struct Occurrence {
    Access access;
    struct Occurrence *parent;
    uint32_t index;
    const CoreType *type;
    Span span;
    const CorePlace *site; // of an unbuilt tuple
    CoreVar *var;          // holds it in the code being built, or NULL if that has not read it
    VEC(struct Occurrence *) children;
} Occurrence;

typedef struct Test {
    Occurrence *at;
    const TypedPattern *pattern; // can fail, or is lazy
    bool is_shallow;             // a switch on the head decides it, and it binds nothing
    const struct Test *next;
} Test;

typedef struct Bound {
    const Ident *ident;
    Occurrence *at;
    const struct Bound *next;
} Bound;

// Where rows that match go. The parameters of its exit are the variables of `idents`.
typedef struct {
    IdentVec idents;
    Exit *exit;
    // If there is a guard here, the arm has one row, which must never be copied: the guard and the
    // body are lowered where that row matches, and the exit stays unused.
    const TypedExpr *guard, *body;
} Arm;

typedef struct {
    const Test *tests;
    const Bound *bound;
    Arm *arm;
} MatchRow;

typedef VEC(MatchRow) Rows;

typedef struct {
    Lowerer *lower;
    VEC(Occurrence *) loaded; // those whose `var` is set, innermost last
    int64_t fuel;             // how many more rows may be copied
} Matcher;

Occurrence *occurrence_of(Lowerer *lower, CoreVar *var);
// Code that reads the occurrence. What it has to read first is bound in `block`.
Core *occurrence_read(Matcher *matcher, Block *block, Occurrence *at);
CoreVar *occurrence_load(Matcher *matcher, Block *block, Occurrence *at);
// Forgets the loads made since there were `count`, as their scope ends.
void occurrence_unload(Matcher *matcher, uint32_t count);

// Binds the variables of `pattern`, as parameters of a new exit.
Arm *arm_new(Lowerer *lower, const TypedPattern *pattern);

MatchRow row_new(Lowerer *lower, Arm *arm, Occurrence *at, const TypedPattern *pattern);
const Test *row_test_at(const MatchRow *row, const Occurrence *at);
// The row with `test` replaced by a match of `at` against `pattern`, or by nothing if that is NULL.
MatchRow row_replace(Lowerer *lower, MatchRow row, const Test *test, Occurrence *at,
                     const TypedPattern *pattern);
// The row with `test` replaced by matches of the fields of `block` against the arguments of its
// pattern, whose head is known to match.
MatchRow row_descend(Lowerer *lower, MatchRow row, const Test *test, Occurrence *block);

// Where each variable of the row's arm is, by its Ident. The row must have no tests left.
Map row_occurrences(Lowerer *lower, const MatchRow *row);

// ---- Switches (match_switch.c)

// One outcome of a test.
typedef struct {
    int64_t key;
    const TypedPattern *pattern; // any pattern with this head
    Exit *exit;
} Head;

typedef VEC(Head) Heads;

// Whether one switch can tell the heads of the two patterns apart.
bool patterns_share_switch(const TypedPattern *a, const TypedPattern *b);

// Jumps to the exit of the head of `subject`, or else to `otherwise`, which is NULL if there can be
// no other head.
Core *match_switch(Lowerer *lower, CoreVar *subject, Heads heads, Exit *otherwise);
Core *match_strings(Lowerer *lower, CoreVar *subject, Heads heads, Exit *otherwise);
Core *switch_on_ints(Lowerer *lower, Core *subject, Heads sorted, Exit *otherwise);
void heads_sort(Heads heads);

// ---- Decisions (match_decide.c)

// Jumps to the arm of the first row that matches, or else to `fail`, which is NULL if one must.
Core *match_rows(Lowerer *lower, Rows rows, Exit *fail);
