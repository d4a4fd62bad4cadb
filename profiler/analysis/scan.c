#include "profiler/analysis/scan.h"

#include "profiler/analysis/holders.h"
#include "profiler/analysis/memory.h"
#include "profiler/analysis/native.h"
#include "profiler/analysis/origins.h"
#include "profiler/analysis/pruning.h"
#include "profiler/analysis/reorder.h"
#include "profiler/analysis/sources.h"
#include "profiler/analysis/workers.h"

#include <stdlib.h>

enum {
    FILE_ID_SHIFT = 44,             // each file of a run numbers its samples from 0
    LONGEST_GAP = 60 * 1000 * 1000, // between traces that share a timeline
};

// What is known of the file being read.
typedef struct {
    uint64_t first_id, start_time; // on the run's scales
    uint64_t carried_left;         // of its first allocations
    uint64_t carried_samples;      // what they add to the file's own clock
    uint64_t start_clock;          // the run's, once they have been read
    uint64_t number;
    bool has_begun;  // something other than those has come
    bool follows_on; // the file just before it was read
    uint8_t slack;   // of the next allocation
    Moment walked;   // what the latest walk saw
    Arena arena;
    Map retainers; // by its path numbers
} FileState;

struct Scan {
    Profile *profile;
    Process *process;
    OriginFinder *finder;
    WorkerFinder workers;
    Ledger *ledger;
    Reorder *reorder;  // NULL if the file is in time order
    uint64_t from, to; // on the process's scale
    bool prunes, is_past_end;
    FileState file;
};

// Events

static void prune(Scan *scan) {
    if (scan->reorder)
        reorder_drain(scan->reorder);
    pruning_merge_origins(scan->profile);
    origin_finder_renumber(scan->finder);
}

// What the earlier files left live and this one has not repeated is gone, or at least out of sight.
static void begin_file_proper(Scan *scan) {
    scan->file.has_begun = true;
    scan->file.start_clock = scan->process->clock;
    if (scan->file.first_id)
        ledger_forget_before(scan->ledger, scan->file.first_id, scan->file.start_time);
}

static uint64_t run_clock(const Scan *scan, uint64_t clock) {
    return scan->file.start_clock + clock - MIN(clock, scan->file.carried_samples);
}

static void pass_end(Scan *scan) {
    scan->is_past_end = true;
    scan->process->window_clock = scan->process->clock;
}

static void describe_allocation(Scan *scan, const TraceItem *item, LedgerEvent *event) {
    FileState *file = &scan->file;
    if (UNLIKELY(scan->prunes) && pruning_is_due(scan->profile))
        prune(scan);
    event->is_outside |= !origin_finder_step(scan->finder, item) || event->time < scan->from;
    bool wanted = !event->is_outside || scan->process->tells_garbage; // reachable.h needs them all
    if (UNLIKELY(file->carried_left)) {
        file->carried_left--;
        file->carried_samples += item->alloc.samples;
        event->is_carried = true;
    } else if (UNLIKELY(!file->has_begun)) {
        begin_file_proper(scan);
    }
    event->origin = wanted ? origin_find(scan->finder, item) : NULL;
    event->length = (uint32_t)MIN(item->alloc.length, UINT32_MAX);
    event->samples = (uint32_t)MIN(item->alloc.samples, UINT32_MAX);
    event->worker = event->is_carried ? EARLIER_WORKER : workers_find(&scan->workers, item);
    event->source = (uint8_t)item->alloc.source;
    event->slack = file->slack;
    file->slack = 0;
}

static inline void take_event(Scan *scan, const TraceItem *item) {
    LedgerEvent event = {.time = item->time + scan->file.start_time,
                         .id = item->id + scan->file.first_id,
                         .kind = (uint8_t)item->kind};
    if (UNLIKELY(event.time > scan->to)) {
        if (!scan->is_past_end)
            pass_end(scan);
        event.is_outside = true;
    }
    if (item->kind == TRACE_ALLOC)
        describe_allocation(scan, item, &event);
    if (UNLIKELY(event.time > scan->to) && !scan->process->tells_garbage)
        return;
    if (scan->reorder)
        reorder_add(scan->reorder, item->domain, &event);
    else
        ledger_apply(scan->ledger, &event);
}

// Records

