#include "runtime/memprof/host/scratch.h"
#include "runtime/memprof/tracer/trace.h"

// A walk numbers its paths afresh. The trace numbers each once, by its parent and its step.
static WordMap numbers;
static uint32_t path_count, orphans_path;

// While a walk is written:
static const Retainers *walk;
static uint32_t *written; // by the walk's path, the trace's

void holders_start_file(void) {
    word_map_free(&numbers);
    path_count = orphans_path = 0;
}

static uint32_t define(TraceStep step, uint32_t parent) {
    step.parent = parent;
    step.path = ++path_count;
    trace_write_step(&trace->writer, &step);
    return step.path;
}

static uint32_t write_path(PathId id) {
    if (id == 0 || written[id] != 0)
        return written[id];
    const Path *path = &walk->paths[id];
    uint32_t parent = write_path(path->parent);
    WordEntry *known = word_map_claim(&numbers, pair_key(parent, path->step), 0);
    if (known->content == 0)
        known->content = define(path_describe(path), parent);
    return written[id] = (uint32_t)known->content;
}

static void write_paths(uint64_t id CAMLunused, Holding holding) {
    const RootSet *others = &walk->root_sets[holding.other_roots];
    write_path(holding.path);
    for (uint32_t i = 0; i < others->count; i++)
        write_path(others->roots[i]);
}

static void write_extents(void) {
    for (size_t id = 1; id < walk->path_count; id++) {
        const Path *path = &walk->paths[id];
        TraceExtent extent = {written[id], path->blocks, Bsize_wsize(path->words),
                              Bsize_wsize(path->retained_words)};
        if (extent.path != 0)
            trace_write_fact(&trace->writer, 0, &(TraceFact){FACT_EXTENT, .extent = extent});
    }
}

static void write_held(uint64_t id, Holding holding) {
    if (holding.path != 0)
        trace_write_held(&trace->writer, id, written[holding.path]);
}

static void write_also_held(uint64_t id, Holding holding) {
    const RootSet *others = &walk->root_sets[holding.other_roots];
    for (uint32_t i = 0; i < others->count + others->has_more; i++) {
        TraceAlsoHeld also = {id, i < others->count ? written[others->roots[i]] : 0};
        trace_write_fact(&trace->writer, 0, &(TraceFact){FACT_ALSO_HELD, .also_held = also});
    }
}

static void collect_unreached(uint64_t id, Holding holding) {
    if (holding.path == 0)
        trace_write_collect(&trace->writer, trace->time, id);
}

// Of the samples that the trace still takes for live.
static void each_holding(void (*visit)(uint64_t id, Holding holding)) {
    for (size_t i = 0; i < walk->sample_count; i++) {
        Sample *sample = walk->samples[i];
        if (sample->consumer == &trace_consumer && !sample->dropped && sample->block != 0 &&
            (walk->holdings[i].path != 0 || !sample_would_outlive_block(sample)))
            visit(sample->id, walk->holdings[i]);
    }
}

static void write_orphan(const Sample *sample) {
    if (orphans_path == 0)
        orphans_path = define(
            (TraceStep){.kind = TRACE_STEP_OTHER, .name = "(channels dropped unflushed)"}, 0);
    trace_write_held(&trace->writer, sample->id, orphans_path);
}

// Some are unreachable, but not yet collected.
static void write_orphans(void) {
    for (size_t i = 0; i < trace->orphans.count; i++)
        write_orphan(trace->orphans.items[i]);
    for (size_t i = 0; i < walk->sample_count; i++) {
        const Sample *sample = walk->samples[i];
        if (sample->consumer == &trace_consumer && !sample->dropped &&
            walk->holdings[i].path == 0 && sample_would_outlive_block(sample))
            write_orphan(sample);
    }
}

void holders_write(const Retainers *found) {
    walk = found;
    written = table_zeroed(found->path_count, sizeof *written);
    trace->walk_moment.live_bytes = Bsize_wsize(found->live_words);
    trace_write_walk(&trace->writer, trace_now(), trace->walk_reason);
    trace_write_fact(&trace->writer, 0, &(TraceFact){FACT_SNAPSHOT, .moment = trace->walk_moment});
    each_holding(write_paths);
    write_extents();
    each_holding(write_held);
    write_orphans();
    each_holding(write_also_held);
    if (trace->walk_reason == TRACE_WALK_EXIT)
        each_holding(collect_unreached);
    free(written);
}
