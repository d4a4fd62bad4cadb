// Brings together the pointers that lead to the same stretch of memory.
#pragma once
#include <caml/mlvalues.h>

// Copies the pointers among some fields to `sorted`, and returns their number.
size_t nearness_sort(const value *fields, size_t count, value *sorted);
