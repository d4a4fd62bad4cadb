// The start of a program, native or bytecode.
#include "common/trace/marker.h"
#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/memprof/memprof.h"
#include "runtime/stack/entry.h"
#include <caml/printexc.h>

TRACE_MARK_EXECUTABLE();

static value run_program(Thread *thread) {
    thread_become_first(thread);
    collector_init();
    memprof_start_from_environment();
    value arguments[PROGRAM_APPLY_COUNT] = {Val_unit};
    return native_enter(cria_process.program->start, Val_unit, arguments);
}

value native_run(char **arguments, const Program *program) {
    static Thread first;
    process_init(arguments, program);
    cria_engine = &native_engine;
    thread_init(&first);
    if (!native_engine.prepare_domain(&first_domain))
        caml_fatal_error("not enough memory for the stack");
    return run_program(&first);
}

void native_start(char **arguments, const Program *program) {
    value outcome = native_run(arguments, program);
    if (Is_exception_result(outcome))
        caml_fatal_uncaught_exception(Extract_exception(outcome));
    process_exit(0);
}
