#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/pauses.h"
#include "runtime/memprof/census/resident.h"
#include "runtime/memprof/tracer/trace.h"

// The least times between two readings, in microseconds.
enum {
    HEAP_INTERVAL = 10 * 1000,
    MEMORY_INTERVAL = 100 * 1000,
    REST_PER_COST = 500, // and so many times as long as the last reading of the parts took
};

static struct {
    uint64_t heap_due, memory_due;
    uint64_t cpu_start;
    uint64_t resident;          // as last read
    uintnat top_words;          // the heap's high-water mark at the last record
    uintnat measured_top_words; // and at the last reading of the parts
} figures;

void figures_start(void) {
    figures = (__typeof__(figures)){.cpu_start = clock_microseconds(CLOCK_PROCESS_CPUTIME_ID),
                                    .top_words = major_heap.top_words};
    pauses_start_timing();
}

// The heap may have grown to a new high and shrunk again since the last record.
static uintnat heap_words_to_record(void) {
    bool has_risen = major_heap.top_words > figures.top_words;
    figures.top_words = major_heap.top_words;
    return has_risen ? major_heap.top_words : heap_words();
}

static void write_memory(void) {
    uint64_t start = trace_now();
    mapped_files_measure();
    TraceFact fact = {FACT_MEMORY, .memory = resident_measure(sizeof *trace + sampling_bytes())};
    trace_write_fact(&trace->writer, start, &fact);
    figures.resident = fact.memory.resident;
    figures.measured_top_words = major_heap.top_words;
    uint64_t cost = trace_now() - start;
    figures.memory_due = start + MAX(MEMORY_INTERVAL, REST_PER_COST * cost);
}

static void write_collector(void) {
    Pauses pauses = pauses_take();
    TraceCollector collector = {
        .minor_time = pauses.microseconds[PAUSE_MINOR],
        .major_time = pauses.microseconds[PAUSE_MAJOR],
        .longest_pause = pauses.longest,
        .cpu_time = clock_microseconds(CLOCK_PROCESS_CPUTIME_ID) - figures.cpu_start,
        .live_bytes = Bsize_wsize((uint64_t)major_cycle.live_words),
        .space_overhead = cria_process.settings.overhead,
    };
    trace_write_fact(&trace->writer, trace->time,
                     &(TraceFact){FACT_COLLECTOR, .collector = collector});
}

// The parts are measured more often while the heap grows, so that the peak has them.
void figures_write(void) {
    bool has_grown = major_heap.top_words > figures.measured_top_words / 4 * 5;
    bool has_risen = major_heap.top_words > figures.top_words;
    if (trace_now() >= figures.memory_due || has_grown)
        write_memory();
    else if (has_risen)
        figures.resident = resident_bytes();
    TraceHeap heap = {
        .heap_bytes = Bsize_wsize((uint64_t)heap_words_to_record() + minor_total_size()),
        .resident_bytes = figures.resident,
        .allocated_words = minor_total_words() + major_cycle.direct_words,
        .promoted_words = minor_heap.promoted_words,
        .minor_collections = minor_heap.collections,
        .major_collections = major_cycle.completed,
    };
    trace_write_heap(&trace->writer, trace->time, &heap);
    write_collector();
    figures.heap_due = trace->time + HEAP_INTERVAL;
}

void figures_write_if_due(void) {
    if (trace->time >= figures.heap_due)
        figures_write();
}

void figures_write_last(void) {
    figures.memory_due = 0;
    figures_write();
}
