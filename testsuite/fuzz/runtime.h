// For the harnesses that need the runtime, but no OCaml code.
#pragma once
#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/stack/entry.h"

static inline void fuzz_start_runtime(const Engine *engine) {
    static Program program;
    static Thread thread;
    static char *arguments[] = {"harness", NULL};
    process_init(arguments, &program);
    cria_engine = engine;
    thread_init(&thread);
    ASSERT(engine->prepare_domain(&first_domain));
    thread_become_first(&thread);
    collector_init();
}
