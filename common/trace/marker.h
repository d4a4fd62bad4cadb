// The ELF note that marks an executable as Cria's. Such a program traces itself when MEMTRACE is
// set, so `cria profile` and the malloc interposer leave the trace to it.
#pragma once
#include "common/base/macros.h"

#include <string.h>

typedef struct {
    uint32_t name_size, description_size, type;
    char name[8];
} TraceMarker;

#define TRACE_MARKER                                                                               \
    { sizeof "Cria", 0, 1, "Cria" }

// For one file that every program links.
#define TRACE_MARK_EXECUTABLE()                                                                    \
    __attribute__((used, section(".note.cria"),                                                    \
                   aligned(4))) static const TraceMarker trace_marker = TRACE_MARKER

// Searches a segment of notes.
static inline bool trace_has_marker(const void *notes, size_t size) {
    const TraceMarker marker = TRACE_MARKER;
    return memmem(notes, size, &marker, sizeof marker) != NULL;
}
