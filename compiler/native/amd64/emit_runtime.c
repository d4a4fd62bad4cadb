// The code that follows the conventions of common/abi/mutator.h: frames, calls, exceptions,
// allocation, polls and the write barrier.
#include "common/abi/access.h"
#include "common/abi/mutator.h"
#include "compiler/native/amd64/machine.h"

#include <string.h>

enum { LARGEST_SMALL_FUNCTION = 150 }; // in instructions

void amd64_emit_limit_test(Emitter *emitter, const Inst *inst, bool if_passed, Label target) {
    if (inst->op == FLOW_RESERVE)
        emitter_line(emitter, "subq $@d, %r15", emitter_reserved_bytes(emitter, inst));
    if (inst->op == FLOW_ENSURE_STACK) {
        emitter_line(emitter, "leaq @d(%rsp), %r11", -inst->number);
        emitter_line(emitter, "cmpq @m, %r11", MUTATOR_STACK_FLOOR);
    } else if (inst->op == FLOW_CHECK_STACK)
        emitter_line(emitter, "cmpq @m, %rsp", MUTATOR_STACK_LIMIT);
    else
        emitter_line(emitter, "cmpq @m, %r15", MUTATOR_YOUNG_LIMIT);
    emitter_line(emitter, if_passed ? "jb @L" : "jae @L", target);
}

static void call_barrier(Emitter *emitter, const Inst *inst) {
    Position value = emitter_operand(inst, inst->count - 1);
    bool saves = (inst->busy >> R10 & 1) != 0;
    emitter_line(emitter, "leaq @a, %r11", inst);
    if (saves) {
        emitter_line(emitter, "pushq %r10");
        emitter_set_frame(emitter, emitter->frame_words + 1);
    }
    amd64_move(emitter, value, emitter_register(R10));
    emitter_line(emitter, "call cria_write_field");
    if (saves) {
        emitter_line(emitter, "popq %r10");
        emitter_set_frame(emitter, emitter->frame_words - 1);
    }
}

// The block is in the scratch register.
static void jump_unless_young(Emitter *emitter, Label target) {
    emitter_line(emitter, "subq @m, %r11", MUTATOR_YOUNG_START);
    emitter_line(emitter, "cmpq @m, %r11", MUTATOR_YOUNG_BYTES);
    emitter_line(emitter, "jae @L", target);
}

// A field that holds a young block is remembered already, so a store to it needs no barrier.
static void store_if_remembered(Emitter *emitter, const Inst *inst, Label otherwise) {
    emitter_line(emitter, "movq @a, %r11", inst);
    emitter_line(emitter, "testb $1, %r11b");
    emitter_line(emitter, "jne @L", otherwise);
    jump_unless_young(emitter, otherwise);
    amd64_emit_value(emitter, inst);
}

// Only code that may run often is worth the room that the test takes.
static bool tests_old_value(const Emitter *emitter, const Inst *inst) {
    return !inst->block->is_cold &&
           (inst->block->loop || emitter->inst_count <= LARGEST_SMALL_FUNCTION);
}

static void write_old_field(Emitter *emitter, const SlowPath *path) {
    if (tests_old_value(emitter, path->inst)) {
        Label barrier = assembly_new_labels(emitter->assembly, 1);
        store_if_remembered(emitter, path->inst, barrier);
        emitter_line(emitter, "jmp @L", path->resume);
        emitter_define_label(emitter, barrier);
    }
    call_barrier(emitter, path->inst);
}

static void emit_write_field(Emitter *emitter, const Inst *inst) {
    if (inst->locations[0] == IMMEDIATE) {
        call_barrier(emitter, inst);
        return;
    }
    SlowPath path = emitter_add_slow_path(emitter, inst);
    emitter_line(emitter, "movq @q, %r11", emitter_operand(inst, 0));
    jump_unless_young(emitter, path.start);
    amd64_emit_value(emitter, inst);
    emitter_define_label(emitter, path.resume);
}

