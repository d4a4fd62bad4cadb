// Lays out a function: its blocks, and the jumps between them.
#include "common/abi/mutator.h"
#include "compiler/bytecode/encoder.h"

enum { SPARSEST_TABLE = 8, SMALLEST_TABLE = 3 };

static size_t here(const Encoder *encoder) {
    return encoder->code->image.bytes.length;
}

// An instruction that something jumps to cannot join the one before it.
static uint32_t new_label(Encoder *encoder) {
    encoder->last_start = 0;
    return (uint32_t)here(encoder);
}

static void patch(const Encoder *encoder, size_t operand, uint32_t label) {
    Image *image = &encoder->code->image;
    if (image->program->core->is_plugin)
        VEC_PUSH(&image->program->arena, &image->references,
                 (ImageReference){operand, sizeof(int32_t), encoder->code->start, label});
    else
        memcpy(image->bytes.bytes + operand, &(int32_t){BYTECODE_IMAGE_START + label},
               sizeof(int32_t));
}

static void encode_destination(Encoder *encoder, const Edge *edge) {
    VEC_PUSH(encoder->function->arena, &encoder->patches, (Patch){here(encoder), edge});
    encode_number(encoder, 0);
}

static bool is_moved(const Edge *edge, uint32_t index) {
    const Inst *argument = edge->arguments.items[index];
    return flow_is(argument, FLOATING) || argument->slot != edge->to->params.items[index]->slot;
}

static bool is_bare(const Edge *edge) {
    for (uint32_t i = 0; i < edge->arguments.count; i++)
        if (is_moved(edge, i))
            return false;
    return !flow_goes_back(edge);
}

typedef struct {
    Encoder *encoder;
    const Edge *edge;
    const Inst **sources; // NULL once the move is made
    bool *is_waiting;
    Inst spare;
} Shuffle;

// Makes the moves that read this one's destination first. One that is already waiting closes a
// cycle, which the spare register breaks.
static void make_move(Shuffle *shuffle, uint32_t index) {
    uint32_t to = shuffle->edge->to->params.items[index]->slot;
    shuffle->is_waiting[index] = true;
    for (uint32_t i = 0; i < shuffle->edge->arguments.count; i++) {
        const Inst *source = shuffle->sources[i];
        if (!source || flow_is(source, FLOATING) || source->slot != to)
            continue;
        if (shuffle->is_waiting[i]) {
            encode_move(shuffle->encoder, shuffle->spare.slot, source);
            shuffle->sources[i] = &shuffle->spare;
        } else {
            make_move(shuffle, i);
        }
    }
    encode_move(shuffle->encoder, to, shuffle->sources[index]);
    shuffle->sources[index] = NULL;
}

static void encode_moves(Encoder *encoder, const Edge *edge) {
    Arena *arena = encoder->function->arena;
    uint32_t count = edge->arguments.count;
    Shuffle shuffle = {encoder,
                       edge,
                       ARENA_ARRAY(arena, const Inst *, count),
                       ARENA_ARRAY(arena, bool, count),
                       {.op = FLOW_PARAM, .slot = encoder->register_count}};
    for (uint32_t i = 0; i < count; i++)
        shuffle.sources[i] = is_moved(edge, i) ? edge->arguments.items[i] : NULL;
    for (uint32_t i = 0; i < count; i++)
        if (shuffle.sources[i])
            make_move(&shuffle, i);
}

// A jump back polls, once its moves are made.
static void encode_jump(Encoder *encoder, const Edge *edge) {
    encode_moves(encoder, edge);
    if (flow_goes_back(edge)) {
        const CoreFunction *source = encoder->function->routine->source;
        const CorePlace *place =
            edge->from->last->place || !source ? edge->from->last->place : source->place;
        encode_op(encoder, OP_LOOP);
        encode_safe_point(encoder, &encoder->live_at_start[edge->to->order],
                          sites_number(&encoder->code->sites, place, 0, 0), NULL);
    } else if (edge->to != encoder->next_block) {
        encode_op(encoder, OP_JUMP);
    } else {
        return;
    }
    encode_destination(encoder, edge);
    VEC_LAST(&encoder->patches).is_direct = true;
}

static void encode_comparison(Encoder *encoder, const Inst *branch, bool is_negated) {
    Condition condition = is_negated ? flow_opposite(branch->condition) : branch->condition;
    if (condition >= IF_ANY_BIT) {
        encode_op(encoder, condition == IF_ANY_BIT ? OP_IF_INT : OP_IF_BLOCK);
        encode_operand(encoder, branch->operands[0]);
    } else if (branch->operands[0]->kind == KIND_FLOAT) {
        encode_op(encoder, is_negated ? OP_IF_NOT_FLOAT : OP_IF_FLOAT);
        encode_operands(encoder, branch);
        encode_number(encoder, branch->number);
    } else {
        encode_op(encoder, (flow_is(branch->operands[1], FLOATING) ? OP_IF_EQ_LITERAL : OP_IF_EQ) +
                               condition);
        encode_operands(encoder, branch);
    }
}

