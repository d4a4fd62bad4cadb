#include "profiler/output/advice.h"

#include "profiler/analysis/findings.h"
#include "profiler/analysis/native.h"
#include "profiler/analysis/queries.h"
#include "profiler/analysis/sources.h"
#include "profiler/output/native.h"
#include "profiler/output/words.h"

#include <inttypes.h>
#include <math.h>

enum { ENOUGH_SAMPLES = 100, GOOD_SAMPLES = 1000 };

// A figure that rests on the site's samples.
static const char *estimate(Profile *profile, const SiteProfile *site, double bytes) {
    Amount all = site->amounts[METRIC_ALLOCATED];
    Amount part = {.bytes = bytes, .variance = all.variance * bytes / all.bytes};
    return words_bytes(&profile->arena, part);
}

static bool is_native(const SiteProfile *site) {
    return type_is_malloc(site->type) || type_is_mapping(site->type) ||
           site->origins.items[0]->process->status.info.flags & TRACE_MALLOC_ONLY;
}

static bool type_ends_with(const SiteProfile *site, const char *end) {
    size_t length = strlen(end);
    return site->type && site->type->length >= length &&
           strcmp(site->type->text + site->type->length - length, end) == 0;
}

static bool path_mentions(const Retainer *step, const char *word) {
    for (; step; step = step->parent)
        if (strcasestr(step->name->text, word))
            return true;
    return false;
}

// Before it is forced, a lazy value leads to a closure, whose steps are the names of variables.
static bool is_captured_by_lazy(const Retainer *step) {
    for (; step && step->parent; step = step->parent)
        if (name_is(step->parent->name, "lazy") && !strpbrk(step->name->text, ".#["))
            return true;
    return false;
}

// Lists and arrays are never lazy, but a user's own type may be.
static bool may_be_lazy(const SiteProfile *site) {
    return !is_native(site) && !type_ends_with(site, " list") && !type_ends_with(site, " array");
}

static const char *holder(Profile *profile, const SiteProfile *site) {
    if (!site->retainer)
        return "whatever holds it";
    const Retainer *root = site->retainer->root;
    return root->kind == TRACE_STEP_STACK
               ? arena_printf(&profile->arena, "what %s keeps in a local variable",
                              root->name->text)
               : root->name->text;
}

static const char *advice_on_growth(Profile *profile, const SiteProfile *site) {
    if (is_native(site))
        return native_advice_on_growth(profile, site);
    if (is_captured_by_lazy(site->retainer))
        return "Lazy values that are not yet forced hold it: compute them at once, or let them "
               "capture less.";
    if (path_mentions(site->retainer, "CamlinternalEffect"))
        return arena_printf(&profile->arena,
                            "Suspended continuations hold it: continue or discontinue them, and "
                            "remove them from %s.",
                            holder(profile, site));
    const char *more = path_mentions(site->retainer, "Queue")
                           ? ", or let its consumer keep up."
                           : " or remove old entries. If it is a cache, check that its keys "
                             "ever repeat.";
    return arena_printf(&profile->arena, "Bound %s%s", holder(profile, site), more);
}

static const char *advice_on_churn(const SiteProfile *site) {
    const Frame *callee = site_main_origin(site, METRIC_ALLOCATED)->callee;
    if (site->marks & 1U << MARK_INCREASING_SIZES)
        return is_native(site)
                   ? "Its blocks grow step by step: reserve the final size at the start."
                   : "Its blocks grow step by step: start at the final size, or use a Buffer.";
    if (is_native(site))
        return "Reuse one buffer, hoist it out of the loop, or put it on the stack.";
    if (name_is(site->type, "float"))
        return "These are boxed floats: keep them in an all-float record or a float array.";
    if (callee && strchr(callee->function->text, '^'))
        return "Build the string in a Buffer, not with ^ in a loop.";
    if (site->type && strstr(site->type->text, "->"))
        return "These are closures: define the function once, outside the loop.";
    if (type_ends_with(site, " list"))
        return "Fold or iterate without building the list, or hoist it out of the loop.";
    return "Reuse it, or hoist it out of the loop.";
}

static FindingWords on_growing(Profile *profile, const Finding *finding) {
    const SiteProfile *site = finding->site;
    if (finding->growing.block_size > 0)
        return (FindingWords){
            "growing",
            arena_printf(&profile->arena,
                         "One block, replaced by a larger one all through the run, has reached %s.",
                         words_size(&profile->arena, finding->growing.block_size)),
            arena_printf(&profile->arena, "Empty or bound %s, or write it out as it fills.",
                         site->retainer ? holder(profile, site) : "it")};
    double freed = finding->growing.freed;
    const char *kept =
        finding->metric == METRIC_END ? "and none of it freed" : "all kept until the very end";
    const char *rest = freed < finding->bytes / 50
                           ? kept
                           : arena_printf(&profile->arena, "though %s in all was freed",
                                          estimate(profile, site, freed));
    return (FindingWords){"growing",
                          arena_printf(&profile->arena, "%s more in each quarter of the run, %s.",
                                       estimate(profile, site, finding->growing.per_quarter), rest),
                          advice_on_growth(profile, site)};
}

