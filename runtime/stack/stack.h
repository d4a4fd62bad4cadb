// Walks over the frames of fibers.
//
// A walk that passes many frames leaves bookmarks: it swaps a return address for
// engine_bookmark_return, and keeps the real one in a note. Until the bookmark goes, the frame that
// it returns to and its fiber's older ones cannot have changed, so what the note says of them
// holds, and later walks stop there.
//
// Notes are in the order of the stack. A raise leaves those of the bookmarks that it jumps over;
// they are always the youngest, and go when a walk or a return next reaches an older bookmark.
#pragma once
#include "common/abi/frames.h"
#include "runtime/stack/fiber.h"

#define DEPTH_UNKNOWN SIZE_MAX

// In front of the frame tables. Code lies in the low 4 GiB. A walk waits for each entry before it
// can find the next frame, so the size is one that needs no multiplication.
typedef struct {
    _Alignas(32) uint32_t return_address;
    uint32_t frame_words, site;
    uint32_t block_words; // of all that it allocates
    const FrameDescriptor *frame;
    const FrameBlock *blocks;
} CachedFrame;

// Behind that cache, in a program so large that a search of the tables is slow.
typedef struct {
    uintptr_t return_address;
    const FrameDescriptor *frame;
} FoundFrame;

enum { FRAME_CACHE_SIZE = 2048, FOUND_FRAMES = 1 << 15 };

typedef struct {
    Fiber *first; // linked by `parent`
    size_t count;
} SpareFibers;

// What the engine keeps for each domain.
typedef struct DomainStacks {
    CachedFrame cache[FRAME_CACHE_SIZE];
    TABLE(BookmarkNote) planned; // by the walk in hand, youngest first
    TABLE(Fiber *) suspended;    // since the last minor collection; some have been resumed
    SpareFibers spares[2];       // by `has_signal_room`
    FoundFrame found[FOUND_FRAMES];
} DomainStacks;

static inline CachedFrame *stack_cache(void) {
    return domain_self()->stacks->cache;
}

void stack_fill_cache(CachedFrame *entry, uintptr_t return_address);

static inline CachedFrame *stack_cache_entry(CachedFrame *cache, uintptr_t return_address) {
    uintptr_t offset = (return_address & (FRAME_CACHE_SIZE - 1) << 2) * (sizeof(CachedFrame) >> 2);
    return (CachedFrame *)((char *)cache + offset);
}

static inline const CachedFrame *stack_find_frame(CachedFrame *cache, uintptr_t return_address) {
    CachedFrame *entry = stack_cache_entry(cache, return_address);
    if (UNLIKELY(entry->return_address != return_address))
        stack_fill_cache(entry, return_address);
    return entry;
}

// The running fiber of a parked thread, brought up to date; or NULL if it has no OCaml frames.
Fiber *stack_youngest(Thread *thread);

// These take one fiber, which is not running or comes from stack_youngest.
void stack_scan_fiber(Fiber *fiber, RootVisitor *visit, FrameVisitor *enter);
void stack_scan_young(Fiber *fiber, RootVisitor *visit);

// Lists the frames whose bases are not above `end`, until `sites` has `limit` items.
void stack_list_fiber(const Fiber *fiber, Sites *sites, size_t limit, uintptr_t end);

// The engine's functions.
bool stack_prepare_domain(Domain *domain);
void stack_scan(Thread *thread, RootScope scope, RootVisitor *visit, FrameVisitor *enter);
void stack_list_sites(Sites *sites, size_t limit, bool to_handler);
size_t stack_list_new_sites(Sites *sites);
