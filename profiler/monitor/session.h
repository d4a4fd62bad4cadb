// One traced process, from its first event to its last, and the *raw* trace that is made of them.
// There, a frame's file is its module, and its function is an address inside the call, in
// hexadecimal and in the module's own terms.
#pragma once
#include "common/base/map.h"
#include "common/malloc/mappings.h"
#include "profiler/monitor/allocators.h"
#include "profiler/monitor/procfs.h"
#include "profiler/preload/protocol.h"

// Returns the name of the variable at an offset from where a module starts, or NULL.
typedef const char *VariableNamer(void *context, const char *module, uint64_t offset);

// What the sessions of a run share.
typedef struct {
    double rate;
    const char *board;      // its path
    uint64_t clock_offset;  // from the time of an event to the time of day
    uint64_t most_resident; // of any one process
    Allocators allocators;
    VariableNamer *name_variable;
    void *name_context;
} Run;

typedef struct {
    uint64_t id, samples;
} LiveBlock;

typedef struct {
    uintptr_t start, end, base;
    const char *path;
} LoadedModule;

typedef struct {
    Run *run;
    Arena arena;
    pid_t pid;
    const char *path, *executable;
    bool is_fork;
    bool is_visible; // /proc shows it
    bool has_exited, was_scanned;
    const char *next_program; // while it may be in exec
    uint64_t time;            // of day, at the latest event or tick
    TraceWriter *writer;

    VEC(LoadedModule) modules;
    Map codes; // by return address
    uint32_t code_count;
    Map blocks; // by address, to a LiveBlock
    uint64_t live_samples;
    Mappings *mappings;
    VEC(uintptr_t) stack_tops;

    // resident.c's:
    uint64_t noted_resident, measured_resident, accounted_resident, most_resident;
    uint64_t measure_time, measure_cost;
    bool has_new_mappings, has_hidden;
} Session;

// From the process's EVENT_HELLO, in the channel at an offset. It writes to `path`, which must
// last.
Session *session_start(Run *run, const char *path, const Event *hello, size_t offset);

// `extra` is what follows the event, and then a zero. An answer goes in the channel.
void session_take(Session *session, const Event *event, const void *extra, Channel *channel);

// Ends the trace, as truncated if the process is still running, and frees the session.
void session_end(Session *session, bool is_running);

// Adds a sentence to the report.
void session_note(Session *session, const char *format, ...) PRINTF_LIKE(2, 3);

static inline double session_block_bytes(const Session *session, uint64_t samples) {
    return (double)samples * sizeof(void *) / session->run->rate;
}
