#include "profiler/analysis/presumed.h"

#include "common/base/hash.h"
#include "common/base/map.h"

// The samples of one call that a walk saw, and that are live at the peak.
typedef struct {
    VEC(const Sample *) samples;
    uint32_t next;
} Models;

// Origins may also differ by the rest of their stacks, which in a recursion are all different.
static uint64_t call_of(const Origin *origin) {
    const Frame *frames[] = {origin->maker, origin->callee, origin->callers[0], origin->callers[1]};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        hash = hash_add(hash, frames[i] ? frames[i]->id + 1 : 0);
    return hash;
}

typedef enum { SIDE_NEITHER, SIDE_BEFORE, SIDE_AFTER } Side;

// Of the last walk before the peak, for a block of the heap that is live at the peak.
static Side side_of(const Sample *sample) {
    const Process *process = sample->origin->process;
    if (sample->died_exactly || !sample_counts_in(sample, METRIC_PEAK))
        return SIDE_NEITHER;
    for (uint32_t i = process->walks.count; i-- > 0;)
        if (process->walks.items[i].clock < process->peak_clock)
            return sample->born_clock <= process->walks.items[i].clock ? SIDE_BEFORE : SIDE_AFTER;
    return SIDE_NEITHER;
}

void presumed_fill_in(Sample *const *by_birth, uint32_t count) {
    Arena arena = {0};
    Map by_call = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Sample *sample = by_birth[i];
        if (!sample->retainer || side_of(sample) != SIDE_BEFORE)
            continue;
        Models *models = map_get_int(&by_call, call_of(sample->origin));
        if (!models)
            map_put_int(&arena, &by_call, call_of(sample->origin),
                        models = ARENA_NEW(&arena, Models));
        VEC_PUSH(&arena, &models->samples, sample);
    }
    for (uint32_t i = 0; i < count; i++) {
        Sample *sample = by_birth[i];
        Models *models = map_get_int(&by_call, call_of(sample->origin));
        if (sample->retainer || !models || side_of(sample) != SIDE_AFTER)
            continue;
        const Sample *model = models->samples.items[models->next++ % models->samples.count];
        sample->retainer = model->retainer;
        sample->other_roots = model->other_roots;
    }
    arena_free(&arena);
}
