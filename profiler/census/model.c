#include "common/base/buffer.h"
#include "common/base/name.h"
#include "profiler/census/census.h"

#include <stdlib.h>
#include <string.h>

const PartName census_part_names[PART_COUNT] = {
    [PART_LIVE] = {"live_bytes", "live"},
    [PART_GARBAGE] = {"garbage_bytes", "garbage that waits for the collector"},
    [PART_FREE_HEAP] = {"free_heap_bytes", "free room in the heap"},
    [PART_MINOR_HEAP] = {"minor_heap_bytes", "the minor heap"},
    [PART_STACKS] = {"stacks_bytes", "stacks"},
    [PART_CHANNELS] = {"channels_bytes", "channel buffers"},
    [PART_BIGARRAYS] = {"bigarrays_bytes", "the data of Bigarrays"},
    [PART_MALLOC] = {"malloc_bytes", "from malloc, in use or freed"},
    [PART_FILES] = {"files_bytes", "code and mapped files"},
    [PART_PROFILER] = {"profiler_bytes", "the profiler"},
    [PART_OTHER] = {"other_bytes", "unexplained"},
};

static const char *join(Arena *arena, TextVec texts, const char *between, const char *before_last) {
    Buffer text = {0};
    for (uint32_t i = 0; i < texts.count; i++) {
        const char *joint = i + 1 == texts.count ? before_last : between;
        buffer_printf(&text, "%s%s", i > 0 ? joint : "", texts.items[i]);
    }
    const char *joined = arena_printf(arena, "%s", buffer_text(&text));
    buffer_free(&text);
    return joined;
}

CensusRow census_holder(Arena *arena, TextVec path) {
    return (CensusRow){join(arena, path, " > ", " > "), path};
}

bool census_is_under(const CensusRow *row, const CensusRow *above) {
    if (row->steps.count <= above->steps.count)
        return false;
    for (uint32_t i = 0; i < above->steps.count; i++)
        if (strcmp(row->steps.items[i], above->steps.items[i]) != 0)
            return false;
    return true;
}

// The runtime's roots, whose names are in brackets, come last.
static int by_name(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return (*a == '(') != (*b == '(') ? (*a == '(') - (*b == '(') : strcmp(a, b);
}

CensusRow census_group(Arena *arena, TextVec roots) {
    if (roots.count > 0)
        qsort((void *)roots.items, roots.count, sizeof(const char *), by_name);
    return (CensusRow){join(arena, roots, ", ", " and "), roots};
}

// A path comes before those that go on from it.
static int by_falling_bytes(const void *left, const void *right) {
    const CensusRow *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : strcmp(a->name, b->name);
}

static void tidy(CensusRows *rows) {
    NameTable names = {0};
    uint32_t kept = 0;
    VEC_EACH (row, rows) {
        uint32_t index = name_of(&names, row->name)->id;
        if (index == kept) {
            rows->items[kept++] = *row;
            continue;
        }
        rows->items[index].bytes += row->bytes;
        rows->items[index].blocks += row->blocks;
        rows->items[index].distinct += row->distinct;
    }
    rows->count = kept;
    name_table_free(&names);
    if (kept > 0)
        qsort(rows->items, kept, sizeof(CensusRow), by_falling_bytes);
}

void census_tidy(Census *census) {
    tidy(&census->types);
    tidy(&census->holders);
    tidy(&census->shared);
    tidy(&census->duplicates);
}
