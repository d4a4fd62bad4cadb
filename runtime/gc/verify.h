// The debug runtime's checks of the heap. In the usual runtime they are empty.
#pragma once
#include "runtime/gc/heap.h"

#ifdef CRIA_DEBUG
enum { VERIFY_ENABLED = 1 };
#else
enum { VERIFY_ENABLED = 0 };
#endif

// Follows every pointer from the roots, and aborts unless each leads to a well-formed block in use.
// With `marked`, each of those must be marked too.
void verify_reachable(bool marked);

void verify_poison_words(header_t *first, size_t words);
void verify_poison_unmarked(const Page *page);

// Says whether enough has been allocated since the last check to pay for another.
bool verify_is_affordable(uintnat allocated_words);

static inline void verify_heap(void) {
    if (VERIFY_ENABLED)
        verify_reachable(false);
}

static inline void verify_marks(void) {
    if (VERIFY_ENABLED)
        verify_reachable(true);
}

static inline void verify_after_minor(uintnat allocated_words) {
    if (VERIFY_ENABLED && verify_is_affordable(allocated_words))
        verify_reachable(false);
}

// Freed memory is overwritten, so that a stale pointer fails early.
static inline void verify_poison(header_t *first, size_t words) {
    if (VERIFY_ENABLED)
        verify_poison_words(first, words);
}

static inline void verify_poison_dead(const Page *page) {
    if (VERIFY_ENABLED)
        verify_poison_unmarked(page);
}
