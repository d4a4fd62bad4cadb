// Marshalled data, from memory and from a channel. The debug runtime then checks the heap.
#include "runtime/prims/channel.h"
#include "testsuite/fuzz/fuzz.h"
#include "testsuite/fuzz/runtime.h"
#include <caml/intext.h>

#include <fcntl.h>
#include <setjmp.h>

value caml_input_value(value channel);
value caml_ml_open_descriptor_in(value descriptor);
value caml_ml_close_channel(value channel);

static jmp_buf handler;
static value result = Val_unit, channel = Val_unit;

__attribute__((noreturn)) static void raise_to_handler(value exception) {
    result = exception;
    longjmp(handler, 1);
}

static void start(void) {
    static Engine engine;
    engine = native_engine;
    engine.raise = raise_to_handler;
    fuzz_start_runtime(&engine);
    this_mutator->handler = handler;
    caml_register_global_root(&result);
    caml_register_global_root(&channel);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!cria_engine)
        start();
    if (!setjmp(handler))
        result = caml_input_value_from_block((const char *)data, (intnat)size);
    channel = caml_ml_open_descriptor_in(Val_int(open(fuzz_input_file(data, size), O_RDONLY)));
    if (!setjmp(handler))
        result = caml_input_value(channel);
    caml_ml_close_channel(channel);
    collector_collect_all();
    return 0;
}
