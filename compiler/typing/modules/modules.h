// The module language, as expressions meet it.
#pragma once
#include "compiler/typing/tree/typed_module.h"

// The state of the module language. The Typer holds a pointer to it, named `modules`.
typedef struct ModuleState ModuleState;

// In the three below, the caller has raised the level, so that what they bind cannot escape from
// the body; `*env` gains the bindings. Each gives the item to run before the body.

// `let module name = syntax in`. The name is NULL for `_`. An alias gives NULL.
TypedItem *infer_local_module(Typer *typer, const Env **env, Name name, const AstModuleExpr *syntax,
                              Span span);
// `let open syntax in`. NULL if there is nothing to run.
TypedItem *infer_local_open(Typer *typer, const Env **env, const AstModuleExpr *syntax);
// `let exception syntax in`.
TypedItem *infer_local_exception(Typer *typer, const Env **env, const AstConstructorDecl *syntax);

// `(module syntax)`, expected at the package type `package`. Its constraints are unified with the
// module's types.
TypedModule *infer_packed_module(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                                 Type *package, Span span);

// The pattern `(module M)`, once its type is known: binds `ident` as a module. The pattern binds
// the same ident as a variable. Reports an error if `package` is no package type, or incomplete.
const Env *env_add_unpacked(Typer *typer, const Env *env, Ident *ident, Type *package, Span span);
