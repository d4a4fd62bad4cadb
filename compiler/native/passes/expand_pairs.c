// int64 on a 32-bit target. It travels as a float's 64 bits, so that calls, frames and the
// allocator need know nothing of it, and is taken apart to compute. Taking apart what was just put
// together costs nothing, so a run of arithmetic stays in integer registers.
#include "compiler/native/passes/expand.h"

enum { WORD_BITS = 32, WORD_BYTES = 4, C_WORD_REGISTERS = 4, C_FLOAT_REGISTERS = 8 };

typedef struct {
    Inst *low, *high;
} Halves;

static Halves split(Cursor *cursor, Inst *pair) {
    if (pair->op == FLOW_PAIR)
        return (Halves){pair->operands[0], pair->operands[1]};
    if (pair->op == FLOW_REAL)
        return (Halves){flow_constant(cursor->function, pair->number),
                        flow_constant(cursor->function, pair->number >> WORD_BITS)};
    Inst *low = FLOW_EMIT(cursor, FLOW_LOW_WORD, KIND_WORD, pair);
    return (Halves){low, FLOW_EMIT(cursor, FLOW_HIGH_WORD, KIND_WORD, pair)};
}

static Inst *join(Cursor *cursor, Inst *low, Inst *high) {
    return FLOW_EMIT(cursor, FLOW_PAIR, KIND_FLOAT, low, high);
}

static Inst *sign_of(Cursor *cursor, Inst *word) {
    return fold_shift_by(cursor, FLOW_SHIFT_RIGHT, word, WORD_BITS - 1);
}

// C takes an int64 as two words, from an even register or an even word of the stack.
InstVec expand_pair_arguments(Cursor *cursor, const Inst *call) {
    Arena *arena = cursor->function->arena;
    InstVec words = {0};
    unsigned integers = 0;
    unsigned floats = 0;
    for (uint32_t i = 0; i < call->count; i++) {
        Rep rep = call->prim->prim.operands.items[i]->rep;
        if (rep == REP_INT64) {
            Halves halves = split(cursor, call->operands[i]);
            if (integers % 2 != 0)
                VEC_PUSH(arena, &words, flow_constant(cursor->function, 0));
            VEC_PUSH(arena, &words, halves.low);
            VEC_PUSH(arena, &words, halves.high);
            integers += integers % 2 + 2;
            continue;
        }
        VEC_PUSH(arena, &words, call->operands[i]);
        if (rep != REP_FLOAT)
            integers++;
        else if (++floats > C_FLOAT_REGISTERS && integers > C_WORD_REGISTERS)
            integers += integers % 2; // on the stack, a float is aligned too
    }
    return words;
}

static Inst *call_library(Cursor *cursor, const char *name, Inst *const *operands, size_t count) {
    Inst *call = flow_emit(cursor, FLOW_C_LEAF, KIND_FLOAT, operands, count);
    call->symbol = program_runtime_symbol(cursor->function->program, name);
    call->cell = CELL_INT64;
    return call;
}

static Inst *multiply(Cursor *cursor, Halves a, Halves b) {
    // The signed upper word lacks each factor whose partner has its highest bit set.
    Inst *high = FLOW_EMIT(cursor, FLOW_MUL_HIGH, KIND_WORD, a.low, b.low);
    high = fold_add(cursor, high, fold_bitwise(cursor, FLOW_AND, sign_of(cursor, a.low), b.low));
    high = fold_add(cursor, high, fold_bitwise(cursor, FLOW_AND, sign_of(cursor, b.low), a.low));
    high = fold_add(cursor, high, fold_mul(cursor, a.low, b.high));
    high = fold_add(cursor, high, fold_mul(cursor, a.high, b.low));
    return join(cursor, fold_mul(cursor, a.low, b.low), high);
}

