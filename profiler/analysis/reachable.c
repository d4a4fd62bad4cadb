#include "profiler/analysis/reachable.h"

#include "profiler/analysis/kept.h"
#include "profiler/analysis/peaks.h"
#include "profiler/analysis/presumed.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_GROWTH 0.25 // of a site's new blocks; under this, its stock counts as steady
#define NEGLIGIBLE 0.05   // what may be added to a dropped structure before it must be gone

#define WIDEST_PAUSE 0.2 // of an interval's old bytes, between two of a site that is always at work
#define LEVEL 0.15       // how much a steady stock may vary, besides its sampling noise
enum { LEAST_STEADY_SAMPLES = 30, LEVEL_MARKINGS = 3, NEWEST_SAMPLES = 10, LEAST_CHANGES = 6 };

// What the site at hand did in one interval. Only old bytes count.
typedef struct {
    double born, found_dead;
    double credit;            // for picking a share of its samples
    double stock;             // what the marking at the end saw alive
    double last_birth, pause; // in old bytes of all sites since the start; the widest so far
    bool is_steady;           // each block that it keeps takes the place of an older one
    uint32_t doomed;          // the oldest that lasted and that this marking found dead, plus one
} Turnover;

// From the start of one marking to that of the next. The last ends with the trace.
typedef struct {
    Turnover site;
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
    double *old_before; // by position in `by_birth`: the old bytes born earlier
    Interval *intervals;
    uint32_t *next_doomed; // by position in `samples`: the rest of an interval's `doomed`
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
    if (interval > 0 && at[-1].site.born > 0)
        return 1 - at[-1].site.found_dead / at[-1].site.born;
    // A phase that no marking fell in cannot be told from garbage, so it counts.
    return at[1].site.born > 0 ? 0 : 1;
}

static bool takes_share(Turnover *site, double share) {
    site->credit += share < LEAST_GROWTH || site->is_steady ? 0 : share;
    if (site->credit < 0.5)
        return false;
    site->credit--;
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
            judge->intervals[interval_of_birth(judge->process, sample)].site.born += sample->bytes;
        if (!sample->survived)
            judge->intervals[sample->found_by].site.found_dead += sample->bytes;
    }
    return balance >= 0;
}

// Steady stocks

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

// The old bytes of all sites that were born in an interval, up to `clock`.
static double old_since_start(const Judge *judge, uint32_t interval, uint64_t clock) {
    uint64_t start = interval_start(judge->process, interval).clock;
    return judge->old_before[first_born_after(judge, clock)] -
           judge->old_before[first_born_after(judge, start)];
}

static void note_birth(Turnover *site, double position) {
    site->pause = MAX(site->pause, position - site->last_birth);
    site->last_birth = position;
}

// Whether the marking that ends an interval and the next ones saw about the same stock. What is
// left over when most of it has been dropped is level too, and does not count.
static bool is_level_from(const Judge *judge, uint32_t first) {
    const Process *process = judge->process;
    uint32_t end = MIN(first + LEVEL_MARKINGS, process->markings.count + process->walked_at_exit);
    double least = INFINITY;
    double most = 0;
    for (uint32_t i = first; i < end; i++) {
        least = MIN(least, judge->intervals[i].site.stock);
        most = MAX(most, judge->intervals[i].site.stock);
    }
    double noise = 3 * sqrt(most * process->sample_bytes);
    double before = first > 0 ? judge->intervals[first - 1].site.stock : 0;
    return end >= first + 2 && least > MAX(most, before) / 2 &&
           most - least <= most * LEVEL + noise;
}

// Whether, of the site's samples that were born in an interval, the dead lie scattered among the
// living, but not among the newest. A phase dies in one piece, and a filter spares no age.
static bool is_worn_away(const Process *process, uint32_t interval, const Sample *first,
                         const Sample *end) {
    uint32_t count = 0;
    uint32_t changes = 0;
    uint32_t newest_dead = 0;
    bool was_dead = false;
    for (const Sample *sample = end; sample-- > first;) {
        if (!sample->is_old || sample->is_carried || interval_of_birth(process, sample) != interval)
            continue;
        bool is_dead = !sample->survived && sample->found_by == interval;
        changes += is_dead != was_dead;
        newest_dead += is_dead && count < NEWEST_SAMPLES;
        was_dead = is_dead;
        count++;
    }
    return changes >= MAX(count / 10, (uint32_t)LEAST_CHANGES) && newest_dead <= NEWEST_SAMPLES / 5;
}

static void find_steady_intervals(Judge *judge, const Sample *first, const Sample *end) {
    const Process *process = judge->process;
    double stock = 0;
    for (const Sample *sample = first; sample < end; sample++) {
        uint32_t i = interval_of_birth(process, sample);
        if (sample->is_carried)
            stock += sample->bytes;
        else if (sample->is_old && !sample->died_exactly)
            note_birth(&judge->intervals[i].site, old_since_start(judge, i, sample->born_clock));
    }
    for (uint32_t i = 0; i <= process->markings.count; i++) {
        Turnover *site = &judge->intervals[i].site;
        site->stock = stock += site->born - site->found_dead;
    }
    for (uint32_t i = 0; i <= process->markings.count; i++) {
        Turnover *site = &judge->intervals[i].site;
        if (site->born == 0)
            continue;
        note_birth(site, old_since_start(judge, i, interval_end(process, i).clock));
        site->is_steady = site->pause <= site->last_birth * WIDEST_PAUSE &&
                          (growth_before(judge, i) < LEAST_GROWTH || is_level_from(judge, i) ||
                           is_worn_away(process, i, first, end));
    }
}

