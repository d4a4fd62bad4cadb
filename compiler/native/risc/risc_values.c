// Moves, arithmetic, comparisons, loads and stores.
#include "compiler/native/risc/risc.h"

static bool is_float_register(Location location) {
    return location >= FIRST_FLOAT_REGISTER && location < REGISTER_COUNT;
}

static void emit_access(Emitter *emitter, bool loads, CoreCell cell, Location value, Location base,
                        int64_t offset) {
    const Risc *risc = risc_of(emitter);
    if (!risc->fits_offset(cell, offset)) {
        risc->add_offset(emitter, risc->address_scratch, base, offset);
        base = risc->address_scratch;
        offset = 0;
    }
    char format[32];
    snprintf(format, sizeof format, "%s, [@x, #@d]",
             loads ? risc->accesses[cell].load : risc->accesses[cell].store);
    emitter_line(emitter, format, value, base, offset);
}

static CoreCell cell_for(Location location) {
    return is_float_register(location) ? CELL_FLOAT64 : CELL_WORD;
}

void risc_load(Emitter *emitter, Location value, Location base, int64_t offset) {
    emit_access(emitter, true, cell_for(value), value, base, offset);
}

void risc_store(Emitter *emitter, Location value, Location base, int64_t offset) {
    emit_access(emitter, false, cell_for(value), value, base, offset);
}

void risc_load_label(Emitter *emitter, Location to, Label label) {
    char name[16];
    snprintf(name, sizeof name, ".L%u", label);
    risc_of(emitter)->load_address(emitter, to, name);
}

static void load_floating(Emitter *emitter, Location to, const Inst *value) {
    const Risc *risc = risc_of(emitter);
    if (value->op == FLOW_CONSTANT) {
        risc->load_constant(emitter, to, value->number);
    } else if (value->op == FLOW_SYMBOL) {
        risc->load_address(emitter, to, value->symbol->name);
    } else if (value->op == FLOW_GLOBAL) {
        risc->load_address(emitter, risc->address_scratch, value->symbol->name);
        risc_load(emitter, to, risc->address_scratch, value->number);
    } else {
        risc_load_label(emitter, risc->address_scratch,
                        assembly_real(emitter->assembly, value->number));
        risc_load(emitter, to, risc->address_scratch, 0);
    }
}

static int64_t slot_offset(const Emitter *emitter, const Inst *value) {
    return (int64_t)value->slot * emitter->target->word_bytes;
}

static void emit_move(Emitter *emitter, Position from, Position to) {
    const Risc *risc = risc_of(emitter);
    if (from.location == IN_SLOT && to.location == IN_SLOT) {
        // The scratch register for values may be breaking a cycle of moves.
        bool is_wide = to.value->kind == KIND_FLOAT || emitter->target->word_bytes == 8;
        CoreCell cell = is_wide ? CELL_FLOAT64 : CELL_FLOAT32;
        emit_access(emitter, true, cell, risc->float_scratch, risc->stack,
                    slot_offset(emitter, from.value));
        emit_access(emitter, false, cell, risc->float_scratch, risc->stack,
                    slot_offset(emitter, to.value));
    } else if (to.location == IN_SLOT) {
        if (from.location == IMMEDIATE) {
            from.location = to.value->kind == KIND_FLOAT ? risc->float_scratch : risc->scratch;
            load_floating(emitter, from.location, from.value);
        }
        risc_store(emitter, from.location, risc->stack, slot_offset(emitter, to.value));
    } else if (from.location == IN_SLOT) {
        risc_load(emitter, to.location, risc->stack, slot_offset(emitter, from.value));
    } else if (from.location == IMMEDIATE) {
        load_floating(emitter, to.location, from.value);
    } else if (from.location != to.location) {
        risc->copy(emitter, to.location, from.location);
    }
}

RiscSuffixes risc_compare(Emitter *emitter, const Inst *inst) {
    static const RiscSuffixes on_integers[] = {
        {"eq", "ne"}, {"ne", "eq"}, {"lt", "ge"}, {"ge", "lt"}, {"le", "gt"}, {"gt", "le"},
        {"lo", "hs"}, {"hs", "lo"}, {"ls", "hi"}, {"hi", "ls"}, {"ne", "eq"}, {"eq", "ne"}};
    static const RiscSuffixes on_floats[] = {{"eq", "ne"}, {"ne", "eq"}, {"mi", "pl"},
                                             {"ge", "lt"}, {"ls", "hi"}, {"gt", "le"}};
    bool is_float = inst->operands[0]->kind == KIND_FLOAT;
    const char *format = inst->condition >= IF_ANY_BIT ? "tst @x, @o" : "cmp @x, @o";
    emitter_line(emitter, is_float ? risc_of(emitter)->compare_floats : format, inst->locations[0],
                 emitter_operand(inst, 1));
    return (is_float ? on_floats : on_integers)[inst->condition];
}

