// Inclusion of class types. A class may hide its instance variables and its private methods, as
// long as they are not virtual, and may present a concrete member as virtual.
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/relate/unify.h"

// The types that must correspond, side by side.
typedef struct {
    Typer *typer;
    TypeVec provided, expected;
    VEC(const char *) places; // what each pair is the type of
} Pairing;

static void pair(Pairing *pairing, Type *provided, Type *expected, const char *place) {
    Arena *arena = pairing->typer->arena;
    VEC_PUSH(arena, &pairing->provided, provided);
    VEC_PUSH(arena, &pairing->expected, expected);
    VEC_PUSH(arena, &pairing->places, place);
}

static const char *member_problem(const ClassMember *provided, const ClassMember *expected) {
    if (!provided)
        return "is required but not provided";
    if (provided->is_virtual && !expected->is_virtual)
        return "is virtual, and cannot become concrete";
    if (expected->is_mutable && !provided->is_mutable)
        return "is immutable, and cannot become mutable";
    if (provided->is_private != expected->is_private)
        return provided->is_private ? "is private, and cannot become public"
                                    : "is public, and cannot become private";
    return NULL;
}

static const char *pair_members(Pairing *pairing, ClassMemberVec provided, ClassMemberVec expected,
                                bool are_methods) {
    Arena *arena = pairing->typer->arena;
    const char *kind = are_methods ? "method" : "instance variable";
    VEC_EACH (wanted, &expected) {
        const ClassMember *member = class_find_member(pairing->typer, provided, wanted->name);
        const char *place = arena_printf(arena, "The %s %s", kind, wanted->name->text);
        const char *problem = member_problem(member, wanted);
        if (problem)
            return arena_printf(arena, "%s %s.", place, problem);
        pair(pairing, member->type, wanted->type, place);
    }
    VEC_EACH (member, &provided)
        if ((member->is_virtual || (are_methods && !member->is_private)) &&
            !class_find_member(pairing->typer, expected, member->name))
            return arena_printf(arena, "The %s %s %s cannot be hidden.",
                                member->is_virtual ? "virtual" : "public", kind,
                                member->name->text);
    return NULL;
}

static const char *pair_bodies(Pairing *pairing, const ClassType *provided,
                               const ClassType *expected) {
    const char *reason = pair_members(pairing, provided->methods, expected->methods, true);
    if (!reason)
        reason = pair_members(pairing, provided->variables, expected->variables, false);
    pair(pairing, provided->self, expected->self, "Self");
    return reason;
}

static const char *pair_parameters(Pairing *pairing, const ClassType *provided,
                                   const ClassType *expected) {
    if (provided->parameters.count != expected->parameters.count)
        return "The classes do not have the same number of parameters.";
    for (uint32_t i = 0; i < provided->parameters.count; i++) {
        const ClassParameter *left = &provided->parameters.items[i];
        const ClassParameter *right = &expected->parameters.items[i];
        if (left->label.kind != right->label.kind || left->label.name != right->label.name)
            return "The labels of their parameters differ.";
        pair(pairing, left->type, right->type, "A parameter");
    }
    return NULL;
}

static const char *explain(Typer *typer, const Env *env, const TypeMismatch *mismatch,
                           const char *place) {
    return type_mismatch_text(typer, env, mismatch,
                              arena_printf(typer->arena, "%s has type", place),
                              "but is expected to have type");
}

const char *class_constraint_mismatch(Typer *typer, const Env *env, const ClassType *provided,
                                      const ClassType *expected) {
    Pairing pairing = {.typer = typer};
    const char *reason = pair_parameters(&pairing, provided, expected);
    if (!reason)
        reason = pair_bodies(&pairing, provided, expected);
    for (uint32_t i = 0; !reason && i < pairing.places.count; i++) {
        TypeMismatch mismatch = {0};
        if (!type_unify(typer, env, pairing.provided.items[i], pairing.expected.items[i],
                        &mismatch))
            reason = explain(typer, env, &mismatch, pairing.places.items[i]);
    }
    return reason;
}

static Type *generic_tuple(Typer *typer, TypeVec types) {
    Type *tuple = type_new_tuple(typer, types);
    tuple->level = LEVEL_GENERIC;
    return tuple;
}

const char *class_mismatch(Typer *typer, const Env *env, const ClassDeclaration *provided,
                           const ClassDeclaration *expected) {
    if (provided->params.count != expected->params.count)
        return "The classes do not have the same number of type parameters.";
    if (provided->is_virtual && expected->constructor)
        return "A class cannot be changed from virtual to concrete.";
    Pairing pairing = {.typer = typer};
    for (uint32_t i = 0; i < provided->params.count; i++)
        pair(&pairing, provided->params.items[i], expected->params.items[i], "A type parameter");
    const char *reason = pair_bodies(&pairing, &provided->type, &expected->type);
    if (reason)
        return reason;
    TypeMismatch mismatch = {0};
    if (!type_lists_equal(typer, env, true, pairing.provided, pairing.expected, &mismatch))
        return explain(typer, env, &mismatch, "A member or a type parameter");
    // Only the parameters may be more general.
    reason = pair_parameters(&pairing, &provided->type, &expected->type);
    if (!reason && provided->type.parameters.count &&
        !type_more_general(typer, env, generic_tuple(typer, pairing.provided),
                           generic_tuple(typer, pairing.expected), NULL))
        return "The types of their parameters are not compatible.";
    return reason;
}
