// Writes traces of version 2. The caller gives the memory (one TraceWriter, about 170 KB) and the
// sink, so the writer uses no malloc, stdio, lock, clock or global, and keeps no pointer to any
// string that it is given.
//
// Times are microseconds since the epoch; one that goes back counts as the latest so far. Calls
// without a time take that latest time. Once the sink has failed, nothing more reaches it.
#pragma once
#include "common/trace/format.h"

enum {
    TRACE_MAX_DEPTH = 3000, // codes in a stack; of a longer one, the innermost are kept
    TRACE_MAX_INLINED = 64, // frames in a location; likewise
    TRACE_MAX_NAME = 2000,  // bytes in a name; a longer one is cut
    TRACE_RECORD_ROOM = 8192,
};

// Takes one whole packet. Returns false if it could not.
typedef bool TraceSink(void *context, const uint8_t *bytes, size_t length);

// The reader's move-to-front lists, mirrored by the hashes of the names.
typedef struct {
    uint64_t hash;
    uint32_t function_count;
    uint64_t functions[TRACE_NAME_SLOTS];
} TraceWriterFile;

typedef struct {
    bool failed;    // the sink has refused a packet
    uint64_t clock; // samples so far: the time that a TraceAccess counts in
    uint64_t next_id;
    uint32_t thread;                    // as last written
    const struct TraceTickets *tickets; // NULL, unless the caller sets it (tickets.h)

    // The rest is private.
    TraceSink *sink;
    void *context;
    uint64_t pid, time, packet_time, packet_id;
    uint32_t used, depth, file_count, carriers;
    TraceRecordKind record_kind; // of the entries waiting in `record`, or 0
    uint32_t record_used, waiting_count;
    uint64_t waiting[256]; // collections held back, so that they follow the waiting record
    TraceWriterFile files[TRACE_NAME_SLOTS];
    uint32_t codes[TRACE_CACHE_SLOTS];
    uint16_t successors[TRACE_CACHE_SLOTS];
    uint32_t stack[TRACE_MAX_DEPTH]; // starts with `depth` codes of the previous allocation's
    uint8_t record[TRACE_RECORD_ROOM];
    uint8_t packet[TRACE_MAX_PACKET];
} TraceWriter;

// Resets the writer, and sends the trace info and Cria's start record to the sink at once.
void trace_writer_start(TraceWriter *writer, const TraceInfo *info, TraceSink *sink, void *context);

// The same for a writer that is all zeros. Of its tables, only the parts in use become resident.
void trace_writer_start_zeroed(TraceWriter *writer, const TraceInfo *info, TraceSink *sink,
                               void *context);

// Gives the writer another sink, as a process must that has taken over another's writer.
static inline void trace_writer_redirect(TraceWriter *writer, TraceSink *sink, void *context) {
    writer->sink = sink;
    writer->context = context;
}

// Sends what is buffered, if anything.
void trace_writer_flush(TraceWriter *writer);

// Marks the trace as complete, and flushes.
void trace_writer_finish(TraceWriter *writer, uint64_t time);

// Defines a code, from 1 to TRACE_FIRST_CARRIER - 1, before the first stack that uses it. The
// caller remembers which it has defined. Frames run outermost first; `type` is what the innermost
// allocates, or NULL. Small dense codes compress best.
void trace_write_location(TraceWriter *writer, uint32_t code, const TraceFrame *frames,
                          size_t count, const char *type);

// Returns the sample's id. `length` is in words, without the header. The stack runs outermost
// first, and has at least one code.
uint64_t trace_write_alloc(TraceWriter *writer, uint64_t time, uint64_t length, uint64_t samples,
                           TraceSource source, const uint32_t *stack, size_t depth);

// The same for a block from malloc, whose size is in bytes.
uint64_t trace_write_malloc(TraceWriter *writer, uint64_t time, uint64_t size, uint64_t samples,
                            const uint32_t *stack, size_t depth);

// The same, for a caller that knows how its stack has changed.
typedef struct {
    const uint32_t *codes; // those before `common` are not read
    size_t depth;          // at most TRACE_MAX_DEPTH
    size_t common;         // so many at least are as in the previous allocation's stack
} TraceStack;

uint64_t trace_write_compared_alloc(TraceWriter *writer, uint64_t time, uint64_t length,
                                    uint64_t samples, TraceSource source, const TraceStack *stack);

// How many codes two stacks start with in common, up to `limit`.
size_t trace_common_depth(const uint32_t *one, const uint32_t *other, size_t limit);

// At most once, and only for a sample born as TRACE_MINOR.
void trace_write_promote(TraceWriter *writer, uint64_t time, uint64_t id);
void trace_write_collect(TraceWriter *writer, uint64_t time, uint64_t id);

// Cria's extra data. All of it is optional, and entries of one kind in a row share a record.

// Once for each user source file, at any time.
void trace_write_file(TraceWriter *writer, const TraceFile *file);

// Just after the location: the TypeForm (abi/sites.h) of its type. 0 writes nothing.
void trace_write_form(TraceWriter *writer, uint32_t code, uint8_t form);

// Just after the location, which has one frame.
void trace_write_address(TraceWriter *writer, uint32_t code, const TraceAddress *address);

// The allocations that follow are this thread's. Threads count from 0; a repeat writes nothing.
void trace_write_thread(TraceWriter *writer, uint32_t thread);

void trace_write_fact(TraceWriter *writer, uint64_t time, const TraceFact *fact);

// The stack runs outermost first.
void trace_write_cause(TraceWriter *writer, const TraceCause *cause, const uint32_t *stack);

// A sentence for the report, on something that the trace misses.
void trace_write_note(TraceWriter *writer, const char *note);

void trace_write_heap(TraceWriter *writer, uint64_t time, const TraceHeap *heap);

// A walk of the heap is: trace_write_walk; the steps not yet written, parents first; then
// trace_write_held for each live sample reached. Samples not reached may then be collected, and
// at TRACE_WALK_EXIT they must be. A walk that finds no paths has no steps and no held samples.
void trace_write_walk(TraceWriter *writer, uint64_t time, TraceWalk reason);
void trace_write_step(TraceWriter *writer, const TraceStep *step);
void trace_write_held(TraceWriter *writer, uint64_t id, uint32_t path);

// For a sample that was touched: just before its collection, or before the trace finishes.
void trace_write_access(TraceWriter *writer, uint64_t id, const TraceAccess *access);
