#include "profiler/analysis/findings.h"

#include "profiler/analysis/holders.h"
#include "profiler/analysis/scores.h"

#include <math.h>
#include <stdlib.h>

#define LAST_MOMENTS 0.98   // of the run
#define LEAST_STAKE 65536.0 // bytes; at a high rate, 30 samples alone are too little to matter
#define CHURN_DISCOUNT 100  // a byte that soon dies ranks as this much less than a byte held
#define FLEETING 0.05 // with less than this share of its bytes ever live, allocation is the measure
enum { LARGE_BLOCK = 1024, BRIEF_MICROSECONDS = 50000 };

// Bytes by the quarter of the run in which they were allocated.
typedef struct {
    Amount total;
    double quarters[4];
} Cohort;

// The sites that show one kind of fault under one holder. Together they may make a finding.
typedef struct {
    Finding finding;
    uint64_t samples;
    Cohort cohort; // of those that grow
} Cause;

typedef struct {
    Profile *profile;
    Arena arena;
    VEC(Cause) causes;
    Pairs numbers; // (kind, holder or site) to the index in `causes`
} Finder;

static Cause *join_cause(Finder *finder, SiteProfile *site, FindingKind kind, Amount stake) {
    const Retainer *holder = !site->retainer || kind == FINDING_CHURN ? NULL
                             : kind == FINDING_GROWING ? holders_structure(site->retainer)
                                                       : site->retainer->root;
    uint32_t number =
        pairs_number(&finder->numbers, kind * 2 + !holder, holder ? holder->id : site->index);
    if (number == finder->causes.count)
        VEC_PUSH(&finder->arena, &finder->causes, (Cause){{kind, .structure = holder}});
    Cause *cause = &finder->causes.items[number];
    VEC_PUSH(&finder->profile->arena, &cause->finding.sites, site);
    cause->finding.bytes += stake.bytes;
    cause->samples += stake.samples;
    return cause;
}

// Growth

// Where part of the run is unseen, so is part of its clock.
static double progress_at_birth(const Sample *sample) {
    const Process *process = sample->origin->process;
    if (process->is_dump || process->missing_files)
        return (double)sample->born_time / (double)MAX(process->duration, 1U);
    return sample_share(sample, sample->born_clock);
}

static void cohort_add(Cohort *cohort, const Sample *sample) {
    amount_add(&cohort->total, sample_whole(sample));
    cohort->quarters[MIN((int)(4 * progress_at_birth(sample)), 3)] += sample->bytes;
}

static bool cohort_grows(const Cohort *cohort) {
    double least = cohort->total.bytes / 10;
    return least > 0 && cohort->quarters[2] >= least && cohort->quarters[3] >= least;
}

// The clock stands still while a program idles, so the time must be near the end too.
static bool was_born_near_the_end(const Sample *sample) {
    uint64_t end = sample->origin->process->work_time;
    return progress_at_birth(sample) >= 0.9 &&
           sample->born_time + MAX(end / 3, (uint64_t)BRIEF_MICROSECONDS) >= end;
}

// What the site still had at the end. A local variable that grew until its function returned, in
// the last moments, counts too; but such samples die together with plain garbage, so the walks
// must have seen a good part of them held. What C code freed was no leak, however late that was.
static Cohort still_held(const SiteProfile *site) {
    Cohort survivors = {0};
    Cohort with_late = {0};
    double vouched = 0;
    bool grew_to_the_end = false;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        if (sample->survived)
            cohort_add(&survivors, sample);
        else if (sample_was_freed(sample) || sample->is_fleeting ||
                 sample_share(sample, sample->lost_clock) < LAST_MOMENTS)
            continue;
        cohort_add(&with_late, sample);
        grew_to_the_end |= was_born_near_the_end(sample);
        bool on_stack = sample->retainer && sample->retainer->root->kind != TRACE_STEP_GLOBAL;
        if (!sample->survived && (on_stack || !sample->origin->process->has_retainers))
            vouched += sample->bytes;
    }
    bool is_vouched = vouched >= (with_late.total.bytes - survivors.total.bytes) / 4;
    return is_vouched && grew_to_the_end ? with_late : survivors;
}

