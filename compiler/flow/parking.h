// Parking keeps compile time linear in a function with thousands of values live at once, where a
// list of them for each block and each safe point would be quadratic.
//
// There, each long-lived value goes into a *parked* cell as soon as it is made, and is fetched for
// each use. Such a cell has a slot to itself, so liveness.c and the allocators ignore it. The
// collector must still know exactly which are live, and that is told as runs of neighbours.
#pragma once
#include "compiler/flow/flow.h"

// Fills in `function->parked`, if the function is that crowded. Works on either level of Flow.
void flow_park_values(FlowFunction *function);

// For each instruction, by id, the parked cells of values that are live before it, as indexes in
// `function->parked`. NULL if nothing is parked. The blocks must be in order.
const SlotRunVec *parking_find_roots(const FlowFunction *function);
