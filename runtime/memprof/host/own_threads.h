// The profiler's own threads. They block every signal, so the program's never go to them.
#pragma once
#include "common/base/macros.h"
#include <pthread.h>

// Returns 0, or the system's error.
int own_thread_start(pthread_t *thread, void *(*body)(void *unused));

// The service thread's id, or 0. It sleeps until CONTROL_SIGNAL is sent to that id.
extern _Atomic pid_t service_thread_id;

// Has the service thread look for work. Safe in a signal handler.
void service_thread_wake(void);
