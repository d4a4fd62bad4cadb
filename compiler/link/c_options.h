// What the C linker is told: the request's options, and those that archives carry.
#pragma once
#include "compiler/driver/build.h"

// Of the archives so far. A zeroed one is empty.
typedef struct {
    TextVec options, libraries;
} COptions;

void c_options_add_archive(Build *build, COptions *all, const Archive *archive, const char *path);

// Sets `build->link_options`.
void c_options_finish(Build *build, const COptions *all);
