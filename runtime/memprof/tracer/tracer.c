// The life of a trace: its start, its files, the walks that it wants, and its end.
#include "runtime/core/actions.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/pauses.h"
#include "runtime/memprof/host/headroom.h"
#include "runtime/memprof/malloc/locations.h"
#include "runtime/memprof/malloc/mallocs.h"
#include "runtime/memprof/tracer/trace.h"
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    WALK_REST = 20, // a walk for a new file waits so many times as long as the last took
    BYTES_PER_SAMPLE = 2 * sizeof(Sample), // with what a walk or a rotation needs for it
};

Trace *trace;

static atomic_bool running;
static atomic_uint forks;       // not yet written
static uint64_t next_walk_time; // for a new file, by clock_now

bool tracer_is_running(void) {
    return atomic_load(&running);
}

uint64_t tracer_serial(void) {
    return trace ? trace->serial : 0;
}

static void flush(void) {
    trace_writer_flush(&trace->writer);
    if (!trace->writer.failed && !trace_file_send(&trace->file))
        trace->writer.failed = true;
}

// Starting

static void join_arguments(char *command, size_t room) {
    size_t length = 0;
    command[0] = '\0';
    for (char **argument = cria_process.arguments; *argument && length < room; argument++)
        length +=
            (size_t)snprintf(command + length, room - length, length ? " %s" : "%s", *argument);
}

// Read once, since the program may change its root.
static const char *executable_name(void) {
    static char name[PATH_MAX];
    if (!*name && readlink("/proc/self/exe", name, sizeof name - 1) < 0)
        snprintf(name, sizeof name, "%s", cria_process.arguments[0]);
    return name;
}

static void start_file(void) {
    char host[HOST_NAME_MAX + 1] = "", command[TRACE_MAX_NAME];
    gethostname(host, sizeof host - 1);
    join_arguments(command, sizeof command);
    bool tracks_access = cria_process.program->flags & PROGRAM_TRACKS_ACCESS;
    trace->file_start = trace->time;
    TraceInfo info = {
        .rate = trace->request.rate,
        .word_bits = 8 * sizeof(value),
        .pid = (uint64_t)getpid(),
        .start_time = trace->file_start,
        .executable = executable_name(),
        .host = host,
        .parameters = process_parameters(),
        .context = trace->request.context,
        .flags =
            TRACE_HAS_MARKINGS | (tracks_access ? TRACE_TRACKS_ACCESS : 0) | mallocs_trace_flags(),
        .parent_pid = (uint64_t)getppid(),
        .command = command,
        .run_start_time = trace->run_start,
        .file_number = trace->file_number,
        .carried = carried_count(),
    };
    trace_writer_start_zeroed(&trace->writer, &info, trace_file_write, &trace->file);
    trace->writer.tickets = trace->request.kept_files > 0 ? &carried_tickets : NULL;
    locations_reset();
    mallocs_start_file();
    holders_start_file();
    events_start_file();
    carried_write();
    figures_write_last();
    trace_writer_flush(&trace->writer);
    trace->writer.failed |= !trace_file_settle(&trace->file);
    trace->carried_bytes = trace->file.bytes;
    peaks_start_file();
    trace->is_walk_due = trace->file_number > 0 && info.carried > 0;
}

// Runs must differ, or merging their traces would not shrink the sampling error.
static uint64_t choose_seed(void) {
    const char *chosen = getenv("CRIA_TRACE_SEED");
    if (chosen && *chosen)
        return site_file_checksum(chosen, strlen(chosen));
    return clock_microseconds(CLOCK_REALTIME) ^ (uint64_t)getpid() << 40;
}

static TraceRequest copy_request(TraceRequest request) {
    if (request.pattern)
        request.pattern = descriptor_absolute_name(request.pattern);
    request.context = caml_stat_strdup(request.context);
    return request;
}

static void free_request(TraceRequest request) {
    free((void *)request.pattern);
    free((void *)request.context);
}

