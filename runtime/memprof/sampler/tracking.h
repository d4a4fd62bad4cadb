// The memory of samples, and what collections do to them. This is for sampling.c, which draws them.
// It all needs the world locked or stopped, unless it says otherwise.
#pragma once
#include "runtime/core/table.h"
#include "runtime/memprof/sampler/sampling.h"

// With its block beside each sample, a collection can fetch both ahead of their turn.
typedef struct {
    Sample *sample;
    value block;
} Tracked;

typedef TABLE(Tracked) TrackedSamples;

typedef struct {
    TrackedSamples young, old; // in the order that they came there
    Sample *free;
} Tracking;

extern Tracking tracking;

void tracking_add_slab(void);

static inline Sample *sample_create(Consumer *consumer, uintnat count, uintnat size,
                                    AllocationSource source) {
    if (UNLIKELY(!tracking.free))
        tracking_add_slab();
    Sample *sample = tracking.free;
    tracking.free = sample->next;
    // It was last touched a minor heap ago. The next sample need not wait for it.
    __builtin_prefetch(tracking.free, 1);
    __builtin_prefetch((const char *)((uintptr_t)tracking.free + sizeof(Sample) - 1), 1);
    sample->consumer = consumer;
    sample->domain = domain_self();
    sample->count = count;
    sample->size = size;
    sample->source = source;
    sample->holds = 1;
    return sample;
}

static inline void sample_track(Sample *sample, value block) {
    CAMLassert(sample->holds > 0 && block != 0);
    sample->block = block;
    TrackedSamples *table = is_young_block(block) ? &tracking.young : &tracking.old;
    TABLE_PUSH(*table, (Tracked){sample, block});
}

// Tracks a new sample, and tells its consumer.
static inline void sample_place(Sample *sample, value block) {
    sample_track(sample, block);
    if (sample->consumer->placed)
        sample->consumer->placed(sample);
}

// Of a list of samples whose blocks will never be allocated. It takes the lock itself.
void tracking_bury_unborn(Sample *first);

// As in HeapObserver.
void tracking_after_minor(void);
void tracking_after_marking(void);
void tracking_scan_roots(RootVisitor *visit);
void tracking_scan_weak(RootVisitor *visit);
