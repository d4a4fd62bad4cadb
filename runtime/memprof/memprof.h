// The memory profiler, as an engine sees it.
#pragma once

// Obeys MEMTRACE and CRIA_MEMPROF. Call it once the collector is ready, before any OCaml code.
void memprof_start_from_environment(void);
