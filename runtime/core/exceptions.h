// The predefined exceptions' constructors, which are static blocks: `(value)caml_exn_Not_found`.
#pragma once
#include <caml/fail.h>

extern const value caml_exn_Out_of_memory[], caml_exn_Sys_error[], caml_exn_Failure[],
    caml_exn_Invalid_argument[], caml_exn_End_of_file[], caml_exn_Division_by_zero[],
    caml_exn_Not_found[], caml_exn_Match_failure[], caml_exn_Stack_overflow[],
    caml_exn_Sys_blocked_io[], caml_exn_Assert_failure[], caml_exn_Undefined_recursive_module[];
