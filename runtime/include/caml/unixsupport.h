// For stubs that make system calls, and raise Unix.Unix_error.
#pragma once
#include "mlvalues.h"
#include <unistd.h>

CAML_BEGIN_DECLARATIONS

#define Nothing ((value)0) // in place of an error's string argument
#define UNIX_BUFFER_SIZE 65536
#define DIR_Val(handle) (*(DIR **)(handle)) // of a Unix.dir_handle; NULL once it is closed

// Between errno's values and Unix.error.
value caml_unix_error_of_code(int code);
int caml_unix_code_of_unix_error(value error);

CAMLnoret void caml_unix_error(int code, const char *call, value argument);
CAMLnoret void caml_uerror(const char *call, value argument); // with errno

// Raises ENOENT if the path has a NUL inside.
void caml_unix_check_path(value path, const char *call);

// A copy of a string array outside the heap, up to a NULL. Raises EINVAL on a NUL inside.
char **caml_unix_cstringvect(value strings, const char *call);
void caml_unix_cstringvect_free(char **strings);

int caml_unix_cloexec_p(value option); // reads an argument `?cloexec`
#define caml_unix_cloexec_default 0
void caml_unix_set_cloexec(int descriptor, const char *call, value argument);
void caml_unix_clear_cloexec(int descriptor, const char *call, value argument);

// Their names before OCaml 5.
#define uerror caml_uerror
#define unix_error caml_unix_error
#define unix_error_of_code caml_unix_error_of_code
#define code_of_unix_error caml_unix_code_of_unix_error
#define cstringvect caml_unix_cstringvect
#define cstringvect_free caml_unix_cstringvect_free
#define unix_cloexec_default caml_unix_cloexec_default
#define unix_cloexec_p caml_unix_cloexec_p
#define unix_set_cloexec caml_unix_set_cloexec
#define unix_clear_cloexec caml_unix_clear_cloexec

CAML_END_DECLARATIONS
