// Starting and ending threads: the primitives under Thread.
#include "runtime/prims/spawn.h"
#include "runtime/core/actions.h"
#include "runtime/core/engine.h"
#include "runtime/prims/marshal/marshal.h"
#include "runtime/prims/sync.h"
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/threads.h>
#include <string.h>

Thread *spawn_new_thread(void) {
    Thread *thread = malloc(sizeof *thread);
    if (thread)
        thread_init(thread);
    return thread;
}

void spawn_free_thread(Thread *thread) {
    thread_destroy(thread);
    free(thread);
}

enum { DESCRIPTOR_ENDED = 1 }; // the field of a Thread.t

void spawn_announce_end(Thread *thread) {
    while (thread->first_birth) {
        actions_request(ACTION_SAMPLES);
        actions_run_some(1U << ACTION_SAMPLES); // Nothing is left to hear of an exception.
    }
    value descriptor = thread->values[THREAD_DESCRIPTOR];
    if (Is_some(descriptor))
        latch_open(Field(Some_val(descriptor), DESCRIPTOR_ENDED));
}

void spawn_run_work(Thread *thread) {
    thread_open_signal_stack(thread);
    thread_acquire(thread, false);
    CAMLparam0();
    CAMLlocal1(on_failure);
    value work = thread->values[THREAD_WORK];
    thread->values[THREAD_WORK] = Val_unit;
    on_failure = Field(work, 1);
    value outcome = caml_callback_exn(Field(work, 0), Val_unit);
    if (Is_exception_result(outcome))
        caml_callback_exn(on_failure, Extract_exception(outcome));
    CAMLreturn0;
}

void spawn_forget_self(Thread *thread) {
    marshal_end_thread();
    thread_close_signal_stack(thread);
    thread_forget_self();
    spawn_free_thread(thread);
}

// Needs the lock, and gives it up.
static void end_thread(Thread *thread) {
    spawn_announce_end(thread);
    thread_delist(thread);
    thread_release();
    spawn_forget_self(thread);
}

static void *thread_main(void *thread) {
    spawn_run_work(thread);
    end_thread(thread);
    return NULL;
}

int spawn_system_thread(Thread *thread, void *(*main)(void *thread)) {
    pthread_t id;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int error = pthread_create(&id, &attributes, main, thread);
    pthread_attr_destroy(&attributes);
    return error;
}

value cria_thread_start(value descriptor, value work) {
    Thread *thread = spawn_new_thread();
    if (!thread)
        caml_raise_out_of_memory();
    thread->values[THREAD_DESCRIPTOR] = descriptor;
    thread->values[THREAD_WORK] = work;
    thread_share_lock();
    int error = spawn_system_thread(thread, thread_main);
    if (error) {
        spawn_free_thread(thread);
        caml_raise_sys_error(caml_alloc_sprintf("Thread.create: %s", strerror(error)));
    }
    thread_enlist(thread);
    return Val_unit;
}

// The Thread module calls this as it starts, so that C's threads find the lock in use.
value cria_thread_initialise(value unit CAMLunused) {
    thread_share_lock();
    return Val_unit;
}

// An option, for the Thread module to fill.
value cria_thread_descriptor(value unit CAMLunused) {
    return this_mutator->thread->values[THREAD_DESCRIPTOR];
}

value cria_thread_set_descriptor(value descriptor) {
    this_mutator->thread->values[THREAD_DESCRIPTOR] = descriptor;
    return Val_unit;
}

value caml_thread_yield(value unit CAMLunused) {
    thread_yield();
    caml_process_pending_actions();
    return Val_unit;
}

int caml_c_thread_register(void) {
    if (!thread_lock_is_shared())
        caml_fatal_error("caml_c_thread_register needs a program that uses the Thread module");
    Thread *thread = thread_self() ? NULL : spawn_new_thread();
    if (!thread)
        return 0;
    thread_open_signal_stack(thread);
    thread_acquire(thread, false);
    thread_enlist(thread);
    thread_release();
    return 1;
}

int caml_c_thread_unregister(void) {
    Thread *thread = thread_self();
    if (!thread)
        return 0;
    thread_acquire(thread, false);
    end_thread(thread);
    return 1;
}
