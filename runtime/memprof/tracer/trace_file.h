// The file that a trace goes to. The keeper does the work (host/keeper.h).
#pragma once
#include "common/trace/format.h"
#include "runtime/memprof/host/own_files.h"
#include <limits.h>

// Waking the keeper costs more than writing a packet does, so it is given several at a time.
typedef struct {
    size_t length;
    uint8_t bytes[4 * TRACE_MAX_PACKET];
} TraceBatch;

typedef struct {
    Descriptor descriptor;
    uint64_t bytes; // written so far
    char name[PATH_MAX];
    unsigned kept;     // how many older files rotation keeps
    PinnedName pinned; // if `kept` is not 0

    const char *fault; // why the keeper could not write
    bool has_warned;
    unsigned filling; // the keeper has the other batch
    TraceBatch batches[2];
} TraceOutput;

// These take a file and empty it. They return NULL, or why they could not.

// If `kept` is not 0, a trace that is there already is rotated out of the way.
const char *trace_file_open(TraceOutput *file, const char *pattern, unsigned kept);

// The descriptor is the keeper's.
const char *trace_file_adopt(TraceOutput *file, Descriptor descriptor);

// Renames NAME to NAME.1, that to NAME.2 and so on, and starts a new NAME. If the program may no
// longer do that, the file starts again where it is, and the result says why.
const char *trace_file_rotate(TraceOutput *file);

// A TraceSink, with the file for its context. Packets wait until they fill a batch. It does not
// wait for the write, so a failure shows later.
bool trace_file_write(void *context, const uint8_t *bytes, size_t length);

// Starts to write all that it has been given. False as for trace_file_settle.
bool trace_file_send(TraceOutput *file);

// The same, and waits for it. False, with one warning, if any has failed.
bool trace_file_settle(TraceOutput *file);

void trace_file_close(TraceOutput *file);

// In a forked child, at once.
void trace_file_abandon(TraceOutput *file);
