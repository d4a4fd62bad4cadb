// The code that follows the conventions of common/abi/mutator.h: frames, calls, exceptions,
// allocation, polls and the write barrier.
#include "common/abi/access.h"
#include "common/abi/mutator.h"
#include "compiler/flow/program.h"
#include "compiler/native/risc/risc.h"

static const RiscSuffixes if_below = {"lo", "hs"};

static int64_t bytes_of(const Emitter *emitter, int64_t words) {
    return words * emitter->target->word_bytes;
}

static void load_state(Emitter *emitter, Location to, int field) {
    risc_load(emitter, to, risc_of(emitter)->state, bytes_of(emitter, field));
}

static void store_state(Emitter *emitter, Location from, int field) {
    risc_store(emitter, from, risc_of(emitter)->state, bytes_of(emitter, field));
}

static void move_stack(Emitter *emitter, int64_t bytes) {
    const Risc *risc = risc_of(emitter);
    risc->add_offset(emitter, risc->stack, risc->stack, bytes);
}

// The return address goes just above the frame, where amd64's call would have pushed it.
static void open_frame(Emitter *emitter, uint32_t words) {
    const Risc *risc = risc_of(emitter);
    move_stack(emitter, -bytes_of(emitter, words + 1));
    risc_store(emitter, risc->link, risc->stack, bytes_of(emitter, words));
    emitter_set_frame(emitter, words);
}

static void close_frame(Emitter *emitter) {
    const Risc *risc = risc_of(emitter);
    risc_load(emitter, risc->link, risc->stack, bytes_of(emitter, emitter->frame_words));
    move_stack(emitter, bytes_of(emitter, emitter->frame_words + 1));
    emitter_set_frame(emitter, 0);
}

// A path without a frame makes the smallest one, to keep its return address.
static void call_runtime(Emitter *emitter, const Inst *inst, const char *entry) {
    bool needs_frame = emitter->frame_words == 0;
    if (needs_frame)
        open_frame(emitter, 1);
    emitter_line(emitter, "bl @s", entry);
    if (flow_is(inst, SAFE_POINT))
        emitter_describe_frame(emitter, inst);
    if (needs_frame && inst->op != FLOW_CHECK && inst->op != FLOW_RAISE)
        close_frame(emitter);
}

void risc_emit_limit_test(Emitter *emitter, const Inst *inst, bool if_passed, Label target) {
    const Risc *risc = risc_of(emitter);
    if (inst->op == FLOW_ENSURE_STACK) {
        risc->add_offset(emitter, risc->scratch, risc->stack, -inst->number);
        load_state(emitter, risc->address_scratch, MUTATOR_STACK_FLOOR);
        emitter_line(emitter, "cmp @x, @x", risc->scratch, risc->address_scratch);
        risc_jump_if(emitter, if_below, if_passed, target);
        return;
    }
    bool on_stack = inst->op == FLOW_CHECK_STACK;
    load_state(emitter, risc->scratch, on_stack ? MUTATOR_STACK_LIMIT : MUTATOR_YOUNG_LIMIT);
    if (inst->op == FLOW_RESERVE)
        risc->add_offset(emitter, risc->young, risc->young, -emitter_reserved_bytes(emitter, inst));
    emitter_line(emitter, "cmp @x, @x", on_stack ? risc->stack : risc->young, risc->scratch);
    risc_jump_if(emitter, if_below, if_passed, target);
}

static void emit_write_field(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    SlowPath path = emitter_add_slow_path(emitter, inst);
    load_state(emitter, risc->scratch, MUTATOR_YOUNG_START);
    load_state(emitter, risc->address_scratch, MUTATOR_YOUNG_BYTES);
    emitter_line(emitter, "sub @x, @x, @x", risc->scratch, inst->locations[0], risc->scratch);
    emitter_line(emitter, "cmp @x, @x", risc->scratch, risc->address_scratch);
    risc_jump_if(emitter, if_below, false, path.start);
    risc_emit_value(emitter, inst);
    assembly_define_label(emitter->out, path.resume);
}