// `near` is the half that bits move into, and `far` the one that they come from.
static Inst *shift_by(Cursor *cursor, Op op, Halves a, unsigned count) {
    bool is_left = op == FLOW_SHIFT_LEFT;
    Inst *near = is_left ? a.high : a.low;
    Inst *far = is_left ? a.low : a.high;
    if (count >= WORD_BITS) {
        near = fold_shift_by(cursor, op, far, count - WORD_BITS);
        far = op == FLOW_SHIFT_RIGHT ? sign_of(cursor, far) : flow_constant(cursor->function, 0);
    } else if (count > 0) {
        Inst *kept = fold_shift_by(cursor, is_left ? op : FLOW_SHIFT_RIGHT_LOGICAL, near, count);
        Inst *carried = fold_shift_by(cursor, is_left ? FLOW_SHIFT_RIGHT_LOGICAL : FLOW_SHIFT_LEFT,
                                      far, WORD_BITS - count);
        near = fold_bitwise(cursor, FLOW_OR, kept, carried);
        far = fold_shift_by(cursor, op, far, count);
    }
    return is_left ? join(cursor, far, near) : join(cursor, near, far);
}

static Inst *shift(Cursor *cursor, Op op, const char *helper, Halves a, Inst *tagged_count) {
    Inst *count = fold_untag(cursor, tagged_count);
    if (fold_is_constant(count))
        return shift_by(cursor, op, a, (unsigned)count->number % (2 * WORD_BITS));
    return call_library(cursor, helper, (Inst *[]){a.low, a.high, count}, 3);
}

static Inst *is_less(Cursor *cursor, Condition on_high, Halves a, Halves b) {
    Inst *tied = fold_test(cursor, (Comparison){IF_EQ, a.high, b.high});
    Inst *by_low = fold_bitwise(cursor, FLOW_AND, tied,
                                fold_test(cursor, (Comparison){IF_BELOW, a.low, b.low}));
    return fold_bitwise(cursor, FLOW_OR, by_low,
                        fold_test(cursor, (Comparison){on_high, a.high, b.high}));
}

static Inst *test(Cursor *cursor, CoreCondition condition, Halves a, Halves b) {
    Inst *word; // not 0 if they differ, or if the strict form of the condition holds
    if (condition == COND_EQ || condition == COND_NE) {
        word = fold_bitwise(cursor, FLOW_XOR, a.low, b.low);
        word = fold_bitwise(cursor, FLOW_OR, word, fold_bitwise(cursor, FLOW_XOR, a.high, b.high));
    } else if (condition == COND_GT || condition == COND_LE) {
        word = is_less(cursor, IF_LT, b, a);
    } else {
        word = is_less(cursor, condition >= COND_UNSIGNED_LT ? IF_BELOW : IF_LT, a, b);
    }
    bool is_strict = condition == COND_NE || condition == COND_LT || condition == COND_GT ||
                     condition == COND_UNSIGNED_LT;
    return fold_test(
        cursor, (Comparison){is_strict ? IF_NE : IF_EQ, word, flow_constant(cursor->function, 0)});
}

static Inst *bitwise(Cursor *cursor, Op op, Halves a, Halves b) {
    Inst *low = fold_bitwise(cursor, op, a.low, b.low);
    return join(cursor, low, fold_bitwise(cursor, op, a.high, b.high));
}

static Inst *expand_binary(Cursor *cursor, const CorePrim *prim, Halves a, Halves b) {
    Inst *first;
    Inst *carry;
    switch (prim->op) {
    case PRIM_ADD:
        first = fold_add(cursor, a.low, b.low);
        carry = fold_test(cursor, (Comparison){IF_BELOW, first, a.low});
        return join(cursor, first, fold_add(cursor, fold_add(cursor, a.high, b.high), carry));
    case PRIM_SUB:
        first = fold_sub(cursor, a.low, b.low);
        carry = fold_test(cursor, (Comparison){IF_BELOW, a.low, b.low});
        return join(cursor, first, fold_sub(cursor, fold_sub(cursor, a.high, b.high), carry));
    case PRIM_MUL:
        return multiply(cursor, a, b);
    case PRIM_DIV:
    case PRIM_MOD:
        return call_library(cursor, prim->op == PRIM_DIV ? "__divdi3" : "__moddi3",
                            (Inst *[]){a.low, a.high, b.low, b.high}, 4);
    case PRIM_AND:
        return bitwise(cursor, FLOW_AND, a, b);
    case PRIM_OR:
        return bitwise(cursor, FLOW_OR, a, b);
    case PRIM_XOR:
        return bitwise(cursor, FLOW_XOR, a, b);
    case PRIM_TEST:
        return fold_tag(cursor, test(cursor, prim->condition, a, b));
    case PRIM_COMPARE:
        first = is_less(cursor, IF_LT, b, a);
        return fold_tag(cursor, fold_sub(cursor, first, is_less(cursor, IF_LT, a, b)));
    default:
        UNREACHABLE();
    }
}

