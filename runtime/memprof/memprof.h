// The memory profiler, as an engine sees it.
#pragma once
#include <stddef.h>

// Obeys MEMTRACE, CRIA_MEMPROF and CRIA_CONTROL. Call it once the collector is ready, before any
// OCaml code.
void memprof_start_from_environment(void);

// The next custom block declares these bytes, which the runtime allocated and not a stub.
void memprof_note_own_memory(size_t bytes);
