// The profiler's own files. The functions on descriptors are for tasks of the keeper (keeper.h).
//
// An old kernel or a sandbox may leave the keeper sharing the program's descriptors. A daemon may
// then close one and open a file of its own under the same number, so each is checked before use.
#pragma once
#include "common/base/macros.h"
#include <sys/types.h>

typedef struct {
    int number; // 0 for none
    dev_t device;
    ino_t inode;
} Descriptor;

// Takes over the result of open, and moves it out of the way of the program's. For -1 it gives
// none, and keeps errno.
Descriptor descriptor_adopt(int number);

bool descriptor_is_open(const Descriptor *descriptor);

// A forked child calls this at once, on its own thread, in case it has inherited the descriptor.
void descriptor_close(Descriptor *descriptor);

// Writes all the bytes, or sets errno. A closed pipe or a size limit raises no signal.
bool descriptor_write(int number, const void *bytes, size_t length);

// Reads the start of a small file as a string. False if there is nothing to read.
bool descriptor_read_file(const char *path, char *text, size_t room);

// A file's name, as an open folder and a name in it. That outlasts a change of directory or root.
typedef struct {
    Descriptor folder;
    const char *name; // the end of the path
} PinnedName;

// The path must last as long as the result. False with errno if the folder cannot be opened.
bool pinned_name_open(PinnedName *pinned, const char *path);

// Copies a name to `path`, which has PATH_MAX bytes, with the process id for each %p. False if it
// does not fit.
bool descriptor_expand_name(char *path, const char *pattern);

// The name from the root, for a child that is forked after a change of directory. The caller frees
// it.
char *descriptor_absolute_name(const char *name);
