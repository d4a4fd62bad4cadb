#include "runtime/memprof/host/own_threads.h"
#include "common/trace/control.h"
#include <caml/misc.h>
#include <link.h>
#include <signal.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10 };

_Atomic pid_t service_thread_id;

static int add_thread_locals(struct dl_phdr_info *module, size_t size CAMLunused, void *total) {
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[i].p_memsz;
    return 0;
}

int own_thread_start(pthread_t *thread, void *(*body)(void *unused)) {
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    // The C library takes the program's thread-local variables out of the stack.
    // They are measured once, since a fork may leave the loader's lock held.
    static size_t bytes;
    if (bytes == 0) {
        bytes = STACK_BYTES;
        dl_iterate_phdr(add_thread_locals, &bytes);
    }
    pthread_attr_setstacksize(&attributes, bytes);
    int error = pthread_create(thread, &attributes, body, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

void service_thread_wake(void) {
    pid_t id = service_thread_id;
    if (id != 0)
        tgkill(getpid(), id, CONTROL_SIGNAL);
}