static void encode_branch(Encoder *encoder, const Block *block) {
    Edge *const *edges = block->successors.items;
    bool is_negated = is_bare(edges[0]) == is_bare(edges[1]) ? edges[0]->to == encoder->next_block
                                                             : is_bare(edges[1]);
    encode_comparison(encoder, block->last, is_negated);
    encode_destination(encoder, edges[is_negated]);
    encode_jump(encoder, edges[!is_negated]);
}

// Leaves the operand for the destination to the caller.
static void encode_literal_test(Encoder *encoder, Opcode opcode, const Inst *subject,
                                int64_t integer) {
    int64_t tagged = (int64_t)((uint64_t)integer << 1 | 1);
    if (tagged == (int32_t)tagged) {
        encode_op(encoder, opcode);
        encode_operand(encoder, subject);
        encode_number(encoder, tagged);
        return;
    }
    encode_move(encoder, encoder->register_count, flow_constant(encoder->function, tagged));
    encode_op(encoder, opcode - OP_IF_EQ_LITERAL + OP_IF_EQ);
    encode_operand(encoder, subject);
    encode_register(encoder, encoder->register_count);
}

static void encode_table(Encoder *encoder, const Block *block, const SwitchCase *cases,
                         uint32_t count, int64_t low) {
    for (uint32_t i = 0; i < count; i++) {
        for (; low <= cases[i].high; low++) {
            bool is_gap = low < cases[i].low && block->last->cases->has_default;
            encode_destination(encoder, is_gap ? VEC_LAST(&block->successors)
                                               : block->successors.items[cases[i].successor]);
        }
    }
}

// Searches for the case, down to a run of them that is one case or dense enough for a table.
static void encode_search(Encoder *encoder, const Block *block, const SwitchCase *cases,
                          uint32_t count) {
    const Inst *subject = block->last->operands[0];
    int64_t low = cases[0].low, high = cases[count - 1].high;
    bool is_dense = count >= SMALLEST_TABLE && low > INT32_MIN / 2 && high < INT32_MAX / 2 &&
                    high - low < (int64_t)SPARSEST_TABLE * count;
    if (count > 1 && !is_dense) {
        encode_literal_test(encoder, OP_IF_GE_LITERAL, subject, cases[count / 2].low);
        size_t operand = here(encoder);
        encode_number(encoder, 0);
        encode_search(encoder, block, cases, count / 2);
        patch(encoder, operand, new_label(encoder));
        encode_search(encoder, block, cases + count / 2, count - count / 2);
        return;
    }
    if (block->last->cases->has_default) {
        encode_literal_test(encoder, low == high ? OP_IF_NE_LITERAL : OP_IF_LT_LITERAL, subject,
                            low);
        encode_destination(encoder, VEC_LAST(&block->successors));
    }
    if (block->last->cases->has_default && low != high) {
        encode_literal_test(encoder, OP_IF_GT_LITERAL, subject, high);
        encode_destination(encoder, VEC_LAST(&block->successors));
    }
    encode_op(encoder, is_dense ? OP_SWITCH : OP_JUMP);
    if (is_dense) {
        encode_operand(encoder, subject);
        encode_number(encoder, 2 * low + 1);
    }
    encode_table(encoder, block, cases, count, is_dense ? low : high);
}

static void encode_switch(Encoder *encoder, const Block *block) {
    const SwitchCases *cases = block->last->cases;
    if (block->successors.count == 0) {
        encode_op(encoder, OP_UNREACHABLE);
    } else if (block->successors.count == 1) {
        encode_jump(encoder, block->successors.items[0]);
    } else if (block->last->scale == OPERAND_IS_BLOCK) {
        encode_op(encoder, OP_SWITCH_TAG);
        encode_operands(encoder, block->last);
        encode_table(encoder, block, cases->ranges.items, cases->ranges.count, 0);
    } else {
        encode_search(encoder, block, cases->ranges.items, cases->ranges.count);
    }
}

// The lower word of the record of the handler that has this many around it.
static void encode_record(Encoder *encoder, const Handler *outer) {
    encode_register(encoder, encoder->register_count + 2 * (outer ? outer->depth + 2 : 1));
}

