// One traced process, from its first event to its last, and the *raw* trace that is made of them.
// There, a frame's file is its module, and its function is an address inside the call, in
// hexadecimal and in the module's own terms.
#pragma once
#include "common/base/map.h"
#include "common/malloc/mappings.h"
#include "profiler/monitor/allocators.h"
#include "profiler/monitor/resident.h"
#include "profiler/preload/protocol.h"

// What the sessions of a run share.
typedef struct {
    double rate;
    const char *board;      // its path
    uint64_t clock_offset;  // from the time of an event to the time of day
    uint64_t most_resident; // of any one process
    Allocators allocators;
    SymbolFinder symbols;
} Run;

typedef struct {
    CallStack *creator; // or NULL
    uint64_t time;
} ThreadOrigin;

// A module that dlopen loaded. It may have gone since.
typedef struct {
    uintptr_t start, end; // whole pages
    CallStack *loader;
} Plugin;

struct Session {
    Run *run;
    Arena arena;
    pid_t pid;
    const char *path, *executable;
    bool is_fork;
    bool is_visible; // /proc shows it
    bool has_exited, was_scanned;
    const char *next_program;   // while it may be in exec
    const char *rust_allocator; // the module that has a global allocator of its own, or NULL
    uint64_t time;              // of day, at the latest event or tick
    TraceWriter *writer;

    CallStacks stacks;
    Blocks blocks;
    Mappings *mappings;
    Map threads; // by the address of a control block, to a ThreadOrigin; they may have ended
    VEC(Plugin) plugins;
    struct {
        uintptr_t start, end;
    } own_table; // the preloaded library's
    Resident resident;
};

// From the process's EVENT_HELLO, in the channel at an offset. It writes to `path`, which must
// last.
Session *session_start(Run *run, const char *path, const Event *hello, size_t offset);

// Ends the trace, as truncated if the process is still running, and frees the session.
void session_end(Session *session, bool is_running);

// Adds a sentence to the report.
void session_note(Session *session, const char *format, ...) PRINTF_LIKE(2, 3);

// For the allocator of the module at a path, or with NULL of the executable.
void session_note_unwatched(Session *session, const char *path, const char *reason);

// The file that the process has at an address, or NULL.
const char *session_file_at(Session *session, uintptr_t address);
