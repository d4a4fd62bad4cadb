#include "profiler/monitor/chunks.h"

#include <string.h>
#include <unistd.h>

// A header is two words: the size of the chunk before it, if that is free, and then its own size
// with flags in the low bits. A thread's heap starts with its arena, the heap before it, and its
// size.
enum {
    WORD = sizeof(uintptr_t),
    HEADER = 2 * WORD,
    PREVIOUS_IN_USE = 1,
    IS_MAPPED = 2,
    FLAGS = 7,
    THREAD_HEAP_ALIGNMENT = WORD == 8 ? 64 << 20 : 1 << 20,
    THREAD_HEAP_SIZE_AT = 2 * WORD,
    LONGEST_PREAMBLE = 4096, // a heap's own fields and its arena's, which vary with the release
    GUIDE_STEP = 4096,
    // A thread's cache has a count of 16 bits for each size of chunk, and then a list for each.
    CACHE_SIZES = 64,
    CACHE_COUNTS_BYTES = 2 * CACHE_SIZES,
    CACHE_CHUNK_BYTES = CACHE_COUNTS_BYTES + CACHE_SIZES * WORD + HEADER,
};

typedef struct {
    Arena *arena;
    Memory *memory;
    Chunks found;
} Search;

// A chunk is known to be in use from the next one's header. The last is the free top of the heap.
static bool walk_heap(Search *search, uintptr_t at, uintptr_t end) {
    if ((memory_word(search->memory, at + WORD) & (PREVIOUS_IN_USE | IS_MAPPED)) != PREVIOUS_IN_USE)
        return false;
    for (uintptr_t previous = 0; at + HEADER <= end;) {
        uintptr_t header = memory_word(search->memory, at + WORD),
                  size = header & ~(uintptr_t)FLAGS;
        if (previous && at - previous > HEADER && header & PREVIOUS_IN_USE)
            VEC_PUSH(search->arena, &search->found.chunks, (Chunk){previous + HEADER, at});
        if (size == end - at || (size == 0 && end - at <= 2 * HEADER)) // a full heap ends with a 0
            return true;
        if (size < HEADER || size % HEADER || size > end - at || header & IS_MAPPED)
            return false;
        previous = at;
        at += size;
    }
    return false;
}

static uint32_t *make_guide(Search *search, const Heap *heap) {
    size_t steps = (heap->end - heap->start) / GUIDE_STEP + 1;
    uint32_t *guide = ARENA_ARRAY(search->arena, uint32_t, steps + 1);
    uint32_t chunk = heap->first;
    for (size_t i = 0; i <= steps; i++) {
        while (chunk < heap->first + heap->count &&
               search->found.chunks.items[chunk].end <= heap->start + i * GUIDE_STEP)
            chunk++;
        guide[i] = chunk;
    }
    return guide;
}

// The first chunk is the one from which the sizes lead exactly to the end.
static bool add_heap(Search *search, uintptr_t start, uintptr_t skipped, uintptr_t end) {
    uint32_t first = search->found.chunks.count;
    for (uintptr_t at = start + skipped; at < MIN(start + LONGEST_PREAMBLE, end); at += HEADER) {
        if (walk_heap(search, at, end)) {
            Heap heap = {start, end, first, search->found.chunks.count - first};
            heap.guide = make_guide(search, &heap);
            VEC_PUSH(search->arena, &search->found.heaps, heap);
            return true;
        }
        search->found.chunks.count = first;
    }
    return false;
}

// These two return how many bytes they have found at an address.

static size_t add_thread_heap(Search *search, uintptr_t at, uintptr_t limit) {
    if (at % THREAD_HEAP_ALIGNMENT || !memory_word(search->memory, at))
        return 0;
    size_t size = memory_word(search->memory, at + THREAD_HEAP_SIZE_AT);
    bool is_heap = size <= limit - at && size % (size_t)getpagesize() == 0 &&
                   add_heap(search, at, 2 * HEADER, at + size);
    return is_heap ? size : 0;
}

