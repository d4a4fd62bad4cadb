// Copying and visiting the types inside declarations. Substitution, instantiation and the removal
// of dependencies differ only in what they do to one type and to one path.
#pragma once
#include "compiler/typing/types/signature.h"
#include "compiler/typing/types/type_copy.h"

typedef struct {
    Typer *typer;
    void *context;
    TypeMapper *type;
    Path *(*path)(void *context, Path *type_path); // NULL keeps paths
} DeclarationMapper;

TypeVec map_types(const DeclarationMapper *mapper, TypeVec types);
ConstructorDeclaration map_constructor(const DeclarationMapper *mapper,
                                       const ConstructorDeclaration *constructor);

// Replaces the fields and constructors of `type` with mapped ones.
void map_definition(const DeclarationMapper *mapper, TypeDeclaration *type);
TypeDeclaration *map_type_declaration(const DeclarationMapper *mapper, const TypeDeclaration *type);
ClassType map_class_type(const DeclarationMapper *mapper, const ClassType *type);

// Any item but a module or a module type. Its identifier stays.
SignatureItem map_core_item(const DeclarationMapper *mapper, SignatureItem item);

// A mapper that instantiates with `copier`.
DeclarationMapper instance_mapper(TypeCopier *copier);

// These add the types that occur at the top of a declaration to `types`.
void constructor_argument_types(Typer *typer, const ConstructorDeclaration *constructor,
                                TypeVec *types);
void declaration_types(Typer *typer, const TypeDeclaration *type, TypeVec *types);
void class_type_types(Typer *typer, const ClassType *type, TypeVec *types);
void core_item_types(Typer *typer, const SignatureItem *item, TypeVec *types);

// The variables of `types`, row variables among them, in order. It leaves the marks of nodes
// alone, so it may run in the middle of another traversal.
TypeVec variables_of_types(Typer *typer, TypeVec types);

// False if the parameters are distinct generic variables, which accept any arguments.
bool params_are_constrained(TypeVec params);

// Generic nodes, for building declarations.
Type *generic_var(Typer *typer);
Type *generic_constr(Typer *typer, Path *path, TypeVec arguments);

// A new vector: `first`, then `second`.
TypeVec types_append(Typer *typer, TypeVec first, TypeVec second);

// An abstract type with `arity` parameters, of which nothing is known.
TypeDeclaration *abstract_declaration(Typer *typer, uint32_t arity, Span span);
TypeDeclaration *declaration_copy(Typer *typer, const TypeDeclaration *type);

// Whether it is a variant or object type whose row ends in a named type, as private rows do.
bool type_has_named_row(Type *type);
