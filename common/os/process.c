#include "common/os/process.h"

#include "common/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void redirect(posix_spawn_file_actions_t *actions, int descriptor, const char *path) {
    if (path)
        posix_spawn_file_actions_addopen(actions, descriptor, path, O_WRONLY | O_CREAT | O_TRUNC,
                                         0600);
}

static pid_t start(const Process *process, int output) {
    fflush(stdout);
    Arena arena = {0};
    char **words = ARENA_ARRAY(&arena, char *, process->words.count + 1);
    memcpy(words, process->words.items, process->words.count * sizeof *words);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (process->folder)
        posix_spawn_file_actions_addchdir_np(&actions, process->folder);
    if (process->output)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    redirect(&actions, STDOUT_FILENO, process->output_file);
    redirect(&actions, STDERR_FILENO, process->errors_file);
    if (process->merges_errors)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&arena);
    errno = error;
    return error ? -1 : child;
}

pid_t process_start(const Process *process) {
    ASSERT(!process->output);
    return start(process, -1);
}

int process_wait(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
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
    int ends[2] = {-1, -1};
    if (process->output && pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    pid_t child = start(process, ends[1]);
    int cause = errno;
    if (process->output) {
        close(ends[1]);
        drain(ends[0], process->output);
        close(ends[0]);
    }
    errno = cause;
    return child < 0 ? -1 : process_wait(child);
}

static bool is_program(const char *path) {
    return access(path, X_OK) == 0 && files_is_regular(path);
}

bool process_has_command(const char *program) {
    if (strchr(program, '/'))
        return is_program(program);
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", length, folders, length ? "/" : "", program);
        if (is_program(path))
            return true;
        folders += length;
        if (!*folders)
            return false;
    }
}

uint32_t process_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
