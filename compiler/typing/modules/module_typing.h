// How the parts of the module language call each other. Private to compiler/typing.
#pragma once
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/modules/modules.h"
#include "compiler/typing/modules/signature_builder.h"

// Where a module expression stands.
typedef struct {
    bool may_alias;      // a path is to give an alias, as in `module M = N`
    bool is_weak;        // a path is not to be strengthened
    bool in_applicative; // in the body of a functor that takes a module
    Path *anchor;        // the recursive module, or the part of one, that it defines
} ModulePlace;

// module_expr.c
TypedModule *infer_module(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                          ModulePlace place);
TypedModule *module_new(Typer *typer, TypedModuleKind kind, const Env *env, Span span);
TypedModule *module_coerced(Typer *typer, TypedModule *module, const Coercion *coercion,
                            const ModuleType *type);
const ModuleType *module_type_of(Typer *typer, const Env *env, const AstModuleExpr *syntax);

// structure.c
typedef struct {
    TypedStructure structure;
    Signature *layout;    // has the structure's fields; to be read in `env`
    Signature *signature; // what it shows; the same as `layout` unless it hides a module
    const Env *env;       // at its end
} StructureResult;

StructureResult infer_structure(Typer *typer, const Env *env, const AstStructure *syntax,
                                ModulePlace place);

// signature_syntax.c
const ModuleType *module_type_from_syntax(Typer *typer, const Env *env,
                                          const AstModuleType *syntax);
Signature *signature_from_syntax(Typer *typer, const Env *env, const AstSignature *syntax);
SignatureItem declare_module_type(Typer *typer, const Env *env, const AstModuleDecl *syntax);

// The item for `module name : type`, which has no field if it is an alias.
SignatureItem module_item(Ident *ident, const ModuleType *type, Span span);

// Gives `*env` the parameter, if it has a name. The result lacks only its `result`.
typedef const ModuleType *ModuleTypeReader(Typer *typer, const Env *env,
                                           const AstModuleType *syntax);
ModuleType *start_functor_type(Typer *typer, const Env **env, AstFunctorParam syntax,
                               ModuleTypeReader *read);

// with_constraints.c
Signature *constrain_signature(Typer *typer, const Env *env, Signature *signature,
                               const AstWith *constraint);

// For `type t := u`: the path of u if it takes t's parameters as they are. Otherwise NULL, or an
// error if they are constrained.
Path *substitution_as_renaming(Typer *typer, const TypeDeclaration *type);

// signature_approximation.c: the names and arities in a module type, and nothing that they could
// define.
const ModuleType *sketch_module_type(Typer *typer, const Env *env, const AstModuleType *syntax);

// recursive_modules.c
SignatureItemVec declare_recursive_modules(Typer *typer, const Env *env,
                                           AstModuleDecl *const *syntax, uint32_t count);
TypedItem infer_recursive_modules(SignatureBuilder *builder, const AstStructureItem *syntax,
                                  ModulePlace place);

// Applying a functor or constraining a signature may tie the types of its recursive modules into a
// cycle. Reports that at `span`.
void check_instance_cycles(Typer *typer, const Env *env, const ModuleType *type, Span span);

// In the definition of a recursive module A, its own type t is also known as A.t.
SignatureItem anchor_item(Typer *typer, const Env *env, Path *anchor, SignatureItem item);