// The block that `block` replaced, if that was made well before. A library function that enlarges a
// buffer does so under whichever call finds it full, so they need only share their innermost site.
static const Sample *smaller_forerunner(const Profile *profile, const Sample *block) {
    const Sample *latest = NULL;
    for (const Sample *sample = profile->samples; sample < profile->samples + profile->sample_count;
         sample++) {
        double size = (double)sample->size / (double)block->size;
        if (sample->origin->site == block->origin->site &&
            sample->origin->process == block->origin->process && !sample->survived && size >= 0.2 &&
            size <= 0.75 && sample->born_clock < block->born_clock &&
            (!latest || sample->born_clock > latest->born_clock))
            latest = sample;
    }
    double birth = latest ? (double)latest->born_clock / (double)block->born_clock : 0;
    return birth >= 0.2 && birth <= 0.8 ? latest : NULL;
}

// A buffer or a vector that grows for the whole run is one block, and was last replaced in the
// second half.
static void find_growing_block(Finder *finder, SiteProfile *site) {
    const Profile *profile = finder->profile;
    const Sample *block = NULL;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++)
        if (sample->survived && (!block || sample->size > block->size))
            block = sample;
    if (!block || (double)block->size < site->most_live / 3 ||
        (double)block->size < profile->total[METRIC_PEAK].bytes / 20 ||
        progress_at_birth(block) < 0.45)
        return;
    const Sample *before = smaller_forerunner(profile, block);
    if (!before || !smaller_forerunner(profile, before))
        return;
    Amount stake = {.bytes = site->amounts[METRIC_END].bytes, .samples = block->samples};
    Finding *finding = &join_cause(finder, site, FINDING_GROWING, stake)->finding;
    finding->growing.block_size = (double)block->size;
    SiteProfile *other = before->origin->user_site;
    if (other->amounts[METRIC_END].samples == 0 && !finding_has_site(finding, other))
        VEC_PUSH(&finder->profile->arena, &finding->sites, other);
}

// A site with too few samples to show its own growth may still add to its holder's.
static void find_growing(Finder *finder, SiteProfile *site) {
    Cohort held = still_held(site);
    double late = held.quarters[2] + held.quarters[3];
    bool is_minor_part = site->retainer && held.total.samples < FINDING_MIN_SAMPLES && late > 0;
    if (held.total.bytes >= site->most_live / 2 && (cohort_grows(&held) || is_minor_part)) {
        Cause *cause = join_cause(finder, site, FINDING_GROWING, held.total);
        amount_add(&cause->cohort.total, held.total);
        for (size_t i = 0; i < COUNT_OF(held.quarters); i++)
            cause->cohort.quarters[i] += held.quarters[i];
    } else {
        find_growing_block(finder, site);
    }
}

// The other kinds

static void find_churn_or_peak(Finder *finder, SiteProfile *site) {
    Amount allocated = site->amounts[METRIC_ALLOCATED];
    Amount peak = site->amounts[METRIC_PEAK];
    if (site->most_live <= allocated.bytes / 5) {
        if (allocated.bytes >= finder->profile->total[METRIC_ALLOCATED].bytes / 10)
            join_cause(finder, site, FINDING_CHURN, allocated);
    } else if (peak.samples && site->amounts[METRIC_END].bytes <= peak.bytes / 10 &&
               !(site->findings & 1U << FINDING_GROWING)) {
        join_cause(finder, site, FINDING_PEAK, peak);
    }
}

static void find_never_read(Finder *finder, SiteProfile *site) {
    Amount allocated = site->amounts[METRIC_ALLOCATED];
    double bytes = site->access.never_read_bytes;
    if (bytes >= 0.9 * allocated.bytes && allocated.samples >= FINDING_MIN_SAMPLES)
        join_cause(finder, site, FINDING_NEVER_READ,
                   (Amount){.bytes = bytes, .samples = allocated.samples});
}

