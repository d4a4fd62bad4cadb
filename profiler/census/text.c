#include "profiler/census/census.h"
#include "profiler/output/words.h"

#include <inttypes.h>
#include <string.h>

enum { SHOWN_SHARE = 100 }; // a row needs one part in so many of the whole

// A path that retains this much of what the one before it does goes on the same line.
#define NEARLY_ALL 0.95

typedef struct {
    const Census *census;
    Arena *arena;
    FILE *out;
    size_t rows;
} Page;

const char *census_count_words(Arena *arena, uint64_t count) {
    if (count < 1000)
        return arena_printf(arena, "%" PRIu64, count);
    return arena_printf(arena, "%s,%03" PRIu64, census_count_words(arena, count / 1000),
                        count % 1000);
}

static const char *size(const Page *page, uint64_t bytes) {
    return words_size(page->arena, (double)bytes);
}

static const char *name_of_row(const Page *page, const CensusRow *row) {
    return words_printable(page->arena, row->name);
}

static bool is_shown(const Page *page, const CensusRow *row) {
    return row->bytes * SHOWN_SHARE >= page->census->live_bytes;
}

static void print_row(const Page *page, uint64_t bytes, uint64_t whole, const char *blocks,
                      const char *text) {
    fprintf(page->out, "%9s %5s %11s  %s\n", size(page, bytes),
            words_share(page->arena, (double)bytes, (double)whole), blocks, text);
}

static void print_heading(const Page *page, const char *bytes, const char *blocks,
                          const char *text) {
    fprintf(page->out, "\n%9s %5s %11s  %s\n", bytes, "", blocks, text);
}

// The headline

static const char *advice_on(MemoryPart part) {
    static const char *const advice[PART_COUNT] = {
        [PART_GARBAGE] = "A lower space_overhead collects it sooner.",
        [PART_FREE_HEAP] = "Gc.compact () gives it back to the system.",
        [PART_MINOR_HEAP] = "The setting s of OCAMLRUNPARAM gives its size.",
        [PART_STACKS] = "Look for deep recursion, or many threads or continuations.",
        [PART_CHANNELS] = "Look for channels that are never closed.",
        [PART_BIGARRAYS] = "'cria attach' finds the lines that make more.",
        [PART_MALLOC] = "'cria attach' finds the C code that takes more.",
        [PART_FILES] = "The system can take back what is not written to.",
        [PART_OTHER] = "It is in no heap that Cria knows: look for C code that calls mmap.",
    };
    return advice[part] ? advice[part] : "";
}

// A part leads if it is larger than the live blocks, and than any program needs to run at all.
static const char *part_headline(const Page *page) {
    enum { LEAST_BYTES = 16 << 20 };
    const Census *census = page->census;
    MemoryPart largest = PART_LIVE;
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        if (census->parts[part] > MAX(census->parts[largest], LEAST_BYTES))
            largest = part;
    if (largest == PART_LIVE)
        return NULL;
    return arena_printf(page->arena, "%s of the %s resident is %s, and only %s is live.\n%s",
                        size(page, census->parts[largest]), size(page, census->resident_bytes),
                        census_part_names[largest].words, size(page, census->live_bytes),
                        advice_on(largest));
}

static const char *root_words(const Page *page, const CensusRow *holder) {
    bool is_local = strcmp(holder->root_kind, "stack") == 0;
    return arena_printf(page->arena, "%s%s", is_local ? "a local variable of " : "",
                        name_of_row(page, holder));
}

const char *census_headline(const Census *census) {
    const Page *page = &(Page){census, census->arena};
    const CensusRow *holder = census->holders.count ? census->holders.items : NULL;
    const CensusRow *group = census->shared.count ? census->shared.items : NULL;
    const char *live = size(page, census->live_bytes);
    if (part_headline(page))
        return part_headline(page);
    // A group also has what a path below its roots retains.
    if (group && (!holder || (double)group->bytes * NEARLY_ALL > (double)holder->bytes))
        return arena_printf(page->arena, "%s share %s of the %s live: each must let go of it.",
                            name_of_row(page, group), size(page, group->bytes), live);
    if (holder)
        return arena_printf(page->arena, "Of the %s live, %s retains %s.", live,
                            root_words(page, holder), size(page, holder->bytes));
    return arena_printf(page->arena, "%s is live, and no one holder stands out.", live);
}

// Holders

