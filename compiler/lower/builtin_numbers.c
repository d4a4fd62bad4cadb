// Arithmetic, conversions and comparisons.
#include "compiler/lower/builtins.h"

static Core *raw_operand(const Call *call, uint32_t index, Rep rep) {
    return emit_unbox(call->lower, rep, call_operand(call, index));
}

// `what` is the operation and `how` its rep, here and below.
static Core *unary(Call *call) {
    Rep rep = call->builtin->how;
    Core *result = emit_unary(call->lower, call->builtin->what, rep, raw_operand(call, 0, rep));
    return emit_box(call->lower, result, call->span);
}

static Core *binary(Call *call) {
    CoreOp op = call->builtin->what;
    Rep rep = call->builtin->how;
    bool is_shift = op >= PRIM_SHIFT_LEFT && op <= PRIM_SHIFT_RIGHT_LOGICAL;
    Core *result = emit_binary(call->lower, op, rep, raw_operand(call, 0, rep),
                               raw_operand(call, 1, is_shift ? REP_VALUE : rep));
    return emit_box(call->lower, result, call->span);
}

// The check is a statement, so that the result stays a plain box.
static Core *divide(Call *call) {
    Lowerer *lower = call->lower;
    Rep rep = call->builtin->how;
    call_evaluate(call);
    Core *divisor = raw_operand(call, 1, rep);
    if (divisor->kind != CORE_INT || divisor->integer == 0) {
        Core *is_zero = emit_test(lower, COND_EQ, divisor, core_number(lower->program, rep, 0));
        Core *raise = emit_raise(lower, RAISE_NEW,
                                 lower_predefined_exception(lower, "Division_by_zero"), call->span);
        block_run(lower, &call->block, core_if(lower->program, is_zero, raise, emit_unit(lower)));
    }
    return binary(call);
}

static Core *negate(Call *call) {
    Lowerer *lower = call->lower;
    Rep rep = call->builtin->how;
    Core *result = emit_binary(lower, PRIM_SUB, rep, core_number(lower->program, rep, 0),
                               raw_operand(call, 0, rep));
    return emit_box(lower, result, call->span);
}

// Adds `what`.
static Core *step(Call *call) {
    return emit_binary(call->lower, PRIM_ADD, REP_VALUE, call_operand(call, 0),
                       emit_int(call->lower, call->builtin->what));
}

// From the rep `what` to the rep `how`.
static Core *convert(Call *call) {
    Core *raw = raw_operand(call, 0, call->builtin->what);
    return emit_box(call->lower, emit_convert(call->lower, raw, call->builtin->how), call->span);
}

// `what` is the condition, here and below.
static Core *test(Call *call) {
    Rep rep = call->builtin->how;
    return emit_test(call->lower, call->builtin->what, raw_operand(call, 0, rep),
                     raw_operand(call, 1, rep));
}

static Core *structural(Call *call, CorePrim prim) {
    prim.subject = call_type(call, 0);
    prim.operands = call->operands;
    return core_prim(call->lower->program, prim, lower_place(call->lower, call->span));
}

static Core *structural_test(Call *call) {
    CoreCondition condition = call->builtin->what;
    bool has_immediate =
        call->operands.items[0]->kind == CORE_INT || call->operands.items[1]->kind == CORE_INT;
    bool is_equality = condition == COND_EQ || condition == COND_NE;
    const CoreType *type = call_type(call, 0);
    if ((is_equality && has_immediate && !core_type_may_be_lazy(type)) || core_type_is_int(type))
        return test(call);
    return structural(call, (CorePrim){.op = PRIM_POLY_TEST, .condition = condition});
}

static Core *structural_compare(Call *call) {
    return structural(call, (CorePrim){.op = PRIM_POLY_COMPARE});
}

static Core *logical_not(Call *call) {
    return emit_test(call->lower, COND_EQ, call_operand(call, 0), emit_int(call->lower, 0));
}

static Core *logical_and(Call *call) {
    return core_if(call->lower->program, call_operand(call, 0), call_operand(call, 1),
                   emit_int(call->lower, 0));
}

static Core *logical_or(Call *call) {
    return core_if(call->lower->program, call_operand(call, 0), emit_int(call->lower, 1),
                   call_operand(call, 1));
}

// clang-format off
#define BOXED_INTEGER(prefix, rep)                                                                 \
    {prefix "_neg", 1, negate, 0, rep},                                                            \
    {prefix "_add", 2, binary, PRIM_ADD, rep},                                                     \
    {prefix "_sub", 2, binary, PRIM_SUB, rep},                                                     \
    {prefix "_mul", 2, binary, PRIM_MUL, rep},                                                     \
    {prefix "_div", 2, divide, PRIM_DIV, rep},                                                     \
    {prefix "_mod", 2, divide, PRIM_MOD, rep},                                                     \
    {prefix "_and", 2, binary, PRIM_AND, rep},                                                     \
    {prefix "_or", 2, binary, PRIM_OR, rep},                                                       \
    {prefix "_xor", 2, binary, PRIM_XOR, rep},                                                     \
    {prefix "_lsl", 2, binary, PRIM_SHIFT_LEFT, rep},                                              \
    {prefix "_lsr", 2, binary, PRIM_SHIFT_RIGHT_LOGICAL, rep},                                     \
    {prefix "_asr", 2, binary, PRIM_SHIFT_RIGHT, rep},                                             \
    {prefix "_of_int", 1, convert, REP_VALUE, rep},                                                \
    {prefix "_to_int", 1, convert, rep, REP_VALUE}
