// What the primitives of the Unix module share. Include it first: it asks for 64-bit file offsets.
//
// A call that may block runs without the runtime lock, while the heap may move. So it works on
// copies in C, and its errors name those copies.
#pragma once
#define _FILE_OFFSET_BITS 64
#include "common/base/macros.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <caml/unixsupport.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/time.h>

// Evaluates a call without the runtime lock. Pending signal handlers run first, and may raise.
#define BLOCKING(call)                                                                             \
    __extension__({                                                                                \
        caml_enter_blocking_section();                                                             \
        __typeof__(call) blocking_result = (call);                                                 \
        caml_leave_blocking_section();                                                             \
        blocking_result;                                                                           \
    })

// Raises Unix_error with errno. `argument` may be NULL.
_Noreturn void unix_fail(const char *call, const char *argument);

// Passes on the result of a system call, unless it is -1.
static inline int64_t checked(int64_t result, const char *call, const char *argument) {
    if (result == -1)
        unix_fail(call, argument);
    return result;
}

// The same for a call whose result says nothing more.
static inline value done(int64_t result, const char *call, const char *argument) {
    checked(result, call, argument);
    return Val_unit;
}

typedef struct {
    char text[PATH_MAX];
} Path;

// Copies a path, and gives its text. Raises if no file can have this name.
const char *path_copy(Path *copy, value path, const char *call);
#define PATH(path, call) path_copy(&(Path){{0}}, path, call)

// The constant constructor that stands for `code` in a table, or else `otherwise`.
value constructor_of(int code, const int *codes, size_t count, int otherwise);

// A record of these fields, which must be immediate or else be set afterwards.
value record_of(const value *fields, mlsize_t count);
#define RECORD(...) record_of((value[]){__VA_ARGS__}, COUNT_OF(((value[]){__VA_ARGS__})))

value float_record_of(const double *fields, mlsize_t count);
#define FLOAT_RECORD(...)                                                                          \
    float_record_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

// Seconds, rounded up to a microsecond.
struct timeval timeval_of(double seconds);

static inline double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// The tables of Unix.socket_domain and Unix.socket_type.
extern const int socket_domains[3], socket_types[4];
