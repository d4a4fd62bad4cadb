// The C frames between an allocation and the OCaml code that called C, in a native program with
// stubs.
#pragma once
#include "common/trace/format.h"

enum { MAX_C_FRAMES = 32 };

// Lists their return addresses, outermost first, and returns how many there are.
size_t c_frames_list(uintptr_t addresses[MAX_C_FRAMES]);

// Names the function, and the executable or library that it is in. The line is not known.
TraceFrame c_frames_describe(uintptr_t address);

// Whether the function is one of the runtime's allocators, where a stack is best ended.
bool c_frames_is_allocator(const char *function);
