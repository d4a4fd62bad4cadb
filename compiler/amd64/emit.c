// Emits the blocks of a function, and the jumps between them.
#include "compiler/amd64/machine.h"
#include "compiler/flow/layout.h"

static void emit_block_body(Emitter *emitter, const Block *block, const Block *next);

static Label label_of(const Emitter *emitter, const Block *block) {
    return emitter->first_label + block->id;
}

static void go_to(Emitter *emitter, const Block *target, const Block *next) {
    if (target != next)
        amd64_line(emitter, "jmp @L", label_of(emitter, target));
}

// The successor that the conditional jump should go to, the other being reached by falling through
// or by a second jump.
static uint32_t taken_successor(const Block *block, const Block *next) {
    const Block *first = layout_target(block, 0);
    const Block *second = layout_target(block, 1);
    if (first == next || second == next)
        return first == next;
    if (first->is_cold != second->is_cold)
        return first->is_cold;
    return block->loop && !flow_loop_has(block->loop, first);
}

static void emit_branch(Emitter *emitter, const Block *block, const Block *next) {
    const Inst *branch = block->last;
    uint32_t taken = taken_successor(block, next);
    const char *suffix = amd64_compare(emitter, branch, taken == 0);
    if (branch->operands[0]->kind == KIND_FLOAT && branch->condition <= IF_NE)
        amd64_line(emitter, "jp @L",
                   label_of(emitter, layout_target(block, branch->condition == IF_EQ)));
    amd64_line(emitter, "j@s @L", suffix, label_of(emitter, layout_target(block, taken)));
    go_to(emitter, layout_target(block, !taken), next);
}

static void emit_table(Emitter *emitter, const Block *block) {
    const Inst *jump = block->last;
    Buffer *constants = &emitter->assembly->shard->constants;
    Label table = assembly_new_labels(emitter->assembly, 1);
    int64_t stride = WORD >> jump->scale;
    amd64_line(emitter, "jmp *@L+@d(,@q,@d)", table, -jump->number * stride, amd64_operand(jump, 0),
               stride);
    assembly_define_label(constants, table);
    VEC_EACH (successor, jump->table) {
        buffer_add_text(constants, "\t.quad\t");
        assembly_add_label(constants, label_of(emitter, layout_target(block, *successor)));
        buffer_add_char(constants, '\n');
    }
}

static void emit_jump(Emitter *emitter, const Block *block, const Block *next) {
    const Block *target = layout_target(block, 0);
    if (target != next && layout_copies_header(block, target))
        emit_block_body(emitter, target, next);
    else
        go_to(emitter, target, next);
}

// Emits the poll at the end of a loop as the jump back itself, if nothing comes between.
static bool emit_polling_jump(Emitter *emitter, const Inst *poll, const Block *next) {
    if (poll->op != FLOW_POLL || poll->next->op != FLOW_JUMP)
        return false;
    const Block *target = layout_target(poll->block, 0);
    if (target == next || layout_copies_header(poll->block, target))
        return false;
    amd64_emit_poll_and_jump(emitter, poll, label_of(emitter, target));
    return true;
}

static void emit_terminator(Emitter *emitter, const Block *block, const Block *next) {
    Op op = block->last->op;
    if (op == FLOW_JUMP)
        emit_jump(emitter, block, next);
    else if (op == FLOW_BRANCH)
        emit_branch(emitter, block, next);
    else if (op == FLOW_TABLE)
        emit_table(emitter, block);
    else if (op == FLOW_RETURN)
        amd64_line(emitter, "ret");
    else if (op == FLOW_UNREACHABLE)
        amd64_line(emitter, "ud2");
    else
        amd64_emit_runtime(emitter, block->last);
    if (op == FLOW_PUSH_HANDLER)
        go_to(emitter, layout_target(block, 0), next);
}

static void emit_block_body(Emitter *emitter, const Block *block, const Block *next) {
    for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
        if (emit_polling_jump(emitter, inst, next))
            return;
        if (inst->op != FLOW_POLL)
            assembly_mark_place(emitter->assembly, inst->place);
        if (!amd64_emit_runtime(emitter, inst))
            amd64_emit_value(emitter, inst);
    }
    assembly_mark_place(emitter->assembly, block->last->place);
    emit_terminator(emitter, block, next);
}

void amd64_emit_function(Assembly *assembly, FlowFunction *function) {
    const Routine *routine = function->routine;
    assembly_begin_function(assembly, routine->code.name);
    Emitter emitter = {
        .assembly = assembly,
        .function = function,
        .out = &assembly->shard->code,
        .first_label = assembly_new_labels(assembly, function->block_count),
        .unwind_offset = WORD,
    };
    assembly_mark_place(assembly, routine->source ? routine->source->place : NULL);
    BlockVec blocks = layout_blocks(function);
    for (uint32_t i = 0; i < blocks.count; i++) {
        const Block *block = blocks.items[i];
        amd64_set_frame(&emitter, block->enters_with_frame);
        if (flow_heads_loop(block) && !block->loop->has_inner && !block->is_cold)
            amd64_line(&emitter, ".p2align 4,,10");
        if (i > 0)
            assembly_define_label(emitter.out, label_of(&emitter, block));
        emit_block_body(&emitter, block, i + 1 < blocks.count ? blocks.items[i + 1] : NULL);
    }
    amd64_emit_slow_paths(&emitter);
    assembly_end_function(assembly, routine->code.name);
}
