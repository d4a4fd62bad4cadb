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

// Notes the frames that a raise is about to leave. Raising the same exception `again` adds to them.
void backtrace_record(value exception, bool again);

// The running thread's backtrace. Few are ever read, so its frames become entries only now.
const Sites *backtrace_entries(void);

// Prints the running thread's, as Printexc.print_backtrace does.
void backtrace_print(FILE *out);

// Turns the sites of frames, from `first` on, into entries, of which it keeps `limit` in all. Each
// call that was inlined gets one, so they do not depend on the optimiser.
void backtrace_make_entries(Sites *sites, size_t first, size_t limit);
// Likewise, but for tail calls: those have no entry in OCaml.
void backtrace_make_written_entries(Sites *sites, size_t first, size_t limit);

// How many frames to list for that many written entries. Tail calls keep at most every other one.
static inline size_t backtrace_frames_for(size_t entries) {
    return 2 * entries;
}
