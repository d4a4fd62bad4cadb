// Puts the events of a version 3 trace into time order, and file order at equal times.
//
// Each domain's events are in order, but its packets may be written long after another's. Only a
// window of events is held, so one that is later than the whole window is applied when it comes.
// Most traces have one domain: if a whole window shows no other, nothing is held until one appears.
#pragma once
#include "profiler/analysis/ledger.h"

typedef struct Reorder Reorder;

Reorder *reorder_new(Ledger *ledger);
void reorder_add(Reorder *reorder, uint32_t domain, const LedgerEvent *event);

// Applies every event that is held.
void reorder_drain(Reorder *reorder);
void reorder_free(Reorder *reorder);
