// The start and end of a program that is a shared library, whose `main` is someone else's.
//
// The library asks to be loaded where the VM of an executable lies, since an operand holds only a
// low address. The dynamic loader obliges if that room is free.
#include "runtime/core/process.h"
#include "runtime/stack/entry.h"
#include "runtime/vm/load.h"
#include <caml/callback.h>
#include <caml/printexc.h>

#include <dlfcn.h>
#include <fcntl.h>

static unsigned open_startups;
static bool has_ended;

value caml_startup_exn(char **arguments) {
    if (has_ended)
        caml_fatal_error("caml_startup was called after caml_shutdown");
    if (open_startups++ > 0)
        return Val_unit;
    Dl_info self;
    if (!dladdr(&open_startups, &self) || (uintptr_t)&open_startups > INT32_MAX)
        caml_fatal_error("a library made by Cria was not loaded at its own address; "
                         "a process can hold only one");
    return native_run(arguments,
                      vm_load(open(self.dli_fname, O_RDONLY | O_CLOEXEC), self.dli_fname));
}

void caml_startup(char **arguments) {
    value outcome = caml_startup_exn(arguments);
    if (Is_exception_result(outcome))
        caml_fatal_uncaught_exception(Extract_exception(outcome));
}

void caml_main(char **arguments) {
    caml_startup(arguments);
}

void caml_shutdown(void) {
    if (open_startups == 0)
        caml_fatal_error("caml_shutdown was called without caml_startup");
    if (--open_startups > 0)
        return;
    const value *at_exit = caml_named_value("Pervasives.do_at_exit");
    if (at_exit)
        caml_callback_exn(*at_exit, Val_unit);
    process_before_exec(true); // the runtime is left for good, so a trace must end here too
    has_ended = true;
}
