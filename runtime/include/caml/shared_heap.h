// Stubs include this by habit. What OCaml declares in it is private to its own runtime.
#pragma once
#include "memory.h"
