// What the traces of C, C++ and Rust programs add: the parts of the resident size, mappings, and
// which blocks were lost.
#pragma once
#include "profiler/analysis/origins.h"

// Keeps the account with the most resident bytes.
void native_note_resident(Process *process, const TraceResident *resident);

// Each process at its own highest. All 0 unless some process has an account.
TraceResident native_resident(const Profile *profile);
uint64_t resident_total(const TraceResident *resident);

// The part that a kind of cause explains.
static inline ResidentPart cause_part(CauseKind kind) {
    return kind == CAUSE_THREADS  ? RESIDENT_STACKS
           : kind == CAUSE_MODULE ? RESIDENT_STATIC
                                  : RESIDENT_SPARE;
}

// The causes of one kind, in a process's account, that have the same frame to blame.
struct ResidentCause {
    const Process *process;
    CauseKind kind;
    Name module;        // for CAUSE_MODULE
    const Frame *frame; // NULL without a stack
    double excess;      // resident less live: sampling error may make it negative
    double bytes;       // from native_causes
    struct {
        const Place **places; // outermost first
        uint32_t depth;
        double excess;
    } largest; // of its stacks
};

typedef VEC(const ResidentCause *) CauseVec;

// For a TRACE_CAUSE. One of another account than the process's is left out.
void native_note_cause(Profile *profile, Process *process, OriginFinder *finder,
                       const TraceItem *item);

// Of one process, or with NULL of all; by falling bytes.
CauseVec native_causes(Profile *profile, const Process *only);

// What the scan at exit made of the blocks from malloc that were still live.
typedef struct {
    Amount lost, reachable;
} Verdicts;

// Of one user site, or with NULL of all.
Verdicts native_verdicts(const Profile *profile, const SiteProfile *site);

bool type_is_mapping(Name type);

static inline bool retainer_is_lost(const Retainer *retainer) {
    return retainer && retainer->kind == TRACE_STEP_LOST;
}
