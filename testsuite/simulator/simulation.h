// A make-believe program that writes real traces, through the real sampler and writer. Tests know
// its true figures, and can give it behaviour that would take a long run to produce.
#pragma once
#include "common/trace/writer.h"

enum { SIMULATION_STEPS = 1000, SIMULATION_STEP_MICROSECONDS = 1000 };

typedef enum { DIES_YOUNG = 0, NEVER_DIES = SIMULATION_STEPS + 1 } Death; // or a step

typedef struct {
    const char *function, *type;
    const char *callee; // a library function that allocates for it, or NULL
    uint32_t line;
    uint32_t words;          // of a block, with its header
    double megabytes;        // allocated in all, evenly over its steps
    uint32_t first, last;    // steps; a `last` of 0 is the end
    uint32_t death;          // a Death
    const char *root;        // what holds it, or NULL
    TraceStepKind root_kind; // a local variable lets go just before the exit
    double coverage;         // the share of each block that is read
    uint32_t last_read;      // a step; 0 for the step of its birth
} SimulatedSite;

typedef struct {
    const SimulatedSite *sites; // they end with one that has no function
    const char *file;
    double rate;
    uint64_t seed;
    unsigned word_bits;
    bool tracks_access;
    uint32_t depth; // the most calls, chosen at random among a few, between Main and a site
} Simulation;

void simulation_write(const Simulation *simulation, const char *path);
