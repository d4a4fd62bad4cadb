// Assembles any text and compiles the C files, side by side, then links all with the runtime.
#pragma once
#include "compiler/driver/build.h"

void link_native(Build *build, const char *output);

// Gives the path of a shared object that holds the C files and needs their libraries.
// `in_vm` has the names that the VM defines.
const char *link_stubs(Build *build, const Map *in_vm);

// Gives the path of a shared object that holds the VM too.
const char *link_shared_vm(Build *build);

// A file of the runtime, as CRIA_RUNTIME chooses it: `stem`, "_debug" or not, and `extension`.
const char *link_runtime_file(Build *build, const char *stem, const char *extension);
_Noreturn void link_report_missing(Build *build, const CoreExternal *external);
