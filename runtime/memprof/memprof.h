// The memory profiler, as an engine sees it.
#pragma once
#include <caml/mlvalues.h>
#include <stdbool.h>

// Obeys MEMTRACE, CRIA_MEMPROF and CRIA_CONTROL. Call it once the collector is ready, before any
// OCaml code.
void memprof_start_from_environment(void);

// The next custom block declares these bytes, which the runtime allocated and not a stub.
void memprof_note_own_memory(size_t bytes);

// The custom blocks that this thread makes declare this mapping, until it is noted again with 0.
void memprof_note_mapped_file(const void *start, size_t bytes);

// What the runtime holds outside the heap, from malloc. Whoever takes or frees it keeps the count.
typedef enum { OUTSIDE_CHANNELS, OUTSIDE_BIGARRAYS, OUTSIDE_STACKS, OUTSIDE_KINDS } OutsideKind;

extern _Atomic intptr_t memprof_outside_bytes[OUTSIDE_KINDS];

// NULL, or says whether the memory that a custom block declared would stay if the block died now.
extern bool (*memprof_outlives_block)(value custom);
