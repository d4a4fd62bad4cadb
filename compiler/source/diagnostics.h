// Errors and warnings, in OCaml's layout:
//
//     File "a.ml", line 3, characters 8-13:
//     3 | let y = hello
//                 ^^^^^
//     Error: Unbound value hello
//
// The first error ends the compilation: it is printed, and control goes to `on_error`. A message
// has no final newline. The later lines of an error are indented under its first.
#pragma once
#include "common/base/buffer.h"
#include "compiler/source/source.h"
#include "compiler/source/warnings.h"

#include <setjmp.h>
#include <stdio.h>

typedef struct {
    SourceSet *sources;
    FILE *output;
    jmp_buf on_error;    // the caller sets it with setjmp before any pass runs
    WarningSet warnings; // in force now: see ast_apply_warning_attributes
    Buffer notes;        // waiting for the next message
    uint32_t warning_count;
    uint32_t fatal_warning_count; // printed as errors; the driver fails if there are any
} Diagnostics;

// Writes to stderr, with OCaml's default warnings.
void diagnostics_init(Diagnostics *diagnostics, SourceSet *sources);

// Runs the work, and returns false if it reports an error, which then goes no further.
bool diagnostics_try(Diagnostics *diagnostics, void (*work)(void *data), void *data);

// With SPAN_NONE, only the "Error:" line is printed.
_Noreturn void diagnostics_error(Diagnostics *diagnostics, Span span, const char *format, ...)
    PRINTF_LIKE(3, 4);
_Noreturn void diagnostics_verror(Diagnostics *diagnostics, Span span, const char *format,
                                  va_list arguments) PRINTF_LIKE(3, 0);

// Call this BEFORE the error or warning that the note belongs to: it is printed after that one.
// With SPAN_NONE it is a bare line, as for "Hint: ...".
void diagnostics_note(Diagnostics *diagnostics, Span span, const char *format, ...)
    PRINTF_LIKE(3, 4);

// False in library files, where the warning is off, and for what a rewriter has left unused; so a
// costly check can be skipped.
bool diagnostics_wants(const Diagnostics *diagnostics, Span span, Warning warning);

// Prints "Warning 8 [partial-match]: ..." if diagnostics_wants it.
void diagnostics_warn(Diagnostics *diagnostics, Span span, Warning warning, const char *format, ...)
    PRINTF_LIKE(4, 5);
