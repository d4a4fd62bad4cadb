#include "profiler/analysis/findings.h"

#include "profiler/analysis/native.h"
#include "profiler/analysis/scores.h"

#include <stdlib.h>

#define LAST_MOMENTS 0.98   // of the run
#define LEAST_STAKE 65536.0 // bytes; at a high rate, 30 samples alone are too little to matter
#define CHURN_DISCOUNT 100  // a byte that soon dies ranks as this much less than a byte held
#define FLEETING 0.05 // with less than this share of its bytes ever live, allocation is the measure
enum { LARGE_BLOCK = 1024 };

// Bytes by the quarter of the run in which they were allocated.
typedef struct {
    Amount total;
    double quarters[4];
} Cohort;

static void cohort_add(Cohort *cohort, const Sample *sample) {
    amount_add(&cohort->total, sample_amount(sample, METRIC_ALLOCATED));
    cohort->quarters[MIN((int)(4 * sample_share(sample, sample->born_clock)), 3)] += sample->bytes;
}

// What the site still had at the end. What a local variable held until its function returned, in
// the last moments, counts too; but such samples die together with plain garbage, so the walks
// must have seen a good part of them held.
static Cohort still_held(const SiteProfile *site) {
    Cohort survivors = {0};
    Cohort with_late = {0};
    double vouched = 0;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        if (sample->survived)
            cohort_add(&survivors, sample);
        // What C code freed was no leak, however late that was.
        bool was_freed =
            !sample->survived &&
            (sample->origin->process->status.info.flags & TRACE_MALLOC_ONLY ||
             type_is_malloc(sample->origin->type) || type_is_mapping(sample->origin->type));
        if (was_freed || sample_share(sample, sample->died_clock) < LAST_MOMENTS)
            continue;
        cohort_add(&with_late, sample);
        bool on_stack = sample->retainer && sample->retainer->root->kind != TRACE_STEP_GLOBAL;
        if (!sample->survived && (on_stack || !sample->origin->process->has_retainers))
            vouched += sample->bytes;
    }
    return vouched >= (with_late.total.bytes - survivors.total.bytes) / 4 ? with_late : survivors;
}

static Metric best_metric(const SiteProfile *site) {
    if (site->most_live <= site->amounts[METRIC_ALLOCATED].bytes * FLEETING)
        return METRIC_ALLOCATED;
    if (site->amounts[METRIC_END].bytes >= site->most_live / 2)
        return METRIC_END;
    return site->amounts[METRIC_PEAK].bytes >= site->most_live / 2 ? METRIC_PEAK : METRIC_ALLOCATED;
}

static void add(Profile *profile, SiteProfile *site, Finding finding, uint64_t samples) {
    if (samples < FINDING_MIN_SAMPLES || finding.bytes < LEAST_STAKE)
        return;
    finding.site = site;
    // What a growing site holds is that finding's stake, and not its churn's.
    bool is_explained = finding.kind == FINDING_CHURN && site->findings & 1U << FINDING_GROWING;
    finding.rank =
        MAX(is_explained ? 0 : MIN(finding.bytes, site->most_live), finding.bytes / CHURN_DISCOUNT);
    site->findings |= 1U << finding.kind;
    VEC_PUSH(&profile->arena, &profile->findings, finding);
}

static void find_growing(Profile *profile, SiteProfile *site) {
    Cohort held = still_held(site);
    double bytes = held.total.bytes;
    if (bytes < site->most_live / 2 || bytes < profile->total[METRIC_PEAK].bytes / 20 ||
        held.quarters[2] < bytes / 10 || held.quarters[3] < bytes / 10)
        return;
    Finding finding = {FINDING_GROWING, .bytes = bytes};
    finding.metric = site->amounts[METRIC_END].bytes >= bytes / 2 ? METRIC_END : METRIC_PEAK;
    finding.growing.per_quarter = (held.quarters[2] + held.quarters[3]) / 2;
    finding.growing.freed = MAX(site->amounts[METRIC_ALLOCATED].bytes - bytes, 0);
    add(profile, site, finding, held.total.samples);
}

// The latest block of the site that `block` may have replaced, well before.
static const Sample *smaller_forerunner(const SiteProfile *site, const Sample *block) {
    for (const Sample *sample = block; sample-- > site->samples;) {
        double size = (double)sample->size / (double)block->size;
        double birth = (double)sample->born_clock / (double)block->born_clock;
        if (sample->origin->process == block->origin->process && !sample->survived && size >= 0.2 &&
            size <= 0.75 && birth >= 0.2 && birth <= 0.8)
            return sample;
    }
    return NULL;
}

// A buffer or a vector that grows for the whole run is one block, and was last replaced in the
// second half.
static void find_growing_block(Profile *profile, SiteProfile *site) {
    const Sample *largest = NULL;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++)
        if (sample->survived && (!largest || sample->size > largest->size))
            largest = sample;
    if (!largest || (double)largest->size < site->most_live / 3 ||
        (double)largest->size < profile->total[METRIC_PEAK].bytes / 20 ||
        sample_share(largest, largest->born_clock) < 0.45)
        return;
    const Sample *before = smaller_forerunner(site, largest);
    if (!before || !smaller_forerunner(site, before))
        return;
    Finding finding = {FINDING_GROWING, .metric = METRIC_END,
                       .bytes = site->amounts[METRIC_END].bytes};
    finding.growing.block_size = (double)largest->size;
    add(profile, site, finding, largest->samples);
}

