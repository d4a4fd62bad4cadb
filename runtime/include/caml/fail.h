// Raising OCaml exceptions from C. A raise unlinks local roots, and releases nothing else.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

CAMLnoret void caml_raise(value exception);
CAMLnoret void caml_raise_constant(value constructor);
CAMLnoret void caml_raise_with_arg(value constructor, value argument);
CAMLnoret void caml_raise_with_args(value constructor, int count, value arguments[]);
CAMLnoret void caml_raise_with_string(value constructor, const char *text);

CAMLnoret void caml_failwith(const char *message);
CAMLnoret void caml_failwith_value(value message);
CAMLnoret void caml_invalid_argument(const char *message);
CAMLnoret void caml_invalid_argument_value(value message);
CAMLnoret void caml_raise_sys_error(value message);
CAMLnoret void caml_array_bound_error(void);

CAMLnoret void caml_raise_end_of_file(void);
CAMLnoret void caml_raise_not_found(void);
CAMLnoret void caml_raise_out_of_memory(void);
CAMLnoret void caml_raise_stack_overflow(void);
CAMLnoret void caml_raise_sys_blocked_io(void);
CAMLnoret void caml_raise_zero_divide(void);

// These make the same exceptions, and do not raise them.
#define caml_exception_constant(constructor) (constructor)
value caml_exception_with_arg(value constructor, value argument);
value caml_exception_with_args(value constructor, int count, value arguments[]);
value caml_exception_with_string(value constructor, const char *text);
value caml_exception_failure(const char *message);
value caml_exception_failure_value(value message);
value caml_exception_invalid_argument(const char *message);
value caml_exception_invalid_argument_value(value message);
value caml_exception_sys_error(value message);
value caml_exception_array_bound_error(void);
value caml_exception_end_of_file(void);
value caml_exception_not_found(void);
value caml_exception_out_of_memory(void);
value caml_exception_stack_overflow(void);
value caml_exception_sys_blocked_io(void);
value caml_exception_zero_divide(void);

// These pass on what a callback raised, with its backtrace, or else return what it returned.
value caml_raise_if_exception(value outcome);
value caml_get_value_or_raise(caml_result result);

CAML_END_DECLARATIONS
