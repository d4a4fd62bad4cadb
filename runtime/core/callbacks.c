// Calls from C to OCaml, and the values that OCaml registers by name for them.
#include "common/abi/program.h"
#include "runtime/core/engine.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/world.h"
#include <caml/callback.h>
#include <caml/fail.h>
#include <string.h>

static value apply(value function, int count, const value *arguments) {
    Thread *thread = this_mutator->thread;
    if (!thread_may_enter(thread))
        return Make_exception_result((value)caml_exn_Stack_overflow);
    struct caml_root_group *outer_roots = thread->entry_roots;
    thread->entry_roots = caml_local_roots;
    value outcome = cria_engine->apply(function, count, arguments);
    thread->entry_roots = outer_roots;
    return outcome;
}

value caml_callback_exn(value function, value a) {
    return apply(function, 1, (value[PROGRAM_APPLY_COUNT]){a});
}

value caml_callback2_exn(value function, value a, value b) {
    return apply(function, 2, (value[PROGRAM_APPLY_COUNT]){a, b});
}

value caml_callback3_exn(value function, value a, value b, value c) {
    return apply(function, 3, (value[PROGRAM_APPLY_COUNT]){a, b, c});
}

value caml_callbackN_exn(value function, int count, value arguments[]) {
    CAMLparamN(arguments, count);
    value outcome = function;
    for (int done = 0; done < count && !Is_exception_result(outcome); done += PROGRAM_APPLY_COUNT) {
        value next[PROGRAM_APPLY_COUNT] = {0};
        int taken = MIN(count - done, PROGRAM_APPLY_COUNT);
        memcpy(next, arguments + done, Bsize_wsize((size_t)taken));
        outcome = apply(outcome, taken, next);
    }
    CAMLreturn(outcome);
}

// As in OCaml, the backtrace starts again at the call to C.
static value raise_afresh(value outcome) {
    if (Is_exception_result(outcome))
        caml_raise(Extract_exception(outcome));
    return outcome;
}

value caml_callback(value function, value a) {
    return raise_afresh(caml_callback_exn(function, a));
}

value caml_callback2(value function, value a, value b) {
    return raise_afresh(caml_callback2_exn(function, a, b));
}

value caml_callback3(value function, value a, value b, value c) {
    return raise_afresh(caml_callback3_exn(function, a, b, c));
}

value caml_callbackN(value function, int count, value arguments[]) {
    return raise_afresh(caml_callbackN_exn(function, count, arguments));
}

typedef struct NamedValue {
    struct NamedValue *next;
    value content;
    char name[];
} NamedValue;

static NamedValue *named_values;

static NamedValue *find_named(const char *name) {
    NamedValue *named = named_values;
    while (named && strcmp(named->name, name) != 0)
        named = named->next;
    return named;
}

const value *caml_named_value(const char *name) {
    world_lock();
    NamedValue *named = find_named(name);
    world_unlock();
    return named ? &named->content : NULL;
}

value caml_register_named_value(value name, value content) {
    world_lock();
    NamedValue *named = find_named(String_val(name));
    if (!named) {
        size_t bytes = strlen(String_val(name)) + 1;
        named = table_zeroed(1, sizeof *named + bytes);
        *named = (NamedValue){.next = named_values, .content = Val_unit};
        memcpy(named->name, String_val(name), bytes);
        named_values = named;
        caml_register_generational_global_root(&named->content);
    }
    caml_modify_generational_global_root(&named->content, content);
    world_unlock();
    return Val_unit;
}
