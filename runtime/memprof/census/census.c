#include "runtime/memprof/census/census.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/census/block_types.h"
#include "runtime/memprof/census/duplicates.h"
#include "runtime/memprof/census/resident.h"
#include "runtime/memprof/host/scratch.h"
#include "runtime/memprof/retainers/reach.h"
#include <caml/custom.h>
#include <stdio.h>
#include <string.h>

enum {
    RESULT_ROOM = 32 << 20,
    LISTED_SHARE = 1000, // a path is listed if it retains one part in so many of the live bytes
};

typedef struct {
    BlockType type;
    uint64_t blocks, words;
    DistinctValues values;
} Tally;

static TraceMemory memory;

static struct {
    TABLE(Tally) tallies;
    WordMap by_name, by_look; // indices in `tallies`
    uint64_t blocks, words;
    uint64_t slot_words; // what the old ones take, with the room that their slots have to spare
    bool *is_listed;     // by path
} census;

// Counting

static size_t tally_for(BlockType type) {
    uint64_t key = (uint64_t)site_file_checksum(type.name.start, type.name.length) << 32 |
                   type.name.length << 2 | (uint64_t)type.is_shareable << 1 | 1;
    size_t index = scratch_map_claim(&census.by_name, key, census.tallies.count)->content;
    if (index == census.tallies.count)
        SCRATCH_PUSH(census.tallies, (Tally){type});
    return index;
}

// Blocks that look alike in all that block_type_held_as goes by share a key.
static Tally *tally_of(value block, TypeId declared) {
    header_t header = Hd_val(block);
    uint64_t look = Tag_hd(header) == Custom_tag ? (uintptr_t)Custom_ops_val(block)
                    : Tag_hd(header) >= No_scan_tag
                        ? Tag_hd(header)
                        : abi_header(8, MIN(Wosize_hd(header), 1U << UNSHAPED_SIZE_BITS),
                                     header_shape(header), 0, Tag_hd(header));
    uint64_t key = (look << TYPE_ID_BITS | declared) << 1 | (Tag_hd(header) != Custom_tag);
    const WordEntry *entry = word_map_find(&census.by_look, key);
    if (UNLIKELY(!entry))
        entry =
            scratch_map_claim(&census.by_look, key, tally_for(block_type_held_as(block, declared)));
    return &census.tallies.items[entry->content];
}

static size_t slot_words_of(value block) {
    size_t words = Whsize_val(block);
    if (words <= EXACT_CLASS_WORDS || words > MAX_SLOT_WORDS)
        return words;
    return Wsize_bsize(major_heap.classes[major_heap.class_of[words]].slot_bytes);
}

static void count_block(value block, Cell *cell) {
    Tally *tally = tally_of(block, cell_naming(*cell)->type);
    tally->blocks++;
    tally->words += Whsize_val(block);
    census.slot_words += is_young_block(block) ? 0 : slot_words_of(block);
    if (tally->type.is_shareable)
        distinct_values_add(&tally->values, block);
}

// Of every old block that has not been swept away, live or dead. Young garbage is the minor heap's.
static uint64_t occupied_words(void) {
    uint64_t words = major_heap.large_words;
    heap_unclaim();
    for (size_t i = 0; i < major_heap.chunks.count; i++) {
        const Page *pages = major_heap.chunks.items[i]->pages;
        for (const Page *page = pages + CHUNK_FIRST_PAGE; page < pages + CHUNK_PAGES; page++)
            if (page->size_class != 0)
                words += heap_page_population(page) *
                         Wsize_bsize(major_heap.classes[page->size_class].slot_bytes);
    }
    return words;
}

// Writing

static void put_text(const char *text) {
    memcpy(snapshot_emit(strlen(text)), text, strlen(text)); // NOLINT: the lines have no zeros
}

static void put_number(uint64_t number) {
    char text[24];
    snprintf(text, sizeof text, " %" PRIu64, number);
    put_text(text);
}

