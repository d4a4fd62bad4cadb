// The start of a native program.
#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/memprof/memprof.h"
#include "runtime/native/native.h"
#include <caml/printexc.h>

extern const Program cria_program;

static void run_program(Thread *thread) {
    thread_become_first(thread);
    collector_init();
    memprof_start_from_environment();
    value outcome =
        native_call(cria_program.start, Val_unit, (value[PROGRAM_APPLY_COUNT]){Val_unit});
    if (Is_exception_result(outcome))
        caml_fatal_uncaught_exception(Extract_exception(outcome));
    process_exit(0);
}

int main(int count CAMLunused, char **arguments) {
    static Thread first;
    process_init(arguments, &cria_program);
    cria_engine = &native_engine;
    thread_init(&first);
    native_engine.host(&first, run_program);
    caml_fatal_error("not enough memory for the stack");
}
