// Arithmetic. All of it wraps, so it is done on unsigned numbers.
#include "compiler/native/passes/fold.h"

#include "compiler/native/passes/range.h"

static Inst *constant(Cursor *cursor, uint64_t word) {
    return flow_constant(cursor->function, (int64_t)word);
}

static uint64_t word_of(const Inst *inst) {
    return (uint64_t)inst->number;
}

static unsigned word_bits(const Cursor *cursor) {
    return 8 * cursor->function->word_bytes;
}

// Small enough to stay an immediate operand when it is scaled or added to another.
static bool is_small(uint64_t word) {
    return word + (1U << 27) < (1U << 28);
}

// Splits `*inst` into what it leaves there, plus the constant that it returns.
static uint64_t take_offset(Inst **inst) {
    if (!fold_matches(*inst, FLOW_ADD) || !is_small(word_of((*inst)->operands[1])))
        return 0;
    uint64_t offset = word_of((*inst)->operands[1]);
    *inst = (*inst)->operands[0];
    return offset;
}

static Inst *add_word(Cursor *cursor, Inst *a, uint64_t word) {
    if (fold_is_constant(a))
        return constant(cursor, word_of(a) + word);
    if (word == 0)
        return a;
    word += take_offset(&a);
    return word == 0 ? a : FLOW_EMIT(cursor, FLOW_ADD, KIND_WORD, a, constant(cursor, word));
}

Inst *fold_offset(Cursor *cursor, Inst *a, int64_t offset) {
    return add_word(cursor, a, (uint64_t)offset);
}

Inst *fold_add(Cursor *cursor, Inst *a, Inst *b) {
    if (fold_is_constant(a))
        return add_word(cursor, b, word_of(a));
    if (fold_is_constant(b))
        return add_word(cursor, a, word_of(b));
    uint64_t offset = take_offset(&a) + take_offset(&b);
    return add_word(cursor, FLOW_EMIT(cursor, FLOW_ADD, KIND_WORD, a, b), offset);
}

Inst *fold_sub(Cursor *cursor, Inst *a, Inst *b) {
    if (fold_is_constant(b))
        return add_word(cursor, a, -word_of(b));
    uint64_t offset = take_offset(&a) - take_offset(&b);
    return add_word(cursor, FLOW_EMIT(cursor, FLOW_SUB, KIND_WORD, a, b), offset);
}

static Inst *multiply_by(Cursor *cursor, Inst *a, uint64_t factor) {
    if (fold_is_constant(a) || factor == 0)
        return constant(cursor, word_of(a) * factor);
    if ((factor & (factor - 1)) == 0)
        return fold_shift_by(cursor, FLOW_SHIFT_LEFT, a, (unsigned)__builtin_ctzll(factor));
    Inst *rest = a;
    uint64_t offset = take_offset(&rest) * factor;
    if (offset != 0 && (int64_t)offset == (int32_t)offset)
        return add_word(cursor, multiply_by(cursor, rest, factor), offset);
    if (fold_matches(a, FLOW_SHIFT_LEFT) && is_small(factor) && word_of(a->operands[1]) < 4)
        return multiply_by(cursor, a->operands[0], factor << word_of(a->operands[1]));
    return FLOW_EMIT(cursor, FLOW_MUL, KIND_WORD, a, constant(cursor, factor));
}

Inst *fold_mul(Cursor *cursor, Inst *a, Inst *b) {
    if (fold_is_constant(a))
        return multiply_by(cursor, b, word_of(a));
    if (fold_is_constant(b))
        return multiply_by(cursor, a, word_of(b));
    return FLOW_EMIT(cursor, FLOW_MUL, KIND_WORD, a, b);
}

Inst *fold_tagged_word(const Inst *inst) {
    if (!fold_matches(inst, FLOW_ADD) || inst->operands[1]->number != 1)
        return NULL;
    const Inst *shift = inst->operands[0];
    return fold_matches(shift, FLOW_SHIFT_LEFT) && shift->operands[1]->number == 1
               ? shift->operands[0]
               : NULL;
}

static Inst *mask_with(Cursor *cursor, Inst *a, int64_t mask) {
    Range range = range_of(cursor->function, a);
    bool is_all_ones = ((uint64_t)mask & ((uint64_t)mask + 1)) == 0;
    if (mask == -1 || (is_all_ones && range.low >= 0 && range.high <= mask))
        return a;
    if (fold_matches(a, FLOW_AND))
        return mask_with(cursor, a->operands[0], mask & a->operands[1]->number);
    if (fold_tagged_word(a) && (mask & 1))
        return fold_tag(cursor, mask_with(cursor, fold_tagged_word(a), mask >> 1));
    return FLOW_EMIT(cursor, FLOW_AND, KIND_WORD, a, flow_constant(cursor->function, mask));
}