// In a function too long for a conditional branch to cross, each one skips over a plain branch.
void risc_jump_if(Emitter *emitter, RiscSuffixes suffixes, bool if_holds, Label target) {
    if (emitter->inst_count < risc_of(emitter)->branch_reach) {
        emitter_line(emitter, "b@s @L", if_holds ? suffixes.holds : suffixes.fails, target);
    } else {
        emitter_line(emitter, "b@s .+8", if_holds ? suffixes.fails : suffixes.holds);
        emitter_line(emitter, "b @L", target);
    }
}

void risc_emit_branch(Emitter *emitter, const Inst *inst, bool if_holds, Label target,
                      Label other) {
    (void)other;
    risc_jump_if(emitter, risc_compare(emitter, inst), if_holds, target);
}

static void add_index(Emitter *emitter, Location to, Location base, Location index, int64_t scale) {
    emitter_line(emitter, "add @x, @x, @x, lsl #@d", to, base, index, scale);
}

void risc_emit_table(Emitter *emitter, const Inst *jump, Label table) {
    const Risc *risc = risc_of(emitter);
    int scale = __builtin_ctz(emitter->target->word_bytes) - jump->scale;
    risc_load_label(emitter, risc->scratch, table);
    add_index(emitter, risc->scratch, risc->scratch, jump->locations[0], scale);
    risc_load(emitter, risc->scratch, risc->scratch, -jump->number * (1 << scale));
    emitter_line(emitter, risc->jump_register, risc->scratch);
}

void risc_compute_address(Emitter *emitter, Location to, const Inst *access) {
    if (access->has_index)
        add_index(emitter, to, access->locations[0], access->locations[1], access->scale);
    risc_of(emitter)->add_offset(emitter, to, access->has_index ? to : access->locations[0],
                                 access->number);
}

static void access_memory(Emitter *emitter, const Inst *inst, Location value) {
    const Risc *risc = risc_of(emitter);
    const RiscAccess *access = &risc->accesses[inst->cell];
    bool loads = inst->op == FLOW_LOAD;
    Location base = inst->locations[0];
    if (inst->has_index && inst->number == 0 && (access->index_scales >> inst->scale & 1)) {
        char format[48];
        snprintf(format, sizeof format, "%s, [@x, @x%s]", loads ? access->load : access->store,
                 inst->scale == 0 ? "" : ", lsl #@d");
        emitter_line(emitter, format, value, base, inst->locations[1], (int64_t)inst->scale);
        return;
    }
    if (inst->has_index)
        add_index(emitter, risc->address_scratch, base, inst->locations[1], inst->scale);
    emit_access(emitter, loads, inst->cell, value, inst->has_index ? risc->address_scratch : base,
                inst->number);
}

static void emit_store(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    Location value = inst->locations[inst->count - 1];
    if (inst->cell == CELL_FLOAT32)
        emitter_line(emitter, risc->narrow_float, risc->float_scratch, value);
    access_memory(emitter, inst, inst->cell == CELL_FLOAT32 ? risc->float_scratch : value);
}

static void emit_extra_argument(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    bool overflows;
    int64_t offset = emitter_argument_offset(emitter, inst, &overflows);
    Location base = overflows ? risc->scratch : risc->state;
    if (overflows)
        risc->load_address(emitter, base, ARGUMENT_OVERFLOW_SYMBOL);
    if (inst->op == FLOW_GET_ARGUMENT)
        risc_load(emitter, inst->result, base, offset);
    else
        risc_store(emitter, inst->locations[0], base, offset);
}

void risc_emit_value(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    switch (inst->op) {
    case FLOW_MOVE:
        emit_move(emitter, inst->move->from, inst->move->to);
        break;
    case FLOW_OPAQUE:
    case FLOW_GET_CELL:
        emit_move(emitter, emitter_operand(inst, 0), emitter_register(inst->result));
        break;
    case FLOW_NEW_CELL:
        risc_store(emitter, inst->locations[0], risc->stack, slot_offset(emitter, inst));
        break;
    case FLOW_SET_CELL:
        emit_move(emitter, emitter_operand(inst, 1), emitter_operand(inst, 0));
        break;
    case FLOW_SET_C_ARGUMENT:
        risc_store(emitter, inst->locations[0], risc->stack,
                   inst->number * emitter->target->word_bytes);
        break;
    case FLOW_GET_ARGUMENT:
    case FLOW_SET_ARGUMENT:
        emit_extra_argument(emitter, inst);
        break;
    case FLOW_SUM:
        risc_compute_address(emitter, inst->result, inst);
        break;
    case FLOW_YOUNG:
        risc->add_offset(emitter, inst->result, risc->young, inst->number);
        break;
    case FLOW_LOAD:
        access_memory(emitter, inst, inst->result);
        if (inst->cell == CELL_FLOAT32)
            emitter_line(emitter, risc->widen_float, inst->result, inst->result);
        break;
    case FLOW_STORE:
    case FLOW_WRITE_FIELD: // once its block is known to be young
        emit_store(emitter, inst);
        break;
    default:
        if (risc->operations[inst->op])
            emitter_line(emitter, risc->operations[inst->op], inst->result, inst->locations[0],
                         emitter_operand(inst, inst->count - 1));
        else
            risc->emit_special(emitter, inst);
    }
}
