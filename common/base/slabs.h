// The memory that arenas are made of. It stands in for calloc, and like it serves all threads.
// Slabs are cut from huge pages, and a page whose slabs are all free goes back to the kernel.
#pragma once
#include "common/base/macros.h"

// Past this size, a slab is a mapping of its own.
enum { SLAB_SMALLEST = 8 << 10, SLAB_LARGEST = 512 << 10 };

// The size of the smallest slab that holds so many bytes.
size_t slab_size_for(size_t bytes);

// A zeroed slab. Its size must have come from slab_size_for. Lasting slabs have pages to
// themselves, so that they keep no others from going back.
void *slab_take(size_t size, bool is_lasting);
void slab_give_back(void *slab, size_t size);
