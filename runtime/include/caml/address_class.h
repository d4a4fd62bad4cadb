// Where a block lies.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

int caml_is_young(value block);
#define Is_young(block) caml_is_young(block)
#define Is_block_and_young(v) (Is_block(v) && Is_young(v))

// Every pointer that is a value leads to a well-formed block.
#define Is_in_heap_or_young(block) 1
#define Is_in_value_area(block) 1

CAML_END_DECLARATIONS
