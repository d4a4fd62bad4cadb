#include "common/base/stage.h"

enum { BATCH_BYTES = 1 << 20 };

void stage_init(Stage *stage, StageWork *work, void *context, size_t stack_bytes) {
    *stage = (Stage){.work = work, .context = context, .stack_bytes = stack_bytes};
    pthread_mutex_init(&stage->lock, NULL);
    pthread_cond_init(&stage->changed, NULL);
}

static void work_through(const Stage *stage, StageBatch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        stage->work(stage->context, batch->items[i]);
    batch->count = batch->bytes = 0;
}

static void *serve(void *context) {
    Stage *stage = context;
    pthread_mutex_lock(&stage->lock);
    while (stage->done < stage->sent || !stage->is_closed) {
        if (stage->done == stage->sent) {
            pthread_cond_wait(&stage->changed, &stage->lock);
            continue;
        }
        StageBatch *batch = &stage->batches[stage->done % STAGE_BATCHES];
        pthread_mutex_unlock(&stage->lock);
        work_through(stage, batch);
        pthread_mutex_lock(&stage->lock);
        stage->done++;
        pthread_cond_signal(&stage->changed);
    }
    pthread_mutex_unlock(&stage->lock);
    return NULL;
}

static void start_thread(Stage *stage) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    stage->has_thread = pthread_attr_setstacksize(&attributes, stage->stack_bytes) == 0 &&
                        pthread_create(&stage->thread, &attributes, serve, stage) == 0;
    pthread_attr_destroy(&attributes);
    if (!stage->has_thread)
        stage->stack_bytes = 0;
}

// The one that the giver fills. Only the giver changes `sent`.
static StageBatch *open_batch(Stage *stage) {
    return &stage->batches[stage->sent % STAGE_BATCHES];
}

static void send_batch(Stage *stage, bool is_last) {
    if (!stage->has_thread) {
        work_through(stage, open_batch(stage));
        return;
    }
    pthread_mutex_lock(&stage->lock);
    stage->sent++;
    stage->is_closed = is_last;
    pthread_cond_signal(&stage->changed);
    while (stage->sent - stage->done == STAGE_BATCHES)
        pthread_cond_wait(&stage->changed, &stage->lock);
    pthread_mutex_unlock(&stage->lock);
}

void stage_give(Stage *stage, void *item, size_t bytes) {
    StageBatch *batch = open_batch(stage);
    batch->items[batch->count++] = item;
    batch->bytes += bytes;
    bool is_full = batch->count == STAGE_BATCH_ITEMS || batch->bytes >= BATCH_BYTES;
    if (is_full && !stage->has_thread && stage->stack_bytes > 0)
        start_thread(stage);
    if (is_full || stage->stack_bytes == 0)
        send_batch(stage, false);
}

void stage_finish(Stage *stage) {
    send_batch(stage, true);
    if (stage->has_thread)
        pthread_join(stage->thread, NULL);
    pthread_cond_destroy(&stage->changed);
    pthread_mutex_destroy(&stage->lock);
}
