// Folds arithmetic, at the target's widths.
#include "compiler/opt/simplify.h"

#include <math.h>

static bool is_number(const Core *atom, int64_t number) {
    return atom->kind == CORE_INT && atom->integer == number;
}

// `order` is negative, zero or positive.
static bool condition_holds(CoreCondition condition, int order) {
    switch (condition) {
    case COND_EQ:
        return order == 0;
    case COND_NE:
        return order != 0;
    case COND_LT:
    case COND_UNSIGNED_LT:
        return order < 0;
    case COND_LE:
        return order <= 0;
    case COND_GT:
        return order > 0;
    case COND_GE:
    case COND_UNSIGNED_GE:
        return order >= 0;
    }
    UNREACHABLE();
}

static Core *fold_shift(Optimiser *opt, const CorePrim *prim, int64_t number, int64_t count) {
    unsigned bits = core_rep_bits(opt->program, prim->rep);
    if (count < 0 || count >= bits)
        return NULL; // unspecified, so left to the machine as when it is not constant
    uint64_t unsigned_number = (uint64_t)number << (64 - bits) >> (64 - bits);
    uint64_t result = prim->op == PRIM_SHIFT_LEFT    ? unsigned_number << count
                      : prim->op == PRIM_SHIFT_RIGHT ? (uint64_t)(number >> count)
                                                     : unsigned_number >> count;
    return core_number(opt->program, prim->rep, (int64_t)result);
}

static Core *fold_integers(Optimiser *opt, const CorePrim *prim, int64_t a, int64_t b) {
    CoreProgram *program = opt->program;
    uint64_t left = (uint64_t)a, right = (uint64_t)b;
    switch (prim->op) {
    case PRIM_ADD:
        return core_number(program, prim->rep, (int64_t)(left + right));
    case PRIM_SUB:
        return core_number(program, prim->rep, (int64_t)(left - right));
    case PRIM_MUL:
        return core_number(program, prim->rep, (int64_t)(left * right));
    case PRIM_DIV:
        return b == 0 || b == -1 ? NULL : core_number(program, prim->rep, a / b);
    case PRIM_MOD:
        return b == 0 || b == -1 ? NULL : core_number(program, prim->rep, a % b);
    case PRIM_AND:
        return core_number(program, prim->rep, a & b);
    case PRIM_OR:
        return core_number(program, prim->rep, a | b);
    case PRIM_XOR:
        return core_number(program, prim->rep, a ^ b);
    case PRIM_COMPARE:
        return core_int(program, (a > b) - (a < b));
    case PRIM_TEST: {
        bool is_unsigned = prim->condition >= COND_UNSIGNED_LT;
        int order = is_unsigned ? (left > right) - (left < right) : (a > b) - (a < b);
        return core_int(program, condition_holds(prim->condition, order));
    }
    default:
        return fold_shift(opt, prim, a, b);
    }
}

// A NaN is left for the target to make, since its sign differs between machines.
static Core *float_result(Optimiser *opt, double result) {
    return __builtin_isnan(result) ? NULL : core_float(opt->program, result);
}

static Core *fold_floats(Optimiser *opt, const CorePrim *prim, double a, double b) {
    switch (prim->op) {
    case PRIM_ADD:
        return float_result(opt, a + b);
    case PRIM_SUB:
        return float_result(opt, a - b);
    case PRIM_MUL:
        return float_result(opt, a * b);
    case PRIM_DIV:
        return float_result(opt, a / b);
    case PRIM_TEST:
        if (__builtin_isunordered(a, b))
            return core_int(opt->program, prim->condition == COND_NE);
        return core_int(opt->program, condition_holds(prim->condition, (a > b) - (a < b)));
    default:
        return NULL;
    }
}

static Core *fold_conversion(Optimiser *opt, const Core *expr) {
    const Core *operand = expr->prim.operands.items[0], *inner = opt_definition(operand);
    if (operand->kind == CORE_INT)
        return expr->rep == REP_FLOAT ? core_float(opt->program, (double)operand->integer)
                                      : core_number(opt->program, expr->rep, operand->integer);
    // Widening an integer and narrowing it back changes nothing.
    bool is_round_trip =
        inner && inner->prim.op == PRIM_CONVERT && inner->prim.rep == expr->rep &&
        expr->rep != REP_FLOAT && operand->rep != REP_FLOAT &&
        core_rep_bits(opt->program, operand->rep) >= core_rep_bits(opt->program, expr->rep);
    return is_round_trip ? fold_operand(opt, inner, 0) : NULL;
}

