// The types of fields and of top-level values, as far as a walk needs them: to tell the type of a
// block that has no shape from the field that holds it. They last as long as the walk.
#pragma once
#include "common/abi/program.h"

// 0 is an unknown type.
typedef uint32_t TypeId;

enum { TYPE_ID_BITS = 15 };

// Part of one of the program's texts.
typedef struct {
    const char *start;
    size_t length;
} TypeText;

void type_texts_begin(void);

// Of a whole text of the program's.
TypeId type_of_text(uint32_t text);
TypeText type_text_of(TypeId type);

// Whether the type is `name`, or `name` applied to arguments.
bool type_has_head(TypeId type, const char *name);
bool type_is_tuple(TypeId type);

// These give 0 if there is none.

TypeId type_argument(TypeId type); // of a constructor that takes just one
TypeId type_component(TypeId tuple, size_t index);

// The shape that the program would give a block of this type.
uint32_t type_shape(TypeId type, unsigned tag, size_t field_count);

// The type of a field, in a block of that shape and, if it is known, of the type `holder`.
TypeId type_of_field(const Shape *shape, size_t index, TypeId holder);
