// Annotations for C stubs, fatal errors and checked arithmetic.
#pragma once
#include "config.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#define CAML_BEGIN_DECLARATIONS extern "C" {
#define CAML_END_DECLARATIONS }
#else
#define CAML_BEGIN_DECLARATIONS
#define CAML_END_DECLARATIONS
#endif

#define CAMLprim
#define CAMLexport
#define CAMLextern extern
#define CAMLweakdef __attribute__((weak))
#define CAMLnoret __attribute__((noreturn))
#define CAMLnoreturn_start
#define CAMLnoreturn_end CAMLnoret
#define Noreturn CAMLnoret
#define CAMLunreachable() __builtin_trap()
#define CAMLunused __attribute__((unused))
#define CAMLunused_start CAMLunused
#define CAMLunused_end
#define CAMLalign(bytes) __attribute__((aligned(bytes)))
#define CAMLlikely(condition) __builtin_expect(!!(condition), 1)
#define CAMLunlikely(condition) __builtin_expect(!!(condition), 0)
#define Caml_inline static inline
#define Caml_noinline __attribute__((noinline))
#define CAMLthread_local __thread

#ifdef CRIA_DEBUG
#define CAMLassert(condition)                                                                      \
    ((condition) ? (void)0 : caml_fatal_error("%s:%d: %s", __FILE__, __LINE__, #condition))
#else
#define CAMLassert(condition) ((void)0)
#endif

typedef size_t asize_t;
typedef char char_os;

CAML_BEGIN_DECLARATIONS

// Prints "Fatal error: " and the message, and exits with status 2.
CAMLnoret void caml_fatal_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Each stores the wrapped result, and says whether it wrapped.
#define caml_uadd_overflow(a, b, result) __builtin_add_overflow((uintnat)(a), (uintnat)(b), result)
#define caml_usub_overflow(a, b, result) __builtin_sub_overflow((uintnat)(a), (uintnat)(b), result)
#define caml_umul_overflow(a, b, result) __builtin_mul_overflow((uintnat)(a), (uintnat)(b), result)

CAML_END_DECLARATIONS
