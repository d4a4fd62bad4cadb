// What a toolchain says of itself: to `ocamlc -config`, and in Makefile.config.
#pragma once
#include "common/base/buffer.h"

// How C stubs are compiled. A profile needs the unwind tables to get through their frames.
#define CONFIGURATION_C_COMPILER "gcc"
#define CONFIGURATION_C_FLAGS "-O2 -fno-strict-aliasing -fwrapv -g -funwind-tables -fPIC -pthread"
#define CONFIGURATION_CPP_FLAGS "-D_FILE_OFFSET_BITS=64"

// Whether native programs can load plugins.
bool configuration_has_plugins(void);

// Prints every variable, or just the value of the one named. Returns false if there is none.
bool configuration_print(const char *name);

void configuration_add_makefile(Buffer *out, const char *prefix);
