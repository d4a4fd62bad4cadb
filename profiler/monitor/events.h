// What each event of a process (preload/protocol.h) does to its session.
#pragma once
#include "profiler/monitor/session.h"

// `extra` is what follows the event, and then a zero. An answer goes in the channel.
void events_take(Session *session, const Event *event, const void *extra, Channel *channel);
