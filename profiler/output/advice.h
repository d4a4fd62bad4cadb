// What a report says in sentences: findings, and notes on how far the figures can be trusted.
// Results live in the profile's arena.
#pragma once
#include "profiler/analysis/profile.h"

typedef struct {
    const char *title;    // "never read"
    const char *evidence; // one sentence about the site
    const char *advice;
} FindingWords;

FindingWords advice_for_finding(Profile *profile, const Finding *finding);

// The one sentence to read: on the first finding that `metric` shows, or else on the largest site.
const char *advice_headline(Profile *profile, Metric metric);

// The first finding that `metric` shows, or NULL.
const Finding *advice_lead_finding(const Profile *profile, Metric metric);

typedef VEC(const char *) NoteVec;

// What is missing or doubtful, and how to mend it. The gravest comes first.
NoteVec advice_notes(Profile *profile, Metric metric);
