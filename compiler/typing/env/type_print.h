// Types as text, on one line, in OCaml's syntax.
#pragma once
#include "common/base/buffer.h"
#include "compiler/typing/env/env.h"
#include "compiler/typing/env/type_levels.h"

// Types printed by one printer agree on the names of their variables.
typedef struct TypePrinter TypePrinter;

TypePrinter *type_printer_new(Typer *typer);

// With this one, variables that are not generic print as '_weak1. Given an environment, it uses
// names that are valid there.
TypePrinter *type_printer_for_schemes(Typer *typer, const Env *env);

const char *type_printer_text(TypePrinter *printer, Type *type);

// The same, in parentheses unless it could be the argument of a type constructor.
const char *type_printer_atom(TypePrinter *printer, Type *type);

// One type alone. The text lives in the typer's arena.
const char *type_text(Typer *typer, Type *type);
const char *type_scheme_text(Typer *typer, Type *type);

// The same with the caller's names for paths, and with variables named 'a, 'b and so on.
typedef const char *PathNamer(void *context, Path *path, bool is_module_type);
const char *type_text_with_names(Typer *typer, Type *type, PathNamer *name_path, void *context);

// Why a type cannot leave its scope, as a sentence.
const char *type_escape_text(Typer *typer, Escape escape);
