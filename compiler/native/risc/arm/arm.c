// What arm adds to native/risc/risc.h. common/abi/mutator.h gives the conventions. The code is ARM,
// not Thumb, and its conditional branches reach as far as any.
#include "compiler/native/risc/arm/arm.h"

#include "compiler/native/risc/risc.h"

#define D(number) (FIRST_FLOAT_REGISTER + (number))
enum { SP = 13, LR = 14 };

// Eight bits, rotated by an even number of places.
static bool fits_logical(int64_t number) {
    uint32_t bits = (uint32_t)number;
    for (unsigned turn = 0; turn < 16; turn++, bits = bits << 2 | bits >> 30)
        if (bits <= UINT8_MAX)
            return true;
    return false;
}

// The assembler turns an instruction with a negative constant into its opposite.
static bool fits_arithmetic(int64_t number) {
    return fits_logical(number) || fits_logical(-number);
}

static Constraints constrain(const Inst *inst) {
    return risc_constrain(inst, fits_arithmetic, fits_logical);
}

// ARMv7-A need not have a division, so the C compiler's library does it.
static void select_instructions(FlowFunction *function) {
    risc_merge_shifts(function);
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block) {
            if (inst->op != FLOW_DIV && inst->op != FLOW_MOD)
                continue;
            inst->symbol = program_runtime_symbol(function->program,
                                                  inst->op == FLOW_DIV ? "__divsi3" : "__modsi3");
            inst->op = FLOW_C_LEAF;
        }
    }
}

static void spell(Emitter *emitter, char letter, va_list *arguments) {
    Buffer *out = emitter->out;
    Position position = letter == 'o' ? va_arg(*arguments, Position)
                                      : emitter_register((Location)va_arg(*arguments, int));
    if (position.location == IMMEDIATE) {
        buffer_add_char(out, '#');
        assembly_add_number(out, position.value->number);
    } else if (position.location < D(0)) {
        buffer_add_char(out, 'r');
        assembly_add_number(out, position.location);
    } else {
        ASSERT(position.location < REGISTER_COUNT);
        buffer_add_char(out, letter == 'w' ? 's' : 'd');
        assembly_add_number(out, (position.location - D(0)) << (letter == 'w'));
    }
}

static const RiscAccess accesses[] = {
    [CELL_UINT8] = {"ldrb @x", "strb @x", 15},  [CELL_INT8] = {"ldrsb @x", "strb @x", 1},
    [CELL_UINT16] = {"ldrh @x", "strh @x", 1},  [CELL_INT16] = {"ldrsh @x", "strh @x", 1},
    [CELL_INT32] = {"ldr @x", "str @x", 15},    [CELL_WORD] = {"ldr @x", "str @x", 15},
    [CELL_FLOAT32] = {"vldr @w", "vstr @w", 0}, [CELL_FLOAT64] = {"vldr @x", "vstr @x", 0},
};

static bool fits_offset(CoreCell cell, int64_t offset) {
    int64_t size = offset < 0 ? -offset : offset;
    if (cell >= CELL_FLOAT32)
        return size < 1024 && size % 4 == 0;
    return size < (cell >= CELL_INT8 && cell <= CELL_INT16 ? 256 : 4096);
}

static void copy(Emitter *emitter, Location to, Location from) {
    emitter_line(emitter, to >= D(0) ? "vmov.f64 @x, @x" : "mov @x, @x", to, from);
}

static void add_offset(Emitter *emitter, Location to, Location from, int64_t offset) {
    for (uint32_t rest = (uint32_t)(offset < 0 ? -offset : offset); rest != 0; from = to) {
        uint32_t piece = rest & (uint32_t)UINT8_MAX << (__builtin_ctz(rest) & ~1);
        emitter_line(emitter, offset < 0 ? "sub @x, @x, #@d" : "add @x, @x, #@d", to, from,
                     (int64_t)piece);
        rest -= piece;
    }
    if (to != from)
        copy(emitter, to, from);
}

static void load_constant(Emitter *emitter, Location to, int64_t number) {
    if (fits_logical(number) || fits_logical(~number)) {
        emitter_line(emitter, "mov @x, #@d", to, number);
        return;
    }
    emitter_line(emitter, "movw @x, #@d", to, number & UINT16_MAX);
    if (number >> 16 != 0)
        emitter_line(emitter, "movt @x, #@d", to, number >> 16 & UINT16_MAX);
}

static void load_address(Emitter *emitter, Location to, const char *symbol) {
    emitter_line(emitter, "movw @x, #:lower16:@s", to, symbol);
    emitter_line(emitter, "movt @x, #:upper16:@s", to, symbol);
}

