#include "compiler/driver/commands.h"

#include "common/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void command_add(Build *build, Command *command, const char *word) {
    VEC_PUSH(&build->arena, &command->words, word);
}

void command_add_all(Build *build, Command *command, const TextVec *words) {
    VEC_EACH (word, words)
        command_add(build, command, *word);
}

static void redirect(posix_spawn_file_actions_t *actions, int descriptor, const char *path) {
    if (path)
        posix_spawn_file_actions_addopen(actions, descriptor, path, O_WRONLY | O_CREAT | O_TRUNC,
                                         0600);
}

void command_start(Build *build, Command *command) {
    command_add(build, command, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    redirect(&actions, STDOUT_FILENO, command->output);
    redirect(&actions, STDERR_FILENO, command->errors);
    const char *program = command->words.items[0];
    int error = posix_spawnp(&command->process, program, &actions, NULL,
                             (char *const *)command->words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT)
        BUILD_FAIL(build, "Cannot find the program %s (on Debian, install gcc)", program);
    if (error)
        BUILD_FAIL(build, "Cannot run %s: %s", program, strerror(error));
}

bool command_wait(Command *command) {
    int status = 0;
    while (waitpid(command->process, &status, 0) < 0)
        if (errno != EINTR)
            return false;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

const char *scratch_file(Build *build, const char *suffix) {
    if (!build->scratch)
        build->scratch = files_new_temporary_folder(&build->arena);
    if (!build->scratch)
        BUILD_FAIL(build, "Cannot make a temporary folder in %s: %s", files_temporary_root(),
                   strerror(errno));
    const char *path =
        arena_printf(&build->arena, "%s/%u%s", build->scratch, build->scratch_files.count, suffix);
    VEC_PUSH(&build->arena, &build->scratch_files, path);
    return path;
}

void scratch_remove(Build *build) {
    VEC_EACH (path, &build->scratch_files)
        unlink(*path);
    if (build->output.draft)
        unlink(build->output.draft);
    if (build->scratch)
        rmdir(build->scratch);
}
