// Facts: the entries of Cria's records that are only numbers. Each structure lists its fields in
// the order that they are stored, so none may change. Times are microseconds since the file's start
// unless they say otherwise, and the clock is the sum of the samples so far in the file.
#pragma once
#include "common/base/macros.h"

// Each is also the kind of its record.
typedef enum {
    FACT_MARKING = 12,
    FACT_SNAPSHOT,
    FACT_EXTENT,
    FACT_ALSO_HELD,
    FACT_MEMORY,
    FACT_COLLECTOR,
    FACT_CARRIED,
    FACT_FORK,
    FACT_ENDING,
    FACT_RESIDENT,
    FACT_SLACK,
    FACT_DOMAIN,
    FACT_KINDS_END,
} FactKind;

// The moment that a marking or a walk judged. It says nothing of samples from `next_id` on.
typedef struct {
    uint64_t clock, time, next_id;
    uint64_t live_bytes; // exact, of the OCaml heap
} TraceMoment;

// What a walk found at one path. All exact.
typedef struct {
    uint64_t path;
    uint64_t blocks, bytes;  // those that it reached by this very path, not by a longer one
    uint64_t retained_bytes; // what cutting the path would free
} TraceExtent;

// Another root reaches a held sample too.
typedef struct {
    uint64_t id;
    uint64_t path; // a root; 0 stands for more roots than are named
} TraceAlsoHeld;

// Resident bytes by part. What they leave of `resident` is unexplained.
typedef struct {
    uint64_t resident;
    uint64_t major_heap; // the pages and large blocks in use: live, garbage and free slots
    uint64_t free_heap;  // empty pages that the collector has not given back
    uint64_t minor_heap, stacks, channels;
    uint64_t bigarrays; // their data, unless it is a mapped file's
    uint64_t malloc;    // all the rest that was taken from malloc, freed or not
    uint64_t files;     // code, libraries, mapped files and shared memory
    uint64_t profiler;
} TraceMemory;

typedef struct {
    uint64_t minor_time, major_time; // spent collecting since the run's first file began
    uint64_t longest_pause;          // since the last such fact
    uint64_t cpu_time;               // of the process, since the run's first file began
    uint64_t live_bytes;             // as the last marking found
    uint64_t space_overhead;         // the setting, a percentage
} TraceCollector;

// A sample that a file repeats from the one before it.
typedef struct {
    uint64_t id, previous_id;
    uint64_t clock, time; // of its birth, counted from the start of the run
} TraceCarried;

typedef struct {
    uint64_t is_followed; // 1 if the child writes a trace of its own
} TraceFork;

typedef enum {
    ENDING_EXIT,
    ENDING_SIGNAL,
    ENDING_EXEC,
    ENDING_REQUEST, // the program runs on
    ENDING_ROTATION,
    ENDING_LIMIT, // the program runs on unseen, so no end record follows
} EndingReason;

typedef struct {
    uint64_t reason; // an EndingReason
    uint64_t signal; // the system's number
} TraceEnding;

// What the resident size of a native program is made of. The parts add up to it.
typedef enum {
    RESIDENT_BLOCKS,   // live blocks of the allocator, estimated from the samples
    RESIDENT_SPARE,    // the rest of the allocator's memory: headers, and what is free
    RESIDENT_MAPPINGS, // private anonymous mappings that have a stack
    RESIDENT_STATIC,   // the variables and relocations of the executable and its libraries
    RESIDENT_STACKS,
    RESIDENT_UNEXPLAINED, // the rest of the anonymous memory
    RESIDENT_SHARED,
    RESIDENT_FILES, // code, and files that the program mapped
    RESIDENT_PROFILER,
    RESIDENT_PARTS,
} ResidentPart;

typedef struct {
    uint64_t bytes[RESIDENT_PARTS];
} TraceResident;

// The domain of a thread whose allocations come next. A thread without one is of domain 0.
typedef struct {
    uint64_t thread, domain;
} TraceMembership;

typedef struct {
    FactKind kind;
    union {
        TraceMoment moment; // FACT_MARKING and FACT_SNAPSHOT
        TraceExtent extent;
        TraceAlsoHeld also_held;
        TraceMemory memory;
        TraceCollector collector;
        TraceCarried carried;
        TraceFork fork;
        TraceEnding ending;
        TraceResident resident;
        TraceMembership membership;
        uint64_t slack; // the next allocation asked for so many bytes less than its whole words
        uint64_t fields[sizeof(TraceMemory) / sizeof(uint64_t)];
    };
} TraceFact;

// 0 for a kind of record that is no fact.
static inline size_t fact_field_count(unsigned kind) {
    static const uint8_t sizes[FACT_KINDS_END] = {
        [FACT_MARKING] = sizeof(TraceMoment),  [FACT_SNAPSHOT] = sizeof(TraceMoment),
        [FACT_EXTENT] = sizeof(TraceExtent),   [FACT_ALSO_HELD] = sizeof(TraceAlsoHeld),
        [FACT_MEMORY] = sizeof(TraceMemory),   [FACT_COLLECTOR] = sizeof(TraceCollector),
        [FACT_CARRIED] = sizeof(TraceCarried), [FACT_FORK] = sizeof(TraceFork),
        [FACT_ENDING] = sizeof(TraceEnding),   [FACT_RESIDENT] = sizeof(TraceResident),
        [FACT_SLACK] = sizeof(uint64_t),       [FACT_DOMAIN] = sizeof(TraceMembership),
    };
    return kind < FACT_KINDS_END ? sizes[kind] / sizeof(uint64_t) : 0;
}
