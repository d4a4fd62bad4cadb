// The passes over one function, in the order in which native.c runs them. Each leaves the order of
// the blocks and their predecessors right, and no replacement pending.
#pragma once
#include "compiler/flow/tidy.h"

// cold_calls.c: marks as cold the detours to functions that are never inlined.
void flow_find_cold_calls(FlowFunction *function);

// expand.c: from high Flow to machine Flow.
void flow_expand(FlowFunction *function);

// jump_threading.c: lets a jump skip or simplify the tests of its arguments.
void flow_thread_jumps(FlowFunction *function);

// safe_points.c

// Makes sure that no cycle runs for long without a safe point, and that recursion checks the stack.
void flow_add_polls(FlowFunction *function);

// Gives the allocations of a straight line one bump and one check.
void flow_combine_allocations(FlowFunction *function);

// hoist.c: moves out of loops what does not change in them.
void flow_hoist_invariants(FlowFunction *function);

// numbering.c: drops the computations, loads, checks and branches that repeat an earlier one.
void flow_number_values(FlowFunction *function);

// fast_loops.c: unrolls or vectorises counted loops, and takes their bounds checks out.
void flow_add_fast_loops(FlowFunction *function);

// loops.c: makes the test of a `for` loop over an array its jump back.
void flow_rotate_counters(FlowFunction *function);

// choose.c: turns short branches that only pick a value into FLOW_CHOOSE.
void flow_convert_branches(FlowFunction *function);

// peephole.c: finds rotations, and drops the tags and extensions that nothing looks at. It leaves
// dead code for the target's `select` to remove.
void flow_peephole(FlowFunction *function);

// touches.c: gives the tracked accesses of a straight line to one block one test.
void flow_merge_touches(FlowFunction *function);
