// Stands in for the calls that start a thread, so that the memory of its stack has a cause.
#include "common/malloc/interposer.h"
#include "profiler/preload/channel.h"
#include "profiler/preload/modules.h"
#include "profiler/preload/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <threads.h>

static __typeof__(pthread_create) *next_pthread_create;
static __typeof__(thrd_create) *next_thrd_create;

__attribute__((constructor)) static void find_next(void) {
    next_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    next_thrd_create = dlsym(RTLD_NEXT, "thrd_create");
}

// By the time that the call returns, the thread may have freed the place of its id. What is read
// there is then the address of no stack, and `cria` ignores it.
static void note_thread(const pthread_t *id, void *caller) {
    int cause = errno;
    if (channel_is_open() && address_is_readable((uintptr_t)id))
        recorder_post_with_stack(&(Event){.kind = EVENT_THREAD, .address = (uintptr_t)*id}, caller,
                                 0);
    errno = cause;
}

INTERPOSED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                              void *(*start_routine)(void *), void *arg) {
    if (!next_pthread_create)
        find_next();
    int failure = next_pthread_create(newthread, attr, start_routine, arg);
    if (!failure)
        note_thread(newthread, CALLER);
    return failure;
}

INTERPOSED int thrd_create(thrd_t *thr, thrd_start_t func, void *arg) {
    if (!next_thrd_create)
        find_next();
    int result = next_thrd_create(thr, func, arg);
    if (result == thrd_success)
        note_thread(thr, CALLER);
    return result;
}