static Retainer *path_of(const Scan *scan, uint64_t number) {
    return map_get_int(&scan->file.retainers, number);
}

static Moment moment_of(const Scan *scan, const TraceMoment *moment) {
    return (Moment){run_clock(scan, moment->clock), moment->time + scan->file.start_time};
}

static void take_marking(Scan *scan, const TraceMoment *moment) {
    Process *process = scan->process;
    Moment start = moment_of(scan, moment);
    if (process->markings.count)
        start.clock = MAX(start.clock, VEC_LAST(&process->markings).clock);
    VEC_PUSH(&scan->profile->arena, &process->markings, start);
    ledger_note_marking(scan->ledger);
}

static void take_walk(Scan *scan, const TraceItem *item) {
    scan->file.walked = (Moment){scan->process->clock, item->time + scan->file.start_time};
    scan->profile->walks++;
    if (item->walk != TRACE_WALK_EXIT)
        return;
    scan->process->walked_at_exit = true;
    scan->process->work_time = scan->file.walked.time;
    ledger_note_exit(scan->ledger);
}

static void take_snapshot(Scan *scan, const TraceMoment *moment) {
    scan->file.walked = moment_of(scan, moment);
    VEC_PUSH(&scan->profile->arena, &scan->process->walks, scan->file.walked);
    if (scan->process->walked_at_exit)
        scan->process->work_time = scan->file.walked.time;
}

static void take_carried(Scan *scan, const TraceCarried *carried) {
    uint64_t first_id = scan->file.first_id;
    uint64_t earlier_first_id = first_id - ((uint64_t)1 << FILE_ID_SHIFT);
    if (!scan->file.follows_on ||
        !ledger_link(scan->ledger, first_id + carried->id, earlier_first_id + carried->previous_id))
        ledger_date(scan->ledger, first_id + carried->id, (Moment){carried->clock, carried->time},
                    scan->from);
}

static void take_fact(Scan *scan, const TraceFact *fact, uint64_t time) {
    Process *process = scan->process;
    bool is_in_window = time >= scan->from && time <= scan->to;
    switch (fact->kind) {
    case FACT_MARKING:
        take_marking(scan, &fact->moment);
        return;
    case FACT_SNAPSHOT:
        take_snapshot(scan, &fact->moment);
        return;
    case FACT_EXTENT:
        if (path_of(scan, fact->extent.path))
            holders_note_extent(path_of(scan, fact->extent.path), scan->profile->walks,
                                &fact->extent);
        return;
    case FACT_ALSO_HELD: {
        const Retainer *path = path_of(scan, fact->also_held.path);
        ledger_note_other_root(scan->ledger, fact->also_held.id + scan->file.first_id,
                               path ? path->root : NULL);
        return;
    }
    case FACT_MEMORY:
        if (is_in_window)
            memory_note_parts(&scan->profile->arena, process, time, &fact->memory);
        return;
    case FACT_COLLECTOR:
        if (is_in_window)
            memory_note_collector(process, &fact->collector);
        return;
    case FACT_RESIDENT:
        if (!is_in_window)
            return;
        native_note_resident(process, &fact->resident);
        memory_note_native(&scan->profile->arena, process, time, &fact->resident);
        return;
    case FACT_SLACK:
        if (fact->slack < process->status.info.word_bits / 8)
            scan->file.slack = (uint8_t)fact->slack;
        return;
    case FACT_CARRIED:
        take_carried(scan, &fact->carried);
        return;
    case FACT_FORK:
        *(fact->fork.is_followed ? &process->followed_children : &process->unseen_children) += 1;
        return;
    case FACT_ENDING:
        process->ending = fact->ending;
        return;
    case FACT_DOMAIN:
        workers_note_domain(&scan->workers, &fact->membership);
        return;
    case FACT_KINDS_END:
        break;
    }
    UNREACHABLE();
}

static void take_step(Scan *scan, const TraceStep *step) {
    Retainer *path = holders_extend(scan->profile, path_of(scan, step->parent), step);
    if (step->path)
        map_put_int(&scan->file.arena, &scan->file.retainers, step->path, path);
}

static void take_access(Scan *scan, const TraceItem *item) {
    TraceAccess access = item->access;
    access.first = run_clock(scan, access.first);
    access.last = run_clock(scan, access.last);
    ledger_note_access(scan->ledger, item->id + scan->file.first_id, &access);
}

