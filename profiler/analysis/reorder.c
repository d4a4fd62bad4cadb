#include "profiler/analysis/reorder.h"

#include <stdlib.h>

enum { WINDOW = 1 << 18, BATCH = 256 }; // in events

typedef struct {
    LedgerEvent event;
    uint64_t position; // in the file
} Held;

typedef struct {
    Held *ring;
    uint32_t first, count, capacity; // the capacity is 0 or a power of two
} Queue;

struct Reorder {
    Ledger *ledger;
    Queue *queues;
    uint32_t queue_count, held;
    uint64_t position;
};

Reorder *reorder_new(Ledger *ledger) {
    Reorder *reorder = array_resize(NULL, 1, sizeof *reorder);
    *reorder = (Reorder){.ledger = ledger};
    return reorder;
}

static bool comes_before(const Queue *a, const Queue *b) {
    const Held *x = &a->ring[a->first];
    const Held *y = &b->ring[b->first];
    return x->event.time != y->event.time ? x->event.time < y->event.time
                                          : x->position < y->position;
}

static __attribute__((noinline)) void release(Reorder *reorder, uint32_t count) {
    for (; count > 0; count--) {
        Queue *earliest = NULL;
        for (Queue *queue = reorder->queues; queue < reorder->queues + reorder->queue_count;
             queue++)
            if (queue->count && (!earliest || comes_before(queue, earliest)))
                earliest = queue;
        ASSERT(earliest);
        ledger_apply(reorder->ledger, &earliest->ring[earliest->first].event);
        earliest->first = (earliest->first + 1) & (earliest->capacity - 1);
        earliest->count--;
        reorder->held--;
    }
}

static void grow(Queue *queue) {
    uint32_t old = queue->capacity;
    queue->capacity = MAX(old * 2, 64U);
    queue->ring = array_resize(queue->ring, queue->capacity, sizeof(Held));
    memcpy(queue->ring + old, queue->ring, queue->first * sizeof(Held));
}

static __attribute__((noinline)) void hold(Reorder *reorder, uint32_t domain,
                                           const LedgerEvent *event) {
    while (UNLIKELY(domain >= reorder->queue_count)) {
        reorder->queues = array_resize(reorder->queues, reorder->queue_count + 1, sizeof(Queue));
        reorder->queues[reorder->queue_count++] = (Queue){0};
    }
    Queue *queue = &reorder->queues[domain];
    if (queue->count == queue->capacity)
        grow(queue);
    queue->ring[(queue->first + queue->count++) & (queue->capacity - 1)] =
        (Held){*event, reorder->position++};
    if (++reorder->held == WINDOW)
        release(reorder, BATCH);
}

void reorder_add(Reorder *reorder, uint32_t domain, const LedgerEvent *event) {
    if (domain != 0 || reorder->queue_count != 1 || reorder->position < WINDOW) {
        hold(reorder, domain, event);
        return;
    }
    reorder_drain(reorder);
    ledger_apply(reorder->ledger, event);
}

void reorder_drain(Reorder *reorder) {
    if (reorder->held)
        release(reorder, reorder->held);
}

void reorder_free(Reorder *reorder) {
    for (uint32_t i = 0; i < reorder->queue_count; i++)
        free(reorder->queues[i].ring);
    free(reorder->queues);
    free(reorder);
}
