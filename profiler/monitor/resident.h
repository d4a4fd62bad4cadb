// Measures a traced process from outside: its resident size, how much of each mapping is resident,
// and at each new high what the rest is.
#pragma once
#include "profiler/monitor/session.h"

// At each tick of the clock. It looks closely only as often as is cheap. The caller then takes the
// events that have come meanwhile, and commits the mappings' measures.
void resident_measure(Session *session, const ProcessStatus *status);

// Closely, as the process is about to end.
void resident_measure_last(Session *session);
