#include "profiler/output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool destination_open(Destination *destination, const char *path) {
    *destination = (Destination){.stream = stdout};
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return true;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return (destination->stream = fopen(path, "we")) != NULL;
    if (exists && access(path, W_OK) != 0)
        return false;
    destination->stream = NULL;
    char real[PATH_MAX];
    const char *target = exists ? realpath(path, real) : path; // keeps a link a link
    if (!target || !replacement_begin(&destination->file, target))
        return false;
    int descriptor = open(destination->file.draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists ? 0600 : 0666);
    if (descriptor >= 0 && (!exists || fchmod(descriptor, status.st_mode & 0777) == 0))
        destination->stream = fdopen(descriptor, "w");
    if (!destination->stream)
        destination_abandon(destination);
    return destination->stream != NULL;
}

bool destination_keep_private(Destination *destination) {
    return !destination->file.draft || fchmod(fileno(destination->stream), 0600) == 0;
}

void destination_abandon(Destination *destination) {
    int cause = errno;
    if (destination->stream && destination->stream != stdout)
        fclose(destination->stream);
    replacement_abandon(&destination->file);
    *destination = (Destination){0};
    errno = cause;
}

bool destination_commit(Destination *destination) {
    bool written = fflush(destination->stream) == 0 && !ferror(destination->stream);
    if (written && destination->file.draft)
        written = replacement_commit(&destination->file);
    destination_abandon(destination);
    return written;
}
