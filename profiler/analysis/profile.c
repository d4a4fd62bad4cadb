#include "profiler/analysis/profile.h"

#include "profiler/analysis/findings.h"
#include "profiler/analysis/holders.h"
#include "profiler/analysis/kept.h"
#include "profiler/analysis/memory.h"
#include "profiler/analysis/native.h"
#include "profiler/analysis/pruning.h"
#include "profiler/analysis/reachable.h"
#include "profiler/analysis/scan.h"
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
    profile->outside = ARENA_NEW(&profile->arena, Kept);
    pairs_add_root(&profile->stacks);
    pairs_add_root(&profile->root_sets);
    return profile;
}

void profile_free(Profile *profile) {
    scan_finish(profile);
    kept_free(profile->kept);
    kept_free(profile->outside);
    pairs_free(&profile->root_sets);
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
Amount count_amount(const Process *process, Count count) {
    double bytes = (double)count.samples * process->sample_bytes;
    return (Amount){.bytes = bytes,
                    .variance = bytes * process->sample_bytes * (1 - process->status.info.rate),
                    .blocks = count.samples ? count.blocks : 0,
                    .samples = count.samples};
}

Amount origin_amount(const Origin *origin, Metric metric) {
    Amount amount = count_amount(origin->process, origin->counts[metric]);
    amount.variance += metric >= METRIC_PEAK ? origin->thinning_variance[metric - METRIC_PEAK] : 0;
    return amount;
}

bool origin_is_native(const Origin *origin) {
    return origin->process->status.info.flags & TRACE_MALLOC_ONLY || type_is_malloc(origin->type) ||
           type_is_mapping(origin->type);
}

bool sample_counts_in(const Sample *sample, Metric metric) {
    const Process *process = sample->origin->process;
    switch (metric) {
    case METRIC_ALLOCATED:
        return !sample->is_carried && !process->is_dump;
    case METRIC_PROMOTED:
        return sample->promoted;
    case METRIC_PEAK:
        return !sample->is_fleeting && sample->born_clock <= process->peak_clock &&
               sample->lost_clock >= process->peak_clock;
    case METRIC_END:
        return sample->survived;
    case METRIC_COUNT:
        break;
    }
    UNREACHABLE();
}

Amount sample_whole(const Sample *sample) {
    unsigned word_bits = sample->origin->process->status.info.word_bits;
    double each = sample->bytes / (double)sample->samples - word_bits / 8.0;
    return (Amount){sample->bytes, sample->bytes * MAX(each, 0), sample->blocks, sample->samples};
}

Amount sample_amount(const Sample *sample, Metric metric) {
    return sample_counts_in(sample, metric) ? sample_whole(sample) : (Amount){0};
}

// Finishing

// A process whose trace merely stops may have gone on, holding what it had.
static void find_ends(Profile *profile) {
    double to = profile->options->to * 1e6;
    VEC_EACH (process, &profile->processes)
        profile->duration = MAX(profile->duration, (*process)->offset + (*process)->read.time);
    if (to > 0 && to < (double)profile->duration)
        profile->duration = (uint64_t)(to + 0.5);
    VEC_EACH (each, &profile->processes) {
        Process *process = *each;
        process->end = process->status.truncated
                           ? profile->duration
                           : MIN(process->offset + process->duration, profile->duration);
    }
}

// At a moment that --to names, a process that has already ended holds nothing.
static void forget_ended_processes(Profile *profile) {
    if (profile->options->to == 0)
        return;
    VEC_EACH (origin, &profile->origins)
        if ((*origin)->process->end < profile->duration)
            (*origin)->counts[METRIC_END] = (Count){0};
    for (uint32_t i = 0; i < profile->kept->count; i++) {
        Sample *sample = &profile->kept->samples[i];
        sample->survived &= sample->origin->process->end >= profile->duration;
    }
}

// OCaml's own runtime exports these, so they have names even in a stripped executable.
static bool has_ocaml_runtime(const Profile *profile) {
    static const char *const entries[] = {"caml_main", "caml_startup_common", "caml_start_program",
                                          "caml_c_call", "caml_call_gc"};
    VEC_EACH (frame, &profile->frames)
        for (size_t i = 0; i < COUNT_OF(entries); i++)
            if (name_is((*frame)->function, entries[i]))
                return true;
    return false;
}

static void describe_processes(Profile *profile) {
    profile->end_is_exact = profile->malloc_only = profile->tells_garbage = profile->is_dump = true;
    VEC_EACH (each, &profile->processes) {
        const Process *process = *each;
        profile->truncated |= process->status.truncated;
        profile->has_retainers |= process->has_retainers;
        profile->tracks_access |= process->status.info.flags & TRACE_TRACKS_ACCESS;
        profile->end_is_exact &= process->end_is_exact;
        profile->malloc_only &= (process->status.info.flags & TRACE_MALLOC_ONLY) != 0;
        profile->tells_garbage &= process->tells_garbage || process->is_dump ||
                                  process->status.info.flags & TRACE_MALLOC_ONLY;
        profile->is_dump &= process->is_dump;
    }
    profile->is_other_ocaml =
        profile->malloc_only && profile->processes.count == 1 && has_ocaml_runtime(profile);
}

static void sum_origins(Profile *profile) {
    VEC_EACH (each, &profile->origins) {
        Origin *origin = *each;
        if (origin->process->is_dump)
            origin->counts[METRIC_ALLOCATED] = (Count){0};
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
    enum { LEAST_SAMPLES = 10 };
    static const Metric live[] = {METRIC_END, METRIC_PEAK};
    Amount allocated = site->amounts[METRIC_ALLOCATED];
    double least = MIN(profile->total[METRIC_PEAK].bytes / 20, allocated.bytes / 50);
    for (size_t i = 0; i < COUNT_OF(live); i++) {
        Amount held = site->amounts[live[i]];
        if (held.samples > allocated.samples ||
            (held.samples >= LEAST_SAMPLES && held.bytes >= least))
            return live[i];
    }
    return METRIC_ALLOCATED;
}

// `tally` has a zero for each name, and is left so.
static void choose_type(SiteProfile *site, Metric metric, double *tally) {
    Name best = NULL;
    double untyped = 0;
    VEC_EACH (origin, &site->origins) {
        Name type = (*origin)->type;
        *(type ? &tally[type->id] : &untyped) += origin_amount(*origin, metric).bytes;
        if (type && (!best || tally[type->id] > tally[best->id])) {
            best = type;
            site->form = (*origin)->form;
        }
    }
    site->type = best && tally[best->id] >= untyped ? best : NULL;
    site->form = site->type ? site->form : 0;
    VEC_EACH (origin, &site->origins)
        if ((*origin)->type)
            tally[(*origin)->type->id] = 0;
}

// A site may have been met only outside the selection.
static void drop_empty_sites(SiteVec *sites) {
    uint32_t count = 0;
    VEC_EACH (site, sites)
        if ((*site)->origins.count)
            sites->items[count++] = *site;
    sites->count = count;
}

static void sort_sites(Profile *profile, SiteVec *sites) {
    drop_empty_sites(sites);
    if (sites->count)
        qsort(sites->items, sites->count, sizeof(SiteProfile *), by_allocation);
    double *tally = ARENA_ARRAY(&profile->arena, double, profile->names.count);
    for (uint32_t i = 0; i < sites->count; i++) {
        SiteProfile *site = sites->items[i];
        site->index = i;
        choose_type(site, telling_metric(profile, site), tally);
        site->most_live = MAX(site->most_live, MAX(site->amounts[METRIC_PEAK].bytes,
                                                   site->amounts[METRIC_END].bytes));
    }
}

static uint64_t site_and_process(const Sample *sample) {
    return (uint64_t)sample->origin->user_site->index << 32 | sample->origin->process->index;
}

static void group_samples(Profile *profile) {
    Kept *kept = profile->kept;
    kept_sort(kept, site_and_process);
    profile->samples = kept->samples;
    profile->sample_count = kept->count;
    const Sample *next = profile->samples;
    VEC_EACH (site, &profile->user_sites) {
        (*site)->samples = next;
        next += (*site)->sample_count;
    }
}

void profile_finish(Profile *profile) {
    ASSERT(profile->processes.count > 0);
    scan_finish(profile);
    find_ends(profile);
    describe_processes(profile);
    profile->thinned = kept_reweigh(profile->kept);
    reachable_settle(profile);
    forget_ended_processes(profile);
    pruning_drop_empty_origins(profile);
    sum_origins(profile);
    for (uint32_t i = 0; i < profile->kept->count; i++)
        profile->kept->samples[i].origin->user_site->sample_count++;
    sort_sites(profile, &profile->sites);
    sort_sites(profile, &profile->user_sites);
    group_samples(profile);
    memory_account(profile);
    holders_choose(profile);
    scores_compute(profile);
    findings_compute(profile);
}
