// Roots: where the collector finds the values that the program can reach directly.
#pragma once
#include "runtime/core/engine.h"

// Visits them all. A root may be visited more than once.
void roots_scan(RootScope scope, RootVisitor *visit);

// The part of them that is neither a top-level value nor in an OCaml frame. Threads must be parked.
void roots_scan_runtime(RootScope scope, RootVisitor *visit);
