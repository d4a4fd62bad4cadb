// Loops that walk an array: innermost ones that index memory with a counter on each trip. Such a
// loop ends within the size of that memory.
#pragma once
#include "compiler/flow/flow.h"

// The counter of the loop that this edge goes back round, or NULL if it is no such loop.
const Inst *loops_array_counter(const Edge *back);
