// How much more memory the process can take before the system kills something.
#pragma once
#include "common/base/macros.h"

// The least of what the machine has available, and of what each control group of version 2 above
// the process allows. UINT64_MAX if none is known.
uint64_t headroom_bytes(void);
