// The runtime lock, which a thread holds while it runs OCaml code or touches values.
#pragma once
#include "signals.h"

#define caml_release_runtime_system caml_enter_blocking_section
#define caml_acquire_runtime_system caml_leave_blocking_section
