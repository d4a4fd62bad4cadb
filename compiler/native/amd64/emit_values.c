// Moves, arithmetic, comparisons, loads and stores, in SSE2 and nothing newer.
#include "compiler/native/amd64/machine.h"

static bool is_register(Position position) {
    return position.location < REGISTER_COUNT;
}

static bool is_float_register(Position position) {
    return is_register(position) && position.location >= FIRST_FLOAT_REGISTER;
}

static bool is_constant(Position position) {
    return position.location == IMMEDIATE && position.value->op == FLOW_CONSTANT;
}

static bool is_immediate(Position position) {
    return is_constant(position) ||
           (position.location == IMMEDIATE && position.value->op == FLOW_SYMBOL);
}

static void load_immediate(Emitter *emitter, Position from, Position to) {
    int64_t number = is_constant(from) ? from.value->number : 0;
    if (is_register(to) && number == (uint32_t)number) {
        emitter_line(emitter, "movl @l, @l", from, to);
    } else if (amd64_fits_immediate(number)) {
        emitter_line(emitter, "movq @q, @q", from, to);
    } else if (is_register(to)) {
        emitter_line(emitter, "movabsq @q, @q", from, to);
    } else {
        emitter_line(emitter, "movabsq @q, @r", from, SCRATCH);
        emitter_line(emitter, "movq @r, @q", SCRATCH, to);
    }
}

void amd64_move(Emitter *emitter, Position from, Position to) {
    if (is_register(from) && from.location == to.location)
        return;
    if (is_immediate(from)) {
        load_immediate(emitter, from, to);
    } else if (!is_register(from) && !is_register(to)) {
        // The integer scratch register may be breaking a cycle of moves.
        emitter_line(emitter, "movq @q, @r", from, FLOAT_SCRATCH);
        emitter_line(emitter, "movq @r, @q", FLOAT_SCRATCH, to);
    } else if (is_float_register(from) && is_float_register(to)) {
        emitter_line(emitter, "movaps @q, @q", from, to);
    } else if (from.location == IMMEDIATE && from.value->op == FLOW_REAL &&
               from.value->number == 0) {
        emitter_line(emitter, "xorps @q, @q", to, to);
    } else {
        emitter_line(emitter, "movq @q, @q", from, to);
    }
}

static void move_to(Emitter *emitter, Position from, Location to) {
    amd64_move(emitter, from, emitter_register(to));
}

static void emit_binary(Emitter *emitter, const Inst *inst, const char *mnemonic) {
    Position a = emitter_operand(inst, 0);
    Position b = emitter_operand(inst, 1);
    Location work = inst->result;
    if (b.location == work && flow_is(inst, COMMUTES)) {
        b = a;
        a = emitter_register(work);
    } else if (b.location == work && a.location != work) {
        work = inst->kind == KIND_FLOAT ? FLOAT_SCRATCH : SCRATCH;
    }
    move_to(emitter, a, work);
    emitter_line(emitter, "@s @q, @r", mnemonic, b, work);
    move_to(emitter, emitter_register(work), inst->result);
}

static void emit_add(Emitter *emitter, const Inst *inst) {
    Position a = emitter_operand(inst, 0);
    Position b = emitter_operand(inst, 1);
    bool is_in_place = a.location == inst->result || b.location == inst->result;
    if (!is_in_place && is_register(a) && is_constant(b))
        emitter_line(emitter, "leaq @d(@q), @r", b.value->number, a, inst->result);
    else if (!is_in_place && is_register(a) && is_register(b))
        emitter_line(emitter, "leaq (@q,@q), @r", a, b, inst->result);
    else
        emit_binary(emitter, inst, "addq");
}

static void emit_multiply(Emitter *emitter, const Inst *inst) {
    if (is_constant(emitter_operand(inst, 1)))
        emitter_line(emitter, "imulq @q, @q, @r", emitter_operand(inst, 1),
                     emitter_operand(inst, 0), inst->result);
    else
        emit_binary(emitter, inst, "imulq");
}

static void emit_and(Emitter *emitter, const Inst *inst) {
    if (flow_clears_high_half(inst))
        emitter_line(emitter, "movl @l, @e", emitter_operand(inst, 0), inst->result);
    else
        emit_binary(emitter, inst, "andq");
}

// One operand goes in rax, and the results come in rax and rdx.
static void emit_wide(Emitter *emitter, const Inst *inst) {
    bool divides = inst->op != FLOW_MUL_HIGH;
    Position in_rax = emitter_operand(inst, divides ? 0 : 1);
    Position other = emitter_operand(inst, divides ? 1 : 0);
    if (other.location == RAX || (divides && other.location == RDX)) {
        move_to(emitter, other, SCRATCH);
        other = emitter_register(SCRATCH);
    }
    move_to(emitter, in_rax, RAX);
    if (divides)
        emitter_line(emitter, "cqto");
    emitter_line(emitter, divides ? "idivq @q" : "imulq @q", other);
    move_to(emitter, emitter_register(inst->op == FLOW_DIV ? RAX : RDX), inst->result);
}

