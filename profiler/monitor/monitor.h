// The part of `cria profile` that runs beside a native program: it keeps the board, reads each
// process's channel (preload/protocol.h), and keeps the clock.
#pragma once
#include "profiler/monitor/session.h"

typedef struct {
    const char *folder; // for the board and the raw traces
    const char *rate;
    bool follows;
    SymbolFinder symbols;
} MonitorOptions;

typedef struct {
    pid_t pid;
    const char *path;
} RawTrace;

typedef VEC(RawTrace) RawTraces;

typedef struct Monitor Monitor;

// NULL, with errno set, if the board cannot be made. The monitor lives in the arena.
Monitor *monitor_start(Arena *arena, const MonitorOptions *options);

// In the child that is to become the program: sets the variable that leads it to the board.
void monitor_enrol(Monitor *monitor);

// Deals with what has been posted, or else sleeps until the next tick at most.
void monitor_work(Monitor *monitor);

// Once the first process has ended, with the highest resident size that wait4 gave for it and its
// children. Those that still run go on untraced. Returns a trace for each process, in the order
// that they started.
RawTraces monitor_finish(Monitor *monitor, uint64_t family_resident);
