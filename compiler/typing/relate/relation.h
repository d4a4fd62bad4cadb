// What unification and the other relations between types share. For their own files only.
#pragma once
#include "compiler/typing/env/env.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/univars.h"
#include "compiler/typing/relate/unify.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/trail.h"

// One comparison in progress. Its functions return false on failure, having filled in `mismatch`.
typedef struct {
    Typer *typer;
    const Env *env;
    TypeMismatch mismatch;
    UnivarScope *univars;
    bool exact_rows; // a row variable must gain only the tags that its row lacks
    Map assumed;     // the pairs that are being compared, or have been

    // Only while a GADT pattern is unified:
    int equation_scope;    // 0 otherwise
    bool assume_injective; // true for the outermost constructor, which is the GADT itself

} Relation;

typedef bool RelateTypes(Relation *relation, Type *left, Type *right);

bool relation_fail(Relation *relation, MismatchKind kind, Name name, bool on_left);
bool relation_fail_at(Relation *relation, Type *left, Type *right); // adds to the trace
bool relation_check_escape(Relation *relation, Escape escape);
bool relation_finish(const Relation *relation, bool holds, TypeMismatch *mismatch);

// Forgets a failure that has been recovered from.
static inline void relation_recover(Relation *relation) {
    relation->mismatch = (TypeMismatch){0};
}

// Whether the pair of representatives has been met before. From now on it has.
bool relation_assume(Relation *relation, const Type *left, const Type *right);

bool relate_all(Relation *relation, RelateTypes *relate, TypeVec left, TypeVec right);
bool relate_polys(Relation *relation, RelateTypes *relate, Type *left, Type *right);
bool relate_packages(Relation *relation, RelateTypes *relate, Type *left, Type *right);

// Relates the types of the methods that two objects share.
bool relate_methods(Relation *relation, RelateTypes *relate, const MethodPairs *pairs);

// Brings `type` to the level and scope of `place`, a node that is about to stand for it.
bool relation_move_to(Relation *relation, Type *place, Type *type);

// Checks that the variable may stand for `type`, and links it.
bool relation_bind(Relation *relation, Type *variable, Type *type);

static inline bool labels_are_required(ArgLabel left, ArgLabel right) {
    return left.kind != LABEL_OPTIONAL && right.kind != LABEL_OPTIONAL;
}

static inline bool labels_agree(const Relation *relation, ArgLabel left, ArgLabel right) {
    return (left.kind == right.kind && left.name == right.name) ||
           (relation->typer->dialect.loose_labels && labels_are_required(left, right));
}

// unify.c, unify_rows.c
bool unify_types(Relation *relation, Type *left, Type *right);
bool unify_rows(Relation *relation, const Row *left, const Row *right);
// A shortcut for the commonest case: `single` is `[> `Tag ]`, from one expression or pattern. It
// builds no row, so a long series of them stays cheap. Returns false if it does not apply, and
// otherwise sets `*holds`.
bool unify_single_tag(Relation *relation, Type *single, Type *other, bool single_is_left,
                      bool *holds);
bool unify_fields(Relation *relation, Type *left, Type *right);

// unify_gadt.c. Both take expanded representatives.

// Unifies the arguments of one type constructor, as far as it is injective.
bool gadt_unify_arguments(Relation *relation, Type *left, Type *right);
// The heads differ: learns an equation, or checks that the two might be equal.
bool gadt_equate(Relation *relation, Type *left, Type *right);

// Whether an abstract type is known to differ from every other type.
static inline bool type_is_distinct(const Path *path, const TypeDeclaration *declaration) {
    return path->kind == PATH_IDENT && !declaration->is_newtype;
}
