// Core's primitives. A raw int32 is kept sign-extended, and a float is just another word.
#include "compiler/bytecode/encoder.h"

_Static_assert((int)COND_UNSIGNED_GE == BYTECODE_NOT_BELOW &&
                   (int)CELL_FLOAT64 == BYTECODE_FLOAT64 &&
                   (int)RAISE_UNTRACED == BYTECODE_RAISE_UNTRACED,
               "operands carry Core's numbers");

// Changes the instruction's result in place.
static void adjust(Encoder *encoder, Opcode opcode, const Inst *inst) {
    encode_op(encoder, opcode);
    encode_register(encoder, inst->slot);
    encode_register(encoder, inst->slot);
}

static void encode_integer_operation(Encoder *encoder, const Inst *inst) {
    static const Opcode raw[] = {OP_RAW_ADD,
                                 OP_RAW_SUB,
                                 OP_RAW_MUL,
                                 OP_RAW_DIV,
                                 OP_RAW_MOD,
                                 OP_AND,
                                 OP_OR,
                                 OP_RAW_XOR,
                                 OP_RAW_SHIFT_LEFT,
                                 OP_RAW_SHIFT_RIGHT,
                                 OP_RAW_SHIFT_RIGHT_LOGICAL};
    const CorePrim *prim = &inst->prim->prim;
    if (prim->op == PRIM_ADD && inst->operands[1]->op == FLOW_CONSTANT) {
        encode_op(encoder, OP_OFFSET);
        encode_register(encoder, inst->slot);
        encode_operand(encoder, inst->operands[0]);
        encode_number(encoder, inst->operands[1]->number - (prim->rep == REP_VALUE));
    } else if (prim->rep == REP_INT32 && prim->op == PRIM_SHIFT_RIGHT_LOGICAL) {
        encode_plain(encoder, OP_RAW32_SHIFT_RIGHT_LOGICAL, inst);
    } else {
        encode_plain(encoder,
                     prim->rep == REP_VALUE ? (Opcode)(OP_ADD + (prim->op - PRIM_ADD))
                                            : raw[prim->op],
                     inst);
    }
    if (prim->rep == REP_INT32 && (prim->op <= PRIM_DIV || prim->op == PRIM_SHIFT_LEFT))
        adjust(encoder, OP_EXTEND32, inst);
}

static void encode_byte_swap(Encoder *encoder, const Inst *inst) {
    Rep rep = inst->prim->prim.rep;
    if (rep == REP_VALUE) {
        encode_plain(encoder, OP_UNTAG_INT, inst);
        adjust(encoder, OP_BYTE_SWAP, inst);
    } else {
        encode_plain(encoder, OP_BYTE_SWAP, inst);
    }
    encode_number(encoder, rep == REP_VALUE ? 16 : rep == REP_INT32 ? 32 : 64);
    if (rep == REP_VALUE || rep == REP_INT32)
        adjust(encoder, rep == REP_VALUE ? OP_TAG_INT : OP_EXTEND32, inst);
}

// By way of a raw word.
static void encode_conversion(Encoder *encoder, const Inst *inst) {
    Rep from = inst->prim->prim.rep, to = inst->prim->rep;
    Opcode finish = to == REP_VALUE   ? OP_TAG_INT
                    : to == REP_FLOAT ? OP_FLOAT_OF_RAW
                    : to == REP_INT32 ? OP_EXTEND32
                                      : OP_MOVE;
    if (from != REP_VALUE && from != REP_FLOAT) {
        encode_plain(encoder, finish, inst);
        return;
    }
    encode_plain(encoder, from == REP_VALUE ? OP_UNTAG_INT : OP_RAW_OF_FLOAT, inst);
    if (finish != OP_MOVE)
        adjust(encoder, finish, inst);
}

static void encode_arithmetic(Encoder *encoder, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    bool is_float = prim->rep == REP_FLOAT;
    if (prim->op == PRIM_TEST) {
        encode_plain(encoder, is_float ? OP_FLOAT_TEST : OP_TEST, inst);
        encode_number(encoder, prim->condition);
    } else if (prim->op == PRIM_COMPARE) {
        encode_plain(encoder, is_float ? OP_FLOAT_COMPARE : OP_COMPARE, inst);
    } else if (prim->op == PRIM_CONVERT) {
        encode_conversion(encoder, inst);
    } else if (prim->op == PRIM_REINTERPRET) {
        encode_move(encoder, inst->slot, inst->operands[0]);
    } else if (prim->op == PRIM_BYTE_SWAP) {
        encode_byte_swap(encoder, inst);
    } else if (prim->op >= PRIM_NEGATE) {
        encode_plain(encoder, OP_FLOAT_NEGATE + (prim->op - PRIM_NEGATE), inst);
    } else if (is_float) {
        encode_plain(encoder, OP_FLOAT_ADD + (prim->op - PRIM_ADD), inst);
    } else {
        encode_integer_operation(encoder, inst);
    }
}

