// The one sentence to read first.
#include "profiler/analysis/findings.h"
#include "profiler/analysis/queries.h"
#include "profiler/output/advice.h"
#include "profiler/output/words.h"

#include <inttypes.h>

enum { LARGE_PART = 32 * 1000 * 1000 };

// Findings rank by what is held, but a report on allocation leads with what allocates most.
const Finding *advice_lead_finding(const Profile *profile, Metric metric) {
    const Finding *lead = NULL;
    VEC_EACH (finding, &profile->findings)
        if (finding->metric == metric &&
            (!lead || (metric == METRIC_ALLOCATED && finding->site->index < lead->site->index)))
            lead = finding;
    return lead;
}

// Resident memory that no site is blamed for.

static double collector_slack(const MemoryPoint *memory) {
    return memory->parts[PART_GARBAGE] + memory->parts[PART_FREE_HEAP];
}

// Of the parts that a report does not trace to lines, or NULL for those that it does.
static const char *explain_part(Profile *profile, MemoryPart part) {
    uint64_t overhead = profile->processes.items[0]->collector.space_overhead;
    switch (part) {
    case PART_FREE_HEAP:
        if (profile->malloc_only)
            return "is the allocator's own: headers, and freed memory that it has not given back";
        return arena_printf(&profile->arena,
                            "is garbage and free heap, so the collector's setting makes the peak, "
                            "not the program. A space_overhead under %" PRIu64
                            " (OCAMLRUNPARAM=o=N) trades time for it",
                            overhead);
    case PART_MINOR_HEAP:
        return "is the minor heap, so the collector's setting makes the peak, not the program. "
               "Gc.set or OCAMLRUNPARAM=s=N sets its size";
    case PART_STACKS:
        return "is stacks: look for deep recursion, or many threads or suspended continuations";
    case PART_MALLOC:
        return "is from malloc, but in no block that was sampled and still live";
    case PART_FILES:
        return "is code, static data and mapped files";
    case PART_OTHER:
        return "is unexplained: no heap, stack or traced mapping accounts for it";
    case PART_PROFILER:
        return "is the profiler's own: lower the rate";
    case PART_LIVE:
    case PART_GARBAGE:
    case PART_CHANNELS:
    case PART_BIGARRAYS:
    case PART_COUNT:
        break;
    }
    return NULL;
}

Overhead advice_overhead(Profile *profile) {
    const MemoryPoint *memory = &profile->memory;
    MemoryPart largest = PART_OTHER;
    double most = 0;
    for (MemoryPart part = 0; part < PART_COUNT; part++) {
        double bytes = part == PART_FREE_HEAP ? collector_slack(memory) : memory->parts[part];
        // The heap that held the peak is free afterwards, through no fault of the collector's.
        if (part == PART_FREE_HEAP)
            bytes -= MAX(profile->total[METRIC_PEAK].bytes - memory->parts[PART_LIVE], 0);
        if (part == PART_MALLOC || part == PART_FILES)
            bytes -= profile->from_malloc[METRIC_PEAK].bytes;
        if (bytes > most && explain_part(profile, part)) {
            most = bytes;
            largest = part;
        }
    }
    // Every program has a few megabytes of the others, but not of stacks.
    if (most < MAX(largest == PART_STACKS ? LARGE_PART / 4 : LARGE_PART, memory->resident * 0.4))
        return (Overhead){0};
    Arena *arena = &profile->arena;
    return (Overhead){
        arena_printf(arena, "%s of the %s resident %s.", words_size(arena, most),
                     words_size(arena, memory->resident), explain_part(profile, largest)),
        most >= memory->resident / 2 && most >= 2 * profile->total[METRIC_PEAK].bytes};
}

// Sites

static const char *where(Profile *profile, const SiteProfile *site) {
    return site->frame->line ? frame_position(profile, site->frame, true)->text
                             : words_fit(&profile->arena, site->frame->name->text, 60);
}

