// Tells what was reachable from what only waited for the collector.
//
// A trace says when the collector found a sample dead, which may be long after the program dropped
// it. Each completed marking is a moment at which reachability is known. Between two of them, a
// site is taken to go on as it did before: if its stock was growing, its new blocks stay until it
// stops making them, and otherwise they are garbage at once. docs/internals/analysis.adoc has an
// example.
#pragma once
#include "profiler/analysis/profile.h"

// For each process whose trace has markings: sets when its kept samples were lost, and from that
// the peak, the most that each site had live, and the end if no walk has settled it. Drops the
// samples from outside the selection, which are read only to judge the others.
void reachable_settle(Profile *profile);
