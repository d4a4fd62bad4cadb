// What the files of Bigarray share with each other, Marshal and Unix.
#pragma once
#include "common/base/macros.h"
#include <caml/bigarray.h>
#include <caml/custom.h>

typedef struct caml_ba_array Bigarray;

enum { BIGARRAY_MAX_WORDS = Wsize_bsize(sizeof(Bigarray)) + CAML_BA_MAX_NUM_DIMS };

extern const struct custom_operations bigarray_operations;

static inline enum caml_ba_kind bigarray_kind(const Bigarray *array) {
    return (enum caml_ba_kind)(array->flags & CAML_BA_KIND_MASK);
}

static inline size_t bigarray_element_size(const Bigarray *array) {
    return (size_t)caml_ba_element_size[bigarray_kind(array)];
}

// False on overflow.
bool bigarray_measure(int flags, int rank, const intnat *sizes, uintnat *bytes);

// Copies an OCaml array of dimensions, and counts them. Raises Invalid_argument for `caller` if
// there are too many, or one is below `least`.
int bigarray_read_sizes(value sizes, intnat *copy, intnat least, const char *caller);

void bigarray_finalise(value block);

// The element at this offset from the start of the data. The second counts each part of a complex
// number as an element.
int64_t bigarray_load_integer(const Bigarray *array, uintnat offset);
double bigarray_load_float(const Bigarray *array, uintnat offset);
