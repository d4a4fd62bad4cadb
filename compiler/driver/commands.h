// Runs the generators, the assembler, the C compiler and the linker. Words go to them one by one,
// never through a shell, so any file name is safe.
#pragma once
#include "compiler/driver/build.h"

typedef struct {
    TextVec words;
    const char *output; // the file that gets its standard output, or NULL
    const char *errors; // likewise for its standard error
    int process;
} Command;

void command_add(Build *build, Command *command, const char *word);
void command_add_all(Build *build, Command *command, const TextVec *words);
void command_start(Build *build, Command *command);
bool command_wait(Command *command); // true if it succeeded

// The path of a new file in the temporary folder.
const char *scratch_file(Build *build, const char *suffix);
void scratch_remove(Build *build);
