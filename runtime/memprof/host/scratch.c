#include "runtime/memprof/host/scratch.h"
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 64,
    FIRST_CAPACITY = 64,
    LEAST_SLAB_BYTES = 4 << 20,
};

typedef struct Slab {
    _Alignas(ALIGNMENT) struct Slab *older;
    size_t bytes, used;
} Slab;

static Slab *newest;
static size_t total_bytes;
static jmp_buf giving_up;

bool scratch_run(void (*job)(void)) {
    volatile bool is_done = false;
    if (setjmp(giving_up) == 0) {
        job();
        is_done = true;
    }
    while (newest) {
        Slab *slab = newest;
        newest = slab->older;
        munmap(slab, slab->bytes);
    }
    total_bytes = 0;
    return is_done;
}

void scratch_give_up(void) {
    longjmp(giving_up, 1);
}

// Past the first slab, huge pages save more in faults and misses than they can waste. The kernel
// aligns a mapping for them if its size is a multiple of theirs.
static void add_slab(size_t wanted) {
    size_t bytes = MAX(wanted + sizeof(Slab), MAX(total_bytes / 4, LEAST_SLAB_BYTES));
    bytes += -bytes % HUGE_PAGE_BYTES;
    Slab *slab = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slab == MAP_FAILED)
        scratch_give_up();
    if (newest)
        madvise(slab, bytes, MADV_HUGEPAGE);
    *slab = (Slab){newest, bytes, sizeof(Slab)};
    newest = slab;
    total_bytes += bytes;
}

void *scratch_take(size_t count, size_t item_bytes) {
    if (count > SIZE_MAX / 2 / item_bytes)
        scratch_give_up();
    size_t bytes = (count * item_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!newest || newest->bytes - newest->used < bytes)
        add_slab(bytes);
    newest->used += bytes;
    return (char *)newest + newest->used - bytes;
}

void *scratch_grow(const void *items, size_t *capacity, size_t item_bytes) {
    size_t count = *capacity;
    *capacity = MAX(2 * count, FIRST_CAPACITY);
    void *grown = scratch_take(*capacity, item_bytes);
    return count > 0 ? memcpy(grown, items, count * item_bytes) : grown;
}

// The map grows here, just before word_map_claim would grow it with malloc.
WordEntry *scratch_map_claim(WordMap *map, uint64_t key, uintptr_t content) {
    if (2 * map->count >= map->capacity) {
        WordMap old = *map;
        *map = (WordMap){.capacity = MAX(2 * old.capacity, FIRST_CAPACITY)};
        map->entries = scratch_take(map->capacity, sizeof(WordEntry));
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key != 0)
                word_map_claim(map, old.entries[i].key, old.entries[i].content);
    }
    return word_map_claim(map, key, content);
}
