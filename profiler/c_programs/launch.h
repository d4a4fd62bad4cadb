// Runs a program under tracing, and gathers the traces of its processes.
#pragma once
#include "common/base/vec.h"

typedef struct {
    Arena *arena;
    char **arguments;       // they end with NULL
    const char *executable; // the file to run
    bool is_crias;          // it traces itself
    const char *trace, *rate;
    bool follows;        // descendants write TRACE.PID
    const char *preload; // the interposer's path

    // Results:
    int wait_status;
    VEC(const char *) traces; // those written; the first process's comes first
} Launch;

// The program keeps this process's streams. Ctrl-C and other signals reach it and not this
// process, which outlives it. Returns NULL, or one line on what went wrong.
const char *launch_run(Launch *launch);
