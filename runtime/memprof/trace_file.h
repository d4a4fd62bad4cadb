// The file that a trace goes to.
#pragma once
#include "common/base/macros.h"
#include <limits.h>
#include <sys/stat.h>

typedef struct {
    int descriptor;
    struct stat identity;
    char name[PATH_MAX];
} TraceOutput;

// Opens and empties the file, whose name has the process id for each %p. Returns NULL, or why not.
const char *trace_file_open(TraceOutput *file, const char *pattern);

// A TraceSink, with the file for its context. It warns if it fails.
bool trace_file_write(void *context, const uint8_t *bytes, size_t length);

void trace_file_close(TraceOutput *file);
