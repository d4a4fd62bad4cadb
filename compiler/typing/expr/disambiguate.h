// Choosing among the constructors or labels of one name, by the type that is expected.
#pragma once
#include "compiler/typing/expr/goal.h"

const ConstructorDescription *choose_constructor(Typer *typer, const Env *env, AstPath name,
                                                 Type *expected);

// The record type that `type` is known to be, or NULL.
Path *known_record(Typer *typer, const Env *env, Type *type);

typedef VEC(AstPath) AstPaths;

// The labels of one record. If `record` is NULL they choose each other: the latest type that has
// them all, and if the list is `complete` no others. Repeated labels are an error.
LabelVec choose_labels(Typer *typer, const Env *env, AstPaths names, Path *record, bool complete);

// The indexes of `labels`, in the order of the labels' positions.
uint32_t *labels_in_order(Typer *typer, LabelVec labels);

// Unifies an instance of the label's record with `record`, or reports an error.
void label_unify_record(Typer *typer, const Env *env, AstPath name, Type *own, Type *record);

// Instances that share their variables. For `rigid` and `variables`, see type_instance_poly.
Type *label_instance(Typer *typer, const LabelDescription *label, bool rigid, TypeVec *variables,
                     Type **record);
TypeVec constructor_instance(TypeCopier *copier, const ConstructorDescription *constructor,
                             Type **result);

void constructor_check_arity(Typer *typer, Span span, const ConstructorDescription *constructor,
                             uint32_t given);
