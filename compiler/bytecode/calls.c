// Calls, of OCaml and of C.
#include "compiler/bytecode/encoder.h"

// The instructions for a few counts of operands precede the one for any count.
typedef struct {
    Opcode first, general;
    uint32_t first_count;
} Family;

static Family family_of(const Inst *inst) {
    if (inst->op == FLOW_CALL)
        return (Family){OP_CALL1, OP_CALL, 1};
    if (inst->op == FLOW_TAIL_CALL)
        return (Family){OP_TAIL_CALL2, OP_TAIL_CALL, 2};
    return flow_is_tail_call(inst) ? (Family){OP_TAIL_APPLY1, OP_TAIL_APPLY, 2}
                                   : (Family){OP_APPLY1, OP_APPLY, 2};
}

static void encode_callee(Encoder *encoder, const Inst *inst) {
    if (inst->op == FLOW_CALL || inst->op == FLOW_TAIL_CALL)
        encode_address(encoder, &inst->routine->code, 0);
    else if (inst->op == FLOW_APPLY || inst->op == FLOW_TAIL_APPLY)
        encode_address(encoder, &program_applier(encoder->function->program, inst->count - 1)->code,
                       0);
    else
        encode_number(encoder, 0); // the arity is known to match
}

void encode_call(Encoder *encoder, const Inst *inst) {
    Family family = family_of(inst);
    uint32_t variant = inst->count - family.first_count;
    bool is_general = variant >= family.general - family.first;
    encode_op(encoder, is_general ? family.general : family.first + variant);
    encode_callee(encoder, inst);
    if (is_general)
        encode_number(encoder, inst->count);
    encode_operands(encoder, inst);
    if (flow_is_tail_call(inst))
        return;
    encode_safe_point(encoder, &encoder->live_before[inst->id],
                      sites_number(&encoder->code->sites, inst->place, 0, 0), NULL);
    encode_register(encoder, inst->slot);
    encode_number(encoder, 8 * ((int64_t)encoder->frame_words + 1));
}

static const Symbol *slot_of(Code *code, const Symbol *callee) {
    Arena *arena = &code->image.program->arena;
    Symbol *slot = map_get(&code->c_slots, callee);
    if (!slot) {
        slot = ARENA_NEW(arena, Symbol);
        map_put(arena, &code->c_slots, callee, slot);
        VEC_PUSH(arena, &code->c_functions, callee);
    }
    return slot;
}

static uint32_t float_bits(const Encoder *encoder, const Inst *inst, const Symbol *callee) {
    uint32_t bits = inst->kind == KIND_FLOAT, float_count = 0;
    for (uint32_t i = 0; i < MIN(inst->count, (uint32_t)BYTECODE_MAX_C_ARGUMENTS); i++) {
        bool is_float = inst->operands[i]->kind == KIND_FLOAT;
        bits |= (uint32_t)is_float << (i + 1);
        float_count += is_float;
    }
    if (inst->count > BYTECODE_MAX_C_ARGUMENTS || float_count > BYTECODE_MAX_C_FLOATS)
        diagnostics_error(
            encoder->code->diagnostics, inst->prim->prim.external->span,
            "Bytecode cannot call %s: it passes C at most %d arguments, and %d unboxed floats",
            callee->name, BYTECODE_MAX_C_ARGUMENTS, BYTECODE_MAX_C_FLOATS);
    return bits;
}

void encode_c_call(Encoder *encoder, const Inst *inst, const Symbol *callee) {
    enum { MOST_PLAIN_ARGUMENTS = 5 };
    uint32_t floats = float_bits(encoder, inst, callee);
    bool is_plain = floats == 0 && inst->count <= MOST_PLAIN_ARGUMENTS;
    encode_safe_op(encoder, is_plain ? OP_C_CALL : OP_C_CALL_FLOAT, inst, 0);
    encode_register(encoder, inst->slot);
    encode_address(encoder, slot_of(encoder->code, callee), 0);
    encode_number(encoder, encoder->frame_words);
    encode_number(encoder, inst->count);
    if (!is_plain)
        encode_number(encoder, floats);
    encode_operands(encoder, inst);
}
