// Loop-invariant code motion, for loops without calls: across a call, a hoisted value would only
// be spilled.
//
// Loads and checks move only from the header, which runs whenever the loop is entered. A check
// moves only ahead of other checks, which raise the same exception; and a load only if no check
// that might guard it stays behind.
#include "compiler/native/passes/aliasing.h"
#include "compiler/native/passes/passes.h"

// What the loop goes on using takes a register throughout.
enum { MOST_HOISTED = 40 };

typedef struct {
    const FlowFunction *function;
    const Loop *loop;
    RegionSet writes;
    Inst *landing; // the jump into the loop
    uint32_t hoisted;
} Hoister;

static bool has_invariant_operands(const Loop *loop, const Inst *inst) {
    for (uint32_t i = 0; i < inst->count; i++)
        if (inst->operands[i]->block && flow_loop_has(loop, inst->operands[i]->block))
            return false;
    return true;
}

static bool try_to_hoist(Hoister *hoister, Inst *inst) {
    if (hoister->hoisted == MOST_HOISTED || !has_invariant_operands(hoister->loop, inst) ||
        (hoister->writes >> memory_region(hoister->function, inst) & 1))
        return false;
    flow_remove(inst);
    flow_insert_before(hoister->landing, inst);
    hoister->hoisted++;
    return true;
}

// An access that a check guards has that check's index, so a check of a varying index guards
// nothing that could move. A constant index is folded away, and hides which check is its own.
static void hoist_from_header(Hoister *hoister) {
    bool may_check = true;
    bool may_load = true;
    for (Inst *inst = hoister->loop->header->first, *next; inst; inst = next) {
        next = inst->next;
        if (inst->op == FLOW_CHECK) {
            const Block *source = inst->operands[0]->block;
            if (!(may_check && try_to_hoist(hoister, inst)))
                may_load &= source && flow_loop_has(hoister->loop, source);
        } else if (flow_is(inst, PURE)) {
            if (may_load || !flow_is(inst, GUARDED))
                try_to_hoist(hoister, inst);
        } else if (inst->op != FLOW_TOUCH) {
            may_check = false;
        }
    }
}

static void hoist_from_body(Hoister *hoister, Block *block) {
    for (Inst *inst = block->first, *next; inst; inst = next) {
        next = inst->next;
        // Adding a constant is as cheap as the copy that would take its place.
        bool is_free = inst->op == FLOW_ADD && inst->operands[1]->op == FLOW_CONSTANT;
        if (flow_is(inst, PURE) && !flow_is(inst, GUARDED) && !is_free)
            try_to_hoist(hoister, inst);
    }
}

// NULL if several edges enter the loop.
static Edge *entry_edge(const Loop *loop) {
    Edge *entry = NULL;
    VEC_EACH (edge, &loop->header->predecessors) {
        if (flow_goes_back(*edge))
            continue;
        if (entry)
            return NULL;
        entry = *edge;
    }
    return entry;
}

static void hoist_loop(FlowFunction *function, const Loop *loop, RegionSet writes) {
    const Edge *entry = entry_edge(loop);
    if (!entry || (writes >> MEMORY_FIXED & 1))
        return;
    Hoister hoister = {function, loop, writes, entry->from->last, 0};
    hoist_from_header(&hoister);
    for (uint32_t i = loop->header->order + 1; i < function->blocks.count; i++) {
        Block *block = function->blocks.items[i];
        if (!flow_loop_has(loop, block))
            break;
        if (block->loop == loop && !block->is_cold)
            hoist_from_body(&hoister, block);
    }
}

void flow_hoist_invariants(FlowFunction *function) {
    if (function->loops.count == 0) // as the last analysis found; no pass adds a loop
        return;
    flow_analyse(function);
    VEC_EACH (loop, &function->loops) {
        Edge *entry = entry_edge(*loop);
        if (entry)
            flow_split_edge(function, entry);
    }
    flow_analyse(function);
    const RegionSet *writes = memory_loop_writes(function);
    VEC_EACH (loop, &function->loops)
        if (!(*loop)->has_inner)
            hoist_loop(function, *loop, writes[(*loop)->id]);
    flow_tidy(function);
}
