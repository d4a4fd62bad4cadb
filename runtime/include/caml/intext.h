// Marshalling from C, and the writing and reading of custom blocks' data.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

// `flags` is a Marshal.extern_flags list. Free the result of the first with caml_stat_free.
void caml_output_value_to_malloc(value v, value flags, char **bytes, intnat *length);
intnat caml_output_value_to_block(value v, value flags, char *bytes, intnat room);

value caml_input_value_from_block(const char *bytes, intnat length);
value caml_input_value_from_malloc(char *bytes, intnat offset); // frees `bytes`
value caml_input_val_from_string(value string, intnat offset);

// For a custom block's `serialize`. Numbers in names count bytes, and `count` counts elements.
void caml_serialize_int_1(int number);
void caml_serialize_int_2(int number);
void caml_serialize_int_4(int32_t number);
void caml_serialize_int_8(int64_t number);
void caml_serialize_float_4(float number);
void caml_serialize_float_8(double number);
void caml_serialize_block_1(const void *data, intnat count);
void caml_serialize_block_2(const void *data, intnat count);
void caml_serialize_block_4(const void *data, intnat count);
void caml_serialize_block_8(const void *data, intnat count);
void caml_serialize_block_float_8(const void *data, intnat count);

// For its `deserialize`. These raise Failure at the end of the data.
int caml_deserialize_uint_1(void);
int caml_deserialize_sint_1(void);
int caml_deserialize_uint_2(void);
int caml_deserialize_sint_2(void);
uint32_t caml_deserialize_uint_4(void);
int32_t caml_deserialize_sint_4(void);
uint64_t caml_deserialize_uint_8(void);
int64_t caml_deserialize_sint_8(void);
float caml_deserialize_float_4(void);
double caml_deserialize_float_8(void);
void caml_deserialize_block_1(void *data, intnat count);
void caml_deserialize_block_2(void *data, intnat count);
void caml_deserialize_block_4(void *data, intnat count);
void caml_deserialize_block_8(void *data, intnat count);
void caml_deserialize_block_float_8(void *data, intnat count);
CAMLnoret void caml_deserialize_error(const char *message);

CAML_END_DECLARATIONS
