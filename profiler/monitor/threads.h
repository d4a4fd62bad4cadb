// Stops the threads of another process for a moment, to read their registers and stacks.
#pragma once
#include "common/base/vec.h"

#include <sys/types.h>

enum { MOST_REGISTERS = 40 };

typedef struct {
    pid_t id;
    bool is_stopped; // if not, as under a debugger, the rest is 0
    int signal;      // that it was about to be given
    uintptr_t stack_pointer, registers[MOST_REGISTERS];
} Thread;

typedef VEC(Thread) Threads;

// All but the one with the id `except`.
Threads threads_stop(Arena *arena, pid_t pid, pid_t except);
void threads_resume(const Threads *threads);

// For a thread that stopped too late, when waitpid reports it with this status.
void threads_release_late(pid_t id, int status);
