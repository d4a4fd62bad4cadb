// The part of `cria diff` that compares two censuses.
#pragma once
#include "cli/reporting.h"

// Whether either of the request's files is a census.
bool heap_is_compared(const ReportRequest *request);

// Returns the exit status. A failure exits.
int heap_compare(ReportRequest *request, Gate gate);
