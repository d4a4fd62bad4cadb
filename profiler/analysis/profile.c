#include "profiler/analysis/profile.h"

#include "profiler/analysis/findings.h"
#include "profiler/analysis/kept.h"
#include "profiler/analysis/scores.h"

#include <math.h>
#include <stdlib.h>

const char *const metric_names[] = {"allocated", "promoted", "peak", "end"};
const char *const metric_fields[] = {"allocated", "promoted", "live_at_peak", "live_at_end"};
const char *const finding_names[] = {"growing",    "churn",     "peak",
                                     "never_read", "oversized", "kept_past_last_use"};
const char *const mark_names[] = {
    "unused",    "write_only",       "read_only",        "short_lifetime", "low_coverage",
    "late_free", "early_allocation", "increasing_sizes", "multi_thread",   "top_percentile"};

Profile *profile_new(ProfileOptions *options) {
    Profile *profile = array_resize(NULL, 1, sizeof *profile);
    *profile = (Profile){.options = options};
    profile->kept = ARENA_NEW(&profile->arena, Kept);
    pairs_add_root(&profile->stacks);
    return profile;
}

void profile_free(Profile *profile) {
    kept_free(profile->kept);
    pairs_free(&profile->stacks);
    pairs_free(&profile->retainer_index);
    name_table_free(&profile->names);
    arena_free(&profile->arena);
    free(profile);
}

// Amounts

void amount_add(Amount *sum, Amount amount) {
    sum->bytes += amount.bytes;
    sum->variance += amount.variance;
    sum->blocks += amount.blocks;
    sum->samples += amount.samples;
}

double amount_error(Amount amount) {
    return 2 * sqrt(amount.variance);
}

// The number of samples is binomial, so at rate 1 there is no error.
Amount origin_amount(const Origin *origin, Metric metric) {
    const Process *process = origin->process;
    Count count = origin->counts[metric];
    double bytes = (double)count.samples * process->sample_bytes;
    return (Amount){.bytes = bytes,
                    .variance = bytes * process->sample_bytes * (1 - process->status.info.rate),
                    .blocks = count.samples ? count.blocks : 0,
                    .samples = count.samples};
}

Amount sample_amount(const Sample *sample, Metric metric) {
    const Process *process = sample->origin->process;
    bool counts[METRIC_COUNT] = {
        [METRIC_ALLOCATED] = true,
        [METRIC_PROMOTED] = sample->promoted,
        [METRIC_PEAK] =
            sample->born_clock <= process->peak_clock && sample->died_clock >= process->peak_clock,
        [METRIC_END] = sample->survived,
    };
    if (!counts[metric])
        return (Amount){0};
    double each = sample->bytes / (double)sample->samples - process->status.info.word_bits / 8.0;
    return (Amount){sample->bytes, sample->bytes * MAX(each, 0), sample->blocks, sample->samples};
}

// Finishing

// Processes that ran together on one host share a timeline. Any other starts at 0.
static void align_processes(Profile *profile) {
    const Process *first = profile->processes.items[0];
    VEC_EACH (process, &profile->processes)
        if ((*process)->status.info.start_time < first->status.info.start_time)
            first = *process;
    VEC_EACH (each, &profile->processes) {
        Process *process = *each;
        uint64_t delay = process->status.info.start_time - first->status.info.start_time;
        if (process->status.info.host == first->status.info.host && delay <= first->duration)
            process->offset = delay;
        profile->duration = MAX(profile->duration, process->offset + process->duration);
    }
}

static void describe_processes(Profile *profile) {
    profile->end_is_exact = profile->malloc_only = true;
    VEC_EACH (each, &profile->processes) {
        const Process *process = *each;
        profile->truncated |= process->status.truncated;
        profile->has_retainers |= process->has_retainers;
        profile->tracks_access |= process->status.info.flags & TRACE_TRACKS_ACCESS;
        profile->end_is_exact &= process->end_is_exact;
        profile->malloc_only &= (process->status.info.flags & TRACE_MALLOC_ONLY) != 0;
    }
}

static void sum_origins(Profile *profile) {
    VEC_EACH (each, &profile->origins) {
        Origin *origin = *each;
        profile->has_types |= origin->type != NULL;
        VEC_PUSH(&profile->arena, &origin->site->origins, origin);
        VEC_PUSH(&profile->arena, &origin->user_site->origins, origin);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            Amount amount = origin_amount(origin, metric);
            amount_add(&origin->site->amounts[metric], amount);
            amount_add(&origin->user_site->amounts[metric], amount);
            amount_add(&origin->process->total[metric], amount);
            amount_add(&profile->total[metric], amount);
            if (type_is_malloc(origin->type))
                amount_add(&profile->from_malloc[metric], amount);
        }
    }
}

static int by_allocation(const void *left, const void *right) {
    const SiteProfile *a = *(SiteProfile *const *)left;
    const SiteProfile *b = *(SiteProfile *const *)right;
    double x = round(a->amounts[METRIC_ALLOCATED].bytes);
    double y = round(b->amounts[METRIC_ALLOCATED].bytes);
    return x != y ? (x < y) - (x > y)
                  : (a->frame->id > b->frame->id) - (a->frame->id < b->frame->id);
}

