// The back end for AArch64 Linux.
#pragma once
#include "compiler/native/risc/risc.h"

extern const Risc arm64_risc;