static void find_oversized(Finder *finder, SiteProfile *site) {
    Amount large = {0};
    double used = 0;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        if (!sample_is_tracked(sample) || sample->size < LARGE_BLOCK || !sample->access.reads)
            continue;
        amount_add(&large, sample_whole(sample));
        used += sample->bytes * sample_coverage(sample);
    }
    if (large.samples < FINDING_MIN_SAMPLES ||
        large.bytes < site->amounts[METRIC_ALLOCATED].bytes / 2 || used > large.bytes / 4)
        return;
    Amount empty = {.bytes = large.bytes - used, .samples = large.samples};
    Finding *finding = &join_cause(finder, site, FINDING_OVERSIZED, empty)->finding;
    if (empty.bytes >= finding->bytes / 2) {
        finding->oversized.size = large.bytes / large.blocks;
        finding->oversized.used = used / large.blocks;
    }
}

static void find_kept_past_last_use(Finder *finder, SiteProfile *site) {
    Amount idle = {0};
    double shares = 0;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        uint64_t last_use = MIN(sample_last_use(sample), sample->lost_clock);
        double share = sample_share(sample, sample->lost_clock - last_use);
        // A sample that no walk ever reached may be garbage that waited for the collector.
        bool was_held = sample->retainer || !sample->origin->process->has_retainers;
        if (!sample_is_tracked(sample) || !sample->access.reads || share < 0.5 || !was_held)
            continue;
        amount_add(&idle, sample_whole(sample));
        shares += sample->bytes * share;
    }
    if (idle.samples < FINDING_MIN_SAMPLES || idle.bytes < 0.75 * site->most_live)
        return;
    Finding *finding = &join_cause(finder, site, FINDING_KEPT_PAST_LAST_USE, idle)->finding;
    finding->idle_share += (shares - idle.bytes * finding->idle_share) / finding->bytes;
}

// From causes to findings

static bool is_enough(const Profile *profile, const Cause *cause) {
    const Finding *finding = &cause->finding;
    double peak = profile->total[METRIC_PEAK].bytes;
    if (cause->samples < FINDING_MIN_SAMPLES || finding->bytes < LEAST_STAKE)
        return false;
    if (finding->kind == FINDING_GROWING)
        return finding->bytes >= peak / 20 &&
               (cohort_grows(&cause->cohort) || finding->growing.block_size > 0);
    if (finding->kind == FINDING_PEAK)
        return finding->bytes >= peak / 4;
    if (finding->kind == FINDING_KEPT_PAST_LAST_USE)
        return finding->bytes >= peak / 20;
    return finding->amounts[METRIC_ALLOCATED].bytes >=
               profile->total[METRIC_ALLOCATED].bytes / 50 ||
           finding->most_live >= peak / 20;
}

static Metric best_metric(const Finding *finding) {
    const Amount *amounts = finding->amounts;
    if (finding->kind == FINDING_GROWING)
        return amounts[METRIC_END].bytes >= finding->bytes / 2 ? METRIC_END : METRIC_PEAK;
    if (finding->kind == FINDING_PEAK)
        return METRIC_PEAK;
    if (finding->kind == FINDING_CHURN ||
        finding->most_live <= amounts[METRIC_ALLOCATED].bytes * FLEETING)
        return METRIC_ALLOCATED;
    if (amounts[METRIC_END].bytes >= finding->most_live / 2)
        return METRIC_END;
    return amounts[METRIC_PEAK].bytes >= finding->most_live / 2 ? METRIC_PEAK : METRIC_ALLOCATED;
}

static int by_falling_size(const void *left, const void *right, void *metric) {
    const SiteProfile *a = *(SiteProfile *const *)left;
    const SiteProfile *b = *(SiteProfile *const *)right;
    double difference = b->amounts[*(Metric *)metric].bytes - a->amounts[*(Metric *)metric].bytes;
    return difference != 0 ? (difference > 0) - (difference < 0) : (int)a->index - (int)b->index;
}

static void describe_growth(Finding *finding, const Cohort *cohort) {
    if (cohort_grows(cohort) && cohort->total.bytes >= finding->bytes / 2)
        finding->growing.block_size = 0;
    finding->growing.per_quarter = (cohort->quarters[2] + cohort->quarters[3]) / 2;
    finding->growing.freed = MAX(finding->amounts[METRIC_ALLOCATED].bytes - finding->bytes, 0);
}

