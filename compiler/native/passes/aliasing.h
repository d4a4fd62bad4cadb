// Which instructions may change what a load reads. Memory is cut into regions: a load reads one,
// and an instruction writes a set of them.
#pragma once
#include "compiler/flow/flow.h"

enum {
    // The first regions are the classes of Memory, where MEMORY_FIELD stands for indexed elements.
    // Fields at constant offsets follow, told apart by their index modulo FIELD_REGIONS.
    FIRST_FIELD_REGION = MEMORY_BYTES + 1,
    FIELD_REGIONS = 8,
    REGION_COUNT = FIRST_FIELD_REGION + FIELD_REGIONS,
};

typedef uint32_t RegionSet;

// What is computed without memory counts as reading MEMORY_FIXED. Only calls write that: nothing
// there changes, but making a value again costs less than keeping it across a call.
unsigned memory_region(const FlowFunction *function, const Inst *inst);
RegionSet memory_writes(const FlowFunction *function, const Inst *inst);

// What each loop writes, by its id.
RegionSet *memory_loop_writes(const FlowFunction *function);
