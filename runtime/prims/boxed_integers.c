// Int32, Int64 and Nativeint as custom blocks, and their conversions to and from floats.
#include "runtime/gc/allocate.h"

#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/intext.h>
#include <string.h>

// A marshalled nativeint starts with one of these.
enum { NATIVEINT_OF_32_BITS = 1, NATIVEINT_OF_64_BITS = 2 };

static intnat hash_int32(value boxed) {
    return Int32_val(boxed);
}

static intnat hash_int64(value boxed) {
    return (intnat)(uint32_t)(Int64_val(boxed) ^ Int64_val(boxed) >> 32);
}

// A number that fits 32 bits is its own hash, so targets agree.
static intnat hash_nativeint(value boxed) {
    int64_t number = Nativeint_val(boxed);
    return (intnat)(number ^ number >> 32 ^ number >> 63);
}

static void write_int32(value boxed, uintnat *bytes_on_32, uintnat *bytes_on_64) {
    caml_serialize_int_4(Int32_val(boxed));
    *bytes_on_32 = *bytes_on_64 = sizeof(int32_t);
}

static void write_int64(value boxed, uintnat *bytes_on_32, uintnat *bytes_on_64) {
    caml_serialize_int_8(Int64_val(boxed));
    *bytes_on_32 = *bytes_on_64 = sizeof(int64_t);
}

static void write_nativeint(value boxed, uintnat *bytes_on_32, uintnat *bytes_on_64) {
    intnat number = Nativeint_val(boxed);
    if (number == (int32_t)number) {
        caml_serialize_int_1(NATIVEINT_OF_32_BITS);
        caml_serialize_int_4((int32_t)number);
    } else {
        caml_serialize_int_1(NATIVEINT_OF_64_BITS);
        caml_serialize_int_8(number);
    }
    *bytes_on_32 = sizeof(int32_t);
    *bytes_on_64 = sizeof(int64_t);
}

static uintnat read_int32(void *data) {
    *(int32_t *)data = caml_deserialize_sint_4();
    return sizeof(int32_t);
}

static uintnat read_int64(void *data) {
    ((caml_heap_int64 *)data)->number = caml_deserialize_sint_8();
    return sizeof(int64_t);
}

static uintnat read_nativeint(void *data) {
    int width = caml_deserialize_uint_1();
    if (width == NATIVEINT_OF_32_BITS)
        *(intnat *)data = caml_deserialize_sint_4();
    else if (width != NATIVEINT_OF_64_BITS)
        caml_deserialize_error("input_value: ill-formed native integer");
    else if (sizeof(intnat) < sizeof(int64_t))
        caml_deserialize_error("input_value: native integer value too large");
    else
        *(intnat *)data = (intnat)caml_deserialize_sint_8();
    return sizeof(intnat);
}

#define BOXED_INTEGER(name, Type, unbox, marshalled_name, bytes_on_32, bytes_on_64)                \
    static int compare_##name(value left, value right) {                                           \
        return (unbox(left) > unbox(right)) - (unbox(left) < unbox(right));                        \
    }                                                                                              \
    static const struct custom_fixed_length name##_length = {bytes_on_32, bytes_on_64};            \
    const struct custom_operations caml_##name##_ops = {                                           \
        .identifier = marshalled_name,                                                             \
        .compare = compare_##name,                                                                 \
        .hash = hash_##name,                                                                       \
        .serialize = write_##name,                                                                 \
        .deserialize = read_##name,                                                                \
        .fixed_length = &name##_length,                                                            \
    };                                                                                             \
    value caml_##name##_compare(value left, value right) {                                         \
        return Val_long(compare_##name(left, right));                                              \
    }                                                                                              \
    Type caml_##name##_of_float_unboxed(double number) {                                           \
        return (Type)number;                                                                       \
    }                                                                                              \
    double caml_##name##_to_float_unboxed(Type number) {                                           \
        return (double)number;                                                                     \
    }                                                                                              \
    value caml_##name##_of_float(value number) {                                                   \
        return caml_copy_##name((Type)Double_val(number));                                         \
    }                                                                                              \
    value caml_##name##_to_float(value number) {                                                   \
        return caml_copy_double((double)unbox(number));                                            \
    }

BOXED_INTEGER(int32, int32_t, Int32_val, "_i", 4, 4)
BOXED_INTEGER(int64, int64_t, Int64_val, "_j", 8, 8)
BOXED_INTEGER(nativeint, intnat, Nativeint_val, "_n", 4, 8)

#define FLOAT_BITS(name, Bits, unbox, Float)                                                       \
    Bits caml_##name##_bits_of_float_unboxed(double number) {                                      \
        Float narrowed = (Float)number;                                                            \
        Bits bits;                                                                                 \
        memcpy(&bits, &narrowed, sizeof bits);                                                     \
        return bits;                                                                               \
    }                                                                                              \
    double caml_##name##_float_of_bits_unboxed(Bits bits) {                                        \
        Float number;                                                                              \
        memcpy(&number, &bits, sizeof number);                                                     \
        return number;                                                                             \
    }                                                                                              \
    value caml_##name##_bits_of_float(value number) {                                              \
        return caml_copy_##name(caml_##name##_bits_of_float_unboxed(Double_val(number)));          \
    }                                                                                              \
    value caml_##name##_float_of_bits(value bits) {                                                \
        return caml_copy_double(caml_##name##_float_of_bits_unboxed(unbox(bits)));                 \
    }

FLOAT_BITS(int32, int32_t, Int32_val, float)
FLOAT_BITS(int64, int64_t, Int64_val, double)

static value integer_box(const struct custom_operations *operations, size_t bytes) {
    value box = allocate_small(1 + Wsize_bsize(bytes + sizeof(value) - 1), Custom_tag);
    Custom_ops_val(box) = operations;
    return box;
}

value caml_copy_int32(int32_t number) {
    value box = integer_box(&caml_int32_ops, sizeof number);
    Nativeint_val(box) = number;
    return box;
}

value caml_copy_int64(int64_t number) {
    value box = integer_box(&caml_int64_ops, sizeof number);
    Int64_val(box) = number;
    return box;
}

value caml_copy_nativeint(intnat number) {
    value box = integer_box(&caml_nativeint_ops, sizeof number);
    Nativeint_val(box) = number;
    return box;
}
