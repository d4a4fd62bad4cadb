// The code that follows the conventions of common/abi/mutator.h: frames, calls, exceptions,
// allocation, polls and the write barrier.
#include "common/abi/mutator.h"
#include "compiler/amd64/machine.h"

#define UNWIND_SYMBOL "cria.unwind"

static int64_t frame_bytes(const Emitter *emitter) {
    return emitter->has_frame ? (int64_t)emitter->function->frame_words * WORD : 0;
}

static void note_stack_depth(Emitter *emitter, int64_t bytes) {
    if (emitter->unwind_offset != bytes + WORD)
        amd64_line(emitter, ".cfi_def_cfa_offset @d", bytes + WORD);
    emitter->unwind_offset = bytes + WORD;
}

void amd64_set_frame(Emitter *emitter, bool has_frame) {
    emitter->has_frame = has_frame;
    note_stack_depth(emitter, frame_bytes(emitter));
}

static void describe_frame(Emitter *emitter, const Inst *inst) {
    assembly_describe_frame(emitter->assembly, inst, (uint32_t)(frame_bytes(emitter) / WORD));
}

static SlowPath add_slow_path(Emitter *emitter, const Inst *inst) {
    Label start = assembly_new_labels(emitter->assembly, 2);
    SlowPath path = {inst, start, start + 1, emitter->has_frame};
    VEC_PUSH(emitter->function->arena, &emitter->slow_paths, path);
    return path;
}

static void test_limit(Emitter *emitter, const Inst *inst, int limit, Location pointer) {
    SlowPath path = add_slow_path(emitter, inst);
    amd64_line(emitter, "cmpq @m, @r", limit, pointer);
    amd64_line(emitter, "jb @L", path.start);
    assembly_define_label(emitter->out, path.resume);
}

static void call_slow_path(Emitter *emitter, const Inst *inst, Label resume) {
    amd64_line(emitter, "call cria_slow_path");
    describe_frame(emitter, inst);
    amd64_line(emitter, "jmp @L", resume);
}

void amd64_emit_poll_and_jump(Emitter *emitter, const Inst *poll, Label target) {
    amd64_line(emitter, "cmpq @m, %r15", MUTATOR_YOUNG_LIMIT);
    amd64_line(emitter, "jae @L", target);
    assembly_mark_place(emitter->assembly, poll->place);
    call_slow_path(emitter, poll, target);
}

static void emit_reserve(Emitter *emitter, const Inst *inst) {
    int64_t words = 0;
    VEC_EACH (block, inst->blocks)
        words += block->words;
    amd64_line(emitter, "subq $@d, %r15", words * WORD);
    test_limit(emitter, inst, MUTATOR_YOUNG_LIMIT, R15);
}

static void call_barrier(Emitter *emitter, const Inst *inst) {
    Position value = amd64_operand(inst, inst->count - 1);
    bool saves = (inst->busy >> R10 & 1) != 0;
    amd64_line(emitter, "leaq @a, %r11", inst);
    if (saves) {
        amd64_line(emitter, "pushq %r10");
        note_stack_depth(emitter, frame_bytes(emitter) + WORD);
    }
    amd64_move(emitter, value, amd64_register(R10));
    amd64_line(emitter, "call cria_write_field");
    if (saves) {
        amd64_line(emitter, "popq %r10");
        note_stack_depth(emitter, frame_bytes(emitter));
    }
}

static void emit_write_field(Emitter *emitter, const Inst *inst) {
    if (inst->locations[0] == IMMEDIATE) {
        call_barrier(emitter, inst);
        return;
    }
    SlowPath path = add_slow_path(emitter, inst);
    amd64_line(emitter, "movq @q, %r11", amd64_operand(inst, 0));
    amd64_line(emitter, "subq @m, %r11", MUTATOR_YOUNG_START);
    amd64_line(emitter, "cmpq @m, %r11", MUTATOR_YOUNG_BYTES);
    amd64_line(emitter, "jae @L", path.start);
    amd64_emit_value(emitter, inst);
    assembly_define_label(emitter->out, path.resume);
}

static void emit_call(Emitter *emitter, const Inst *inst) {
    const char *mnemonic = flow_is_tail_call(inst) ? "jmp" : "call";
    if (inst->op == FLOW_CALL || inst->op == FLOW_TAIL_CALL) {
        amd64_line(emitter, "@s @s", mnemonic, inst->routine->code.name);
    } else if (inst->op == FLOW_ENTER || inst->op == FLOW_TAIL_ENTER) {
        amd64_line(emitter, "@s *(%r10)", mnemonic);
    } else {
        amd64_line(emitter, "movl $@s, %r11d", inst->routine->code.name);
        amd64_line(emitter, "cmpq $@d, 8(%r10)", 2 * inst->number + 1);
        amd64_line(emitter, "cmove (%r10), %r11");
        amd64_line(emitter, "@s *%r11", mnemonic);
    }
    if (!flow_is_tail_call(inst))
        describe_frame(emitter, inst);
}

static void emit_c_call(Emitter *emitter, const Inst *inst) {
    amd64_line(emitter, "movq %r15, @m", MUTATOR_YOUNG_POINTER);
    amd64_line(emitter, "movq %rsp, @m", MUTATOR_EXIT_STACK);
    amd64_line(emitter, "call @s", inst->symbol->name);
    describe_frame(emitter, inst);
    amd64_line(emitter, "movq @m, %r15", MUTATOR_YOUNG_POINTER);
}

static int64_t record_offset(const Emitter *emitter, const Handler *handler) {
    return (int64_t)frame_handler_offset(emitter->function, handler) * WORD;
}

