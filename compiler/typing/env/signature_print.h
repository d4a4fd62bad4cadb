// Signatures as text, in OCaml's syntax. Texts live in the typer's arena.
#pragma once
#include "compiler/typing/env/env.h"
#include "compiler/typing/tree/typed_module.h"

// One item, as if it stood alone.
const char *signature_item_text(Typer *typer, const SignatureItem *item);

// Its outermost form: "S", "sig ... end", "functor (X : ...) -> ...".
const char *module_type_summary(Typer *typer, const ModuleType *type);

// Its items, one a line, with names that are valid in `env`.
void signature_print(Typer *typer, const Env *env, Signature *signature, Buffer *out);
