// The service thread, which does what must happen even while the program blocks or spins: it
// flushes the trace twice a second, and answers SIGUSR1 and the control socket. It works under the
// runtime lock.
#pragma once
#include "common/base/macros.h"

// Starts it, unless it is running. A forked child starts its own at its next safe point.
void service_start(void);

// Starts it too. From now on SIGUSR1 goes to it, and interrupts no system call of the program's.
void service_await_dump_signal(void);
