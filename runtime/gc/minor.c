#include "runtime/gc/minor.h"
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/gc/custom.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/gc/finalisers.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/observer.h"
#include "runtime/gc/pauses.h"
#include "runtime/gc/promote.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/verify.h"
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_WORDS = 32 << 10, // fits a core's own cache
    USUAL_WORDS = 256 << 10,
    MOST_WORDS = 1 << 20, // of a heap that sizes itself
    HEAP_PER_SLICE = 16,  // its slices grow beyond the usual only with so much more major heap
    MOST_PROMOTED = 192 << 10,
    // A slice under the usual size doubles once it has promoted so many words beyond this share.
    FREE_SHARE = 256,
    MOST_EXCESS = 8 << 10,
    MOST_CHOSEN_WORDS = 1 << (sizeof(value) == 8 ? 28 : 25),
    ALIGNMENT = 2 << 20,
    MAPPED_PER_YOUNG = 3, // the slices, and then twice as much for their stacks (promote.c)
};

MinorHeap minor_heap;

static TABLE(Domain *) owners; // by slice

Domain *minor_owner(value block) {
    return owners.items[((uintptr_t)block - this_mutator->young_start) / minor_heap.slice_bytes];
}

bool minor_is_empty(void) {
    EACH_DOMAIN (domain)
        if (minor_used_words(domain) > 0)
            return false;
    return true;
}

uintnat minor_total_size(void) {
    uintnat words = 0;
    EACH_DOMAIN (domain)
        words += (uintnat)(domain->minor.top - domain->minor.floor);
    return words;
}

uint64_t minor_total_words(void) {
    uint64_t words = minor_heap.earlier_words;
    EACH_DOMAIN (domain)
        words += minor_used_words(domain);
    return words;
}

// Sizes

static void resize(MinorSlice *slice, uintnat words) {
    slice->floor = slice->top - MIN(words, Wsize_bsize(minor_heap.slice_bytes));
    if (words >= USUAL_WORDS)
        madvise(slice->floor, Bsize_wsize(words), MADV_HUGEPAGE);
}

static void place_slice(Domain *domain, uintptr_t start, uintnat words) {
    Mutator *mutator = &domain->mutator;
    mutator->young_start = start;
    mutator->young_bytes = minor_heap.slice_count * minor_heap.slice_bytes;
    mutator->young_pointer = (value *)(start + (domain->index + 1) * minor_heap.slice_bytes);
    domain->minor.top = mutator->young_pointer;
    resize(&domain->minor, words);
}

static bool has_room(size_t slice_count, uintnat words) {
    return slice_count <= minor_heap.slice_count && Bsize_wsize(words) <= minor_heap.slice_bytes;
}

