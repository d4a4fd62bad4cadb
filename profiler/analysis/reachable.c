#include "profiler/analysis/reachable.h"

#include "profiler/analysis/kept.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_GROWTH 0.25 // of a site's new blocks; under this, its stock counts as steady
#define NEGLIGIBLE 0.05   // what may be added to a dropped structure before it must be gone

// From the start of one marking to that of the next. The last ends with the trace.
typedef struct {
    double born, found_dead; // old bytes of the site at hand
    double credit;           // for picking a share of its samples
    // Of all sites, among the samples that the marking at its end found dead:
    double built, inherited; // bytes born in it and taken to have stayed; bytes from before it
    Moment drop;             // when the program let go of them
} Interval;

// What one site built in one interval.
typedef struct {
    uint32_t interval;
    double bytes;
    uint64_t last_birth;
} Building;

typedef struct {
    Process *process;
    Arena arena;
    Sample *samples; // the process's, by site and then by birth
    uint32_t count;
    Sample **by_birth;
    uint32_t lasting_count; // from find_peaks on, `by_birth` has only these: the ones ever live
    double *old_before;     // by position in `by_birth`: the old bytes born earlier
    Interval *intervals;
    VEC(Building) buildings;
} Judge;

// The marking or the end of the trace that closes an interval.
static Moment interval_end(const Process *process, uint32_t interval) {
    return interval < process->markings.count ? process->markings.items[interval]
                                              : (Moment){process->read.clock, process->read.time};
}

static Moment interval_start(const Process *process, uint32_t interval) {
    return interval ? process->markings.items[interval - 1] : (Moment){0};
}

