// Buffered channels.
//
// The runtime lock protects a channel's fields, so moving bytes through its buffer takes no other
// lock. `in_use` is held only around a system call, which runs without the runtime lock; meanwhile
// other threads may still take bytes that were read, or add bytes after those being written.
//
// A function that makes a system call may run signal handlers, let other threads run, collect and
// raise. Its caller keeps the channel's value alive, and looks at the fields afresh afterwards.
#pragma once
#include "common/base/macros.h"

#include <caml/mlvalues.h>
#include <pthread.h>

enum { CHANNEL_BUFFER_SIZE = 65536 };

typedef struct Channel {
    char *next, *end; // the bytes not yet taken, or the room left; equal once it is closed
    int fd;           // -1 once it is closed
    bool is_output, is_unbuffered;
    int64_t position; // of the descriptor
    pthread_mutex_t in_use;
    char *name;        // or NULL
    size_t references; // values that lead here
    struct Channel *newer, *older;
    char buffer[CHANNEL_BUFFER_SIZE];
} Channel;

static inline Channel *channel_of(value boxed) {
    return *(Channel **)Data_custom_val(boxed);
}

static inline size_t channel_available(const Channel *channel) {
    return (size_t)(channel->end - channel->next);
}

value channel_open(int fd, bool is_output);

// Discards anything unwritten. Closing twice does nothing.
void channel_close(Channel *channel);

// A list of the output channels that are open, dead ones with unwritten bytes included.
value channel_list_outputs(void);

// Reads more after the bytes not yet taken, unless those fill the buffer. Returns false at the end
// of the file.
bool channel_fill(Channel *channel);

// Writes some of the buffer. Raises if the channel is closed.
void channel_drain(Channel *channel);
void channel_flush(Channel *channel);

// These move bytes outside the OCaml heap. A read gives at least one, or none at the end of the
// file.
size_t channel_read(Channel *channel, void *bytes, size_t length);
void channel_write(Channel *channel, const void *bytes, size_t length);

int64_t channel_position(const Channel *channel);
void channel_seek(Channel *channel, int64_t position);
int64_t channel_size(Channel *channel);

// Whether to warn of channels that die open.
extern bool channel_warnings;
