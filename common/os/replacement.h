// Replaces a file whole: others see the old one or the new one, never a part. The new one is
// written beside it, as a draft.
#pragma once
#include "common/base/macros.h"

// A zeroed one has nothing under way.
typedef struct {
    char *target;
    char *draft; // what to write. It does not exist yet, so it gets the usual permissions.
} Replacement;

// Both return false with errno set, and then leave nothing under way.
bool replacement_begin(Replacement *replacement, const char *path);
bool replacement_commit(Replacement *replacement);

// Leaves the file as it was, and errno too.
void replacement_abandon(Replacement *replacement);
