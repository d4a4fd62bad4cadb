// Making OCaml values. Each of these may collect, and none runs OCaml code.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

// A block of any size. If its fields are values, each starts as ().
value caml_alloc(mlsize_t fields, tag_t tag);
value caml_alloc_tuple(mlsize_t fields);

// A young block of 1 to Max_young_wosize fields. Assign each before the next allocation.
value caml_alloc_small(mlsize_t fields, tag_t tag);

// These keep their arguments alive themselves.
value caml_alloc_some(value content);
value caml_alloc_1(tag_t tag, value a);
value caml_alloc_2(tag_t tag, value a, value b);
value caml_alloc_3(tag_t tag, value a, value b, value c);
value caml_alloc_4(tag_t tag, value a, value b, value c, value d);
value caml_alloc_fields(tag_t tag, mlsize_t count, value fields[]);
#define caml_alloc_5(tag, ...) caml_alloc_fields(tag, 5, (value[5]){__VA_ARGS__})
#define caml_alloc_6(tag, ...) caml_alloc_fields(tag, 6, (value[6]){__VA_ARGS__})
#define caml_alloc_7(tag, ...) caml_alloc_fields(tag, 7, (value[7]){__VA_ARGS__})
#define caml_alloc_8(tag, ...) caml_alloc_fields(tag, 8, (value[8]){__VA_ARGS__})
#define caml_alloc_9(tag, ...) caml_alloc_fields(tag, 9, (value[9]){__VA_ARGS__})

// A type of one constructor and one argument, with and without [@@unboxed].
#define caml_alloc_boxed(content) caml_alloc_1(0, content)
#define caml_field_boxed(v) Field(v, 0)
#define caml_alloc_unboxed(content) (content)
#define caml_field_unboxed(v) (v)
#define caml_alloc_unboxable caml_alloc_boxed
#define caml_field_unboxable caml_field_boxed

value caml_alloc_string(mlsize_t length);
value caml_alloc_float_array(mlsize_t length);

// The sources of these must lie outside the OCaml heap.
value caml_alloc_initialized_string(mlsize_t length, const char *bytes);
value caml_copy_string(const char *text);
value caml_copy_string_array(const char *const *texts); // up to a NULL
value caml_alloc_array(value (*convert)(const char *), const char *const *items);
value caml_alloc_sprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define caml_copy_string_of_os caml_copy_string

value caml_copy_double(double number);
value caml_copy_int32(int32_t number);
value caml_copy_int64(int64_t number);
value caml_copy_nativeint(intnat number);

// A custom block that has only a finaliser, and `words` words of data.
typedef void (*final_fun)(value);
value caml_alloc_final(mlsize_t words, final_fun finalise, mlsize_t used, mlsize_t max);

// The union of flags[c] for each constant constructor c of the list.
int caml_convert_flag_list(value list, const int *flags);

CAML_END_DECLARATIONS