Inst *fold_bitwise(Cursor *cursor, Op op, Inst *a, Inst *b) {
    if (fold_is_constant(a) && fold_is_constant(b)) {
        uint64_t both = word_of(a) & word_of(b);
        uint64_t either = word_of(a) | word_of(b);
        return constant(cursor, op == FLOW_AND ? both : either ^ (op == FLOW_XOR ? both : 0));
    }
    if (fold_is_constant(a))
        return fold_bitwise(cursor, op, b, a);
    if (fold_is_constant(b) && op == FLOW_AND)
        return mask_with(cursor, a, b->number);
    if (fold_is_constant(b) && b->number == 0)
        return a;
    if (op != FLOW_XOR && fold_tagged_word(a) && fold_tagged_word(b))
        return fold_tag(cursor, fold_bitwise(cursor, op, fold_tagged_word(a), fold_tagged_word(b)));
    return FLOW_EMIT(cursor, op, KIND_WORD, a, b);
}

static Inst *emit_shift(Cursor *cursor, Op op, Inst *a, unsigned count) {
    return FLOW_EMIT(cursor, op, KIND_WORD, a, constant(cursor, count));
}

static Inst *shift_left(Cursor *cursor, Inst *a, unsigned count) {
    if (fold_is_constant(a))
        return constant(cursor, word_of(a) << count);
    if (a->op == FLOW_UNTAG)
        return fold_shift_by(cursor, FLOW_SHIFT_LEFT, fold_offset(cursor, a->operands[0], -1),
                             count - 1);
    if (fold_matches(a, FLOW_SHIFT_LEFT) && word_of(a->operands[1]) + count < word_bits(cursor))
        return emit_shift(cursor, FLOW_SHIFT_LEFT, a->operands[0],
                          (unsigned)a->operands[1]->number + count);
    Inst *rest = a;
    uint64_t offset = take_offset(&rest) << count;
    if (offset != 0 && is_small(offset))
        return add_word(cursor, shift_left(cursor, rest, count), offset);
    return emit_shift(cursor, FLOW_SHIFT_LEFT, a, count);
}

static Inst *shift_right(Cursor *cursor, Op op, Inst *a, unsigned count) {
    unsigned bits = word_bits(cursor);
    if (fold_is_constant(a) && op == FLOW_SHIFT_RIGHT)
        return flow_constant(cursor->function, a->number >> count);
    if (fold_is_constant(a))
        return constant(cursor, (word_of(a) & (UINT64_MAX >> (64 - bits))) >> count);
    if (fold_matches(a, FLOW_OR) && a->operands[1]->number == 1)
        return shift_right(cursor, op, a->operands[0], count);
    bool is_unsigned = fold_matches(a, FLOW_SHIFT_RIGHT_LOGICAL);
    if ((is_unsigned || fold_matches(a, op)) && word_of(a->operands[1]) + count < bits)
        return emit_shift(cursor, a->op, a->operands[0], (unsigned)a->operands[1]->number + count);
    if (a->op == FLOW_UNTAG && op == FLOW_SHIFT_RIGHT && count + 1 < bits)
        return emit_shift(cursor, op, a->operands[0], count + 1);
    return emit_shift(cursor, op, a, count);
}

Inst *fold_shift_by(Cursor *cursor, Op op, Inst *a, unsigned count) {
    if (count == 0)
        return a;
    return op == FLOW_SHIFT_LEFT ? shift_left(cursor, a, count) : shift_right(cursor, op, a, count);
}

// OCaml leaves a count out of range unspecified.
Inst *fold_shift(Cursor *cursor, Op op, Inst *a, Inst *count) {
    if (fold_is_constant(count))
        return fold_shift_by(cursor, op, a, (unsigned)(word_of(count) % word_bits(cursor)));
    return FLOW_EMIT(cursor, op, KIND_WORD, a, count);
}

Inst *fold_extend(Cursor *cursor, CoreCell cell, Inst *a) {
    ASSERT(cell == CELL_INT32);
    if (fold_is_constant(a))
        return flow_constant(cursor->function, (int32_t)a->number);
    if (range_fits(cursor->function, a, 32))
        return a;
    Inst *extended = FLOW_EMIT(cursor, FLOW_EXTEND, KIND_WORD, a);
    extended->cell = cell;
    return extended;
}

Inst *fold_tag(Cursor *cursor, Inst *a) {
    return add_word(cursor, shift_left(cursor, a, 1), 1);
}