static void take_note(Profile *profile, const char *text) {
    Name note = name_of(&profile->names, text);
    VEC_EACH (known, &profile->trace_notes)
        if (*known == note)
            return;
    VEC_PUSH(&profile->arena, &profile->trace_notes, note);
}

static void take_record(Scan *scan, const TraceItem *item) {
    uint64_t time = item->time + scan->file.start_time;
    if (scan->reorder)
        reorder_drain(scan->reorder);
    bool has_clock = item->kind == TRACE_WALK || item->kind == TRACE_ACCESS ||
                     (item->kind == TRACE_FACT && item->fact.kind == FACT_MARKING);
    if (has_clock && !scan->file.has_begun && !scan->file.carried_left)
        begin_file_proper(scan);
    switch (item->kind) {
    case TRACE_FILE:
        sources_add(scan->profile, &item->file);
        return;
    case TRACE_THREAD:
        workers_switch(&scan->workers, item->thread);
        return;
    case TRACE_HEAP:
        if (time >= scan->from && time <= scan->to)
            memory_note_heap(&scan->profile->arena, scan->process, time, &item->heap);
        return;
    case TRACE_WALK:
        take_walk(scan, item);
        return;
    case TRACE_STEP:
        take_step(scan, &item->step);
        return;
    case TRACE_HELD:
        scan->process->has_retainers = true;
        ledger_note_retainer(scan->ledger, item->id + scan->file.first_id,
                             path_of(scan, item->path), scan->file.walked);
        return;
    case TRACE_ACCESS:
        take_access(scan, item);
        return;
    case TRACE_CAUSE:
        native_note_cause(scan->profile, scan->process, scan->finder, item);
        return;
    case TRACE_NOTE:
        take_note(scan->profile, item->note);
        return;
    case TRACE_FACT:
        take_fact(scan, &item->fact, time);
        return;
    case TRACE_ALLOC:
    case TRACE_PROMOTE:
    case TRACE_COLLECT:
        break;
    }
    UNREACHABLE();
}

// Processes

static const char *program_alone(Profile *profile, const TraceInfo *info) {
    size_t length = strlen(info->executable);
    bool starts_with_it = length && strncmp(info->command, info->executable, length) == 0;
    return name_intern(&profile->names, info->command,
                       starts_with_it ? length : strcspn(info->command, " "))
        ->text;
}

// The reader's strings go with the reader.
static TraceInfo copy_info(Profile *profile, TraceInfo info) {
    if (!profile->options->keeps_arguments)
        info.command = program_alone(profile, &info);
    const char **strings[] = {&info.executable, &info.host, &info.parameters, &info.context,
                              &info.command};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = name_of(&profile->names, *strings[i])->text;
    info.start_time = run_start_time(&info);
    return info;
}

static uint64_t microseconds(double seconds) {
    return seconds < 1e12 ? (uint64_t)(seconds * 1e6 + 0.5) : UINT64_MAX;
}

// Traces share the time of day. One that began long after all the others had ended is another run,
// and starts at 0 again.
static uint64_t place_on_timeline(Profile *profile, uint64_t start) {
    if (profile->processes.count == 0 || start < profile->epoch ||
        start - profile->epoch > profile->latest_end + LONGEST_GAP) {
        profile->epoch = start;
        profile->latest_end = 0;
    }
    return start - profile->epoch;
}

static Scan *begin_process(Profile *profile, const TraceStatus *status, const char *path) {
    const ProfileOptions *options = profile->options;
    Process *process = ARENA_NEW(&profile->arena, Process);
    process->path = arena_string(&profile->arena, path, strlen(path));
    process->index = profile->processes.count;
    process->status = *status;
    process->status.info = copy_info(profile, status->info);
    process->status.skipped_packets = 0;
    process->sample_bytes = status->info.word_bits / 8.0 / status->info.rate;
    process->offset = place_on_timeline(profile, process->status.info.start_time);
    process->tells_garbage = status->info.flags & TRACE_HAS_MARKINGS;
    process->missing_files = status->info.file_number;
    process->was_attached = status->info.file_number == 0 && status->info.carried > 0;
    VEC_PUSH(&profile->arena, &profile->processes, process);

    uint64_t from = microseconds(options->from);
    uint64_t to = options->to > 0 ? microseconds(options->to) : UINT64_MAX;
    Scan *scan = array_resize(NULL, 1, sizeof *scan);
    *scan = (Scan){.profile = profile,
                   .process = process,
                   .finder = origin_finder_new(profile, process),
                   .workers = workers_begin(&profile->arena, process),
                   .ledger = ledger_new(profile, process),
                   .prunes = options->stacks == STACKS_OF_LINES,
                   .from = to < process->offset ? UINT64_MAX : from - MIN(from, process->offset),
                   .to = to - MIN(to, process->offset)};
    if (status->version == 3)
        scan->reorder = reorder_new(scan->ledger);
    return scan;
}

