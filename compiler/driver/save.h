// From a typed unit to its saved Core.
#pragma once
#include "compiler/driver/build.h"
#include "compiler/unit/saved_core.h"

// Gives the unit its `implementation` and its `needs`. `pack`, if not NULL, has its members.
void save_implementation(Build *build, SourceUnit *source, const Implementation *pack);

// The code that ends a program, as a unit of that name.
Part save_exit(Build *build, Name name);

void save_archive(Build *build, const Archive *archive, const char *path);
