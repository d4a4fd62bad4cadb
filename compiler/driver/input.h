// Reads and parses the files of a unit, through any preprocessor. The trees lie in `front_arena`.
#pragma once
#include "compiler/driver/build.h"

AstSignature *input_interface(Build *build, const SourceUnit *source);

// `whole` gets the place for an error about the file as a whole.
AstStructure *input_implementation(Build *build, const SourceUnit *source, Span *whole);
