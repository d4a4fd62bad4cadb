// Signals. The system's handler only takes note; the program's runs at the next safe point of a
// thread that does not block the signal.
#pragma once
#include <caml/mlvalues.h>
#include <stdbool.h>

// Sets a Sys.signal_behavior. Returns the one that it replaces, or 0 with errno set.
value signals_install(int number, value behaviour);
void signals_scan_roots(void (*visit)(value *root));

// Asks again for the signals that were left waiting because a thread blocked them.
void signals_recheck(void);

// Has the runtime keep a signal for itself: `catcher` stays the system's handler, whatever the
// program installs, and threads started from now on block the signal, as does this one.
void signals_reserve(int number, void (*catcher)(int number));

// Gives a reserved signal to the program's handler too, if it has one. Needs the runtime lock.
void signals_pass_on(int number);

// Blocks or unblocks the reserved signal, if there is one, in this thread.
void signals_block_reserved(bool blocked);
