#include "compiler/native/passes/aliasing.h"

enum {
    EVERY_REGION = (1 << REGION_COUNT) - 1,
    MUTABLE_REGIONS = EVERY_REGION & ~(1 << MEMORY_FIXED | 1 << MEMORY_HELD),
    EVERY_FIELD = ((1 << FIELD_REGIONS) - 1) << FIRST_FIELD_REGION,
};

unsigned memory_region(const FlowFunction *function, const Inst *inst) {
    if (inst->memory != MEMORY_FIELD || inst->has_index)
        return inst->memory;
    return FIRST_FIELD_REGION +
           (unsigned)((uint64_t)inst->number / function->word_bytes % FIELD_REGIONS);
}

static RegionSet store_writes(const FlowFunction *function, const Inst *store) {
    if (store->memory == MEMORY_FIXED)
        return 0; // it initialises a new block
    RegionSet regions = 1U << memory_region(function, store);
    if (store->memory == MEMORY_FIELD)
        regions |= store->has_index ? EVERY_FIELD : 1U << MEMORY_FIELD;
    return store->op == FLOW_WRITE_FIELD ? regions | 1U << MEMORY_POINTER : regions;
}

RegionSet memory_writes(const FlowFunction *function, const Inst *inst) {
    switch (inst->op) {
    case FLOW_STORE:
    case FLOW_WRITE_FIELD:
        return store_writes(function, inst);
    case FLOW_C_LEAF:
        return inst->memory == MEMORY_FIXED ? 0 : MUTABLE_REGIONS;
    case FLOW_VECTOR_LOOP:
    case FLOW_RESERVE: // other threads and signal handlers may run here
    case FLOW_POLL:
    case FLOW_CHECK_STACK:
        return MUTABLE_REGIONS;
    case FLOW_OPAQUE:
        return inst->number == HIDES_OPERAND ? 0 : EVERY_REGION;
    case FLOW_CATCH:
        return EVERY_REGION;
    default:
        return flow_is(inst, CALLS) ? EVERY_REGION : 0;
    }
}

RegionSet *memory_loop_writes(const FlowFunction *function) {
    RegionSet *writes = ARENA_ARRAY(function->arena, RegionSet, function->loops.count);
    EACH_BLOCK (block, function)
        for (const Inst *inst = block->loop ? block->first : NULL; inst; inst = inst->next)
            writes[block->loop->id] |= memory_writes(function, inst) |
                                       (RegionSet)(inst->op == FLOW_RESERVE) << MEMORY_HELD;
    VEC_EACH (loop, &function->loops)
        if ((*loop)->outer)
            writes[(*loop)->outer->id] |= writes[(*loop)->id];
    return writes;
}
