#include "runtime/memprof/tracer/trace_file.h"
#include "runtime/core/process.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// The lock comes first, so that a trace that another process is writing is left whole.
static const char *claim(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return NULL;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return "another process is tracing to it (put %p in the name)";
    return ftruncate(descriptor, 0) == 0 ? NULL : strerror(errno);
}

static const char *take(TraceOutput *file, int descriptor) {
    const char *fault = claim(descriptor);
    if (fault) {
        close(descriptor);
        return fault;
    }
    file->descriptor = descriptor_adopt(descriptor);
    return file->descriptor.number ? NULL : strerror(EMFILE);
}

const char *trace_file_adopt(TraceOutput *file, int descriptor) {
    snprintf(file->name, sizeof file->name, "of cria attach");
    return take(file, descriptor);
}

const char *trace_file_open(TraceOutput *file, const char *pattern) {
    if (!descriptor_expand_name(file->name, pattern))
        return strerror(ENAMETOOLONG);
    int descriptor = open(file->name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return descriptor < 0 ? strerror(errno) : take(file, descriptor);
}

bool trace_file_write(void *context, const uint8_t *bytes, size_t length) {
    TraceOutput *file = context;
    int program_errno = errno;
    const char *fault = NULL;
    if (!descriptor_is_open(&file->descriptor))
        fault = "the program closed it";
    else if (!descriptor_write(file->descriptor.number, bytes, length))
        fault = strerror(errno);
    if (fault)
        process_warn("cannot write the trace %s: %s; tracing stops", file->name, fault);
    file->bytes += length;
    errno = program_errno;
    return !fault;
}

void trace_file_rotate(const char *pattern, unsigned kept) {
    char name[PATH_MAX], older[PATH_MAX + 16], newer[PATH_MAX + 16];
    struct stat status;
    if (!descriptor_expand_name(name, pattern) || lstat(name, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    for (unsigned age = kept; age > 0; age--) {
        snprintf(older, sizeof older, "%s.%u", name, age);
        snprintf(newer, sizeof newer, "%s.%u", name, age - 1);
        rename(age > 1 ? newer : name, older);
    }
}
