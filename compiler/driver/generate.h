// Makes a unit's text from its .mll or .mly file, with ocamllex, ocamlyacc or menhir.
#pragma once
#include "compiler/driver/build.h"

// Gives a unit that has a grammar its texts, unless a generated file that will do lies beside it.
void generate_unit(Build *build, SourceUnit *source);
