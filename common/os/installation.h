// Where this Cria is installed: PREFIX/bin/cria, and PREFIX/lib/cria. A build folder and a
// toolchain have the same layout. If the system cannot say, these print an error and exit.
#pragma once
#include "common/base/arena.h"

const char *installation_program(Arena *arena); // with no link in its path
const char *installation_prefix(Arena *arena);

// The folder of the standard library, the headers and the runtimes.
const char *installation_home(Arena *arena);
