// The profiler's own file descriptors. A daemon may close every descriptor and then open a file
// of its own under the same number, so each is checked before it is used.
#pragma once
#include "common/base/macros.h"
#include <sys/types.h>

typedef struct {
    int number; // 0 for none
    dev_t device;
    ino_t inode;
} Descriptor;

// Takes over an open descriptor, and moves it out of the way of the program's.
Descriptor descriptor_adopt(int number);

bool descriptor_is_open(const Descriptor *descriptor);
void descriptor_close(Descriptor *descriptor);

// Writes all the bytes, or sets errno. A closed pipe or a size limit raises no signal.
bool descriptor_write(int number, const void *bytes, size_t length);

// Copies a name to `path`, which has PATH_MAX bytes, with the process id for each %p. False if it
// does not fit.
bool descriptor_expand_name(char *path, const char *pattern);

// The name from the root, so that it outlasts a change of directory. The caller frees it.
char *descriptor_absolute_name(const char *name);
