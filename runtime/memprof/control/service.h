// The service thread, which does what must happen even while the program blocks or spins: it
// flushes the trace, and answers SIGUSR1, `cria attach` and `cria heap`. Every program has one.
// Until something is asked of it, it sleeps, and has no file, timer or signal handler.
#pragma once
#include "common/base/macros.h"

// A forked child starts its own at its next safe point.
void service_start(void);

// Tells it that a trace, dumps or a socket now need it. Warns if it could not be started.
void service_engage(void);

// From now on SIGUSR1 asks for a dump. It interrupts no system call, unless the program has a
// handler for it.
void service_await_dump_signal(void);
