#define _FILE_OFFSET_BITS 64
#include "runtime/prims/channel.h"

#include "runtime/core/actions.h"
#include "runtime/core/thread.h"
#include "runtime/memprof/memprof.h"
#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <caml/sys.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool channel_warnings;

static Channel *newest;
static _Thread_local Channel *locked;

// Life and death

static size_t unwritten(const Channel *channel) {
    return channel->is_output && channel->fd >= 0 ? (size_t)(channel->next - channel->buffer) : 0;
}

// A channel with unwritten bytes outlives its values, to be flushed at exit.
static void drop_reference(Channel *channel) {
    if (--channel->references > 0 || unwritten(channel) > 0)
        return;
    *(channel->newer ? &channel->newer->older : &newest) = channel->older;
    if (channel->older)
        channel->older->newer = channel->newer;
    pthread_mutex_destroy(&channel->lock);
    caml_stat_free(channel->name);
    caml_stat_free(channel);
    memprof_outside_bytes[OUTSIDE_CHANNELS] -= (intptr_t)sizeof(Channel);
}

static void finalize(value boxed) {
    Channel *channel = channel_of(boxed);
    if (!channel)
        return;
    if (channel_warnings && channel->references == 1 && channel->fd >= 0 && channel->name)
        fprintf(stderr, "[ocaml] the channel on file '%s' dies without being closed%s\n",
                channel->name, unwritten(channel) > 0 ? ", and with data to write" : "");
    drop_reference(channel);
}

static int compare(value left, value right) {
    uintptr_t a = (uintptr_t)channel_of(left), b = (uintptr_t)channel_of(right);
    return (a > b) - (a < b);
}

static intnat hash(value boxed) {
    return (intnat)channel_of(boxed);
}

static const struct custom_operations operations = {
    .identifier = "_chan", .finalize = finalize, .compare = compare, .hash = hash};

static value allocate_handle(Channel *channel, size_t outside_bytes) {
    value boxed = caml_alloc_custom_mem(&operations, sizeof channel, outside_bytes);
    *(Channel **)Data_custom_val(boxed) = channel;
    return boxed;
}

// The threads that had locks are not in the child.
static void unlock_all_after_fork(void) {
    for (Channel *channel = newest; channel; channel = channel->older) {
        pthread_mutex_init(&channel->lock, NULL);
        channel->is_locked = false;
    }
}

static bool outlives_handle(value custom) {
    return Custom_ops_val(custom) == &operations && channel_of(custom) &&
           unwritten(channel_of(custom)) > 0;
}

static void install_hooks(void) {
    memprof_outlives_block = outlives_handle;
    pthread_atfork(NULL, NULL, unlock_all_after_fork);
}

value channel_open(int fd, bool is_output) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_hooks);
    value boxed = allocate_handle(NULL, sizeof(Channel));
    Channel *channel = caml_stat_alloc(sizeof(Channel));
    memprof_outside_bytes[OUTSIDE_CHANNELS] += (intptr_t)sizeof(Channel);
    memset(channel, 0, offsetof(Channel, buffer));
    channel->next = channel->buffer;
    channel->end = channel->buffer + (is_output ? CHANNEL_BUFFER_SIZE : 0);
    channel->fd = fd;
    channel->is_output = is_output;
    channel->position = lseek(fd, 0, SEEK_CUR);
    pthread_mutex_init(&channel->lock, NULL);
    channel->references = 1;
    world_lock();
    channel->older = newest;
    if (newest)
        newest->newer = channel;
    newest = channel;
    world_unlock();
    *(Channel **)Data_custom_val(boxed) = channel;
    return boxed;
}

// A reference holds each channel in the list while allocation finalises others.
value channel_list_outputs(void) {
    CAMLparam0();
    CAMLlocal1(list);
    TABLE(Channel *) outputs = {0};
    world_lock();
    for (Channel *channel = newest; channel; channel = channel->older) {
        if (channel->is_output && RACY_LOAD(channel->fd) >= 0) {
            channel->references++;
            TABLE_PUSH(outputs, channel);
        }
    }
    world_unlock();
    for (size_t i = 0; i < outputs.count; i++) {
        value handle = allocate_handle(outputs.items[i], 0);
        list = caml_alloc_2(Tag_cons, handle, list);
    }
    TABLE_FREE(outputs);
    CAMLreturn(list);
}

// Locking

static void lock(Channel *channel) {
    CAMLassert(!locked);
    if (pthread_mutex_trylock(&channel->lock) != 0) {
        caml_enter_blocking_section_no_pending();
        pthread_mutex_lock(&channel->lock);
        caml_leave_blocking_section();
    }
    channel->is_locked = true;
    locked = channel;
    this_mutator->thread->before_raise = channel_unlock;
}

Channel *channel_lock(value boxed) {
    Channel *channel = channel_of(boxed);
    lock(channel);
    return channel;
}