FindingWords advice_for_finding(Profile *profile, const Finding *finding) {
    Arena *arena = &profile->arena;
    const SiteProfile *site = finding->site;
    const char *bytes = estimate(profile, site, finding->bytes);
    switch (finding->kind) {
    case FINDING_GROWING:
        return on_growing(profile, finding);
    case FINDING_CHURN:
        return (FindingWords){"churn",
                              arena_printf(arena, "%s allocated, and at most %s live: %s.", bytes,
                                           estimate(profile, site, site->most_live),
                                           site->findings & 1U << FINDING_GROWING
                                               ? "the rest costs only time"
                                               : "it costs time, not space"),
                              advice_on_churn(site)};
    case FINDING_PEAK:
        return (FindingWords){
            "peak",
            arena_printf(
                arena, "One phase has %s of it live at once, and so sets the memory limit.", bytes),
            may_be_lazy(site)
                ? "Stream it, or work in batches. Do not hold the head of a lazy sequence."
                : "Stream it, or work in batches."};
    case FINDING_NEVER_READ:
        return (FindingWords){"never read",
                              arena_printf(arena, "%s of the %s made here was never read.",
                                           words_share(arena, finding->bytes, site->access.bytes),
                                           words_bytes(arena, site->amounts[METRIC_ALLOCATED])),
                              "Drop it, or make it on demand. If it is a cache, it never hits."};
    case FINDING_OVERSIZED:
        return (FindingWords){
            "oversized",
            arena_printf(arena, "Blocks of %s use %s of their room, so %s stays empty.",
                         words_size(arena, finding->oversized.size),
                         words_share(arena, finding->oversized.used, finding->oversized.size),
                         bytes),
            arena_printf(arena, "Start at %.0f bytes and grow, or use a sparse structure.",
                         exp2(ceil(log2(finding->oversized.used + 1))))};
    case FINDING_KEPT_PAST_LAST_USE:
        return (FindingWords){
            "kept past last use",
            arena_printf(arena, "%s was read, then stayed live and untouched for %s of the run.",
                         bytes, words_share(arena, finding->idle_share, 1)),
            arena_printf(arena,
                         "Cut the path from %s, often a closure's capture, or keep only the part "
                         "that is needed.",
                         holder(profile, site))};
    case FINDING_COUNT:
        break;
    }
    UNREACHABLE();
}

// Findings rank by what is held, but a report on allocation leads with what allocates most.
const Finding *advice_lead_finding(const Profile *profile, Metric metric) {
    const Finding *lead = NULL;
    VEC_EACH (finding, &profile->findings)
        if (finding->metric == metric &&
            (!lead || (metric == METRIC_ALLOCATED && finding->site->index < lead->site->index)))
            lead = finding;
    return lead;
}

const char *advice_headline(Profile *profile, Metric metric) {
    static const char *const endings[FINDING_COUNT] = {
        [FINDING_GROWING] = ", and was still growing",
        [FINDING_CHURN] = ", and it is soon dead",
        [FINDING_PEAK] = ", for one phase only",
        [FINDING_NEVER_READ] = ", and it is never read",
        [FINDING_OVERSIZED] = ", and it is mostly empty",
        [FINDING_KEPT_PAST_LAST_USE] = ", long after its last use"};
    Arena *arena = &profile->arena;
    const char *measure = words_metric(profile, metric);
    SiteVec ranking = profile_ranking(profile, metric);
    if (profile->total[METRIC_ALLOCATED].samples == 0)
        return "There are no samples to report on.";
    if (ranking.count == 0)
        return arena_printf(arena, "None of the samples was %s.", measure);
    const Finding *finding = advice_lead_finding(profile, metric);
    const SiteProfile *site = finding ? finding->site : ranking.items[0];
    const char *opening = profile->findings.count ? ""
                          : site->amounts[metric].samples < FINDING_MIN_SAMPLES &&
                                  profile->total[METRIC_ALLOCATED].samples < GOOD_SAMPLES
                              ? "Too few samples to be sure, but "
                              : "Nothing stands out as a problem: ";
    const char *where = site->frame->line ? frame_position(profile, site->frame, true)->text
                                          : words_fit(arena, site->frame->function->text, 60);
    return arena_printf(
        arena, "%s%s %s %s of the %s %s%s.", opening, where,
        metric >= METRIC_PEAK ? "holds" : "makes", words_bytes(arena, site->amounts[metric]),
        words_bytes(arena, profile->total[metric]), measure, finding ? endings[finding->kind] : "");
}

