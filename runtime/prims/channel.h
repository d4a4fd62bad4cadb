// Buffered channels.
//
// Each primitive is atomic. It locks the channel, unless channel_is_free says that nothing can come
// between and it only moves bytes through the buffer. The functions below that move bytes or make a
// system call need the lock, which a raise lets go.
//
// They may collect, let other threads run and raise, and they run signal handlers with the channel
// unlocked. So a caller keeps the channel's value alive, and looks at the fields afresh afterwards.
#pragma once
#include "common/base/macros.h"
#include "runtime/core/world.h"

#include <caml/mlvalues.h>
#include <pthread.h>

enum { CHANNEL_BUFFER_SIZE = 65536 };

typedef struct Channel {
    int fd; // -1 once it is closed. It is first, where libraries that redirect a channel look.
    bool is_output, is_unbuffered, is_locked;
    int64_t position; // of the descriptor
    char *next, *end; // the bytes not yet taken, or the room left; equal once it is closed
    pthread_mutex_t lock;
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

static inline bool channel_is_free(const Channel *channel) {
    return !world_is_parallel && !channel->is_locked && !channel->is_unbuffered;
}

value channel_open(int fd, bool is_output);

// Gives the channel of a value that the caller keeps alive. A thread locks one at a time.
Channel *channel_lock(value boxed);
void channel_unlock(void);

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
