// Reads and parses the files of a unit, through any preprocessor and rewriters.
#pragma once
#include "compiler/driver/build.h"
#include "compiler/ppx/tree_file.h"

// The tree lies in `front_arena`.
SyntaxTree *input_parse(Build *build, const SourceUnit *source, bool is_interface);