// Halves (x << k) + c without a shift to the right. That is exact if the sum did not overflow, and
// otherwise wrong in the highest bit alone.
static Inst *halve_sum(Cursor *cursor, Inst *a, bool must_be_exact) {
    Inst *shift = a;
    int64_t offset = (int64_t)take_offset(&shift);
    if (!fold_matches(shift, FLOW_SHIFT_LEFT))
        return NULL;
    unsigned count = (unsigned)shift->operands[1]->number;
    unsigned spare = offset == 1 ? 0 : 1;
    if (must_be_exact &&
        (count + spare + 2 > word_bits(cursor) ||
         !range_fits(cursor->function, shift->operands[0], word_bits(cursor) - count - spare)))
        return NULL;
    return fold_offset(
        cursor, fold_shift_by(cursor, FLOW_SHIFT_LEFT, shift->operands[0], count - 1), offset >> 1);
}

Inst *fold_untag(Cursor *cursor, Inst *a) {
    if (fold_is_constant(a) || (fold_matches(a, FLOW_OR) && a->operands[1]->number == 1))
        return shift_right(cursor, FLOW_SHIFT_RIGHT, a, 1);
    Inst *half = halve_sum(cursor, a, true);
    return half ? half : FLOW_EMIT(cursor, FLOW_UNTAG, KIND_WORD, a);
}

Inst *fold_untag_low(Cursor *cursor, Inst *a) {
    Inst *half = halve_sum(cursor, a, false);
    return half ? half : fold_untag(cursor, a);
}

// The quotient of `a` by a divisor above 2 that is no power of two. With n = ceil(log2 divisor),
// the factor 2^(bits + n - 1) / divisor, rounded up, is precise enough for any signed word, but
// one bit too wide for a signed product. A dividend that has a bit to spare makes do with half.
static Inst *divide_by_multiplying(Cursor *cursor, Inst *a, uint64_t divisor) {
    unsigned bits = word_bits(cursor);
    bool has_spare_bit = range_fits(cursor->function, a, bits - 1);
    unsigned shift = 64 - (unsigned)__builtin_clzll(divisor) - (has_spare_bit ? 2 : 1);
    uint64_t factor = 0;
    uint64_t remainder = 1;
    for (unsigned i = 0; i < bits + shift; i++) {
        remainder <<= 1;
        factor = factor << 1 | (remainder >= divisor);
        remainder -= remainder >= divisor ? divisor : 0;
    }
    Inst *high = FLOW_EMIT(cursor, FLOW_MUL_HIGH, KIND_WORD, a, constant(cursor, factor + 1));
    if (!has_spare_bit)
        high = fold_add(cursor, high, a);
    Inst *floor = fold_shift_by(cursor, FLOW_SHIFT_RIGHT, high, shift);
    if (range_of(cursor->function, a).low >= 0)
        return floor;
    return fold_sub(cursor, floor, fold_shift_by(cursor, FLOW_SHIFT_RIGHT, a, bits - 1));
}

static Inst *divide_by_power(Cursor *cursor, Op op, Inst *a, uint64_t divisor) {
    unsigned bits = word_bits(cursor);
    unsigned power = (unsigned)__builtin_ctzll(divisor);
    if (power == 0)
        return op == FLOW_DIV ? a : constant(cursor, 0);
    Inst *bias = constant(cursor, 0); // makes a negative dividend round toward zero
    if (range_of(cursor->function, a).low < 0) {
        Inst *sign = power == 1 ? a : fold_shift_by(cursor, FLOW_SHIFT_RIGHT, a, bits - 1);
        bias = fold_shift_by(cursor, FLOW_SHIFT_RIGHT_LOGICAL, sign, bits - power);
    }
    Inst *biased = fold_add(cursor, a, bias);
    if (op == FLOW_DIV)
        return fold_shift_by(cursor, FLOW_SHIFT_RIGHT, biased, power);
    return fold_sub(cursor, mask_with(cursor, biased, (int64_t)(divisor - 1)), bias);
}

static Inst *remainder_of(Cursor *cursor, Inst *a, Inst *quotient, uint64_t divisor) {
    Inst *remainder =
        FLOW_EMIT(cursor, FLOW_SUB, KIND_WORD, a, multiply_by(cursor, quotient, divisor));
    remainder->number = (int64_t)divisor;
    return remainder;
}

Inst *fold_divide(Cursor *cursor, Op op, Inst *a, Inst *b) {
    if (!fold_is_constant(b) || b->number == 0)
        return FLOW_EMIT(cursor, op, KIND_WORD, a, b);
    uint64_t size = b->number < 0 ? -word_of(b) : word_of(b);
    Inst *result;
    if ((size & (size - 1)) == 0) {
        result = divide_by_power(cursor, op, a, size);
    } else {
        result = divide_by_multiplying(cursor, a, size);
        if (op == FLOW_MOD)
            result = remainder_of(cursor, a, result, size);
    }
    return op == FLOW_DIV && b->number < 0 ? fold_sub(cursor, constant(cursor, 0), result) : result;
}