// clang-format on

const Builtin number_builtins[] = {
    {"%negint", 1, negate, 0, REP_VALUE},
    {"%succint", 1, step, 1, 0},
    {"%predint", 1, step, -1, 0},
    {"%addint", 2, binary, PRIM_ADD, REP_VALUE},
    {"%subint", 2, binary, PRIM_SUB, REP_VALUE},
    {"%mulint", 2, binary, PRIM_MUL, REP_VALUE},
    {"%divint", 2, divide, PRIM_DIV, REP_VALUE},
    {"%modint", 2, divide, PRIM_MOD, REP_VALUE},
    {"%andint", 2, binary, PRIM_AND, REP_VALUE},
    {"%orint", 2, binary, PRIM_OR, REP_VALUE},
    {"%xorint", 2, binary, PRIM_XOR, REP_VALUE},
    {"%lslint", 2, binary, PRIM_SHIFT_LEFT, REP_VALUE},
    {"%lsrint", 2, binary, PRIM_SHIFT_RIGHT_LOGICAL, REP_VALUE},
    {"%asrint", 2, binary, PRIM_SHIFT_RIGHT, REP_VALUE},

    {"%negfloat", 1, unary, PRIM_NEGATE, REP_FLOAT},
    {"%absfloat", 1, unary, PRIM_ABS, REP_FLOAT},
    {"%addfloat", 2, binary, PRIM_ADD, REP_FLOAT},
    {"%subfloat", 2, binary, PRIM_SUB, REP_FLOAT},
    {"%mulfloat", 2, binary, PRIM_MUL, REP_FLOAT},
    {"%divfloat", 2, binary, PRIM_DIV, REP_FLOAT},
    {"%floatofint", 1, convert, REP_VALUE, REP_FLOAT},
    {"%intoffloat", 1, convert, REP_FLOAT, REP_VALUE},

    BOXED_INTEGER("%int32", REP_INT32),
    BOXED_INTEGER("%int64", REP_INT64),
    BOXED_INTEGER("%nativeint", REP_WORD),
    {"%nativeint_of_int32", 1, convert, REP_INT32, REP_WORD},
    {"%nativeint_to_int32", 1, convert, REP_WORD, REP_INT32},
    {"%int64_of_int32", 1, convert, REP_INT32, REP_INT64},
    {"%int64_to_int32", 1, convert, REP_INT64, REP_INT32},
    {"%int64_of_nativeint", 1, convert, REP_WORD, REP_INT64},
    {"%int64_to_nativeint", 1, convert, REP_INT64, REP_WORD},
    {"%bswap16", 1, unary, PRIM_BYTE_SWAP, REP_VALUE},
    {"%bswap_int32", 1, unary, PRIM_BYTE_SWAP, REP_INT32},
    {"%bswap_int64", 1, unary, PRIM_BYTE_SWAP, REP_INT64},
    {"%bswap_native", 1, unary, PRIM_BYTE_SWAP, REP_WORD},

    {"%eq", 2, test, COND_EQ, REP_VALUE},
    {"%noteq", 2, test, COND_NE, REP_VALUE},
    {"%ltint", 2, test, COND_LT, REP_VALUE},
    {"%leint", 2, test, COND_LE, REP_VALUE},
    {"%gtint", 2, test, COND_GT, REP_VALUE},
    {"%geint", 2, test, COND_GE, REP_VALUE},
    {"%eqfloat", 2, test, COND_EQ, REP_FLOAT},
    {"%noteqfloat", 2, test, COND_NE, REP_FLOAT},
    {"%ltfloat", 2, test, COND_LT, REP_FLOAT},
    {"%lefloat", 2, test, COND_LE, REP_FLOAT},
    {"%gtfloat", 2, test, COND_GT, REP_FLOAT},
    {"%gefloat", 2, test, COND_GE, REP_FLOAT},
    {"%equal", 2, structural_test, COND_EQ, REP_VALUE},
    {"%notequal", 2, structural_test, COND_NE, REP_VALUE},
    {"%lessthan", 2, structural_test, COND_LT, REP_VALUE},
    {"%lessequal", 2, structural_test, COND_LE, REP_VALUE},
    {"%greaterthan", 2, structural_test, COND_GT, REP_VALUE},
    {"%greaterequal", 2, structural_test, COND_GE, REP_VALUE},
    {"%compare", 2, structural_compare, 0, 0},

    {"%boolnot", 1, logical_not, 0, 0},
    {"%sequand", 2, logical_and, 0, 0},
    {"%sequor", 2, logical_or, 0, 0},
    {0},
};
