// What the collector tells the memory profiler. Young allocations reach it only when they pass the
// mutator's `sampler_limit`, or take the slow path for another reason.
#pragma once
#include "common/abi/frames.h"
#include "runtime/core/domain.h"
#include "runtime/core/engine.h"

// In the order of Gc.Memprof.allocation_source.
typedef enum { SOURCE_NORMAL, SOURCE_MARSHAL, SOURCE_CUSTOM } AllocationSource;

// The blocks that OCaml code allocates at once.
typedef struct {
    const FrameBlock *blocks;
    size_t count, words;
    void *samples; // the observer's, from `announce` to `commit`
} BlockGroup;

typedef struct {
    // The group is about to be allocated. This may run OCaml code, and raise. It may be NULL.
    void (*announce)(BlockGroup *group);
    // The group now starts at the allocation pointer, with its headers not yet written. This
    // also sets `sampler_limit`.
    void (*commit)(BlockGroup *group);
    // C has just made a block and written its header. For SOURCE_CUSTOM, the words are those that
    // it owns outside the heap. If the block took young words, `set_limit` must follow.
    void (*allocated)(value block, uintnat words, AllocationSource source);

    // Sets `sampler_limit`, whenever the allocation pointer has jumped.
    void (*set_limit)(void);

    void (*after_minor)(void);              // minor_survivor is meaningful
    void (*after_marking)(void);            // mark_is_kept is final
    void (*scan_roots)(RootVisitor *visit); // it puts the young ones in the remembered set
    void (*scan_weak)(RootVisitor *visit);  // the pointers that keep nothing alive, for compaction

    // With the world stopped. The one that is added is a child of the caller's.
    void (*domain_added)(Domain *domain), (*domain_removed)(Domain *domain);
} HeapObserver;

// NULL until something is profiled.
extern const HeapObserver *heap_observer;

// Words that are not young have a limit of their own: the observer sets how many it need not hear
// of. If these are among them, counts them off.
static inline bool observer_skips(uintnat words) {
    Domain *domain = domain_self();
    if (UNLIKELY(words > domain->unobserved_words))
        return false;
    domain->unobserved_words -= words;
    return true;
}
