// The type of a block, as a census names it.
#pragma once
#include "runtime/memprof/retainers/type_texts.h"
#include <caml/mlvalues.h>

typedef struct {
    TypeText name;
    bool is_shareable; // two equal blocks could be one, as far as the type tells
} BlockType;

// From the block alone: the type of its shape, or else its kind, such as "closure".
BlockType block_type_of(value block);

// During a walk. It also goes by the type of the field that holds the block.
BlockType block_type_held_as(value block, TypeId declared);
