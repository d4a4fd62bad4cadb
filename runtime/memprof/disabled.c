// Stands in for the rest of this folder in a runtime configured with --disable-memprof.
#include "runtime/core/process.h"
#include "runtime/memprof/memprof.h"
#include <caml/fail.h>

#define REASON "this runtime cannot profile, since it was built with --disable-memprof"

static void warn_if_set(const char *name) {
    const char *text = getenv(name);
    if (text && *text)
        process_warn("%s is ignored: " REASON, name);
}

void memprof_start_from_environment(void) {
    warn_if_set("CRIA_MEMPROF");
    warn_if_set("CRIA_CONTROL");
    warn_if_set("MEMTRACE");
}

#define IGNORED value CAMLunused

value caml_memprof_start(IGNORED rate, IGNORED depth, IGNORED tracker) {
    caml_failwith("Gc.Memprof.start: " REASON);
}

value caml_memprof_stop(IGNORED unit) {
    caml_failwith("Gc.Memprof.stop: " REASON);
}

value caml_memprof_discard(IGNORED profile) {
    caml_failwith("Gc.Memprof.discard: " REASON);
}

value cria_memprof_start(IGNORED control) {
    caml_failwith("Memprof.start: " REASON);
}

value cria_memprof_start_dumps(IGNORED rate, IGNORED depth, IGNORED threshold) {
    caml_failwith("MemprofHelpers.start: " REASON);
}

value cria_trace_start(IGNORED file, IGNORED rate, IGNORED context) {
    caml_failwith("Memtrace.start_tracing: " REASON);
}

// The rest are harmless while nothing is profiled, here as in the usual runtime.

_Atomic intptr_t memprof_outside_bytes[OUTSIDE_KINDS];
bool (*memprof_outlives_block)(value custom);

void memprof_note_mapped_file(const void *start CAMLunused, size_t bytes CAMLunused) {}

void memprof_note_own_memory(size_t bytes CAMLunused) {}

value cria_memprof_stop(IGNORED unit) {
    return Val_unit;
}

value cria_trace_if_requested(IGNORED rate, IGNORED context) {
    return Val_unit;
}

value cria_trace_stop(IGNORED unit) {
    return Val_unit;
}

value cria_trace_running(IGNORED unit) {
    return Val_false;
}

value cria_trace_external_alloc(IGNORED bytes) {
    return Val_long(-1);
}

value cria_trace_external_free(IGNORED token) {
    return Val_unit;
}
