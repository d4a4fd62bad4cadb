#include "profiler/analysis/ledger.h"

#include "profiler/analysis/kept.h"
#include "profiler/analysis/origins.h"

#include <stdlib.h>

// A leak keeps millions of these, so what few samples have is in a Note.
typedef struct {
    uint64_t id, born_time, born_clock;
    uint32_t origin, length, samples;
    uint32_t next, note; // indices; 0 is none
    uint16_t thread;
    uint8_t source;
    bool promoted;
} Live;

typedef struct {
    const Retainer *retainer;
    TraceAccess access;
    uint32_t next_free;
} Note;

// Ids are mostly consecutive, so their low bits choose a chain: recent samples stay in the cache.
struct Ledger {
    Profile *profile;
    Process *process;
    Live *entries;
    uint32_t *chains;
    uint32_t used, capacity, first_free; // there are as many chains as there is room for entries
    Note *notes;
    uint32_t notes_used, note_capacity, first_free_note;
    uint64_t live, peak; // in samples
    double blocks_per_sample_word;
};

static void grow(Ledger *ledger) {
    if (ledger->capacity > UINT32_MAX / 2)
        out_of_memory();
    ledger->capacity = MAX(ledger->capacity * 2, 4096U);
    ledger->entries = array_resize(ledger->entries, ledger->capacity, sizeof(Live));
    ledger->chains = array_resize(ledger->chains, ledger->capacity, sizeof(uint32_t));
    memset(ledger->chains, 0, ledger->capacity * sizeof(uint32_t));
    for (uint32_t i = 1; i < ledger->used; i++) { // none is free, or there would be no need to grow
        uint32_t *chain = &ledger->chains[ledger->entries[i].id & (ledger->capacity - 1)];
        ledger->entries[i].next = *chain;
        *chain = i;
    }
}

Ledger *ledger_new(Profile *profile, Process *process) {
    Ledger *ledger = array_resize(NULL, 1, sizeof *ledger);
    *ledger = (Ledger){.profile = profile,
                       .process = process,
                       .used = 1,
                       .notes_used = 1,
                       .blocks_per_sample_word = 1 / process->status.info.rate};
    grow(ledger);
    return ledger;
}

// The link that leads to the sample; it holds 0 if there is none.
static inline uint32_t *find(Ledger *ledger, uint64_t id) {
    uint32_t *link = &ledger->chains[id & (ledger->capacity - 1)];
    while (*link && ledger->entries[*link].id != id)
        link = &ledger->entries[*link].next;
    return link;
}

static inline uint64_t words_of(const Live *live) {
    return MAX((uint64_t)live->length + (live->source != TRACE_EXTERNAL), 1U);
}

static inline Count count_of(const Ledger *ledger, const Live *live) {
    double words = (double)(int64_t)words_of(live);
    return (Count){live->samples, live->samples * ledger->blocks_per_sample_word / words};
}

static inline void count_add(Count *sum, Count count) {
    sum->samples += count.samples;
    sum->blocks += count.blocks;
}

// What an origin has live now, it also had at the latest peak, unless it has changed since. So
// this is called before each change, and no peak needs to visit every origin.
static inline void catch_up_with_peak(Origin *origin) {
    if (origin->peak_seen != origin->process->peak_clock) {
        origin->peak_seen = origin->process->peak_clock;
        origin->counts[METRIC_PEAK] = origin->counts[METRIC_END];
    }
}

static Live *add_entry(Ledger *ledger, const LedgerEvent *event) {
    uint32_t index = ledger->first_free;
    if (index) {
        ledger->first_free = ledger->entries[index].next;
    } else {
        if (ledger->used == ledger->capacity)
            grow(ledger);
        index = ledger->used++;
    }
    uint32_t *chain = &ledger->chains[event->id & (ledger->capacity - 1)];
    ledger->entries[index] = (Live){.id = event->id,
                                    .born_time = event->time,
                                    .born_clock = ledger->process->clock,
                                    .origin = event->origin,
                                    .length = event->length,
                                    .samples = event->samples,
                                    .next = *chain,
                                    .thread = event->thread,
                                    .source = event->source};
    *chain = index;
    return &ledger->entries[index];
}

