// Channels, for stubs that move bytes through their buffers.
#pragma once
#include "memory.h"

#ifdef CAML_INTERNALS
#include <pthread.h>

CAML_BEGIN_DECLARATIONS

#define IO_BUFFER_SIZE 65536
typedef int64_t file_offset;

// The runtime's own structure, under OCaml's names.
struct channel {
    int fd;
    char caml_flags[4];
    file_offset offset; // of the descriptor
    char *curr, *max;   // the input not yet taken. For output, `curr` ends what is unwritten.
    pthread_mutex_t caml_mutex;
    char *name;
    void *caml_links[3];
    char buff[IO_BUFFER_SIZE];
    __extension__ char end[0];
};

#define Channel(v) (*(struct channel **)Data_custom_val(v))

// A thread locks one channel at a time, and a raise unlocks it.
void caml_channel_lock(struct channel *channel);
void caml_channel_unlock(struct channel *channel);
#define Lock(channel) caml_channel_lock(channel)
#define Unlock(channel) caml_channel_unlock(channel)

// These need the lock, and may raise. The bytes lie outside the OCaml heap.
void caml_flush(struct channel *channel);
void caml_really_putblock(struct channel *channel, const char *bytes, intnat length);
int caml_getblock(struct channel *channel, char *bytes, intnat length); // 0 at the end of the file

CAML_END_DECLARATIONS
#endif