void channel_unlock(void) {
    this_mutator->thread->before_raise = NULL;
    locked->is_locked = false;
    pthread_mutex_unlock(&locked->lock);
    locked = NULL;
}

// System calls

// A call that may wait for ever comes after the handlers of pending signals, which may use the
// channel too.
static void run_signal_handlers(Channel *channel) {
    const unsigned urgent = 1U << ACTION_SIGNALS | 1U << ACTION_SERVICE;
    if (!actions_are_requested(1U << ACTION_SIGNALS))
        return;
    channel_unlock();
    caml_raise_if_exception(actions_run_some(urgent));
    lock(channel);
}

static void raise_unless_interrupted(bool failed) {
    if (failed && errno != EINTR)
        caml_sys_io_error(NO_ARG);
}

void channel_close(Channel *channel) {
    int fd = channel->fd;
    RACY_STORE(channel->fd, -1);
    // A stub that writes to the buffer sees no room either.
    channel->next = channel->end = channel->buffer + (channel->is_output ? CHANNEL_BUFFER_SIZE : 0);
    if (fd < 0)
        return;
    caml_enter_blocking_section_no_pending();
    int outcome = close(fd);
    caml_leave_blocking_section();
    raise_unless_interrupted(outcome < 0);
}

bool channel_fill(Channel *channel) {
    int64_t position = channel->position;
    for (;;) {
        run_signal_handlers(channel);
        size_t kept = channel_available(channel);
        if (channel->position != position || kept == CHANNEL_BUFFER_SIZE)
            return true; // A handler, or another thread meanwhile, has done the reading.
        memmove(channel->buffer, channel->next, kept);
        channel->next = channel->buffer;
        channel->end = channel->buffer + kept;
        caml_enter_blocking_section_no_pending();
        ssize_t count = read(channel->fd, channel->buffer + kept, CHANNEL_BUFFER_SIZE - kept);
        caml_leave_blocking_section();
        raise_unless_interrupted(count < 0);
        if (count >= 0) {
            channel->end += count;
            channel->position += count;
            return count > 0;
        }
    }
}

void channel_drain(Channel *channel) {
    run_signal_handlers(channel);
    size_t length = unwritten(channel);
    if (length == 0 && channel->fd >= 0)
        return;
    caml_enter_blocking_section_no_pending();
    ssize_t count = write(channel->fd, channel->buffer, length);
    if (count < 0 && errno == EAGAIN) // A pipe takes a short write whole or not at all.
        count = write(channel->fd, channel->buffer, 1);
    caml_leave_blocking_section();
    if (count > 0) {
        memmove(channel->buffer, channel->buffer + count, length - (size_t)count);
        channel->next -= count;
        channel->position += count;
    } else if (count < 0 && channel->fd >= 0 &&
               (errno == EBADF || errno == EPIPE || errno == ECONNRESET)) {
        channel->next = channel->buffer; // No later try would do better.
    }
    raise_unless_interrupted(count < 0);
}

void channel_flush(Channel *channel) {
    while (unwritten(channel) > 0)
        channel_drain(channel);
}

size_t channel_read(Channel *channel, void *bytes, size_t length) {
    while (length > 0 && channel_available(channel) == 0)
        if (!channel_fill(channel))
            return 0;
    size_t count = MIN(length, channel_available(channel));
    memcpy(bytes, channel->next, count);
    channel->next += count;
    return count;
}

void channel_write(Channel *channel, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        if (channel_available(channel) == 0)
            channel_drain(channel);
        size_t count = MIN(length - done, channel_available(channel));
        memcpy(channel->next, (const char *)bytes + done, count);
        channel->next += count;
        done += count;
    }
    if (channel->is_unbuffered)
        channel_flush(channel);
}

// Positions

int64_t channel_position(const Channel *channel) {
    return channel->is_output ? channel->position + (int64_t)unwritten(channel)
                              : channel->position - (int64_t)channel_available(channel);
}

void channel_seek(Channel *channel, int64_t position) {
    channel_flush(channel);
    int64_t buffered = channel->is_output ? 0 : channel->end - channel->buffer;
    if (buffered > 0 && position <= channel->position && position >= channel->position - buffered) {
        channel->next = channel->end - (channel->position - position);
        return;
    }
    if (lseek(channel->fd, position, SEEK_SET) < 0)
        caml_sys_error(NO_ARG);
    channel->position = position;
    if (!channel->is_output)
        channel->next = channel->end = channel->buffer;
}

int64_t channel_size(Channel *channel) {
    off_t here = lseek(channel->fd, 0, SEEK_CUR);
    off_t size = here < 0 ? here : lseek(channel->fd, 0, SEEK_END);
    if (size < 0 || lseek(channel->fd, here, SEEK_SET) < 0)
        caml_sys_error(NO_ARG);
    return size;
}
