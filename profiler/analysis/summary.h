// What a comparison needs of a run: its totals and user sites. It comes from a trace, or from a
// report that `cria report --format json` saved.
#pragma once
#include "profiler/analysis/profile.h"

// In a JSON report. It rises only if a field changes its meaning, not when one is added.
enum { REPORT_FORMAT_VERSION = 2 };

typedef struct {
    const char *function, *file;
    const char *type; // "" if unknown
    uint32_t line, start_char, end_char;
    Amount amounts[METRIC_COUNT];
    const char *name; // the function, the same however a release spelt it
} SummarySite;

typedef struct {
    const char *path;
    Profile *profile; // owns the memory; it has no processes if the summary is of a saved report
    VEC(SummarySite) sites;
    Amount total[METRIC_COUNT];
    bool truncated, end_is_exact, peak_has_garbage, has_unseen_children;
    const char *blind_spot; // or NULL
} Summary;

// Returns NULL, or one line on what is wrong. Either way, the caller frees `summary->profile`.
const char *summary_load(Summary *summary, const char *path, ProfileOptions *options);

// Why the profile covers only part of its run, as a phrase such as "is truncated"; or NULL.
const char *profile_blind_spot(const Profile *profile);
