// What arm64 adds to native/risc/risc.h. common/abi/mutator.h gives the conventions.
#include "compiler/native/risc/arm64/arm64.h"

#include "compiler/native/risc/arm64/pairs.h"
#include "compiler/native/risc/arm64/vectors.h"
#include "compiler/native/risc/risc.h"

#define D(number) (FIRST_FLOAT_REGISTER + (number))
enum { SP = 31 };

// How far branches reach, in instructions of Flow, none of which takes over 32 of the machine's.
enum { BIT_BRANCH_REACH = (1 << 13) / 32, BRANCH_REACH = (1 << 18) / 32 };

// The assembler turns an instruction with a negative constant into its opposite.
static bool fits_arithmetic(int64_t number) {
    return number > -4096 && number < 4096;
}

// A run of ones, rotated within an element of 2 to 64 bits that is repeated to fill the word.
static bool fits_logical(int64_t number) {
    uint64_t bits = (uint64_t)number;
    unsigned size = 64;
    while (size > 2 && (bits >> size / 2 | bits << (64 - size / 2)) == bits)
        size /= 2;
    uint64_t edges = bits ^ (bits >> 1 | bits << 63);
    return (unsigned)__builtin_popcountll(edges) == 2 * (64 / size);
}

static Constraints constrain(const Inst *inst) {
    Constraints constraints = risc_constrain(inst, fits_arithmetic, fits_logical);
    if (inst->op == FLOW_VECTOR_LOOP)
        constraints.clobbers = arm64_vector_clobbers(inst);
    return constraints;
}

static void spell(Emitter *emitter, char letter, va_list *arguments) {
    Buffer *out = emitter->out;
    Position position = letter == 'o' ? va_arg(*arguments, Position)
                                      : emitter_register((Location)va_arg(*arguments, int));
    if (position.location == IMMEDIATE) {
        buffer_add_char(out, '#');
        assembly_add_number(out, position.value->number);
    } else if (position.location == SP) {
        buffer_add_text(out, "sp");
    } else {
        ASSERT(position.location < REGISTER_COUNT);
        buffer_add_char(out, (position.location >= D(0) ? "ds" : "xw")[letter == 'w']);
        assembly_add_number(out, position.location % D(0));
    }
}

static const RiscAccess accesses[] = {
    [CELL_UINT8] = {"ldrb @w", "strb @w", 1},  [CELL_INT8] = {"ldrsb @x", "strb @w", 1},
    [CELL_UINT16] = {"ldrh @w", "strh @w", 3}, [CELL_INT16] = {"ldrsh @x", "strh @w", 3},
    [CELL_INT32] = {"ldrsw @x", "str @w", 5},  [CELL_INT64] = {"ldr @x", "str @x", 9},
    [CELL_WORD] = {"ldr @x", "str @x", 9},     [CELL_FLOAT32] = {"ldr @w", "str @w", 5},
    [CELL_FLOAT64] = {"ldr @x", "str @x", 9},
};

// The assembler picks the unscaled form by itself. The largest scale of an index is the cell's
// size.
static bool fits_offset(CoreCell cell, int64_t offset) {
    int bytes = 1 << (31 - __builtin_clz(accesses[cell].index_scales));
    return (offset >= -256 && offset < 256) ||
           (offset >= 0 && offset % bytes == 0 && offset / bytes < 4096);
}

static void add_offset(Emitter *emitter, Location to, Location from, int64_t offset) {
    enum { PIECE = 0xFFF };
    const char *mnemonic = offset < 0 ? "sub" : "add";
    int64_t rest = offset < 0 ? -offset : offset;
    for (; rest > PIECE; from = to) {
        int64_t pages = MIN(rest >> 12, (int64_t)PIECE);
        emitter_line(emitter, "@s @x, @x, #@d, lsl #12", mnemonic, to, from, pages);
        rest -= pages << 12;
    }
    if (rest != 0 || to != from)
        emitter_line(emitter, "@s @x, @x, #@d", mnemonic, to, from, rest);
}

