// The processor time that the collector takes. It is measured only while a trace wants
// it.
#pragma once
#include "common/base/macros.h"

typedef enum { PAUSE_MINOR, PAUSE_MAJOR, PAUSE_KINDS } PauseKind;

typedef struct {
    uint64_t microseconds[PAUSE_KINDS]; // since timing started
    uint64_t longest;                   // since the last pauses_take
} Pauses;

void pauses_start_timing(void);
void pauses_stop_timing(void);
Pauses pauses_take(void);

// Around a piece of the collector's work. Pieces do not nest.
uint64_t pause_begin(PauseKind kind);
void pause_end(PauseKind kind, uint64_t beginning);

// Hears of each piece, unless it is NULL.
extern void (*pause_listener)(PauseKind kind, bool has_ended);
