// Structural comparison.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

// The comparison of a custom block sets this when it meets something like a NaN. Then `=`, `<`
// and the like are false, while `compare` goes by its result.
extern __thread int caml_compare_unordered;

value caml_compare(value left, value right);
value caml_equal(value left, value right);

CAML_END_DECLARATIONS
