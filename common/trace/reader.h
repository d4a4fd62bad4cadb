// Reads traces of versions 1 to 3 in one pass, without seeking. Its memory follows the number of
// locations and the depth of the stacks, never the length of the file.
#pragma once
#include "common/trace/format.h"

// Fills as much of `bytes` as there is input left, and returns how much that was.
typedef size_t TraceInput(void *context, uint8_t *bytes, size_t length);

// Lasts as long as the reader. Its frames and type are final once a stack has used it.
typedef struct {
    uint64_t code;
    TraceFrame *frames; // outermost first
    uint32_t count;
    bool defined;
    uint8_t form;                // of the type (abi/sites.h), or 0
    const char *type;            // or NULL
    const TraceAddress *address; // or NULL
    void *user;                  // the caller's; NULL at first
    uint32_t user_numbers[3];    // likewise, for what it needs of every frame; 0 at first
} TraceLocation;

typedef enum {
    TRACE_ALLOC,
    TRACE_PROMOTE,
    TRACE_COLLECT,
    TRACE_FILE,
    TRACE_THREAD,
    TRACE_HEAP,
    TRACE_WALK,
    TRACE_STEP,
    TRACE_HELD,
    TRACE_ACCESS,
    TRACE_FACT,
    TRACE_NOTE,
    TRACE_CAUSE,
} TraceItemKind;

// A sample's event, or an entry of one of Cria's records. What it points to lasts until the next.
typedef struct {
    TraceItemKind kind;
    uint32_t domain; // numbered from 0 in order of appearance
    uint64_t time;   // microseconds since the start; never goes back within a domain
    uint64_t id;     // of the sample, for the kinds that concern one
    union {
        struct {
            uint64_t length, samples;
            TraceSource source;
            TraceLocation *const *stack; // outermost first
            uint32_t depth;
            uint32_t common;    // how much of the stack is that of the domain's previous allocation
            uint32_t domain_id; // as version 3 gives it; else 0
        } alloc;
        TraceFile file;
        uint32_t thread;
        TraceHeap heap;
        TraceWalk walk;
        TraceStep step;
        uint32_t path; // TRACE_HELD
        TraceAccess access;
        const char *note;
        TraceFact fact;
        struct {
            TraceCause figures;
            TraceLocation *const *stack; // outermost first
        } cause;
    };
} TraceItem;

typedef struct {
    TraceInfo info; // Cria's own fields are set by the time that the first item is read
    unsigned version;
    bool from_cria;
    // These are final once trace_read has returned false:
    uint64_t duration;        // microseconds
    uint64_t skipped_packets; // another process's, or out of sequence
    bool truncated;
    const char *error; // NULL, or why the input is unreadable
    uint64_t error_offset;
} TraceStatus;

typedef struct TraceReader TraceReader;

// Reads the trace info. Never returns NULL: a failure shows in the status.
TraceReader *trace_reader_open(TraceInput *input, void *context);
void trace_reader_close(TraceReader *reader);
const TraceStatus *trace_reader_status(const TraceReader *reader);

// The next item in file order. False at the end, or at damage.
bool trace_read(TraceReader *reader, TraceItem *item);
