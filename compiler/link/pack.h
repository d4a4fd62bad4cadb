// Writes a bytecode executable, as common/abi/bytecode.h lays it out.
#pragma once
#include "compiler/driver/build.h"

void pack_bytecode(Build *build, const char *output);