static void emit_touch(Emitter *emitter, const Inst *inst) {
    static const RiscSuffixes if_not_zero = {"ne", "eq"};
    const Risc *risc = risc_of(emitter);
    SlowPath path = emitter_add_slow_path(emitter, inst);
    emitter_line(emitter, "ubfx @x, @x, #@d, #@d", risc->scratch, inst->locations[0],
                 (int64_t)ACCESS_FILTER_SHIFT, (int64_t)__builtin_ctz(ACCESS_FILTER_BYTES));
    risc->load_address(emitter, risc->address_scratch, "cria_access_filter");
    emitter_line(emitter, "ldrb @w, [@x, @x]", risc->scratch, risc->address_scratch, risc->scratch);
    emitter_line(emitter, "cmp @x, #0", risc->scratch);
    risc_jump_if(emitter, if_not_zero, true, path.start);
    assembly_define_label(emitter->out, path.resume);
}

static void fill_in_touched(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    for (uint32_t i = 0; i < inst->count; i++)
        store_state(emitter, inst->locations[i], MUTATOR_TOUCHED + (int)i);
    risc->load_constant(emitter, risc->scratch, inst->number);
    store_state(emitter, risc->scratch, MUTATOR_TOUCHED + TOUCHED_MANNER);
}

// Leaves in the scratch register the closure's code, or the slow path's if the arities differ.
static void choose_code(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    Location closure = emitter->target->closure;
    risc_load(emitter, risc->scratch, closure, bytes_of(emitter, CLOSURE_CODE_FIELD));
    if (inst->op != FLOW_APPLY && inst->op != FLOW_TAIL_APPLY)
        return;
    int64_t arity = 2 * inst->number + 1;
    int64_t compared = arity & UINT8_MAX;
    risc_load(emitter, risc->address_scratch, closure, bytes_of(emitter, CLOSURE_ARITY_FIELD));
    risc->add_offset(emitter, risc->address_scratch, risc->address_scratch, compared - arity);
    emitter_line(emitter, "cmp @x, #@d", risc->address_scratch, compared);
    emitter_line(emitter, "beq 1f");
    risc->load_address(emitter, risc->scratch, inst->routine->code.name);
    buffer_add_text(emitter->out, "1:\n");
}

static void emit_call(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    bool is_tail = flow_is_tail_call(inst);
    if (inst->op == FLOW_CALL || inst->op == FLOW_TAIL_CALL) {
        emitter_line(emitter, is_tail ? "b @s" : "bl @s", inst->routine->code.name);
    } else {
        choose_code(emitter, inst);
        emitter_line(emitter, is_tail ? risc->jump_register : risc->call_register, risc->scratch);
    }
    if (!is_tail)
        emitter_describe_frame(emitter, inst);
}

// An int64 that comes back in two registers is held as a float.
static void take_c_result(Emitter *emitter, const Inst *inst) {
    if (inst->cell == CELL_INT64)
        emitter_line(emitter, risc_of(emitter)->operations[FLOW_PAIR], inst->result, 0,
                     emitter_register(1));
}

static void emit_c_call(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    if (inst->stack_words > 0)
        risc->load_constant(emitter, risc->scratch, emitter_c_stack_bytes(emitter, inst));
    risc->load_address(emitter, risc->address_scratch, inst->symbol->name);
    emitter_line(emitter, inst->stack_words > 0 ? "bl cria_call_c_with_stack" : "bl cria_call_c");
    emitter_describe_frame(emitter, inst);
    take_c_result(emitter, inst);
}

// There is a frame, so the link register is free.
static void emit_push_handler(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    risc->add_offset(emitter, risc->scratch, risc->stack, emitter_handler_offset(emitter, inst));
    load_state(emitter, risc->link, MUTATOR_HANDLER);
    emitter_line(emitter, "sub @x, @x, @x", risc->link, risc->link, risc->scratch);
    risc_store(emitter, risc->link, risc->scratch, 0);
    risc_load_label(emitter, risc->link, emitter_handler_label(emitter, inst));
    risc_store(emitter, risc->link, risc->scratch, bytes_of(emitter, 1));
    store_state(emitter, risc->scratch, MUTATOR_HANDLER);
}

// The scratch register points at the record.
static void pop_record(Emitter *emitter) {
    const Risc *risc = risc_of(emitter);
    risc_load(emitter, risc->link, risc->scratch, 0);
    emitter_line(emitter, "add @x, @x, @x", risc->link, risc->link, risc->scratch);
    store_state(emitter, risc->link, MUTATOR_HANDLER);
}

