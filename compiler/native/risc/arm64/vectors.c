// Vector loops, in NEON. x16 holds the offset of the accesses, so most need no address of their
// own.
#include "compiler/native/risc/arm64/vectors.h"
#include "compiler/native/passes/vectorise.h"
#include "compiler/native/risc/risc.h"

enum { NEON_BYTES = 16, FIRST_VECTOR = 16, OFFSET = 16, SPARE = 17 };

RegisterSet arm64_vector_clobbers(const Inst *inst) {
    return (REGISTER_BIT(inst->vector->register_count) - 1)
           << (FIRST_FLOAT_REGISTER + FIRST_VECTOR);
}

static int64_t vector(uint8_t number) {
    return FIRST_VECTOR + number;
}

static bool is_access(const VectorStep *step) {
    return step->op == FLOW_LOAD || step->op == FLOW_STORE;
}

static void emit_access(Emitter *emitter, const Inst *inst, const VectorStep *step, int64_t bias) {
    bool loads = step->op == FLOW_LOAD;
    if (step->number != bias)
        risc_of(emitter)->add_offset(emitter, SPARE, OFFSET, step->number - bias);
    emitter_line(emitter, "@s q@d, [@x, @x]", loads ? "ldr" : "str",
                 vector(loads ? step->result : step->a), inst->locations[step->source],
                 step->number != bias ? SPARE : OFFSET);
}

static void emit_operation(Emitter *emitter, const VectorLoop *loop, const VectorStep *step) {
    static const char *const mnemonics[] = {
        [FLOW_ADD] = "add",
        [FLOW_SUB] = "sub",
        [FLOW_AND] = "and",
        [FLOW_OR] = "orr",
        [FLOW_XOR] = "eor",
        [FLOW_SHIFT_LEFT] = "shl",
        [FLOW_SHIFT_RIGHT_LOGICAL] = "ushr",
        [FLOW_FLOAT_ADD] = "fadd",
        [FLOW_FLOAT_SUB] = "fsub",
        [FLOW_FLOAT_MUL] = "fmul",
        [FLOW_FLOAT_DIV] = "fdiv",
    };
    int64_t result = vector(step->result), a = vector(step->a);
    bool is_bitwise = step->op >= FLOW_AND && step->op <= FLOW_XOR;
    const char *lanes = loop->has_byte_lanes || is_bitwise ? "16b" : "2d";
    if (step->op == FLOW_FLOAT_SQRT)
        emitter_line(emitter, "fsqrt v@d.2d, v@d.2d", result, a);
    else if (step->op == FLOW_SHIFT_LEFT || step->op == FLOW_SHIFT_RIGHT_LOGICAL)
        emitter_line(emitter, "@s v@d.2d, v@d.2d, #@d", mnemonics[step->op], result, a,
                     step->number);
    else
        emitter_line(emitter, "@s v@d.@s, v@d.@s, v@d.@s", mnemonics[step->op], result, lanes, a,
                     lanes, vector(step->b), lanes);
}

static void emit_steps(Emitter *emitter, const Inst *inst, int64_t bias) {
    VEC_EACH (step, &inst->vector->steps) {
        if (is_access(step))
            emit_access(emitter, inst, step, bias);
        else if (step->op != FLOW_CONSTANT)
            emit_operation(emitter, inst->vector, step);
    }
}

void arm64_emit_vector_loop(Emitter *emitter, const Inst *inst) {
    const Risc *risc = risc_of(emitter);
    int64_t bias = 0;
    VEC_EACH (step, &inst->vector->steps) {
        if (step->op == FLOW_CONSTANT)
            emitter_line(emitter, "dup v@d.2d, @x", vector(step->result),
                         inst->locations[step->source]);
        bias = is_access(step) ? step->number : bias;
    }
    risc->load_constant(emitter, OFFSET, bias);
    buffer_add_text(emitter->out, "1:\n");
    for (unsigned part = 0; part < VECTOR_BYTES / NEON_BYTES; part++) {
        emit_steps(emitter, inst, bias);
        risc->add_offset(emitter, OFFSET, OFFSET, NEON_BYTES);
    }
    risc->add_offset(emitter, SPARE, OFFSET, -bias);
    emitter_line(emitter, "cmp @x, @x", SPARE, inst->locations[0]);
    emitter_line(emitter, "blo 1b");
}
