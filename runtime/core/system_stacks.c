// A thread's stacks that are not OCaml's: its own, on which C runs, and one for signals.
#include "runtime/core/thread.h"
#include <signal.h>
#include <sys/mman.h>

enum {
    SIGNAL_STACK_BYTES = 128 << 10, // a multiple of every page size
    SHALLOW_ENTRIES = 16,
    C_ROOM_BYTES = 128 << 10, // what the C code under the last entry may still use
};

// OCaml's stacks are too small for the kernel's frames. A thread that has a stack for signals
// already keeps it.
void thread_open_signal_stack(Thread *thread) {
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && !(current.ss_flags & SS_DISABLE))
        return;
    void *memory = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        caml_fatal_error("not enough memory for a thread's signal stack");
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    thread->signal_stack = memory;
}

void thread_close_signal_stack(Thread *thread) {
    if (!thread->signal_stack)
        return;
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == thread->signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(thread->signal_stack, SIGNAL_STACK_BYTES);
    thread->signal_stack = NULL;
}

// For the first thread this reads a file, which is why it waits until it is needed.
static uintptr_t find_c_stack_limit(void) {
    pthread_attr_t attributes;
    void *low;
    size_t bytes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return 1;
    pthread_attr_getstack(&attributes, &low, &bytes);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)low + MIN(bytes / 4, (size_t)C_ROOM_BYTES);
}

// C code may have moved to a stack of its own making, of which nothing is known.
bool thread_may_enter(Thread *thread) {
    if (thread->entry_count < SHALLOW_ENTRIES)
        return true;
    if (!thread->c_stack_limit)
        thread->c_stack_limit = find_c_stack_limit();
    return thread->c_stack_limit - (uintptr_t)__builtin_frame_address(0) > C_ROOM_BYTES;
}
