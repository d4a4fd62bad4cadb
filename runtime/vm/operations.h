// The work of the instructions that are too long or too rare for the interpreter's loop.
#pragma once
#include "common/abi/bytecode.h"
#include "common/abi/values.h"
#include "runtime/core/mutator.h"

#include <string.h>

typedef const int32_t *Code;

static inline value *frame_register(value *frame, int32_t offset) {
    return (value *)((char *)frame + offset);
}

// A register or a literal. It takes no branch, which would be hard to predict.
static inline value frame_operand(value *frame, int32_t operand) {
    intptr_t wide = operand, is_register = wide >> 63;
    return (*(value *)((char *)frame + (wide & is_register)) & is_register) | (wide & ~is_register);
}

static inline double float_of_bits(value bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline value bits_of_float(double number) {
    value bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline bool float_condition_holds(int32_t condition, double a, double b) {
    unsigned outcome = (a < b) | (a == b) << 1 | (a > b) << 2;
    static const uint8_t wanted[] = {[BYTECODE_EQ] = 2, [BYTECODE_NE] = 2, [BYTECODE_LT] = 1,
                                     [BYTECODE_LE] = 3, [BYTECODE_GT] = 4, [BYTECODE_GE] = 6};
    return ((outcome & wanted[condition]) != 0) != (condition == BYTECODE_NE);
}

bool operation_test(int32_t condition, value a, value b);
value operation_load(value block, value index, int32_t access);
void operation_store(value block, value index, value number, int32_t access);
void operation_flatten(value array);

// These read the instruction at `pc`, which is a safe point.
value operation_make_large(value *frame, Code pc);
value operation_call_with_floats(value *frame, Code pc);