static Core *fold_one_operand(Optimiser *opt, const Core *expr) {
    const Core *operand = expr->prim.operands.items[0];
    if (expr->prim.op == PRIM_CONVERT)
        return fold_conversion(opt, expr);
    if (expr->prim.op == PRIM_NEGATE && operand->kind == CORE_FLOAT)
        return float_result(opt, -operand->real);
    if (expr->prim.op != PRIM_REINTERPRET || !core_is_constant(operand))
        return NULL;
    Core *same_bits =
        core_new(opt->program, operand->kind == CORE_INT ? CORE_FLOAT : CORE_INT, expr->rep);
    same_bits->integer = operand->integer;
    return same_bits;
}

// Puts a constant on the right, where the rules below look for it.
static void order_operands(CorePrim *prim) {
    static const CoreCondition mirrored[] = {COND_EQ, COND_NE, COND_GT, COND_GE, COND_LT, COND_LE};
    Core **operands = prim->operands.items;
    bool is_test = prim->op == PRIM_TEST && prim->condition < COND_UNSIGNED_LT;
    bool commutes = prim->op == PRIM_ADD || prim->op == PRIM_MUL ||
                    (prim->op >= PRIM_AND && prim->op <= PRIM_XOR);
    if (operands[0]->kind != CORE_INT || !(is_test || commutes))
        return;
    Core *constant = operands[0];
    operands[0] = operands[1];
    operands[1] = constant;
    if (is_test)
        prim->condition = mirrored[prim->condition];
}

static Core *retest(Optimiser *opt, const Core *inner, CoreCondition condition) {
    Core *left = fold_operand(opt, inner, 0), *right = fold_operand(opt, inner, 1);
    CorePrim test = {.op = PRIM_TEST, .rep = inner->prim.rep, .condition = condition};
    return left && right ? fold_binary(opt, test, left, right) : NULL;
}

// The opposite of a test on integers; NULL for anything else.
static Core *negated_test(Optimiser *opt, const Core *inner) {
    static const CoreCondition negated[] = {COND_NE, COND_EQ, COND_GE,          COND_GT,
                                            COND_LE, COND_LT, COND_UNSIGNED_GE, COND_UNSIGNED_LT};
    bool is_test = inner && inner->prim.op == PRIM_TEST && inner->prim.rep != REP_FLOAT;
    return is_test ? retest(opt, inner, negated[inner->prim.condition]) : NULL;
}

// A remainder by a power of two is 0 just if the low bits are, whatever the sign.
static Core *test_low_bits(Optimiser *opt, const CorePrim *test, const Core *remainder) {
    const Core *divisor = remainder->prim.operands.items[1];
    Core *dividend = fold_operand(opt, remainder, 0);
    if (!dividend || divisor->kind != CORE_INT || divisor->integer <= 0 ||
        (divisor->integer & (divisor->integer - 1)) != 0)
        return NULL;
    Core *bits = fold_binary(opt, (CorePrim){.op = PRIM_AND, .rep = test->rep}, dividend,
                             core_number(opt->program, test->rep, divisor->integer - 1));
    return fold_binary(opt, *test, bits, test->operands.items[1]);
}

