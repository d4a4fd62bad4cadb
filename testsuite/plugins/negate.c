#include <caml/mlvalues.h>

value plugin_negate(value number) {
    return Val_long(-Long_val(number));
}
