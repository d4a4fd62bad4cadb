// A latch is opened once, by C, and OCaml code waits for that. So a thread's end is announced
// whatever a signal handler or a profiling callback raises in it.
#pragma once
#include <caml/mlvalues.h>

void latch_open(value block);
