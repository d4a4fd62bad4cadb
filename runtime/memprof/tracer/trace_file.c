#include "runtime/memprof/tracer/trace_file.h"
#include "runtime/core/process.h"
#include "runtime/memprof/host/keeper.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_WRONLY | O_CREAT | O_CLOEXEC, MODE = 0600 };

// A task for the keeper.
typedef struct {
    TraceOutput *file;
    const char *fault;
} Task;

static const char *run(void (*work)(void *task), Task task) {
    int program_errno = errno;
    keeper_run(work, &task);
    errno = program_errno;
    return task.fault;
}

static bool is_regular(const Descriptor *descriptor, off_t *size) {
    struct stat status;
    bool found = fstat(descriptor->number, &status) == 0 && S_ISREG(status.st_mode);
    *size = found ? status.st_size : 0;
    return found;
}

// Some file systems write a file out as it is closed, if it has been truncated.
static bool empty(TraceOutput *file, off_t size) {
    file->bytes = 0;
    return (size == 0 || ftruncate(file->descriptor.number, 0) == 0) &&
           lseek(file->descriptor.number, 0, SEEK_SET) == 0;
}

// False with errno if nothing has changed.
static bool start_next_file(TraceOutput *file) {
    int folder = file->pinned.folder.number;
    const char *name = file->pinned.name;
    char older[NAME_MAX + 16], newer[NAME_MAX + 16];
    struct stat status;
    errno = EINVAL;
    if (!descriptor_is_open(&file->pinned.folder))
        return false;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISREG(status.st_mode))
        return false;
    for (unsigned age = file->kept; age > 0; age--) {
        snprintf(older, sizeof older, "%.*s.%u", NAME_MAX, name, age);
        snprintf(newer, sizeof newer, "%.*s.%u", NAME_MAX, name, age - 1);
        if (renameat(folder, age > 1 ? newer : name, folder, older) != 0 && errno != ENOENT)
            return false;
    }
    Descriptor next = descriptor_adopt(openat(folder, name, OPEN_FLAGS | O_EXCL, MODE));
    if (next.number == 0)
        return false;
    flock(next.number, LOCK_EX | LOCK_NB);
    descriptor_close(&file->descriptor);
    file->descriptor = next;
    file->bytes = 0;
    return true;
}

// The lock comes first, so that a trace that another process is writing is left whole.
static const char *claim(TraceOutput *file) {
    off_t size;
    if (file->descriptor.number == 0)
        return strerror(errno);
    if (!is_regular(&file->descriptor, &size))
        return NULL;
    if (flock(file->descriptor.number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return "another process is tracing to it (put %p in the name)";
    if (file->kept > 0 && pinned_name_open(&file->pinned, file->name) && size > 0 &&
        start_next_file(file))
        return NULL;
    return empty(file, size) ? NULL : strerror(errno);
}

void trace_file_abandon(TraceOutput *file) {
    descriptor_close(&file->descriptor);
    descriptor_close(&file->pinned.folder);
}

static void take_file(void *argument) {
    Task *task = argument;
    TraceOutput *file = task->file;
    if (file->descriptor.number == 0)
        file->descriptor = descriptor_adopt(open(file->name, OPEN_FLAGS, MODE));
    task->fault = claim(file);
    if (task->fault)
        trace_file_abandon(file);
}

const char *trace_file_open(TraceOutput *file, const char *pattern, unsigned kept) {
    file->kept = kept;
    if (!descriptor_expand_name(file->name, pattern))
        return strerror(ENAMETOOLONG);
    return run(take_file, (Task){file});
}

const char *trace_file_adopt(TraceOutput *file, Descriptor descriptor) {
    snprintf(file->name, sizeof file->name, "of cria attach");
    file->descriptor = descriptor;
    return run(take_file, (Task){file});
}

// A pipe or a device just takes the next trace.
static void rotate(void *argument) {
    Task *task = argument;
    off_t size;
    task->file->bytes = 0;
    if (!descriptor_is_open(&task->file->descriptor) ||
        !is_regular(&task->file->descriptor, &size) || start_next_file(task->file))
        return;
    task->fault = errno == EINVAL ? "it is a link" : strerror(errno);
    empty(task->file, size);
}

const char *trace_file_rotate(TraceOutput *file) {
    return run(rotate, (Task){file});
}

static void write_batch(void *argument) {
    TraceOutput *file = argument;
    TraceBatch *batch = &file->batches[!file->filling];
    if (!descriptor_is_open(&file->descriptor))
        file->fault = "the program closed it";
    else if (!descriptor_write(file->descriptor.number, batch->bytes, batch->length))
        file->fault = strerror(errno);
    batch->length = 0;
}

static bool await_batch(TraceOutput *file) {
    keeper_settle();
    if (file->fault && !file->has_warned)
        process_warn("cannot write the trace %s: %s; tracing stops", file->name, file->fault);
    file->has_warned = file->fault != NULL;
    return !file->fault;
}

bool trace_file_send(TraceOutput *file) {
    int program_errno = errno;
    bool is_sound = await_batch(file);
    if (is_sound && file->batches[file->filling].length > 0) {
        file->filling = !file->filling;
        keeper_post(write_batch, file);
    }
    errno = program_errno;
    return is_sound;
}

bool trace_file_settle(TraceOutput *file) {
    return trace_file_send(file) && await_batch(file);
}

bool trace_file_write(void *context, const uint8_t *bytes, size_t length) {
    TraceOutput *file = context;
    TraceBatch *batch = &file->batches[file->filling];
    memcpy(batch->bytes + batch->length, bytes, length);
    batch->length += length;
    file->bytes += length;
    bool has_room = sizeof batch->bytes - batch->length >= TRACE_MAX_PACKET;
    return has_room || trace_file_send(file);
}

static void close_file(void *task) {
    trace_file_abandon(((Task *)task)->file);
}

void trace_file_close(TraceOutput *file) {
    trace_file_settle(file);
    run(close_file, (Task){file});
}