// `first`, if not NULL, is a field before the operands.
static void encode_block(Encoder *encoder, const Inst *inst, unsigned tag, unsigned shape,
                         const Symbol *first) {
    uint32_t fields = inst->count + (first != NULL);
    bool is_young = fields <= MAX_YOUNG_FIELDS;
    FrameBlock block = {fields + 1,
                        sites_number(&encoder->code->sites, inst->place, SITE_ALLOCATES, tag)};
    encode_op(encoder, !is_young ? OP_MAKE_LARGE
                                 : OP_MAKE1 + MIN(fields - 1, (uint32_t)(OP_MAKE - OP_MAKE1)));
    encode_safe_point(encoder, &encoder->live_before[inst->id], block.site,
                      is_young ? &block : NULL);
    encode_register(encoder, inst->slot);
    image_add_header(&encoder->code->image, abi_header(8, fields, shape, COLOUR_YOUNG, tag));
    if (first)
        encode_address(encoder, first, 0);
    encode_operands(encoder, inst);
}

void encode_closure(Encoder *encoder, const Inst *inst) {
    encode_block(encoder, inst, TAG_CLOSURE, 0, NULL);
}

static void encode_allocation(Encoder *encoder, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    if (prim->op == PRIM_BOX && prim->rep != REP_FLOAT)
        encode_block(encoder, inst, TAG_CUSTOM, 0,
                     program_box_operations(encoder->function->program, prim->rep));
    else if (prim->op == PRIM_MAKE_BLOCK)
        encode_block(encoder, inst, prim->tag, prim->shape, NULL);
    else
        encode_block(encoder, inst,
                     prim->op == PRIM_BOX           ? TAG_FLOAT
                     : prim->op == PRIM_MAKE_FLOATS ? TAG_FLOAT_ARRAY
                                                    : 0,
                     prim->op == PRIM_MAKE_FLOATS ? prim->shape : 0, NULL);
    if (prim->op == PRIM_MAKE_ARRAY) {
        encode_op(encoder, OP_FLATTEN);
        encode_register(encoder, inst->slot);
    }
}

static void encode_field(Encoder *encoder, const Inst *inst, uint32_t index) {
    encode_paired_op(encoder, OP_FIELD, OP_FIELD2);
    encode_register(encoder, inst->slot);
    encode_operands(encoder, inst);
    encode_number(encoder, index);
}

static void encode_set_field(Encoder *encoder, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    bool is_raw = prim->op == PRIM_SET_FLOAT_FIELD || core_type_is_int(prim->subject);
    encode_op(encoder, is_raw ? OP_SET_RAW_FIELD : OP_SET_FIELD);
    encode_operand(encoder, inst->operands[0]);
    encode_number(encoder, prim->index);
    encode_operand(encoder, inst->operands[1]);
}

// The instruction for an access to an array or to one byte; otherwise OP_UNREACHABLE.
static Opcode access_opcode(const Inst *inst) {
    if (inst->op != FLOW_PRIM)
        return OP_UNREACHABLE;
    const CorePrim *prim = &inst->prim->prim;
    bool is_byte = prim->cell == CELL_UINT8 && !prim->in_bigarray && prim->scale == 1;
    switch (prim->op) {
    case PRIM_ARRAY_GET:
        return core_type_may_be_float(prim->subject) ? OP_ANY_ARRAY_GET : OP_ARRAY_GET;
    case PRIM_FLOAT_ARRAY_GET:
        return OP_ARRAY_GET;
    case PRIM_ARRAY_SET:
        return core_type_may_be_float(prim->subject) ? OP_ANY_ARRAY_SET
               : core_type_is_int(prim->subject)     ? OP_RAW_ARRAY_SET
                                                     : OP_ARRAY_SET;
    case PRIM_FLOAT_ARRAY_SET:
        return OP_RAW_ARRAY_SET;
    case PRIM_LOAD:
        return is_byte ? OP_BYTE_GET : OP_UNREACHABLE;
    case PRIM_STORE:
        return is_byte ? OP_BYTE_SET : OP_UNREACHABLE;
    default:
        return OP_UNREACHABLE;
    }
}

static void encode_result_and_operands(Encoder *encoder, const Inst *inst) {
    if (core_prim_effect(&inst->prim->prim) != EFFECT_WRITES)
        encode_register(encoder, inst->slot);
    encode_operands(encoder, inst);
}

