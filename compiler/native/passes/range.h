// Bounds on the words of machine Flow, from a short look at how they are computed.
#pragma once
#include "compiler/flow/flow.h"

typedef struct {
    int64_t low, high; // inclusive, and signed
} Range;

Range range_of(const FlowFunction *function, const Inst *inst);

// Whether the word is the sign extension of its `bits` low bits.
bool range_fits(const FlowFunction *function, const Inst *inst, unsigned bits);
