// How bigarrays are compared, hashed and marshalled. All three agree with OCaml's.
#include "runtime/memprof/memprof.h"
#include "runtime/prims/bigarray/bigarray.h"
#include "runtime/prims/marshal/marshal.h"
#include <caml/compare.h>
#include <caml/hash.h>
#include <math.h>
#include <string.h>

enum { HASHED_BYTES = 256, LONG_DIMENSION = 0xFFFF };

static bool is_complex(const Bigarray *array) {
    return bigarray_kind(array) == CAML_BA_COMPLEX32 || bigarray_kind(array) == CAML_BA_COMPLEX64;
}

static bool is_floating(const Bigarray *array) {
    enum caml_ba_kind kind = bigarray_kind(array);
    return kind == CAML_BA_FLOAT16 || kind == CAML_BA_FLOAT32 || kind == CAML_BA_FLOAT64 ||
           is_complex(array);
}

static bool holds_words(const Bigarray *array) {
    return bigarray_kind(array) == CAML_BA_CAML_INT || bigarray_kind(array) == CAML_BA_NATIVE_INT;
}

// A scalar is an element, or a part of a complex one.

static uintnat scalar_count(const Bigarray *array) {
    return caml_ba_num_elts(array) << is_complex(array);
}

static size_t scalar_size(const Bigarray *array) {
    return bigarray_element_size(array) >> is_complex(array);
}

static int kind_and_layout(const Bigarray *array) {
    return (int)(array->flags & (CAML_BA_KIND_MASK | CAML_BA_LAYOUT_MASK));
}

static int compare_integers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int compare_floats(double a, double b) {
    if (!isnan(a) && !isnan(b))
        return (a > b) - (a < b);
    caml_compare_unordered = 1;
    return !isnan(a) - !isnan(b);
}

static int compare(value left, value right) {
    const Bigarray *a = Caml_ba_array_val(left), *b = Caml_ba_array_val(right);
    int order = kind_and_layout(b) - kind_and_layout(a);
    if (order == 0)
        order = (int)(b->num_dims - a->num_dims);
    for (intnat i = 0; order == 0 && i < a->num_dims; i++)
        order = compare_integers(a->dim[i], b->dim[i]);
    bool floating = is_floating(a);
    for (uintnat i = 0, count = scalar_count(a); order == 0 && i < count; i++)
        order = floating
                    ? compare_floats(bigarray_load_float(a, i), bigarray_load_float(b, i))
                    : compare_integers(bigarray_load_integer(a, i), bigarray_load_integer(b, i));
    return order;
}

// Hashing

static uint32_t hash_float(uint32_t state, const Bigarray *array, uintnat offset) {
    double number = bigarray_load_float(array, offset);
    if (scalar_size(array) == 8)
        return caml_hash_mix_double(state, number);
    if (scalar_size(array) == 4)
        return caml_hash_mix_float(state, (float)number);
    uint16_t half = ((uint16_t *)array->data)[offset];
    return caml_hash_mix_uint32(state, isnan(number) ? 0x7C01 : number == 0 ? 0 : half);
}

static intnat hash(value block) {
    const Bigarray *array = Caml_ba_array_val(block);
    size_t size = holds_words(array) ? 4 : scalar_size(array);
    uintnat count = MIN(scalar_count(array), HASHED_BYTES / size);
    uint32_t state = 0;
    for (uintnat i = 0; i < count; i++) {
        if (is_floating(array)) {
            state = hash_float(state, array, i);
        } else if (holds_words(array)) {
            state = caml_hash_mix_intnat(state, (intnat)bigarray_load_integer(array, i));
        } else if (size == 8) {
            state = caml_hash_mix_int64(state, bigarray_load_integer(array, i));
        } else if (i * size % 4 == 0) { // narrow integers go in four bytes at a time
            uint32_t packed = 0;
            memcpy(&packed, (char *)array->data + i * size, MIN(4, (count - i) * size));
            state = caml_hash_mix_uint32(state, packed);
        }
    }
    return (intnat)state;
}

// Marshalling. Words take four bytes each if a 32-bit target can hold them all.