// `check` is the bound check to make first, or NULL.
static void encode_access(Encoder *encoder, const Inst *inst, const Inst *check) {
    const CorePrim *prim = &inst->prim->prim;
    Opcode opcode = access_opcode(inst);
    if (opcode == OP_UNREACHABLE) {
        encode_op(encoder, prim->op == PRIM_LOAD ? OP_LOAD : OP_STORE);
        encode_result_and_operands(encoder, inst);
        encode_number(encoder, BYTECODE_ACCESS(prim->cell, prim->scale, prim->in_bigarray));
        return;
    }
    if (check)
        encode_safe_op(encoder, opcode + 1, check, 0);
    else
        encode_op(encoder, opcode);
    if (opcode != OP_ANY_ARRAY_GET) {
        encode_result_and_operands(encoder, inst);
        return;
    }
    // The descriptor for its box is one word later than usual, after that for its check.
    encode_register(encoder, inst->slot);
    FrameBlock box = {2,
                      sites_number(&encoder->code->sites, inst->place, SITE_ALLOCATES, TAG_FLOAT)};
    encode_safe_point(encoder, &encoder->live_before[inst->id], box.site, &box);
    encode_operands(encoder, inst);
}

static const Inst *encode_check(Encoder *encoder, const Inst *check) {
    const Inst *next = check->next;
    Opcode access = access_opcode(next);
    bool on_bytes = access == OP_BYTE_GET || access == OP_BYTE_SET;
    if (access != OP_UNREACHABLE &&
        check->scale == (on_bytes ? OPERAND_IS_BYTES : OPERAND_IS_ARRAY) &&
        next->operands[0] == check->operands[1] && next->operands[1] == check->operands[0]) {
        encode_access(encoder, next, check);
        return next;
    }
    encode_safe_op(encoder, OP_CHECK_BOUND + check->scale, check, 0);
    encode_operands(encoder, check);
    return check;
}

static void encode_external(Encoder *encoder, const Inst *inst) {
    FlowProgram *program = encoder->function->program;
    const CorePrim *prim = &inst->prim->prim;
    encode_c_call(encoder, inst,
                  prim->op == PRIM_C_CALL ? program_external_symbol(program, prim->external)
                                          : program_comparison_symbol(program, prim));
    if (inst->prim->rep == REP_INT32)
        adjust(encoder, OP_EXTEND32, inst);
}

static void encode_inspection(Encoder *encoder, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    if (prim->op == PRIM_UNBOX && prim->rep != REP_INT32)
        encode_field(encoder, inst, prim->rep == REP_FLOAT ? 0 : CUSTOM_DATA_FIELD);
    else
        encode_plain(encoder,
                     prim->op == PRIM_UNBOX          ? OP_UNBOX_INT32
                     : prim->op == PRIM_IS_INT       ? OP_IS_INT
                     : prim->op == PRIM_TAG          ? OP_TAG_OF
                     : prim->op == PRIM_ARRAY_LENGTH ? OP_ARRAY_LENGTH
                                                     : OP_BYTES_LENGTH,
                     inst);
}

const Inst *encode_prim(Encoder *encoder, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    switch (prim->op) {
    case PRIM_BOX:
    case PRIM_MAKE_BLOCK:
    case PRIM_MAKE_FLOATS:
    case PRIM_MAKE_ARRAY:
        encode_allocation(encoder, inst);
        break;
    case PRIM_FIELD:
    case PRIM_FLOAT_FIELD:
        encode_field(encoder, inst, prim->index);
        break;
    case PRIM_SET_FIELD:
    case PRIM_SET_FLOAT_FIELD:
        encode_set_field(encoder, inst);
        break;
    case PRIM_UNBOX:
    case PRIM_IS_INT:
    case PRIM_TAG:
    case PRIM_ARRAY_LENGTH:
    case PRIM_BYTES_LENGTH:
        encode_inspection(encoder, inst);
        break;
    case PRIM_CHECK_BOUND:
        inst = encode_check(encoder, inst);
        break;
    case PRIM_TOUCH:
        encode_op(encoder, OP_TOUCH);
        encode_operands(encoder, inst);
        encode_number(encoder, prim->index);
        break;
    case PRIM_POLY_TEST:
    case PRIM_POLY_COMPARE:
    case PRIM_C_CALL:
        encode_external(encoder, inst);
        break;
    default:
        if (prim->op < PRIM_BOX)
            encode_arithmetic(encoder, inst);
        else
            encode_access(encoder, inst, NULL);
    }
    return inst;
}
