// Marking from a snapshot: every block that was reachable when the cycle began gets marked. The
// roots are shaded once, with the minor heap empty. Blocks made later count as marked, and the
// write barrier hands over the values that stores overwrite.
#pragma once
#include "runtime/gc/heap.h"

// Unless it is NULL, it is told of each block that gets marked.
extern void (*mark_watcher)(value block);

// Marks a value, of any kind, and queues its fields. Needs the world's lock.
void mark_shade(value v);

// Marks until the budget, in words, is spent. True if nothing is left to do.
bool mark_drain(intnat *budget);

// Ends a marking. Returns the words of the blocks that it marked, without those made since it
// began.
uintnat mark_finish(void);

// Whether the cycle keeps this value, so far. Meaningful until sweeping starts.
static inline bool mark_is_kept(value v) {
    if (Is_long(v) || is_young_address((uintptr_t)v) || header_is_static(Hd_val(v)))
        return true;
    v = block_containing(v);
    size_t words = Whsize_val(v);
    if (words > MAX_SLOT_WORDS)
        return large_of(v)->marked;
    return bitmap_has(page_of(v)->marked, slot_number(v, words));
}
