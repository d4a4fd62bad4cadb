#include "profiler/monitor/threads.h"

#include "profiler/monitor/procfs.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined __x86_64__
enum { STACK_POINTER = offsetof(struct user_regs_struct, rsp) / sizeof(uintptr_t) };
#elif defined __aarch64__
enum { STACK_POINTER = offsetof(struct user_regs_struct, sp) / sizeof(uintptr_t) };
#else
enum { STACK_POINTER = 13 };
#endif

enum { NAP_MICROSECONDS = 200, MOST_NAPS = 10000, EVENT_SHIFT = 8 };

// A stop of ptrace's own making has an event above the signal's number.
static int pending_signal(int stop) {
    return stop >> EVENT_SHIFT ? 0 : stop;
}

// A stop makes a few calls, such as epoll_wait, fail with EINTR. The kernel restarts a call that
// has this other result, unless a handler runs first.
static void undo_interruption(const Thread *thread) {
#ifdef __x86_64__
    enum { RESTART_UNLESS_HANDLED = 514 };
    struct user_regs_struct registers;
    memcpy(&registers, thread->registers, sizeof registers);
    if ((long)registers.orig_rax < 0 || registers.orig_rax == SYS_close ||
        (long)registers.rax != -EINTR)
        return;
    registers.rax = (unsigned long)-RESTART_UNLESS_HANDLED;
    ptrace(PTRACE_SETREGS, thread->id, NULL, &registers);
#else
    (void)thread;
#endif
}

// An exit is left for whoever waits for the process.
static void await_stop(Thread *thread, int *naps) {
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)thread->id, &info,
                  WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           !info.si_pid && ++*naps < MOST_NAPS)
        usleep(NAP_MICROSECONDS);
    struct iovec registers = {thread->registers, sizeof thread->registers};
    thread->is_stopped = info.si_pid && info.si_code == CLD_TRAPPED &&
                         ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &registers) == 0;
    thread->signal = thread->is_stopped ? pending_signal(info.si_status) : 0;
    thread->stack_pointer = thread->registers[STACK_POINTER];
    if (thread->is_stopped)
        undo_interruption(thread);
}

Threads threads_stop(Arena *arena, pid_t pid, pid_t except) {
    Threads threads = {0};
    ThreadIds ids = procfs_threads(arena, pid);
    VEC_EACH (id, &ids) {
        if (*id == except)
            continue;
        bool is_stopping = ptrace(PTRACE_SEIZE, *id, NULL, NULL) == 0 &&
                           ptrace(PTRACE_INTERRUPT, *id, NULL, NULL) == 0;
        VEC_PUSH(arena, &threads, (Thread){*id, is_stopping});
    }
    int naps = 0;
    VEC_EACH (thread, &threads)
        if (thread->is_stopped)
            await_stop(thread, &naps);
    return threads;
}

void threads_resume(const Threads *threads) {
    VEC_EACH (thread, threads)
        if (thread->is_stopped)
            ptrace(PTRACE_DETACH, thread->id, NULL, (void *)(intptr_t)thread->signal);
}

void threads_release_late(pid_t id, int status) {
    ptrace(PTRACE_DETACH, id, NULL, (void *)(intptr_t)pending_signal(status >> EVENT_SHIFT));
}