static void write_words(const Bigarray *array) {
    int64_t bound = INT64_C(1) << (bigarray_kind(array) == CAML_BA_CAML_INT ? 30 : 31);
    const intnat *words = array->data;
    uintnat count = caml_ba_num_elts(array);
    bool wide = false;
    for (uintnat i = 0; i < count && !wide; i++)
        wide = bigarray_load_integer(array, i) < -bound || bigarray_load_integer(array, i) >= bound;
    caml_serialize_int_1(wide);
    for (uintnat i = 0; i < count; i++)
        if (wide)
            caml_serialize_int_8(words[i]);
        else
            caml_serialize_int_4((int32_t)words[i]);
}

static void read_words(const Bigarray *array) {
    intnat *words = array->data;
    bool wide = caml_deserialize_uint_1();
    if (wide && SIZEOF_PTR < 8)
        caml_deserialize_error("input_value: cannot read bigarray with 64-bit OCaml ints");
    for (uintnat i = 0, count = caml_ba_num_elts(array); i < count; i++)
        words[i] = wide ? (intnat)caml_deserialize_sint_8() : caml_deserialize_sint_4();
}

static void serialize(value block, uintnat *bytes_on_32, uintnat *bytes_on_64) {
    static void (*const write[])(const void *, intnat) = {[1] = caml_serialize_block_1,
                                                          [2] = caml_serialize_block_2,
                                                          [4] = caml_serialize_block_4,
                                                          [8] = caml_serialize_block_8};
    const Bigarray *array = Caml_ba_array_val(block);
    caml_serialize_int_4((int32_t)array->num_dims);
    caml_serialize_int_4(kind_and_layout(array));
    for (intnat i = 0; i < array->num_dims; i++) {
        caml_serialize_int_2((int)MIN(array->dim[i], LONG_DIMENSION));
        if (array->dim[i] >= LONG_DIMENSION)
            caml_serialize_int_8(array->dim[i]);
    }
    if (holds_words(array))
        write_words(array);
    else
        write[scalar_size(array)](array->data, (intnat)scalar_count(array));
    *bytes_on_32 = 4 * (Wsize_bsize(sizeof *array) + (uintnat)array->num_dims);
    *bytes_on_64 = 2 * *bytes_on_32;
}

static uintnat read_shape(Bigarray *array) {
    uint32_t rank = caml_deserialize_uint_4();
    uint32_t flags = caml_deserialize_uint_4() & (CAML_BA_KIND_MASK | CAML_BA_LAYOUT_MASK);
    if (rank > CAML_BA_MAX_NUM_DIMS)
        caml_deserialize_error("input_value: wrong number of bigarray dimensions");
    if ((flags & CAML_BA_KIND_MASK) >= CAML_BA_FIRST_UNIMPLEMENTED_KIND)
        caml_deserialize_error("input_value: bad bigarray kind");
    *array = (Bigarray){.num_dims = (intnat)rank, .flags = (intnat)flags | CAML_BA_MANAGED};
    bool fits = true;
    for (uint32_t i = 0; i < rank; i++) {
        uint64_t size = (uint64_t)caml_deserialize_uint_2();
        size = size == LONG_DIMENSION ? caml_deserialize_uint_8() : size;
        fits = fits && size <= Max_long;
        array->dim[i] = (intnat)size;
    }
    uintnat bytes = 0;
    if (!fits || !bigarray_measure((int)flags, (int)rank, array->dim, &bytes))
        caml_deserialize_error("input_value: size overflow for bigarray");
    return bytes;
}

static uintnat deserialize(void *data) {
    static void (*const read[])(void *, intnat) = {[1] = caml_deserialize_block_1,
                                                   [2] = caml_deserialize_block_2,
                                                   [4] = caml_deserialize_block_4,
                                                   [8] = caml_deserialize_block_8};
    Bigarray *array = data;
    uintnat bytes = read_shape(array);
    marshal_require_bytes(holds_words(array) ? 4 * caml_ba_num_elts(array) : bytes);
    array->data = marshal_allocate_outside(bytes);
    if (!array->data)
        caml_deserialize_error("input_value: out of memory for bigarray");
    memprof_outside_bytes[OUTSIDE_BIGARRAYS] += (intptr_t)bytes;
    if (holds_words(array))
        read_words(array);
    else
        read[scalar_size(array)](array->data, (intnat)scalar_count(array));
    return sizeof *array + Bsize_wsize((uintnat)array->num_dims);
}

const struct custom_operations bigarray_operations = {
    "_bigarr02", bigarray_finalise, compare, hash, serialize, deserialize,
};
