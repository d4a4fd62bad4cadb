#include "compiler/native/emitter.h"

#include "common/abi/mutator.h"
#include "compiler/native/layout.h"
#include "compiler/native/regalloc/registers.h"

static void emit_block_body(Emitter *emitter, const Block *block, const Block *next);

void emitter_line(Emitter *emitter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emitter->assembly->form->add_line(emitter, format, &arguments);
    va_end(arguments);
}

void emitter_define_label(Emitter *emitter, Label label) {
    emitter->assembly->form->define_label(emitter->assembly, label);
}

void emitter_set_frame(Emitter *emitter, uint32_t frame_words) {
    const Target *target = emitter->target;
    if (frame_words == emitter->frame_words)
        return;
    // A return address that arrives in a register is on the stack only while there is a frame.
    bool is_in_register = target->link_register && frame_words == 0;
    emitter_line(emitter, ".cfi_def_cfa_offset @d",
                 is_in_register ? 0 : (int64_t)(frame_words + 1) * target->word_bytes);
    if (is_in_register)
        emitter_line(emitter, ".cfi_restore @s", target->link_register);
    else if (target->link_register && emitter->frame_words == 0)
        emitter_line(emitter, ".cfi_offset @s, -@d", target->link_register,
                     (int64_t)target->word_bytes);
    emitter->frame_words = frame_words;
}

void emitter_describe_frame(Emitter *emitter, const Inst *inst) {
    assembly_describe_frame(emitter->assembly, emitter->function, inst, emitter->frame_words);
}

SlowPath emitter_add_slow_path(Emitter *emitter, const Inst *inst) {
    Label start = assembly_new_labels(emitter->assembly, 2);
    SlowPath path = {inst, start, start + 1, emitter->frame_words};
    VEC_PUSH(emitter->function->arena, &emitter->slow_paths, path);
    return path;
}

static Label label_of(const Emitter *emitter, const Block *block) {
    return emitter->first_label + block->id;
}

static const Handler *handler_of(const Inst *inst) {
    const Block *block = inst->block;
    if (inst->op == FLOW_POP_HANDLER)
        return block->handler;
    return flow_successor(inst->op == FLOW_CATCH ? block->predecessors.items[0]->from : block, 0)
        ->handler;
}

Label emitter_handler_label(const Emitter *emitter, const Inst *inst) {
    return label_of(emitter, handler_of(inst)->block);
}

int64_t emitter_handler_offset(const Emitter *emitter, const Inst *inst) {
    return (int64_t)frame_handler_offset(emitter->function, handler_of(inst)) *
           emitter->target->word_bytes;
}

int64_t emitter_reserved_bytes(const Emitter *emitter, const Inst *reserve) {
    int64_t words = 0;
    VEC_EACH (block, reserve->blocks)
        words += block->words;
    return words * emitter->target->word_bytes;
}

int64_t emitter_argument_offset(const Emitter *emitter, const Inst *inst, bool *overflows) {
    *overflows = inst->number >= MUTATOR_EXTRA_ARGUMENT_COUNT;
    if (*overflows)
        return 8 * (inst->number - MUTATOR_EXTRA_ARGUMENT_COUNT);
    return 8 * inst->number + (int64_t)MUTATOR_EXTRA_ARGUMENTS * emitter->target->word_bytes;
}

static void go_to(Emitter *emitter, const Block *target, const Block *next) {
    if (target != next)
        emitter_line(emitter, "@s @L", emitter->target->jump, label_of(emitter, target));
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
    uint32_t taken = taken_successor(block, next);
    const Block *other = layout_target(block, !taken);
    emitter->target->emit_branch(emitter, block->last, taken == 0,
                                 label_of(emitter, layout_target(block, taken)),
                                 label_of(emitter, other));
    go_to(emitter, other, next);
}

static void emit_table(Emitter *emitter, const Block *block) {
    Assembly *assembly = emitter->assembly;
    Label table = assembly_new_labels(assembly, 1);
    emitter->target->emit_table(emitter, block->last, table);
    VEC(Label) targets = {0};
    VEC_EACH (successor, block->last->table)
        VEC_PUSH(emitter->function->arena, &targets,
                 label_of(emitter, layout_target(block, *successor)));
    assembly->form->add_jump_table(assembly, table, targets.items, targets.count);
}

static void emit_jump(Emitter *emitter, const Block *block, const Block *next) {
    const Block *target = layout_target(block, 0);
    if (target != next && layout_copies(block, target))
        emit_block_body(emitter, target, next);
    else
        go_to(emitter, target, next);
}