static Core *fold_test_with_constant(Optimiser *opt, const CorePrim *prim) {
    Core *left = prim->operands.items[0], *right = prim->operands.items[1];
    const Core *inner = opt_definition(left);
    if (inner && inner->prim.op == PRIM_COMPARE && inner->prim.rep != REP_FLOAT &&
        is_number(right, 0) && prim->condition < COND_UNSIGNED_LT)
        return retest(opt, inner, prim->condition);
    if (inner && inner->prim.op == PRIM_MOD && is_number(right, 0) && prim->condition <= COND_NE)
        return test_low_bits(opt, prim, inner);
    if (prim->rep != REP_VALUE)
        return NULL;
    Outline outline = fact_outline(opt, left);
    if (outline.kind == OUTLINE_INT)
        return fold_integers(opt, prim, outline.number, right->integer);
    bool differs =
        outline.kind == OUTLINE_BLOCK || (outline.kind == OUTLINE_NOT_ZERO && is_number(right, 0));
    if (differs && prim->condition <= COND_NE)
        return core_int(opt->program, prim->condition == COND_NE);
    return prim->condition == COND_EQ && is_number(right, 0) ? negated_test(opt, inner) : NULL;
}

static Core *fold_sum(Optimiser *opt, const CorePrim *prim) {
    Core *left = prim->operands.items[0];
    uint64_t constant = (uint64_t)prim->operands.items[1]->integer;
    const Core *inner = opt_definition(left);
    bool is_nested = inner && inner->prim.op == PRIM_ADD &&
                     inner->prim.operands.items[1]->kind == CORE_INT && fold_operand(opt, inner, 0);
    if (prim->op == PRIM_ADD && !is_nested)
        return NULL;
    uint64_t sum = prim->op == PRIM_ADD ? constant : -constant;
    if (is_nested) {
        left = fold_operand(opt, inner, 0);
        sum += (uint64_t)inner->prim.operands.items[1]->integer;
    }
    Core *right = core_number(opt->program, prim->rep, (int64_t)sum);
    return fold_binary(opt, (CorePrim){.op = PRIM_ADD, .rep = prim->rep}, left, right);
}

static Core *fold_with_constant(Optimiser *opt, const CorePrim *prim) {
    Core *left = prim->operands.items[0], *right = prim->operands.items[1];
    switch (prim->op) {
    case PRIM_ADD:
    case PRIM_SUB:
        return is_number(right, 0) ? left : fold_sum(opt, prim);
    case PRIM_MUL:
    case PRIM_DIV:
        return is_number(right, 1) ? left : NULL;
    case PRIM_AND:
        return is_number(right, -1) ? left : is_number(right, 0) ? right : NULL;
    case PRIM_XOR:
        if (is_number(right, 1))
            return negated_test(opt, opt_definition(left));
        return is_number(right, 0) ? left : NULL;
    case PRIM_OR:
    case PRIM_SHIFT_LEFT:
    case PRIM_SHIFT_RIGHT:
    case PRIM_SHIFT_RIGHT_LOGICAL:
        return is_number(right, 0) ? left : NULL;
    case PRIM_TEST:
        return fold_test_with_constant(opt, prim);
    default:
        return NULL;
    }
}

// Dividing by a power of two gives the same bits as multiplying by its inverse, which is faster.
static Core *fold_float_division(Optimiser *opt, Core *dividend, double divisor) {
    int exponent;
    if (fabs(frexp(divisor, &exponent)) != 0.5 || !isnormal(1 / divisor))
        return NULL;
    return fold_binary(opt, (CorePrim){.op = PRIM_MUL, .rep = REP_FLOAT}, dividend,
                       core_float(opt->program, 1 / divisor));
}

Core *fold_arithmetic(Optimiser *opt, Core *expr) {
    CorePrim *prim = &expr->prim;
    if (prim->operands.count == 1)
        return fold_one_operand(opt, expr);
    order_operands(prim);
    const Core *left = prim->operands.items[0], *right = prim->operands.items[1];
    if (left->kind == CORE_FLOAT && right->kind == CORE_FLOAT)
        return fold_floats(opt, prim, left->real, right->real);
    if (prim->op == PRIM_DIV && right->kind == CORE_FLOAT)
        return fold_float_division(opt, prim->operands.items[0], right->real);
    if (left->kind == CORE_INT && right->kind == CORE_INT)
        return fold_integers(opt, prim, left->integer, right->integer);
    if (prim->op == PRIM_TEST && prim->rep != REP_FLOAT && opt_same_atom(left, right))
        return core_int(opt->program, condition_holds(prim->condition, 0));
    return right->kind == CORE_INT ? fold_with_constant(opt, prim) : NULL;
}
