// Access tracking in machine Flow (common/abi/access.h).
#include "common/abi/access.h"
#include "compiler/native/passes/expand.h"
#include "compiler/native/passes/passes.h"

enum { MOST_LOOKED_BACK = 24 };

Inst *expand_touch(Cursor *cursor, const Inst *inst) {
    AccessManner manner = access_unpack(inst->prim->prim.index);
    const Inst *index = inst->operands[1];
    if (fold_is_constant(index) && (uint64_t)index->number / 2 <= ACCESS_MOST_UNITS) {
        manner.start = (unsigned)index->number / 2;
        manner.has_index = false;
    }
    // Static data is never sampled.
    if (inst->operands[0]->op != FLOW_SYMBOL && !fold_is_constant(inst->operands[0]))
        flow_emit(cursor, FLOW_TOUCH, KIND_NONE, inst->operands, 1 + manner.has_index)->number =
            access_pack(manner);
    return flow_tagged(cursor->function, 0);
}

static bool absorb(Inst *earlier, const Inst *later) {
    AccessManner a = access_unpack((uint32_t)earlier->number);
    AccessManner b = access_unpack((uint32_t)later->number);
    unsigned end = MAX(a.start + a.length, b.start + b.length);
    if (earlier->count != later->count || a.is_write != b.is_write || a.unit != b.unit ||
        memcmp(earlier->operands, later->operands, later->count * sizeof(Inst *)) != 0 ||
        a.count + b.count > ACCESS_MOST_COUNT || end > ACCESS_MOST_UNITS)
        return false;
    a.count += b.count;
    a.start = MIN(a.start, b.start);
    a.length = end - a.start;
    earlier->number = access_pack(a);
    return true;
}

// An access that may never happen, or only much later, is not reported ahead of time.
static void merge_backwards(Inst *touch) {
    Inst *earlier = touch->previous;
    for (int i = 0; earlier && i < MOST_LOOKED_BACK; i++, earlier = earlier->previous) {
        if (flow_is(earlier, SAFE_POINT) && earlier->op != FLOW_RESERVE)
            return;
        if (earlier->op == FLOW_TOUCH && absorb(earlier, touch)) {
            flow_remove(touch);
            return;
        }
    }
}

void flow_merge_touches(FlowFunction *function) {
    EACH_BLOCK (block, function)
        EACH_INST (inst, block)
            if (inst->op == FLOW_TOUCH)
                merge_backwards(inst);
}
