#include "common/trace/tickets.h"
#include "runtime/core/actions.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/malloc/locations.h"
#include "runtime/memprof/malloc/mallocs.h"
#include "runtime/memprof/tracer/accesses.h"
#include "runtime/memprof/tracer/trace.h"
#include <string.h>

enum { UNASKED_BIRTHS = 7, BEATS_PER_READING = 16, THREADS_REMEMBERED = 256 };

static struct {
    unsigned unasked, beats_shared;
    uint64_t beat, collections_at_time;
    bool knows_marking; // `marking` is of the one that is under way
    TraceMoment marking;
    Sampler external;
    WordMap external_tickets;                // by token
    uint32_t introduced[THREADS_REMEMBERED]; // threads whose domains this file has given
} events;

// Samples in quick succession share a reading. While young ones come faster than the clock beats,
// a few do not even ask for that.
static inline uint64_t time_of_birth(TraceSource source) {
    if (events.unasked > 0 && source == TRACE_MINOR) {
        events.unasked--;
        return trace->time;
    }
    uint64_t beat = clock_beat();
    bool is_same = beat == events.beat;
    events.beat = beat;
    events.unasked = is_same ? UNASKED_BIRTHS : 0;
    return is_same && ++events.beats_shared % BEATS_PER_READING != 0 ? trace->time : trace_now();
}

static void thread_resumed(void) {
    events.unasked = 0;
    mallocs_thread_resumed();
}

// The events of one collection share one reading of the clock.
static uint64_t time_of_collection(void) {
    uint64_t collections = minor_heap.collections + major_cycle.completed;
    if (collections == events.collections_at_time)
        return trace->time;
    events.collections_at_time = collections;
    return trace_now();
}

// A marking keeps all that is born after it began, so it began just before the first such sample.
static void note_marking(uint64_t time) {
    if (!events.knows_marking)
        events.marking = trace_moment(time);
    events.knows_marking = true;
}

static __attribute__((noinline)) void write_thread(const Thread *thread, uint64_t time) {
    uint32_t *introduced = &events.introduced[thread->number % THREADS_REMEMBERED];
    if (*introduced != thread->number && thread->domain->id != 0) {
        TraceMembership membership = {thread->number, (uint64_t)thread->domain->id};
        trace_write_fact(&trace->writer, time, &(TraceFact){FACT_DOMAIN, .membership = membership});
        *introduced = thread->number;
    }
    trace_write_thread(&trace->writer, thread->number);
}

static inline __attribute__((always_inline)) uint64_t
write_alloc(uintnat size, uintnat count, TraceSource source, const TraceStack *stack) {
    uint64_t time = time_of_birth(source);
    if (major_cycle.phase == PHASE_MARK)
        note_marking(time);
    if (UNLIKELY((this_mutator->thread->number | trace->writer.thread) != 0))
        write_thread(this_mutator->thread, time);
    if (trace->writer.failed || trace_is_full() ||
        (trace->writer.next_id + 1) % SAMPLES_PER_CHECK == 0)
        actions_request(ACTION_SERVICE);
    return trace_write_compared_alloc(&trace->writer, time, size, count, source, stack);
}

static bool tracks_access(void) {
    return cria_process.program->flags & PROGRAM_TRACKS_ACCESS;
}

static void watch(Sample *sample) {
    accesses_watch(sample, &trace->writer.clock);
}

static void unwatch(Sample *sample) {
    if (sample->watch)
        accesses_unwatch(sample);
}

static void write_accesses(Sample *sample) {
    const TraceAccess *accesses = sample->watch ? accesses_of(sample) : NULL;
    if (accesses)
        trace_write_access(&trace->writer, sample->id, accesses);
}

static void born(Sample *sample, Birthplace place) {
    TraceSource source = sample->born_young ? TRACE_MINOR : TRACE_MAJOR;
    TraceStack stack = locations_of_stack(&trace->writer, place, sample->tag);
    peaks_note_birth(sample, &stack);
    if (UNLIKELY(sample->source == SOURCE_CUSTOM))
        mapped_files_note_birth(sample, &stack);
    sample->id = write_alloc(sample->size, sample->count,
                             sample->source == SOURCE_CUSTOM ? TRACE_EXTERNAL : source, &stack);
    if (trace->request.kept_files > 0)
        carried_note_birth(sample, &stack);
}

