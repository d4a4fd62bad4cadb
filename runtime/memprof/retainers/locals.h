// The local variables of every thread, for a walk, each put down to a function of the user's.
#pragma once
#include "runtime/memprof/retainers/steps.h"

// The oldest frame that holds a block is the one that keeps it longest, so frames go oldest first.
void locals_each(void (*visit)(value block, Step root), void (*end_frame)(void));
