// Loads the bytecode that follows the VM in its own file: checks it, maps its image and finds its
// imports.
#pragma once
#include "common/abi/program.h"

// Closes the descriptor, which is negative if the file could not be opened. A failure exits, with
// a message about `name`.
const Program *vm_load(int descriptor, const char *name);