// What a site holds may be a small part of what it allocates, and of another type: a string from
// sprintf, without all that went into making it.
static Metric telling_metric(const Profile *profile, const SiteProfile *site) {
    enum { LEAST_SAMPLES = 10, LEAST_SHARE = 20 };
    static const Metric live[] = {METRIC_END, METRIC_PEAK};
    for (size_t i = 0; i < COUNT_OF(live); i++) {
        Amount held = site->amounts[live[i]];
        if (held.samples >= LEAST_SAMPLES &&
            held.bytes >= profile->total[METRIC_PEAK].bytes / LEAST_SHARE)
            return live[i];
    }
    return METRIC_ALLOCATED;
}

// `tally` has a zero for each name, and is left so.
static Name main_type(const SiteProfile *site, Metric metric, double *tally) {
    Name best = NULL;
    double untyped = 0;
    VEC_EACH (origin, &site->origins) {
        Name type = (*origin)->type;
        *(type ? &tally[type->id] : &untyped) += origin_amount(*origin, metric).bytes;
        if (type && (!best || tally[type->id] > tally[best->id]))
            best = type;
    }
    if (best && tally[best->id] < untyped)
        best = NULL;
    VEC_EACH (origin, &site->origins)
        if ((*origin)->type)
            tally[(*origin)->type->id] = 0;
    return best;
}

static void sort_sites(Profile *profile, SiteVec *sites) {
    if (sites->count)
        qsort(sites->items, sites->count, sizeof(SiteProfile *), by_allocation);
    double *tally = ARENA_ARRAY(&profile->arena, double, profile->names.count);
    for (uint32_t i = 0; i < sites->count; i++) {
        SiteProfile *site = sites->items[i];
        site->index = i;
        site->type = main_type(site, telling_metric(profile, site), tally);
    }
}

typedef struct {
    uint64_t group, born;
    uint32_t index;
} SampleOrder;

static int by_site_and_birth(const void *left, const void *right) {
    const SampleOrder *a = left;
    const SampleOrder *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->born > b->born) - (a->born < b->born);
}

static void group_samples(Profile *profile) {
    Kept *kept = profile->kept;
    profile->thinned = kept_reweigh(kept);
    SampleOrder *order = array_resize(NULL, kept->count, sizeof *order);
    for (uint32_t i = 0; i < kept->count; i++) {
        const Origin *origin = kept->samples[i].origin;
        uint64_t group = (uint64_t)origin->user_site->index << 32 | origin->process->index;
        order[i] = (SampleOrder){group, kept->samples[i].born_clock, i};
    }
    qsort(order, kept->count, sizeof *order, by_site_and_birth);
    profile->samples = array_resize(NULL, kept->count, sizeof(Sample));
    profile->sample_count = kept->count;
    VEC_EACH (site, &profile->user_sites)
        (*site)->samples = profile->samples; // even an empty range needs a start
    for (uint32_t i = 0; i < kept->count; i++) {
        profile->samples[i] = kept->samples[order[i].index];
        SiteProfile *site = profile->samples[i].origin->user_site;
        if (site->sample_count++ == 0)
            site->samples = &profile->samples[i];
    }
    free(kept->samples);
    kept->samples = profile->samples;
    free(order);
}

// If most of a site's blocks came and went between two walks, the few seen do not speak for it.
static bool walks_saw_enough(const SiteProfile *site) {
    double seen = 0;
    for (uint32_t i = 0; i < site->sample_count; i++)
        seen += site->samples[i].retainer ? site->samples[i].bytes : 0;
    return seen >= site->most_live / 5;
}

// The root that holds the most comes first, and then the commonest path from it: a tree has many
// paths, each with few bytes. `tally` has a zero for each retainer, and is left so.
static const Retainer *main_retainer(const SiteProfile *site, double *tally) {
    const Sample *end = site->samples + site->sample_count;
    const Retainer *root = NULL;
    const Retainer *best = NULL;
    for (int round = 0; round < 2; round++) {
        root = best;
        best = NULL;
        for (const Sample *sample = site->samples; sample != end; sample++) {
            if (!sample->retainer || (root && sample->retainer->root != root))
                continue;
            const Retainer *path = root ? sample->retainer : sample->retainer->root;
            tally[path->id] += sample->bytes;
            if (!best || tally[path->id] > tally[best->id])
                best = path;
        }
        for (const Sample *sample = site->samples; sample != end; sample++)
            if (sample->retainer)
                tally[sample->retainer->id] = tally[sample->retainer->root->id] = 0;
    }
    return best;
}

void profile_finish(Profile *profile) {
    ASSERT(profile->processes.count > 0);
    align_processes(profile);
    describe_processes(profile);
    sum_origins(profile);
    sort_sites(profile, &profile->sites);
    sort_sites(profile, &profile->user_sites);
    group_samples(profile);
    double *tally = ARENA_ARRAY(&profile->arena, double, profile->retainers.count);
    VEC_EACH (site, &profile->user_sites)
        (*site)->retainer = walks_saw_enough(*site) ? main_retainer(*site, tally) : NULL;
    scores_compute(profile);
    findings_compute(profile);
}
