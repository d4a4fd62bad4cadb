#include "runtime/gc/heap.h"
#include "runtime/gc/verify.h"
#include <string.h>
#include <sys/mman.h>

enum {
    SWEEP_PAGE_COST = 64, // as words of marking
    SWEEP_AHEAD = 512,    // the most pages that an allocator sweeps in search of room
    HUGE_PAGE_BYTES = 2 << 20,
};

Heap major_heap;

// The next page to sweep, counting through the chunks, and the end of those that need it.
static size_t sweep_next, sweep_end;

// Classes are an eighth apart, each widened to the largest slot that fits as often in a page.
void heap_init(void) {
    major_heap.class_count = 1;
    for (size_t words = 2; words <= MAX_SLOT_WORDS;) {
        size_t slot_words = words;
        if (words > EXACT_CLASS_WORDS)
            slot_words = PAGE_WORDS / (PAGE_WORDS / MIN(words + words / 9, MAX_SLOT_WORDS));
        unsigned index = major_heap.class_count++;
        major_heap.classes[index].slot_bytes = Bsize_wsize(slot_words);
        major_heap.classes[index].slot_count = (unsigned)(PAGE_WORDS / slot_words);
        uint32_t reciprocal = (uint32_t)(UINT32_MAX / Bsize_wsize(slot_words) + 1);
        for (; words <= slot_words; words++) {
            major_heap.class_of[words] = (uint8_t)index;
            major_heap.reciprocal[words] = reciprocal;
        }
    }
}

// One that is used again goes on with the pages that it had.
void heap_prepare_domain(Domain *domain) {
    if (domain->claims)
        return;
    domain->claims = aligned_alloc(_Alignof(SlotClaim), MAX_SIZE_CLASSES * sizeof(SlotClaim));
    if (!domain->claims)
        caml_fatal_error("out of memory");
    for (unsigned i = 0; i < MAX_SIZE_CLASSES; i++)
        domain->claims[i] = (SlotClaim){.slot_bytes = (uint32_t)major_heap.classes[i].slot_bytes,
                                        .size_class = (uint16_t)i};
}

static size_t bitmap_words(const SizeClass *size_class) {
    return (size_class->slot_count + 63) / 64;
}

// The bits of one word of a page's bitmap that stand for a slot.
static uint64_t slots_in_word(const SizeClass *size_class, size_t word) {
    size_t left = size_class->slot_count - 64 * word;
    return left >= 64 ? UINT64_MAX : (UINT64_C(1) << left) - 1;
}

static void sweep_page(Page *page) {
    SizeClass *size_class = &major_heap.classes[page->size_class];
    verify_poison_dead(page);
    uint64_t live = 0, room = 0;
    for (size_t word = 0; word < bitmap_words(size_class); word++) {
        CAMLassert((page->marked[word] & ~page->used[word]) == 0);
        live |= page->marked[word];
        room |= page->marked[word] ^ slots_in_word(size_class, word);
        page->used[word] = page->marked[word];
        page->marked[word] = 0;
    }
    page->sweeps = major_heap.sweeps;
    if (!live) {
        pages_free(page);
    } else if (room) {
        page->next = size_class->open;
        size_class->open = page;
    }
}

static void sweep_next_page(void) {
    Page *page =
        &major_heap.chunks.items[sweep_next / CHUNK_PAGES]->pages[sweep_next % CHUNK_PAGES];
    sweep_next++;
    if (page->size_class != 0 && page->sweeps != major_heap.sweeps)
        sweep_page(page);
}

static Page *next_page(SizeClass *size_class) {
    size_t free_before = major_heap.free_page_count;
    for (size_t end = MIN(sweep_end, sweep_next + SWEEP_AHEAD); sweep_next < end;) {
        if (size_class->open || major_heap.free_page_count > free_before)
            break;
        sweep_next_page();
    }
    Page *page = size_class->open;
    if (page) {
        size_class->open = page->next;
    } else if ((page = pages_take())) {
        page->size_class = (uint8_t)(size_class - major_heap.classes);
        page->sweeps = major_heap.sweeps;
    }
    return page;
}

bool heap_refill(SlotClaim *claim) {
    SizeClass *size_class = &major_heap.classes[claim->size_class];
    while (claim->free == 0) {
        if (!claim->page || claim->word == bitmap_words(size_class)) {
            claim->word = 0;
            world_lock();
            claim->page = next_page(size_class);
            world_unlock();
            if (!claim->page)
                return false;
        }
        Page *page = claim->page;
        CAMLassert(page->size_class == claim->size_class && page->sweeps == major_heap.sweeps);
        size_t word = claim->word++;
        claim->free = slots_in_word(size_class, word) & ~page->used[word];
        claim->base = page_memory(page) + 64 * word * claim->slot_bytes;
        page->used[word] |= claim->free;
        if (!major_heap.allocates_marked)
            CAMLassert(page->marked[word] == 0);
        else if (world_is_parallel)
            __atomic_fetch_or(&page->marked[word], claim->free, __ATOMIC_RELAXED);
        else
            page->marked[word] |= claim->free;
    }
    return true;
}

