// The standard library, with Unix, Str and Cria's own modules. Cria's build compiles it to one
// archive for each size of word, of which a run reads only what it reaches.
#pragma once
#include "compiler/driver/build.h"

// The last unit of every program. It has no interface.
#define LIBRARY_EXIT_UNIT "Std_exit"

// Finds the build's home too, unless it has one.
void library_open(Build *build);

// NULL if the library has none.
SourceUnit *library_unit(Build *build, Name name);
