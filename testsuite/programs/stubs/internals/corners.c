#define CAML_INTERNALS
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/gc_ctrl.h>
#include <caml/io.h>
#include <caml/memory.h>
#include <caml/minor_gc.h>
#include <caml/threads.h>
#include <string.h>
#include <sys/socket.h>

value corners_lock_states(value unit CAMLunused) {
    int held = Caml_state_opt != NULL;
    caml_release_runtime_system();
    int released = Caml_state_opt == NULL;
    caml_acquire_runtime_system();
    return Val_bool(held && released);
}

value corners_exception(value which) {
    return Int_val(which) == 0   ? caml_exception_failure("made")
           : Int_val(which) == 1 ? caml_exception_not_found()
                                 : caml_exception_array_bound_error();
}

// The callback moves the array while its result is being stored.
value corners_tabulate(value function) {
    CAMLparam1(function);
    CAMLlocal1(numbers);
    numbers = caml_alloc_float_array(2);
    for (int i = 0; i < 2; i++)
        Store_double_field(numbers, i, Double_val(caml_callback(function, Val_int(i))));
    CAMLreturn(numbers);
}

value corners_swap_field(value block, value expected, value content) {
    return Val_bool(caml_atomic_cas_field(block, 1, expected, content));
}

value corners_minor_words(value unit CAMLunused) {
    return Val_long(caml_stat_minor_words + (uintnat)(caml_young_end - caml_young_ptr));
}

value corners_put(value boxed, value text) {
    struct channel *channel = Channel(boxed);
    mlsize_t length = caml_string_length(text);
    Lock(channel);
    int has_room = length <= (mlsize_t)(channel->end - channel->curr);
    if (has_room) {
        memcpy(channel->curr, String_val(text), length);
        channel->curr += length;
    }
    Unlock(channel);
    return Val_bool(has_room);
}

// No header declares these, yet libraries use them for the options that Unix lacks.
value caml_unix_getsockopt_aux(const char *call, int kind, int level, int name, value fd);
value caml_unix_setsockopt_aux(const char *call, int kind, int level, int name, value fd,
                               value setting);

value corners_pass_credentials(value socket, value setting) {
    caml_unix_setsockopt_aux("set", 0, SOL_SOCKET, SO_PASSCRED, socket, setting);
    return caml_unix_getsockopt_aux("get", 0, SOL_SOCKET, SO_PASSCRED, socket);
}
