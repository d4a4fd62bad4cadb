// The file that a trace goes to. The keeper does the work (host/keeper.h).
#pragma once
#include "common/trace/format.h"
#include "runtime/memprof/host/own_files.h"
#include <limits.h>

typedef struct {
    Descriptor descriptor;
    uint64_t bytes; // written so far
    char name[PATH_MAX];
    unsigned kept;     // how many older files rotation keeps
    PinnedName pinned; // if `kept` is not 0

    // The packet that the keeper is writing, and why it could not.
    const char *fault;
    bool has_warned;
    size_t packet_length;
    uint8_t packet[TRACE_MAX_PACKET];
} TraceOutput;

// These take a file and empty it. They return NULL, or why they could not.

// If `kept` is not 0, a trace that is there already is rotated out of the way.
const char *trace_file_open(TraceOutput *file, const char *pattern, unsigned kept);

// The descriptor is the keeper's.
const char *trace_file_adopt(TraceOutput *file, Descriptor descriptor);

// Renames NAME to NAME.1, that to NAME.2 and so on, and starts a new NAME. If the program may no
// longer do that, the file starts again where it is, and the result says why.
const char *trace_file_rotate(TraceOutput *file);

// A TraceSink, with the file for its context. It does not wait for the write, so a failure shows
// at the next.
bool trace_file_write(void *context, const uint8_t *bytes, size_t length);

// Waits for the last write. False, with one warning, if any has failed.
bool trace_file_settle(TraceOutput *file);

void trace_file_close(TraceOutput *file);

// In a forked child, at once.
void trace_file_abandon(TraceOutput *file);
