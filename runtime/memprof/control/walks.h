// Decides when to look for the holders of samples, and hands the findings to the trace and to
// dumps.
#pragma once
#include "common/base/macros.h"

// Safe in a signal handler.
void walks_request_dump(void);

// Whether a walk is under way or waits for its turn. Needs no lock.
bool walks_are_pending(void);

// Hands over what a walk has found, and starts the next if one is wanted. It never waits for long.
void walks_advance(void);

// Does all the walks that are wanted, however long that takes.
void walks_finish(void);

// In a forked child, at once.
void walks_abandon(void);
