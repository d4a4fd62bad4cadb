// A thread's stack is one mapping, reserved whole and touched as it is used. From the bottom: a
// guard, room for C, room for OCaml frames that make no check, and then the stack limit.
#include "common/abi/mutator.h"
#include "runtime/core/process.h"
#include "runtime/stack/stack.h"
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    GUARD_BYTES = 64 << 10, // also a multiple of every page size
    C_ROOM_BYTES = 1 << 20,
    BELOW_LIMIT_BYTES = GUARD_BYTES + C_ROOM_BYTES + STACK_UNCHECKED_BYTES,
    LEAST_BYTES = 256 << 10,
    // Later threads get less where address space is short.
    SCARCE_THREAD_BYTES = 8 << 20,
};

bool native_stack_is_apart;

static size_t setting_bytes(void) {
    return Bsize_wsize(MIN(cria_process.settings.stack_words, SIZE_MAX / 4 / sizeof(value)));
}

static size_t wanted_bytes(void) {
    size_t bytes = MAX(setting_bytes(), LEAST_BYTES);
    struct rlimit space;
    bool limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    if (limited)
        bytes = (size_t)MIN(bytes, space.rlim_cur / 4);
    if (thread_list && (limited || sizeof(value) == 4))
        bytes = MIN(bytes, SCARCE_THREAD_BYTES);
    return bytes;
}

static bool map_stack(NativeStack *stack) {
    for (size_t bytes = wanted_bytes(); bytes >= LEAST_BYTES; bytes /= 2) {
        size_t total = bytes / GUARD_BYTES * GUARD_BYTES + BELOW_LIMIT_BYTES;
        stack->low = mmap(NULL, total, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stack->low == MAP_FAILED)
            continue;
        stack->high = stack->low + total;
        stack->lowest_limit = stack->low + BELOW_LIMIT_BYTES;
        mprotect(stack->low, GUARD_BYTES, PROT_NONE);
        return true;
    }
    return false;
}

void stack_limit(Thread *thread) {
    const NativeStack *stack = thread->stack;
    size_t room = (size_t)(stack->high - stack->lowest_limit);
    thread->stack_limit = (uintptr_t)stack->high - MIN(room, setting_bytes());
}

// A foreign stack may be small, and then C keeps half of it.
static bool find_foreign_stack(NativeStack *stack) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    void *low;
    size_t bytes;
    pthread_attr_getstack(&attributes, &low, &bytes);
    pthread_attr_destroy(&attributes);
    *stack = (NativeStack){.low = low, .high = (char *)low + bytes, .foreign = true};
    stack->lowest_limit = stack->low + MIN(bytes / 2, BELOW_LIMIT_BYTES);
    return true;
}

bool stack_create(Thread *thread, bool foreign) {
    NativeStack *stack = calloc(1, sizeof *stack);
    if (!stack ||
        !(foreign && !native_stack_is_apart ? find_foreign_stack(stack) : map_stack(stack))) {
        free(stack);
        return false;
    }
    TABLE_PUSH(stack->notes, (MarkNote){0});
    thread->stack = stack;
    thread->mark_top = stack->notes.items;
    stack_limit(thread);
    return true;
}

void stack_destroy(Thread *thread) {
    NativeStack *stack = thread->stack;
    if (!stack->foreign)
        munmap(stack->low, (size_t)(stack->high - stack->low));
    TABLE_FREE(stack->notes);
    free(stack);
}

void stack_host(Thread *thread, void (*body)(Thread *thread)) {
    engine_switch_stack(thread, body, ((NativeStack *)thread->stack)->high);
}

// A thread in a blocking section may be running C under its youngest frame, so it is left alone.
void stack_trim(Thread *thread) {
    const NativeStack *stack = thread->stack;
    if (thread != this_mutator->thread || stack->foreign)
        return;
    const void *youngest =
        native_stack_is_apart ? this_mutator->exit_stack : __builtin_frame_address(0);
    uintptr_t end = ((uintptr_t)youngest / GUARD_BYTES - 1) * GUARD_BYTES;
    if (youngest && end > (uintptr_t)stack->low)
        madvise(stack->low, end - (uintptr_t)stack->low, MADV_DONTNEED);
}
