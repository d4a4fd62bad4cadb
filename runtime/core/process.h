// The life of the process: its arguments and settings, and how it ends or is replaced.
#pragma once
#include "common/abi/program.h"
#include <caml/mlvalues.h>

// What OCAMLRUNPARAM sets.
typedef struct {
    bool backtraces;       // b
    uintnat minor_words;   // s; 0 lets the collector choose
    uintnat overhead;      // o: garbage allowed, as a percentage of live data
    uintnat stack_words;   // l
    uintnat most_domains;  // d
    uintnat verbosity;     // v
    uintnat collect_every; // Z: collect at every this many allocations; 0 for never
} Settings;

typedef struct {
    char **arguments; // up to a NULL
    const Program *program;
    Settings settings;
} Process;

extern Process cria_process;

void process_init(char **arguments, const Program *program);

static inline const char *program_text(uintptr_t text) {
    return cria_process.program->texts + text;
}

// The settings as Sys.runtime_parameters gives them, in a static buffer.
const char *process_parameters(void);

// One line on standard error, after "cria: ".
void process_warn(const char *format, ...) PRINTF_LIKE(1, 2);

// Sets the one hook that runs, at a safe point, just before the process exits or is replaced.
void process_at_end(void (*hook)(bool replacing));

// Runs that hook, but not Stdlib's at_exit functions, and exits.
_Noreturn void process_exit(int status);

// Call these around whatever starts another program, so that it inherits no signal mask of the
// profiler's. `replacing` is true for exec, and false for system and posix_spawn. Fork needs none.
void process_before_exec(bool replacing);
void process_after_exec(void);