static void allocate(Ledger *ledger, const LedgerEvent *event) {
    Process *process = ledger->process;
    process->clock += event->samples;
    if (event->origin == NO_ORIGIN)
        return;
    process->allocs++;
    Count count = count_of(ledger, add_entry(ledger, event));
    Origin *origin = ledger->profile->origins.items[event->origin];
    catch_up_with_peak(origin);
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
    Origin *origin = ledger->profile->origins.items[live->origin];
    count_add(&origin->counts[METRIC_PROMOTED], count_of(ledger, live));
}

static inline void retire(Ledger *ledger, const Live *live, uint64_t time, bool survived) {
    const Process *process = ledger->process;
    double bytes = live->samples * process->sample_bytes;
    Sample *sample = kept_offer(ledger->profile->kept, live->id, live->samples, bytes,
                                process->clock - live->born_clock, survived);
    if (!sample)
        return;
    sample->origin = ledger->profile->origins.items[live->origin];
    sample->bytes = bytes;
    sample->blocks = count_of(ledger, live).blocks;
    sample->samples = live->samples;
    sample->size = words_of(live) * (process->status.info.word_bits / 8);
    sample->born_time = live->born_time;
    sample->died_time = MAX(time, live->born_time);
    sample->born_clock = live->born_clock;
    sample->died_clock = process->clock;
    sample->thread = live->thread;
    sample->source = live->source;
    sample->promoted = live->promoted;
    sample->survived = survived;
    if (live->note) {
        sample->retainer = ledger->notes[live->note].retainer;
        sample->access = ledger->notes[live->note].access;
    }
}

static void collect(Ledger *ledger, uint32_t *link, uint64_t time) {
    uint32_t index = *link;
    Live *live = &ledger->entries[index];
    Origin *origin = ledger->profile->origins.items[live->origin];
    Count count = count_of(ledger, live);
    catch_up_with_peak(origin);
    count_add(&origin->counts[METRIC_END], (Count){-count.samples, -count.blocks});
    origin->user_site->live -= count.samples;
    ledger->live -= count.samples;
    ledger->process->collects++;
    retire(ledger, live, time, false);
    if (live->note) {
        ledger->notes[live->note].next_free = ledger->first_free_note;
        ledger->first_free_note = live->note;
    }
    *link = live->next;
    live->next = ledger->first_free;
    live->samples = 0; // marks the entry as free
    ledger->first_free = index;
}

void ledger_apply(Ledger *ledger, const LedgerEvent *event) {
    if (event->kind == TRACE_ALLOC) {
        allocate(ledger, event);
        return;
    }
    uint32_t *link = find(ledger, event->id);
    if (*link && event->kind == TRACE_PROMOTE)
        promote(ledger, &ledger->entries[*link]);
    else if (*link)
        collect(ledger, link, event->time);
}

static Note *note_of(Ledger *ledger, uint64_t id) {
    uint32_t index = *find(ledger, id);
    if (!index)
        return NULL;
    Live *live = &ledger->entries[index];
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
    for (uint32_t i = 1; i < ledger->used; i++)
        if (ledger->entries[i].samples)
            retire(ledger, &ledger->entries[i], process->duration, true);
    for (uint32_t i = ledger->profile->origins.count; i-- > 0;) {
        Origin *origin = ledger->profile->origins.items[i];
        if (origin->process != process)
            break;
        catch_up_with_peak(origin);
        SiteProfile *site = origin->user_site;
        site->most_live += (double)site->most_live_samples * process->sample_bytes;
        site->live = site->most_live_samples = 0;
    }
    free(ledger->entries);
    free(ledger->chains);
    free(ledger->notes);
    free(ledger);
}