// The longest shown path that this one goes on from, or NULL.
static const CensusRow *parent_of(const Page *page, const CensusRow *row) {
    const CensusRow *parent = NULL;
    VEC_EACH (other, &page->census->holders)
        if (is_shown(page, other) && census_is_under(row, other) &&
            (!parent || census_is_under(other, parent)))
            parent = other;
    return parent;
}

// The next shown path after `previous`, or the first, that has this parent. NULL if there is none.
static const CensusRow *next_child(const Page *page, const CensusRow *parent,
                                   const CensusRow *previous) {
    const CensusRows *holders = &page->census->holders;
    const CensusRow *row = previous ? previous + 1 : holders->items;
    for (; row && row < holders->items + holders->count && is_shown(page, row); row++)
        if ((!parent || census_is_under(row, parent)) && parent_of(page, row) == parent)
            return row;
    return NULL;
}

static void print_holders_under(const Page *page, const CensusRow *parent, int level) {
    enum { DEEPEST_LEVEL = 3, ROWS_UNDER_ONE = 4 };
    size_t rows = parent ? MIN(page->rows, ROWS_UNDER_ONE) : page->rows;
    for (const CensusRow *row = NULL; rows > 0 && (row = next_child(page, parent, row)); rows--) {
        const CensusRow *last = row;
        for (const CensusRow *next; parent && (next = next_child(page, last, NULL)) &&
                                    (double)next->bytes >= NEARLY_ALL * (double)row->bytes;)
            last = next;
        const char *text = parent ? name_of_row(page, last) + strlen(name_of_row(page, parent))
                                  : root_words(page, row);
        print_row(page, last->bytes, page->census->live_bytes,
                  census_count_words(page->arena, last->blocks),
                  arena_printf(page->arena, "%*s%s", MAX(2 * level - 1, 0), "", text));
        if (level < DEEPEST_LEVEL)
            print_holders_under(page, last, level + 1);
    }
}

// The other tables

static bool has_shown_rows(const Page *page, const CensusRows *rows) {
    return rows->count > 0 && is_shown(page, rows->items);
}

static void print_rows(const Page *page, const CensusRows *rows, const char *bytes_heading,
                       const char *heading) {
    if (!has_shown_rows(page, rows))
        return;
    print_heading(page, bytes_heading, rows->items->blocks ? "blocks" : "", heading);
    for (uint32_t i = 0; i < MIN(rows->count, page->rows) && is_shown(page, &rows->items[i]); i++) {
        const CensusRow *row = &rows->items[i];
        const char *text = name_of_row(page, row);
        if (rows == &page->census->duplicates)
            text = arena_printf(page->arena, "%s: %s%s distinct", text,
                                row->is_estimate ? "about " : "",
                                row->is_estimate ? words_count(page->arena, (double)row->distinct)
                                                 : census_count_words(page->arena, row->distinct));
        print_row(page, row->bytes, page->census->live_bytes,
                  row->blocks ? census_count_words(page->arena, row->blocks) : "", text);
    }
}

static void print_memory(const Page *page) {
    const Census *census = page->census;
    if (census->resident_bytes == 0)
        return;
    print_heading(page, "resident", "", "part");
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        if (census->parts[part] * SHOWN_SHARE >= census->resident_bytes)
            print_row(page, census->parts[part], census->resident_bytes, "",
                      census_part_names[part].words);
    uint64_t absent = census->live_bytes - census->parts[PART_LIVE];
    if (absent * SHOWN_SHARE >= census->resident_bytes)
        fprintf(page->out, "Another %s is live, but untouched or swapped out.\n",
                size(page, absent));
}

void census_write_text(const Census *census, size_t rows, FILE *out) {
    Page page = {census, census->arena, out, rows};
    fprintf(out, "%s\n", census_headline(census));
    fprintf(out, "\n%s (pid %" PRIu64 ")   live %s in %s blocks   resident %s\n",
            words_printable(page.arena, basename(census->executable)), census->pid,
            size(&page, census->live_bytes), census_count_words(page.arena, census->live_blocks),
            size(&page, census->resident_bytes));
    if (has_shown_rows(&page, &census->holders)) {
        print_heading(&page, "retains", "blocks", "holder: cutting its path would free this much");
        print_holders_under(&page, NULL, 0);
    }
    print_rows(&page, &census->shared, "shared", "roots: no one of them retains this");
    print_rows(&page, &census->types, "live", "type");
    print_rows(&page, &census->duplicates, "saving", "duplicates: if equal values were shared");
    print_memory(&page);
}