static void copy(Emitter *emitter, Location to, Location from) {
    emitter_line(emitter, to >= D(0) || from >= D(0) ? "fmov @x, @x" : "mov @x, @x", to, from);
}

// Starts from all zeros or all ones, and sets each 16 bits that differ from that.
static void load_constant(Emitter *emitter, Location to, int64_t number) {
    if (fits_logical(number)) {
        emitter_line(emitter, "mov @x, #@d", to, number);
        return;
    }
    int64_t background = number < 0 ? UINT16_MAX : 0;
    const char *start = number < 0 ? "movn" : "movz";
    for (int64_t shift = 0; shift < 64; shift += 16) {
        int64_t piece = number >> shift & UINT16_MAX;
        if (piece == background && !(start && shift == 48))
            continue;
        emitter_line(emitter, "@s @x, #@d, lsl #@d", start ? start : "movk", to,
                     start ? piece ^ background : piece, shift);
        start = NULL;
    }
}

static void load_address(Emitter *emitter, Location to, const char *symbol) {
    emitter_line(emitter, "adrp @x, @s", to, symbol);
    emitter_line(emitter, "add @x, @x, :lo12:@s", to, to, symbol);
}

static void emit_special(Emitter *emitter, const Inst *inst) {
    const Location *operands = inst->locations;
    if (inst->op == FLOW_MOD) {
        emitter_line(emitter, "sdiv x16, @x, @x", operands[0], operands[1]);
        emitter_line(emitter, "msub @x, x16, @x, @x", inst->result, operands[1], operands[0]);
    } else if (inst->op == FLOW_TEST) {
        emitter_line(emitter, "cset @x, @s", inst->result, risc_compare(emitter, inst).holds);
    } else {
        ASSERT(inst->op == FLOW_CHOOSE);
        emitter_line(emitter, "csel @x, @x, @x, @s", inst->result, operands[2], operands[3],
                     risc_compare(emitter, inst).holds);
    }
}

static void emit_inst(Emitter *emitter, const Inst *inst) {
    if (inst->op == FLOW_VECTOR_LOOP)
        arm64_emit_vector_loop(emitter, inst);
    else if (!arm64_emit_pair(emitter, inst))
        risc_emit_inst(emitter, inst);
}

static void emit_branch(Emitter *emitter, const Inst *inst, bool if_holds, Label target,
                        Label other) {
    bool is_immediate = inst->locations[1] == IMMEDIATE;
    uint64_t number = (uint64_t)inst->operands[1]->number;
    if (is_immediate && inst->condition >= IF_ANY_BIT && (number & (number - 1)) == 0 &&
        emitter->inst_count < BIT_BRANCH_REACH)
        emitter_line(emitter, "@s @x, #@d, @L",
                     if_holds == (inst->condition == IF_ANY_BIT) ? "tbnz" : "tbz",
                     inst->locations[0], (int64_t)__builtin_ctzll(number), target);
    else if (is_immediate && inst->condition <= IF_NE && number == 0 &&
             emitter->inst_count < BRANCH_REACH)
        emitter_line(emitter, "@s @x, @L", if_holds == (inst->condition == IF_NE) ? "cbnz" : "cbz",
                     inst->locations[0], target);
    else
        risc_emit_branch(emitter, inst, if_holds, target, other);
}

