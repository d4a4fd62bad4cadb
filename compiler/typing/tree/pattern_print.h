#pragma once
#include "common/base/buffer.h"
#include "compiler/typing/tree/typed_tree.h"

// As OCaml's warnings show it.
void pattern_print(Buffer *out, const TypedPattern *pattern);