static void encode_terminator(Encoder *encoder, const Block *block) {
    const Inst *inst = block->last;
    if (inst->op == FLOW_JUMP) {
        encode_jump(encoder, block->successors.items[0]);
    } else if (inst->op == FLOW_BRANCH) {
        encode_branch(encoder, block);
    } else if (inst->op == FLOW_SWITCH) {
        encode_switch(encoder, block);
    } else if (inst->op == FLOW_PUSH_HANDLER) {
        encode_op(encoder, OP_PUSH_HANDLER);
        encode_record(encoder, block->handler);
        encode_destination(encoder, block->successors.items[1]);
        encode_jump(encoder, block->successors.items[0]);
    } else if (inst->op == FLOW_RAISE) {
        encode_safe_op(encoder, OP_RAISE, inst, SITE_RAISES);
        encode_operands(encoder, inst);
        encode_number(encoder, inst->number);
    } else if (flow_is_tail_call(inst)) {
        encode_call(encoder, inst);
    } else {
        encode_op(encoder, inst->op == FLOW_RETURN ? OP_RETURN : OP_UNREACHABLE);
        encode_operands(encoder, inst);
    }
}

// Gives the last instruction that it has dealt with.
static const Inst *encode_inst(Encoder *encoder, const Inst *inst) {
    switch (inst->op) {
    case FLOW_PRIM:
        return encode_prim(encoder, inst);
    case FLOW_MAKE_CLOSURE:
        encode_closure(encoder, inst);
        break;
    case FLOW_OPAQUE:
    case FLOW_NEW_CELL:
    case FLOW_GET_CELL:
        encode_move(encoder, inst->slot, inst->operands[0]);
        break;
    case FLOW_SET_CELL:
        encode_move(encoder, inst->operands[0]->slot, inst->operands[1]);
        break;
    case FLOW_SET_GLOBAL:
        encode_op(encoder, OP_SET_GLOBAL);
        encode_address(encoder, inst->operands[0]->symbol, inst->operands[0]->number);
        encode_operand(encoder, inst->operands[1]);
        break;
    case FLOW_CATCH:
        encode_plain(encoder, OP_CATCH, inst);
        encode_record(encoder, inst->block->handler);
        break;
    case FLOW_POP_HANDLER:
        encode_op(encoder, OP_POP_HANDLER);
        encode_record(encoder, inst->block->handler->outer);
        break;
    default:
        ASSERT(flow_is(inst, CALLS));
        encode_call(encoder, inst);
    }
    return inst;
}

// An edge that moves anything, or polls, gets code of its own after the blocks.
static void resolve_patches(Encoder *encoder) {
    Map stubs = {0};
    encoder->next_block = NULL;
    for (uint32_t i = 0; i < encoder->patches.count; i++) {
        Patch site = encoder->patches.items[i];
        if (site.is_direct || is_bare(site.edge)) {
            patch(encoder, site.offset, encoder->block_offsets[site.edge->to->order]);
            continue;
        }
        uint32_t *stub = map_get(&stubs, site.edge);
        if (!stub) {
            stub = ARENA_NEW(encoder->function->arena, uint32_t);
            *stub = new_label(encoder);
            map_put(encoder->function->arena, &stubs, site.edge, stub);
            encode_jump(encoder, site.edge);
        }
        patch(encoder, site.offset, *stub);
    }
}

// The frame, its return address, and the arguments that a call puts under it.
static int64_t stack_bytes(const Encoder *encoder) {
    uint32_t most_arguments = 0;
    EACH_BLOCK (block, encoder->function)
        EACH_INST (inst, block)
            if (flow_is(inst, CALLS) || flow_is_tail_call(inst))
                most_arguments = MAX(most_arguments, inst->count);
    return 8 * ((int64_t)encoder->frame_words + 1 + most_arguments);
}

static void encode_entry(Encoder *encoder) {
    const Routine *routine = encoder->function->routine;
    encode_op(encoder, OP_UNREACHABLE); // keeps the entry's descriptor apart from the one before
    image_define(&encoder->code->image, &routine->code);
    uint32_t site =
        sites_number(&encoder->code->sites, routine->source ? routine->source->place : NULL, 0, 0);
    encode_safe_point(encoder, &encoder->live_at_start[0], site, NULL);
    int64_t excess = stack_bytes(encoder) - STACK_UNCHECKED_BYTES;
    if (excess > 0) {
        encode_op(encoder, OP_ENSURE_STACK);
        encode_number(encoder, excess);
    }
}

void encode_function(Encoder *encoder) {
    FlowFunction *function = encoder->function;
    encoder->block_offsets = ARENA_ARRAY(function->arena, uint32_t, function->blocks.count);
    BlockVec layout = {0};
    for (unsigned is_cold = 0; is_cold < 2; is_cold++)
        EACH_BLOCK (block, function)
            if ((block->is_cold && block != function->entry) == is_cold)
                VEC_PUSH(function->arena, &layout, block);
    encode_entry(encoder);
    for (uint32_t i = 0; i < layout.count; i++) {
        const Block *block = layout.items[i];
        encoder->next_block = i + 1 < layout.count ? layout.items[i + 1] : NULL;
        encoder->block_offsets[block->order] = new_label(encoder);
        for (const Inst *inst = block->first; inst != block->last; inst = inst->next)
            inst = encode_inst(encoder, inst);
        encode_terminator(encoder, block);
    }
    resolve_patches(encoder);
}
