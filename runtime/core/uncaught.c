// Reporting an exception that nothing caught, when the program has no Printexc to do it.
#include "runtime/core/backtrace.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include <caml/callback.h>
#include <caml/printexc.h>

static void print_argument(FILE *out, value argument) {
    if (Is_long(argument))
        fprintf(out, "%ld", Long_val(argument));
    else if (Tag_val(argument) == String_tag)
        fprintf(out, "\"%s\"", String_val(argument));
    else
        fputc('_', out);
}

// These take a place in the source as one tuple, which is shown as if it were three arguments.
static bool takes_place(value constructor) {
    return constructor == (value)caml_exn_Match_failure ||
           constructor == (value)caml_exn_Assert_failure ||
           constructor == (value)caml_exn_Undefined_recursive_module;
}

static void print_exception(FILE *out, value exception) {
    bool constant = Tag_val(exception) == Object_tag;
    value constructor = constant ? exception : Field(exception, 0);
    fputs(String_val(Field(constructor, 0)), out);
    if (constant)
        return;
    value arguments = takes_place(constructor) ? Field(exception, 1) : exception;
    mlsize_t first = arguments == exception;
    for (mlsize_t i = first; i < Wosize_val(arguments); i++) {
        fputs(i == first ? "(" : ", ", out);
        print_argument(out, Field(arguments, i));
    }
    fputc(')', out);
}

char *caml_format_exception(value exception) {
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    print_exception(out, exception);
    fclose(out);
    return text;
}

static void report(value exception) {
    CAMLparam1(exception);
    uintptr_t with_backtrace = this_mutator->backtrace_active;
    this_mutator->backtrace_active = 0; // so that the at_exit functions leave it as it is
    const value *at_exit = caml_named_value("Pervasives.do_at_exit");
    if (at_exit)
        caml_callback_exn(*at_exit, Val_unit);
    fputs("Fatal error: exception ", stderr);
    print_exception(stderr, exception);
    fputc('\n', stderr);
    if (with_backtrace)
        backtrace_print(stderr);
    CAMLreturn0;
}

void caml_fatal_uncaught_exception(value exception) {
    const value *handler = caml_named_value("Printexc.handle_uncaught_exception");
    if (handler)
        caml_callback2_exn(*handler, exception, Val_false);
    else
        report(exception);
    process_exit(2);
}