static void write_ending(TraceEnding ending) {
    trace_write_fact(&trace->writer, trace_now(), &(TraceFact){FACT_ENDING, .ending = ending});
    if (ending.reason == ENDING_LIMIT)
        trace_writer_flush(&trace->writer);
    else
        trace_writer_finish(&trace->writer, trace->time);
    if (!trace->is_abandoned && !trace_file_settle(&trace->file))
        trace->writer.failed = true;
}

// C code may call exit anywhere, where the heap cannot be walked.
static void finish_at_c_exit(void) {
    world_lock();
    mallocs_write_all();
    if (trace) {
        write_ending(trace->is_ending ? trace->ending : (TraceEnding){ENDING_EXIT});
        trace->writer.failed = true; // so that domains which still run add nothing
    }
    world_unlock();
}

// A trace that starts from the heap takes all those samples at once.
static bool has_room_to_start(const TraceRequest *request) {
    double words = (double)heap_words() + (double)minor_total_size();
    double samples = words * MIN(request->rate, 0.5); // no block has fewer than two words
    return !request->samples_heap || headroom_allows((uint64_t)samples * BYTES_PER_SAMPLE);
}

const char *tracer_start(const TraceRequest *request) {
    static char message[PATH_MAX + 128];
    static uint64_t started;
    Trace *fresh = has_room_to_start(request) ? calloc(1, sizeof *fresh) : NULL;
    if (!fresh)
        return "there is too little memory for a trace at this rate";
    const char *fault = request->pattern
                            ? trace_file_open(&fresh->file, request->pattern, request->kept_files)
                            : trace_file_adopt(&fresh->file, request->descriptor);
    if (fault) {
        snprintf(message, sizeof message, "cannot write the trace %s: %s", fresh->file.name, fault);
        free(fresh);
        return message;
    }
    trace = fresh;
    trace->request = copy_request(*request);
    trace->serial = ++started;
    trace->epoch = clock_microseconds(CLOCK_REALTIME) - clock_now();
    trace->run_start = trace_now();
    atomic_store(&forks, 0);
    uint64_t seed = choose_seed() + started;
    figures_start();
    peaks_start();
    events_start(seed);
    if (request->samples_heap)
        carried_draw_from_heap(seed * 3);
    start_file();
    mallocs_start(&trace->writer, flush, trace->request.rate, trace->epoch);
    atomic_store(&running, true);
    if (started == 1)
        atexit(finish_at_c_exit);
    return NULL;
}

// Ending

static void discard_trace(void) {
    mallocs_stop();
    events_stop();
    carried_stop();
    mapped_files_stop();
    pauses_stop_timing();
    atomic_store(&running, false);
    if (!trace->is_abandoned)
        trace_file_close(&trace->file);
    free_request(trace->request);
    free(trace);
    trace = NULL;
}

static void write_forks(void) {
    TraceFork fork = {trace->request.pattern && strstr(trace->request.pattern, "%p")};
    for (unsigned count = atomic_exchange(&forks, 0); count > 0; count--)
        trace_write_fact(&trace->writer, trace_now(), &(TraceFact){FACT_FORK, .fork = fork});
}

static void write_last_figures(void) {
    mallocs_write_all();
    write_forks();
    figures_write_last();
}

// What is flushed here is safe if the process is killed during the walk.
void tracer_end(TraceEnding ending) {
    if (!trace || trace->is_ending)
        return;
    if (trace->writer.failed) {
        discard_trace();
        return;
    }
    trace->is_ending = true;
    trace->ending = ending;
    sampling_stop(&trace_consumer);
    write_last_figures();
    mallocs_stop();
    flush();
}