static size_t add_mapped_chunk(Search *search, uintptr_t at, uintptr_t limit) {
    uintptr_t size = memory_word(search->memory, at + WORD) - IS_MAPPED;
    if (memory_word(search->memory, at) || size == 0 || size % (size_t)getpagesize() ||
        size > limit - at)
        return 0;
    VEC_PUSH(search->arena, &search->found.heaps,
             (Heap){at, at + size, search->found.chunks.count, 1});
    VEC_PUSH(search->arena, &search->found.chunks, (Chunk){at + HEADER, at + size - WORD});
    return size;
}

// Neighbouring mappings merge into one region, so any page may start something.
static void search_anonymous(Search *search, uintptr_t at, uintptr_t end) {
    while (at < end) {
        size_t size = add_thread_heap(search, at, end);
        size = size ? size : add_mapped_chunk(search, at, end);
        if (size)
            at += size;
        else if (search->memory->is_empty)
            at = search->memory->window + MEMORY_WINDOW;
        else
            at += (size_t)getpagesize();
    }
}

Chunks chunks_find(Arena *arena, Memory *memory, const Regions *regions) {
    Search search = {arena, memory};
    for (uint32_t i = 0, next; i < regions->count; i = next) {
        const Region *region = &regions->items[i];
        uintptr_t end = region->end;
        uint64_t touched = region->resident + region->swapped;
        for (next = i + 1; next < regions->count; next++) { // madvise or mlock may split a heap
            const Region *more = &regions->items[next];
            if (more->start != end || more->is_writable != region->is_writable ||
                strcmp(more->name, region->name) != 0)
                break;
            end = more->end;
            touched += more->resident + more->swapped;
        }
        if (strcmp(region->name, "[heap]") == 0)
            add_heap(&search, region->start, 0, end);
        else if (!*region->name && region->is_writable && touched)
            search_anonymous(&search, region->start, end);
    }
    return search.found;
}

const Heap *chunks_heap_from(const Chunks *chunks, uintptr_t address) {
    uint32_t low = 0;
    for (uint32_t high = chunks->heaps.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (chunks->heaps.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < chunks->heaps.count ? &chunks->heaps.items[low] : NULL;
}

uint32_t chunks_index_of(const Chunks *chunks, uintptr_t address) {
    const Heap *heap = chunks_heap_from(chunks, address);
    if (!heap || address < heap->start)
        return NO_CHUNK;
    size_t step = (address - heap->start) / GUIDE_STEP;
    uint32_t low = heap->guide ? heap->guide[step] : heap->first;
    for (uint32_t high = heap->guide ? heap->guide[step + 1] : low + 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (chunks->chunks.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < heap->first + heap->count && chunks->chunks.items[low].start <= address ? low
                                                                                         : NO_CHUNK;
}

static size_t size_of(const Chunks *chunks, uint32_t index) {
    return chunks->chunks.items[index].end + HEADER - chunks->chunks.items[index].start;
}

// Each list must be as empty as its count says, or else start with a chunk of its own size.
bool chunks_is_cache(const Chunks *chunks, Memory *memory, uint32_t index) {
    if (size_of(chunks, index) != CACHE_CHUNK_BYTES)
        return false;
    uintptr_t counts = chunks->chunks.items[index].start, lists = counts + CACHE_COUNTS_BYTES;
    uintptr_t copy[CACHE_COUNTS_BYTES / WORD];
    for (size_t i = 0; i < COUNT_OF(copy); i++)
        copy[i] = memory_word(memory, counts + i * WORD);
    bool has_any = false;
    for (size_t i = 0; i < CACHE_SIZES; i++) {
        uint16_t count;
        memcpy(&count, (char *)copy + i * sizeof count, sizeof count);
        uintptr_t list = memory_word(memory, lists + i * WORD);
        uint32_t first = list ? chunks_index_of(chunks, list) : NO_CHUNK;
        if (count ? first == NO_CHUNK || size_of(chunks, first) != (i + 2) * HEADER : list != 0)
            return false;
        has_any |= count > 0;
    }
    return has_any;
}

// Any large mapping may start aligned by chance. A heap also reserves the rest of its stretch.
bool chunks_may_be_thread_heap(const Regions *regions, const Region *region) {
    if (*region->name || region->start % THREAD_HEAP_ALIGNMENT != 0)
        return false;
    const Region *rest = regions_find(regions, region->end);
    return region->end % THREAD_HEAP_ALIGNMENT == 0 || (rest && !rest->is_readable);
}
