// The profile's whole stacks as one tree of function names. Hidden frames are left out.
#pragma once
#include "profiler/analysis/profile.h"

typedef struct {
    Pairs nodes;   // (parent, the name's id); node 0 is the root, and has no name
    Name *names;   // by node
    double *bytes; // by node: what stacks that end there add to the metric
} CallTree;

typedef struct {
    Metric metric;
    bool fold_recursion; // a function that calls itself directly is one node
    const char *banned;  // characters that names must not have; each becomes the one after it
} CallTreeOptions;

CallTree call_tree_build(Profile *profile, CallTreeOptions options);
void call_tree_free(CallTree *tree);
