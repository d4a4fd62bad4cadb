#include "runtime/memprof/sampler/tracking.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/memprof.h"
#include <string.h>

enum { SLAB_SAMPLES = 256, PREFETCH_SAMPLES = 16 };

Tracking tracking;
bool (*memprof_outlives_block)(value custom);

// Slabs are never freed, since the remembered set may point into them.
static TABLE(Sample *) slabs;

static void free_sample(Sample *sample) {
    // Copied, since compilers clear this many bytes with an instruction that is slow to start.
    static const Sample blank = {.profile = Val_unit, .data = Val_unit};
    memcpy(sample, &blank, sizeof blank);
    sample->next = tracking.free;
    tracking.free = sample;
}

void tracking_add_slab(void) {
    Sample *slab = table_zeroed(SLAB_SAMPLES, sizeof(Sample));
    TABLE_PUSH(slabs, slab);
    for (size_t i = SLAB_SAMPLES; i-- > 0;)
        free_sample(&slab[i]);
}

static inline void let_go(Sample *sample) {
    if (--sample->holds > 0)
        return;
    if (sample->sites)
        free(sample->sites);
    free_sample(sample);
}

void sample_let_go(Sample *sample) {
    world_lock();
    let_go(sample);
    world_unlock();
}

void sample_set_root(value *root, value content) {
    *root = content;
    if (is_young_block(content))
        barrier_remember(root);
}

bool sample_would_outlive_block(const Sample *sample) {
    return sample->source == SOURCE_CUSTOM && sample->block && memprof_outlives_block &&
           memprof_outlives_block(sample->block);
}

static inline void bury(Sample *sample) {
    sample->outlives_block = !sample->dropped && sample_would_outlive_block(sample);
    sample->block = 0;
    if (!sample->dropped && sample->consumer->died)
        sample->consumer->died(sample);
    let_go(sample);
}

void tracking_bury_unborn(Sample *first) {
    world_lock();
    for (Sample *next, *unborn = first; unborn; unborn = next) {
        next = unborn->next;
        bury(unborn);
    }
    world_unlock();
}

static inline __attribute__((always_inline)) Sample *fetch(const TrackedSamples *table,
                                                           size_t index) {
    const Tracked *ahead = &table->items[MIN(index + PREFETCH_SAMPLES, table->count - 1)];
    __builtin_prefetch(Hp_val(ahead->block));
    __builtin_prefetch(ahead->sample, 1);
    __builtin_prefetch((const char *)(ahead->sample + 1) - 1, 1);
    return table->items[index].sample;
}

void tracking_after_minor(void) {
    for (size_t i = 0; i < MIN(tracking.young.count, (size_t)PREFETCH_SAMPLES); i++)
        __builtin_prefetch(Hp_val(tracking.young.items[i].block));
    for (size_t i = 0; i < tracking.young.count; i++) {
        Sample *sample = fetch(&tracking.young, i);
        CAMLassert(is_young_block(sample->block));
        value moved = minor_survivor(sample->block);
        if (!moved || sample->dropped) {
            bury(sample);
            continue;
        }
        sample_track(sample, moved);
        if (sample->consumer->moved)
            sample->consumer->moved(sample);
        if (sample->consumer->promoted)
            sample->consumer->promoted(sample);
    }
    tracking.young.count = 0;
}

void tracking_after_marking(void) {
    size_t kept = 0;
    for (size_t i = 0; i < tracking.old.count; i++) {
        Sample *sample = fetch(&tracking.old, i);
        if (!sample->dropped && mark_is_kept(sample->block))
            tracking.old.items[kept++] = tracking.old.items[i];
        else
            bury(sample);
    }
    tracking.old.count = kept;
}

void tracking_scan_roots(RootVisitor *visit) {
    for (size_t i = 0; i < slabs.count; i++) {
        for (Sample *sample = slabs.items[i]; sample < slabs.items[i] + SLAB_SAMPLES; sample++) {
            if (Is_block(sample->profile)) {
                visit(&sample->profile);
                visit(&sample->data);
            }
        }
    }
}

void tracking_scan_weak(RootVisitor *visit) {
    for (size_t i = 0; i < tracking.old.count; i++) {
        Sample *sample = tracking.old.items[i].sample;
        visit(&sample->block);
        tracking.old.items[i].block = sample->block;
        if (!sample->dropped && sample->consumer->moved)
            sample->consumer->moved(sample);
    }
}

void sampling_each(const Consumer *consumer, void (*visit)(Sample *sample)) {
    CAMLassert(world_is_stopped());
    const TrackedSamples *tables[] = {&tracking.old, &tracking.young};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        for (size_t i = 0; i < tables[t]->count; i++) {
            Sample *sample = tables[t]->items[i].sample;
            if (!sample->dropped && (!consumer || sample->consumer == consumer))
                visit(sample);
        }
    }
}

Sample *sampling_adopt(Consumer *consumer, value block, uintnat count) {
    Sample *sample = sample_create(consumer, count, Wosize_val(block), SOURCE_NORMAL);
    sample->tag = Tag_val(block);
    sample_place(sample, block);
    return sample;
}

size_t sampling_bytes(void) {
    return slabs.count * SLAB_SAMPLES * sizeof(Sample) +
           (tracking.young.capacity + tracking.old.capacity) * sizeof(Tracked);
}

void sampling_forget(const Consumer *consumer) {
    sampling_each(consumer, sample_drop);
}
