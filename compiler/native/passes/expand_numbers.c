// Arithmetic on tagged integers, raw integers and floats. An int32 is kept sign-extended.
#include "compiler/native/passes/expand.h"
#include "compiler/native/passes/range.h"

static Op shift_op(CoreOp op) {
    if (op == PRIM_SHIFT_LEFT)
        return FLOW_SHIFT_LEFT;
    return op == PRIM_SHIFT_RIGHT ? FLOW_SHIFT_RIGHT : FLOW_SHIFT_RIGHT_LOGICAL;
}

static Inst *swap_low_bytes(Cursor *cursor, Op shift, Inst *word, unsigned bits) {
    return fold_shift_by(cursor, shift, FLOW_EMIT(cursor, FLOW_BYTE_SWAP, KIND_WORD, word),
                         8 * cursor->function->word_bytes - bits);
}

// Untags whichever factor that costs less for.
static Inst *multiply_tagged(Cursor *cursor, Inst *a, Inst *b) {
    bool swaps = fold_is_constant(a) || (!fold_is_constant(b) && fold_matches(a, FLOW_ADD) &&
                                         fold_matches(a->operands[0], FLOW_SHIFT_LEFT));
    Inst *even = fold_offset(cursor, swaps ? b : a, -1);
    return fold_offset(cursor, fold_mul(cursor, even, fold_untag_low(cursor, swaps ? a : b)), 1);
}

static Inst *and_tagged(Cursor *cursor, Inst *a, Inst *b) {
    uint32_t first_new = cursor->function->inst_count;
    Inst *result = fold_bitwise(cursor, FLOW_AND, a, b);
    result->is_tagged |= result->op == FLOW_AND && result->id >= first_new;
    return result;
}

static Inst *expand_tagged(Cursor *cursor, CoreOp op, Inst *a, Inst *b) {
    Inst *one = flow_constant(cursor->function, 1);
    switch (op) {
    case PRIM_ADD:
        return fold_offset(cursor, fold_add(cursor, a, b), -1);
    case PRIM_SUB:
        if (fold_is_constant(a))
            return fold_sub(cursor, fold_offset(cursor, a, 1), b);
        return fold_offset(cursor, fold_sub(cursor, a, b), 1);
    case PRIM_MUL:
        return multiply_tagged(cursor, a, b);
    case PRIM_DIV:
    case PRIM_MOD:
        a = fold_untag(cursor, a);
        return fold_tag(cursor, fold_divide(cursor, op == PRIM_DIV ? FLOW_DIV : FLOW_MOD, a,
                                            fold_untag(cursor, b)));
    case PRIM_AND:
        return and_tagged(cursor, a, b);
    case PRIM_OR:
        return fold_bitwise(cursor, FLOW_OR, a, b);
    case PRIM_XOR:
        if (fold_is_constant(a) || fold_is_constant(b))
            return fold_bitwise(cursor, FLOW_XOR, fold_is_constant(a) ? b : a,
                                fold_offset(cursor, fold_is_constant(a) ? a : b, -1));
        return fold_bitwise(cursor, FLOW_OR, fold_bitwise(cursor, FLOW_XOR, a, b), one);
    case PRIM_SHIFT_LEFT:
        a = fold_offset(cursor, a, -1);
        return fold_offset(cursor, fold_shift(cursor, FLOW_SHIFT_LEFT, a, fold_untag(cursor, b)),
                           1);
    case PRIM_SHIFT_RIGHT:
    case PRIM_SHIFT_RIGHT_LOGICAL:
        return fold_bitwise(cursor, FLOW_OR,
                            fold_shift(cursor, shift_op(op), a, fold_untag(cursor, b)), one);
    case PRIM_BYTE_SWAP:
        return fold_tag(
            cursor, swap_low_bytes(cursor, FLOW_SHIFT_RIGHT_LOGICAL, fold_untag(cursor, a), 16));
    default:
        UNREACHABLE();
    }
}

