// The back end for AArch64 Linux.
#pragma once
#include "compiler/flow/native.h"

extern const Target arm64_target;
