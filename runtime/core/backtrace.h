// Backtraces. An entry of a raw backtrace, and a slot of one, is a site number as an OCaml integer.
#pragma once
#include "runtime/core/program.h"
#include "runtime/core/thread.h"
#include <stdio.h>

enum { MAX_BACKTRACE = 1024 };

static inline const Site *site_numbered(uint32_t number) {
    return program_site(number);
}

static inline const char *site_file_name(const Site *site) {
    return program_text(cria_process.program->files[site->file].name);
}

// The next frame of the same entry, or 0. That of a recursive call starts an entry of its own.
static inline uint32_t site_inlined_into(uint32_t number) {
    uint32_t caller = site_numbered(number)->caller;
    return caller && site_numbered(caller)->function != site_numbered(number)->function ? caller
                                                                                        : 0;
}

// Notes the frames that a raise is about to leave. Raising the same exception `again` adds to them.
void backtrace_record(value exception, bool again);

// Prints the running thread's, as Printexc.print_backtrace does.
void backtrace_print(FILE *out);

// Turns the sites of frames, from `first` on, into entries, of which it keeps `limit` in all. Each
// call of a function that was inlined into itself gets one, as it has in OCaml.
void backtrace_make_entries(Sites *sites, size_t first, size_t limit);
