// The back end for x86-64 Linux.
#pragma once
#include "compiler/native/native.h"

extern const Target amd64_target;
