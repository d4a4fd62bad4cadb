// A file may start with samples that were born before it. After rotation they are those that were
// still live, so that the newest file alone knows what is. For `cria attach` they are drawn from
// the heap as it is, as if its blocks had just been allocated.
#include "common/trace/tickets.h"
#include "runtime/core/program.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/census/block_types.h"
#include "runtime/memprof/malloc/c_places.h"
#include "runtime/memprof/malloc/locations.h"
#include "runtime/memprof/malloc/malloc_stacks.h"
#include "runtime/memprof/tracer/trace.h"
#include <stdio.h>
#include <string.h>

enum {
    KEPT_FRAMES = 64, // the innermost, of a stack that is carried over
    FIRST_TYPE_CODE = TRACE_FIRST_CARRIER / 4,
};

typedef struct {
    uint64_t id, previous_id, clock, time;
    uint64_t length, samples; // of outside memory that has no Sample
    uint32_t depth;
    uint32_t codes[]; // outermost first
} Birth;

static WordMap births;     // by sample
static WordMap outsiders;  // likewise, by their tickets, which are their addresses
static WordMap type_codes; // by the address of a type's name
static uint64_t count;

// Keeps the `depth` codes before `end`.
static Birth *new_birth(uint64_t samples, const uint32_t *end, size_t depth) {
    Birth *birth = table_zeroed(1, sizeof *birth + depth * sizeof(uint32_t));
    birth->clock = trace->earlier_samples + trace->writer.clock - samples;
    birth->time = trace->time - trace->run_start;
    birth->depth = (uint32_t)depth;
    memcpy(birth->codes, end - depth, depth * sizeof(uint32_t));
    return birth;
}

void carried_note_birth(const Sample *sample, const TraceStack *stack) {
    size_t end = locations_lasting_depth(stack);
    Birth *birth = new_birth(sample->count, stack->codes + end, MIN(end, KEPT_FRAMES));
    word_map_set(&births, (uintptr_t)sample, (uintptr_t)birth);
}

static Birth *birth_of(const Sample *sample) {
    return (Birth *)word_map_find(&births, (uintptr_t)sample)->content;
}

void carried_note_death(const Sample *sample) {
    free(birth_of(sample));
    word_map_remove(&births, (uintptr_t)sample);
}

static uint64_t issue_ticket(const TraceOutside *sample) {
    Birth *birth = new_birth(sample->samples, sample->stack + sample->depth,
                             MIN(sample->depth, KEPT_FRAMES + MALLOC_MAX_C_FRAMES));
    birth->id = sample->id;
    birth->length = sample->length;
    birth->samples = sample->samples;
    word_map_set(&outsiders, (uintptr_t)birth, (uintptr_t)birth);
    return (uintptr_t)birth;
}

static uint64_t redeem_ticket(uint64_t ticket) {
    Birth *birth = (Birth *)(uintptr_t)ticket;
    uint64_t id = birth->id;
    word_map_remove(&outsiders, ticket);
    free(birth);
    return id;
}

const struct TraceTickets carried_tickets = {issue_ticket, redeem_ticket};

static void each_birth(const WordMap *map, void (*visit)(Birth *birth)) {
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key != 0)
            visit((Birth *)map->entries[i].content);
}

static void free_birth(Birth *birth) {
    free(birth);
}

void carried_stop(void) {
    each_birth(&births, free_birth);
    each_birth(&outsiders, free_birth);
    word_map_free(&births);
    word_map_free(&outsiders);
}

// Drawing from the heap

static Sampler drawer;

static void draw_block(value block) {
    uintnat drawn = (uintnat)sampler_count(&drawer, Whsize_val(block));
    if (drawn > 0)
        sampling_adopt(&trace_consumer, block, drawn);
}

// A block that the last marking found dead may be swept away at any time, unseen by the sampler.
static bool is_condemned(bool is_swept) {
    return major_cycle.phase == PHASE_CLEAN || (major_cycle.phase == PHASE_SWEEP && !is_swept);
}