static void emit_raise(Emitter *emitter, const Inst *inst) {
    if (inst->number == RAISE_UNTRACED) {
        emitter_line(emitter, "b " UNWIND_SYMBOL);
        return;
    }
    load_state(emitter, risc_of(emitter)->scratch, MUTATOR_BACKTRACE_ACTIVE);
    emitter_line(emitter, "cmp @x, #0", risc_of(emitter)->scratch);
    emitter_line(emitter, "bne .+8");
    emitter_line(emitter, "b " UNWIND_SYMBOL);
    call_runtime(emitter, inst, emitter_raise_entry(inst));
}

static void emit_fence_after_loads(Emitter *emitter) {
    emitter_line(emitter, emitter->target->word_bytes == 8 ? "dmb ishld" : "dmb ish");
}

// In OCaml's memory model a store to a field comes after the loads before it. That of a pointer
// also comes after the stores that filled the block.
static void emit_fence(Emitter *emitter, const Inst *inst) {
    if (inst->op == FLOW_WRITE_FIELD)
        emitter_line(emitter, "dmb ish");
    else if (inst->op == FLOW_STORE && inst->memory == MEMORY_FIELD)
        emit_fence_after_loads(emitter);
}

// That of a lazy value, which says what its field holds and so must be read before that.
static bool loads_changing_tag(const Inst *inst) {
    return inst->op == FLOW_LOAD && inst->memory == MEMORY_STABLE && !inst->has_index;
}

void risc_emit_inst(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    if (emitter->function->program->needs_fences)
        emit_fence(emitter, inst);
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
        risc->add_offset(emitter, risc->scratch, risc->stack,
                         emitter_handler_offset(emitter, inst));
        pop_record(emitter);
        break;
    case FLOW_CATCH:
        move_stack(emitter, -emitter_handler_offset(emitter, inst));
        break;
    case FLOW_RAISE:
        emit_raise(emitter, inst);
        break;
    case FLOW_RETURN:
        emitter_line(emitter, risc->return_to_link);
        break;
    case FLOW_UNREACHABLE:
        emitter_line(emitter, risc->trap);
        break;
    case FLOW_WRITE_FIELD:
        emit_write_field(emitter, inst);
        break;
    case FLOW_TOUCH:
        emit_touch(emitter, inst);
        break;
    case FLOW_OPEN_FRAME:
        open_frame(emitter, emitter->function->frame_words);
        break;
    case FLOW_CLOSE_FRAME:
        close_frame(emitter);
        break;
    default:
        risc_emit_value(emitter, inst);
    }
    if (emitter->function->program->needs_fences && loads_changing_tag(inst))
        emit_fence_after_loads(emitter);
}

void risc_emit_slow_path(Emitter *emitter, const SlowPath *path) {
    const Risc *risc = risc_of(emitter);
    const Inst *inst = path->inst;
    if (inst->op == FLOW_CHECK) {
        call_runtime(emitter, inst, "cria_bound_error");
        return;
    }
    const char *entry = "cria_slow_path";
    if (inst->op == FLOW_WRITE_FIELD) {
        risc_compute_address(emitter, risc->address_scratch, inst);
        risc->copy(emitter, risc->scratch, inst->locations[inst->count - 1]);
        entry = "cria_write_field";
    } else if (inst->op == FLOW_TOUCH) {
        fill_in_touched(emitter, inst);
        entry = "cria_touch";
    } else if (inst->op == FLOW_ENSURE_STACK) {
        entry = "cria_grow_stack";
    }
    call_runtime(emitter, inst, entry);
    emitter_line(emitter, "b @L", path->resume);
}

void risc_emit_support(Emitter *emitter) {
    const Risc *risc = risc_of(emitter);
    emitter_line(emitter, ".cfi_undefined @x", risc->link);
    load_state(emitter, risc->scratch, MUTATOR_HANDLER);
    risc->copy(emitter, risc->stack, risc->scratch);
    pop_record(emitter);
    risc_load(emitter, risc->scratch, risc->scratch, bytes_of(emitter, 1));
    emitter_line(emitter, risc->jump_register, risc->scratch);
}
