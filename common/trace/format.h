// The trace format: memtrace's, with Cria's extra records carried in unused location events.
// docs/trace-format.adoc describes the records. Every number here is stored in files, so none may
// change.
#pragma once
#include "common/trace/facts.h"

#define TRACE_MAGIC UINT32_C(0xC1FC1FC1)
#define TRACE_CARRIER_FILE "<cria>"
#define TRACE_MALLOC_TYPE "(malloc)" // of what C code allocates in a program of Cria's

// The types of what is resident in a mapping.
#define TRACE_MAPPING_TYPE "(mmap)"
#define TRACE_SHARED_MAPPING_TYPE "(shared mmap)"
#define TRACE_FILE_MAPPING_TYPE "(file mmap)"

enum {
    TRACE_MAX_PACKET = 32768,
    TRACE_HEADER_SIZE = 66, // version 3 has two more bytes, for the domain
    TRACE_TIME_BITS = 25,
    TRACE_CACHE_SLOTS = 16384,
    TRACE_NO_CHECK = 0xFFFF,
    TRACE_NAME_SLOTS = 31, // also the index that means "the name follows"
    TRACE_UNKNOWN_LINE = 0xFFFFF,
    TRACE_FIRST_CARRIER = 1 << 30, // real location codes are from 1 to just below this
    TRACE_LAYOUT_VERSION = 2,
};

typedef enum {
    TRACE_EVENT_INFO = 0,
    TRACE_EVENT_LOCATION = 1,
    TRACE_EVENT_ALLOC = 2,
    TRACE_EVENT_PROMOTE = 3,
    TRACE_EVENT_COLLECT = 4,
    TRACE_EVENT_SHORT_ALLOC = 100, // plus a length from 1 to TRACE_MAX_SHORT_LENGTH
} TraceEventKind;

enum { TRACE_MAX_SHORT_LENGTH = 16 };

typedef enum { TRACE_MINOR, TRACE_MAJOR, TRACE_EXTERNAL } TraceSource;

typedef enum {
    TRACE_RECORD_START = 1,
    TRACE_RECORD_SITE = 2,
    TRACE_RECORD_HELD = 3,
    TRACE_RECORD_ACCESS = 4,
    TRACE_RECORD_HEAP = 5,
    TRACE_RECORD_END = 6,
    TRACE_RECORD_FILE = 7,
    TRACE_RECORD_STEP = 8,
    TRACE_RECORD_WALK = 9,
    TRACE_RECORD_THREAD = 10,
    TRACE_RECORD_ADDRESS = 11,
    // The kinds of facts.h come here.
    TRACE_RECORD_FORM = 32,
    TRACE_RECORD_HOLDER = 33,
    TRACE_RECORD_NOTE = 40,
    TRACE_RECORD_CAUSE = 41,
} TraceRecordKind;

enum {
    TRACE_TRACKS_ACCESS = 1, // a sample without an access entry was never touched
    TRACE_MALLOC_ONLY = 2,   // from the interposer: no collector, so live means not freed
    TRACE_OWN_ALLOCATOR = 4, // the program defines malloc, so the interposer saw little or nothing
    TRACE_SEES_MALLOC = 8,   // a program of Cria's whose C code is traced too
    TRACE_HAS_MARKINGS = 16, // each major marking has a FACT_MARKING
};

// Times are microseconds since the Unix epoch. A NULL string is written as an empty one.
typedef struct {
    double rate; // samples a word
    unsigned word_bits;
    uint64_t pid, start_time;
    const char *executable, *host, *parameters, *context;
    // Cria's own:
    unsigned flags;
    uint64_t parent_pid;
    const char *command;     // the command line, joined by spaces
    uint64_t run_start_time; // of the first file, where rotation splits a run; 0 for `start_time`
    uint64_t file_number;    // in the run, from 0
    // The file's first so many allocations were made before it began. FACT_CARRIED links each to
    // the previous file. In a first file, they were drawn from the heap that `cria attach` found.
    uint64_t carried;
} TraceInfo;

typedef struct {
    const char *function, *file;
    uint32_t line, start_char, end_char;
    bool library; // not the user's code, so a caller takes the blame
} TraceFrame;

// A source file as it was compiled, so that a report quotes it only if it is unchanged.
typedef struct {
    const char *name;  // as in frames
    const char *path;  // absolute
    uint32_t checksum; // site_file_checksum of its bytes, or 0 if only the path is known
} TraceFile;

// Where the C frame of a location is, for a reader that can look for its lines.
typedef struct {
    uint64_t address;     // in the module's own terms, inside the call instruction
    uint64_t file_offset; // of the module in the frame's file; 0 unless it is part of another
    const char *build_id; // in hexadecimal
} TraceAddress;

// Why the heap was walked to find what holds each sample.
typedef enum { TRACE_WALK_PEAK, TRACE_WALK_SIGNAL, TRACE_WALK_EXIT } TraceWalk;

typedef enum {
    TRACE_STEP_FIELD,  // "Hashtbl.t.data", "[_]", or a closure's captured variable
    TRACE_STEP_GLOBAL, // a root: a top-level value, "Cache.table"
    TRACE_STEP_STACK,  // a root: a local variable, named by its function, "Main.serve"
    TRACE_STEP_OTHER,  // a root of the runtime or of C code
    TRACE_STEP_LOST,   // in place of a root: nothing leads to this block from malloc
} TraceStepKind;

// A path from a root is a shorter path and one more step.
typedef struct {
    uint32_t path;   // numbered 1, 2, 3... as they are written; valid for the rest of the trace
    uint32_t parent; // 0 for a root
    TraceStepKind kind;
    const char *name;
    uint8_t holder; // the HolderKind (abi/sites.h) of the block that the step leaves
} TraceStep;

// Everything that happened to one sampled block.
typedef struct {
    uint64_t reads, writes;
    uint64_t first, last; // the trace's clock (samples so far) at these accesses
    uint64_t low, high;   // bytes [low, high) of the block's contents span what was touched
    bool shared;          // a second thread touched it
} TraceAccess;

typedef enum {
    CAUSE_BLOCKS,  // the allocator's pages in which blocks from the stack last came or went
    CAUSE_ARENA,   // its other pages, in what it mapped for the stack
    CAUSE_THREADS, // the stacks of the threads that the stack started
    CAUSE_MODULE,  // the static data of a module that the stack loaded
    CAUSE_KINDS,
} CauseKind;

enum { TRACE_MAX_CAUSE_DEPTH = 256 };

// Why some memory of a native program was resident, where no sample stands for it.
typedef struct {
    CauseKind kind;
    uint64_t account;        // the sum of the FACT_RESIDENT that it is part of
    uint64_t resident, live; // bytes; the latter estimates how many of them are in live blocks
    const char *module;      // for CAUSE_MODULE
    uint32_t depth;          // of the stack; 0 for a module that the program started with
} TraceCause;

// Exact figures at one moment; 0 where unknown.
typedef struct {
    uint64_t heap_bytes, resident_bytes;
    uint64_t allocated_words, promoted_words;
    uint64_t minor_collections, major_collections;
} TraceHeap;