// Only the blocks that are drawn are read. A word in the spare room of a slot draws nothing.
static void draw_page(const Page *page) {
    const SizeClass *size_class = &major_heap.classes[page->size_class];
    const uint64_t *bits =
        is_condemned(page->sweeps == major_heap.sweeps) ? page->marked : page->used;
    size_t slot_words = Wsize_bsize(size_class->slot_bytes), slot = 0;
    while (drawer.gap < (size_class->slot_count - slot) * slot_words) {
        slot += (size_t)drawer.gap / slot_words;
        drawer.gap %= slot_words;
        value block = Val_hp(page_memory(page) + slot * size_class->slot_bytes);
        size_t words = bitmap_has(bits, slot++) ? Whsize_val(block) : 0;
        if (words > 0)
            draw_block(block);
        sampler_count(&drawer, slot_words - words);
    }
    drawer.gap -= (size_class->slot_count - slot) * slot_words;
}

static void draw_large(const LargeBlock *large, bool is_swept) {
    for (; large; large = large->next)
        if (large->marked || !is_condemned(is_swept))
            draw_block(Val_hp(&large->header));
}

void carried_draw_from_heap(uint64_t seed) {
    sampler_init(&drawer, trace->request.rate, seed);
    heap_unclaim();
    for (size_t i = 0; i < major_heap.chunks.count; i++) {
        const Page *pages = major_heap.chunks.items[i]->pages;
        for (const Page *page = pages + CHUNK_FIRST_PAGE; page < pages + CHUNK_PAGES; page++)
            if (page->size_class != 0)
                draw_page(page);
    }
    draw_large(major_heap.large, true);
    draw_large(major_heap.unswept_large, false);
    EACH_DOMAIN (domain)
        for (value *header = domain->mutator.young_pointer; header < domain->minor.top;
             header += Whsize_hd((header_t)*header))
            draw_block(Val_hp(header));
}

// Writing

static void count_sample(Sample *sample CAMLunused) {
    count++;
}

uint64_t carried_count(void) {
    count = outsiders.count;
    events_each_live(count_sample);
    return count;
}

static void write_again(Sample *sample, const uint32_t *codes, size_t depth) {
    TraceSource source = sample->source == SOURCE_CUSTOM ? TRACE_EXTERNAL
                         : is_young_block(sample->block) ? TRACE_MINOR
                                                         : TRACE_MAJOR;
    sample->id = trace_write_alloc(&trace->writer, trace->file_start, sample->size, sample->count,
                                   source, codes, depth);
}

static void write_drawn(Sample *sample) {
    const char *type = block_type_of(sample->block).name.start;
    uint32_t fresh = FIRST_TYPE_CODE + (uint32_t)type_codes.count;
    uint32_t code = (uint32_t)word_map_claim(&type_codes, (uintptr_t)type, fresh)->content;
    if (code == fresh) {
        char name[TRACE_MAX_NAME];
        snprintf(name, sizeof name, "%s (before attach)", type);
        TraceFrame frame = {name, "<unknown>", .library = true};
        trace_write_location(&trace->writer, code, &frame, 1, type);
    }
    write_again(sample, &code, 1);
}

// The codes of C frames and of mappings are far above the sites, and are in each file from its
// start.
static void define_sites(const Birth *birth) {
    for (uint32_t i = 0; i < birth->depth; i++)
        if (birth->codes[i] < C_PLACES_FIRST_CODE / 2)
            locations_define(&trace->writer, birth->codes[i]);
}

static void write_survivor(Sample *sample) {
    Birth *birth = birth_of(sample);
    define_sites(birth);
    birth->previous_id = sample->id;
    write_again(sample, birth->codes, birth->depth);
    birth->id = sample->id;
}

static void write_outsider(Birth *birth) {
    define_sites(birth);
    birth->previous_id = birth->id;
    birth->id = trace_write_alloc(&trace->writer, trace->file_start, birth->length, birth->samples,
                                  TRACE_EXTERNAL, birth->codes, birth->depth);
}

static void write_link(Birth *birth) {
    TraceCarried link = {birth->id, birth->previous_id, birth->clock, birth->time};
    trace_write_fact(&trace->writer, 0, &(TraceFact){FACT_CARRIED, .carried = link});
}

static void write_link_of(Sample *sample) {
    write_link(birth_of(sample));
}

void carried_write(void) {
    if (trace->file_number == 0) {
        events_each_live(write_drawn);
        word_map_free(&type_codes);
    } else {
        events_each_live(write_survivor);
        each_birth(&outsiders, write_outsider);
        events_each_live(write_link_of);
        each_birth(&outsiders, write_link);
    }
    trace->earlier_samples -= trace->writer.clock;
}
