// Signals. The system's handler only takes note; the program's runs at the next safe point of a
// thread that does not block the signal.
#pragma once
#include <caml/mlvalues.h>
#include <stdbool.h>

// Sets a Sys.signal_behavior. Returns the one that it replaces, or 0 with errno set. Needs the
// world stopped.
value signals_install(int number, value behaviour);
void signals_scan_roots(void (*visit)(value *root));

// Asks again for the signals that were left waiting because a thread blocked them.
void signals_recheck(void);

// Has the runtime keep a signal for itself: `catcher` stays the system's handler, whatever the
// program installs. While the program has no handler, this thread and those that it starts block
// the signal.
void signals_reserve(int number, void (*catcher)(int number));

// Gives a reserved signal to the program's handler too, if it has one. Safe in a signal handler.
void signals_pass_on(int number);

// Has `catcher` take the signal whenever the program leaves it to the system's default.
void signals_replace_default(int number, void (*catcher)(int number));

// Blocks or unblocks the reserved signal in this thread, if the program has no handler for it.
void signals_block_reserved(bool blocked);
