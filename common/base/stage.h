// A stage of a pipeline. It works on the items that it is given one at a time and in their order,
// on a thread of its own, so what it computes does not depend on timing. One thread at a time may
// give it items, and gives up all that each of them holds.
#pragma once
#include "common/base/macros.h"

#include <pthread.h>

typedef void StageWork(void *context, void *item);

// Items go over in batches, since to wake a thread takes longer than most of them do.
enum { STAGE_BATCHES = 16, STAGE_BATCH_ITEMS = 64 };

typedef struct {
    void *items[STAGE_BATCH_ITEMS];
    size_t count, bytes;
} StageBatch;

typedef struct {
    StageWork *work;
    void *context;
    size_t stack_bytes; // 0 if it is to have no thread
    bool has_thread;    // not before a batch is full
    pthread_t thread;
    StageBatch batches[STAGE_BATCHES]; // a ring

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t changed;
    size_t sent, done; // counts of batches
    bool is_closed;
} Stage;

// If `stack_bytes` is 0, or no such thread can be had, the giver of the items does the work.
void stage_init(Stage *stage, StageWork *work, void *context, size_t stack_bytes);

// `bytes` is the memory that the item holds. Waits while the stage is too far behind.
void stage_give(Stage *stage, void *item, size_t bytes);

// Returns once all the work is done.
void stage_finish(Stage *stage);
