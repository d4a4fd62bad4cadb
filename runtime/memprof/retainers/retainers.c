#include "runtime/memprof/retainers/retainers.h"
#include "runtime/memprof/retainers/reach.h"
#include <string.h>

enum {
    QUICK_SCRATCH_BYTES = 6 << 20, // a walk of some twenty milliseconds
    TABLES_ROOM = 32 << 20,
};

// The job's result. The paths, the holdings and the sets of roots follow.
typedef struct {
    uint64_t live_words, path_count;
} Summary;

static Snapshot snapshot;
static Sample **samples;
static size_t sample_count;

static void emit(const void *items, size_t bytes) {
    memcpy(snapshot_emit(bytes), items, bytes);
}

static void find_holdings(void) {
    reach_walk();
    Summary summary = {.path_count = paths.count};
    for (size_t i = 0; i < paths.count; i++)
        summary.live_words += paths.items[i].words;
    emit(&summary, sizeof summary);
    emit(paths.items, paths.count * sizeof(Path));
    Holding *holdings = snapshot_emit(sample_count * sizeof(Holding));
    for (size_t i = 0; i < sample_count; i++) {
        Cell cell = shadow_peek(samples[i]->block);
        holdings[i] = (Holding){cell_naming(cell)->path, cell_route(cell)->other_roots};
    }
    emit(routes.root_sets.items, routes.root_sets.count * sizeof(RootSet));
}

bool retainers_are_quick(void) {
    return reach_scratch_bytes() <= QUICK_SCRATCH_BYTES;
}

static void count_sample(Sample *sample CAMLunused) {
    sample_count++;
}

static void hold_sample(Sample *sample) {
    sample->holds++;
    samples[sample_count++] = sample;
}

void retainers_seek(bool in_place) {
    sampling_each(NULL, count_sample);
    samples = (Sample **)calloc(sample_count + 1, sizeof(Sample *));
    sample_count = 0;
    snapshot.state = SNAPSHOT_GAVE_UP;
    if (!samples)
        return;
    sampling_each(NULL, hold_sample);
    snapshot_start(&snapshot,
                   &(SnapshotJob){.run = find_holdings,
                                  .result_room = TABLES_ROOM + sample_count * sizeof(Holding),
                                  .scratch_bytes = reach_scratch_bytes(),
                                  .in_place = in_place || retainers_are_quick()});
}

const Retainers *retainers_poll(void) {
    static Retainers found;
    if (snapshot_poll(&snapshot) == SNAPSHOT_RUNNING)
        return NULL;
    found = (Retainers){samples, sample_count};
    if (snapshot.state != SNAPSHOT_DONE)
        return &found;
    size_t length;
    const Summary *summary = snapshot_result(&snapshot, &length);
    found.live_words = summary->live_words;
    found.path_count = (size_t)summary->path_count;
    found.paths = (const Path *)(summary + 1);
    found.holdings = (const Holding *)(found.paths + found.path_count);
    found.root_sets = (const RootSet *)(found.holdings + sample_count);
    return &found;
}

const Retainers *retainers_wait(void) {
    snapshot_wait(&snapshot);
    return retainers_poll();
}

void retainers_end(void) {
    snapshot_end(&snapshot);
    while (sample_count > 0)
        sample_let_go(samples[--sample_count]);
    free((void *)samples);
    samples = NULL;
}

void retainers_abandon(void) {
    snapshot_abandon(&snapshot);
}
