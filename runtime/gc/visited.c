#include "runtime/gc/visited.h"

uint64_t *visited_young;

bool visited_begin(void) {
    size_t young_words = Wsize_bsize(this_mutator->young_bytes) / 64;
    size_t chunk_words = (size_t)CHUNK_PAGES * BITMAP_WORDS;
    visited_young = calloc(young_words + major_heap.chunks.count * chunk_words, sizeof(uint64_t));
    if (!visited_young)
        return false;
    for (size_t i = 0; i < major_heap.chunks.count; i++)
        major_heap.chunks.items[i]->visited =
            (Bitmap *)(visited_young + young_words + i * chunk_words);
    return true;
}

void visited_end(void) {
    free(visited_young);
    visited_young = NULL;
    for (LargeBlock *large = major_heap.large; large; large = large->next)
        large->visited = false;
    for (LargeBlock *large = major_heap.unswept_large; large; large = large->next)
        large->visited = false;
}

bool visited_has(value v) {
    if (Is_long(v) || header_is_static(Hd_val(v)))
        return true;
    v = block_containing(v);
    if (is_young_address((uintptr_t)v))
        return bitmap_has(visited_young, Wsize_bsize((uintptr_t)v - this_mutator->young_start));
    size_t words = Whsize_val(v);
    if (words > MAX_SLOT_WORDS)
        return large_of(v)->visited;
    return bitmap_has(chunk_of((uintptr_t)v)->visited[page_number(v)], slot_number(v, words));
}
