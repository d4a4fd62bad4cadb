// Reading and writing the elements of bigarrays whose kind the compiler does not know.
#include "runtime/prims/bigarray/bigarray.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <math.h>
#include <string.h>

// Half precision: a sign, 5 bits of exponent and 10 of fraction.

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00, HALF_ONE_BINADE = 0x400 };

static double from_half(uint16_t half) {
    int exponent = half / HALF_ONE_BINADE % 32, fraction = half % HALF_ONE_BINADE;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(HALF_ONE_BINADE + fraction, exponent - 25);
    return half & HALF_SIGN ? -magnitude : magnitude;
}

// A fraction that rounds up to a whole binade carries into the exponent, as it should.
static uint16_t to_half(float number) {
    int sign = signbit(number) ? HALF_SIGN : 0;
    if (isnan(number) || fabsf(number) >= 0x1p16F)
        return (uint16_t)(sign | (isnan(number) ? HALF_NAN : HALF_INFINITY));
    int exponent = fabsf(number) < 0x1p-14F ? -14 : ilogbf(number);
    int units = (int)rintf(ldexpf(fabsf(number), 10 - exponent));
    return (uint16_t)(sign | ((exponent + 14) * HALF_ONE_BINADE + units));
}

// Elements

int64_t bigarray_load_integer(const Bigarray *array, uintnat offset) {
    bool is_signed =
        bigarray_kind(array) == CAML_BA_SINT8 || bigarray_kind(array) == CAML_BA_SINT16;
    switch (bigarray_element_size(array)) {
    case 1:
        return is_signed ? ((int8_t *)array->data)[offset] : ((uint8_t *)array->data)[offset];
    case 2:
        return is_signed ? ((int16_t *)array->data)[offset] : ((uint16_t *)array->data)[offset];
    case 4:
        return ((int32_t *)array->data)[offset];
    default:
        return ((int64_t *)array->data)[offset];
    }
}

double bigarray_load_float(const Bigarray *array, uintnat offset) {
    enum caml_ba_kind kind = bigarray_kind(array);
    if (kind == CAML_BA_FLOAT16)
        return from_half(((uint16_t *)array->data)[offset]);
    if (kind == CAML_BA_FLOAT32 || kind == CAML_BA_COMPLEX32)
        return ((float *)array->data)[offset];
    return ((double *)array->data)[offset];
}

static value load_complex(const Bigarray *array, uintnat offset) {
    double real = bigarray_load_float(array, 2 * offset);
    double imaginary = bigarray_load_float(array, 2 * offset + 1);
    value number = caml_alloc_float_array(2);
    Store_double_flat_field(number, 0, real);
    Store_double_flat_field(number, 1, imaginary);
    return number;
}

static value load(const Bigarray *array, uintnat offset) {
    switch (bigarray_kind(array)) {
    case CAML_BA_FLOAT16:
    case CAML_BA_FLOAT32:
    case CAML_BA_FLOAT64:
        return caml_copy_double(bigarray_load_float(array, offset));
    case CAML_BA_COMPLEX32:
    case CAML_BA_COMPLEX64:
        return load_complex(array, offset);
    case CAML_BA_INT32:
        return caml_copy_int32((int32_t)bigarray_load_integer(array, offset));
    case CAML_BA_INT64:
        return caml_copy_int64(bigarray_load_integer(array, offset));
    case CAML_BA_NATIVE_INT:
        return caml_copy_nativeint((intnat)bigarray_load_integer(array, offset));
    default:
        return Val_long(bigarray_load_integer(array, offset));
    }
}

static void store(const Bigarray *array, uintnat offset, value element) {
    size_t size = bigarray_element_size(array);
    void *place = (char *)array->data + offset * size;
    intnat number = Long_val(element);
    switch (bigarray_kind(array)) {
    case CAML_BA_FLOAT16:
        *(uint16_t *)place = to_half((float)Double_val(element));
        return;
    case CAML_BA_FLOAT32:
    case CAML_BA_COMPLEX32:
        for (size_t i = 0; i < size / sizeof(float); i++)
            ((float *)place)[i] = (float)Double_flat_field(element, i);
        return;
    case CAML_BA_FLOAT64:
    case CAML_BA_COMPLEX64:
        memcpy(place, Bp_val(element), size);
        return;
    case CAML_BA_INT32:
    case CAML_BA_INT64:
    case CAML_BA_NATIVE_INT:
        memcpy(place, Data_custom_val(element), size);
        return;
    default:
        memcpy(place, &number, size); // its low bytes come first
    }
}

static uintnat offset_of(const Bigarray *array, const value *indices, mlsize_t count,
                         const char *wrong_count) {
    bool fortran = array->flags & CAML_BA_FORTRAN_LAYOUT;
    uintnat offset = 0;
    if (count != (mlsize_t)array->num_dims)
        caml_invalid_argument(wrong_count);
    for (mlsize_t i = 0; i < count; i++) {
        mlsize_t axis = fortran ? count - 1 - i : i;
        uintnat index = (uintnat)(Long_val(indices[axis]) - fortran),
                size = (uintnat)array->dim[axis];
        if (index >= size)
            caml_array_bound_error();
        offset = offset * size + index;
    }
    return offset;
}

static value get(value block, const value *indices, mlsize_t count) {
    const Bigarray *array = Caml_ba_array_val(block);
    return load(array, offset_of(array, indices, count, "Bigarray.get: wrong number of indices"));
}

static value set(value block, const value *indices, mlsize_t count, value element) {
    const Bigarray *array = Caml_ba_array_val(block);
    store(array, offset_of(array, indices, count, "Bigarray.set: wrong number of indices"),
          element);
    return Val_unit;
}

value caml_ba_get_1(value block, value i) {
    return get(block, &i, 1);
}

value caml_ba_get_2(value block, value i, value j) {
    return get(block, (value[]){i, j}, 2);
}

value caml_ba_get_3(value block, value i, value j, value k) {
    return get(block, (value[]){i, j, k}, 3);
}

value caml_ba_get_generic(value block, value indices) {
    return get(block, Op_val(indices), Wosize_val(indices));
}

value caml_ba_set_1(value block, value i, value element) {
    return set(block, &i, 1, element);
}

value caml_ba_set_2(value block, value i, value j, value element) {
    return set(block, (value[]){i, j}, 2, element);
}

value caml_ba_set_3(value block, value i, value j, value k, value element) {
    return set(block, (value[]){i, j, k}, 3, element);
}

value caml_ba_set_generic(value block, value indices, value element) {
    return set(block, Op_val(indices), Wosize_val(indices), element);
}

// Whole arrays

value caml_ba_blit(value source, value target) {
    const Bigarray *from = Caml_ba_array_val(source), *to = Caml_ba_array_val(target);
    if (from->num_dims != to->num_dims ||
        memcmp(from->dim, to->dim, Bsize_wsize((size_t)from->num_dims)) != 0)
        caml_invalid_argument("Bigarray.blit: dimension mismatch");
    memmove(to->data, from->data, caml_ba_byte_size(from));
    return Val_unit;
}

// Stores one element, and then copies what is filled so far, in pieces that stay in the cache.
value caml_ba_fill(value block, value element) {
    enum { MAX_PIECE = 16384 };
    const Bigarray *array = Caml_ba_array_val(block);
    size_t total = caml_ba_byte_size(array);
    if (total > 0)
        store(array, 0, element);
    for (size_t filled = bigarray_element_size(array), piece = 0; filled < total; filled += piece) {
        piece = MIN(MIN(filled, MAX_PIECE), total - filled);
        memcpy((char *)array->data + filled, array->data, piece);
    }
    return Val_unit;
}
