#include "profiler/monitor/leaks.h"

#include "common/base/name.h"
#include "profiler/monitor/reach.h"

enum { LEAST_SAMPLES_TO_NOTE = 30 };

typedef struct {
    Session *session;
    Arena *arena;
    NameTable paths; // a root's path is its name's number, plus one
    Map path_of_root;
} Holders;

static void note_unjudged(Session *session, uint64_t samples, const char *reason) {
    if (samples >= LEAST_SAMPLES_TO_NOTE && samples > session->blocks.live_samples / 10)
        session_note(session, "Lost blocks of %s were not told from reachable ones, since %s.",
                     basename(session->executable), reason);
}

void leaks_note_unscanned(Session *session, const char *reason) {
    note_unjudged(session, session->blocks.live_samples, reason);
}

static TraceStep step_for(const Holders *holders, const Root *root) {
    const SymbolFinder *symbols = &holders->session->run->symbols;
    if (!root)
        return (TraceStep){.kind = TRACE_STEP_LOST, .name = "nothing (lost)"};
    if (root->kind == ROOT_STACK)
        return (TraceStep){.kind = TRACE_STEP_OTHER, .name = "a thread's stack"};
    const char *name = root->module ? symbols->name_variable(symbols->context, root->module->name,
                                                             root->address - root->module->start)
                                    : NULL;
    if (name)
        return (TraceStep){.kind = TRACE_STEP_GLOBAL, .name = name};
    return (TraceStep){.kind = TRACE_STEP_OTHER,
                       .name = root->module ? arena_printf(holders->arena, "the data of %s",
                                                           basename(root->module->name))
                                            : "mapped or thread-local memory"};
}

static uint32_t path_of(Holders *holders, const Root *root) {
    uint32_t path = (uint32_t)(uintptr_t)map_get(&holders->path_of_root, root);
    if (path)
        return path;
    TraceStep step = step_for(holders, root);
    uint32_t known = holders->paths.count;
    step.path = name_of(&holders->paths, step.name)->id + 1;
    if (step.path > known)
        trace_write_step(holders->session->writer, &step);
    map_put(holders->arena, &holders->path_of_root, root, (void *)(uintptr_t)step.path);
    return step.path;
}

static uint64_t samples_outside(const Session *session, const Chunks *chunks) {
    uint64_t samples = 0;
    MAP_EACH (entry, &session->blocks.live)
        if (chunks_index_of(chunks, (uintptr_t)entry->key) == NO_CHUNK)
            samples += ((const LiveBlock *)entry->value)->samples;
    return samples;
}

static void write_holders(Session *session, Arena *arena, const Chunks *chunks,
                          const Root **roots) {
    Holders holders = {session, arena};
    trace_write_walk(session->writer, session->time, TRACE_WALK_EXIT);
    for (int round = 0; round < 2; round++) { // the steps come first
        MAP_EACH (entry, &session->blocks.live) {
            uint32_t chunk = chunks_index_of(chunks, (uintptr_t)entry->key);
            uint32_t path = chunk == NO_CHUNK ? 0 : path_of(&holders, roots[chunk]);
            if (path && round == 1)
                trace_write_held(session->writer, ((const LiveBlock *)entry->value)->id, path);
        }
    }
    name_table_free(&holders.paths);
}

static pid_t find_thread(Session *session, pid_t own_id) {
    ThreadIds ids = procfs_threads(&session->arena, session->pid);
    VEC_EACH (id, &ids)
        if (procfs_own_id(*id) == own_id)
            return *id;
    return 0;
}

void leaks_find(Session *session, const Event *event) {
    if (session->was_scanned || session->blocks.live_samples == 0)
        return;
    session->was_scanned = true;
    pid_t waiting = session->is_visible ? find_thread(session, event->exit.thread_id) : 0;
    Memory *memory = waiting ? memory_open(waiting) : NULL; // the first may have left
    if (!memory) {
        leaks_note_unscanned(session, "the system does not let Cria read its memory");
        return;
    }
    Arena arena = {0};
    Threads threads = threads_stop(&arena, session->pid, waiting);
    VEC_PUSH(&arena, &threads, (Thread){waiting, .stack_pointer = event->exit.stack_pointer});
    Regions regions = procfs_regions(&arena, waiting, true);
    Chunks chunks = chunks_find(&arena, memory, &regions);
    uint64_t unjudged = samples_outside(session, &chunks);
    Snapshot snapshot = {memory,
                         &regions,
                         &chunks,
                         &threads,
                         session->executable,
                         session->run->board,
                         event->exit.own_start,
                         event->exit.own_end,
                         &session->threads};
    const Root **roots =
        unjudged < session->blocks.live_samples ? reach_roots(&arena, &snapshot) : NULL;
    // A process that is killed meanwhile reads as zeros, and all would seem lost.
    bool has_lasted = procfs_regions(&arena, waiting, false).count > 0;
    if (roots && has_lasted)
        write_holders(session, &arena, &chunks, roots);
    if (has_lasted)
        note_unjudged(session, unjudged, "Cria can walk only the heaps of glibc's malloc");
    session->was_scanned = has_lasted;
    threads_resume(&threads);
    memory_close(memory);
    arena_free(&arena);
}
