// The keeper: a thread with a table of file descriptors of its own, which opens, reads and writes
// all the profiler's files. The program cannot close those descriptors, use them up, be given their
// numbers, or pass them to a child. It starts when it is first needed, and never takes the runtime
// lock. Standard error is not in its table, so a task must not warn.
#pragma once
#include <stdbool.h>

// Runs the task on the keeper's thread, waits for it, and brings back its errno. If there can be no
// such thread, the task runs on the caller's.
void keeper_run(void (*task)(void *argument), void *argument);

// The same, but it does not wait. Tasks run in order, and keeper_settle waits for the last.
void keeper_post(void (*task)(void *argument), void *argument);
void keeper_settle(void);

// Ends the thread for a while, and starts another that has the same descriptors. No other thread
// may use the keeper meanwhile. False if the thread could not be ended.
bool keeper_step_aside(void);
void keeper_come_back(void);

// In a forked child, which has neither the thread nor its descriptors.
void keeper_forget(void);