static void put_line(const char *word, const uint64_t *numbers, size_t count, TypeText name) {
    put_text(word);
    for (size_t i = 0; i < count; i++)
        put_number(numbers[i]);
    if (name.start)
        put_text(" ");
    char *copy = snapshot_emit(name.length);
    for (size_t i = 0; i < name.length; i++)
        copy[i] = name.start[i] == '\n' ? ' ' : name.start[i];
    put_text("\n");
}

#define PUT_LINE(word, name, ...)                                                                  \
    put_line(word, (uint64_t[]){__VA_ARGS__}, sizeof(uint64_t[]){__VA_ARGS__} / sizeof(uint64_t),  \
             name)

static void put_totals(void) {
    for (size_t i = 0; i < census.tallies.count; i++) {
        census.blocks += census.tallies.items[i].blocks;
        census.words += census.tallies.items[i].words;
    }
    uint64_t occupied = occupied_words();
    PUT_LINE("live", (TypeText){0}, census.blocks, Bsize_wsize(census.words),
             Bsize_wsize(occupied - MIN(census.slot_words, occupied)));
    TraceFact fact = {FACT_MEMORY, .memory = memory};
    put_line("memory", fact.fields, fact_field_count(fact.kind), (TypeText){0});
}

static void put_type(const Tally *tally) {
    PUT_LINE("type", tally->type.name, tally->blocks, Bsize_wsize(tally->words));
    Duplicates found = distinct_values_sum_up(&tally->values);
    if (found.saving_words > 0)
        PUT_LINE("duplicates", tally->type.name, tally->values.blocks, found.distinct,
                 Bsize_wsize(found.saving_words), found.is_estimate);
}

static void list_path(PathId id) {
    if (id == 0 || census.is_listed[id])
        return;
    census.is_listed[id] = true;
    const Path *path = &paths.items[id];
    list_path(path->parent);
    TraceStep step = step_describe(path->step);
    PUT_LINE("path", ((TypeText){step.name, strlen(step.name)}), id, path->parent, step.kind,
             path->retained_blocks, Bsize_wsize(path->retained_words));
}

static bool is_worth_listing(uint64_t words) {
    return words > 0 && words >= census.words / LISTED_SHARE;
}

static void put_shared_by(PathId root, const RootSet *others, uint64_t words) {
    uint64_t numbers[MAX_OTHER_ROOTS + 3] = {Bsize_wsize(words), root};
    list_path(root);
    for (uint32_t i = 0; i < others->count; i++) {
        list_path(others->roots[i]);
        numbers[2 + i] = others->roots[i];
    }
    put_line("shared", numbers, 2 + others->count + others->has_more, (TypeText){0});
}

// The same roots may come on several lines, once for each that names some of the blocks.
static void put_shared(void) {
    WordMap groups = {0};
    for (size_t i = 1; i < routes.all.count; i++) {
        const Route *route = &routes.all.items[i];
        uint64_t key = (uint64_t)naming_at(route->naming)->root << 32 | route->other_roots;
        if (route->other_roots != 0)
            scratch_map_claim(&groups, key, 0)->content += route->words;
    }
    for (const WordEntry *group = groups.entries; group < groups.entries + groups.capacity; group++)
        if (group->key != 0 && group->content > 0)
            put_shared_by((PathId)(group->key >> 32), &routes.root_sets.items[(uint32_t)group->key],
                          group->content);
}

static void take_census(void) {
    memset(&census, 0, sizeof census);
    reach_walk();
    distinct_values_begin();
    shadow_each(~(Cell)0, count_block);

    put_totals();
    for (size_t i = 0; i < census.tallies.count; i++)
        put_type(&census.tallies.items[i]);
    census.is_listed = scratch_take(paths.count, sizeof(bool));
    for (PathId id = 1; id < paths.count; id++)
        if (is_worth_listing(paths.items[id].retained_words))
            list_path(id);
    put_shared();
}

void census_start(Snapshot *snapshot) {
    memory = resident_measure(0);
    snapshot_start(snapshot, &(SnapshotJob){.run = take_census,
                                            .result_room = RESULT_ROOM,
                                            .scratch_bytes = reach_scratch_bytes()});
}
