// Files and folders, where a failure is an error of the build.
#pragma once
#include "compiler/driver/build.h"

const char *file_real_path(Build *build, const char *path);

// The names in a folder, sorted, without hidden ones.
TextVec file_list_folder(Build *build, const char *folder);
void file_write(Build *build, const char *path, const Buffer *contents);

// The contents of a file, until file_unmap_all.
Part file_map(Build *build, const char *path);
void file_unmap_all(Build *build);

// Others see the old file or the new one, never a part.
void file_replace(Build *build, const char *path, const void *bytes, size_t length);
