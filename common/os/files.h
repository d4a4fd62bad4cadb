// Whole files and trees of them. Each function that can fail leaves the cause in errno.
#pragma once
#include "common/base/arena.h"

bool files_is_regular(const char *path);
bool files_is_folder(const char *path);
bool files_are_same(const char *a, const char *b);

bool files_write(const char *path, const void *bytes, size_t length);

// Likewise, but as replacement.h does it.
bool files_replace(const char *path, const void *bytes, size_t length);

// Makes a folder, and those above it, unless they exist.
bool files_make_folders(const char *path);

// Follows no link.
bool files_remove_tree(const char *path);

// Where temporary folders go.
const char *files_temporary_root(void);

// The path of a new folder there, or NULL.
char *files_new_temporary_folder(Arena *arena);