static void conclude(Profile *profile, Cause *cause) {
    Finding *finding = &cause->finding;
    VEC_EACH (site, &finding->sites) {
        finding->most_live += (*site)->most_live;
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            amount_add(&finding->amounts[metric], (*site)->amounts[metric]);
    }
    if (!is_enough(profile, cause))
        return;
    finding->metric = best_metric(finding);
    qsort_r(finding->sites.items, finding->sites.count, sizeof(SiteProfile *), by_falling_size,
            &finding->metric);
    finding->site = finding->sites.items[0];
    VEC_EACH (site, &finding->sites)
        (*site)->findings |= 1U << finding->kind;
    if (finding->kind == FINDING_GROWING)
        describe_growth(finding, &cause->cohort);
    if (finding->kind != FINDING_CHURN)
        holders_list_roots(profile, finding);
    const Retainer *structure = finding->structure;
    if (structure && finding->metric == METRIC_END && structure->walk == profile->final_walk)
        finding->retained_bytes = (double)structure->retained_bytes;
    VEC_PUSH(&profile->arena, &profile->findings, *finding);
}

static void conclude_all(Finder *finder) {
    VEC_EACH (cause, &finder->causes)
        conclude(finder->profile, cause);
    finder->causes.count = 0;
    pairs_free(&finder->numbers);
}

static int by_rank(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return a->site != b->site ? (int)a->site->index - (int)b->site->index
                              : (int)a->kind - (int)b->kind;
}

// However much is allocated and soon dead, a leak comes before it.
static void rank_findings(Profile *profile) {
    double least_leak = INFINITY;
    VEC_EACH (finding, &profile->findings) {
        // What a growing site holds is that finding's stake, and not its churn's.
        bool is_explained =
            finding->kind == FINDING_CHURN && finding->site->findings & 1U << FINDING_GROWING;
        finding->rank = is_explained ? 0 : MIN(finding->bytes, finding->most_live);
        if (finding->kind == FINDING_GROWING)
            least_leak = MIN(least_leak, finding->rank);
    }
    VEC_EACH (finding, &profile->findings) {
        double rank = MAX(finding->rank, finding->bytes / CHURN_DISCOUNT);
        if (finding->metric == METRIC_ALLOCATED)
            finding->rank = rank < least_leak ? rank : least_leak * (1 - 1 / log2(rank + 4));
    }
    if (profile->findings.count)
        qsort(profile->findings.items, profile->findings.count, sizeof(Finding), by_rank);
}

void findings_compute(Profile *profile) {
    if (profile->is_other_ocaml)
        return;
    Finder finder = {profile};
    VEC_EACH (site, &profile->user_sites)
        find_growing(&finder, *site);
    conclude_all(&finder);
    VEC_EACH (site, &profile->user_sites) {
        if (!profile->is_dump)
            find_churn_or_peak(&finder, *site);
        if ((*site)->access.bytes == 0)
            continue;
        find_never_read(&finder, *site);
        find_oversized(&finder, *site);
        find_kept_past_last_use(&finder, *site);
    }
    conclude_all(&finder);
    rank_findings(profile);
    arena_free(&finder.arena);
}

Metric findings_lead_metric(const Profile *profile) {
    const Amount *total = profile->total;
    const Finding *first = profile->findings.count ? profile->findings.items : NULL;
    // Whoever attaches wants to know of the heap that is there, more than of a moment's churn.
    if (profile->is_dump || (profile->processes.items[0]->was_attached &&
                             (!first || first->metric == METRIC_ALLOCATED)))
        return METRIC_END;
    if (first)
        return first->metric;
    if (total[METRIC_PEAK].samples < FINDING_MIN_SAMPLES ||
        total[METRIC_PEAK].bytes < total[METRIC_ALLOCATED].bytes * FLEETING)
        return METRIC_ALLOCATED;
    return total[METRIC_END].bytes >= total[METRIC_PEAK].bytes / 2 ? METRIC_END : METRIC_PEAK;
}

bool finding_has_site(const Finding *finding, const SiteProfile *site) {
    VEC_EACH (own, &finding->sites)
        if (*own == site)
            return true;
    return false;
}