// Emits the poll at the end of a loop as the jump back itself, if nothing comes between.
static bool emit_polling_jump(Emitter *emitter, const Inst *poll, const Block *next) {
    if (poll->op != FLOW_POLL || poll->next->op != FLOW_JUMP)
        return false;
    const Block *target = layout_target(poll->block, 0);
    if (target == next || layout_copies(poll->block, target))
        return false;
    SlowPath path = {poll, 0, label_of(emitter, target), emitter->frame_words};
    emitter->target->emit_limit_test(emitter, poll, false, path.resume);
    assembly_mark_place(emitter->assembly, poll->place);
    emitter->target->emit_slow_path(emitter, &path);
    return true;
}

static void emit_inst(Emitter *emitter, const Inst *inst) {
    if (inst->op != FLOW_POLL)
        assembly_mark_place(emitter->assembly, inst->place);
    if (inst->op == FLOW_RESERVE || inst->op == FLOW_POLL || inst->op == FLOW_CHECK_STACK ||
        inst->op == FLOW_ENSURE_STACK) {
        SlowPath path = emitter_add_slow_path(emitter, inst);
        emitter->target->emit_limit_test(emitter, inst, true, path.start);
        emitter_define_label(emitter, path.resume);
    } else if (inst->op == FLOW_CHECK) {
        emitter->target->emit_branch(emitter, inst, false,
                                     emitter_add_slow_path(emitter, inst).start, 0);
    } else {
        emitter->target->emit_inst(emitter, inst);
    }
}

static void emit_block_body(Emitter *emitter, const Block *block, const Block *next) {
    const Inst *last = block->last;
    for (const Inst *inst = block->first; inst != last; inst = inst->next) {
        if (emit_polling_jump(emitter, inst, next))
            return;
        emit_inst(emitter, inst);
    }
    assembly_mark_place(emitter->assembly, last->place);
    if (last->op == FLOW_JUMP)
        emit_jump(emitter, block, next);
    else if (last->op == FLOW_BRANCH)
        emit_branch(emitter, block, next);
    else if (last->op == FLOW_TABLE)
        emit_table(emitter, block);
    else
        emit_inst(emitter, last);
    if (last->op == FLOW_PUSH_HANDLER)
        go_to(emitter, layout_target(block, 0), next);
}

static void emit_blocks(Emitter *emitter) {
    BlockVec blocks = layout_blocks(emitter->function);
    for (uint32_t i = 0; i < blocks.count; i++) {
        const Block *block = blocks.items[i];
        emitter_set_frame(emitter, block->enters_with_frame ? emitter->function->frame_words : 0);
        if (flow_heads_loop(block) && !block->loop->has_inner && !block->is_cold)
            emitter_line(emitter, ".p2align 4,,10");
        if (i > 0)
            emitter_define_label(emitter, label_of(emitter, block));
        emit_block_body(emitter, block, i + 1 < blocks.count ? blocks.items[i + 1] : NULL);
    }
}

// Those with a frame go together, which saves notes for the unwinder.
static void emit_slow_paths(Emitter *emitter, bool with_frame) {
    VEC_EACH (path, &emitter->slow_paths) {
        if ((path->frame_words > 0) != with_frame)
            continue;
        emitter_set_frame(emitter, path->frame_words);
        emitter_define_label(emitter, path->start);
        assembly_mark_place(emitter->assembly, path->inst->place);
        emitter->target->emit_slow_path(emitter, path);
    }
}

void emitter_emit_function(const Target *target, Assembly *assembly, FlowFunction *function) {
    const Routine *routine = function->routine;
    assembly_begin_function(assembly, routine->code.name);
    Emitter emitter = {
        .target = target,
        .assembly = assembly,
        .function = function,
        .out = assembly->text,
        .first_label = assembly_new_labels(assembly, function->block_count),
    };
    EACH_BLOCK (block, function)
        EACH_INST (inst, block)
            emitter.inst_count++;
    assembly_mark_place(assembly, routine->source ? routine->source->place : NULL);
    emit_blocks(&emitter);
    emit_slow_paths(&emitter, true);
    emit_slow_paths(&emitter, false);
    assembly_end_function(assembly, routine->code.name);
}

void emitter_emit_support(const Target *target, Assembly *assembly) {
    assembly_begin_function(assembly, UNWIND_SYMBOL);
    Emitter emitter = {.target = target, .assembly = assembly, .out = assembly->text};
    target->emit_support(&emitter);
    assembly_end_function(assembly, UNWIND_SYMBOL);
}
