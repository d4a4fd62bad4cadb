// A set of blocks, for walks that collect nothing and may happen at any safe point. It costs a bit
// a block, and there is one at a time. Nothing may be allocated while it exists.
#pragma once
#include "runtime/gc/heap.h"

extern uint64_t *visited_young;

// False if there is no memory for it.
bool visited_begin(void);
void visited_end(void);

// Adds a block, and says whether it is new. A static block never is.
static inline bool visited_add(value block, header_t header) {
    size_t words = Whsize_hd(header);
    if (header_is_static(header))
        return false;
    if (is_young_address((uintptr_t)block))
        return bitmap_add(visited_young, Wsize_bsize((uintptr_t)block - this_mutator->young_start));
    if (words <= MAX_SLOT_WORDS)
        return bitmap_add(chunk_of((uintptr_t)block)->visited[page_number(block)],
                          slot_number(block, words));
    bool was_visited = large_of(block)->visited;
    large_of(block)->visited = true;
    return !was_visited;
}

// Integers and static blocks count as visited.
bool visited_has(value v);
