// Leak or cache: writes to the trace what holds each live sample, or that nothing does.
#pragma once
#include "profiler/monitor/session.h"

// The thread that posted the EVENT_EXIT waits for this, and the others are stopped meanwhile.
void leaks_find(Session *session, const Event *event);

// Says why that was not done, if enough is live for it to matter.
void leaks_note_unscanned(Session *session, const char *reason);
