#include "profiler/analysis/workers.h"

// A sample has 16 bits for its worker. Past these, threads go untold, and then domains too.
enum { MOST_THREADS = 1 << 15, MOST_WORKERS = 1 << 16 };

WorkerFinder workers_begin(Arena *arena, Process *process) {
    WorkerFinder finder = {arena, process};
    workers_look_up(&finder, UNKNOWN_WORKER, UNKNOWN_WORKER);
    ASSERT(finder.last == EARLIER_WORKER);
    return finder;
}

void workers_end(WorkerFinder *finder) {
    pairs_free(&finder->numbers);
}

void workers_switch(WorkerFinder *finder, uint32_t thread) {
    const TraceMembership *membership = map_get_int(&finder->domains, thread);
    finder->thread = thread;
    finder->domain = membership ? (uint32_t)membership->domain : 0;
}

void workers_note_domain(WorkerFinder *finder, const TraceMembership *membership) {
    if (!map_get_int(&finder->domains, membership->thread))
        map_put_int(finder->arena, &finder->domains, membership->thread,
                    arena_copy(finder->arena, membership, sizeof *membership));
    workers_switch(finder, finder->thread);
}

void workers_look_up(WorkerFinder *finder, uint32_t thread, uint32_t domain) {
    Process *process = finder->process;
    finder->last_thread = thread;
    finder->last_domain = domain;
    process->threads = MAX(process->threads, thread + 1);
    Worker worker = {thread < MOST_THREADS ? thread : UNKNOWN_WORKER, domain};
    uint32_t number = pairs_number(&finder->numbers, worker.thread, worker.domain);
    if (number == process->workers.count && number < MOST_WORKERS)
        VEC_PUSH(finder->arena, &process->workers, worker);
    finder->last = number < MOST_WORKERS ? (uint16_t)number : EARLIER_WORKER;
}
