#include "common/base/map.h"
#include "common/trace/format.h"
#include "profiler/census/census.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_SHARE = 1000, MAX_STEPS = 64 };

typedef struct {
    Census *census;
    char *rest; // of the line
    Map paths;  // holders, by number
    TraceMemory memory;
    uint64_t garbage_bytes;
    bool has_totals;
} Lines;

static uint64_t take_number(Lines *lines) {
    return strtoull(lines->rest, &lines->rest, 10);
}

static const char *take_name(Lines *lines) {
    return arena_printf(lines->census->arena, "%s", lines->rest + (*lines->rest == ' '));
}

static void read_live(Lines *lines) {
    lines->census->live_blocks = take_number(lines);
    lines->census->live_bytes = take_number(lines);
    lines->garbage_bytes = take_number(lines);
    lines->has_totals = true;
}

static void read_memory(Lines *lines) {
    TraceFact fact = {FACT_MEMORY};
    for (size_t i = 0; i < fact_field_count(fact.kind); i++)
        fact.fields[i] = take_number(lines);
    lines->memory = fact.memory;
}

static void read_type(Lines *lines) {
    CensusRow row = {.blocks = take_number(lines)};
    row.bytes = take_number(lines);
    row.name = take_name(lines);
    VEC_PUSH(lines->census->arena, &lines->census->types, row);
}

static void read_duplicates(Lines *lines) {
    CensusRow row = {.blocks = take_number(lines)};
    row.distinct = take_number(lines);
    row.bytes = take_number(lines);
    row.is_estimate = take_number(lines);
    row.name = take_name(lines);
    VEC_PUSH(lines->census->arena, &lines->census->duplicates, row);
}

static const char *root_kind_name(uint64_t kind) {
    if (kind == TRACE_STEP_GLOBAL)
        return "global";
    return kind == TRACE_STEP_STACK ? "stack" : "other";
}

// The program also sends the paths that only lead to a holder, or only share.
static void read_path(Lines *lines) {
    Census *census = lines->census;
    uint64_t number = take_number(lines), parent_number = take_number(lines);
    const CensusRow *parent = parent_number ? map_get_int(&lines->paths, parent_number) : NULL;
    uint64_t kind = take_number(lines), blocks = take_number(lines), bytes = take_number(lines);
    TextVec path = {0};
    for (uint32_t i = 0; parent && i < MIN(parent->steps.count, MAX_STEPS); i++)
        VEC_PUSH(census->arena, &path, parent->steps.items[i]);
    VEC_PUSH(census->arena, &path, take_name(lines));
    CensusRow *row = ARENA_NEW(census->arena, CensusRow);
    *row = census_holder(census->arena, path);
    row->root_kind = parent ? parent->root_kind : root_kind_name(kind);
    row->blocks = blocks;
    row->bytes = bytes;
    if (number != 0)
        map_put_int(census->arena, &lines->paths, number, row);
    if (bytes > 0 && bytes >= census->live_bytes / LISTED_SHARE)
        VEC_PUSH(census->arena, &census->holders, *row);
}

static void read_shared(Lines *lines) {
    Census *census = lines->census;
    uint64_t bytes = take_number(lines);
    TextVec roots = {0};
    while (*lines->rest == ' ' && roots.count < MAX_STEPS) {
        uint64_t number = take_number(lines);
        const CensusRow *root = number ? map_get_int(&lines->paths, number) : NULL;
        VEC_PUSH(census->arena, &roots, root ? root->name : "(more roots)");
    }
    CensusRow row = census_group(census->arena, roots);
    row.bytes = bytes;
    VEC_PUSH(census->arena, &census->shared, row);
}

static uint64_t take_from(uint64_t *whole, uint64_t wanted) {
    uint64_t taken = MIN(*whole, wanted);
    *whole -= taken;
    return taken;
}

// Blocks fill the major heap first. A large one may be live, and yet never have been touched.
static void divide_memory(Lines *lines) {
    Census *census = lines->census;
    TraceMemory *memory = &lines->memory;
    uint64_t heaps = memory->major_heap + memory->minor_heap;
    uint64_t wanted[PART_COUNT] = {
        [PART_STACKS] = memory->stacks,
        [PART_CHANNELS] = memory->channels,
        [PART_BIGARRAYS] = memory->bigarrays,
        [PART_MALLOC] = memory->malloc,
        [PART_FILES] = memory->files,
        [PART_PROFILER] = memory->profiler,
        [PART_OTHER] = UINT64_MAX,
    };
    wanted[PART_LIVE] = take_from(&heaps, census->live_bytes);
    wanted[PART_GARBAGE] = take_from(&heaps, lines->garbage_bytes);
    wanted[PART_MINOR_HEAP] = take_from(&heaps, memory->minor_heap);
    wanted[PART_FREE_HEAP] = heaps + memory->free_heap;
    uint64_t left = census->resident_bytes = memory->resident;
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        census->parts[part] = take_from(&left, wanted[part]);
}

bool census_from_lines(Census *census, char *text, uint64_t resident_bytes, uint64_t file_bytes) {
    static const struct {
        const char *word;
        void (*read)(Lines *lines);
    } kinds[] = {{"live ", read_live}, {"memory ", read_memory}, {"type ", read_type},
                 {"path ", read_path}, {"shared ", read_shared}, {"duplicates ", read_duplicates}};
    Lines lines = {census};
    for (char *line; (line = strsep(&text, "\n"));) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            if (strncmp(line, kinds[i].word, strlen(kinds[i].word)) == 0) {
                lines.rest = line + strlen(kinds[i].word);
                kinds[i].read(&lines);
            }
        }
    }
    if (lines.memory.resident == 0) {
        lines.memory.resident = resident_bytes;
        lines.memory.files = file_bytes;
    }
    divide_memory(&lines);
    census_tidy(census);
    CensusRows *shared = &census->shared;
    while (shared->count > 0 &&
           shared->items[shared->count - 1].bytes < census->live_bytes / LISTED_SHARE)
        shared->count--;
    return lines.has_totals;
}
