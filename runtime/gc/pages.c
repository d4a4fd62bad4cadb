// Pages are always taken from the first chunk that has one. That keeps the heap dense, and leaves
// the last chunks to empty and go back to the system.
#include "runtime/gc/heap.h"
#include <sys/mman.h>
#include <unistd.h>

enum { USABLE_PAGES = CHUNK_PAGES - CHUNK_FIRST_PAGE };

static size_t first_with_room; // no earlier chunk has a free page

void *pages_map(size_t bytes, size_t alignment) {
    char *start = mmap(NULL, bytes + alignment, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start & (alignment - 1);
    if (before > 0)
        munmap(start, before);
    munmap(start + before + bytes, alignment - before);
    return start + before;
}

static void mark_free(Chunk *chunk, size_t number) {
    bitmap_add(chunk->free, number);
    chunk->free_count++;
    major_heap.free_page_count++;
}

// Spare chunks are only address space: nothing is written to one until its pages are needed.
static TABLE(Chunk *) spares;

static bool add_spare(void) {
    Chunk *chunk = pages_map(CHUNK_BYTES, CHUNK_BYTES);
    if (chunk)
        TABLE_PUSH(spares, chunk);
    return chunk != NULL;
}

static void open_spare(void) {
    Chunk *chunk = spares.items[--spares.count];
    // Huge pages save most faults and TLB misses, but would double a small program's memory.
    if (major_heap.chunks.count > 0)
        madvise(chunk, CHUNK_BYTES, MADV_HUGEPAGE);
    for (size_t number = CHUNK_FIRST_PAGE; number < CHUNK_PAGES; number++)
        mark_free(chunk, number);
    TABLE_PUSH(major_heap.chunks, chunk);
}

bool pages_reserve(size_t count) {
    while (major_heap.free_page_count + spares.count * USABLE_PAGES < count)
        if (!add_spare())
            return false;
    return true;
}

Page *pages_take(void) {
    if (!pages_reserve(1))
        return NULL;
    if (major_heap.free_page_count == 0)
        open_spare();
    while (major_heap.chunks.items[first_with_room]->free_count == 0)
        first_with_room++;
    Chunk *chunk = major_heap.chunks.items[first_with_room];
    size_t word = 0;
    while (chunk->free[word] == 0)
        word++;
    Page *page = &chunk->pages[64 * word + (size_t)__builtin_ctzll(chunk->free[word])];
    chunk->free[word] &= chunk->free[word] - 1;
    chunk->free_count--;
    major_heap.free_page_count--;
    major_heap.page_count++;
    major_heap.top_words = MAX(major_heap.top_words, heap_words());
    page->resident = true;
    return page;
}

void pages_free(Page *page) {
    Chunk *chunk = chunk_of((uintptr_t)page);
    page->size_class = 0;
    mark_free(chunk, (size_t)(page - chunk->pages));
    major_heap.page_count--;
    first_with_room = 0;
}

static bool is_free_run(const Chunk *chunk, size_t first, size_t count) {
    for (size_t number = first; number < first + count; number++)
        if (!bitmap_has(chunk->free, number))
            return false;
    return true;
}

// Says whether any was.
static bool mark_not_resident(Chunk *chunk, size_t first, size_t count) {
    bool was_resident = false;
    for (size_t number = first; number < first + count; number++) {
        was_resident |= chunk->pages[number].resident;
        chunk->pages[number].resident = false;
    }
    return was_resident;
}

// A page of the kernel's may hold several of ours, and goes back only if they are all free.
static void release_within(Chunk *chunk) {
    size_t step = MAX((size_t)sysconf(_SC_PAGESIZE) / PAGE_BYTES, 1U);
    for (size_t first = 0, end; first < CHUNK_PAGES; first = end + step) {
        end = first;
        while (end < CHUNK_PAGES && is_free_run(chunk, end, step) &&
               mark_not_resident(chunk, end, step))
            end += step;
        if (end > first)
            madvise(page_memory(&chunk->pages[first]), (end - first) * PAGE_BYTES, MADV_DONTNEED);
    }
}

void pages_release(size_t keep) {
    size_t kept_chunks = 0, kept_pages = 0;
    for (size_t i = 0; i < major_heap.chunks.count; i++) {
        Chunk *chunk = major_heap.chunks.items[i];
        if (kept_pages < keep) {
            kept_pages += chunk->free_count;
        } else if (chunk->free_count < USABLE_PAGES) {
            release_within(chunk);
        } else {
            major_heap.free_page_count -= USABLE_PAGES;
            munmap(chunk, CHUNK_BYTES);
            continue;
        }
        major_heap.chunks.items[kept_chunks++] = chunk;
    }
    major_heap.chunks.count = kept_chunks;
    first_with_room = 0;
}