static header_t *allocate_large(size_t words) {
    size_t bytes = offsetof(LargeBlock, header) + Bsize_wsize(words);
    LargeBlock *large = malloc(bytes);
    if (!large)
        return NULL;
    if (bytes >= 2 * (size_t)HUGE_PAGE_BYTES) {
        size_t skipped = -(uintptr_t)large % HUGE_PAGE_BYTES;
        size_t whole = (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        madvise((char *)large + skipped, whole, MADV_HUGEPAGE);
    }
    world_lock();
    *large = (LargeBlock){.next = major_heap.large, .marked = major_heap.allocates_marked};
    major_heap.large = large;
    major_heap.large_words += words;
    major_heap.top_words = MAX(major_heap.top_words, heap_words());
    world_unlock();
    return &large->header;
}

header_t *heap_allocate(size_t words) {
    return words <= MAX_SLOT_WORDS ? heap_take_slot(domain_self()->claims, words)
                                   : allocate_large(words);
}

static void unclaim(SlotClaim *claim) {
    if (claim->free == 0)
        return;
    size_t word = --claim->word;
    claim->page->used[word] &= ~claim->free;
    claim->page->marked[word] &= ~claim->free;
    claim->free = 0;
}

// Domains that have ended still have claims.
void heap_unclaim(void) {
    CAMLassert(world_is_stopped());
    for (Domain *domain = &first_domain; domain; domain = domain->next)
        for (unsigned i = 1; domain->claims && i < major_heap.class_count; i++)
            unclaim(&domain->claims[i]);
}

void heap_close_pages(void) {
    heap_unclaim();
    for (unsigned i = 1; i < major_heap.class_count; i++) {
        major_heap.classes[i].open = NULL;
        for (Domain *domain = &first_domain; domain; domain = domain->next)
            if (domain->claims)
                domain->claims[i].page = NULL;
    }
}

void heap_start_marking(void) {
    heap_unclaim();
    major_heap.allocates_marked = true;
}

void heap_start_sweeping(void) {
    heap_close_pages();
    major_heap.allocates_marked = false;
    major_heap.sweeps++;
    major_heap.unswept_large = major_heap.large;
    major_heap.large = NULL;
    sweep_next = 0;
    sweep_end = major_heap.chunks.count * CHUNK_PAGES;
}

// Returns its cost, which for a dead block is that of unmapping it.
static size_t sweep_large(void) {
    LargeBlock *large = major_heap.unswept_large;
    major_heap.unswept_large = large->next;
    if (large->marked) {
        large->marked = false;
        large->next = major_heap.large;
        major_heap.large = large;
        return SWEEP_PAGE_COST;
    }
    size_t words = Whsize_hd(large->header);
    major_heap.large_words -= words;
    verify_poison(&large->header, words);
    free(large);
    return SWEEP_PAGE_COST + words / 64;
}

bool heap_sweep(intnat *budget) {
    while (major_heap.unswept_large && *budget > 0)
        *budget -= (intnat)sweep_large();
    for (; sweep_next<sweep_end && * budget> 0; *budget -= SWEEP_PAGE_COST)
        sweep_next_page();
    return !major_heap.unswept_large && sweep_next == sweep_end;
}

size_t heap_page_population(const Page *page) {
    size_t count = 0;
    for (size_t word = 0; word < BITMAP_WORDS; word++)
        count += (size_t)__builtin_popcountll(page->used[word]);
    return count;
}

void heap_each_block_of_page(Page *page, void (*visit)(value block)) {
    size_t slot_bytes = major_heap.classes[page->size_class].slot_bytes;
    for (size_t word = 0; word < BITMAP_WORDS; word++)
        for (uint64_t bits = page->used[word]; bits != 0; bits &= bits - 1)
            visit(Val_hp(page_memory(page) +
                         (64 * word + (size_t)__builtin_ctzll(bits)) * slot_bytes));
}

void heap_each_block(void (*visit)(value block)) {
    heap_unclaim();
    for (size_t i = 0; i < major_heap.chunks.count; i++) {
        Page *pages = major_heap.chunks.items[i]->pages;
        for (size_t number = CHUNK_FIRST_PAGE; number < CHUNK_PAGES; number++)
            if (pages[number].size_class != 0)
                heap_each_block_of_page(&pages[number], visit);
    }
    for (LargeBlock *large = major_heap.large; large; large = large->next)
        visit(Val_hp(&large->header));
}
