// Vector loops. Each is emitted twice, for AVX2 and for SSE2, and picks one when it runs.
#include "compiler/native/amd64/machine.h"
#include "compiler/native/passes/vectorise.h"

// The mnemonic in AVX. That of SSE lacks its first letter.
static const char *mnemonic_of(const VectorLoop *loop, Op op) {
    static const char *const mnemonics[] = {
        [FLOW_ADD] = "vpaddq",
        [FLOW_SUB] = "vpsubq",
        [FLOW_AND] = "vpand",
        [FLOW_OR] = "vpor",
        [FLOW_XOR] = "vpxor",
        [FLOW_SHIFT_LEFT] = "vpsllq",
        [FLOW_SHIFT_RIGHT_LOGICAL] = "vpsrlq",
        [FLOW_FLOAT_ADD] = "vaddpd",
        [FLOW_FLOAT_SUB] = "vsubpd",
        [FLOW_FLOAT_MUL] = "vmulpd",
        [FLOW_FLOAT_DIV] = "vdivpd",
        [FLOW_FLOAT_SQRT] = "vsqrtpd",
    };
    if (loop->has_byte_lanes && (op == FLOW_ADD || op == FLOW_SUB))
        return op == FLOW_ADD ? "vpaddb" : "vpsubb";
    return mnemonics[op];
}

static bool is_shift(Op op) {
    return op == FLOW_SHIFT_LEFT || op == FLOW_SHIFT_RIGHT_LOGICAL;
}

static void emit_avx_step(Emitter *emitter, const Inst *inst, const VectorStep *step) {
    int result = XMM(step->result), a = XMM(step->a), base = inst->locations[step->source];
    if (step->op == FLOW_LOAD)
        emitter_line(emitter, "vmovups @d(@r,%r11), @y", step->number, base, result);
    else if (step->op == FLOW_STORE)
        emitter_line(emitter, "vmovups @y, @d(@r,%r11)", a, step->number, base);
    else if (step->op == FLOW_FLOAT_SQRT)
        emitter_line(emitter, "vsqrtpd @y, @y", a, result);
    else if (is_shift(step->op))
        emitter_line(emitter, "@s $@d, @y, @y", mnemonic_of(inst->vector, step->op), step->number,
                     a, result);
    else
        emitter_line(emitter, "@s @y, @y, @y", mnemonic_of(inst->vector, step->op), XMM(step->b), a,
                     result);
}

static void emit_sse_step(Emitter *emitter, const Inst *inst, const VectorStep *step) {
    int result = XMM(step->result), a = XMM(step->a), base = inst->locations[step->source];
    if (step->op == FLOW_LOAD) {
        emitter_line(emitter, "movups @d(@r,%r11), @r", step->number, base, result);
    } else if (step->op == FLOW_STORE) {
        emitter_line(emitter, "movups @r, @d(@r,%r11)", a, step->number, base);
    } else {
        const char *mnemonic = mnemonic_of(inst->vector, step->op) + 1;
        amd64_move(emitter, emitter_register(a), emitter_register(result));
        if (is_shift(step->op))
            emitter_line(emitter, "@s $@d, @r", mnemonic, step->number, result);
        else
            emitter_line(emitter, "@s @r, @r", mnemonic, XMM(step->b), result);
    }
}

static void emit_trips(Emitter *emitter, const Inst *inst, bool has_avx, Label top) {
    VEC_EACH (step, &inst->vector->steps)
        if (step->op == FLOW_CONSTANT)
            emitter_line(emitter, has_avx ? "vbroadcastsd @r, @y" : "unpcklpd @r, @r",
                         XMM(step->result), XMM(step->result));
    emitter_define_label(emitter, top);
    VEC_EACH (step, &inst->vector->steps)
        if (step->op != FLOW_CONSTANT)
            (has_avx ? emit_avx_step : emit_sse_step)(emitter, inst, step);
    emitter_line(emitter, "addq $@d, %r11", (int64_t)(has_avx ? VECTOR_BYTES : VECTOR_BYTES / 2));
    emitter_line(emitter, "cmpq @r, %r11", inst->locations[0]);
    emitter_line(emitter, "jb @L", top);
}

void amd64_emit_vector_loop(Emitter *emitter, const Inst *inst) {
    Label avx_top = assembly_new_labels(emitter->assembly, 4);
    Label sse = avx_top + 1, sse_top = avx_top + 2, done = avx_top + 3;
    VEC_EACH (step, &inst->vector->steps)
        if (step->op == FLOW_CONSTANT)
            emitter_line(emitter, "movq @r, @r", inst->locations[step->source], XMM(step->result));
    emitter_line(emitter, "xorl @e, @e", SCRATCH, SCRATCH);
    emitter_line(emitter, "cmpb $0, cria_has_avx2(%rip)");
    emitter_line(emitter, "je @L", sse);
    emit_trips(emitter, inst, true, avx_top);
    emitter_line(emitter, "vzeroupper");
    emitter_line(emitter, "jmp @L", done);
    emitter_define_label(emitter, sse);
    emit_trips(emitter, inst, false, sse_top);
    emitter_define_label(emitter, done);
}
