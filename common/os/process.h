// Runs other programs. Words go to them one by one, never through a shell.
#pragma once
#include "common/base/buffer.h"
#include "common/base/vec.h"

#include <sys/types.h>

typedef struct {
    TextVec words;      // the program, which is looked for on PATH, and its arguments
    const char *folder; // to run it in, or NULL
    Buffer *output;     // gets its standard output, if not NULL
    bool merges_errors; // and then its standard error too
    const char *output_file, *errors_file; // get those streams, if not NULL
} Process;

// The words of a Process, or any other fixed TextVec. They last until the end of the block.
#define WORDS(...)                                                                                 \
    ((TextVec){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

// Gives the exit status, as a shell counts it; or -1, with errno set, if it cannot be started.
int process_run(const Process *process);

// The same in two steps, for a process without an `output`. The first gives its id, or -1.
pid_t process_start(const Process *process);
int process_wait(pid_t child);

// Whether a program of this name lies on the PATH, or at this path if it has a slash.
bool process_has_command(const char *program);

// How many processors this process may use.
uint32_t process_processor_count(void);
