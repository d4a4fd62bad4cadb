// Strings and bytes.
#include "runtime/prims/strings.h"

#include "runtime/prims/alias.h"

#include <caml/fail.h>
#include <caml/signals.h>

value caml_create_bytes(value length) {
    mlsize_t count = (mlsize_t)Long_val(length);
    if (LIKELY(count < Bsize_wsize(Max_young_wosize)))
        return string_allocate(count);
    if (count > MAX_STRING_LENGTH)
        caml_invalid_argument("Bytes.create");
    return caml_process_pending_actions_with_root(caml_alloc_string(count));
}

value caml_blit_bytes(value from, value from_index, value to, value to_index, value length) {
    bytes_move(&Byte(to, Long_val(to_index)), &Byte(from, Long_val(from_index)),
               (size_t)Long_val(length));
    return Val_unit;
}

value caml_fill_bytes(value bytes, value index, value length, value byte) {
    memset(&Byte(bytes, Long_val(index)), Int_val(byte), (size_t)Long_val(length));
    return Val_unit;
}

value caml_ml_string_length(value string) {
    return Val_long(caml_string_length(string));
}

value caml_blit_string(value, value, value, value, value) ALIAS_OF(caml_blit_bytes);
value caml_create_string(value) ALIAS_OF(caml_create_bytes);
value caml_fill_string(value, value, value, value) ALIAS_OF(caml_fill_bytes);
value caml_ml_bytes_length(value) ALIAS_OF(caml_ml_string_length);

#define COMPARISON(name, result)                                                                   \
    value caml_string_##name(value left, value right) {                                            \
        return result;                                                                             \
    }                                                                                              \
    value caml_bytes_##name(value, value) ALIAS_OF(caml_string_##name);

COMPARISON(equal, Val_bool(strings_equal(left, right)))
COMPARISON(notequal, Val_bool(!strings_equal(left, right)))
COMPARISON(compare, Val_long(strings_compare(left, right)))
COMPARISON(lessthan, Val_bool(strings_compare(left, right) < 0))
COMPARISON(lessequal, Val_bool(strings_compare(left, right) <= 0))
COMPARISON(greaterthan, Val_bool(strings_compare(left, right) > 0))
COMPARISON(greaterequal, Val_bool(strings_compare(left, right) >= 0))
