#include "profiler/analysis/scan.h"

#include "profiler/analysis/native.h"
#include "profiler/analysis/origins.h"
#include "profiler/analysis/pruning.h"
#include "profiler/analysis/reorder.h"
#include "profiler/analysis/sources.h"

#include <errno.h>
#include <inttypes.h>

enum { MAX_HEAP_POINTS = 2000 };

typedef struct {
    Profile *profile;
    Process *process;
    OriginFinder *finder;
    Ledger *ledger;
    Reorder *reorder; // NULL if the file is in time order
    uint64_t from, to;
    uint32_t thread;
    uint8_t slack; // of the next allocation
    bool walked_at_exit, prunes;
    uint64_t heap_interval; // the least time between heap points
    Arena arena;
    Map retainers; // by the trace's path numbers
} Scan;

static void prune(Scan *scan) {
    if (scan->reorder)
        reorder_drain(scan->reorder);
    pruning_merge_origins(scan->profile);
    origin_finder_renumber(scan->finder);
}

static inline void take_event(Scan *scan, const TraceItem *item) {
    LedgerEvent event = {.time = item->time, .id = item->id, .kind = (uint8_t)item->kind};
    if (item->kind == TRACE_ALLOC) {
        bool wanted = item->time >= scan->from && item->time <= scan->to;
        uint32_t thread = MIN(scan->thread + item->domain, (uint32_t)UINT16_MAX);
        scan->process->threads = MAX(scan->process->threads, thread + 1);
        if (UNLIKELY(scan->prunes) && pruning_is_due(scan->profile))
            prune(scan);
        event.origin = origin_find(scan->finder, item, wanted);
        event.length = (uint32_t)MIN(item->alloc.length, UINT32_MAX);
        event.samples = (uint32_t)MIN(item->alloc.samples, UINT32_MAX);
        event.thread = (uint16_t)thread;
        event.source = (uint8_t)item->alloc.source;
        event.slack = scan->slack;
        scan->slack = 0;
    }
    if (item->time > scan->to)
        return;
    if (scan->reorder)
        reorder_add(scan->reorder, item->domain, &event);
    else
        ledger_apply(scan->ledger, &event);
}

static void take_heap(Scan *scan, const TraceItem *item) {
    Process *process = scan->process;
    if (item->time < scan->from || item->time > scan->to)
        return;
    process->most_heap_bytes = MAX(process->most_heap_bytes, item->heap.heap_bytes);
    process->most_resident_bytes = MAX(process->most_resident_bytes, item->heap.resident_bytes);
    HeapPoint *points = process->heap.items;
    uint32_t count = process->heap.count;
    // The newest point always stays, so the last one has the final counters.
    if (count >= 2 && points[count - 1].time - points[count - 2].time < scan->heap_interval)
        process->heap.count--;
    if (process->heap.count == MAX_HEAP_POINTS) {
        process->heap.count /= 2;
        for (size_t i = 0; i < process->heap.count; i++)
            points[i] = points[2 * i];
        scan->heap_interval = item->time / process->heap.count;
    }
    VEC_PUSH(&scan->profile->arena, &process->heap, (HeapPoint){item->time, item->heap});
}

static void take_step(Scan *scan, const TraceStep *step) {
    Profile *profile = scan->profile;
    const Retainer *parent = map_get_int(&scan->retainers, step->parent);
    Name name = name_of(&profile->names, step->name);
    uint32_t id = pairs_number(&profile->retainer_index, parent ? parent->id + 1 : 0, name->id);
    if (id == profile->retainers.count) {
        Retainer *retainer = ARENA_NEW(&profile->arena, Retainer);
        *retainer = (Retainer){.parent = parent,
                               .root = parent ? parent->root : retainer,
                               .name = name,
                               .kind = step->kind,
                               .id = id,
                               .depth = parent ? parent->depth + 1 : 1};
        VEC_PUSH(&profile->arena, &profile->retainers, retainer);
    }
    if (step->path)
        map_put_int(&scan->arena, &scan->retainers, step->path, profile->retainers.items[id]);
}

static void take_native_fact(Scan *scan, const TraceItem *item) {
    if (item->fact.kind == FACT_SLACK &&
        item->fact.slack < scan->process->status.info.word_bits / 8)
        scan->slack = (uint8_t)item->fact.slack;
    if (item->fact.kind == FACT_RESIDENT && item->time >= scan->from && item->time <= scan->to)
        native_note_resident(scan->process, &item->fact.resident);
}

