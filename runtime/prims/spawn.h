// What threads and domains have in common: a system thread that does some work, and ends.
#pragma once
#include "runtime/core/thread.h"

// A thread of the caller's domain, or NULL if there is no memory.
Thread *spawn_new_thread(void);
void spawn_free_thread(Thread *thread);

// Runs `main` on a new system thread. Returns 0, or the number of an error.
int spawn_system_thread(Thread *thread, void *(*main)(void *thread));

// Takes the lock, and calls the first function of the thread's THREAD_WORK, and if that raises, the
// second.
void spawn_run_work(Thread *thread);

// Runs the profiling callbacks that only this thread may, and lets others join it.
void spawn_announce_end(Thread *thread);

// Once the thread is delisted and has released the lock.
void spawn_forget_self(Thread *thread);
