#include "runtime/memprof/tracer/tracer.h"
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/control/service.h"
#include "runtime/memprof/malloc/locations.h"
#include "runtime/memprof/malloc/mallocs.h"
#include "runtime/memprof/retainers/reach.h"
#include "runtime/memprof/sampler/clock.h"
#include "runtime/memprof/tracer/accesses.h"
#include "runtime/memprof/tracer/trace_file.h"
#include <caml/fail.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    HEAP_RECORD_MICROSECONDS = 10 * 1000, // the least time between two, at the ends of cycles
    LEAST_PEAK_WORDS = 1 << 20,           // a smaller heap is not worth a walk
    PEAK_MARGIN = 2,
    BIRTHS_PER_READING = 8,
};

typedef struct {
    TraceWriter writer;
    TraceOutput file;
    TraceRequest request; // its texts are copies
    uint64_t serial;
    uint64_t epoch; // the time of day, less clock_now
    unsigned births;
    uint64_t time, coarse_time, collections_at_time, heap_record_time;
    uintnat walked_words; // the live words at the last walk for a peak
    uintnat top_words;    // the heap's high-water mark at the last heap record
    bool walk_due, abandoned;
    Sampler external;
    WordMap external_ids; // by token
} Trace;

static Trace *trace;
static atomic_bool running;

bool tracer_is_running(void) {
    return atomic_load(&running);
}

uint64_t tracer_serial(void) {
    return trace ? trace->serial : 0;
}

static bool is_full(void) {
    return trace->request.byte_limit != 0 && trace->file.bytes >= trace->request.byte_limit;
}

static uint64_t now(void) {
    return trace->time = trace->epoch + clock_now();
}

// Samples in quick succession share a reading, as long as the cheap clock has not ticked.
static uint64_t time_of_birth(void) {
    struct timespec coarse;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &coarse);
    uint64_t tick = (uint64_t)coarse.tv_sec << 32 | (uint64_t)coarse.tv_nsec;
    if (tick == trace->coarse_time && ++trace->births % BIRTHS_PER_READING != 0)
        return trace->time;
    trace->coarse_time = tick;
    return now();
}

// The events of one collection share one reading of the clock.
static uint64_t time_of_collection(void) {
    uint64_t collections = minor_heap.collections + major_cycle.completed;
    if (collections == trace->collections_at_time)
        return trace->time;
    trace->collections_at_time = collections;
    return now();
}

