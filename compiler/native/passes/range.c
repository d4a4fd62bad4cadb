#include "compiler/native/passes/range.h"

enum { DEEPEST_LOOK = 5 };

static Range signed_bits(unsigned bits) {
    int64_t high = (int64_t)(UINT64_MAX >> (65 - bits));
    return (Range){-high - 1, high};
}

static Range cell_range(CoreCell cell, Range any) {
    switch (cell) {
    case CELL_UINT8:
        return (Range){0, UINT8_MAX};
    case CELL_INT8:
        return (Range){INT8_MIN, INT8_MAX};
    case CELL_UINT16:
        return (Range){0, UINT16_MAX};
    case CELL_INT16:
        return (Range){INT16_MIN, INT16_MAX};
    case CELL_INT32:
        return (Range){INT32_MIN, INT32_MAX};
    default:
        return any;
    }
}

// The least number of the form 2^n - 1 that is at least `high`.
static int64_t all_ones(int64_t high) {
    return high == 0 ? 0 : (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)high));
}

static Range shift_range(Op op, Range a, int64_t count, Range any) {
    Range result = any;
    if (op == FLOW_SHIFT_LEFT) {
        int64_t factor = (int64_t)1 << MIN(count, 62);
        if (count > 62 || __builtin_mul_overflow(a.low, factor, &result.low) ||
            __builtin_mul_overflow(a.high, factor, &result.high))
            return any;
        return result;
    }
    if (op == FLOW_SHIFT_RIGHT || a.low >= 0)
        return (Range){a.low >> count, a.high >> count};
    return count == 0 ? any : (Range){0, any.high >> (count - 1)};
}

static Range binary_range(Op op, Range a, Range b, Range any) {
    Range result = any;
    switch (op) {
    case FLOW_ADD:
        return __builtin_add_overflow(a.low, b.low, &result.low) ||
                       __builtin_add_overflow(a.high, b.high, &result.high)
                   ? any
                   : result;
    case FLOW_SUB:
        return __builtin_sub_overflow(a.low, b.high, &result.low) ||
                       __builtin_sub_overflow(a.high, b.low, &result.high)
                   ? any
                   : result;
    case FLOW_AND:
        if (a.low < 0 && b.low < 0)
            return any;
        return (Range){0, MIN(a.low < 0 ? any.high : a.high, b.low < 0 ? any.high : b.high)};
    case FLOW_OR:
    case FLOW_XOR:
        return a.low < 0 || b.low < 0 ? any : (Range){0, all_ones(MAX(a.high, b.high))};
    case FLOW_MOD:
        if (b.low == INT64_MIN)
            return any;
        result.high = MAX(MAX(b.high, -b.low) - 1, 0);
        return (Range){a.low < 0 ? -result.high : 0, result.high};
    case FLOW_SHIFT_LEFT:
    case FLOW_SHIFT_RIGHT:
    case FLOW_SHIFT_RIGHT_LOGICAL:
        return b.low == b.high && b.low >= 0 && b.low < 64 ? shift_range(op, a, b.low, any) : any;
    default:
        return any;
    }
}

static Range look(const Inst *inst, Range any, unsigned depth) {
    if (inst->op == FLOW_CONSTANT)
        return (Range){inst->number, inst->number};
    if (inst->op == FLOW_LOAD || inst->op == FLOW_EXTEND)
        return cell_range(inst->cell, any);
    if (inst->op == FLOW_TEST)
        return (Range){0, 1};
    if (depth == DEEPEST_LOOK || !flow_is(inst, PURE))
        return any;
    if (inst->op == FLOW_UNTAG)
        return shift_range(FLOW_SHIFT_RIGHT, look(inst->operands[0], any, depth + 1), 1, any);
    if (inst->op == FLOW_SUB && inst->number != 0)
        return binary_range(FLOW_MOD, look(inst->operands[0], any, depth + 1),
                            (Range){inst->number, inst->number}, any);
    if (inst->count != 2)
        return any;
    Range range = binary_range(inst->op, look(inst->operands[0], any, depth + 1),
                               look(inst->operands[1], any, depth + 1), any);
    return range.low < any.low || range.high > any.high ? any : range;
}

Range range_of(const FlowFunction *function, const Inst *inst) {
    return look(inst, signed_bits(8 * function->word_bytes), 0);
}

bool range_fits(const FlowFunction *function, const Inst *inst, unsigned bits) {
    Range range = range_of(function, inst);
    Range allowed = signed_bits(bits);
    return range.low >= allowed.low && range.high <= allowed.high;
}
