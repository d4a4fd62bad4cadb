// The memory profiler, as an engine sees it.
#pragma once

// Obeys MEMTRACE, CRIA_MEMPROF and CRIA_CONTROL. Call it once the collector is ready, before any
// OCaml code.
void memprof_start_from_environment(void);
