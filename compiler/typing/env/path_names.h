// Paths as text that can be compiled again, as menhir does with what `ocamlc -i` prints.
#pragma once
#include "compiler/typing/env/env.h"

// A name that means `path` in `env`. It leaves out the libraries that are open there, since the
// modules of a library may not name it. `is_type` tells a type from a module or a module type.
const char *path_name_in(Typer *typer, const Env *env, Path *path, bool is_type);
