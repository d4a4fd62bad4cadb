// The C library's mathematics. Each function has a form on boxed floats and one on raw floats,
// which for the oldest of them is the C library's own.
#include <caml/alloc.h>
#include <caml/memory.h>
#include <math.h>

#define BOXED_UNARY(name)                                                                          \
    value caml_##name##_float(value x) {                                                           \
        return caml_copy_double(name(Double_val(x)));                                              \
    }

#define UNARY(name)                                                                                \
    BOXED_UNARY(name)                                                                              \
    double caml_##name(double x) {                                                                 \
        return name(x);                                                                            \
    }

#define BOXED_BINARY(name, function)                                                               \
    value caml_##name##_float(value x, value y) {                                                  \
        return caml_copy_double(function(Double_val(x), Double_val(y)));                           \
    }

#define BINARY(name)                                                                               \
    BOXED_BINARY(name, name)                                                                       \
    double caml_##name(double x, double y) {                                                       \
        return name(x, y);                                                                         \
    }

BOXED_UNARY(acos)
BOXED_UNARY(asin)
BOXED_UNARY(atan)
BOXED_UNARY(ceil)
BOXED_UNARY(cos)
BOXED_UNARY(cosh)
BOXED_UNARY(exp)
BOXED_UNARY(floor)
BOXED_UNARY(log)
BOXED_UNARY(log10)
BOXED_UNARY(sin)
BOXED_UNARY(sinh)
BOXED_UNARY(sqrt)
BOXED_UNARY(tan)
BOXED_UNARY(tanh)
UNARY(acosh)
UNARY(asinh)
UNARY(atanh)
UNARY(cbrt)
UNARY(erf)
UNARY(erfc)
UNARY(exp2)
UNARY(expm1)
UNARY(log1p)
UNARY(log2)
UNARY(round)
UNARY(trunc)
BOXED_BINARY(atan2, atan2)
BOXED_BINARY(fmod, fmod)
BOXED_BINARY(power, pow)
BINARY(copysign)
BINARY(hypot)
BINARY(nextafter)

double caml_fma(double x, double y, double z) {
    return fma(x, y, z);
}

value caml_fma_float(value x, value y, value z) {
    return caml_copy_double(fma(Double_val(x), Double_val(y), Double_val(z)));
}

double caml_ldexp_float_unboxed(double x, intnat exponent) {
    return scalbln(x, exponent);
}

value caml_ldexp_float(value x, value exponent) {
    return caml_copy_double(scalbln(Double_val(x), Long_val(exponent)));
}

value caml_frexp_float(value x) {
    int exponent = 0;
    value fraction = caml_copy_double(frexp(Double_val(x), &exponent));
    return caml_alloc_2(0, fraction, Val_int(exponent));
}

value caml_modf_float(value x) {
    CAMLparam0();
    CAMLlocal1(fraction);
    double whole;
    fraction = caml_copy_double(modf(Double_val(x), &whole));
    value boxed_whole = caml_copy_double(whole);
    CAMLreturn(caml_alloc_2(0, fraction, boxed_whole));
}

value caml_signbit(double x) {
    return Val_bool(signbit(x));
}

value caml_signbit_float(value x) {
    return caml_signbit(Double_val(x));
}

value caml_classify_float_unboxed(double x) {
    enum { NORMAL, SUBNORMAL, ZERO, INFINITE, NOT_A_NUMBER }; // Stdlib.fpclass
    return Val_int(__builtin_fpclassify(NOT_A_NUMBER, INFINITE, NORMAL, SUBNORMAL, ZERO, x));
}

value caml_classify_float(value x) {
    return caml_classify_float_unboxed(Double_val(x));
}