static void emit_shift(Emitter *emitter, const Inst *inst, const char *mnemonic) {
    Position a = emitter_operand(inst, 0);
    Position count = emitter_operand(inst, 1);
    if (inst->operands[1]->op == FLOW_CONSTANT) {
        int64_t bits = count.value->number;
        if (inst->op == FLOW_SHIFT_LEFT && bits == 1 && is_register(a)) {
            emitter_line(emitter, "leaq (@q,@q), @r", a, a, inst->result);
        } else {
            move_to(emitter, a, inst->result);
            emitter_line(emitter, "@s $@d, @r", mnemonic, bits, inst->result);
        }
        return;
    }
    bool is_in_the_way = inst->result == RCX || inst->result == count.location;
    Location work = is_in_the_way ? SCRATCH : inst->result;
    move_to(emitter, a, work);
    move_to(emitter, count, RCX);
    emitter_line(emitter, "@s %cl, @r", mnemonic, work);
    move_to(emitter, emitter_register(work), inst->result);
}

static void emit_rotate(Emitter *emitter, const Inst *inst, const char *format) {
    move_to(emitter, emitter_operand(inst, 0), inst->result);
    emitter_line(emitter, format, inst->operands[1]->number, inst->result);
}

// Works in place on a copy of the operand. `format` may name the register twice.
static void emit_unary(Emitter *emitter, const Inst *inst, const char *format) {
    move_to(emitter, emitter_operand(inst, 0), inst->result);
    emitter_line(emitter, format, inst->result, inst->result);
}

static void emit_sign_change(Emitter *emitter, const Inst *inst, const char *mnemonic) {
    int64_t mask[] = {inst->op == FLOW_FLOAT_NEGATE ? INT64_MIN : INT64_MAX, 0};
    move_to(emitter, emitter_operand(inst, 0), inst->result);
    emitter_line(emitter, "@s @L(%rip), @r", mnemonic,
                 assembly_constant(emitter->assembly, mask, COUNT_OF(mask)), inst->result);
}

// Sets the flags for the condition of `inst`, and gives the suffix of an instruction that acts if
// it holds, or else if it does not. Equality of floats also depends on the parity flag.
static const char *compare(Emitter *emitter, const Inst *inst, bool if_holds) {
    static const char *const suffixes[] = {"e", "ne", "l",  "ge", "le", "g",
                                           "b", "ae", "be", "a",  "ne", "e"};
    Position a = emitter_operand(inst, 0);
    Position b = emitter_operand(inst, 1);
    Condition condition = inst->condition;
    if (a.value->kind == KIND_FLOAT) {
        // A NaN sets the flags as "below" does, so every test is put as "above".
        bool swaps = condition == IF_LT || condition == IF_LE;
        emitter_line(emitter, "ucomisd @q, @q", swaps ? a : b, swaps ? b : a);
        if (condition > IF_NE)
            condition = condition == IF_LT || condition == IF_GT ? IF_ABOVE : IF_NOT_BELOW;
    } else if (condition >= IF_ANY_BIT) {
        bool is_byte = is_constant(b) && b.value->number == (uint8_t)b.value->number;
        emitter_line(emitter, is_byte ? "testb @b, @b" : "testq @q, @q", b, a);
    } else if (is_constant(b) && b.value->number == 0 && is_register(a)) {
        emitter_line(emitter, "testq @q, @q", a, a);
    } else {
        emitter_line(emitter, "cmpq @q, @q", b, a);
    }
    return suffixes[if_holds ? condition : flow_opposite(condition)];
}

void amd64_emit_branch(Emitter *emitter, const Inst *inst, bool if_holds, Label target,
                       Label other) {
    const char *suffix = compare(emitter, inst, if_holds);
    if (inst->operands[0]->kind == KIND_FLOAT && inst->condition <= IF_NE)
        emitter_line(emitter, "jp @L", if_holds == (inst->condition == IF_NE) ? target : other);
    emitter_line(emitter, "j@s @L", suffix, target);
}

void amd64_emit_table(Emitter *emitter, const Inst *jump, Label table) {
    int64_t stride = WORD >> jump->scale;
    emitter_line(emitter, "jmp *@L+@d(,@q,@d)", table, -jump->number * stride,
                 emitter_operand(jump, 0), stride);
}

