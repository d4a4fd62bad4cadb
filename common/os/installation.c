#include "common/os/installation.h"

#include "common/os/paths.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>

const char *installation_program(Arena *arena) {
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path))
        err(2, "cannot find where it is installed");
    return arena_printf(arena, "%s", path);
}

const char *installation_prefix(Arena *arena) {
    return paths_folder_of(arena, paths_folder_of(arena, installation_program(arena)));
}

const char *installation_home(Arena *arena) {
    return paths_join(arena, installation_prefix(arena), "lib/cria");
}