static void emit_touch(Emitter *emitter, const Inst *inst) {
    SlowPath path = emitter_add_slow_path(emitter, inst);
    emitter_line(emitter, "movl @l, %r11d", emitter_operand(inst, 0));
    emitter_line(emitter, "shrl $@d, %r11d", (int64_t)ACCESS_FILTER_SHIFT);
    emitter_line(emitter, "andl $@d, %r11d", (int64_t)ACCESS_FILTER_BYTES - 1);
    emitter_line(emitter, "cmpb $0, cria_access_filter(%r11)");
    emitter_line(emitter, "jne @L", path.start);
    emitter_define_label(emitter, path.resume);
}

static void call_touch(Emitter *emitter, const Inst *inst) {
    for (uint32_t i = 0; i < inst->count; i++) {
        amd64_move(emitter, emitter_operand(inst, i), emitter_register(SCRATCH));
        emitter_line(emitter, "movq %r11, @m", MUTATOR_TOUCHED + (int)i);
    }
    emitter_line(emitter, "movq $@d, @m", inst->number, MUTATOR_TOUCHED + TOUCHED_MANNER);
    emitter_line(emitter, "call cria_touch");
}

static void emit_call(Emitter *emitter, const Inst *inst) {
    const char *mnemonic = flow_is_tail_call(inst) ? "jmp" : "call";
    if (inst->op == FLOW_CALL || inst->op == FLOW_TAIL_CALL) {
        emitter_line(emitter, "@s @s", mnemonic, inst->routine->code.name);
    } else if (inst->op == FLOW_ENTER || inst->op == FLOW_TAIL_ENTER) {
        emitter_line(emitter, "@s *(%r10)", mnemonic);
    } else {
        emitter_line(emitter, "movl $@s, %r11d", inst->routine->code.name);
        emitter_line(emitter, "cmpq $@d, 8(%r10)", 2 * inst->number + 1);
        emitter_line(emitter, "cmove (%r10), %r11");
        emitter_line(emitter, "@s *%r11", mnemonic);
    }
    if (!flow_is_tail_call(inst))
        emitter_describe_frame(emitter, inst);
}

// The runtime's entry that stands in for a C function, or NULL.
static const char *shortcut_to(const char *function) {
    static const char *const shortcuts[][2] = {
        {"cria_fiber_switch", "cria_switch"},
        {"caml_create_bytes", "cria_create_bytes"},
        {"caml_blit_bytes", "cria_blit_bytes"},
        {"caml_blit_string", "cria_blit_bytes"},
        {"caml_string_compare", "cria_compare_strings"},
    };
    for (size_t i = 0; i < COUNT_OF(shortcuts); i++)
        if (strcmp(function, shortcuts[i][0]) == 0)
            return shortcuts[i][1];
    return NULL;
}

static void emit_c_call(Emitter *emitter, const Inst *inst) {
    const char *shortcut = shortcut_to(inst->symbol->name);
    if (shortcut) {
        emitter_line(emitter, "call @s", shortcut);
        emitter_describe_frame(emitter, inst);
        return;
    }
    if (inst->stack_words > 0)
        emitter_line(emitter, "movl $@d, %r10d", emitter_c_stack_bytes(emitter, inst));
    emitter_line(emitter, "movl $@s, %r11d", inst->symbol->name);
    emitter_line(emitter,
                 inst->stack_words > 0 ? "call cria_call_c_with_stack" : "call cria_call_c");
    emitter_describe_frame(emitter, inst);
}

static void emit_push_handler(Emitter *emitter, const Inst *inst) {
    int64_t offset = emitter_handler_offset(emitter, inst);
    emitter_line(emitter, "movq @m, %r11", MUTATOR_HANDLER);
    emitter_line(emitter, "subq %rsp, %r11");
    if (offset != 0)
        emitter_line(emitter, "subq $@d, %r11", offset);
    emitter_line(emitter, "movq %r11, @d(%rsp)", offset);
    emitter_line(emitter, "movq $@L, @d(%rsp)", emitter_handler_label(emitter, inst),
                 offset + WORD);
    if (offset != 0)
        emitter_line(emitter, "leaq @d(%rsp), %r11", offset);
    emitter_line(emitter, "movq @r, @m", offset != 0 ? SCRATCH : RSP, MUTATOR_HANDLER);
}

