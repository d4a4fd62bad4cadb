#include "runtime/core/exceptions.h"
#include "runtime/core/actions.h"
#include "runtime/core/backtrace.h"
#include "runtime/core/engine.h"
#include <caml/alloc.h>
#include <caml/printexc.h>

static _Noreturn void unwind(value exception, bool again) {
    if (!this_mutator->handler)
        caml_fatal_uncaught_exception(exception);
    if (this_mutator->backtrace_active)
        backtrace_record(exception, again);
    // Every call into OCaml has a handler, so no C frame older than the last one is left.
    caml_local_roots = this_mutator->thread->entry_roots;
    cria_engine->raise(exception);
}

// A call that a signal interrupted raises what the signal's handler does, if that raises.
void caml_raise(value exception) {
    Thread *thread = this_mutator->thread;
    if (thread->before_raise)
        thread->before_raise();
    if (actions_are_requested(1U << ACTION_SIGNALS)) {
        CAMLxparam1(exception);
        caml_raise_if_exception(actions_run_some(1U << ACTION_SIGNALS));
    }
    unwind(exception, false);
}

value caml_raise_if_exception(value outcome) {
    if (Is_exception_result(outcome))
        unwind(Extract_exception(outcome), true);
    return outcome;
}

value caml_get_value_or_raise(caml_result result) {
    if (result.is_exception)
        unwind(result.data, true);
    return result.data;
}

// Making exceptions

value caml_exception_with_arg(value constructor, value argument) {
    return caml_alloc_2(0, constructor, argument);
}

value caml_exception_with_args(value constructor, int count, value arguments[]) {
    CAMLparam1(constructor);
    CAMLxparamN(arguments, count);
    value exception = caml_alloc((mlsize_t)count + 1, 0);
    caml_initialize(&Field(exception, 0), constructor);
    for (int i = 0; i < count; i++)
        caml_initialize(&Field(exception, i + 1), arguments[i]);
    CAMLreturn(exception);
}

value caml_exception_with_string(value constructor, const char *text) {
    CAMLparam1(constructor);
    value message = caml_copy_string(text);
    CAMLreturn(caml_exception_with_arg(constructor, message));
}

value caml_exception_failure(const char *message) {
    return caml_exception_with_string((value)caml_exn_Failure, message);
}

value caml_exception_failure_value(value message) {
    return caml_exception_with_arg((value)caml_exn_Failure, message);
}

value caml_exception_invalid_argument(const char *message) {
    return caml_exception_with_string((value)caml_exn_Invalid_argument, message);
}

value caml_exception_invalid_argument_value(value message) {
    return caml_exception_with_arg((value)caml_exn_Invalid_argument, message);
}

value caml_exception_sys_error(value message) {
    return caml_exception_with_arg((value)caml_exn_Sys_error, message);
}

// The exception is static, so that a failed bound check needs to keep nothing alive.
value caml_exception_array_bound_error(void) {
    enum { LENGTH = sizeof "index out of bounds" - 1 };
    static const struct {
        header_t header;
        char text[Bsize_wsize(Wsize_bsize(LENGTH) + 1) - 1], padding;
    } message = {Caml_out_of_heap_header(Wsize_bsize(LENGTH) + 1, String_tag),
                 "index out of bounds", sizeof message.text - LENGTH};
    static const struct {
        header_t header;
        const void *fields[2];
    } exception = {Caml_out_of_heap_header(2, 0), {caml_exn_Invalid_argument, message.text}};
    return (value)exception.fields;
}

// Raising them

void caml_raise_constant(value constructor) {
    caml_raise(constructor);
}

void caml_raise_with_arg(value constructor, value argument) {
    caml_raise(caml_exception_with_arg(constructor, argument));
}

void caml_raise_with_args(value constructor, int count, value arguments[]) {
    caml_raise(caml_exception_with_args(constructor, count, arguments));
}

void caml_raise_with_string(value constructor, const char *text) {
    caml_raise(caml_exception_with_string(constructor, text));
}

void caml_failwith(const char *message) {
    caml_raise(caml_exception_failure(message));
}

void caml_failwith_value(value message) {
    caml_raise(caml_exception_failure_value(message));
}

void caml_invalid_argument(const char *message) {
    caml_raise(caml_exception_invalid_argument(message));
}

void caml_invalid_argument_value(value message) {
    caml_raise(caml_exception_invalid_argument_value(message));
}

void caml_raise_sys_error(value message) {
    caml_raise(caml_exception_sys_error(message));
}

void caml_array_bound_error(void) {
    caml_raise(caml_exception_array_bound_error());
}

// Those with no argument are made and raised alike.
#define CONSTANT_EXCEPTION(name, constructor)                                                      \
    value caml_exception_##name(void) {                                                            \
        return (value)caml_exn_##constructor;                                                      \
    }                                                                                              \
    void caml_raise_##name(void) {                                                                 \
        caml_raise(caml_exception_##name());                                                       \
    }

CONSTANT_EXCEPTION(end_of_file, End_of_file)
CONSTANT_EXCEPTION(not_found, Not_found)
CONSTANT_EXCEPTION(out_of_memory, Out_of_memory)
CONSTANT_EXCEPTION(stack_overflow, Stack_overflow)
CONSTANT_EXCEPTION(sys_blocked_io, Sys_blocked_io)
CONSTANT_EXCEPTION(zero_divide, Division_by_zero)