static void take_note(Profile *profile, const char *text) {
    Name note = name_of(&profile->names, text);
    VEC_EACH (known, &profile->trace_notes)
        if (*known == note)
            return;
    VEC_PUSH(&profile->arena, &profile->trace_notes, note);
}

static void take_record(Scan *scan, const TraceItem *item) {
    if (scan->reorder)
        reorder_drain(scan->reorder);
    switch (item->kind) {
    case TRACE_FILE:
        sources_add(scan->profile, &item->file);
        return;
    case TRACE_THREAD:
        scan->thread = item->thread;
        return;
    case TRACE_HEAP:
        take_heap(scan, item);
        return;
    case TRACE_WALK:
        scan->walked_at_exit |= item->walk == TRACE_WALK_EXIT;
        return;
    case TRACE_STEP:
        take_step(scan, &item->step);
        return;
    case TRACE_HELD:
        scan->process->has_retainers = true;
        ledger_note_retainer(scan->ledger, item->id, map_get_int(&scan->retainers, item->path));
        return;
    case TRACE_ACCESS:
        ledger_note_access(scan->ledger, item->id, &item->access);
        return;
    case TRACE_NOTE:
        take_note(scan->profile, item->note);
        return;
    case TRACE_FACT:
        take_native_fact(scan, item);
        return;
    case TRACE_ALLOC:
    case TRACE_PROMOTE:
    case TRACE_COLLECT:
        break;
    }
    UNREACHABLE();
}

// The reader's strings go with the reader.
static void copy_status(Profile *profile, Process *process, const TraceStatus *status) {
    process->status = *status;
    TraceInfo *info = &process->status.info;
    const char **strings[] = {&info->executable, &info->host, &info->parameters, &info->context,
                              &info->command};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = name_of(&profile->names, *strings[i])->text;
}

static uint64_t microseconds(double seconds) {
    return seconds < 1e12 ? (uint64_t)(seconds * 1e6) : UINT64_MAX;
}

static void read_events(Profile *profile, Process *process, TraceReader *reader) {
    const TraceStatus *status = trace_reader_status(reader);
    const ProfileOptions *options = profile->options;
    copy_status(profile, process, status);
    process->sample_bytes = status->info.word_bits / 8.0 / status->info.rate;
    Scan scan = {.profile = profile,
                 .process = process,
                 .finder = origin_finder_new(profile, process),
                 .ledger = ledger_new(profile, process),
                 .prunes = options->stacks == STACKS_OF_LINES,
                 .from = microseconds(options->from),
                 .to = options->to > 0 ? microseconds(options->to) : UINT64_MAX};
    if (status->version == 3)
        scan.reorder = reorder_new(scan.ledger);
    for (TraceItem item; trace_read(reader, &item);) {
        if (LIKELY(item.kind <= TRACE_COLLECT))
            take_event(&scan, &item);
        else
            take_record(&scan, &item);
    }
    if (scan.reorder) {
        reorder_drain(scan.reorder);
        reorder_free(scan.reorder);
    }
    copy_status(profile, process, status);
    process->duration = MIN(status->duration, scan.to);
    process->end_is_exact =
        (status->info.flags & TRACE_MALLOC_ONLY) ||
        (scan.walked_at_exit && !status->truncated && scan.to >= status->duration);
    ledger_close(scan.ledger);
    origin_finder_free(scan.finder);
    arena_free(&scan.arena);
}

const char *profile_scan(Profile *profile, Input *input, const char *path) {
    Arena *arena = &profile->arena;
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    TraceReader *reader = trace_reader_open(input_read, input);
    const TraceStatus *status = trace_reader_status(reader);
    if (!status->error) {
        Process *process = ARENA_NEW(arena, Process);
        process->path = arena_string(arena, path, strlen(path));
        process->index = profile->processes.count;
        VEC_PUSH(arena, &profile->processes, process);
        read_events(profile, process, reader);
        process->status.truncated |= input_was_cut(input);
    }
    const char *cause = input_error(input) ? input_error(input) : status->error;
    uint64_t offset = input_error(input) ? input_offset(input) : status->error_offset;
    if (cause)
        cause = arena_printf(arena, "%s: at byte %" PRIu64 ": %s", name, offset, cause);
    trace_reader_close(reader);
    return cause;
}

const char *profile_add_trace(Profile *profile, const char *path) {
    Input *input = input_open(path, profile->options->show_progress);
    if (!input)
        return arena_printf(&profile->arena, "cannot read %s: %s", path, strerror(errno));
    const char *error = profile_scan(profile, input, path);
    input_close(input);
    return error;
}
