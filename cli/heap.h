// The parts of `cria report`, `view` and `diff` that take saved censuses.
#pragma once
#include "cli/reporting.h"

// Whether the request's one file is a census.
bool heap_is_reported(const ReportRequest *request);
void heap_report(ReportRequest *request);

// Whether either of the request's files is a census.
bool heap_is_compared(const ReportRequest *request);

// Returns the exit status. A failure exits.
int heap_compare(ReportRequest *request, Gate gate);
