// The scores and marks of Memoro ("Detailed Heap Profiling", ISMM 2018), adapted to sampling and to
// a collector. docs/reports.adoc defines them.
#pragma once
#include "profiler/analysis/profile.h"

typedef enum { SCORE_USAGE, SCORE_LIFETIME, SCORE_USEFUL_LIFETIME, SCORE_COUNT } Score;

typedef struct {
    double geometric_mean, variance;
    uint32_t sites; // 0 if the traces have no data for the score
} ProgramScore;

// Fills in each user site's access, lifetime and marks.
void scores_compute(Profile *profile);

// Over the user sites that have enough samples for a finding.
ProgramScore scores_of_program(const Profile *profile, Score score);

// The share of the block that lies between the lowest and highest offset touched.
double sample_coverage(const Sample *sample);

// The clock at the last access, within the sample's life. Initialising is an access.
uint64_t sample_last_use(const Sample *sample);
