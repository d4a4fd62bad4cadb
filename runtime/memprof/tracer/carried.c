// A file may start with samples that were born before it. After rotation they are those that were
// still live, so that the newest file alone knows what is. For `cria attach` they are drawn from
// the heap as it is, as if its blocks had just been allocated.
#include "runtime/core/program.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/census/block_types.h"
#include "runtime/memprof/malloc/locations.h"
#include "runtime/memprof/tracer/trace.h"
#include <stdio.h>
#include <string.h>

enum {
    KEPT_FRAMES = 64, // the innermost, of a stack that is carried over
    FIRST_TYPE_CODE = TRACE_FIRST_CARRIER / 4,
};

typedef struct {
    uint64_t previous_id, clock, time;
    uint32_t depth;
    uint32_t sites[]; // outermost first
} Birth;

static WordMap births;     // by sample
static WordMap type_codes; // by the address of a type's name
static uint64_t count;

void carried_note_birth(const Sample *sample, const TraceStack *stack) {
    size_t end = locations_lasting_depth(stack);
    size_t depth = MIN(end, KEPT_FRAMES);
    Birth *birth = table_zeroed(1, sizeof *birth + depth * sizeof(uint32_t));
    birth->clock = trace->earlier_samples + trace->writer.clock - sample->count;
    birth->time = trace->time - trace->run_start;
    birth->depth = (uint32_t)depth;
    memcpy(birth->sites, stack->codes + end - depth, depth * sizeof(uint32_t));
    word_map_set(&births, (uintptr_t)sample, (uintptr_t)birth);
}

static Birth *birth_of(const Sample *sample) {
    return (Birth *)word_map_find(&births, (uintptr_t)sample)->content;
}

void carried_note_death(const Sample *sample) {
    free(birth_of(sample));
    word_map_remove(&births, (uintptr_t)sample);
}

void carried_stop(void) {
    for (size_t i = 0; i < births.capacity; i++)
        if (births.entries[i].key != 0)
            free((Birth *)births.entries[i].content);
    word_map_free(&births);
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
    count = 0;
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

static void write_survivor(Sample *sample) {
    Birth *birth = birth_of(sample);
    for (uint32_t i = 0; i < birth->depth; i++)
        locations_define(&trace->writer, birth->sites[i]);
    birth->previous_id = sample->id;
    write_again(sample, birth->sites, birth->depth);
}

static void write_link(Sample *sample) {
    const Birth *birth = birth_of(sample);
    TraceCarried link = {sample->id, birth->previous_id, birth->clock, birth->time};
    trace_write_fact(&trace->writer, 0, &(TraceFact){FACT_CARRIED, .carried = link});
}

void carried_write(void) {
    if (trace->file_number == 0) {
        events_each_live(write_drawn);
        word_map_free(&type_codes);
    } else {
        events_each_live(write_survivor);
        events_each_live(write_link);
    }
    trace->earlier_samples -= trace->writer.clock;
}
