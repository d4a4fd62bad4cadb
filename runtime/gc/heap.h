// The major heap. Small blocks lie in pages of equal slots, and pages in aligned chunks; a large
// block has a malloc of its own. Each page has two bits a slot, kept at the start of its chunk:
//  - `used`: the slot holds a block, or an allocator has claimed it.
//  - `marked`: the current cycle keeps that block. Outside a cycle these are all clear.
// So sweeping a page copies one bitmap to the other, and never touches a block.
//
// Each domain allocates in pages of its own, and takes the world's lock only to get another.
#pragma once
#include "runtime/core/table.h"
#include "runtime/core/world.h"

enum {
    PAGE_WORDS = 4096,
    PAGE_BYTES = PAGE_WORDS * sizeof(value),
    CHUNK_BYTES = 4 << 20,
    CHUNK_PAGES = CHUNK_BYTES / PAGE_BYTES,
    BITMAP_WORDS = PAGE_WORDS / 2 / 64, // the smallest slot has two words
    EXACT_CLASS_WORDS = 16,             // up to here, a block of n words is in class n - 1
    MAX_SLOT_WORDS = 1024,
    MAX_SIZE_CLASSES = 64,
};

typedef uint64_t Bitmap[BITMAP_WORDS];

typedef struct Page {
    Bitmap marked, used;
    struct Page *next;  // among the pages of its class that have room
    uint8_t size_class; // 0 while the page is free
    uint8_t sweeps;     // equal to the heap's once it is swept
    bool resident;      // it has been used since its memory was last given back
} Page;

typedef struct {
    uint64_t free[CHUNK_PAGES / 64]; // a bit for each page
    size_t free_count;
    Bitmap *visited; // for each page, during a walk (visited.h)
    Page pages[CHUNK_PAGES];
} Chunk;

enum { CHUNK_FIRST_PAGE = (sizeof(Chunk) + PAGE_BYTES - 1) / PAGE_BYTES };

typedef struct LargeBlock {
    struct LargeBlock *next;
    uintptr_t marked, visited;
    header_t header;
} LargeBlock;

typedef struct {
    size_t slot_bytes;
    unsigned slot_count;
    Page *open; // swept pages that have room
} SizeClass;

// Where a domain allocates, in one size class.
typedef struct SlotClaim {
    _Alignas(32) uint64_t free; // the claimed slots that are still empty, of the 64 from `base`
    char *base;
    uint32_t slot_bytes;
    uint16_t word; // of the page's bitmaps, the one to claim from next
    uint16_t size_class;
    Page *page;
} SlotClaim;

typedef struct {
    bool allocates_marked; // from the start of marking until sweeping starts
    uint8_t sweeps;
    size_t page_count, free_page_count; // those in use, and the rest
    size_t large_words, top_words;
    TABLE(Chunk *) chunks;
    LargeBlock *large, *unswept_large;
    unsigned class_count;
    SizeClass classes[MAX_SIZE_CLASSES];
    // By a block's words, with its header:
    uint8_t class_of[MAX_SLOT_WORDS + 1];
    uint32_t reciprocal[MAX_SLOT_WORDS + 1]; // 2^32 over the bytes of its slot
} Heap;

extern Heap major_heap;

static inline Chunk *chunk_of(uintptr_t address) {
    return (Chunk *)(address & ~(uintptr_t)(CHUNK_BYTES - 1));
}

static inline size_t page_number(value block) {
    return (uintptr_t)block % CHUNK_BYTES / PAGE_BYTES;
}

static inline Page *page_of(value block) {
    return &chunk_of((uintptr_t)block)->pages[page_number(block)];
}

static inline char *page_memory(const Page *page) {
    Chunk *chunk = chunk_of((uintptr_t)page);
    return (char *)chunk + (page - chunk->pages) * PAGE_BYTES;
}

static inline size_t slot_number(value block, size_t words) {
    return (size_t)((uint64_t)((uintptr_t)block % PAGE_BYTES) * major_heap.reciprocal[words] >> 32);
}

static inline LargeBlock *large_of(value block) {
    return (LargeBlock *)block - 1;
}

static inline bool bitmap_has(const uint64_t *bits, size_t index) {
    return RACY_LOAD(bits[index / 64]) >> index % 64 & 1;
}

// Returns whether the bit was clear.
static inline bool bitmap_add(uint64_t *bits, size_t index) {
    uint64_t bit = UINT64_C(1) << index % 64;
    if (bits[index / 64] & bit)
        return false;
    bits[index / 64] |= bit;
    return true;
}

static inline size_t heap_words(void) {
    return major_heap.page_count * PAGE_WORDS + major_heap.large_words;
}

// pages.c: memory from the system.

// Zeroed memory at a multiple of `alignment`, or NULL.
void *pages_map(size_t bytes, size_t alignment);

Page *pages_take(void); // NULL if the system has no more
void pages_free(Page *page);

// Makes sure that this many pages can be taken. Until they are, they cost only address space.
bool pages_reserve(size_t count);

// Gives back the free pages, but for the `keep` that would be taken first.
void pages_release(size_t keep);

// heap.c: allocation and sweeping.

void heap_init(void);
void heap_prepare_domain(Domain *domain);
bool heap_refill(SlotClaim *claim);

// Room for a block of up to MAX_SLOT_WORDS words, from a domain's claims; or NULL.
static inline header_t *heap_take_slot(SlotClaim *claims, size_t words) {
    SlotClaim *claim =
        &claims[UNLIKELY(words > EXACT_CLASS_WORDS) ? major_heap.class_of[words] : words - 1];
    if (UNLIKELY(claim->free == 0) && !heap_refill(claim))
        return NULL;
    uint64_t free = claim->free;
    claim->free = free & (free - 1);
    return (header_t *)(claim->base +
                        (size_t)((unsigned)__builtin_ctzll(free) * claim->slot_bytes));
}

// Room for a block of any size, or NULL. The caller writes the header at once.
header_t *heap_allocate(size_t words);

// The rest needs the world stopped.

// Has the allocators give up the slots that they claimed, so that `used` means a block.
void heap_unclaim(void);

// The same, and they give up their pages too, as do the lists of open ones.
void heap_close_pages(void);

void heap_start_marking(void);
void heap_start_sweeping(void);

// Sweeps until the budget, in words of marking, is spent. True once all is swept.
bool heap_sweep(intnat *budget);

// The slots of a page that hold a block.
size_t heap_page_population(const Page *page);

// Visits every block of a heap that is not being swept, dead ones too.
void heap_each_block(void (*visit)(value block));
void heap_each_block_of_page(Page *page, void (*visit)(value block));