static uint32_t interval_of_birth(const Process *process, const Sample *sample) {
    uint32_t low = 0;
    for (uint32_t high = process->markings.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (process->markings.items[middle].clock < sample->born_clock)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Whether a marking or a walk has seen it reachable.
static bool was_seen(const Process *process, const Sample *sample) {
    return sample->is_carried || sample->retainer ||
           sample->born_clock <= interval_start(process, sample->found_by).clock;
}

// The share of the site's new blocks that added to its stock in the interval before.
static double growth_before(const Judge *judge, uint32_t interval) {
    const Interval *at = &judge->intervals[interval];
    if (interval > 0 && at[-1].born > 0)
        return 1 - at[-1].found_dead / at[-1].born;
    // A phase that no marking fell in cannot be told from garbage, so it counts.
    return at[1].born > 0 ? 0 : 1;
}

static bool takes_share(Interval *interval, double share) {
    interval->credit += share < LEAST_GROWTH ? 0 : share;
    if (interval->credit < 0.5)
        return false;
    interval->credit--;
    return true;
}

static void note_building(Judge *judge, uint32_t first_of_site, const Sample *sample) {
    judge->intervals[sample->found_by].built += sample->bytes;
    if (judge->buildings.count == first_of_site ||
        VEC_LAST(&judge->buildings).interval != sample->found_by)
        VEC_PUSH(&judge->arena, &judge->buildings, (Building){sample->found_by});
    VEC_LAST(&judge->buildings).bytes += sample->bytes;
    VEC_LAST(&judge->buildings).last_birth = sample->born_clock;
}

// Returns whether most of the site's bytes outlive the minor heap.
static bool count_site(Judge *judge, const Sample *first, const Sample *end) {
    double balance = 0;
    for (const Sample *sample = first; sample < end; sample++) {
        balance += sample->is_old ? sample->bytes : sample->survived ? 0 : -sample->bytes;
        if (!sample->is_old || sample->died_exactly)
            continue;
        if (!sample->is_carried)
            judge->intervals[interval_of_birth(judge->process, sample)].born += sample->bytes;
        if (!sample->survived)
            judge->intervals[sample->found_by].found_dead += sample->bytes;
    }
    return balance >= 0;
}

// Decides which of a site's samples were garbage from the start.
static void sift_site(Judge *judge, Sample *first, Sample *end) {
    const Process *process = judge->process;
    bool mostly_old = count_site(judge, first, end);
    uint32_t first_building = judge->buildings.count;
    for (Sample *sample = first; sample < end; sample++) {
        Interval *interval = &judge->intervals[sample->found_by];
        if (sample->died_exactly || (sample->survived && process->walked_at_exit))
            continue;
        if (was_seen(process, sample)) {
            interval->inherited += sample->is_old && !sample->survived ? sample->bytes : 0;
            continue;
        }
        bool may_stay = sample->is_old || (sample->survived && mostly_old);
        sample->is_fleeting =
            !may_stay || !takes_share(interval, growth_before(judge, sample->found_by));
        if (!sample->is_fleeting && !sample->survived)
            note_building(judge, first_building, sample);
    }
    for (const Sample *sample = first; sample < end; sample++) {
        Interval *touched[] = {&judge->intervals[interval_of_birth(process, sample)],
                               &judge->intervals[sample->found_by]};
        for (size_t i = 0; i < COUNT_OF(touched); i++)
            touched[i]->born = touched[i]->found_dead = touched[i]->credit = 0;
    }
}

// The position in `by_birth` of the first sample born after `clock`.
static uint32_t first_born_after(const Judge *judge, uint64_t clock) {
    uint32_t low = 0;
    for (uint32_t high = judge->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (judge->by_birth[middle]->born_clock <= clock)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// When `bytes` that were reachable at `clock`, and dead at `limit`, were dropped. Nothing tells,
// so they stay until other old blocks come in numbers that would make the peak wrong.
static Moment moment_of_drop(const Judge *judge, uint64_t clock, double bytes, Moment limit) {
    uint32_t low = first_born_after(judge, clock);
    double enough = judge->old_before[low] + bytes * NEGLIGIBLE;
    for (uint32_t high = judge->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (judge->old_before[middle + 1] <= enough)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == judge->count || judge->by_birth[low]->born_clock > limit.clock)
        return limit;
    return (Moment){judge->by_birth[low]->born_clock - 1, judge->by_birth[low]->born_time};
}

// What dies in one interval is taken to go together, once the large builders have finished.
static void time_drops(Judge *judge) {
    const Process *process = judge->process;
    for (uint32_t i = 0; i <= process->markings.count; i++)
        judge->intervals[i].drop = interval_start(process, i);
    VEC_EACH (building, &judge->buildings) {
        Interval *interval = &judge->intervals[building->interval];
        if (building->bytes >= (interval->built + interval->inherited) * NEGLIGIBLE)
            interval->drop.clock = MAX(interval->drop.clock, building->last_birth);
    }
    for (uint32_t i = 0; i <= process->markings.count; i++) {
        Interval *interval = &judge->intervals[i];
        if (interval->built + interval->inherited > 0)
            interval->drop =
                moment_of_drop(judge, interval->drop.clock, interval->built + interval->inherited,
                               interval_end(process, i));
    }
}

static Moment moment_of_loss(const Judge *judge, Sample *sample) {
    Moment collected = {sample->died_clock, sample->died_time};
    Moment born = {sample->born_clock, sample->born_time};
    if (sample->died_exactly || (sample->survived && !sample->is_fleeting))
        return collected;
    // A block is reachable as it is made, which shows if it is large enough to stand for itself.
    if (sample->is_fleeting && sample->is_old && sample->bytes <= 2 * (double)sample->size) {
        sample->is_fleeting = false;
        Moment limit = interval_end(judge->process, sample->found_by);
        return moment_of_drop(judge, born.clock, sample->bytes, limit);
    }
    if (sample->is_fleeting)
        return born;
    Moment seen = {sample->lost_clock, sample->lost_time};
    Moment drop = judge->intervals[sample->found_by].drop;
    return sample->is_old && drop.clock >= seen.clock ? drop : seen;
}

static void set_loss(const Judge *judge, Sample *sample) {
    bool was_fleeting = sample->is_fleeting;
    Moment lost = moment_of_loss(judge, sample);
    sample->lost_clock = MIN(MAX(lost.clock, sample->born_clock), sample->died_clock);
    sample->lost_time = MAX(MIN(lost.time, sample->died_time), sample->born_time);
    sample->survived &= !was_fleeting;
}

static int by_birth(const void *left, const void *right) {
    const Sample *a = *(Sample *const *)left;
    const Sample *b = *(Sample *const *)right;
    return (a->born_clock > b->born_clock) - (a->born_clock < b->born_clock);
}

static int by_loss(const void *left, const void *right) {
    const Sample *a = *(Sample *const *)left;
    const Sample *b = *(Sample *const *)right;
    return (a->lost_clock > b->lost_clock) - (a->lost_clock < b->lost_clock);
}

static void order_births(Judge *judge) {
    judge->by_birth = ARENA_ARRAY(&judge->arena, Sample *, judge->count);
    judge->old_before = ARENA_ARRAY(&judge->arena, double, (size_t)judge->count + 1);
    for (uint32_t i = 0; i < judge->count; i++)
        judge->by_birth[i] = &judge->samples[i];
    qsort(judge->by_birth, judge->count, sizeof(Sample *), by_birth);
    for (uint32_t i = 0; i < judge->count; i++) {
        const Sample *sample = judge->by_birth[i];
        judge->old_before[i + 1] = judge->old_before[i] + (sample->is_old ? sample->bytes : 0);
    }
}

// With --to, what was still reachable then is what is live at the end.
static void stop_at_window(const Process *process, Sample *sample) {
    if (process->duration >= process->read.time)
        return;
    sample->survived |= sample->lost_time > process->duration;
    sample->lost_clock = MIN(sample->lost_clock, process->clock);
    sample->lost_time = MIN(sample->lost_time, process->duration);
    sample->died_clock = MIN(sample->died_clock, process->clock);
    sample->died_time = MIN(sample->died_time, process->duration);
}

static void find_peaks(Judge *judge) {
    Process *process = judge->process;
    Sample **losses = ARENA_ARRAY(&judge->arena, Sample *, judge->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < judge->count; i++)
        if (!judge->by_birth[i]->is_fleeting && !judge->by_birth[i]->is_later)
            judge->by_birth[count++] = judge->by_birth[i];
    judge->lasting_count = count;
    memcpy(losses, judge->by_birth, count * sizeof(Sample *));
    qsort(losses, count, sizeof(Sample *), by_loss);
    double live = 0;
    double peak = 0;
    process->peak_clock = process->peak_time = 0;
    for (uint32_t i = 0, lost = 0; i < count; i++) {
        const Sample *sample = judge->by_birth[i];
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
static void lengthen_instants(Judge *judge) {
    const Process *process = judge->process;
    Sample *largest = NULL;
    for (Sample **each = judge->by_birth; each < judge->by_birth + judge->lasting_count; each++) {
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

static void add_to_origin(const Sample *sample, Metric metric) {
    Origin *origin = (Origin *)sample->origin;
    Amount amount = sample_amount(sample, metric);
    double weight = amount.bytes / origin->process->sample_bytes;
    origin->counts[metric].samples += (uint64_t)llround(weight);
    origin->counts[metric].blocks += amount.blocks;
    origin->thinning_variance[metric - METRIC_PEAK] +=
        MAX(weight / (double)sample->samples - 1, 0) * amount.bytes * origin->process->sample_bytes;
}

static void recount(Profile *profile, const Judge *judge) {
    Process *process = judge->process;
    Metric last = process->end_is_exact ? METRIC_PEAK : METRIC_END;
    VEC_EACH (origin, &profile->origins) {
        if ((*origin)->process != process)
            continue;
        for (Metric metric = METRIC_PEAK; metric <= last; metric++)
            (*origin)->counts[metric] = (Count){0};
        site_close_process((*origin)->user_site, 1);
    }
    for (const Sample *sample = judge->samples; sample < judge->samples + judge->count; sample++) {
        if (sample->is_later)
            continue;
        for (Metric metric = METRIC_PEAK; metric <= last; metric++)
            add_to_origin(sample, metric);
        if (sample->born_clock <= process->peak_clock &&
            sample->died_clock >= process->peak_clock && !sample_counts_in(sample, METRIC_PEAK))
            amount_add(&profile->garbage_at_peak, sample_whole(sample));
    }
}

static void settle_process(Profile *profile, Process *process, Sample *samples, uint32_t count) {
    Judge judge = {.process = process, .samples = samples, .count = count};
    // One spare, for looking ahead from the last.
    judge.intervals = ARENA_ARRAY(&judge.arena, Interval, (size_t)process->markings.count + 2);
    order_births(&judge);
    for (Sample *first = samples, *end = samples; first < samples + count; first = end) {
        while (end < samples + count && end->origin->user_site == first->origin->user_site)
            end++;
        sift_site(&judge, first, end);
    }
    time_drops(&judge);
    for (uint32_t i = 0; i < count; i++)
        set_loss(&judge, &samples[i]);
    for (uint32_t i = 0; i < count; i++)
        if (!samples[i].is_later)
            stop_at_window(process, &samples[i]);
    find_peaks(&judge);
    lengthen_instants(&judge);
    recount(profile, &judge);
    arena_free(&judge.arena);
}

static uint64_t process_and_site(const Sample *sample) {
    return (uint64_t)sample->origin->process->index << 32 | sample->origin->user_site->frame->id;
}

void reachable_settle(Profile *profile) {
    Kept *kept = profile->kept;
    bool is_needed = false;
    VEC_EACH (process, &profile->processes)
        is_needed |= (*process)->tells_garbage;
    if (!is_needed)
        return;
    kept_sort(kept, process_and_site);
    uint32_t end = 0;
    VEC_EACH (process, &profile->processes) {
        uint32_t first = end;
        while (end < kept->count && kept->samples[end].origin->process == *process)
            end++;
        if ((*process)->tells_garbage)
            settle_process(profile, *process, kept->samples + first, end - first);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < kept->count; i++)
        if (!kept->samples[i].is_later)
            kept->samples[count++] = kept->samples[i];
    kept->count = count;
}
