#include "runtime/memprof/trace_file.h"
#include "runtime/core/process.h"
#include "runtime/memprof/service.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// The descriptor moves up here, so that the program's own get the numbers they would have had.
enum { OUT_OF_THE_WAY = 200 };

static bool expand_name(char *name, const char *pattern) {
    size_t length = 0;
    for (; *pattern && length < PATH_MAX - 16; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            length += (size_t)snprintf(name + length, 16, "%d", getpid());
            pattern++;
        } else {
            name[length++] = *pattern;
        }
    }
    name[length] = '\0';
    return *pattern == '\0';
}

// The lock comes first, so that a trace that another process is writing is left whole.
static const char *claim(TraceOutput *file) {
    if (fstat(file->descriptor, &file->identity) != 0)
        return strerror(errno);
    if (!S_ISREG(file->identity.st_mode))
        return NULL;
    if (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return "another process is tracing to it (put %p in the name)";
    return ftruncate(file->descriptor, 0) == 0 ? NULL : strerror(errno);
}

const char *trace_file_open(TraceOutput *file, const char *pattern) {
    if (!expand_name(file->name, pattern))
        return strerror(ENAMETOOLONG);
    int opened = open(file->name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (opened < 0)
        return strerror(errno);
    file->descriptor = fcntl(opened, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (file->descriptor < 0)
        file->descriptor = opened;
    else
        close(opened);
    const char *fault = claim(file);
    if (fault)
        close(file->descriptor);
    return fault;
}

// A daemon may close every descriptor, and then open a file of its own under the same number.
static bool is_still_ours(const TraceOutput *file) {
    struct stat now;
    return fstat(file->descriptor, &now) == 0 && now.st_dev == file->identity.st_dev &&
           now.st_ino == file->identity.st_ino;
}

bool trace_file_write(void *context, const uint8_t *bytes, size_t length) {
    TraceOutput *file = context;
    int program_errno = errno;
    const char *fault = NULL;
    if (!is_still_ours(file))
        fault = "the program closed it";
    else if (!service_write(file->descriptor, bytes, length))
        fault = strerror(errno);
    if (fault)
        process_warn("cannot write the trace %s: %s; tracing stops", file->name, fault);
    errno = program_errno;
    return !fault;
}

void trace_file_close(TraceOutput *file) {
    if (is_still_ours(file))
        close(file->descriptor);
    file->descriptor = -1;
}
