// Measures a traced process from outside: its resident size, how much of each mapping is resident,
// and at each new high what it is all made of.
#pragma once
#include "common/malloc/mapping_calls.h"
#include "profiler/monitor/account.h"

// A zeroed one is ready.
typedef struct {
    uint64_t noted, most_noted;       // the size and the kernel's high mark, as the trace has them
    uint64_t surveyed;                // the size at the last survey
    uint64_t survey_end, survey_cost; // microseconds
    bool has_new_mappings, has_hidden;
    Account highest;
    uint64_t highest_size;
} Resident;

// Takes the events that the process has posted meanwhile.
typedef void CatchUp(void *context);

// At each tick of the clock. It surveys the pages only as often as is cheap.
void resident_measure(Session *session, const ProcessStatus *status, CatchUp *catch_up,
                      void *context);

// As the process waits to end.
void resident_measure_last(Session *session);

// Before a call is applied: fills in or bounds its measure of the pages that it gives up.
void resident_check_call(Session *session, MappingCall *call);
