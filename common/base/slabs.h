// The memory that arenas are made of. It stands in for calloc, and like it serves all threads.
// Slabs are cut from huge pages, and a page whose slabs are all free goes back to the kernel.
#pragma once
#include "common/base/macros.h"

// Past this size, a slab is a mapping of its own.
enum { SLAB_SMALLEST = 8 << 10, SLAB_LARGEST = 512 << 10 };

// A hint of when a slab will be given back. Each kind has pages to itself, since one slab keeps its
// whole page from going back to the kernel.
typedef enum { LIFESPAN_SHORT, LIFESPAN_LONG, LIFESPAN_WHOLE_RUN, LIFESPAN_COUNT } Lifespan;

typedef struct {
    char *start;
    size_t size;
} Slab;

// A zeroed slab of `least` bytes or more, and of about `wanted` unless there are only smaller ones
// to use up.
Slab slab_take(size_t least, size_t wanted, Lifespan lifespan);
void slab_give_back(Slab slab);