static uint64_t resident_bytes(void) {
    char text[128] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *second = read(file, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    close(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

// The heap may have grown to a new high and shrunk again since the last record.
static uintnat heap_words_to_record(void) {
    bool has_risen = major_heap.top_words > trace->top_words;
    trace->top_words = major_heap.top_words;
    return has_risen ? major_heap.top_words : heap_words();
}

static void write_heap(void) {
    TraceHeap heap = {
        .heap_bytes = Bsize_wsize((uint64_t)heap_words_to_record() + minor_size()),
        .resident_bytes = resident_bytes(),
        .allocated_words = minor_allocated_words() + major_cycle.direct_words,
        .promoted_words = minor_heap.promoted_words,
        .minor_collections = minor_heap.collections,
        .major_collections = major_cycle.completed,
    };
    trace->heap_record_time = now();
    trace_write_heap(&trace->writer, trace->time, &heap);
}

static uint64_t write_alloc(uintnat size, uintnat count, TraceSource source, Birthplace place) {
    TraceStack stack = locations_of_stack(&trace->writer, place);
    trace_write_thread(&trace->writer, this_mutator->thread->number);
    if (trace->writer.failed || is_full())
        actions_request(ACTION_SERVICE);
    return trace_write_compared_alloc(&trace->writer, time_of_birth(), size, count, source, &stack);
}

static bool tracks_access(void) {
    return cria_process.program->flags & PROGRAM_TRACKS_ACCESS;
}

static void watch(Sample *sample) {
    accesses_watch(sample, &trace->writer.clock);
}

static void write_accesses(Sample *sample) {
    const TraceAccess *accesses = accesses_of(sample);
    if (accesses)
        trace_write_access(&trace->writer, sample->id, accesses);
}

static void born(Sample *sample, Birthplace place) {
    TraceSource source = sample->born_young ? TRACE_MINOR : TRACE_MAJOR;
    sample->id = write_alloc(sample->size, sample->count,
                             sample->source == SOURCE_CUSTOM ? TRACE_EXTERNAL : source, place);
}

static void promoted(Sample *sample) {
    if (sample->source != SOURCE_CUSTOM)
        trace_write_promote(&trace->writer, time_of_collection(), sample->id);
}

static void died(Sample *sample) {
    if (tracks_access()) {
        write_accesses(sample);
        accesses_unwatch(sample);
    }
    trace_write_collect(&trace->writer, time_of_collection(), sample->id);
}

// What a local variable holds is gone by exit, so retainers are also sought as the heap grows.
static void marking_ended(void) {
    trace->walk_due |=
        major_cycle.live_words >= MAX(PEAK_MARGIN * trace->walked_words, LEAST_PEAK_WORDS);
    if (trace->walk_due || now() - trace->heap_record_time >= HEAP_RECORD_MICROSECONDS)
        actions_request(ACTION_SERVICE);
}

static Consumer tracer = {
    .born = born, .promoted = promoted, .died = died, .marking_ended = marking_ended};

static void write_path(Sample *sample) {
    Path path = reach_path_of(sample);
    if (path)
        path_write(path, &trace->writer);
}

static void write_held(Sample *sample) {
    Path path = reach_path_of(sample);
    if (path)
        trace_write_held(&trace->writer, sample->id, path_write(path, &trace->writer));
}

static void collect_unreached(Sample *sample) {
    if (!reach_path_of(sample))
        trace_write_collect(&trace->writer, trace->time, sample->id);
}

void tracer_write_walk(TraceWalk reason) {
    if (!trace)
        return;
    trace_write_walk(&trace->writer, now(), reason);
    sampling_each(&tracer, write_path);
    sampling_each(&tracer, write_held);
    if (reason == TRACE_WALK_EXIT)
        sampling_each(&tracer, collect_unreached);
}

static void walk(TraceWalk reason) {
    if (reach_walk())
        tracer_write_walk(reason);
    reach_end();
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

static void discard_trace(void) {
    mallocs_stop();
    sampling_stop(&tracer);
    if (tracks_access())
        sampling_each(&tracer, accesses_unwatch);
    sampling_forget(&tracer);
    atomic_store(&running, false);
    descriptor_close(&trace->file.descriptor);
    word_map_free(&trace->external_ids);
    free_request(trace->request);
    free(trace);
    trace = NULL;
}

void tracer_stop(void) {
    if (!trace)
        return;
    if (!trace->writer.failed) {
        mallocs_write_all();
        write_heap();
        if (tracks_access())
            sampling_each(&tracer, write_accesses);
        walk(TRACE_WALK_EXIT);
        trace_writer_finish(&trace->writer, now());
    }
    discard_trace();
}

// C code may call exit anywhere, where the heap cannot be walked.
static void finish_at_c_exit(void) {
    mallocs_write_all();
    if (trace)
        trace_writer_finish(&trace->writer, now());
}

static void join_arguments(char *command, size_t room) {
    size_t length = 0;
    command[0] = '\0';
    for (char **argument = cria_process.arguments; *argument && length < room; argument++)
        length +=
            (size_t)snprintf(command + length, room - length, length ? " %s" : "%s", *argument);
}

static void write_start(pid_t parent) {
    char executable[PATH_MAX] = "", host[HOST_NAME_MAX + 1] = "", command[TRACE_MAX_NAME];
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
        snprintf(executable, sizeof executable, "%s", cria_process.arguments[0]);
    gethostname(host, sizeof host - 1);
    join_arguments(command, sizeof command);
    trace->epoch = clock_microseconds(CLOCK_REALTIME) - clock_now();
    TraceInfo info = {
        .rate = trace->request.rate,
        .word_bits = 8 * sizeof(value),
        .pid = (uint64_t)getpid(),
        .start_time = now(),
        .executable = executable,
        .host = host,
        .parameters = process_parameters(),
        .context = trace->request.context,
        .flags = (tracks_access() ? TRACE_TRACKS_ACCESS : 0) | mallocs_trace_flags(),
        .parent_pid = (uint64_t)parent,
        .command = command,
    };
    trace_writer_start(&trace->writer, &info, trace_file_write, &trace->file);
    write_heap();
}

// Runs must differ, or merging their traces would not shrink the sampling error.
static uint64_t choose_seed(void) {
    const char *chosen = getenv("CRIA_TRACE_SEED");
    if (chosen && *chosen)
        return site_file_checksum(chosen, strlen(chosen));
    return clock_microseconds(CLOCK_REALTIME) ^ (uint64_t)getpid() << 40;
}

const char *tracer_start(const TraceRequest *request) {
    static char message[PATH_MAX + 128];
    static uint64_t started;
    Trace *fresh = table_zeroed(1, sizeof *fresh);
    const char *fault = request->pattern ? trace_file_open(&fresh->file, request->pattern)
                                         : trace_file_adopt(&fresh->file, request->descriptor);
    if (fault) {
        snprintf(message, sizeof message, "cannot write the trace %s: %s", fresh->file.name, fault);
        free(fresh);
        return message;
    }
    trace = fresh;
    trace->request = copy_request(*request);
    trace->serial = ++started;
    trace->top_words = major_heap.top_words;
    uint64_t seed = choose_seed() + started;
    sampler_init(&trace->external, request->rate, ~seed);
    locations_reset();
    paths_reset();
    write_start(getppid());
    atomic_store(&running, true);
    service_start();
    if (started == 1)
        atexit(finish_at_c_exit);
    if (tracks_access())
        tracer.placed = tracer.moved = watch;
    sampling_start(&tracer, request->rate, seed);
    mallocs_start(&trace->writer, request->rate, trace->epoch);
    return NULL;
}

static void start_again(TraceRequest request) {
    const char *fault = tracer_start(&request);
    if (fault)
        process_warn("%s", fault);
    free_request(request);
}

// Each file is a whole trace, of what was allocated in its time.
static void end_full_trace(void) {
    if (trace->request.kept_files == 0) {
        process_warn("the trace %s has reached CRIA_TRACE_LIMIT; tracing stops", trace->file.name);
        tracer_stop();
        return;
    }
    TraceRequest request = copy_request(trace->request);
    tracer_stop();
    trace_file_rotate(request.pattern, request.kept_files);
    start_again(request);
}

void tracer_tick(void) {
    if (!trace)
        return;
    mallocs_write_due();
    write_heap();
    trace_writer_flush(&trace->writer);
    if (trace->writer.failed || is_full())
        actions_request(ACTION_SERVICE);
}

void tracer_do_chores(void) {
    if (!trace)
        return;
    if (trace->writer.failed) {
        discard_trace();
        return;
    }
    if (is_full()) {
        end_full_trace();
        return;
    }
    write_heap();
    if (trace->walk_due) {
        trace->walk_due = false;
        trace->walked_words = major_cycle.live_words;
        walk(TRACE_WALK_PEAK);
    }
}

void tracer_abandon(void) {
    if (!trace)
        return;
    trace->writer.failed = trace->abandoned = true;
    mallocs_abandon();
    descriptor_close(&trace->file.descriptor);
}

void tracer_resume_in_child(void) {
    if (!trace || !trace->abandoned)
        return;
    TraceRequest request = copy_request(trace->request);
    discard_trace();
    if (request.pattern && strstr(request.pattern, "%p"))
        start_again(request);
    else
        free_request(request);
}

// Memtrace.External. Tokens are never used twice, so one from an earlier trace frees nothing.

value cria_trace_external_alloc(value bytes) {
    static intnat tokens;
    uintnat words = Wsize_bsize((uintnat)MAX(Long_val(bytes), 0) + sizeof(value) - 1);
    uintnat count = trace ? (uintnat)sampler_count(&trace->external, words) : 0;
    if (count == 0)
        return Val_long(-1);
    uint64_t id = write_alloc(words, count, TRACE_EXTERNAL, (Birthplace){0});
    word_map_set(&trace->external_ids, (uint64_t)++tokens, (uintptr_t)id);
    return Val_long(tokens);
}

value cria_trace_external_free(value token) {
    const WordEntry *entry =
        trace ? word_map_find(&trace->external_ids, Unsigned_long_val(token)) : NULL;
    if (entry && Long_val(token) > 0) {
        trace_write_collect(&trace->writer, now(), entry->content);
        word_map_remove(&trace->external_ids, entry->key);
    }
    return Val_unit;
}
