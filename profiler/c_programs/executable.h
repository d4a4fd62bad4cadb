// What can be told of a program before it runs: how to trace it, or why it cannot be.
#pragma once
#include "common/base/arena.h"

typedef struct {
    bool is_crias;
    const char *obstacle; // NULL, or why the interposer cannot see its allocations
} Executable;

// A script, or a file that cannot be read, has no obstacle.
Executable executable_inspect(const char *path);

// The file that execvp would run, or NULL with errno set.
const char *executable_find(Arena *arena, const char *name);
