// The constructors of <caml/alloc.h>.
#include "runtime/gc/allocate.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <stdio.h>
#include <string.h>

value caml_alloc(mlsize_t fields, tag_t tag) {
    value block = allocate_block(fields, tag);
    if (tag < No_scan_tag)
        caml_units(Op_val(block), fields);
    return block;
}

value caml_alloc_tuple(mlsize_t fields) {
    return caml_alloc(fields, 0);
}

static inline value block_of(tag_t tag, mlsize_t count, value *fields) {
    value block = allocate_small_or_zero(count, tag);
    if (!block) {
        CAMLparamN(fields, count);
        block = allocate_small_slowly(count, tag);
        CAMLdrop;
    }
    memcpy(Op_val(block), fields, Bsize_wsize(count));
    return block;
}

value caml_alloc_1(tag_t tag, value a) {
    return block_of(tag, 1, (value[]){a});
}

value caml_alloc_2(tag_t tag, value a, value b) {
    return block_of(tag, 2, (value[]){a, b});
}

value caml_alloc_3(tag_t tag, value a, value b, value c) {
    return block_of(tag, 3, (value[]){a, b, c});
}

value caml_alloc_4(tag_t tag, value a, value b, value c, value d) {
    return block_of(tag, 4, (value[]){a, b, c, d});
}

value caml_alloc_fields(tag_t tag, mlsize_t count, value fields[]) {
    return block_of(tag, count, fields);
}

value caml_alloc_some(value content) {
    return caml_alloc_1(Tag_some, content);
}

value caml_alloc_string(mlsize_t length) {
    mlsize_t fields = Wsize_bsize(length) + 1;
    value string = fields <= Max_young_wosize ? allocate_small(fields, String_tag)
                                              : allocate_block(fields, String_tag);
    uintnat padding = Bsize_wsize(fields) - 1 - length;
    Field(string, fields - 1) = (value)(padding << 8 * (sizeof(value) - 1));
    return string;
}

value caml_alloc_initialized_string(mlsize_t length, const char *bytes) {
    value string = caml_alloc_string(length);
    memcpy(Bytes_val(string), bytes, length);
    return string;
}

value caml_copy_string(const char *text) {
    return caml_alloc_initialized_string(strlen(text), text);
}

value caml_alloc_sprintf(const char *format, ...) {
    va_list arguments;
    char *text;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        caml_raise_out_of_memory();
    value string = caml_alloc_initialized_string((mlsize_t)length, text);
    free(text);
    return string;
}

value caml_alloc_array(value (*convert)(const char *), const char *const *items) {
    CAMLparam0();
    CAMLlocal1(array);
    mlsize_t count = 0;
    while (items[count])
        count++;
    array = caml_alloc(count, 0);
    for (mlsize_t i = 0; i < count; i++)
        Store_field(array, i, convert(items[i]));
    CAMLreturn(array);
}

value caml_copy_string_array(const char *const *texts) {
    return caml_alloc_array(caml_copy_string, texts);
}

value caml_alloc_float_array(mlsize_t length) {
    return length == 0 ? Atom(0) : allocate_block(length * Double_wosize, Double_array_tag);
}

value caml_copy_double(double number) {
    value box = allocate_small(Double_wosize, Double_tag);
    Store_double_val(box, number);
    return box;
}

int caml_convert_flag_list(value list, const int *flags) {
    int all = 0;
    for (; list != Val_emptylist; list = Field(list, 1))
        all |= flags[Long_val(Field(list, 0))];
    return all;
}

value backtrace_of_sites(const uint32_t *sites, size_t count) {
    value trace = caml_alloc(count, 0);
    for (size_t i = 0; i < count; i++)
        Field(trace, i) = Val_long(sites[i]);
    return trace;
}
