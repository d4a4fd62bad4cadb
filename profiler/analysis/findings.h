// Findings: verdicts on the causes that matter. docs/reports.adoc states the rules.
#pragma once
#include "profiler/analysis/profile.h"

enum { FINDING_MIN_SAMPLES = 30 };

// Fills in the profile's findings and each site's. The scores must be there.
void findings_compute(Profile *profile);

// The measure that a report should lead with.
Metric findings_lead_metric(const Profile *profile);

bool finding_has_site(const Finding *finding, const SiteProfile *site);