// Each term is exact, so only the last sum rounds.
static Inst *to_float(Cursor *cursor, Halves a) {
    FlowFunction *function = cursor->function;
    Inst *centred = fold_bitwise(cursor, FLOW_XOR, a.low, flow_constant(function, INT32_MIN));
    Inst *low = FLOW_EMIT(cursor, FLOW_FLOAT_OF_INT, KIND_FLOAT, centred);
    low = FLOW_EMIT(cursor, FLOW_FLOAT_ADD, KIND_FLOAT, low, flow_real(function, 0x1p31));
    Inst *high = FLOW_EMIT(cursor, FLOW_FLOAT_OF_INT, KIND_FLOAT, a.high);
    high = FLOW_EMIT(cursor, FLOW_FLOAT_MUL, KIND_FLOAT, high, flow_real(function, 0x1p32));
    return FLOW_EMIT(cursor, FLOW_FLOAT_ADD, KIND_FLOAT, high, low);
}

static Inst *convert(Cursor *cursor, Rep from, Rep to, Inst *number) {
    if (from == to)
        return number;
    if (from == REP_FLOAT) {
        Inst *whole = call_library(cursor, "trunc", &number, 1);
        whole->cell = CELL_FLOAT64;
        return call_library(cursor, "llrint", &whole, 1);
    }
    if (to == REP_INT64) {
        Inst *word = from == REP_VALUE ? fold_untag(cursor, number) : number;
        return join(cursor, word, sign_of(cursor, word));
    }
    Halves halves = split(cursor, number);
    if (to == REP_FLOAT)
        return to_float(cursor, halves);
    return to == REP_VALUE ? fold_tag(cursor, halves.low) : halves.low;
}

Inst *expand_pair_arithmetic(Cursor *cursor, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    if (prim->op == PRIM_REINTERPRET)
        return inst->operands[0];
    if (prim->op == PRIM_CONVERT)
        return convert(cursor, prim->rep, inst->prim->rep, inst->operands[0]);
    Halves a = split(cursor, inst->operands[0]);
    if (prim->op == PRIM_BYTE_SWAP) {
        Inst *low = FLOW_EMIT(cursor, FLOW_BYTE_SWAP, KIND_WORD, a.high);
        return join(cursor, low, FLOW_EMIT(cursor, FLOW_BYTE_SWAP, KIND_WORD, a.low));
    }
    if (prim->op == PRIM_SHIFT_LEFT)
        return shift(cursor, FLOW_SHIFT_LEFT, "__ashldi3", a, inst->operands[1]);
    if (prim->op == PRIM_SHIFT_RIGHT)
        return shift(cursor, FLOW_SHIFT_RIGHT, "__ashrdi3", a, inst->operands[1]);
    if (prim->op == PRIM_SHIFT_RIGHT_LOGICAL)
        return shift(cursor, FLOW_SHIFT_RIGHT_LOGICAL, "__lshrdi3", a, inst->operands[1]);
    return expand_binary(cursor, prim, a, split(cursor, inst->operands[1]));
}

Inst *expand_pair_load(Cursor *cursor, Address address, Memory memory) {
    Inst *low = fold_load(cursor, address, CELL_WORD, memory, KIND_WORD);
    address.offset += WORD_BYTES;
    return join(cursor, low, fold_load(cursor, address, CELL_WORD, memory, KIND_WORD));
}

void expand_pair_store(Cursor *cursor, Address address, Memory memory, Inst *pair) {
    Halves halves = split(cursor, pair);
    fold_store(cursor, FLOW_STORE, address, CELL_WORD, memory, halves.low);
    address.offset += WORD_BYTES;
    fold_store(cursor, FLOW_STORE, address, CELL_WORD, memory, halves.high);
}
