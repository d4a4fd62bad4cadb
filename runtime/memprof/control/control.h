// The program's side of `cria attach` and `cria heap` (common/trace/control.h).
#pragma once
#include "common/base/macros.h"

// Listens on the socket of CRIA_CONTROL. Every process that has the setting wants the socket, and
// takes it once nobody listens there. So it passes to the child when a daemon forks and its parent
// exits.
void control_listen(const char *pattern);

// For the service thread, without the runtime lock: a client has called, and whether there is any
// socket to look after...
void control_note_call(unsigned number);
bool control_is_active(void);

// ...and with the lock. It never waits.
void control_serve(void);

// At the end of the process.
void control_stop_census(void);
void control_remove_socket(void);

// In a forked child, at once.
void control_abandon(void);
