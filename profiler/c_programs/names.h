// The names of native functions, and which of them are a language's own plumbing.
#pragma once
#include "common/base/arena.h"

// Demangles C++ and both of Rust's schemes, without return type, parameters, hash, symbol version
// or the suffix of a compiler's clone.
const char *native_demangle(Arena *arena, const char *symbol);

// `source` is NULL without debug information.
bool native_is_library(const char *module, const char *source, const char *function);
