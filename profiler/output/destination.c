#include "profiler/output/destination.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static mode_t default_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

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
    destination->target = exists ? realpath(path, NULL) : strdup(path); // keeps a link a link
    if (!destination->target)
        return false;
    if (asprintf(&destination->temporary, "%s.tmp-XXXXXX", destination->target) < 0)
        out_of_memory();
    int descriptor = mkstemp(destination->temporary);
    if (descriptor >= 0 && fchmod(descriptor, exists ? status.st_mode & 0777 : default_mode()) == 0)
        destination->stream = fdopen(descriptor, "w");
    if (!destination->stream)
        destination_abandon(destination);
    return destination->stream != NULL;
}

bool destination_keep_private(Destination *destination) {
    return !destination->temporary || fchmod(fileno(destination->stream), 0600) == 0;
}

void destination_abandon(Destination *destination) {
    int cause = errno;
    if (destination->stream && destination->stream != stdout)
        fclose(destination->stream);
    if (destination->temporary)
        unlink(destination->temporary);
    free(destination->temporary);
    free(destination->target);
    *destination = (Destination){0};
    errno = cause;
}

bool destination_commit(Destination *destination) {
    bool written = fflush(destination->stream) == 0 && !ferror(destination->stream);
    if (written && destination->temporary)
        written = rename(destination->temporary, destination->target) == 0;
    destination_abandon(destination);
    return written;
}