// Moves the heap to where it has at least so many slices, of so many words. False if it cannot.
// The slices are no larger than they need to be, since limits on memory count address space.
static bool make_room(size_t slice_count, uintnat words) {
    if (has_room(slice_count, words))
        return true;
    CAMLassert(minor_is_empty());
    size_t slice_bytes = (Bsize_wsize(words) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    slice_bytes = MAX(slice_bytes, minor_heap.slice_bytes);
    slice_count = slice_count > minor_heap.slice_count
                      ? MAX(slice_count, 2 * minor_heap.slice_count)
                      : minor_heap.slice_count;
    bool fits = slice_bytes < SIZE_MAX / 2 / MAPPED_PER_YOUNG / slice_count;
    char *memory = fits ? pages_map(MAPPED_PER_YOUNG * slice_count * slice_bytes, ALIGNMENT) : NULL;
    if (!memory)
        return false;
    if (minor_heap.slice_count > 0)
        munmap((void *)this_mutator->young_start, MAPPED_PER_YOUNG * this_mutator->young_bytes);
    minor_heap.slice_count = slice_count;
    minor_heap.slice_bytes = slice_bytes;
    EACH_DOMAIN (domain)
        place_slice(domain, (uintptr_t)memory, (uintnat)(domain->minor.top - domain->minor.floor));
    return true;
}

// As in OCaml, a chosen size is rounded up to whole pages.
static uintnat first_size(uintnat chosen) {
    uintnat page_words = Wsize_bsize((uintnat)sysconf(_SC_PAGESIZE));
    uintnat words = MIN(MAX(chosen, Max_young_whsize), MOST_CHOSEN_WORDS);
    return chosen ? (words + page_words - 1) / page_words * page_words : FIRST_WORDS;
}

bool minor_open_slice(Domain *domain) {
    uintnat chosen = cria_process.settings.minor_words;
    if (domain != &first_domain && !has_room(domain->index + 1, first_size(chosen)))
        minor_collect();
    if (!make_room(domain->index + 1, first_size(chosen)))
        return false;
    TABLE_RESERVE(owners, domain->index + 1);
    owners.items[domain->index] = domain;
    domain->minor = (MinorSlice){.sizes_itself = chosen == 0};
    place_slice(domain, this_mutator->young_start, first_size(chosen));
    return true;
}

void minor_close_slice(Domain *domain) {
    CAMLassert(minor_used_words(domain) == 0);
    madvise((char *)domain->minor.top - minor_heap.slice_bytes, minor_heap.slice_bytes,
            MADV_DONTNEED);
}

void minor_set_size(uintnat words) {
    minor_collect();
    make_room(minor_heap.slice_count, first_size(words));
    domain_self()->minor.sizes_itself = words == 0;
    resize(&domain_self()->minor, first_size(words));
}

uintnat minor_nominal_size(void) {
    return domain_self()->minor.sizes_itself ? USUAL_WORDS : minor_size();
}

// Where next to nothing survives, a small slice is as fast as any. Domains stop each other to
// collect, so they always want the usual size.
static void grow_small(MinorSlice *slice, uintnat words, uint64_t promoted) {
    uint64_t excess = slice->excess_promoted + promoted;
    slice->excess_promoted = excess - MIN(excess, words / FREE_SHARE);
    if (domain_count > 1 || slice->excess_promoted > MOST_EXCESS) {
        slice->excess_promoted = 0;
        resize(slice, domain_count > 1 ? USUAL_WORDS : 2 * words);
    }
}

// A larger slice gives blocks more time to die. It must stay a small part of the whole, and it
// makes long pauses if they live on all the same.
static void adapt_size(MinorSlice *slice, uintnat words, uint64_t promoted) {
    bool futile = promoted > words - words / 4 && heap_words() >= MOST_WORDS;
    if (words < USUAL_WORDS && !futile)
        grow_small(slice, words, promoted);
    else if (futile ? words > 2 * (uintnat)FIRST_WORDS
                    : words > USUAL_WORDS && promoted > MOST_PROMOTED)
        resize(slice, words / 2);
    else if (words < MOST_WORDS && promoted < MOST_PROMOTED / 3 &&
             heap_words() / domain_count >= HEAP_PER_SLICE * words)
        resize(slice, 2 * words);
}

static void leave_room_to_grow(void) {
    if (domain_self()->minor.sizes_itself &&
        heap_words() / domain_count >= (size_t)HEAP_PER_SLICE * USUAL_WORDS)
        make_room(minor_heap.slice_count, MOST_WORDS);
}

// Collections

bool minor_reserve_room(void) {
    uintnat words = minor_total_size();
    return pages_reserve(2 * (words + words / 4) / PAGE_WORDS +
                         (size_t)MAX_SIZE_CLASSES * domain_count);
}

void minor_request(void) {
    domain_self()->minor.is_requested = true;
    actions_request(ACTION_COLLECT);
}

static void empty_slice(Domain *domain) {
    MinorSlice *slice = &domain->minor;
    uintnat used = minor_used_words(domain);
    verify_poison((header_t *)domain->mutator.young_pointer, used);
    domain->mutator.young_pointer = slice->top;
    slice->earlier_words += used;
    slice->promoted_words += slice->promoted_now;
    minor_heap.earlier_words += used;
    minor_heap.promoted_words += slice->promoted_now;
    uintnat words = (uintnat)(slice->top - slice->floor);
    if (slice->sizes_itself && used > words / 2)
        adapt_size(slice, words, slice->promoted_now);
    slice->promoted_now = 0;
}

// Even with nothing to move, the domains' lists of young roots are emptied.
void minor_collect(void) {
    CAMLassert(world_is_stopped());
    EACH_DOMAIN (domain)
        domain->minor.is_requested = false;
    thread_park();
    if (minor_is_empty()) {
        promote_from_domains();
        return;
    }
    uint64_t earlier_words = minor_heap.earlier_words, beginning = pause_begin(PAUSE_MINOR);
    promote_from_domains();
    roots_scan_young_of_process(promote_root);
    ephemerons_promote_data();

    ephemerons_after_minor();
    finalisers_after_minor();
    if (heap_observer)
        heap_observer->after_minor();
    custom_after_minor();

    EACH_DOMAIN (domain)
        empty_slice(domain);
    leave_room_to_grow();
    minor_heap.collections++;
    if (!minor_reserve_room())
        actions_request(ACTION_LOW_MEMORY);
    pause_end(PAUSE_MINOR, beginning);
    verify_after_minor((uintnat)(minor_heap.earlier_words - earlier_words));
}
