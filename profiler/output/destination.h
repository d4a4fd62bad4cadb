// Where a report goes. A file is replaced only once the whole report has been written.
#pragma once
#include "common/os/replacement.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    Replacement file; // not under way for standard output, a pipe or a device
} Destination;

// NULL or "-" is standard output. Both return false with errno set.
bool destination_open(Destination *destination, const char *path);
bool destination_commit(Destination *destination);

// Call it before writing: only its owner can read the file, whatever it was before.
bool destination_keep_private(Destination *destination);

// Leaves the file as it was.
void destination_abandon(Destination *destination);
