// One look at which pages of a process are resident. Its anonymous pages can be *claimed*, each
// only once, so whatever is made of the claims counts no byte twice.
#pragma once
#include "profiler/monitor/procfs.h"

typedef struct RegionPages RegionPages;

typedef struct {
    Arena arena;
    Regions regions; // none if the system refuses
    RegionPages *pages;
    int pagemap;
} Survey;

Survey survey_begin(pid_t pid);
void survey_end(Survey *survey);

// These return bytes of [start, end): of every kind; anonymous and not yet claimed; and the same,
// but claiming them, for which the range must be whole pages.
uint64_t survey_resident(Survey *survey, uintptr_t start, uintptr_t end);
uint64_t survey_unclaimed(Survey *survey, uintptr_t start, uintptr_t end);
uint64_t survey_claim(Survey *survey, uintptr_t start, uintptr_t end);