static void emit_special(Emitter *emitter, const Inst *inst) {
    const Location *operands = inst->locations;
    if (inst->op == FLOW_FLOAT_OF_INT) {
        emitter_line(emitter, "vmov s30, @x", operands[0]);
        emitter_line(emitter, "vcvt.f64.s32 @x, s30", inst->result);
    } else if (inst->op == FLOW_INT_OF_FLOAT) {
        emitter_line(emitter, "vcvt.s32.f64 s30, @x", operands[0]);
        emitter_line(emitter, "vmov @x, s30", inst->result);
    } else if (inst->op == FLOW_TEST) {
        RiscSuffixes suffixes = risc_compare(emitter, inst);
        emitter_line(emitter, "mov @x, #0", inst->result);
        emitter_line(emitter, "mov@s @x, #1", suffixes.holds, inst->result);
    } else {
        ASSERT(inst->op == FLOW_CHOOSE);
        RiscSuffixes suffixes = risc_compare(emitter, inst);
        for (unsigned i = 2; i < 4; i++)
            if (operands[i] != inst->result)
                emitter_line(emitter, "mov@s @x, @x", i == 2 ? suffixes.holds : suffixes.fails,
                             inst->result, operands[i]);
    }
}

static const char *const operations[FLOW_CLOSE_FRAME + 1] = {
    [FLOW_ADD] = "add @x, @x, @o",
    [FLOW_SUB] = "sub @x, @x, @o",
    [FLOW_MUL] = "mul @x, @x, @o",
    [FLOW_MUL_HIGH] = "smmul @x, @x, @o",
    [FLOW_AND] = "and @x, @x, @o",
    [FLOW_OR] = "orr @x, @x, @o",
    [FLOW_XOR] = "eor @x, @x, @o",
    [FLOW_SHIFT_LEFT] = "lsl @x, @x, @o",
    [FLOW_SHIFT_RIGHT] = "asr @x, @x, @o",
    [FLOW_SHIFT_RIGHT_LOGICAL] = "lsr @x, @x, @o",
    [FLOW_ROTATE] = "ror @x, @x, @o",
    [FLOW_UNTAG] = "asr @x, @x, #1",
    [FLOW_BYTE_SWAP] = "rev @x, @x",
    [FLOW_FLOAT_ADD] = "vadd.f64 @x, @x, @o",
    [FLOW_FLOAT_SUB] = "vsub.f64 @x, @x, @o",
    [FLOW_FLOAT_MUL] = "vmul.f64 @x, @x, @o",
    [FLOW_FLOAT_DIV] = "vdiv.f64 @x, @x, @o",
    [FLOW_FLOAT_NEGATE] = "vneg.f64 @x, @x",
    [FLOW_FLOAT_ABS] = "vabs.f64 @x, @x",
    [FLOW_FLOAT_SQRT] = "vsqrt.f64 @x, @x",
    [FLOW_PAIR] = "vmov @x, @x, @o",
    [FLOW_LOW_WORD] = "vmov.32 @x, @x[0]",
    [FLOW_HIGH_WORD] = "vmov.32 @x, @x[1]",
};

static const Location integers[] = {7, 6, 5, 4, 8, 3, 2, 1, 0};
static const Location floats[] = {D(13), D(12), D(11), D(10), D(9), D(8), D(7),
                                  D(6),  D(5),  D(4),  D(3),  D(2), D(1), D(0)};
static const Location arguments[] = {0, 1, 2, 3, 4, 5, 6, 7};
static const Location float_arguments[] = {D(0), D(1), D(2), D(3), D(4), D(5), D(6), D(7)};

const Risc arm_risc = {
    .target =
        {
            .word_bytes = 4,
            .is_weakly_ordered = true,
            .stack_alignment = 8,
            .registers = {{integers, COUNT_OF(integers)}, {floats, COUNT_OF(floats)}},
            .scratch = {9, D(14)},
            .closure = 8,
            .ocaml = {.arguments = {{arguments, COUNT_OF(arguments)},
                                    {float_arguments, COUNT_OF(float_arguments)}},
                      .results = {0, D(0)}},
            .c = {.arguments = {{arguments, 4}, {float_arguments, COUNT_OF(float_arguments)}},
                  .results = {0, D(0)}},
            .c_preserved = (RegisterSet)0x1F << 4 | (RegisterSet)0x3F << D(8),
            .select = select_instructions,
            .constrain = constrain,
            .preamble = "\t.syntax unified\n\t.arch armv7-a\n\t.fpu vfpv3-d16\n\t.arm\n"
                        "\t.cfi_sections .debug_frame\n",
            .link_register = "lr",
            .jump = "b",
            .spell = spell,
            .emit_inst = risc_emit_inst,
            .emit_branch = risc_emit_branch,
            .emit_table = risc_emit_table,
            .emit_limit_test = risc_emit_limit_test,
            .emit_slow_path = risc_emit_slow_path,
            .emit_support = risc_emit_support,
        },
    .scratch = 9,
    .address_scratch = 12,
    .float_scratch = D(15),
    .young = 10,
    .state = 11,
    .stack = SP,
    .link = LR,
    .branch_reach = UINT32_MAX,
    .jump_register = "bx @x",
    .call_register = "blx @x",
    .return_to_link = "bx lr",
    .trap = "udf #0",
    .compare_floats = "vcmp.f64 @x, @o\n\tvmrs APSR_nzcv, fpscr",
    .widen_float = "vcvt.f64.f32 @x, @w",
    .narrow_float = "vcvt.f32.f64 @w, @x",
    .operations = operations,
    .accesses = accesses,
    .fits_offset = fits_offset,
    .add_offset = add_offset,
    .copy = copy,
    .load_constant = load_constant,
    .load_address = load_address,
    .emit_special = emit_special,
};
