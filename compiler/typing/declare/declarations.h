// Declarations of the core language: types, extension constructors, values and externals.
#pragma once
#include "compiler/typing/tree/typed_module.h"

// `type ... and ...`. The items are not yet added to the environment.
SignatureItemVec declare_types(Typer *typer, const Env *env, const AstTypeGroup *syntax);

// The new declaration in `S with type t = ...`, whose right side is read in `outer`. `old` and
// `inner` are S's. `row` names the row of a private row type.
TypeDeclaration *declare_constrained_type(Typer *typer, const Env *outer, const Env *inner,
                                          const AstTypeDecl *syntax, const TypeDeclaration *old,
                                          Path *row);

// Whether it is written `private [> ... ]` or `private < ...; .. >`.
bool is_private_row_syntax(const AstTypeDecl *syntax);

// The item `t#row` that goes before such a declaration.
SignatureItem row_type_item(Typer *typer, const AstTypeDecl *syntax, int scope);

// A constructor of the type `path`.
ConstructorDeclaration declare_constructor(Typer *typer, const Env *env,
                                           const AstConstructorDecl *syntax, Path *path);

// Binds the parameters' names, for the rest of the phrase.
TypeVec declare_type_params(Typer *typer, AstTypeParams syntax);

// Reports a variable of `types` that is not in `params`. Both are generalised.
void check_variables_bound(Typer *typer, TypeVec params, TypeVec types, Span span);

typedef VEC(TypedExtension *) TypedExtensionVec;

// A signature may list constructors of a private open type, which a structure cannot add.
TypedExtensionVec declare_extensions(Typer *typer, const Env *env, const AstTypeExtension *syntax,
                                     bool in_structure);
TypedExtension *declare_exception(Typer *typer, const Env *env, const AstConstructorDecl *syntax);
SignatureItem extension_item(const TypedExtension *extension, GroupPlace place);

// `val` or `external`.
SignatureItem declare_value(Typer *typer, const Env *env, const AstValueDecl *syntax);
