#include "runtime/memprof/tracer.h"
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/locations.h"
#include "runtime/memprof/reach.h"
#include "runtime/memprof/service.h"
#include "runtime/memprof/trace_file.h"
#include <caml/fail.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    TRACER_SEED = 0x74726163,
    HEAP_RECORD_MICROSECONDS = 10 * 1000, // the least time between two, at the ends of cycles
    LEAST_PEAK_WORDS = 1 << 20,           // a smaller heap is not worth a walk
    PEAK_MARGIN = 2,
};

typedef struct {
    TraceWriter writer;
    TraceOutput file;
    char *pattern, *context;
    double rate;
    uint64_t epoch; // the time of day, less tracer_clock
    uint64_t time, collections_at_time, heap_record_time;
    uintnat walked_words; // the live words at the last walk for a peak
    bool walk_due, abandoned;
    Sampler external;
    WordMap external_ids; // by token
} Trace;

static Trace *trace;
static atomic_bool running;

static uint64_t microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t tracer_clock(void) {
    return microseconds(CLOCK_MONOTONIC);
}

bool tracer_is_running(void) {
    return atomic_load(&running);
}

static uint64_t now(void) {
    return trace->time = trace->epoch + tracer_clock();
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

static void write_heap(void) {
    TraceHeap heap = {
        .heap_bytes = Bsize_wsize((uint64_t)heap_words() + minor_size()),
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
    Sites stack = locations_of_stack(&trace->writer, place);
    trace_write_thread(&trace->writer, cria_mutator.thread->number);
    if (trace->writer.failed)
        actions_request(ACTION_SERVICE);
    return trace_write_alloc(&trace->writer, now(), size, count, source, stack.items, stack.count);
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

static void discard_trace(void) {
    sampling_stop(&tracer);
    sampling_forget(&tracer);
    atomic_store(&running, false);
    trace_file_close(&trace->file);
    word_map_free(&trace->external_ids);
    free(trace->pattern);
    free(trace->context);
    free(trace);
    trace = NULL;
}

void tracer_stop(void) {
    if (!trace)
        return;
    if (!trace->writer.failed) {
        write_heap();
        walk(TRACE_WALK_EXIT);
        trace_writer_finish(&trace->writer, now());
    }
    discard_trace();
}

// C code may call exit anywhere, where the heap cannot be walked.
static void finish_at_c_exit(void) {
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
    trace->epoch = microseconds(CLOCK_REALTIME) - tracer_clock();
    TraceInfo info = {
        .rate = trace->rate,
        .word_bits = 8 * sizeof(value),
        .pid = (uint64_t)getpid(),
        .start_time = now(),
        .executable = executable,
        .host = host,
        .parameters = process_parameters(),
        .context = trace->context,
        .parent_pid = (uint64_t)parent,
        .command = command,
    };
    trace_writer_start(&trace->writer, &info, trace_file_write, &trace->file);
    write_heap();
}

static const char *start(const char *pattern, double rate, const char *context, uint64_t seed) {
    static char message[PATH_MAX + 128];
    static bool hooked;
    Trace *fresh = table_zeroed(1, sizeof *fresh);
    const char *fault = trace_file_open(&fresh->file, pattern);
    if (fault) {
        snprintf(message, sizeof message, "cannot write the trace %s: %s", fresh->file.name, fault);
        free(fresh);
        return message;
    }
    trace = fresh;
    trace->pattern = caml_stat_strdup(pattern);
    trace->context = caml_stat_strdup(context);
    trace->rate = rate;
    sampler_init(&trace->external, rate, ~seed);
    locations_reset();
    paths_reset();
    write_start(getppid());
    atomic_store(&running, true);
    service_start();
    process_at_end(tracer_stop);
    hooked = hooked || atexit(finish_at_c_exit) == 0;
    sampling_start(&tracer, rate, seed);
    return NULL;
}

const char *tracer_start(const char *file_pattern, double rate, const char *context) {
    return start(file_pattern, rate, context, TRACER_SEED);
}

void tracer_tick(void) {
    if (!trace)
        return;
    write_heap();
    trace_writer_flush(&trace->writer);
}

void tracer_do_chores(void) {
    if (!trace)
        return;
    if (trace->writer.failed) {
        discard_trace();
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
    trace_file_close(&trace->file);
}

void tracer_resume_in_child(void) {
    if (!trace || !trace->abandoned)
        return;
    char *pattern = trace->pattern, *context = trace->context;
    double rate = trace->rate;
    trace->pattern = trace->context = NULL;
    discard_trace();
    const char *fault =
        strstr(pattern, "%p") ? start(pattern, rate, context, (uint64_t)getpid()) : NULL;
    if (fault)
        process_warn("%s", fault);
    free(pattern);
    free(context);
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
