// The machines that Cria compiles for, and the tools that each takes on this one.
#pragma once
#include "compiler/native/native.h"

typedef struct {
    const char *name; // as --target takes it
    const Target *target;
    unsigned word_bytes;
    const char *triple;   // starts the names of its cross tools
    const char *emulator; // runs its executables on another machine
} Machine;

// NULL if there is none of that name. No name stands for the host.
const Machine *machine_named(const char *name);
bool machine_is_host(const Machine *machine);

// The command for "as" or "gcc".
const char *machine_tool(Arena *arena, const Machine *machine, const char *tool);
