// The primitives of Sys.signal and Thread.wait_signal.
#include "runtime/core/signals.h"

#include "runtime/core/world.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

value caml_install_signal_handler(value signal, value behaviour) {
    int number = caml_convert_signal_number(Int_val(signal));
    if (number <= 0 || number >= NSIG)
        caml_invalid_argument("Sys.signal: unavailable signal");
    CAMLparam1(behaviour);
    world_stop();
    value previous = signals_install(number, behaviour);
    int cause = errno;
    world_resume();
    CAMLdrop;
    if (!previous)
        caml_raise_sys_error(caml_copy_string(strerror(cause)));
    return caml_process_pending_actions_with_root(previous);
}

value caml_wait_signal(value signals) {
    sigset_t awaited;
    sigemptyset(&awaited);
    for (; signals != Val_emptylist; signals = Field(signals, 1))
        sigaddset(&awaited, caml_convert_signal_number(Int_val(Field(signals, 0))));
    int number = 0;
    caml_enter_blocking_section();
    sigwait(&awaited, &number);
    caml_leave_blocking_section();
    return Val_int(caml_rev_convert_signal_number(number));
}
