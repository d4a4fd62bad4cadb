// Signatures as text, in OCaml's syntax. Texts live in the typer's arena.
#pragma once
#include "compiler/typing/env/env.h"
#include "compiler/typing/tree/typed_module.h"

// One item, as if it stood alone.
const char *signature_item_text(Typer *typer, const Env *env, const SignatureItem *item);

// Its outermost form: "S", "sig ... end", "functor (X : ...) -> ...".
const char *module_type_summary(Typer *typer, const ModuleType *type);

// The inferred interface, as `ocamlc -i` prints it.
void unit_print_signature(Typer *typer, const TypedUnit *unit, Buffer *out);
