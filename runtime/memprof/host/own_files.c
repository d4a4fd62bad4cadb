#include "runtime/memprof/host/own_files.h"
#include <caml/misc.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Up here, they leave the program's descriptors the numbers that they would have had.
enum { OUT_OF_THE_WAY = 200, AFTER_STANDARD_STREAMS = 3 };

Descriptor descriptor_adopt(int number) {
    if (number < 0)
        return (Descriptor){0};
    int moved = fcntl(number, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (moved < 0)
        moved = fcntl(number, F_DUPFD_CLOEXEC, AFTER_STANDARD_STREAMS);
    close(number);
    struct stat status;
    if (moved < 0 || fstat(moved, &status) != 0)
        return (Descriptor){0};
    return (Descriptor){moved, status.st_dev, status.st_ino};
}

bool descriptor_is_open(const Descriptor *descriptor) {
    struct stat status;
    return descriptor->number != 0 && fstat(descriptor->number, &status) == 0 &&
           status.st_dev == descriptor->device && status.st_ino == descriptor->inode;
}

void descriptor_close(Descriptor *descriptor) {
    if (descriptor_is_open(descriptor))
        close(descriptor->number);
    descriptor->number = 0;
}

bool descriptor_write(int number, const void *bytes, size_t length) {
    sigset_t provoked, mask;
    sigemptyset(&provoked);
    sigaddset(&provoked, SIGPIPE);
    sigaddset(&provoked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &provoked, &mask);
    int cause = 0;
    for (size_t done = 0; done < length && cause == 0;) {
        ssize_t count = write(number, (const char *)bytes + done, length - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            cause = errno;
    }
    if (cause == EPIPE || cause == EFBIG)
        sigtimedwait(&provoked, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = cause;
    return cause == 0;
}

bool descriptor_read_file(const char *path, char *text, size_t room) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, room - 1);
    close(file);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

bool pinned_name_open(PinnedName *pinned, const char *path) {
    const char *slash = strrchr(path, '/');
    pinned->name = slash ? slash + 1 : path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(pinned->name - path), path);
    pinned->folder = descriptor_adopt(open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC));
    return pinned->folder.number != 0;
}

bool descriptor_expand_name(char *path, const char *pattern) {
    size_t length = 0;
    for (; *pattern && length < PATH_MAX - 16; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            length += (size_t)snprintf(path + length, 16, "%d", getpid());
            pattern++;
        } else {
            path[length++] = *pattern;
        }
    }
    path[length] = '\0';
    return *pattern == '\0';
}

char *descriptor_absolute_name(const char *name) {
    char folder[PATH_MAX] = "", *absolute;
    bool relative = *name != '/' && getcwd(folder, sizeof folder);
    if (asprintf(&absolute, "%s%s%s", folder, relative ? "/" : "", name) < 0)
        caml_fatal_error("out of memory");
    return absolute;
}
