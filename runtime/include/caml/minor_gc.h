// The minor heap.
#pragma once
#include "address_class.h"
#include "gc_ctrl.h"

CAML_BEGIN_DECLARATIONS

// Moves every live young block to the major heap. Runs no OCaml code.
void caml_minor_collection(void);

CAML_END_DECLARATIONS
