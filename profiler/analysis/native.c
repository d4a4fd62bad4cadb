#include "profiler/analysis/native.h"

#include <stdlib.h>

uint64_t resident_total(const TraceResident *resident) {
    uint64_t total = 0;
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        total += resident->bytes[part];
    return total;
}

void native_note_resident(Process *process, const TraceResident *resident) {
    if (resident_total(resident) >= resident_total(&process->resident))
        process->resident = *resident;
}

TraceResident native_resident(const Profile *profile) {
    TraceResident sum = {0};
    VEC_EACH (process, &profile->processes)
        for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
            sum.bytes[part] += (*process)->resident.bytes[part];
    return sum;
}

// Causes

// The innermost of the user's, or else the innermost of all.
static const Frame *frame_to_blame(const Place *const *places, uint32_t depth) {
    const Frame *innermost = NULL;
    for (uint32_t i = depth; i-- > 0;) {
        if (places[i]->user)
            return places[i]->user;
        if (!innermost && places[i]->count)
            innermost = places[i]->frames[places[i]->count - 1];
    }
    return innermost;
}

static ResidentCause *find_cause(Profile *profile, Process *process, ResidentCause wanted) {
    VEC_EACH (cause, &process->causes)
        if (cause->frame == wanted.frame && cause->kind == wanted.kind &&
            cause->module == wanted.module)
            return cause;
    VEC_PUSH(&profile->arena, &process->causes, wanted);
    return &VEC_LAST(&process->causes);
}

void native_note_cause(Profile *profile, Process *process, OriginFinder *finder,
                       const TraceItem *item) {
    const TraceCause *figures = &item->cause.figures;
    if (figures->account != resident_total(&process->resident))
        return;
    const Place *places[TRACE_MAX_CAUSE_DEPTH];
    for (uint32_t i = 0; i < figures->depth; i++)
        places[i] = origin_finder_place(finder, item->cause.stack[i]);
    ResidentCause *cause = find_cause(profile, process,
                                      (ResidentCause){process, figures->kind,
                                                      name_of(&profile->names, figures->module),
                                                      frame_to_blame(places, figures->depth)});
    double excess = (double)figures->resident - (double)figures->live;
    cause->excess += excess;
    if (excess > cause->largest.excess) {
        cause->largest.places =
            arena_copy(&profile->arena, places, figures->depth * sizeof(const Place *));
        cause->largest.depth = figures->depth;
        cause->largest.excess = excess;
    }
}

// Those with an excess share what all come to together, so that sampling error adds no bytes.
static void settle_causes(Process *process, CauseKind kind) {
    double sum = 0, positive = 0;
    VEC_EACH (cause, &process->causes) {
        sum += cause->kind == kind ? cause->excess : 0;
        positive += cause->kind == kind ? MAX(cause->excess, 0) : 0;
    }
    sum = MIN(MAX(sum, 0), (double)process->resident.bytes[cause_part(kind)]);
    VEC_EACH (cause, &process->causes)
        if (cause->kind == kind && cause->excess > 0)
            cause->bytes = cause->excess * sum / positive;
}

static int by_falling_bytes(const void *left, const void *right) {
    const ResidentCause *a = *(const ResidentCause *const *)left;
    const ResidentCause *b = *(const ResidentCause *const *)right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? 1 : -1;
    return a->process == b->process ? (a > b) - (a < b)
                                    : (int)a->process->index - (int)b->process->index;
}

CauseVec native_causes(Profile *profile, const Process *only) {
    CauseVec causes = {0};
    VEC_EACH (process, &profile->processes) {
        if (only && *process != only)
            continue;
        for (CauseKind kind = 0; kind < CAUSE_KINDS; kind++)
            settle_causes(*process, kind);
        VEC_EACH (cause, &(*process)->causes)
            if (cause->bytes > 0)
                VEC_PUSH(&profile->arena, &causes, cause);
    }
    if (causes.count)
        qsort(causes.items, causes.count, sizeof(const ResidentCause *), by_falling_bytes);
    return causes;
}

// Blocks

Verdicts native_verdicts(const Profile *profile, const SiteProfile *site) {
    Verdicts verdicts = {0};
    const Sample *samples = site ? site->samples : profile->samples;
    for (uint32_t i = 0; i < (site ? site->sample_count : profile->sample_count); i++) {
        const Sample *sample = &samples[i];
        if (sample->retainer && sample->origin->process->status.info.flags & TRACE_MALLOC_ONLY)
            amount_add(retainer_is_lost(sample->retainer) ? &verdicts.lost : &verdicts.reachable,
                       sample_amount(sample, METRIC_END));
    }
    return verdicts;
}

bool type_is_mapping(Name type) {
    return name_is(type, TRACE_MAPPING_TYPE) || name_is(type, TRACE_SHARED_MAPPING_TYPE) ||
           name_is(type, TRACE_FILE_MAPPING_TYPE);
}
