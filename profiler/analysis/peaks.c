#include "profiler/analysis/peaks.h"

#include <math.h>
#include <stdlib.h>

static int by_loss(const void *left, const void *right) {
    const Sample *a = *(Sample *const *)left;
    const Sample *b = *(Sample *const *)right;
    return (a->lost_clock > b->lost_clock) - (a->lost_clock < b->lost_clock);
}

static void sweep_lives(Arena *arena, Process *process, Sample **lasting, uint32_t count) {
    Sample **losses = arena_copy(arena, lasting, count * sizeof(Sample *));
    qsort(losses, count, sizeof(Sample *), by_loss);
    double live = 0;
    double peak = 0;
    process->peak_clock = process->peak_time = 0;
    for (uint32_t i = 0, lost = 0; i < count; i++) {
        const Sample *sample = lasting[i];
        for (; losses[lost]->lost_clock < sample->born_clock; lost++) {
            live -= losses[lost]->bytes;
            losses[lost]->origin->user_site->live -= losses[lost]->bytes;
        }
        SiteProfile *site = sample->origin->user_site;
        site->live += sample->bytes;
        site->most_live_here = MAX(site->most_live_here, site->live);
        live += sample->bytes;
        if (live > peak + 0.5) {
            peak = live;
            process->peak_clock = sample->born_clock;
            process->peak_time = sample->born_time;
        }
    }
}

// Samples in quick succession share a time, so a life may seem to have no length. Those at the peak
// get a microsecond, as does the largest of any other time, so that a timeline shows them.
static void lengthen_instants(const Process *process, Sample **lasting, uint32_t count) {
    Sample *largest = NULL;
    for (Sample **each = lasting; each < lasting + count; each++) {
        Sample *sample = *each;
        if (sample->lost_time > sample->born_time || sample->survived)
            continue;
        if (sample->born_time == process->peak_time) {
            sample->lost_time += sample_counts_in(sample, METRIC_PEAK);
            continue;
        }
        bool has_rival = largest && largest->born_time == sample->born_time;
        if (has_rival && largest->bytes >= sample->bytes)
            continue;
        if (has_rival)
            largest->lost_time--;
        sample->lost_time++;
        largest = sample;
    }
}

void peaks_find(Profile *profile, Process *process, Sample *const *by_birth, uint32_t count) {
    VEC_EACH (origin, &profile->origins)
        if ((*origin)->process == process)
            site_close_process((*origin)->user_site, 0);
    Arena arena = {0};
    Sample **lasting = ARENA_ARRAY(&arena, Sample *, count);
    uint32_t lasting_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!by_birth[i]->is_fleeting)
            lasting[lasting_count++] = by_birth[i];
    sweep_lives(&arena, process, lasting, lasting_count);
    lengthen_instants(process, lasting, lasting_count);
    arena_free(&arena);
}

static void add_to_origin(const Sample *sample, Metric metric) {
    Origin *origin = (Origin *)sample->origin;
    Amount amount = sample_amount(sample, metric);
    double weight = amount.bytes / origin->process->sample_bytes;
    origin->counts[metric].samples += (uint64_t)llround(weight);
    origin->counts[metric].blocks += amount.blocks;
    origin->thinning_variance[metric - METRIC_PEAK] +=
        MAX(weight / (double)sample->samples - 1, 0) * amount.bytes * origin->process->sample_bytes;
}

void peaks_recount(Profile *profile, const Process *process, Sample *const *samples,
                   uint32_t count) {
    Metric last = process->end_is_exact ? METRIC_PEAK : METRIC_END;
    VEC_EACH (origin, &profile->origins) {
        if ((*origin)->process != process)
            continue;
        for (Metric metric = METRIC_PEAK; metric <= last; metric++)
            (*origin)->counts[metric] = (Count){0};
        site_close_process((*origin)->user_site, 1);
    }
    for (uint32_t i = 0; i < count; i++) {
        const Sample *sample = samples[i];
        for (Metric metric = METRIC_PEAK; metric <= last; metric++)
            add_to_origin(sample, metric);
        if (sample->born_clock <= process->peak_clock &&
            sample->died_clock >= process->peak_clock && !sample_counts_in(sample, METRIC_PEAK))
            amount_add(&profile->garbage_at_peak, sample_whole(sample));
    }
}
