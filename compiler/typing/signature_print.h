// Signatures as text, in OCaml's syntax. Texts live in the typer's arena.
#pragma once
#include "compiler/typing/env.h"

// One item other than a module or a module type, on one line.
const char *signature_item_text(Typer *typer, const Env *env, const SignatureItem *item);

// Its outermost form: "S", "sig ... end", "functor (X : ...) -> ...".
const char *module_type_summary(Typer *typer, const ModuleType *type);
