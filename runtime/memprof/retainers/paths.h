// Retainer paths: a root, then the fields that lead from it to a block. They are interned, and
// numbered from 1. Repeats collapse, so their number follows the program's types, not its heap.
#pragma once
#include "common/trace/writer.h"
#include "runtime/core/table.h"

typedef uint32_t Path;

// A step is a kind, and under it a number that depends on the kind.
typedef uint32_t Step;

typedef enum {
    STEP_SHAPE,    // the block's shape, then STEP_FIELD_BITS of the field's index
    STEP_CAPTURE,  // an index in the program's field names
    STEP_POSITION, // the index of a field that has no name
    STEP_ELEMENT,  // of an array
    STEP_DEEPER,   // stands for the rest of a path that grew too long
    STEP_GLOBAL,   // the index of a top-level value
    STEP_STACK,    // the site of a frame
    STEP_RUNTIME,  // one of the two that follow
} StepKind;

enum { RUNTIME_ROOT_C, RUNTIME_ROOT_EPHEMERON };
enum { STEP_KIND_SHIFT = 29, STEP_FIELD_BITS = 13 };

static inline Step make_step(StepKind kind, uint32_t number) {
    return (Step)kind << STEP_KIND_SHIFT | number;
}

extern WordMap path_extensions;

Path path_add(Path parent, Step step);

// The path that goes one step further. A root's parent is 0.
static inline Path path_extend(Path parent, Step step) {
    const WordEntry *known = word_map_find(&path_extensions, (uint64_t)(parent + 1) << 32 | step);
    return LIKELY(known) ? (Path)known->content : path_add(parent, step);
}

// Writes the steps that the trace lacks, and returns the path's number there.
uint32_t path_write(Path path, TraceWriter *writer);

// Forgets every path, for a new trace.
void paths_reset(void);