// As in a ring or a cache, the oldest block goes when a new one comes. So the stock stays whole
// between two markings, though most of its blocks are seen by neither.
static void replace_oldest(Judge *judge, Sample *first, Sample *end) {
    for (Sample *sample = end; sample-- > first;) {
        Turnover *site = &judge->intervals[sample->found_by].site;
        if (!sample->is_old || sample->is_fleeting || sample->survived || sample->died_exactly)
            continue;
        judge->next_doomed[sample - judge->samples] = site->doomed;
        site->doomed = (uint32_t)(sample - judge->samples) + 1;
        site->credit = 0;
    }
    for (const Sample *sample = first; sample < end; sample++) {
        Interval *interval = &judge->intervals[interval_of_birth(judge->process, sample)];
        Turnover *site = &interval->site;
        if (!site->is_steady || sample->is_fleeting || sample->is_carried)
            continue;
        site->credit += sample->bytes;
        while (site->doomed && site->credit > 0 && &judge->samples[site->doomed - 1] < sample) {
            Sample *oldest = &judge->samples[site->doomed - 1];
            site->doomed = judge->next_doomed[site->doomed - 1];
            site->credit -= oldest->bytes;
            interval->inherited -= oldest->bytes;
            oldest->was_replaced = true;
            oldest->lost_clock = MAX(oldest->lost_clock, sample->born_clock - 1);
            oldest->lost_time = MAX(oldest->lost_time, sample->born_time);
        }
    }
}

// Sites

// Decides which of a site's samples were garbage from the start.
static void sift_site(Judge *judge, Sample *first, Sample *end, bool mostly_old) {
    const Process *process = judge->process;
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
            !may_stay || !takes_share(&interval->site, growth_before(judge, sample->found_by));
        if (!sample->is_fleeting && !sample->survived)
            note_building(judge, first_building, sample);
    }
}

// Only a large site may cost a visit to every interval.
static void judge_site(Judge *judge, Sample *first, Sample *end) {
    const Process *process = judge->process;
    bool mostly_old = count_site(judge, first, end);
    bool is_large = end - first >= LEAST_STEADY_SAMPLES;
    if (is_large)
        find_steady_intervals(judge, first, end);
    sift_site(judge, first, end, mostly_old);
    if (is_large)
        replace_oldest(judge, first, end);
    for (uint32_t i = 0; is_large && i <= process->markings.count; i++)
        judge->intervals[i].site = (Turnover){0};
    for (const Sample *sample = first; !is_large && sample < end; sample++)
        judge->intervals[interval_of_birth(process, sample)].site =
            judge->intervals[sample->found_by].site = (Turnover){0};
}

// Drops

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
    return sample->is_old && !sample->was_replaced && drop.clock >= seen.clock ? drop : seen;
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

// Leaves in `by_birth` what is selected, and returns how many those are.
static uint32_t cut_to_selection(Judge *judge) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < judge->count; i++) {
        Sample *sample = judge->by_birth[i];
        if (sample->is_outside)
            continue;
        stop_at_window(judge->process, sample);
        judge->by_birth[count++] = sample;
    }
    return count;
}

// The whole run is judged before the selection is cut from it, so that no answer depends on the
// cut.
static void settle_process(Profile *profile, Process *process, Sample *samples, uint32_t count) {
    Judge judge = {.process = process, .samples = samples, .count = count};
    // One spare, for looking ahead from the last.
    judge.intervals = ARENA_ARRAY(&judge.arena, Interval, (size_t)process->markings.count + 2);
    judge.next_doomed = ARENA_ARRAY(&judge.arena, uint32_t, count);
    order_births(&judge);
    for (Sample *first = samples, *end = samples; first < samples + count; first = end) {
        while (end < samples + count && end->origin->maker == first->origin->maker)
            end++;
        judge_site(&judge, first, end);
    }
    time_drops(&judge);
    for (uint32_t i = 0; i < count; i++)
        set_loss(&judge, &samples[i]);
    peaks_find(profile, process, judge.by_birth, count);
    presumed_fill_in(judge.by_birth, count);
    if (options_select(profile->options)) {
        count = cut_to_selection(&judge);
        peaks_find(profile, process, judge.by_birth, count);
    }
    peaks_recount(profile, process, judge.by_birth, count);
    arena_free(&judge.arena);
}

static uint64_t process_and_site(const Sample *sample) {
    return (uint64_t)sample->origin->process->index << 32 | sample->origin->maker->id;
}

void reachable_settle(Profile *profile) {
    Kept *kept = profile->kept;
    bool is_needed = false;
    VEC_EACH (process, &profile->processes)
        is_needed |= (*process)->tells_garbage;
    if (!is_needed)
        return;
    kept_reweigh(profile->outside);
    kept_append(kept, profile->outside);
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
        if (!kept->samples[i].is_outside)
            kept->samples[count++] = kept->samples[i];
    kept->count = count;
}
