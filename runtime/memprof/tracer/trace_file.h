// The file that a trace goes to.
#pragma once
#include "runtime/memprof/tracer/own_files.h"
#include <limits.h>

typedef struct {
    Descriptor descriptor;
    uint64_t bytes; // written so far
    char name[PATH_MAX];
} TraceOutput;

// These take a file and empty it. They return NULL, or why they could not.
const char *trace_file_open(TraceOutput *file, const char *pattern);
const char *trace_file_adopt(TraceOutput *file, int descriptor);

// A TraceSink, with the file for its context. It warns if it fails.
bool trace_file_write(void *context, const uint8_t *bytes, size_t length);

// Renames the file NAME to NAME.1, that to NAME.2 and so on, as far as NAME.`kept`.
void trace_file_rotate(const char *pattern, unsigned kept);
