#include "profiler/analysis/ledger.h"

#include "profiler/analysis/holders.h"
#include "profiler/analysis/kept.h"
#include "profiler/analysis/live.h"

#include <stdlib.h>

enum { SMALL_BLOCK = 256 }; // words

typedef struct {
    const Retainer *retainer;
    Moment seen; // by the walk that gave `retainer`
    TraceAccess access;
    uint32_t other_roots, next_free;
} Note;

struct Ledger {
    Profile *profile;
    Process *process;
    Note *notes; // 0 is not used
    uint32_t notes_used, note_capacity, first_free_note;
    uint64_t live, peak;                   // in samples
    double blocks_per_sample[SMALL_BLOCK]; // by size; it saves a division an event
    uint64_t marking_clock;                // when the newest marking gave its verdict
    bool is_exiting;
    LiveTable table;
};

Ledger *ledger_new(Profile *profile, Process *process) {
    Ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        out_of_memory();
    ledger->profile = profile;
    ledger->process = process;
    ledger->notes_used = 1;
    ledger->marking_clock = UINT64_MAX;
    for (int words = 1; words < SMALL_BLOCK; words++)
        ledger->blocks_per_sample[words] = 1 / process->status.info.rate / words;
    return ledger;
}

static inline uint64_t words_of(const Live *live) {
    return MAX((uint64_t)live->length + (live->source != TRACE_EXTERNAL), 1U);
}

static inline uint64_t size_of(const Ledger *ledger, const Live *live) {
    return words_of(live) * (ledger->process->status.info.word_bits / 8) - live->slack;
}

static inline Count count_of(const Ledger *ledger, const Live *live) {
    if (UNLIKELY(live->slack))
        return (Count){live->samples, live->samples * ledger->process->sample_bytes /
                                          (double)size_of(ledger, live)};
    uint64_t words = words_of(live);
    double blocks = LIKELY(words < SMALL_BLOCK) ? ledger->blocks_per_sample[words]
                                                : ledger->blocks_per_sample[1] / (double)words;
    return (Count){live->samples, live->samples * blocks};
}

static inline void count_add(Count *sum, Count count) {
    sum->samples += count.samples;
    sum->blocks += count.blocks;
}

// What an origin has live now, it also had at the latest peak, unless it has changed since. So
// this is called before each change, and no peak needs to visit every origin.
static inline void catch_up_with_peak(const Process *process, Origin *origin) {
    if (origin->peak_seen != process->peak_clock) {
        origin->peak_seen = process->peak_clock;
        origin->counts[METRIC_PEAK] = origin->counts[METRIC_END];
    }
}

static void allocate(Ledger *ledger, const LedgerEvent *event) {
    Process *process = ledger->process;
    Origin *origin = event->origin;
    process->clock += event->is_carried ? 0 : event->samples;
    if (!origin)
        return;
    Live *live = live_add(&ledger->table, event->id);
    *live = (Live){.id = event->id,
                   .born_time = event->time,
                   .born_clock = process->clock,
                   .origin = origin,
                   .length = event->length,
                   .samples = event->samples,
                   .worker = event->worker,
                   .source = event->source,
                   .slack = event->slack,
                   .is_old = event->source != TRACE_MINOR || event->is_carried,
                   .is_carried = event->is_carried,
                   .is_outside = event->is_outside};
    if (UNLIKELY(event->is_outside)) {
        origin->live_outside++;
        return;
    }
    Count count = count_of(ledger, live);
    catch_up_with_peak(process, origin);
    if (LIKELY(!event->is_carried)) {
        process->allocs++;
        count_add(&origin->counts[METRIC_ALLOCATED], count);
        count_add(&process->workers.items[live->worker].counts[METRIC_ALLOCATED], count);
    }
    count_add(&origin->counts[METRIC_END], count);
    SiteProfile *site = origin->user_site;
    site->live += live->samples;
    site->most_live_here = MAX(site->most_live_here, site->live);
    ledger->live += count.samples;
    if (ledger->live > ledger->peak) {
        ledger->peak = ledger->live;
        process->peak_clock = process->clock;
        process->peak_time = event->time;
    }
}

