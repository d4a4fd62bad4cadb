// Leak or cache: writes to the trace what holds each live sample, or that nothing does.
#pragma once
#include "profiler/monitor/session.h"

// As the process is about to end. One thread waits for this, with its registers saved above a stack
// pointer. The others are stopped meanwhile.
void leaks_find(Session *session, pid_t waiting, uintptr_t stack_pointer);

// Says why that was not done, if enough is live for it to matter.
void leaks_note_unscanned(Session *session, const char *reason);