static void emit_test(Emitter *emitter, const Inst *inst) {
    Position result = emitter_register(inst->result);
    emitter_line(emitter, "set@s %r11b", compare(emitter, inst, true));
    if (inst->operands[0]->kind == KIND_FLOAT && inst->condition <= IF_NE) {
        emitter_line(emitter, inst->condition == IF_EQ ? "setnp @b" : "setp @b", result);
        emitter_line(emitter, inst->condition == IF_EQ ? "andb @b, %r11b" : "orb @b, %r11b",
                     result);
    }
    emitter_line(emitter, "movzbl %r11b, @l", result);
}

static void emit_choose(Emitter *emitter, const Inst *inst) {
    bool starts_as_true = inst->locations[2] == inst->result;
    Position start = emitter_operand(inst, starts_as_true ? 2 : 3);
    Position other = emitter_operand(inst, starts_as_true ? 3 : 2);
    const char *suffix = compare(emitter, inst, !starts_as_true);
    if (is_immediate(other)) {
        move_to(emitter, other, SCRATCH);
        other = emitter_register(SCRATCH);
    }
    move_to(emitter, start, inst->result);
    emitter_line(emitter, "cmov@s @q, @r", suffix, other, inst->result);
}

static void emit_load(Emitter *emitter, const Inst *inst) {
    static const char *const formats[] = {
        [CELL_UINT8] = "movzbl @a, @e",  [CELL_INT8] = "movsbq @a, @r",
        [CELL_UINT16] = "movzwl @a, @e", [CELL_INT16] = "movswq @a, @r",
        [CELL_INT32] = "movslq @a, @r",  [CELL_INT64] = "movq @a, @r",
        [CELL_WORD] = "movq @a, @r",     [CELL_FLOAT32] = "movss @a, @r",
        [CELL_FLOAT64] = "movsd @a, @r",
    };
    emitter_line(emitter, formats[inst->cell], inst, inst->result);
    if (inst->cell == CELL_FLOAT32)
        emitter_line(emitter, "cvtss2sd @r, @r", inst->result, inst->result);
}

static void emit_float_with_load(Emitter *emitter, const Inst *inst) {
    static const char *const mnemonics[] = {"addsd", "subsd", "mulsd", "divsd"};
    Inst load = *inst;
    load.operands++;
    load.locations++;
    load.has_index = --load.count == 2;
    move_to(emitter, emitter_operand(inst, 0), inst->result);
    emitter_line(emitter, "@s @a, @r", mnemonics[inst->arithmetic - FLOW_FLOAT_ADD], &load,
                 inst->result);
}

static void emit_store(Emitter *emitter, const Inst *inst) {
    static const char *const formats[] = {
        [CELL_UINT8] = "movb @b, @a",    [CELL_INT8] = "movb @b, @a",
        [CELL_UINT16] = "movw @w, @a",   [CELL_INT16] = "movw @w, @a",
        [CELL_INT32] = "movl @l, @a",    [CELL_INT64] = "movq @q, @a",
        [CELL_WORD] = "movq @q, @a",     [CELL_FLOAT32] = "movss @q, @a",
        [CELL_FLOAT64] = "movsd @q, @a",
    };
    Position value = emitter_operand(inst, inst->count - 1);
    if (inst->cell == CELL_FLOAT32) {
        move_to(emitter, value, FLOAT_SCRATCH);
        value = emitter_register(FLOAT_SCRATCH);
        emitter_line(emitter, "cvtsd2ss @q, @q", value, value);
    }
    emitter_line(emitter, formats[inst->cell], value, inst);
}

static void emit_extra_argument(Emitter *emitter, const Inst *inst) {
    bool overflows;
    int64_t offset = emitter_argument_offset(emitter, inst, &overflows);
    if (inst->op == FLOW_GET_ARGUMENT)
        emitter_line(emitter,
                     overflows ? "movq " ARGUMENT_OVERFLOW_SYMBOL "+@d(%rip), @r"
                               : "movq @d(%r14), @r",
                     offset, inst->result);
    else
        emitter_line(emitter,
                     overflows ? "movq @q, " ARGUMENT_OVERFLOW_SYMBOL "+@d(%rip)"
                               : "movq @q, @d(%r14)",
                     emitter_operand(inst, 0), offset);
}