static void promote(Ledger *ledger, Live *live, bool is_outside) {
    live->is_old = true;
    if (live->promoted || live->is_carried || is_outside)
        return;
    live->promoted = true;
    ledger->process->promotes++;
    Count count = count_of(ledger, live);
    count_add(&live->origin->counts[METRIC_PROMOTED], count);
    count_add(&ledger->process->workers.items[live->worker].counts[METRIC_PROMOTED], count);
}

typedef enum { FATE_COLLECTED, FATE_SURVIVED, FATE_FORGOTTEN } Fate;

// What reachable.c needs to know of a death. Memory outside the heap that goes at any time but a
// marking's was freed, or went with a young block.
static inline void note_verdict(const Ledger *ledger, Sample *sample, Fate fate, Moment seen) {
    const Process *process = ledger->process;
    uint32_t markings = process->markings.count;
    bool by_marking = fate == FATE_COLLECTED && !ledger->is_exiting && sample->is_old;
    sample->found_by = markings - (by_marking && markings);
    sample->died_exactly =
        fate == FATE_FORGOTTEN || (sample->source == TRACE_EXTERNAL &&
                                   (origin_is_native(sample->origin) ||
                                    (by_marking && process->clock != ledger->marking_clock)));
    sample->lost_clock = seen.clock;
    sample->lost_time = seen.time;
}

static inline void retire(Ledger *ledger, const Live *live, uint64_t time, Fate fate) {
    static const Note no_note;
    const Process *process = ledger->process;
    double bytes = live->samples * process->sample_bytes;
    Kept *kept = live->is_outside ? ledger->profile->outside : ledger->profile->kept;
    Sample *sample = kept_offer(kept, live->id, live->samples, bytes,
                                process->clock - live->born_clock, fate == FATE_SURVIVED);
    if (!sample)
        return;
    const Note *note = live->note ? &ledger->notes[live->note] : &no_note;
    *sample = (Sample){.origin = live->origin,
                       .retainer = note->retainer,
                       .bytes = bytes,
                       .blocks = count_of(ledger, live).blocks,
                       .samples = live->samples,
                       .size = size_of(ledger, live),
                       .born_time = live->born_time,
                       .died_time = MAX(time, live->born_time),
                       .born_clock = live->born_clock,
                       .died_clock = process->clock,
                       .lost_time = MAX(time, live->born_time),
                       .lost_clock = process->clock,
                       .access = note->access,
                       .other_roots = note->other_roots,
                       .worker = live->worker,
                       .source = live->source,
                       .promoted = live->promoted,
                       .survived = fate == FATE_SURVIVED,
                       .is_old = live->is_old,
                       .is_carried = live->is_carried,
                       .is_outside = live->is_outside};
    if (process->tells_garbage)
        note_verdict(ledger, sample, fate, note->seen);
}

static inline void stop_counting(Ledger *ledger, const Live *live) {
    Origin *origin = live->origin;
    Count count = count_of(ledger, live);
    catch_up_with_peak(ledger->process, origin);
    count_add(&origin->counts[METRIC_END], (Count){-count.samples, -count.blocks});
    origin->user_site->live -= live->samples;
    ledger->live -= count.samples;
}

static inline void discard(Ledger *ledger, Live *live) {
    ASSERT(!live->is_outside || live->origin->live_outside > 0); // or it was merged away
    if (UNLIKELY(live->is_outside))
        live->origin->live_outside--;
    else
        stop_counting(ledger, live);
    if (live->note) {
        ledger->notes[live->note].next_free = ledger->first_free_note;
        ledger->first_free_note = live->note;
    }
    live_remove(&ledger->table, live);
}

void ledger_apply(Ledger *ledger, const LedgerEvent *event) {
    if (event->kind == TRACE_ALLOC) {
        allocate(ledger, event);
        return;
    }
    Live *live = live_find(&ledger->table, event->id);
    if (!live)
        return;
    bool is_outside = live->is_outside || event->is_outside;
    if (event->kind == TRACE_PROMOTE) {
        promote(ledger, live, is_outside);
    } else {
        ledger->process->collects += !is_outside;
        retire(ledger, live, event->time, FATE_COLLECTED);
        discard(ledger, live);
    }
}

