#include <caml/alloc.h>

value plugin_triple(value number) {
    return Val_long(3 * Long_val(number) * (long)caml_string_length(caml_copy_string("1")));
}
