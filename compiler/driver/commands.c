#include "compiler/driver/commands.h"

#include "common/os/files.h"
#include "common/os/process.h"

#include <errno.h>
#include <unistd.h>

void command_add(Build *build, Command *command, const char *word) {
    VEC_PUSH(&build->arena, &command->words, word);
}

void command_add_all(Build *build, Command *command, const TextVec *words) {
    VEC_EACH (word, words)
        command_add(build, command, *word);
}

void command_start(Build *build, Command *command) {
    command->process = process_start(
        &(Process){command->words, .output_file = command->output, .errors_file = command->errors});
    const char *program = command->words.items[0];
    if (command->process < 0 && errno == ENOENT)
        BUILD_FAIL(build, "Cannot find the program %s (on Debian, install gcc)", program);
    if (command->process < 0)
        BUILD_FAIL(build, "Cannot run %s: %s", program, strerror(errno));
}

bool command_wait(Command *command) {
    return process_wait(command->process) == 0;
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
