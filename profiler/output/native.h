// What reports say only of C, C++ and Rust programs (analysis/native.h).
#pragma once
#include "profiler/output/advice.h"
#include "profiler/output/json_writer.h"
#include "profiler/output/text.h"

// Lines for the totals: the resident size by its parts, and lost against reachable.
void native_put_totals(Report *report);

// Adds what the traces say that they miss, and what stands out in the figures above.
void native_add_notes(Profile *profile, NoteVec *notes);

// For a site whose blocks come from malloc or a mapping, and that was still growing.
const char *native_advice_on_growth(Profile *profile, const SiteProfile *site);

// Of one process, or with NULL of all.
void native_put_resident_json(JsonWriter *json, Profile *profile, const Process *process);

// Of one user site, or with NULL of all.
void native_put_verdicts_json(JsonWriter *json, const Profile *profile, const SiteProfile *site);