// Notes

static const char *note_on_samples(Profile *profile, Metric metric) {
    Arena *arena = &profile->arena;
    const ProfileOptions *options = profile->options;
    uint64_t samples = profile->total[metric].samples;
    uint64_t all_samples = 0;
    double rate = 1;
    VEC_EACH (process, &profile->processes) {
        all_samples += (*process)->clock;
        rate = MIN(rate, (*process)->status.info.rate);
    }
    if (all_samples && !profile->total[METRIC_ALLOCATED].samples)
        return options->focus.count ? "No sample is in the focus and the time window."
                                    : "No sample is in the time window.";
    if (samples >= ENOUGH_SAMPLES || rate >= 1)
        return all_samples ? NULL : "The program allocated nothing while it was traced.";
    double better = pow(10, ceil(log10(rate * GOOD_SAMPLES / (double)MAX(samples, 1U))));
    const char *suggestion = words_rate(arena, MIN(better, 1));
    const char *cause =
        samples ? arena_printf(arena, "The bytes %s rest on only %" PRIu64 " sample%s.",
                               words_metric(profile, metric), samples, samples == 1 ? "" : "s")
                : arena_printf(arena, "Probably under %s was %s.",
                               words_size(arena, 3 * profile->processes.items[0]->sample_bytes),
                               words_metric(profile, metric));
    if (profile->malloc_only && !all_samples)
        cause = arena_printf(arena, "%s A program with an allocator of its own never calls malloc.",
                             cause);
    return arena_printf(arena, "%s For more, raise the rate: --rate %s, or MEMTRACE_RATE=%s.",
                        cause, suggestion, suggestion);
}

static const char *note_on_source(Profile *profile, Metric metric) {
    SiteVec ranking = profile_ranking(profile, metric);
    if (ranking.count == 0)
        return NULL;
    const Finding *finding = advice_lead_finding(profile, metric);
    Name file = (finding ? finding->site : ranking.items[0])->frame->file;
    SourceState state = sources_find(profile, file)->state;
    if (state != SOURCE_CHANGED && state != SOURCE_MISSING)
        return NULL;
    return arena_printf(&profile->arena, "%s %s, so it is not quoted.", file->text,
                        state == SOURCE_CHANGED ? "has changed since the program was built"
                                                : "is no longer where the program was built");
}

static const char *note_on_missing_data(const Profile *profile) {
    bool from_cria = false;
    VEC_EACH (process, &profile->processes)
        from_cria |= (*process)->status.from_cria;
    if (profile->malloc_only || !profile->total[METRIC_ALLOCATED].samples)
        return NULL;
    if (!from_cria)
        return "Types, holders, reads and source lines are missing: only Cria's tracer records "
               "them.";
    return profile->tracks_access ? NULL : "Reads were not tracked: build with --track-access.";
}

static const char *note_on_allocators(Profile *profile) {
    const char *names = "";
    VEC_EACH (process, &profile->processes) {
        const TraceInfo *info = &(*process)->status.info;
        const char *name = arena_printf(&profile->arena, ", %s", basename(info->executable));
        if (info->flags & TRACE_OWN_ALLOCATOR && !strstr(names, name))
            names = arena_printf(&profile->arena, "%s%s", names, name);
    }
    if (!*names)
        return NULL;
    return arena_printf(
        &profile->arena,
        "Not seen, for having its own allocator in place of the system's malloc: %s.",
        names + strlen(", "));
}

NoteVec advice_notes(Profile *profile, Metric metric) {
    uint64_t skipped = 0;
    VEC_EACH (process, &profile->processes)
        skipped += (*process)->status.skipped_packets;
    const char *candidates[] = {
        profile->truncated ? "The trace is truncated: the program was killed, is still running, or "
                             "its file was cut. This is what came before the cut."
                           : NULL,
        skipped ? arena_printf(
                      &profile->arena,
                      "Packets from another process or out of sequence were skipped: %" PRIu64 ".",
                      skipped)
                : NULL,
        note_on_allocators(profile),
        note_on_samples(profile, metric),
        note_on_source(profile, metric),
        note_on_missing_data(profile),
    };
    NoteVec notes = {0};
    native_add_notes(profile, &notes);
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i])
            VEC_PUSH(&profile->arena, &notes, candidates[i]);
    return notes;
}
