// The live samples of the trace being read, and the running totals that they add up to.
#pragma once
#include "profiler/analysis/profile.h"

// An allocation, promotion or collection, with its call stack reduced to an origin.
typedef struct {
    uint64_t time;
    Origin *origin; // NULL for an allocation that only moves the clock
    uint64_t id;    // apart from `time`, or they are copied as one, which stalls on fresh stores
    uint32_t length, samples;
    uint16_t worker;
    uint8_t kind, source; // a TraceItemKind and a TraceSource
    uint8_t slack;        // the block is so many bytes short of its length
    bool is_carried;      // the allocation was made before the file began
    bool is_outside;      // the selection, so that it counts in no total
} LedgerEvent;

typedef struct Ledger Ledger;

Ledger *ledger_new(Profile *profile, Process *process);

// Events must come in time order. One about a sample that is not live is ignored.
void ledger_apply(Ledger *ledger, const LedgerEvent *event);
void ledger_note_retainer(Ledger *ledger, uint64_t id, const Retainer *retainer, Moment walked);
void ledger_note_other_root(Ledger *ledger, uint64_t id, const Retainer *root);
void ledger_note_access(Ledger *ledger, uint64_t id, const TraceAccess *access);

// The collections that follow are the verdict of the process's newest marking, or of the last walk.
void ledger_note_marking(Ledger *ledger);
void ledger_note_exit(Ledger *ledger);

// A rotated file repeats the live samples under new ids. If the ledger has one as `earlier_id`,
// this makes the two one sample again.
bool ledger_link(Ledger *ledger, uint64_t id, uint64_t earlier_id);
// Otherwise this gives it its birth, and stops counting it if that was before the time `from`.
void ledger_date(Ledger *ledger, uint64_t id, Moment born, uint64_t from);
// Ends the lives of the samples with lower ids, which a rotated file has not repeated.
void ledger_forget_before(Ledger *ledger, uint64_t id, uint64_t time);

// Ends the survivors' lives at the end of the process's trace, settles the totals and frees the
// ledger.
void ledger_close(Ledger *ledger);
