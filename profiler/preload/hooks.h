// Watches jemalloc, mimalloc and tcmalloc where the interposer cannot stand in for them: inside the
// executable or a plugin, or under their own names. `cria` finds their entry points in the symbol
// tables, and the first instructions of each become a jump to a wrapper (wrappers.h).
#pragma once
#include "profiler/preload/modules.h"

// One thread at a time. `is_idle` says that no other can be running the module's code. If it has an
// allocator that cannot be watched, `cria` is told why.
void hooks_install(const Module *module, bool is_idle);
