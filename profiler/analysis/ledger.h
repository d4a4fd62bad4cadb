// The live samples of the trace being read, and the running totals that they add up to.
#pragma once
#include "profiler/analysis/profile.h"

// An allocation, promotion or collection, with its call stack reduced to an origin.
typedef struct {
    uint64_t time;
    Origin *origin; // NULL for an allocation that only moves the clock
    uint64_t id;    // apart from `time`, or they are copied as one, which stalls on fresh stores
    uint32_t length, samples;
    uint16_t thread;
    uint8_t kind, source; // a TraceItemKind and a TraceSource
    uint8_t slack;        // the block is so many bytes short of its length
} LedgerEvent;

typedef struct Ledger Ledger;

Ledger *ledger_new(Profile *profile, Process *process);

// Events must come in time order. One about a sample that is not live is ignored.
void ledger_apply(Ledger *ledger, const LedgerEvent *event);
void ledger_note_retainer(Ledger *ledger, uint64_t id, const Retainer *retainer);
void ledger_note_access(Ledger *ledger, uint64_t id, const TraceAccess *access);

// Ends the survivors' lives at the process's duration, settles the totals and frees the ledger.
void ledger_close(Ledger *ledger);
