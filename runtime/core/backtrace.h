// Backtraces. An entry of a raw backtrace, and a slot of one, is a site number as an OCaml integer.
#pragma once
#include "common/base/macros.h"
#include <caml/mlvalues.h>
#include <stdio.h>

// Notes the frames that a raise is about to leave. Raising the same exception `again` adds to them.
void backtrace_record(value exception, bool again);

// Prints the running thread's, as Printexc.print_backtrace does.
void backtrace_print(FILE *out);

// A Printexc.raw_backtrace. The sites run innermost first, and must not change while it allocates.
value backtrace_of_sites(const uint32_t *sites, size_t count);
