// Value numbering. A table remembers the last instruction of each form, which stands in for a
// later one if it dominates it and memory has not changed in between. For that, each region of
// memory has a version, which is part of the form.
#include "common/base/hash.h"
#include "compiler/native/passes/aliasing.h"
#include "compiler/native/passes/passes.h"

typedef struct {
    uint32_t of[REGION_COUNT];
} Versions;

typedef struct {
    const Inst *operands[2];
    int64_t number;
    uint32_t version;
    uint8_t op, condition, cell, scale;
} Form;

typedef struct {
    Form form;
    const Block *block; // from where it holds
    Inst *value;
} Fact;

typedef struct {
    FlowFunction *function;
    Map facts;        // by the hash of their form
    Versions *at_end; // by block order
    const RegionSet *loop_writes;
    uint32_t last_version;
    bool changed_graph;
} Numbering;

static uint64_t hash_form(const Form *form) {
    uint64_t hash = (uint64_t)form->version << 32 | (uint64_t)form->op << 24 |
                    (uint64_t)form->condition << 16 | (uint64_t)form->cell << 8 | form->scale;
    hash = hash_scramble(hash) + (uint64_t)form->number;
    for (size_t i = 0; i < COUNT_OF(form->operands); i++)
        hash = hash_scramble(hash) + (form->operands[i] ? form->operands[i]->id + 1 : 0);
    return hash;
}

static Inst *recall(const Numbering *numbering, const Form *form, const Block *block) {
    const Fact *fact = map_get_int(&numbering->facts, hash_form(form));
    if (!fact || memcmp(&fact->form, form, sizeof *form) != 0 ||
        !flow_dominates(fact->block, block))
        return NULL;
    return fact->value;
}

static void remember(Numbering *numbering, const Form *form, const Block *block, Inst *value) {
    Arena *arena = numbering->function->arena;
    Fact *fact = ARENA_NEW(arena, Fact);
    *fact = (Fact){*form, block, value};
    map_put_int(arena, &numbering->facts, hash_form(form), fact);
}

static Form form_of(const Inst *inst, uint32_t operand_count, uint32_t version) {
    Form form = {.number = inst->number,
                 .version = version,
                 .op = (uint8_t)inst->op,
                 .condition = inst->condition,
                 .cell = inst->cell,
                 .scale = inst->scale};
    for (uint32_t i = 0; i < operand_count; i++)
        form.operands[i] = inst->operands[i];
    if (flow_is(inst, COMMUTES) && inst->operands[0]->id > inst->operands[1]->id) {
        form.operands[0] = inst->operands[1];
        form.operands[1] = inst->operands[0];
    }
    return form;
}

// A condition and its opposite have one form, whose value says whether the first of them holds.
static Form branch_form(const Inst *branch, bool *is_opposite) {
    Form form = form_of(branch, 2, 0);
    *is_opposite = branch->operands[0]->kind != KIND_FLOAT && (branch->condition & 1);
    form.condition ^= *is_opposite;
    return form;
}

static void renew(Numbering *numbering, Versions *versions, RegionSet regions) {
    for (numbering->last_version += regions != 0; regions; regions &= regions - 1)
        versions->of[__builtin_ctz(regions)] = numbering->last_version;
}

static Versions versions_at_start(Numbering *numbering, const Block *block) {
    Versions versions = {{0}};
    RegionSet changed = 0;
    bool is_first = true;
    VEC_EACH (edge, &block->predecessors) {
        const Versions *incoming = &numbering->at_end[(*edge)->from->order];
        if (flow_goes_back(*edge)) {
            bool is_latch = flow_heads_loop(block) && flow_dominates(block, (*edge)->from);
            changed |=
                is_latch ? numbering->loop_writes[block->loop->id] : (1U << REGION_COUNT) - 1;
        } else if (is_first) {
            versions = *incoming;
            is_first = false;
        } else {
            for (unsigned region = 0; region < REGION_COUNT; region++)
                changed |= (RegionSet)(versions.of[region] != incoming->of[region]) << region;
        }
    }
    renew(numbering, &versions, changed);
    return versions;
}

static void learn_from_branch(Numbering *numbering, const Block *block) {
    if (block->predecessors.count != 1)
        return;
    const Edge *edge = block->predecessors.items[0];
    if (edge->from->last->op != FLOW_BRANCH)
        return;
    bool is_opposite;
    Form form = branch_form(edge->from->last, &is_opposite);
    bool holds = (edge == edge->from->successors.items[0]) != is_opposite;
    remember(numbering, &form, block, flow_constant(numbering->function, holds));
}

static void decide_branch(Numbering *numbering, Block *block) {
    bool is_opposite;
    Form form = branch_form(block->last, &is_opposite);
    const Inst *known = recall(numbering, &form, block);
    if (known) {
        flow_keep_successor(block, (known->number != 0) != is_opposite ? 0 : 1);
        numbering->changed_graph = true;
    }
}

// A later load of a whole word or float finds what was stored.
static void learn_from_store(Numbering *numbering, const Inst *store, const Versions *versions) {
    if ((store->cell != CELL_WORD && store->cell != CELL_FLOAT64) || store->memory == MEMORY_FIXED)
        return;
    Form form =
        form_of(store, store->count - 1, versions->of[memory_region(numbering->function, store)]);
    form.op = FLOW_LOAD;
    form.condition = (uint8_t)memory_region(numbering->function, store);
    remember(numbering, &form, store->block, store->operands[store->count - 1]);
}

static void number_inst(Numbering *numbering, Inst *inst, const Versions *versions) {
    unsigned region = memory_region(numbering->function, inst);
    Form form = form_of(inst, inst->count, inst->op == FLOW_CHECK ? 0 : versions->of[region]);
    if (inst->op == FLOW_LOAD)
        form.condition = (uint8_t)region;
    Inst *earlier = recall(numbering, &form, inst->block);
    // A load that may give a pointer cannot reuse one that the collector does not know about.
    if (earlier && earlier->op == FLOW_LOAD && earlier->kind == KIND_WORD &&
        inst->kind == KIND_VALUE)
        earlier = NULL;
    if (earlier) {
        inst->replacement = earlier;
        flow_remove(inst);
    } else {
        remember(numbering, &form, inst->block, inst);
    }
}

static void number_block(Numbering *numbering, Block *block) {
    Versions versions = versions_at_start(numbering, block);
    learn_from_branch(numbering, block);
    EACH_INST (inst, block) {
        flow_resolve_operands(inst);
        renew(numbering, &versions, memory_writes(numbering->function, inst));
        if ((flow_is(inst, PURE) && inst->count <= 2) || inst->op == FLOW_CHECK)
            number_inst(numbering, inst, &versions);
        else if (inst->op == FLOW_STORE || inst->op == FLOW_WRITE_FIELD)
            learn_from_store(numbering, inst, &versions);
        else if (inst->op == FLOW_BRANCH)
            decide_branch(numbering, block);
    }
    numbering->at_end[block->order] = versions;
}

void flow_number_values(FlowFunction *function) {
    flow_analyse(function);
    Numbering numbering = {
        .function = function,
        .at_end = ARENA_ARRAY(function->arena, Versions, function->blocks.count),
        .loop_writes = memory_loop_writes(function),
    };
    EACH_BLOCK (block, function)
        number_block(&numbering, block);
    flow_resolve_all(function);
    if (numbering.changed_graph)
        flow_tidy(function);
}
