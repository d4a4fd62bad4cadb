// What a finding says: its evidence, and what to do.
#include "profiler/output/advice.h"

#include "common/base/buffer.h"
#include "profiler/analysis/findings.h"
#include "profiler/analysis/holders.h"
#include "profiler/output/native.h"
#include "profiler/output/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

const char *const finding_titles[] = {"growing",    "churn",     "peak",
                                      "never read", "oversized", "kept past last use"};

// A figure that rests on the finding's samples.
static const char *estimate(Profile *profile, const Finding *finding, double bytes) {
    Amount all = finding->amounts[finding->metric];
    Amount part = {.bytes = bytes, .variance = all.variance * bytes / MAX(all.bytes, 1)};
    return words_bytes(&profile->arena, part);
}

static bool is_native(const SiteProfile *site) {
    return origin_is_native(site->origins.items[0]);
}

static const char *name_step(Profile *profile, const Retainer *step) {
    return step->kind == TRACE_STEP_STACK
               ? arena_printf(&profile->arena, "a local variable of %s", step->name->text)
               : step->name->text;
}

// A field such as Main.server.replies needs no word on the root Main.server.
const char *advice_name_holder(Profile *profile, const Retainer *path) {
    Name name = path->name;
    Name root = path->root->name;
    bool starts_with_root = strncmp(name->text, root->text, root->length) == 0 &&
                            name->text[root->length] == '.' && path->root->kind != TRACE_STEP_STACK;
    if (!path->parent || starts_with_root)
        return name_step(profile, path);
    bool has_remark = name->length && name->text[name->length - 1] == ')';
    return arena_printf(&profile->arena, has_remark ? "%.*s, under %s)" : "%.*s (under %s)",
                        (int)name->length - has_remark, name->text, name_step(profile, path->root));
}

static const char *holder(Profile *profile, const Finding *finding) {
    return finding->structure ? advice_name_holder(profile, finding->structure)
                              : "whatever holds it";
}

// Emptying one of two roots that hold the same blocks frees nothing.
static const char *with_other_roots(Profile *profile, const Finding *finding, const char *advice) {
    Buffer text = {0};
    uint32_t total = finding->roots.count + finding->has_more_roots;
    uint32_t named = 0;
    buffer_add_text(&text, advice);
    VEC_EACH (root, &finding->roots) {
        if (!finding->structure || *root == finding->structure->root)
            continue;
        named++;
        buffer_printf(&text, "%s%s",
                      named == 1           ? " It is also held by "
                      : named + 1 == total ? " and "
                                           : ", ",
                      advice_name_holder(profile, *root));
    }
    if (finding->has_more_roots)
        buffer_add_text(&text, named ? " and others" : " It is also held by other roots");
    if (named || finding->has_more_roots)
        buffer_add_text(&text, ", which must let go of it too.");
    return buffer_finish(&text, &profile->arena);
}

// Whether closures are a good part of it.
static bool has_closures(const Finding *finding) {
    double bytes = 0;
    VEC_EACH (site, &finding->sites)
        if (form_head((*site)->form) == HEAD_FUNCTION)
            bytes += (*site)->amounts[finding->metric].bytes;
    return bytes >= finding->amounts[finding->metric].bytes / 3;
}

static const char *advice_on_growth(Profile *profile, const Finding *finding) {
    Arena *arena = &profile->arena;
    if (is_native(finding->site))
        return native_advice_on_growth(profile, finding->site);
    const char *name = holder(profile, finding);
    if (finding->structure && finding->structure->root->kind == TRACE_STEP_OTHER)
        return arena_printf(arena,
                            "No variable of the program holds it, but %s: close channels, and "
                            "release what C code, finalisers and ephemerons keep.",
                            name);
    HolderKind kind = HOLDER_PLAIN;
    VEC_EACH (site, &finding->sites)
        if (finding->structure && kind != HOLDER_LAZY && kind != HOLDER_CONTINUATION) {
            HolderKind own = holders_kind((*site)->retainer, finding->structure);
            kind = own == HOLDER_PLAIN ? kind : own;
        }
    switch (kind) {
    case HOLDER_LAZY:
        return arena_printf(arena,
                            "Lazy values that are not yet forced pile up in %s: compute them at "
                            "once, or let them capture less.",
                            name);
    case HOLDER_CONTINUATION:
        return arena_printf(arena,
                            "Suspended continuations hold it: continue or discontinue them, and "
                            "remove them from %s.",
                            name);
    case HOLDER_QUEUE:
        return arena_printf(arena, "Bound %s, or let its consumer keep up.", name);
    case HOLDER_TABLE:
        return arena_printf(arena,
                            "Bound %s or remove old entries. If it is a cache, check that its keys "
                            "ever repeat.",
                            name);
    case HOLDER_PLAIN:
    case HOLDER_WRAPPER:
        break;
    }
    if (has_closures(finding))
        return arena_printf(arena,
                            "Closures pile up in %s: look for callbacks that are never run or "
                            "removed, or a loop that wraps each turn in a new handler.",
                            name);
    return arena_printf(arena, "Bound %s or remove old entries.", name);
}