static void emit_pop_handler(Emitter *emitter, const Inst *inst) {
    emitter_line(emitter, "leaq @d(%rsp), %r11", emitter_handler_offset(emitter, inst));
    emitter_line(emitter, "addq (%r11), %r11");
    emitter_line(emitter, "movq %r11, @m", MUTATOR_HANDLER);
}

static void emit_catch(Emitter *emitter, const Inst *inst) {
    int64_t offset = emitter_handler_offset(emitter, inst);
    if (offset != 0)
        emitter_line(emitter, "subq $@d, %rsp", offset);
}

static void emit_raise(Emitter *emitter, const Inst *inst) {
    if (inst->number == RAISE_UNTRACED) {
        emitter_line(emitter, "jmp " UNWIND_SYMBOL);
        return;
    }
    emitter_line(emitter, "cmpq $0, @m", MUTATOR_BACKTRACE_ACTIVE);
    emitter_line(emitter, "je " UNWIND_SYMBOL);
    emitter_line(emitter, "call @s", emitter_raise_entry(inst));
    emitter_describe_frame(emitter, inst);
}

static void emit_frame_change(Emitter *emitter, bool opens) {
    emitter_line(emitter, opens ? "subq $@d, %rsp" : "addq $@d, %rsp",
                 (int64_t)emitter->function->frame_words * WORD);
    emitter_set_frame(emitter, opens ? emitter->function->frame_words : 0);
}

void amd64_emit_inst(Emitter *emitter, const Inst *inst) {
    switch (inst->op) {
    case FLOW_CALL:
    case FLOW_ENTER:
    case FLOW_APPLY:
    case FLOW_TAIL_CALL:
    case FLOW_TAIL_ENTER:
    case FLOW_TAIL_APPLY:
        emit_call(emitter, inst);
        break;
    case FLOW_C_CALL:
    case FLOW_C_LEAF:
        emit_c_call(emitter, inst);
        break;
    case FLOW_PUSH_HANDLER:
        emit_push_handler(emitter, inst);
        break;
    case FLOW_POP_HANDLER:
        emit_pop_handler(emitter, inst);
        break;
    case FLOW_CATCH:
        emit_catch(emitter, inst);
        break;
    case FLOW_RAISE:
        emit_raise(emitter, inst);
        break;
    case FLOW_RETURN:
        emitter_line(emitter, "ret");
        break;
    case FLOW_UNREACHABLE:
        emitter_line(emitter, "ud2");
        break;
    case FLOW_WRITE_FIELD:
        emit_write_field(emitter, inst);
        break;
    case FLOW_TOUCH:
        emit_touch(emitter, inst);
        break;
    case FLOW_OPEN_FRAME:
    case FLOW_CLOSE_FRAME:
        emit_frame_change(emitter, inst->op == FLOW_OPEN_FRAME);
        break;
    default:
        amd64_emit_value(emitter, inst);
    }
}

void amd64_emit_slow_path(Emitter *emitter, const SlowPath *path) {
    Op op = path->inst->op;
    if (op == FLOW_WRITE_FIELD) {
        write_old_field(emitter, path);
    } else if (op == FLOW_TOUCH) {
        call_touch(emitter, path->inst);
    } else if (op == FLOW_ENSURE_STACK) {
        emitter_line(emitter, "call cria_grow_stack");
    } else {
        emitter_line(emitter, op == FLOW_CHECK ? "call cria_bound_error" : "call cria_slow_path");
        emitter_describe_frame(emitter, path->inst);
    }
    if (op != FLOW_CHECK)
        emitter_line(emitter, "jmp @L", path->resume);
}

void amd64_emit_support(Emitter *emitter) {
    emitter_line(emitter, ".cfi_undefined %rip");
    emitter_line(emitter, "movq @m, %rsp", MUTATOR_HANDLER);
    emitter_line(emitter, "movq (%rsp), %r11");
    emitter_line(emitter, "addq %rsp, %r11");
    emitter_line(emitter, "movq %r11, @m", MUTATOR_HANDLER);
    emitter_line(emitter, "jmp *8(%rsp)");
}
