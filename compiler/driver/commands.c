// Runs the preprocessor, the assembler, the C compiler and the linker. Words go to them one by one,
// never through a shell, so any file name is safe.
#include "compiler/driver/build.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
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

static bool is_program(const char *path) {
    return access(path, X_OK) == 0 && file_is_regular(path);
}

bool driver_has_command(const char *program) {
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

const char *driver_temporary_root(void) {
    const char *root = getenv("TMPDIR");
    return root && *root ? root : "/tmp";
}

const char *scratch_file(Build *build, const char *suffix) {
    if (!build->scratch) {
        const char *root = driver_temporary_root();
        build->scratch = mkdtemp(arena_printf(&build->arena, "%s/cria-XXXXXX", root));
        if (!build->scratch)
            BUILD_FAIL(build, "Cannot make a temporary folder in %s: %s", root, strerror(errno));
    }
    const char *path =
        arena_printf(&build->arena, "%s/%u%s", build->scratch, build->scratch_files.count, suffix);
    VEC_PUSH(&build->arena, &build->scratch_files, path);
    return path;
}

void scratch_remove(Build *build) {
    VEC_EACH (path, &build->scratch_files)
        unlink(*path);
    if (build->scratch)
        rmdir(build->scratch);
}

uint32_t driver_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
