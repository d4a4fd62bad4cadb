// Clean-up that serves either level of Flow. Each pass leaves the order of the blocks and their
// predecessors right, and no replacement pending.
#pragma once
#include "compiler/flow/flow.h"

// Drops blocks that are empty or never reached and parameters that always get the same value,
// and merges straight lines.
void flow_tidy(FlowFunction *function);
void flow_remove_dead_code(FlowFunction *function);
