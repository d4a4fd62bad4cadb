// The runtime lock, which a thread holds while it runs OCaml code or touches values.
#pragma once
#include "signals.h"

#define caml_release_runtime_system caml_enter_blocking_section
#define caml_acquire_runtime_system caml_leave_blocking_section

CAML_BEGIN_DECLARATIONS

// A thread that C started registers before it first acquires the lock, and unregisters after it
// last releases it. Each returns 1, or 0 if it did nothing.
int caml_c_thread_register(void);
int caml_c_thread_unregister(void);

CAML_END_DECLARATIONS
