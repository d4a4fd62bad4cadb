// The bytecode back end: from a program in Core to the image that the VM maps.
#pragma once
#include "common/abi/bytecode.h"
#include "compiler/core/core.h"
#include "compiler/source/diagnostics.h"

typedef struct {
    Buffer image;            // for a plugin, an object file; the caller frees it
    BytecodeTrailer trailer; // as far as the image settles it
    VEC(const CoreExternal *) externals;
} BytecodeOutput;

// `dump`, if not NULL, gets each function's Flow. A program beyond the VM's limits is an error.
BytecodeOutput bytecode_compile(CoreProgram *program, Diagnostics *diagnostics, FILE *dump);