static bool holds_much(const Profile *profile, const SiteProfile *site) {
    return site->amounts[METRIC_PEAK].samples >= FINDING_MIN_SAMPLES &&
           site->amounts[METRIC_PEAK].bytes >= profile->total[METRIC_PEAK].bytes / 4;
}

static const char *advice_on_churn(const Profile *profile, const SiteProfile *site) {
    if (is_native(site))
        return site->marks & 1U << MARK_INCREASING_SIZES
                   ? "Its blocks grow step by step: reserve the final size at the start."
                   : "Reuse one buffer, hoist it out of the loop, or put it on the stack.";
    if (site->marks & 1U << MARK_INCREASING_SIZES)
        return "Its blocks grow step by step: start at the final size, or use a Buffer.";
    if (site->retainer && holds_much(profile, site))
        return "Its blocks last long enough to be promoted, which costs the collector most: update "
               "them in place, or keep fewer.";
    switch (form_head(site->form)) {
    case HEAD_FLOAT:
        return "These are boxed floats: keep them in an all-float record or a float array.";
    case HEAD_STRING:
        return "Build the string in a Buffer, not with ^ in a loop. To parse one, work on "
               "positions, not substrings.";
    case HEAD_FUNCTION:
        return "These are closures: define the function once, outside the loop.";
    case HEAD_LIST:
        return "Fold or iterate without building the list, or hoist it out of the loop.";
    case HEAD_UNKNOWN:
    case HEAD_OTHER:
    case HEAD_BYTES:
    case HEAD_ARRAY:
        break;
    }
    return "Reuse it, or hoist it out of the loop.";
}

// Lists, arrays and the library's containers are never lazy, but a user's own type may be.
static bool may_be_lazy(const Finding *finding) {
    const Retainer *path = finding->site->retainer;
    if (path)
        return !path->parent || path->holder == HOLDER_PLAIN || path->holder == HOLDER_LAZY ||
               path->parent->holder == HOLDER_LAZY;
    TypeHead head = form_head(finding->site->form);
    return head == HEAD_OTHER || head == HEAD_FUNCTION;
}

static FindingWords on_peak(Profile *profile, const Finding *finding) {
    Arena *arena = &profile->arena;
    const char *bytes = estimate(profile, finding, finding->bytes);
    if (name_is(finding->site->type, TRACE_FILE_MAPPING_TYPE))
        return (FindingWords){
            arena_printf(arena, "One phase has %s of it resident at once.", bytes),
            native_advice_on_growth(profile, finding->site)};
    return (FindingWords){
        arena_printf(arena, "One phase has %s of it live at once, and so sets the memory limit.",
                     bytes),
        !is_native(finding->site) && may_be_lazy(finding)
            ? "Stream it, or work in batches. Do not hold the head of a lazy sequence."
            : "Stream it, or work in batches."};
}

static FindingWords on_churn(Profile *profile, const Finding *finding) {
    Arena *arena = &profile->arena;
    const SiteProfile *site = finding->site;
    const char *live =
        site->most_live > 0
            ? arena_printf(arena, "at most %s", estimate(profile, finding, site->most_live))
            : "next to none of it";
    bool costs_space = site->findings & 1U << FINDING_GROWING || holds_much(profile, site);
    return (FindingWords){
        arena_printf(arena, "%s allocated, and %s live: %s.",
                     estimate(profile, finding, finding->bytes), live,
                     costs_space ? "the rest costs only time" : "it costs time, not space"),
        advice_on_churn(profile, site)};
}

