// Backtraces. An entry of a raw backtrace, and a slot of one, is a site number as an OCaml integer.
#pragma once
#include "runtime/core/thread.h"
#include <stdio.h>

// Notes the frames that a raise is about to leave. Raising the same exception `again` adds to them.
void backtrace_record(value exception, bool again);

// Prints the running thread's, as Printexc.print_backtrace does.
void backtrace_print(FILE *out);

// Turns the sites of frames, from `first` on, into entries, of which it keeps `limit` in all. Each
// call of a function that was inlined into itself gets one, as it has in OCaml.
void backtrace_make_entries(Sites *sites, size_t first, size_t limit);

// A Printexc.raw_backtrace. The entries run innermost first, and must not change while it
// allocates.
value backtrace_of_sites(const uint32_t *sites, size_t count);