void events_write_late_birth(Sample *sample, const TraceStack *stack) {
    for (size_t i = 0; i < stack->depth; i++)
        locations_define(&trace->writer, stack->codes[i]);
    sample->id = write_alloc(sample->size, sample->count, TRACE_EXTERNAL, stack);
    if (trace->request.kept_files > 0)
        carried_note_birth(sample, stack);
}

static void promoted(Sample *sample) {
    if (sample->source != SOURCE_CUSTOM)
        trace_write_promote(&trace->writer, time_of_collection(), sample->id);
}

static void died(Sample *sample) {
    if (tracks_access()) {
        write_accesses(sample);
        unwatch(sample);
    }
    if (UNLIKELY(sample->outlives_block)) {
        sample->holds++;
        TABLE_PUSH(trace->orphans, sample);
        return;
    }
    if (trace->request.kept_files > 0)
        carried_note_death(sample);
    trace_write_collect(&trace->writer, time_of_collection(), sample->id);
}

static void marking_ended(void) {
    note_marking(trace_now());
    events.knows_marking = false;
    events.marking.live_bytes = Bsize_wsize((uint64_t)major_cycle.live_words);
    trace_write_fact(&trace->writer, trace->time,
                     &(TraceFact){FACT_MARKING, .moment = events.marking});
    trace->has_marked = true;
    actions_request(ACTION_SERVICE);
}

Consumer trace_consumer = {.born = born,
                           .promoted = promoted,
                           .died = died,
                           .marking_ended = marking_ended,
                           .declared = mallocs_note_declared,
                           .thread_resumed = thread_resumed};

void events_start(uint64_t seed) {
    memset(&events, 0, sizeof events);
    sampler_init(&events.external, trace->request.rate, ~seed);
    if (tracks_access())
        trace_consumer.placed = trace_consumer.moved = watch;
    sampling_start(&trace_consumer, trace->request.rate, seed);
}

// A marking that is under way began before this file, and so has judged none of its samples.
void events_start_file(void) {
    events.knows_marking = major_cycle.phase == PHASE_MARK;
    events.marking = (TraceMoment){0};
    memset(events.introduced, 0, sizeof events.introduced);
}

void events_write_accesses(void) {
    if (tracks_access())
        sampling_each(&trace_consumer, write_accesses);
}

void events_stop(void) {
    sampling_stop(&trace_consumer);
    if (tracks_access())
        sampling_each(&trace_consumer, unwatch);
    sampling_forget(&trace_consumer);
    for (size_t i = 0; i < trace->orphans.count; i++)
        sample_let_go(trace->orphans.items[i]);
    TABLE_FREE(trace->orphans);
    word_map_free(&events.external_tickets);
}

void events_each_live(void (*visit)(Sample *sample)) {
    for (size_t i = 0; i < trace->orphans.count; i++)
        visit(trace->orphans.items[i]);
    sampling_each(&trace_consumer, visit);
}

// Memtrace.External. Tokens are never used twice, so one from an earlier trace frees nothing.

static value external_alloc(value bytes) {
    static intnat tokens;
    uintnat words = Wsize_bsize((uintnat)MAX(Long_val(bytes), 0) + sizeof(value) - 1);
    uintnat count =
        trace && !trace->is_ending ? (uintnat)sampler_count(&events.external, words) : 0;
    if (count == 0)
        return Val_long(-1);
    TraceStack stack = locations_of_stack(&trace->writer, (Birthplace){0}, 0);
    uint64_t id = write_alloc(words, count, TRACE_EXTERNAL, &stack);
    TraceOutside sample = {id, words, count, stack.codes, locations_lasting_depth(&stack)};
    word_map_set(&events.external_tickets, (uint64_t)++tokens,
                 (uintptr_t)trace_ticket(&trace->writer, sample));
    return Val_long(tokens);
}

value cria_trace_external_alloc(value bytes) {
    world_lock();
    value token = external_alloc(bytes);
    world_unlock();
    return token;
}

value cria_trace_external_free(value token) {
    world_lock();
    const WordEntry *entry =
        trace ? word_map_find(&events.external_tickets, Unsigned_long_val(token)) : NULL;
    if (entry && Long_val(token) > 0) {
        trace_write_release(&trace->writer, trace_now(), entry->content);
        word_map_remove(&events.external_tickets, entry->key);
    }
    world_unlock();
    return Val_unit;
}
