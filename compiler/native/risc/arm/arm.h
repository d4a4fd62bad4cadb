// The back end for 32-bit ARM Linux: ARMv7-A with VFPv3-D16, and floats passed in its registers.
#pragma once
#include "compiler/native/risc/risc.h"

extern const Risc arm_risc;
