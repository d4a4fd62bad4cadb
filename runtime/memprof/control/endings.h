// How the profiler's work ends with the process: by exit or exec, and by SIGTERM or SIGINT.
#pragma once
#include <stdbool.h>

// The hook for process_at_end.
void endings_wind_up(bool replacing);

// From now on, where the program leaves SIGTERM or SIGINT to the system, a running trace is ended
// as at an exit. Then the process dies of the signal.
void endings_catch_signals(void);

// Whether such a signal has come. Needs no lock.
bool endings_are_due(void);

// In a forked child, at once.
void endings_abandon(void);
