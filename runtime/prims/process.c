// The primitives that end the process, or ask how it runs.
#include "runtime/core/process.h"
#include <caml/alloc.h>

value caml_sys_exit(value status) {
    process_exit(Int_val(status));
}

value caml_runtime_parameters(value unit CAMLunused) {
    return caml_copy_string(process_parameters());
}

value caml_runtime_variant(value unit CAMLunused) {
#ifdef CRIA_DEBUG
    return caml_copy_string("d");
#else
    return caml_copy_string("");
#endif
}
