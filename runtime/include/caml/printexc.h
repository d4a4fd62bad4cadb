// Exceptions as text.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

char *caml_format_exception(value exception); // for caml_stat_free
CAMLnoret void caml_fatal_uncaught_exception(value exception);

CAML_END_DECLARATIONS