void ledger_note_marking(Ledger *ledger) {
    ledger->marking_clock = ledger->process->clock;
    ledger->is_exiting = false;
}

void ledger_note_exit(Ledger *ledger) {
    ledger->is_exiting = true;
}

// Rotation

bool ledger_link(Ledger *ledger, uint64_t id, uint64_t earlier_id) {
    Live *earlier = live_find(&ledger->table, earlier_id);
    if (!earlier)
        return false;
    Live sample = *earlier;
    live_remove(&ledger->table, earlier);
    Live *repeat = live_find(&ledger->table, id);
    if (repeat)
        discard(ledger, repeat);
    sample.id = id;
    *live_add(&ledger->table, id) = sample;
    return true;
}

void ledger_date(Ledger *ledger, uint64_t id, Moment born, uint64_t from) {
    Live *live = live_find(&ledger->table, id);
    if (!live || !live->is_carried)
        return;
    live->born_time = MIN(born.time, live->born_time);
    live->born_clock = MIN(born.clock, (uint64_t)INT64_MAX);
    ledger->process->clock = MAX(ledger->process->clock, live->born_clock);
    if (born.time >= from || live->is_outside)
        return;
    stop_counting(ledger, live);
    live->is_outside = true;
    live->origin->live_outside++;
    if (!ledger->process->tells_garbage)
        discard(ledger, live);
}

void ledger_forget_before(Ledger *ledger, uint64_t id, uint64_t time) {
    size_t position = 0;
    for (Live *live; (live = live_next(&ledger->table, &position));) {
        if (live->id >= id)
            continue;
        retire(ledger, live, time, FATE_FORGOTTEN);
        discard(ledger, live);
    }
}

// Notes

static Note *note_of(Ledger *ledger, uint64_t id) {
    Live *live = live_find(&ledger->table, id);
    if (!live)
        return NULL;
    if (live->note)
        return &ledger->notes[live->note];
    if (ledger->first_free_note) {
        live->note = ledger->first_free_note;
        ledger->first_free_note = ledger->notes[live->note].next_free;
    } else {
        live->note = ledger->notes_used++;
    }
    if (live->note >= ledger->note_capacity) {
        ledger->note_capacity = MAX(ledger->note_capacity * 2, 1024U);
        ledger->notes = array_resize(ledger->notes, ledger->note_capacity, sizeof(Note));
    }
    ledger->notes[live->note] = (Note){0};
    return &ledger->notes[live->note];
}

void ledger_note_retainer(Ledger *ledger, uint64_t id, const Retainer *retainer, Moment walked) {
    Note *note = note_of(ledger, id);
    if (note)
        *note = (Note){retainer, walked, note->access};
}

void ledger_note_other_root(Ledger *ledger, uint64_t id, const Retainer *root) {
    Note *note = note_of(ledger, id);
    if (note && note->retainer && note->retainer->root != root)
        note->other_roots = holders_add_root(ledger->profile, note->other_roots, root);
}

void ledger_note_access(Ledger *ledger, uint64_t id, const TraceAccess *access) {
    Note *note = note_of(ledger, id);
    if (note)
        note->access = *access;
}

void ledger_close(Ledger *ledger) {
    Process *process = ledger->process;
    size_t position = 0;
    for (const Live *live; (live = live_next(&ledger->table, &position));)
        retire(ledger, live, process->tells_garbage ? process->read.time : process->duration,
               FATE_SURVIVED);
    for (uint32_t i = ledger->profile->origins.count; i-- > 0;) {
        Origin *origin = ledger->profile->origins.items[i];
        if (origin->process != process)
            break;
        catch_up_with_peak(ledger->process, origin);
        site_close_process(origin->user_site, process->tells_garbage ? 0 : process->sample_bytes);
    }
    live_table_free(&ledger->table);
    free(ledger->notes);
    free(ledger);
}
