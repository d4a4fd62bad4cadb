// Compiler hints and assertions. Only Cria's own bugs reach an assertion: bad input gets a
// diagnostic.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define ASSERT(condition)                                                                          \
    (LIKELY(condition) ? (void)0 : internal_error(__FILE__, __LINE__, #condition))
#define UNREACHABLE() internal_error(__FILE__, __LINE__, "unreachable")

_Noreturn void internal_error(const char *file, int line, const char *what);

// Says so in one line and exits with status 2.
_Noreturn void out_of_memory(void);
