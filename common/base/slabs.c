// A buddy allocator. A slab of order n has SLAB_SMALLEST << n bytes, and is aligned to as many.
// Its buddy is the other half of the slab of the next order; two free buddies are always merged.
#include "common/base/slabs.h"

#include "common/base/huge_pages.h"
#include "common/base/sanitizer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAGE_UNITS = HUGE_PAGE_BYTES / SLAB_SMALLEST,
    ORDERS = 8,      // the last is half a page, since the first unit of a page is never free
    SPARE_PAGES = 2, // are kept though empty, so that an arena that comes and goes maps nothing
    NOT_FREE = 0xff,
};

typedef struct FreeSlab {
    struct FreeSlab *next, **link; // `link` points to the pointer to this slab
} FreeSlab;

typedef struct {
    FreeSlab *free[ORDERS];
    uint32_t empty_pages;
} Pool;

// The first unit of a page.
typedef struct {
    Pool *pool;
    uint32_t taken;                 // slabs
    uint8_t free_order[PAGE_UNITS]; // of the free slab that starts at each unit, or NOT_FREE
} Page;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the pools and their pages
static Pool pools[LIFESPAN_COUNT];

static size_t size_of_order(unsigned order) {
    return (size_t)SLAB_SMALLEST << order;
}

static unsigned order_of_size(size_t size) {
    return (unsigned)__builtin_ctzl(size / SLAB_SMALLEST);
}

static Page *page_of(void *slab) {
    return (Page *)((char *)slab - (uintptr_t)slab % HUGE_PAGE_BYTES);
}

static uint8_t *free_order_of(void *slab) {
    return &page_of(slab)->free_order[(uintptr_t)slab % HUGE_PAGE_BYTES / SLAB_SMALLEST];
}

static void list_slab(void *start, unsigned order) {
    Pool *pool = page_of(start)->pool;
    FreeSlab *slab = start;
    *slab = (FreeSlab){pool->free[order], &pool->free[order]};
    if (slab->next)
        slab->next->link = &slab->next;
    pool->free[order] = slab;
    *free_order_of(slab) = (uint8_t)order;
}

static void unlist_slab(void *start) {
    FreeSlab *slab = start;
    *slab->link = slab->next;
    if (slab->next)
        slab->next->link = slab->link;
    *free_order_of(slab) = NOT_FREE;
}

// An empty page has one free slab of each order.
static void add_page(Pool *pool) {
    char *start = huge_pages_map(HUGE_PAGE_BYTES);
    page_of(start)->pool = pool;
    memset(page_of(start)->free_order, NOT_FREE, PAGE_UNITS);
    for (unsigned order = 0; order < ORDERS; order++)
        list_slab(start + size_of_order(order), order);
    pool->empty_pages++;
}

static void remove_page(char *start) {
    for (unsigned order = 0; order < ORDERS; order++)
        unlist_slab(start + size_of_order(order));
    page_of(start)->pool->empty_pages--;
    huge_pages_unmap(start, HUGE_PAGE_BYTES);
}

// The order of the free slab to use: the smallest that is as large as wanted, or else the largest.
static unsigned choose_order(Pool *pool, unsigned least, unsigned wanted) {
    for (unsigned order = wanted; order < ORDERS; order++)
        if (pool->free[order])
            return order;
    for (unsigned order = wanted; order-- > least;)
        if (pool->free[order])
            return order;
    add_page(pool);
    return wanted;
}

static Slab split_off(Pool *pool, unsigned least, unsigned wanted) {
    unsigned order = choose_order(pool, least, wanted);
    char *slab = (char *)pool->free[order];
    unlist_slab(slab);
    for (; order > wanted; order--)
        list_slab(slab + size_of_order(order - 1), order - 1);
    pool->empty_pages -= page_of(slab)->taken++ == 0;
    return (Slab){slab, size_of_order(order)};
}

static void merge_back(char *slab, unsigned order) {
    Page *page = page_of(slab);
    for (;; order++) {
        char *buddy = (char *)page + ((size_t)(slab - (char *)page) ^ size_of_order(order));
        if (*free_order_of(buddy) != order)
            break;
        unlist_slab(buddy);
        slab = MIN(slab, buddy);
    }
    list_slab(slab, order);
    if (--page->taken == 0 && ++page->pool->empty_pages > SPARE_PAGES)
        remove_page((char *)page);
}

static size_t size_for(size_t bytes) {
    if (bytes > SIZE_MAX / 2)
        out_of_memory();
    if (bytes > SLAB_LARGEST)
        return (bytes + SLAB_LARGEST - 1) / SLAB_LARGEST * SLAB_LARGEST;
    size_t size = SLAB_SMALLEST;
    while (size < bytes)
        size *= 2;
    return size;
}

// AddressSanitizer finds leaks and late uses only of what comes from its own heap.
Slab slab_take(size_t least, size_t wanted, Lifespan lifespan) {
    size_t size = size_for(MAX(least, wanted));
    if (SANITIZER_IS_ON) {
        char *start = calloc(1, size);
        if (!start)
            out_of_memory();
        return (Slab){start, size};
    }
    if (size > SLAB_LARGEST)
        return (Slab){huge_pages_map(size), size};
    pthread_mutex_lock(&lock);
    Slab slab = split_off(&pools[lifespan], order_of_size(size_for(least)), order_of_size(size));
    pthread_mutex_unlock(&lock);
    memset(slab.start, 0, slab.size);
    return slab;
}

void slab_give_back(Slab slab) {
    if (SANITIZER_IS_ON) {
        free(slab.start);
    } else if (slab.size > SLAB_LARGEST) {
        huge_pages_unmap(slab.start, slab.size);
    } else {
        pthread_mutex_lock(&lock);
        merge_back(slab.start, order_of_size(slab.size));
        pthread_mutex_unlock(&lock);
    }
}