static const char *sentence(Profile *profile, const char *subject, Amount amount, Metric metric) {
    Arena *arena = &profile->arena;
    return arena_printf(arena, "%s %s %s of the %s %s", subject,
                        metric >= METRIC_PEAK ? "holds" : "makes", words_bytes(arena, amount),
                        words_bytes(arena, profile->total[metric]), words_metric(profile, metric));
}

static const char *on_finding(Profile *profile, const Finding *finding) {
    static const char *const endings[FINDING_COUNT] = {
        [FINDING_GROWING] = "and was still growing",
        [FINDING_CHURN] = "and it is soon dead",
        [FINDING_PEAK] = "for one phase only",
        [FINDING_NEVER_READ] = "and it is never read",
        [FINDING_OVERSIZED] = "and it is mostly empty",
        [FINDING_KEPT_PAST_LAST_USE] = "long after its last use"};
    Arena *arena = &profile->arena;
    Metric metric = finding->metric;
    Amount all = finding->amounts[metric];
    Amount own = finding->site->amounts[metric];
    const char *place = where(profile, finding->site);
    if (own.bytes >= all.bytes * 0.9 || metric < METRIC_PEAK ||
        origin_is_native(finding->site->origins.items[0]))
        return arena_printf(arena, "%s, %s.", sentence(profile, place, own, metric),
                            endings[finding->kind]);
    const Retainer *structure = finding->structure;
    const char *subject = advice_name_holder(profile, structure);
    if (!structure->parent && structure->kind == TRACE_STEP_STACK)
        subject = structure->name->text;
    return arena_printf(arena, "%s, %s. The largest part is from %s.",
                        sentence(profile, subject, all, metric), endings[finding->kind], place);
}

// What was there before an attach has no line, but it has a holder.
static const char *on_largest_site(Profile *profile, const SiteProfile *site, Metric metric) {
    Arena *arena = &profile->arena;
    GroupVec roots = site_predates_trace(site) ? profile_groups(profile, GROUP_BY_RETAINER, metric)
                                               : (GroupVec){0};
    if (roots.count)
        return arena_printf(
            arena, "%s. Most of that was there before the attach.",
            sentence(profile, roots.items[0].label->text, roots.items[0].amounts[metric], metric));
    const char *opening = profile->findings.count || profile->is_dump ? ""
                          : site->amounts[metric].samples < FINDING_MIN_SAMPLES &&
                                  profile->total[METRIC_ALLOCATED].samples < GOOD_SAMPLES
                              ? "Too few samples to be sure, but "
                              : "Nothing stands out as a problem: ";
    return arena_printf(arena, "%s%s.", opening,
                        sentence(profile, where(profile, site), site->amounts[metric], metric));
}

// When the figures are not about what the user wanted to see, that is the news.
static const char *on_missing_the_point(Profile *profile) {
    const Process *first = profile->processes.items[0];
    if (profile->is_other_ocaml)
        return arena_printf(&profile->arena,
                            "%s was built by ocamlopt, so only its runtime's own memory is seen. "
                            "Rebuild it with Cria to see OCaml's lines, or trace it with memtrace.",
                            basename(first->status.info.executable));
    if (profile->processes.count == 1 && process_left_work_to_children(first))
        return "The traced process did little itself, and the child processes that it forked were "
               "not traced.";
    return NULL;
}

const char *advice_headline(Profile *profile, Metric metric) {
    const Finding *finding = advice_lead_finding(profile, metric);
    Overhead overhead = advice_overhead(profile);
    if (on_missing_the_point(profile))
        return on_missing_the_point(profile);
    if (overhead.dominates && metric == findings_lead_metric(profile) &&
        !(finding && finding->kind == FINDING_GROWING && finding->bytes >= LARGE_PART))
        return overhead.sentence;
    if (profile->user_sites.count == 0)
        return "There are no samples to report on.";
    SiteVec ranking = profile_ranking(profile, metric);
    if (ranking.count == 0)
        return arena_printf(&profile->arena, "None of the samples was %s.",
                            words_metric(profile, metric));
    return finding ? on_finding(profile, finding)
                   : on_largest_site(profile, ranking.items[0], metric);
}
