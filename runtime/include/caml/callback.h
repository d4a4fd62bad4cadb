// Calling OCaml from C. The plain forms let an exception through; see mlvalues.h for the others.
#pragma once
#include "memory.h"
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

value caml_callback(value function, value a);
value caml_callback2(value function, value a, value b);
value caml_callback3(value function, value a, value b, value c);
value caml_callbackN(value function, int count, value arguments[]);

value caml_callback_exn(value function, value a);
value caml_callback2_exn(value function, value a, value b);
value caml_callback3_exn(value function, value a, value b, value c);
value caml_callbackN_exn(value function, int count, value arguments[]);

#define caml_callback_res(...) caml_result_of_outcome(caml_callback_exn(__VA_ARGS__))
#define caml_callback2_res(...) caml_result_of_outcome(caml_callback2_exn(__VA_ARGS__))
#define caml_callback3_res(...) caml_result_of_outcome(caml_callback3_exn(__VA_ARGS__))
#define caml_callbackN_res(...) caml_result_of_outcome(caml_callbackN_exn(__VA_ARGS__))

// What Callback.register last gave this name, or NULL. The pointer stays valid.
const value *caml_named_value(const char *name);

// Only in a shared library made with -output-complete-obj. The first three run its modules; the
// last runs their at_exit functions.
void caml_startup(char **arguments);
value caml_startup_exn(char **arguments);
void caml_main(char **arguments);
void caml_shutdown(void);

CAML_END_DECLARATIONS