// The hardware may trap on the least word over -1.
static Inst *divide_words(Cursor *cursor, Op op, Inst *a, Inst *b) {
    FlowFunction *function = cursor->function;
    if (fold_is_constant(b) || range_of(function, b).low >= 0 ||
        range_fits(function, a, 8 * function->word_bytes - 1))
        return fold_divide(cursor, op, a, b);
    Inst *minus_one = flow_constant(function, -1);
    Fork fork = expand_fork(cursor, (Comparison){IF_NE, b, minus_one});
    fork.otherwise->is_cold = true;
    expand_otherwise(cursor, &fork, fold_divide(cursor, op, a, b));
    return expand_meet(cursor, &fork, fold_divide(cursor, op, a, minus_one), KIND_WORD);
}

// `bits` is less than a word's for an int32 on a 64-bit target. Then the result needs extending.
static Inst *expand_raw(Cursor *cursor, CoreOp op, unsigned bits, Inst *a, Inst *b) {
    switch (op) {
    case PRIM_ADD:
        return fold_add(cursor, a, b);
    case PRIM_SUB:
        return fold_sub(cursor, a, b);
    case PRIM_MUL:
        return fold_mul(cursor, a, b);
    case PRIM_DIV:
    case PRIM_MOD:
        return divide_words(cursor, op == PRIM_DIV ? FLOW_DIV : FLOW_MOD, a, b);
    case PRIM_AND:
        return fold_bitwise(cursor, FLOW_AND, a, b);
    case PRIM_OR:
        return fold_bitwise(cursor, FLOW_OR, a, b);
    case PRIM_XOR:
        return fold_bitwise(cursor, FLOW_XOR, a, b);
    case PRIM_SHIFT_RIGHT_LOGICAL:
        if (bits < 8 * cursor->function->word_bytes)
            a = fold_bitwise(cursor, FLOW_AND, a, flow_constant(cursor->function, UINT32_MAX));
        return fold_shift(cursor, shift_op(op), a, fold_untag(cursor, b));
    case PRIM_SHIFT_LEFT:
    case PRIM_SHIFT_RIGHT:
        return fold_shift(cursor, shift_op(op), a, fold_untag(cursor, b));
    case PRIM_BYTE_SWAP:
        return swap_low_bytes(cursor, FLOW_SHIFT_RIGHT, a, bits);
    default:
        UNREACHABLE();
    }
}

// Dividing by a power of two is exactly multiplying by its inverse.
static Inst *exact_inverse(Cursor *cursor, const Inst *divisor) {
    enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7FF, LARGEST_INVERTIBLE = 0x7FD };
    uint64_t bits = (uint64_t)divisor->number;
    uint64_t exponent = bits >> FRACTION_BITS & EXPONENT_MASK;
    if (divisor->op != FLOW_REAL || bits << (64 - FRACTION_BITS) != 0 || exponent == 0 ||
        exponent > LARGEST_INVERTIBLE)
        return NULL;
    double real;
    memcpy(&real, &bits, sizeof real);
    return flow_real(cursor->function, 1 / real);
}

static Inst *expand_float(Cursor *cursor, CoreOp op, const Inst *inst) {
    static const Op ops[] = {
        [PRIM_ADD] = FLOW_FLOAT_ADD,       [PRIM_SUB] = FLOW_FLOAT_SUB,
        [PRIM_MUL] = FLOW_FLOAT_MUL,       [PRIM_DIV] = FLOW_FLOAT_DIV,
        [PRIM_NEGATE] = FLOW_FLOAT_NEGATE, [PRIM_ABS] = FLOW_FLOAT_ABS,
        [PRIM_SQRT] = FLOW_FLOAT_SQRT,
    };
    Inst *inverse = op == PRIM_DIV ? exact_inverse(cursor, inst->operands[1]) : NULL;
    if (inverse)
        return FLOW_EMIT(cursor, FLOW_FLOAT_MUL, KIND_FLOAT, inst->operands[0], inverse);
    return flow_emit(cursor, ops[op], KIND_FLOAT, inst->operands, inst->count);
}

