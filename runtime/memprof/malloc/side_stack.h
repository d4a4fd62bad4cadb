// Stacks for the work on a sample of malloc, since a C library may call that on a coroutine's small
// stack. An unwinder can find its way from one back to the thread's own.
#pragma once

// Runs `work` on one, with signals blocked; or where it is, if none can be had.
void side_stack_run(void (*work)(void *context), void *context);

// In a forked child, whose other threads will not give theirs back.
void side_stack_reset(void);
