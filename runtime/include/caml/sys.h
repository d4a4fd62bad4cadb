// Raising Sys_error for a failed system call.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

#define NO_ARG Val_unit

// The message is that of errno, after the string `subject` unless that is NO_ARG.
CAMLnoret void caml_sys_error(value subject);

// Likewise, but raises Sys_blocked_io if the call would have blocked.
CAMLnoret void caml_sys_io_error(value subject);

CAML_END_DECLARATIONS
