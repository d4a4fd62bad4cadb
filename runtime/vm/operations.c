#include "runtime/vm/operations.h"

#include "runtime/gc/barrier.h"
#include <caml/alloc.h>

bool operation_test(int32_t condition, value a, value b) {
    switch (condition) {
    case BYTECODE_EQ:
        return a == b;
    case BYTECODE_NE:
        return a != b;
    case BYTECODE_LT:
        return a < b;
    case BYTECODE_LE:
        return a <= b;
    case BYTECODE_GT:
        return a > b;
    case BYTECODE_GE:
        return a >= b;
    default:
        return ((uintnat)a < (uintnat)b) == (condition == BYTECODE_BELOW);
    }
}

static char *cell_address(value block, value index, int32_t access) {
    char *start = (char *)(access >> 16 ? Field(block, BIGARRAY_DATA_FIELD) : block);
    return start + Long_val(index) * (access >> 8 & 0xFF);
}

// A cell need not be aligned.
#define READ(Type, address) (*(Type *)memcpy(&(Type){0}, address, sizeof(Type)))
#define WRITE(Type, address, number) memcpy(address, &(Type){(Type)(number)}, sizeof(Type))

value operation_load(value block, value index, int32_t access) {
    const char *cell = cell_address(block, index, access);
    switch (access & 0xFF) {
    case BYTECODE_UINT8:
        return Val_long(READ(uint8_t, cell));
    case BYTECODE_INT8:
        return Val_long(READ(int8_t, cell));
    case BYTECODE_UINT16:
        return Val_long(READ(uint16_t, cell));
    case BYTECODE_INT16:
        return Val_long(READ(int16_t, cell));
    case BYTECODE_INT32:
        return READ(int32_t, cell);
    case BYTECODE_FLOAT32:
        return bits_of_float(READ(float, cell));
    default:
        return READ(value, cell);
    }
}

void operation_store(value block, value index, value number, int32_t access) {
    char *cell = cell_address(block, index, access);
    int32_t kind = access & 0xFF;
    if (kind <= BYTECODE_INT8)
        WRITE(uint8_t, cell, Long_val(number));
    else if (kind <= BYTECODE_INT16)
        WRITE(uint16_t, cell, Long_val(number));
    else if (kind == BYTECODE_INT32)
        WRITE(int32_t, cell, number);
    else if (kind == BYTECODE_FLOAT32)
        WRITE(float, cell, float_of_bits(number));
    else
        WRITE(value, cell, number);
}

static bool is_boxed_float(value content) {
    return Is_block(content) && Tag_val(content) == Double_tag;
}

// A large array is flat already if it should be: its fields may be in the remembered set.
void operation_flatten(value array) {
    if (Tag_val(array) != 0 || !is_boxed_float(Field(array, 0)))
        return;
    Hd_val(array) |= Double_array_tag;
    for (mlsize_t i = 0; i < Wosize_val(array); i++)
        Field(array, i) = Field(Field(array, i), 0);
}

value operation_make_large(value *frame, Code pc) {
    header_t header;
    memcpy(&header, pc + 2, sizeof header);
    Code fields = pc + 4;
    mlsize_t size = Wosize_hd(header);
    bool is_array = fields[size] == OP_FLATTEN;
    bool unboxes = is_array && is_boxed_float(frame_operand(frame, fields[0]));
    value block = caml_alloc(size, unboxes ? Double_array_tag : Tag_hd(header));
    for (mlsize_t i = 0; i < size; i++) {
        value content = frame_operand(frame, fields[i]);
        if (Tag_val(block) < No_scan_tag)
            field_store(&Field(block, i), content);
        else
            Field(block, i) = unboxes ? Field(content, 0) : content;
    }
    return block;
}

// On every target, integers and floats fill their registers independently, the integers that are
// left go on the stack in order, and a callee ignores arguments that it does not expect. So one
// prototype with many of each reaches any function.
#define TEN(array, from)                                                                           \
    array[from], array[from + 1], array[from + 2], array[from + 3], array[from + 4],               \
        array[from + 5], array[from + 6], array[from + 7], array[from + 8], array[from + 9]
#define TEN_WORDS value, value, value, value, value, value, value, value, value, value
#define WIDE_PROTOTYPE                                                                             \
    (double, double, double, double, double, double, double, double, TEN_WORDS, TEN_WORDS,         \
     TEN_WORDS)
#define WIDE_ARGUMENTS                                                                             \
    (reals[0], reals[1], reals[2], reals[3], reals[4], reals[5], reals[6], reals[7],               \
     TEN(words, 0), TEN(words, 10), TEN(words, 20))

value operation_call_with_floats(value *frame, Code pc) {
    void *callee = *(void **)(uintptr_t)pc[2];
    int32_t count = pc[4], floats = pc[5];
    if (count == 1 && floats == 3)
        return bits_of_float(
            ((double (*)(double))callee)(float_of_bits(frame_operand(frame, pc[6]))));
    value words[BYTECODE_MAX_C_ARGUMENTS] = {0};
    double reals[BYTECODE_MAX_C_FLOATS] = {0};
    for (int32_t i = 0, word_count = 0, real_count = 0; i < count; i++) {
        value argument = frame_operand(frame, pc[6 + i]);
        if (floats >> (i + 1) & 1)
            reals[real_count++] = float_of_bits(argument);
        else
            words[word_count++] = argument;
    }
    if (floats & 1)
        return bits_of_float(((double(*) WIDE_PROTOTYPE)callee)WIDE_ARGUMENTS);
    return ((value(*) WIDE_PROTOTYPE)callee)WIDE_ARGUMENTS;
}