// The instructions that the tables of `amd64_emit_value` do not cover.
static void emit_special(Emitter *emitter, const Inst *inst) {
    switch (inst->op) {
    case FLOW_MOVE:
        amd64_move(emitter, inst->move->from, inst->move->to);
        break;
    case FLOW_OPAQUE:
    case FLOW_GET_CELL:
    case FLOW_FLOAT_OF_BITS:
    case FLOW_BITS_OF_FLOAT:
        move_to(emitter, emitter_operand(inst, 0), inst->result);
        break;
    case FLOW_NEW_CELL:
        emitter_line(emitter, "movq @q, @d(%rsp)", emitter_operand(inst, 0),
                     (int64_t)inst->slot * WORD);
        break;
    case FLOW_SET_CELL:
        amd64_move(emitter, emitter_operand(inst, 1), emitter_operand(inst, 0));
        break;
    case FLOW_SET_C_ARGUMENT:
        emitter_line(emitter, "movq @q, @d(%rsp)", emitter_operand(inst, 0), inst->number * WORD);
        break;
    case FLOW_EXTEND:
        emitter_line(emitter, "movslq @l, @r", emitter_operand(inst, 0), inst->result);
        break;
    case FLOW_SUM:
        emitter_line(emitter, "leaq @a, @r", inst, inst->result);
        break;
    case FLOW_YOUNG:
        emitter_line(emitter, "leaq @d(%r15), @r", inst->number, inst->result);
        break;
    case FLOW_FLOAT_OF_INT: // the conversion would wait for the register's old contents
        emitter_line(emitter, "xorps @r, @r", inst->result, inst->result);
        emitter_line(emitter, "cvtsi2sdq @q, @r", emitter_operand(inst, 0), inst->result);
        break;
    case FLOW_INT_OF_FLOAT:
        emitter_line(emitter, "cvttsd2siq @q, @r", emitter_operand(inst, 0), inst->result);
        break;
    default:
        UNREACHABLE();
    }
}

typedef struct {
    void (*emit)(Emitter *emitter, const Inst *inst);
    void (*emit_with)(Emitter *emitter, const Inst *inst, const char *text);
    const char *text;
} Recipe;

void amd64_emit_value(Emitter *emitter, const Inst *inst) {
    static const Recipe recipes[FLOW_CLOSE_FRAME + 1] = {
        [FLOW_ADD] = {.emit = emit_add},
        [FLOW_SUB] = {NULL, emit_binary, "subq"},
        [FLOW_MUL] = {.emit = emit_multiply},
        [FLOW_MUL_HIGH] = {.emit = emit_wide},
        [FLOW_DIV] = {.emit = emit_wide},
        [FLOW_MOD] = {.emit = emit_wide},
        [FLOW_AND] = {.emit = emit_and},
        [FLOW_OR] = {NULL, emit_binary, "orq"},
        [FLOW_XOR] = {NULL, emit_binary, "xorq"},
        [FLOW_SHIFT_LEFT] = {NULL, emit_shift, "shlq"},
        [FLOW_SHIFT_RIGHT] = {NULL, emit_shift, "sarq"},
        [FLOW_SHIFT_RIGHT_LOGICAL] = {NULL, emit_shift, "shrq"},
        [FLOW_ROTATE] = {NULL, emit_rotate, "rorq $@d, @r"},
        [FLOW_ROTATE_HALF] = {NULL, emit_rotate, "rorl $@d, @e"},
        [FLOW_UNTAG] = {NULL, emit_unary, "sarq $1, @r"},
        [FLOW_BYTE_SWAP] = {NULL, emit_unary, "bswapq @r"},
        [FLOW_TEST] = {.emit = emit_test},
        [FLOW_CHOOSE] = {.emit = emit_choose},
        [FLOW_FLOAT_ADD] = {NULL, emit_binary, "addsd"},
        [FLOW_FLOAT_SUB] = {NULL, emit_binary, "subsd"},
        [FLOW_FLOAT_MUL] = {NULL, emit_binary, "mulsd"},
        [FLOW_FLOAT_DIV] = {NULL, emit_binary, "divsd"},
        [FLOW_FLOAT_NEGATE] = {NULL, emit_sign_change, "xorpd"},
        [FLOW_FLOAT_ABS] = {NULL, emit_sign_change, "andpd"},
        [FLOW_FLOAT_SQRT] = {NULL, emit_unary, "sqrtsd @r, @r"},
        [FLOW_VECTOR_LOOP] = {.emit = amd64_emit_vector_loop},
        [FLOW_FLOAT_WITH_LOAD] = {.emit = emit_float_with_load},
        [FLOW_LOAD] = {.emit = emit_load},
        [FLOW_STORE] = {.emit = emit_store},
        [FLOW_WRITE_FIELD] = {.emit = emit_store}, // once its block is known to be young
        [FLOW_GET_ARGUMENT] = {.emit = emit_extra_argument},
        [FLOW_SET_ARGUMENT] = {.emit = emit_extra_argument},
    };
    const Recipe *recipe = &recipes[inst->op];
    if (recipe->emit_with)
        recipe->emit_with(emitter, inst, recipe->text);
    else if (recipe->emit)
        recipe->emit(emitter, inst);
    else
        emit_special(emitter, inst);
}
