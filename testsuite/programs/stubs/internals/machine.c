// An interpreter in C, such as Coq's: it has a stack of its own, and makes closures by hand, with
// others inside them.
#define CAML_INTERNALS
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/roots.h>

enum { FUNCTIONS = 3, WORDS_EACH = 3, FIRST_VALUE = FUNCTIONS * WORDS_EACH - 1 };

static value saved = Val_unit;
static scan_roots_hook earlier_hook;

// It lies in no block, so a collector that follows a pointer to it goes astray.
static opcode_t code[] = {-2, -2, -2, -2, 10, 11, 12};

static void scan(scanning_action action, scanning_action_flags flags, void *data,
                 caml_domain_state *state) {
    action(data, saved, &saved);
    if (earlier_hook)
        earlier_hook(action, flags, data, state);
}

value machine_start(value unit) {
    earlier_hook = caml_scan_roots_hook;
    caml_scan_roots_hook = scan;
    return unit;
}

#define ENTER_GC(state, fields)                                                                    \
    do {                                                                                           \
        saved = captured;                                                                          \
        Alloc_small_enter_GC(state, fields);                                                       \
        captured = saved;                                                                          \
    } while (0)

value machine_closure(value index, value captured) {
    value group;
    Alloc_small(group, FIRST_VALUE + 1, Closure_tag, ENTER_GC);
    for (int i = 0; i < FUNCTIONS; i++) {
        value inner = (value)&Field(group, i * WORDS_EACH);
        if (i > 0)
            Field(inner, -1) = (value)Make_header(i * WORDS_EACH, Infix_tag, 0);
        Code_val(inner) = &code[4 + i];
        Field(inner, 1) = Val_int(FIRST_VALUE - i * WORDS_EACH);
    }
    Field(group, FIRST_VALUE) = captured;
    return (value)&Field(group, Int_val(index) * WORDS_EACH);
}

value machine_code(value closure) {
    return Val_int(*Code_val(closure));
}

value machine_captured(value closure) {
    return Field(closure, Int_val(Field(closure, 1)));
}
