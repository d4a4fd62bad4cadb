// Roots: where the collector finds the values that the program can reach directly.
#pragma once
#include "runtime/core/engine.h"

// Visits them all, with the world stopped. A root may be visited more than once.
void roots_scan(RootVisitor *visit);

// The part of them that is neither a top-level value nor in an OCaml frame. Threads must be parked.
void roots_scan_runtime(RootVisitor *visit);

// Those that may be young, beyond the remembered sets, which have the top-level values: first the
// calling domain's, and then those that belong to none. The visitor must leave none young.
void roots_scan_young_of_domain(RootVisitor *visit);
void roots_scan_young_of_process(RootVisitor *visit);
