// All the compiled files of a build must have seen the same interface of each unit.
#pragma once
#include "compiler/driver/build.h"

// Reports an error if the file at `path` disagrees with an earlier one, or with Cria's library.
void digests_check(Build *build, UnitImport import, const char *path);
