// What every unit test program shares: unit.c has its `main`.
#pragma once
#include <check.h>
#include <stdint.h>

// Each test file defines this.
Suite *unit_suite(void);

// A suite of the tests given, which end with NULL.
Suite *unit_suite_of(const char *name, const TTest *const *tests);

// The next number of a seeded sequence, so that a failure can be repeated.
uint64_t unit_random(uint64_t *state);
