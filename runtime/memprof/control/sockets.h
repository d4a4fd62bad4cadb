// The sockets by which clients reach the program (common/trace/control.h). All but sockets_abandon
// are for tasks of the keeper (host/keeper.h), and none waits.
#pragma once
#include "runtime/memprof/host/own_files.h"

// Listens at the path, unless another process does. Returns 0, or the system's error: EADDRINUSE
// for another's socket, and EEXIST for a file that is no socket.
int sockets_listen(const char *path);
bool sockets_are_listening(void);
void sockets_stop_listening(void);

// These give no descriptor if there is no client.
Descriptor sockets_accept(void);
Descriptor sockets_answer_call(unsigned number);

// Reads a message as recv does, into CONTROL_MAX_MESSAGE bytes, with the file that came with it.
// The service thread is woken when there is more.
ssize_t sockets_receive(const Descriptor *peer, char *text, Descriptor *file);

void sockets_send(const Descriptor *peer, const char *text);

// In a forked child, at once.
void sockets_abandon(void);
