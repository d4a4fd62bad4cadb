#include "common/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Returns an error number, or 0.
static int start(const Process *process, int output, pid_t *child) {
    Arena arena = {0};
    char **words = ARENA_ARRAY(&arena, char *, process->words.count + 1);
    memcpy(words, process->words.items, process->words.count * sizeof *words);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (process->folder)
        posix_spawn_file_actions_addchdir_np(&actions, process->folder);
    if (process->output)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (process->merges_errors)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int error = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&arena);
    return error;
}

static void drain(int descriptor, Buffer *output) {
    char bytes[1 << 14];
    for (ssize_t count; (count = read(descriptor, bytes, sizeof bytes)) != 0;) {
        if (count > 0)
            buffer_add(output, bytes, (size_t)count);
        else if (errno != EINTR)
            return;
    }
}

int process_run(const Process *process) {
    int ends[2] = {-1, -1}, status = 0;
    if (process->output && pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fflush(stdout);
    pid_t child;
    int error = start(process, ends[1], &child);
    if (process->output) {
        close(ends[1]);
        drain(ends[0], process->output);
        close(ends[0]);
    }
    if (error) {
        errno = error;
        return -1;
    }
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
