// This process's end of its channel to `cria` (protocol.h). Posting takes no lock.
#pragma once
#include "profiler/preload/protocol.h"

// Maps the board, or returns NULL. It stays mapped, in children too.
Board *channel_open_board(const char *path);

// Takes a channel. A child of fork must first drop its parent's.
bool channel_claim(void);
void channel_drop(void);

// False if there is no channel, if it is the parent's, or if `cria` has gone.
bool channel_is_open(void);

// These fill in the time. They wait while the ring is full; the second also until
// `cria` has dealt with the event. Both return false if `cria` has gone.
bool channel_post(Event *event, const void *extra, size_t extra_bytes);
bool channel_ask(Event *event, const void *extra, size_t extra_bytes);

// Where `cria` leaves an answer.
const Channel *channel_answers(void);
