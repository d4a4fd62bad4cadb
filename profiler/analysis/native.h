// What the traces of C, C++ and Rust programs add: the parts of the resident size, mappings, and
// which blocks were lost.
#pragma once
#include "profiler/analysis/profile.h"

// Keeps the account with the most resident bytes.
void native_note_resident(Process *process, const TraceResident *resident);

// Each process at its own highest. All 0 unless some process has an account.
TraceResident native_resident(const Profile *profile);
uint64_t resident_total(const TraceResident *resident);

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
