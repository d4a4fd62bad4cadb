// Clean-ups that keep the graph small.
#include "compiler/flow/tidy.h"

// Keeps the parameters for which `keep` holds, and their arguments.
static void filter_params(Block *block, bool (*keep)(const Inst *param)) {
    VEC_EACH (edge, &block->predecessors) {
        InstVec *arguments = &(*edge)->arguments;
        arguments->count = 0;
        for (uint32_t i = 0; i < block->params.count; i++)
            if (keep(block->params.items[i]))
                arguments->items[arguments->count++] = arguments->items[i];
    }
    uint32_t kept = 0;
    VEC_EACH (param, &block->params)
        if (keep(*param))
            block->params.items[kept++] = *param;
    block->params.count = kept;
}

// The one value other than itself that the parameter gets, or NULL.
static Inst *only_argument(const Block *block, uint32_t index) {
    Inst *only = NULL;
    VEC_EACH (edge, &block->predecessors) {
        Inst *argument = flow_resolve((*edge)->arguments.items[index]);
        if (argument == only || argument == block->params.items[index])
            continue;
        if (only)
            return NULL;
        only = argument;
    }
    return only;
}

static bool is_not_replaced(const Inst *param) {
    return !param->replacement;
}

static bool remove_trivial_params(Block *block) {
    bool changed = false;
    for (uint32_t i = 0; i < block->params.count; i++) {
        block->params.items[i]->replacement = only_argument(block, i);
        changed |= block->params.items[i]->replacement != NULL;
    }
    if (changed)
        filter_params(block, is_not_replaced);
    return changed;
}

// Latest first, so that a chain of empty blocks collapses in one go. A jump back stays, as it
// may close a cycle of them.
static bool bypass_empty_blocks(FlowFunction *function) {
    bool changed = false;
    for (uint32_t i = function->blocks.count; i-- > 1;) {
        const Block *block = function->blocks.items[i];
        if (block->first->op != FLOW_JUMP || block->params.count > 0 ||
            flow_goes_back(block->successors.items[0]))
            continue;
        const Edge *onward = block->successors.items[0];
        changed = true;
        VEC_EACH (edge, &block->predecessors) {
            (*edge)->to = onward->to;
            (*edge)->arguments = (InstVec){0};
            VEC_EACH (argument, &onward->arguments)
                VEC_PUSH(function->arena, &(*edge)->arguments, *argument);
        }
    }
    return changed;
}

static bool has_equal_branches(const Block *block) {
    if (block->last->op != FLOW_BRANCH || flow_successor(block, 0) != flow_successor(block, 1))
        return false;
    const InstVec *first = &block->successors.items[0]->arguments;
    for (uint32_t i = 0; i < first->count; i++)
        if (flow_resolve(first->items[i]) !=
            flow_resolve(block->successors.items[1]->arguments.items[i]))
            return false;
    return true;
}

static bool absorb_successors(Block *block) {
    bool changed = false;
    while (block->last->op == FLOW_JUMP) {
        Block *next = flow_successor(block, 0);
        if (next->predecessors.count > 1 || next->handler != block->handler)
            break;
        changed = true;
        remove_trivial_params(next);
        flow_remove(block->last);
        for (Inst *inst = next->first, *following; inst; inst = following) {
            following = inst->next;
            flow_append(block, inst);
        }
        block->is_cold |= next->is_cold;
        block->successors = next->successors;
        VEC_EACH (edge, &block->successors)
            (*edge)->from = block;
        next->first = NULL;
    }
    return changed;
}

void flow_tidy(FlowFunction *function) {
    flow_order(function);
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = 1; i < function->blocks.count; i++)
            again |= remove_trivial_params(function->blocks.items[i]);
    }
    bool changed = bypass_empty_blocks(function);
    EACH_BLOCK (block, function) {
        if (has_equal_branches(block)) {
            flow_keep_successor(block, 0);
            changed = true;
        }
    }
    if (changed)
        flow_order(function);
    changed = false;
    EACH_BLOCK (block, function)
        changed |= block->first && absorb_successors(block);
    if (changed)
        flow_order(function);
    flow_resolve_all(function);
}

static bool must_stay(const Inst *inst) {
    if (inst->op == FLOW_PRIM)
        return core_prim_effect(&inst->prim->prim) > EFFECT_ALLOCATES;
    return flow_is(inst, EFFECT | TERMINATOR);
}

// Here `uses` only says whether the value is needed, and a parameter's `number` is its index.
static void mark_needed(FlowFunction *function, InstVec *pending, Inst *inst) {
    if (inst->uses == 0) {
        inst->uses = 1;
        VEC_PUSH(function->arena, pending, inst);
    }
}

static bool is_needed(const Inst *param) {
    return param->uses > 0;
}

static void mark_operands(FlowFunction *function, InstVec *pending) {
    while (pending->count > 0) {
        const Inst *inst = VEC_POP(pending);
        for (uint32_t i = 0; i < inst->count; i++)
            mark_needed(function, pending, inst->operands[i]);
        if (inst->op == FLOW_PARAM)
            VEC_EACH (edge, &inst->block->predecessors)
                mark_needed(function, pending, (*edge)->arguments.items[inst->number]);
    }
}

void flow_remove_dead_code(FlowFunction *function) {
    InstVec pending = {0};
    EACH_BLOCK (block, function) {
        for (uint32_t i = 0; i < block->params.count; i++) {
            block->params.items[i]->uses = 0;
            block->params.items[i]->number = i;
        }
        EACH_INST (inst, block) {
            inst->uses = 0;
            if (must_stay(inst))
                mark_needed(function, &pending, inst);
        }
    }
    mark_operands(function, &pending);
    EACH_BLOCK (block, function) {
        if (block != function->entry)
            filter_params(block, is_needed);
        EACH_INST (inst, block)
            if (!is_needed(inst))
                flow_remove(inst);
    }
}