// A walk that is under way belongs to the old file, and is let go.
static void rotate(void) {
    static bool has_warned;
    write_last_figures();
    write_ending((TraceEnding){ENDING_ROTATION});
    if (trace->writer.failed) {
        discard_trace();
        return;
    }
    const char *fault = trace_file_rotate(&trace->file);
    if (fault && !has_warned)
        process_warn("cannot rotate the trace %s: %s; it starts again in place, with what is live",
                     trace->file.name, fault);
    has_warned |= fault != NULL;
    trace->earlier_samples += trace->writer.clock;
    memset(&trace->writer, 0, sizeof trace->writer);
    trace->file_number++;
    trace->is_walking = false;
    start_file();
}

// Walks

bool tracer_wants_walk(TraceWalk *reason) {
    if (!trace)
        return false;
    *reason = trace->is_ending ? TRACE_WALK_EXIT : TRACE_WALK_PEAK;
    bool at_peak = trace->has_marked && !trace->is_ending && peaks_want_walk();
    trace->has_marked = false;
    return trace->is_ending || at_peak || (trace->is_walk_due && clock_now() >= next_walk_time);
}

void tracer_begin_walk(TraceWalk reason) {
    if (!trace)
        return;
    trace->is_walking = true;
    trace->is_walk_due = false;
    trace->walk_reason = reason;
    trace->walk_moment = trace_moment(trace_now());
    peaks_note_walk();
    next_walk_time = UINT64_MAX;
}

void tracer_end_walk(const Retainers *found) {
    static uint64_t warned_serial;
    next_walk_time = clock_now();
    if (!trace || !trace->is_walking)
        return;
    trace->is_walking = false;
    next_walk_time += WALK_REST * (trace_now() - trace->file_start - trace->walk_moment.time);
    bool is_last = trace->walk_reason == TRACE_WALK_EXIT;
    if (is_last)
        events_write_accesses();
    if (found->holdings) {
        holders_write(found);
    } else if (warned_serial != trace->serial) {
        warned_serial = trace->serial;
        trace_write_note(&trace->writer, "Memory was too short for a walk of the heap, so some "
                                         "holders are missing, and garbage may count as live.");
    }
    if (is_last) {
        write_ending(trace->ending);
        discard_trace();
    }
}

// Chores

// Asks the system only when the samples have grown.
static bool has_room_to_go_on(void) {
    size_t bytes = sampling_bytes();
    if (bytes < trace->allowed_bytes + SAMPLES_PER_CHECK * sizeof(Sample))
        return true;
    trace->allowed_bytes = bytes;
    return headroom_allows(bytes / 2);
}

void tracer_do_chores(void) {
    if (!trace)
        return;
    if (trace->writer.failed) {
        discard_trace();
    } else if (trace->is_ending) {
        return;
    } else if (!has_room_to_go_on()) {
        process_warn("too little memory for the samples of the trace %s; tracing stops. A lower "
                     "rate needs less",
                     trace->file.name);
        tracer_end((TraceEnding){ENDING_LIMIT});
    } else if (!trace_is_full()) {
        write_forks();
        figures_write_if_due();
    } else if (trace->request.kept_files > 0) {
        rotate();
    } else {
        process_warn("the trace %s has reached CRIA_TRACE_LIMIT; tracing stops", trace->file.name);
        tracer_end((TraceEnding){ENDING_LIMIT});
    }
}

void tracer_tick(void) {
    if (!trace || trace->is_ending)
        return;
    mallocs_write_due();
    figures_write();
    flush();
}

// Forks

void tracer_note_fork(void) {
    atomic_fetch_add(&forks, 1);
}

void tracer_abandon(void) {
    atomic_store(&running, false);
    if (!trace)
        return;
    trace->writer.failed = trace->is_abandoned = true;
    mallocs_abandon();
    trace_file_abandon(&trace->file);
}

void tracer_resume_in_child(void) {
    if (!trace || !trace->is_abandoned)
        return;
    TraceRequest request = copy_request(trace->request);
    bool resumes = !trace->is_ending && request.pattern && strstr(request.pattern, "%p");
    discard_trace();
    const char *fault = resumes ? tracer_start(&request) : NULL;
    if (fault)
        process_warn("%s", fault);
    free_request(request);
}
