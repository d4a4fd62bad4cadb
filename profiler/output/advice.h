// What a report says in sentences: findings, and notes on how far the figures can be trusted.
// Results live in the profile's arena.
#pragma once
#include "profiler/analysis/profile.h"

enum { GOOD_SAMPLES = 1000 };

// advice.c

extern const char *const finding_titles[FINDING_COUNT]; // "never read"

typedef struct {
    const char *evidence, *advice;
} FindingWords;

FindingWords advice_for_finding(Profile *profile, const Finding *finding);

// "Main.table", "a local variable of Main.serve", or "server.replies (under Main.server)".
const char *advice_name_holder(Profile *profile, const Retainer *path);

// headline.c

// The one sentence to read. It is mostly on the first finding that `metric` shows, or else on the
// largest site.
const char *advice_headline(Profile *profile, Metric metric);

// The first finding that `metric` shows, or NULL.
const Finding *advice_lead_finding(const Profile *profile, Metric metric);

// The largest part of the resident memory that no site is blamed for.
typedef struct {
    const char *sentence; // NULL unless it is large
    bool dominates;       // it dwarfs what the sites hold
} Overhead;

Overhead advice_overhead(Profile *profile);

// notes.c

typedef VEC(const char *) NoteVec;

// What changes the meaning of the figures, such as a trace that is cut short.
NoteVec advice_caveats(Profile *profile);

// Those, and then hints on how to learn more.
NoteVec advice_notes(Profile *profile, Metric metric);
