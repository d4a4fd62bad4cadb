// Marking by all the domains that are paused. This is what it and mark.c know of each other.
#pragma once
#include "runtime/core/table.h"
#include "runtime/core/world.h"

enum { MARKER_QUEUE_SIZE = 256 };

typedef struct {
    value *first, *end;
} FieldRange;

// The work that is left to one processor.
typedef struct {
    TABLE(FieldRange) stack;    // of blocks that are marked
    TABLE(value) continuations; // marked, but for their frames
    uintnat live_words;         // of the blocks that it has marked
    size_t head, tail;
    value queue[MARKER_QUEUE_SIZE]; // of blocks that are not marked yet
} Marker;

// These two may run on several markers at once. The first is as mark_drain, but leaves the
// continuations. The second marks blocks of the queue, and so moves them to the stack.
bool marker_drain_beside_others(Marker *marker, intnat *budget);
void marker_unqueue(Marker *marker, size_t count);

// Spends the budget on a marker's work, or stops when only continuations are left.
void mark_with_helpers(Marker *pool, intnat *budget);
