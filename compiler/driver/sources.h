// Finds the user's files, and pairs them into units.
#pragma once
#include "compiler/driver/build.h"

void sources_collect(Build *build);
SourceUnit *sources_new_unit(Build *build, Name name, bool is_library);

// Adds the module of this name from the asker's folder, if it has one; else gives NULL.
SourceUnit *sources_add_sibling(Build *build, const SourceUnit *asker, Name name);
Name sources_module_name(Build *build, const char *path);
bool sources_is_module_name(Name name);
