// The functions of Gc.finalise, which get their block back, and of Gc.finalise_last, which do not.
// Each runs in the domain that registered it.
#pragma once
#include "runtime/core/engine.h"

void finalisers_prepare_domain(void);

// Leaves to the others the calls of one that has ended.
void finalisers_bequeath(Domain *domain);

void finalisers_scan(RootScope scope, RootVisitor *visit);
void finalisers_scan_weak(RootVisitor *visit);

void finalisers_after_minor(void);

// Queues the calls of the first kind whose blocks are not marked, and shades those blocks.
void finalisers_revive_dead(void);

// Queues the calls of the second kind.
void finalisers_after_marking(void);