static const char *const operations[FLOW_CLOSE_FRAME + 1] = {
    [FLOW_ADD] = "add @x, @x, @o",
    [FLOW_SUB] = "sub @x, @x, @o",
    [FLOW_MUL] = "mul @x, @x, @o",
    [FLOW_MUL_HIGH] = "smulh @x, @x, @o",
    [FLOW_DIV] = "sdiv @x, @x, @o",
    [FLOW_AND] = "and @x, @x, @o",
    [FLOW_OR] = "orr @x, @x, @o",
    [FLOW_XOR] = "eor @x, @x, @o",
    [FLOW_SHIFT_LEFT] = "lsl @x, @x, @o",
    [FLOW_SHIFT_RIGHT] = "asr @x, @x, @o",
    [FLOW_SHIFT_RIGHT_LOGICAL] = "lsr @x, @x, @o",
    [FLOW_ROTATE] = "ror @x, @x, @o",
    [FLOW_ROTATE_HALF] = "ror @w, @w, @o",
    [FLOW_UNTAG] = "asr @x, @x, #1",
    [FLOW_EXTEND] = "sxtw @x, @w",
    [FLOW_BYTE_SWAP] = "rev @x, @x",
    [FLOW_FLOAT_ADD] = "fadd @x, @x, @o",
    [FLOW_FLOAT_SUB] = "fsub @x, @x, @o",
    [FLOW_FLOAT_MUL] = "fmul @x, @x, @o",
    [FLOW_FLOAT_DIV] = "fdiv @x, @x, @o",
    [FLOW_FLOAT_NEGATE] = "fneg @x, @x",
    [FLOW_FLOAT_ABS] = "fabs @x, @x",
    [FLOW_FLOAT_SQRT] = "fsqrt @x, @x",
    [FLOW_FLOAT_OF_INT] = "scvtf @x, @x",
    [FLOW_INT_OF_FLOAT] = "fcvtzs @x, @x",
    [FLOW_FLOAT_OF_BITS] = "fmov @x, @x",
    [FLOW_BITS_OF_FLOAT] = "fmov @x, @x",
};

static const Location integers[] = {19, 20, 21, 22, 23, 24, 25, 26, 14, 13, 12, 11,
                                    10, 9,  8,  7,  6,  5,  4,  15, 3,  2,  1,  0};
static const Location floats[] = {D(30), D(29), D(28), D(27), D(26), D(25), D(24), D(23),
                                  D(22), D(21), D(20), D(19), D(18), D(17), D(16), D(15),
                                  D(14), D(13), D(12), D(11), D(10), D(9),  D(8),  D(7),
                                  D(6),  D(5),  D(4),  D(3),  D(2),  D(1),  D(0)};
static const Location arguments[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
static const Location float_arguments[] = {D(0), D(1), D(2),  D(3),  D(4),  D(5),  D(6),  D(7),
                                           D(8), D(9), D(10), D(11), D(12), D(13), D(14), D(15)};

const Risc arm64_risc = {
    .target =
        {
            .word_bytes = 8,
            .is_weakly_ordered = true,
            .stack_alignment = 16,
            .has_vectors = true,
            .registers = {{integers, COUNT_OF(integers)}, {floats, COUNT_OF(floats)}},
            .scratch = {16, 16},
            .closure = 15,
            .ocaml = {.arguments = {{arguments, COUNT_OF(arguments)},
                                    {float_arguments, COUNT_OF(float_arguments)}},
                      .results = {0, D(0)}},
            .c = {.arguments = {{arguments, 8}, {float_arguments, 8}}, .results = {0, D(0)}},
            .c_preserved = (RegisterSet)0xFF << 19 | (RegisterSet)0xFF << D(8),
            .select = risc_merge_shifts,
            .constrain = constrain,
            .link_register = "x30",
            .jump = "b",
            .spell = spell,
            .emit_inst = emit_inst,
            .emit_branch = emit_branch,
            .emit_table = risc_emit_table,
            .emit_limit_test = risc_emit_limit_test,
            .emit_slow_path = risc_emit_slow_path,
            .emit_support = risc_emit_support,
        },
    .scratch = 16,
    .address_scratch = 17,
    .float_scratch = D(31),
    .young = 27,
    .state = 28,
    .stack = SP,
    .link = 30,
    .branch_reach = BRANCH_REACH,
    .jump_register = "br @x",
    .call_register = "blr @x",
    .return_to_link = "ret",
    .trap = "brk #0",
    .compare_floats = "fcmp @x, @o",
    .widen_float = "fcvt @x, @w",
    .narrow_float = "fcvt @w, @x",
    .operations = operations,
    .accesses = accesses,
    .fits_offset = fits_offset,
    .add_offset = add_offset,
    .copy = copy,
    .load_constant = load_constant,
    .load_address = load_address,
    .emit_special = emit_special,
};