static void emit_push_handler(Emitter *emitter, const Inst *inst) {
    const Handler *handler = flow_successor(inst->block, 0)->handler;
    int64_t offset = record_offset(emitter, handler);
    amd64_line(emitter, "movq @m, %r11", MUTATOR_HANDLER);
    amd64_line(emitter, "subq %rsp, %r11");
    if (offset != 0)
        amd64_line(emitter, "subq $@d, %r11", offset);
    amd64_line(emitter, "movq %r11, @d(%rsp)", offset);
    amd64_line(emitter, "movq $@L, @d(%rsp)", emitter->first_label + handler->block->id,
               offset + WORD);
    amd64_line(emitter, "leaq @d(%rsp), %r11", offset);
    amd64_line(emitter, "movq %r11, @m", MUTATOR_HANDLER);
}

static void emit_pop_handler(Emitter *emitter, const Inst *inst) {
    amd64_line(emitter, "leaq @d(%rsp), %r11", record_offset(emitter, inst->block->handler));
    amd64_line(emitter, "addq (%r11), %r11");
    amd64_line(emitter, "movq %r11, @m", MUTATOR_HANDLER);
}

static void emit_catch(Emitter *emitter, const Inst *inst) {
    const Block *pusher = inst->block->predecessors.items[0]->from;
    int64_t offset = record_offset(emitter, flow_successor(pusher, 0)->handler);
    if (offset != 0)
        amd64_line(emitter, "subq $@d, %rsp", offset);
}

static void emit_raise(Emitter *emitter, const Inst *inst) {
    if (inst->number == RAISE_UNTRACED) {
        amd64_line(emitter, "jmp " UNWIND_SYMBOL);
        return;
    }
    amd64_line(emitter, "cmpq $0, @m", MUTATOR_BACKTRACE_ACTIVE);
    amd64_line(emitter, "je " UNWIND_SYMBOL);
    amd64_line(emitter, inst->number == RAISE_NEW ? "call cria_raise" : "call cria_reraise");
    describe_frame(emitter, inst);
}

static void emit_frame_change(Emitter *emitter, bool opens) {
    amd64_line(emitter, opens ? "subq $@d, %rsp" : "addq $@d, %rsp",
               (int64_t)emitter->function->frame_words * WORD);
    amd64_set_frame(emitter, opens);
}

bool amd64_emit_runtime(Emitter *emitter, const Inst *inst) {
    switch (inst->op) {
    case FLOW_CALL:
    case FLOW_ENTER:
    case FLOW_APPLY:
    case FLOW_TAIL_CALL:
    case FLOW_TAIL_ENTER:
    case FLOW_TAIL_APPLY:
        emit_call(emitter, inst);
        return true;
    case FLOW_C_CALL:
        emit_c_call(emitter, inst);
        return true;
    case FLOW_C_LEAF:
        amd64_line(emitter, "call @s", inst->symbol->name);
        return true;
    case FLOW_PUSH_HANDLER:
        emit_push_handler(emitter, inst);
        return true;
    case FLOW_POP_HANDLER:
        emit_pop_handler(emitter, inst);
        return true;
    case FLOW_CATCH:
        emit_catch(emitter, inst);
        return true;
    case FLOW_RAISE:
        emit_raise(emitter, inst);
        return true;
    case FLOW_CHECK:
        amd64_line(emitter, "j@s @L", amd64_compare(emitter, inst, false),
                   add_slow_path(emitter, inst).start);
        return true;
    case FLOW_RESERVE:
        emit_reserve(emitter, inst);
        return true;
    case FLOW_POLL:
        test_limit(emitter, inst, MUTATOR_YOUNG_LIMIT, R15);
        return true;
    case FLOW_CHECK_STACK:
        test_limit(emitter, inst, MUTATOR_STACK_LIMIT, RSP);
        return true;
    case FLOW_WRITE_FIELD:
        emit_write_field(emitter, inst);
        return true;
    case FLOW_OPEN_FRAME:
    case FLOW_CLOSE_FRAME:
        emit_frame_change(emitter, inst->op == FLOW_OPEN_FRAME);
        return true;
    default:
        return false;
    }
}

void amd64_emit_slow_paths(Emitter *emitter) {
    VEC_EACH (path, &emitter->slow_paths) {
        amd64_set_frame(emitter, path->has_frame);
        assembly_define_label(emitter->out, path->start);
        assembly_mark_place(emitter->assembly, path->inst->place);
        if (path->inst->op == FLOW_CHECK) {
            amd64_line(emitter, "call cria_bound_error");
            describe_frame(emitter, path->inst);
        } else if (path->inst->op == FLOW_WRITE_FIELD) {
            call_barrier(emitter, path->inst);
            amd64_line(emitter, "jmp @L", path->resume);
        } else {
            call_slow_path(emitter, path->inst, path->resume);
        }
    }
}

void amd64_emit_support(Assembly *assembly) {
    assembly_begin_function(assembly, UNWIND_SYMBOL);
    Emitter emitter = {.assembly = assembly, .out = &assembly->shard->code};
    amd64_line(&emitter, ".cfi_undefined %rip");
    amd64_line(&emitter, "movq @m, %rsp", MUTATOR_HANDLER);
    amd64_line(&emitter, "movq (%rsp), %r11");
    amd64_line(&emitter, "addq %rsp, %r11");
    amd64_line(&emitter, "movq %r11, @m", MUTATOR_HANDLER);
    amd64_line(&emitter, "jmp *8(%rsp)");
    assembly_end_function(assembly, UNWIND_SYMBOL);
    buffer_add_text(&assembly->shard->constants,
                    "\t.p2align 4\n\t.globl cria.sign_mask, cria.magnitude_mask\n"
                    "cria.sign_mask:\n\t.quad 0x8000000000000000, 0\n"
                    "cria.magnitude_mask:\n\t.quad 0x7FFFFFFFFFFFFFFF, 0\n");
}
