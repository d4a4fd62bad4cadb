// Which thread, of which domain, makes each allocation of a trace.
#pragma once
#include "profiler/analysis/profile.h"

typedef struct {
    Arena *arena;
    Process *process;
    Pairs numbers;   // (thread, domain) to the index in the process's `workers`
    Map domains;     // a thread to its TraceMembership
    uint32_t thread; // of the allocations that come next, like `domain`
    uint32_t domain;
    // The last that was asked for. Its thread and domain are as the trace has them.
    uint32_t last_thread, last_domain;
    uint16_t last;
} WorkerFinder;

// This worker stands for whoever made a block before the trace began.
enum { EARLIER_WORKER = 0 };

WorkerFinder workers_begin(Arena *arena, Process *process);
void workers_end(WorkerFinder *finder);

void workers_switch(WorkerFinder *finder, uint32_t thread);
void workers_note_domain(WorkerFinder *finder, const TraceMembership *membership);
void workers_look_up(WorkerFinder *finder, uint32_t thread, uint32_t domain);

// Cria's traces give threads and domains in records, and memtrace's give domains in packets.
static inline uint16_t workers_find(WorkerFinder *finder, const TraceItem *alloc) {
    uint32_t thread = finder->thread + alloc->domain;
    uint32_t domain = finder->domain + alloc->alloc.domain_id;
    if (UNLIKELY(thread != finder->last_thread || domain != finder->last_domain))
        workers_look_up(finder, thread, domain);
    return finder->last;
}
