#include "profiler/analysis/ledger.h"

#include "profiler/analysis/kept.h"
#include "profiler/analysis/live.h"

#include <stdlib.h>

enum { SMALL_BLOCK = 256 }; // words

typedef struct {
    const Retainer *retainer;
    TraceAccess access;
    uint32_t next_free;
} Note;

struct Ledger {
    Profile *profile;
    Process *process;
    Note *notes; // 0 is not used
    uint32_t notes_used, note_capacity, first_free_note;
    uint64_t live, peak;                   // in samples
    double blocks_per_sample[SMALL_BLOCK]; // by size; it saves a division an event
    LiveTable table;
};

Ledger *ledger_new(Profile *profile, Process *process) {
    Ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        out_of_memory();
    ledger->profile = profile;
    ledger->process = process;
    ledger->notes_used = 1;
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
    process->clock += event->samples;
    if (!origin)
        return;
    process->allocs++;
    Live *live = live_add(&ledger->table, event->id);
    *live = (Live){.id = event->id,
                   .born_time = event->time,
                   .born_clock = process->clock,
                   .origin = origin,
                   .length = event->length,
                   .samples = event->samples,
                   .thread = event->thread,
                   .source = event->source,
                   .slack = event->slack};
    Count count = count_of(ledger, live);
    catch_up_with_peak(process, origin);
    count_add(&origin->counts[METRIC_ALLOCATED], count);
    count_add(&origin->counts[METRIC_END], count);
    SiteProfile *site = origin->user_site;
    site->live += count.samples;
    site->most_live_samples = MAX(site->most_live_samples, site->live);
    ledger->live += count.samples;
    if (ledger->live > ledger->peak) {
        ledger->peak = ledger->live;
        process->peak_clock = process->clock;
        process->peak_time = event->time;
    }
}

static void promote(Ledger *ledger, Live *live) {
    if (live->promoted)
        return;
    live->promoted = true;
    ledger->process->promotes++;
    Origin *origin = live->origin;
    count_add(&origin->counts[METRIC_PROMOTED], count_of(ledger, live));
}

static inline void retire(Ledger *ledger, const Live *live, uint64_t time, bool survived) {
    const Process *process = ledger->process;
    double bytes = live->samples * process->sample_bytes;
    Sample *sample = kept_offer(ledger->profile->kept, live->id, live->samples, bytes,
                                process->clock - live->born_clock, survived);
    if (!sample)
        return;
    sample->origin = live->origin;
    sample->bytes = bytes;
    sample->blocks = count_of(ledger, live).blocks;
    sample->samples = live->samples;
    sample->size = size_of(ledger, live);
    sample->born_time = live->born_time;
    sample->died_time = MAX(time, live->born_time);
    sample->born_clock = live->born_clock;
    sample->died_clock = process->clock;
    sample->thread = live->thread;
    sample->source = live->source;
    sample->promoted = live->promoted;
    sample->survived = survived;
    sample->retainer = live->note ? ledger->notes[live->note].retainer : NULL;
    sample->access = live->note ? ledger->notes[live->note].access : (TraceAccess){0};
}

static void collect(Ledger *ledger, Live *live, uint64_t time) {
    Origin *origin = live->origin;
    Count count = count_of(ledger, live);
    catch_up_with_peak(ledger->process, origin);
    count_add(&origin->counts[METRIC_END], (Count){-count.samples, -count.blocks});
    origin->user_site->live -= count.samples;
    ledger->live -= count.samples;
    ledger->process->collects++;
    retire(ledger, live, time, false);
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
    if (live && event->kind == TRACE_PROMOTE)
        promote(ledger, live);
    else if (live)
        collect(ledger, live, event->time);
}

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

void ledger_note_retainer(Ledger *ledger, uint64_t id, const Retainer *retainer) {
    Note *note = note_of(ledger, id);
    if (note)
        note->retainer = retainer;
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
        retire(ledger, live, process->duration, true);
    for (uint32_t i = ledger->profile->origins.count; i-- > 0;) {
        Origin *origin = ledger->profile->origins.items[i];
        if (origin->process != process)
            break;
        catch_up_with_peak(ledger->process, origin);
        SiteProfile *site = origin->user_site;
        site->most_live += (double)site->most_live_samples * process->sample_bytes;
        site->live = site->most_live_samples = 0;
    }
    live_table_free(&ledger->table);
    free(ledger->notes);
    free(ledger);
}
