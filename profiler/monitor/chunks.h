// Every block in use in glibc's malloc, found from outside by the sizes in the blocks' headers. The
// samples are too few to follow pointers through.
//
// Memory that does not read as one of its heaps, such as another allocator's, is left out.
#pragma once
#include "profiler/monitor/memory.h"
#include "profiler/monitor/procfs.h"

#define NO_CHUNK UINT32_MAX

// From the address that malloc returned to the next header. The contents go on for one word more.
typedef struct {
    uintptr_t start, end;
} Chunk;

// Addresses that are all the allocator's: a heap, or one large block that was mapped by itself.
typedef struct {
    uintptr_t start, end;
    uint32_t first, count; // of its chunks
    uint32_t *guide;       // for each 4 KiB, the first chunk that ends after its start; or NULL
} Heap;

typedef struct {
    VEC(Chunk) chunks; // by address
    VEC(Heap) heaps;   // likewise
} Chunks;

Chunks chunks_find(Arena *arena, Memory *memory, const Regions *regions);

// The index of the chunk that an address points into, or NO_CHUNK.
uint32_t chunks_index_of(const Chunks *chunks, uintptr_t address);

// Whether a chunk is a thread's cache of freed blocks. Those look as if they were in use, and still
// have the pointers that they had.
bool chunks_is_cache(const Chunks *chunks, Memory *memory, uint32_t index);

// The first that ends after the address, or NULL.
const Heap *chunks_heap_from(const Chunks *chunks, uintptr_t address);

// Whether a region starts where one of the threads' heaps can.
bool chunks_may_be_thread_heap(const Regions *regions, const Region *region);