static void find_churn_or_peak(Profile *profile, SiteProfile *site) {
    Amount allocated = site->amounts[METRIC_ALLOCATED];
    Amount peak = site->amounts[METRIC_PEAK];
    if (site->most_live <= allocated.bytes / 5) {
        if (allocated.bytes >= profile->total[METRIC_ALLOCATED].bytes / 10)
            add(profile, site,
                (Finding){FINDING_CHURN, .metric = METRIC_ALLOCATED, .bytes = allocated.bytes},
                allocated.samples);
    } else if (peak.bytes >= profile->total[METRIC_PEAK].bytes / 4 &&
               site->amounts[METRIC_END].bytes <= peak.bytes / 10 &&
               !(site->findings & 1U << FINDING_GROWING)) {
        add(profile, site, (Finding){FINDING_PEAK, .metric = METRIC_PEAK, .bytes = peak.bytes},
            peak.samples);
    }
}

static void find_never_read(Profile *profile, SiteProfile *site) {
    Amount allocated = site->amounts[METRIC_ALLOCATED];
    double bytes = site->access.never_read_bytes;
    if (bytes >= 0.9 * allocated.bytes)
        add(profile, site,
            (Finding){FINDING_NEVER_READ, .metric = best_metric(site), .bytes = bytes},
            allocated.samples);
}

static void find_oversized(Profile *profile, SiteProfile *site) {
    Amount large = {0};
    double used = 0;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        if (!sample_is_tracked(sample) || sample->size < LARGE_BLOCK || !sample->access.reads)
            continue;
        amount_add(&large, sample_amount(sample, METRIC_ALLOCATED));
        used += sample->bytes * sample_coverage(sample);
    }
    if (large.bytes < site->amounts[METRIC_ALLOCATED].bytes / 2 || used > large.bytes / 4)
        return;
    Finding finding = {FINDING_OVERSIZED, .metric = best_metric(site), .bytes = large.bytes - used};
    finding.oversized.size = large.bytes / large.blocks;
    finding.oversized.used = used / large.blocks;
    add(profile, site, finding, large.samples);
}

static void find_kept_past_last_use(Profile *profile, SiteProfile *site) {
    Amount idle = {0};
    double shares = 0;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        double share = sample_share(sample, sample->died_clock - sample_last_use(sample));
        // A sample that no walk ever reached may be garbage that waited for the collector.
        bool was_held = sample->retainer || !sample->origin->process->has_retainers;
        if (!sample_is_tracked(sample) || !sample->access.reads || share < 0.5 || !was_held)
            continue;
        amount_add(&idle, sample_amount(sample, METRIC_ALLOCATED));
        shares += sample->bytes * share;
    }
    if (idle.bytes < 0.75 * site->most_live || idle.bytes < profile->total[METRIC_PEAK].bytes / 20)
        return;
    Finding finding = {FINDING_KEPT_PAST_LAST_USE, .metric = best_metric(site),
                       .bytes = idle.bytes};
    finding.idle_share = shares / idle.bytes;
    add(profile, site, finding, idle.samples);
}

static bool matters(const Profile *profile, const SiteProfile *site) {
    return site->amounts[METRIC_ALLOCATED].bytes >= profile->total[METRIC_ALLOCATED].bytes / 50 ||
           site->most_live >= profile->total[METRIC_PEAK].bytes / 20;
}

static int by_rank(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return a->site != b->site ? (int)a->site->index - (int)b->site->index
                              : (int)a->kind - (int)b->kind;
}

void findings_compute(Profile *profile) {
    VEC_EACH (each, &profile->user_sites) {
        SiteProfile *site = *each;
        if (!matters(profile, site))
            continue;
        find_growing(profile, site);
        if (!site->findings)
            find_growing_block(profile, site);
        find_churn_or_peak(profile, site);
        if (site->access.bytes == 0)
            continue;
        find_never_read(profile, site);
        find_oversized(profile, site);
        find_kept_past_last_use(profile, site);
    }
    if (profile->findings.count)
        qsort(profile->findings.items, profile->findings.count, sizeof(Finding), by_rank);
}

Metric findings_lead_metric(const Profile *profile) {
    const Amount *total = profile->total;
    if (profile->findings.count)
        return profile->findings.items[0].metric;
    if (total[METRIC_PEAK].samples < FINDING_MIN_SAMPLES ||
        total[METRIC_PEAK].bytes < total[METRIC_ALLOCATED].bytes * FLEETING)
        return METRIC_ALLOCATED;
    return total[METRIC_END].bytes >= total[METRIC_PEAK].bytes / 2 ? METRIC_END : METRIC_PEAK;
}
