// The control socket, through which `cria attach` traces a running program
// (common/trace/control.h).
//
// Every process that has the setting wants the socket, and takes it once nobody listens there. So
// it passes to the child when a daemon forks and its parent exits.
#pragma once
#include "common/base/macros.h"
#include <poll.h>

enum { CONTROL_SOCKET_COUNT = 2 };

void control_start(const char *pattern);

// For the service thread, which calls these two without the runtime lock...
void control_list_sockets(struct pollfd sockets[CONTROL_SOCKET_COUNT]);
bool control_needs_upkeep(void);

// ...and this with it. It never waits.
void control_serve(void);

// In a forked child.
void control_abandon(void);

// At the end of the process.
void control_remove_socket(void);