static bool continues(const Scan *scan, const TraceInfo *info) {
    const TraceInfo *first = &scan->process->status.info;
    return info->file_number > scan->file.number && info->pid == first->pid &&
           run_start_time(info) == first->start_time && strcmp(info->host, first->host) == 0 &&
           info->rate == first->rate && info->word_bits == first->word_bits &&
           scan->process->files < UINT64_MAX >> FILE_ID_SHIFT;
}

static void begin_file(Scan *scan, const TraceInfo *info) {
    Process *process = scan->process;
    uint64_t skipped = process->files ? info->file_number - scan->file.number - 1 : 0;
    uint64_t start = info->start_time - MIN(info->start_time, process->status.info.start_time);
    process->missing_files += skipped;
    process->ending = (TraceEnding){ENDING_EXIT};
    process->walked_at_exit = false;
    arena_free(&scan->file.arena);
    scan->file = (FileState){.first_id = (uint64_t)process->files << FILE_ID_SHIFT,
                             .start_time = MAX(start, process->read.time),
                             .carried_left = info->carried,
                             .number = info->file_number,
                             .follows_on = process->files && !skipped};
    workers_switch(&scan->workers, 0);
    process->files++;
}

static void end_file(Scan *scan, const TraceStatus *status) {
    Process *process = scan->process;
    if (!scan->file.has_begun)
        begin_file_proper(scan);
    process->status.truncated |= status->truncated;
    process->status.skipped_packets += status->skipped_packets;
    process->read.time = scan->file.start_time + status->duration;
}

Process *scan_trace(Profile *profile, TraceReader *reader, const char *path) {
    const TraceStatus *status = trace_reader_status(reader);
    if (status->error)
        return NULL;
    TraceItem item;
    bool has_item = trace_read(reader, &item); // which also gives Cria's part of the info
    if (profile->scan && !continues(profile->scan, &status->info))
        scan_finish(profile);
    if (!profile->scan)
        profile->scan = begin_process(profile, status, path);
    Scan *scan = profile->scan;
    begin_file(scan, &status->info);
    for (; has_item; has_item = trace_read(reader, &item)) {
        if (LIKELY(item.kind <= TRACE_COLLECT))
            take_event(scan, &item);
        else
            take_record(scan, &item);
    }
    if (scan->reorder)
        reorder_drain(scan->reorder);
    end_file(scan, status);
    return scan->process;
}

void scan_finish(Profile *profile) {
    Scan *scan = profile->scan;
    if (!scan)
        return;
    Process *process = scan->process;
    process->read.clock = process->clock;
    process->duration = MIN(process->read.time, scan->to);
    process->work_time =
        MIN(process->work_time ? process->work_time : UINT64_MAX, process->duration);
    bool is_whole = !process->status.truncated && scan->to >= process->read.time;
    process->end_is_exact = (process->status.info.flags & TRACE_MALLOC_ONLY) || process->is_dump ||
                            (process->walked_at_exit && is_whole);
    profile->latest_end = MAX(profile->latest_end, process->offset + process->read.time);
    profile->final_walk =
        process->index == 0 && process->end_is_exact ? profile->walks : UINT32_MAX;
    ledger_close(scan->ledger);
    if (scan->is_past_end && process->tells_garbage)
        process->clock = process->window_clock;
    if (scan->reorder)
        reorder_free(scan->reorder);
    origin_finder_free(scan->finder);
    workers_end(&scan->workers);
    arena_free(&scan->file.arena);
    free(scan);
    profile->scan = NULL;
}
