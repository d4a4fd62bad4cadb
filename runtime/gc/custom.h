// Custom blocks that have a finaliser or own memory. They are listed, since sweeping never looks
// at a block.
#pragma once
#include "runtime/core/engine.h"

void custom_after_minor(void);

// Finalises the unmarked ones until the budget is spent. True once all are done.
bool custom_finalise_dead(intnat *budget);

void custom_scan_weak(RootVisitor *visit);
