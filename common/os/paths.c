#include "common/os/paths.h"

#include <string.h>

const char *paths_extension(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot + 1 : "";
}

const char *paths_without_extension(Arena *arena, const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? arena_string(arena, path, (size_t)(dot - path)) : path;
}

const char *paths_join(Arena *arena, const char *folder, const char *name) {
    if (strcmp(folder, ".") == 0 || folder[0] == '\0' || name[0] == '/')
        return name;
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return arena_printf(arena, "%s%s%s", folder, separator, name);
}

const char *paths_folder_of(Arena *arena, const char *path) {
    size_t length = (size_t)(basename(path) - path);
    return length == 0 ? "." : arena_string(arena, path, length - (length > 1));
}