// Floats are ordered with a NaN equal to itself, and below everything else. The other results are
// constants, which let their jumps skip the tests that follow.
static Inst *compare_floats(Cursor *cursor, Inst *a, Inst *b) {
    FlowFunction *function = cursor->function;
    Fork less = expand_fork(cursor, (Comparison){IF_LT, a, b});
    expand_otherwise(cursor, &less, flow_tagged(function, -1));
    expand_case(cursor, &less, (Comparison){IF_GT, a, b}, flow_tagged(function, 1));
    expand_case(cursor, &less, (Comparison){IF_GE, a, b}, flow_tagged(function, 0));
    cursor->block->is_cold = true;
    Inst *is_number = fold_test(cursor, (Comparison){IF_EQ, a, a});
    Inst *order = fold_sub(cursor, is_number, fold_test(cursor, (Comparison){IF_EQ, b, b}));
    return expand_meet(cursor, &less, fold_tag(cursor, order), KIND_WORD);
}

static Inst *expand_compare(Cursor *cursor, Inst *a, Inst *b) {
    if (a->kind == KIND_FLOAT)
        return compare_floats(cursor, a, b);
    Inst *above = fold_test(cursor, (Comparison){IF_GT, a, b});
    return fold_tag(cursor, fold_sub(cursor, above, fold_test(cursor, (Comparison){IF_LT, a, b})));
}

static Inst *expand_convert(Cursor *cursor, Rep from, Rep to, Inst *number) {
    if (from == to)
        return number;
    if (from == REP_FLOAT)
        number = FLOW_EMIT(cursor, FLOW_INT_OF_FLOAT, KIND_WORD, number);
    else if (from == REP_VALUE)
        number = fold_untag(cursor, number);
    if (to == REP_FLOAT)
        return FLOW_EMIT(cursor, FLOW_FLOAT_OF_INT, KIND_FLOAT, number);
    if (to == REP_INT32)
        return fold_extend(cursor, CELL_INT32, number);
    return to == REP_VALUE ? fold_tag(cursor, number) : number;
}

Inst *expand_arithmetic(Cursor *cursor, const Inst *inst) {
    static const Condition conditions[] = {
        [COND_EQ] = IF_EQ,
        [COND_NE] = IF_NE,
        [COND_LT] = IF_LT,
        [COND_LE] = IF_LE,
        [COND_GT] = IF_GT,
        [COND_GE] = IF_GE,
        [COND_UNSIGNED_LT] = IF_BELOW,
        [COND_UNSIGNED_GE] = IF_NOT_BELOW,
    };
    const CorePrim *prim = &inst->prim->prim;
    Inst *a = inst->operands[0];
    Inst *b = inst->operands[inst->count - 1];
    if (prim->op == PRIM_TEST)
        return fold_tag(cursor, fold_test(cursor, (Comparison){conditions[prim->condition], a, b}));
    if (prim->op == PRIM_COMPARE)
        return expand_compare(cursor, a, b);
    if (prim->op == PRIM_CONVERT)
        return expand_convert(cursor, prim->rep, inst->prim->rep, a);
    if (prim->op == PRIM_REINTERPRET)
        return a->kind == KIND_FLOAT ? FLOW_EMIT(cursor, FLOW_BITS_OF_FLOAT, KIND_WORD, a)
                                     : FLOW_EMIT(cursor, FLOW_FLOAT_OF_BITS, KIND_FLOAT, a);
    if (prim->rep == REP_VALUE)
        return expand_tagged(cursor, prim->op, a, b);
    if (prim->rep == REP_FLOAT)
        return expand_float(cursor, prim->op, inst);
    if (prim->rep != REP_INT32)
        return expand_raw(cursor, prim->op, 8 * cursor->function->word_bytes, a, b);
    Inst *result = expand_raw(cursor, prim->op, 32, a, b);
    bool stays_extended = prim->op == PRIM_AND || prim->op == PRIM_OR || prim->op == PRIM_XOR ||
                          prim->op == PRIM_SHIFT_RIGHT;
    return stays_extended ? result : fold_extend(cursor, CELL_INT32, result);
}
