// How much more memory the process can take before the system kills something.
#pragma once
#include "common/base/macros.h"

enum { HEADROOM_SPARE_BYTES = 48 << 20 }; // left to the program, whatever the profiler needs

// The least of what the machine has available, and of what each control group above
// the process allows. UINT64_MAX if none is known.
uint64_t headroom_bytes(void);

// Whether the profiler may take so much in the program's own process, under its limits too.
bool headroom_allows(uint64_t bytes);
