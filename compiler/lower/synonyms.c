// The C functions of OCaml's runtime that only do what a `%` primitive does. Its bytecode needs
// them, and some libraries declare them; Cria's runtime has none.
#include "compiler/lower/builtins.h"

// clang-format off
#define INTEGER(type)                                                                              \
    {"caml_" type "_neg", "%" type "_neg"}, {"caml_" type "_add", "%" type "_add"},                \
    {"caml_" type "_sub", "%" type "_sub"}, {"caml_" type "_mul", "%" type "_mul"},                \
    {"caml_" type "_div", "%" type "_div"}, {"caml_" type "_mod", "%" type "_mod"},                \
    {"caml_" type "_and", "%" type "_and"}, {"caml_" type "_or", "%" type "_or"},                  \
    {"caml_" type "_xor", "%" type "_xor"}, {"caml_" type "_shift_left", "%" type "_lsl"},         \
    {"caml_" type "_shift_right", "%" type "_asr"},                                                \
    {"caml_" type "_shift_right_unsigned", "%" type "_lsr"},                                       \
    {"caml_" type "_of_int", "%" type "_of_int"}, {"caml_" type "_to_int", "%" type "_to_int"}

#define WIDE_ACCESS(bits)                                                                          \
    {"caml_string_get" bits, "%caml_string_get" bits},                                             \
    {"caml_bytes_get" bits, "%caml_bytes_get" bits},                                               \
    {"caml_bytes_set" bits, "%caml_bytes_set" bits},                                               \
    {"caml_ba_uint8_get" bits, "%caml_bigstring_get" bits},                                        \
    {"caml_ba_uint8_set" bits, "%caml_bigstring_set" bits}

#define ARRAY(type)                                                                                \
    {"caml_" type "_get", "%" type "_safe_get"}, {"caml_" type "_set", "%" type "_safe_set"},      \
    {"caml_" type "_unsafe_get", "%" type "_unsafe_get"},                                          \
    {"caml_" type "_unsafe_set", "%" type "_unsafe_set"}

#define SYSTEM(name) {"caml_sys_const_" name, "%" name}

const Synonym builtin_synonyms[] = {
    INTEGER("int32"), INTEGER("int64"), INTEGER("nativeint"),
    {"caml_int64_of_int32", "%int64_of_int32"}, {"caml_int64_to_int32", "%int64_to_int32"},
    {"caml_int64_of_nativeint", "%int64_of_nativeint"},
    {"caml_int64_to_nativeint", "%int64_to_nativeint"},
    {"caml_nativeint_of_int32", "%nativeint_of_int32"},
    {"caml_nativeint_to_int32", "%nativeint_to_int32"},
    {"caml_bswap16", "%bswap16"}, {"caml_int32_bswap", "%bswap_int32"},
    {"caml_int64_bswap", "%bswap_int64"}, {"caml_nativeint_bswap", "%bswap_native"},

    {"caml_neg_float", "%negfloat"}, {"caml_abs_float", "%absfloat"},
    {"caml_add_float", "%addfloat"}, {"caml_sub_float", "%subfloat"},
    {"caml_mul_float", "%mulfloat"}, {"caml_div_float", "%divfloat"},
    {"caml_eq_float", "%eqfloat"}, {"caml_neq_float", "%noteqfloat"},
    {"caml_lt_float", "%ltfloat"}, {"caml_le_float", "%lefloat"},
    {"caml_gt_float", "%gtfloat"}, {"caml_ge_float", "%gefloat"},
    {"caml_float_of_int", "%floatofint"}, {"caml_int_of_float", "%intoffloat"},

    ARRAY("array"), ARRAY("floatarray"),
    {"caml_array_get_addr", "%array_safe_get"}, {"caml_array_set_addr", "%array_safe_set"},
    {"caml_string_get", "%string_safe_get"}, {"caml_string_set", "%string_safe_set"},
    {"caml_bytes_get", "%bytes_safe_get"}, {"caml_bytes_set", "%bytes_safe_set"},
    {"caml_string_of_bytes", "%bytes_to_string"}, {"caml_bytes_of_string", "%bytes_of_string"},
    WIDE_ACCESS("16"), WIDE_ACCESS("32"), WIDE_ACCESS("64"),

    SYSTEM("big_endian"), SYSTEM("word_size"), SYSTEM("int_size"), SYSTEM("max_wosize"),
    SYSTEM("backend_type"), SYSTEM("ostype_unix"), SYSTEM("ostype_win32"), SYSTEM("ostype_cygwin"),
    {NULL, NULL},
};
// clang-format on
