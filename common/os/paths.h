// Paths as text. Nothing here looks at the disk.
#pragma once
#include "common/base/arena.h"

const char *paths_extension(const char *path); // without its dot; "" if it has none
const char *paths_without_extension(Arena *arena, const char *path);

// Just `name` if that is absolute, or the folder is the current one.
const char *paths_join(Arena *arena, const char *folder, const char *name);
const char *paths_folder_of(Arena *arena, const char *path);