static const char *on_freeing(Profile *profile, const Finding *finding) {
    double freed = finding->growing.freed;
    if (profile->is_dump)
        return "";
    if (freed >= finding->bytes / 5)
        return arena_printf(&profile->arena, ", though %s in all was freed",
                            estimate(profile, finding, freed));
    if (finding->metric != METRIC_END)
        return ", kept until the very end";
    return freed < finding->bytes / 200 ? ", and none of it freed" : ", and little of it freed";
}

static FindingWords on_growing(Profile *profile, const Finding *finding) {
    Arena *arena = &profile->arena;
    if (finding->growing.block_size > 0)
        return (FindingWords){
            arena_printf(arena,
                         "One block, replaced by a larger one all through the run, has reached %s.",
                         words_size(arena, finding->growing.block_size)),
            arena_printf(arena, "Empty or bound %s, or write it out as it fills.",
                         finding->structure ? holder(profile, finding) : "it")};
    const char *rest = on_freeing(profile, finding);
    return (FindingWords){arena_printf(arena, "%s more in each quarter of the run%s.",
                                       estimate(profile, finding, finding->growing.per_quarter),
                                       rest),
                          advice_on_growth(profile, finding)};
}

static FindingWords words_of_kind(Profile *profile, const Finding *finding) {
    Arena *arena = &profile->arena;
    const char *bytes = estimate(profile, finding, finding->bytes);
    Amount allocated = finding->amounts[METRIC_ALLOCATED];
    switch (finding->kind) {
    case FINDING_GROWING:
        return on_growing(profile, finding);
    case FINDING_CHURN:
        return on_churn(profile, finding);
    case FINDING_PEAK:
        return on_peak(profile, finding);
    case FINDING_NEVER_READ:
        return (FindingWords){
            arena_printf(arena, "%s of the %s made here was never read.",
                         words_share(arena, finding->bytes, MAX(allocated.bytes, finding->bytes)),
                         words_bytes(arena, allocated)),
            "Drop it, or make it on demand. If it is a cache, it never hits."};
    case FINDING_OVERSIZED:
        return (FindingWords){
            arena_printf(arena, "Blocks of %s use %s of their room, so %s stays empty.",
                         words_size(arena, finding->oversized.size),
                         words_share(arena, finding->oversized.used, finding->oversized.size),
                         bytes),
            arena_printf(arena, "Start at %.0f bytes and grow, or use a sparse structure.",
                         exp2(ceil(log2(finding->oversized.used + 1))))};
    case FINDING_KEPT_PAST_LAST_USE:
        return (FindingWords){
            arena_printf(arena, "%s was read, then stayed live and untouched for %s of the run.",
                         bytes, words_share(arena, finding->idle_share, 1)),
            arena_printf(arena,
                         "Cut the path from %s, often a closure's capture, or keep only the part "
                         "that is needed.",
                         holder(profile, finding))};
    case FINDING_COUNT:
        break;
    }
    UNREACHABLE();
}

static bool has_memory_outside(const Finding *finding) {
    double bytes = 0;
    VEC_EACH (site, &finding->sites)
        for (uint32_t i = 0; i < (*site)->sample_count; i++)
            if ((*site)->samples[i].source == TRACE_EXTERNAL)
                bytes += sample_amount(&(*site)->samples[i], finding->metric).bytes;
    return bytes > finding->bytes / 20;
}

FindingWords advice_for_finding(Profile *profile, const Finding *finding) {
    Arena *arena = &profile->arena;
    FindingWords words = words_of_kind(profile, finding);
    if (finding->sites.count > 1)
        words.evidence = arena_printf(arena, "From %" PRIu32 " sites: %c%s", finding->sites.count,
                                      tolower(*words.evidence), words.evidence + 1);
    if (finding->retained_bytes >= finding->bytes / 2)
        words.evidence = arena_printf(arena, "%s Dropping %s would free %s%s.", words.evidence,
                                      name_step(profile, finding->structure),
                                      words_size(arena, finding->retained_bytes),
                                      has_memory_outside(finding) ? " of the heap alone" : "");
    words.advice = with_other_roots(profile, finding, words.advice);
    return words;
}
