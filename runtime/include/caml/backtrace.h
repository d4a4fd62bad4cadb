// The backtrace of the running thread's last exception.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

void caml_record_backtraces(int on);

// Its length, which a stub may set to zero, and the exception that it belongs to.
size_t *caml_backtrace_length_slot(void);
value *caml_backtrace_exception_slot(void);
#define caml_backtrace_pos (*caml_backtrace_length_slot())
#define caml_backtrace_last_exn (*caml_backtrace_exception_slot())

CAML_END_DECLARATIONS
