// smaps has sizes only for whole regions, into which the kernel merges neighbouring mappings. For a
// part of one, pagemap is read, a window at a time and only as needed.
#include "profiler/monitor/survey.h"

#include "common/base/map.h"
#include "common/malloc/mappings.h"

#include <string.h>
#include <unistd.h>

enum { WINDOW_PAGES = 512, MOST_COUNTED_PAGES = 1 << 22 };
enum { PAGE_RESIDENT = 1, PAGE_UNCLAIMED = 2 };

typedef enum { COUNT_RESIDENT, COUNT_UNCLAIMED, CLAIM } Question;

struct RegionPages {
    uint64_t unclaimed; // bytes
    Map windows;        // by number, to the flags of each page
};

Survey survey_begin(pid_t pid) {
    Survey survey = {.pagemap = procfs_open(pid, "pagemap")};
    survey.regions = procfs_regions(&survey.arena, pid, true);
    survey.pages = ARENA_ARRAY(&survey.arena, RegionPages, survey.regions.count);
    for (uint32_t i = 0; i < survey.regions.count; i++)
        survey.pages[i].unclaimed = survey.regions.items[i].anonymous;
    return survey;
}

void survey_end(Survey *survey) {
    if (survey->pagemap >= 0)
        close(survey->pagemap);
    arena_free(&survey->arena);
}

// An anonymous page that was only read is present, but as the one page of zeros that all share.
static uint8_t flags_of(const Region *region, uint64_t entry) {
    if (!(entry & PAGEMAP_PRESENT))
        return 0;
    if (entry & PAGEMAP_FILE)
        return PAGE_RESIDENT;
    return entry & PAGEMAP_EXCLUSIVE || region->shared ? PAGE_RESIDENT | PAGE_UNCLAIMED : 0;
}

static uint8_t *read_window(Survey *survey, const Region *region, uint64_t number) {
    uint8_t *flags = arena_alloc(&survey->arena, WINDOW_PAGES);
    if (region->anonymous == region->end - region->start)
        return memset(flags, PAGE_RESIDENT | PAGE_UNCLAIMED, WINDOW_PAGES);
    uint64_t entries[WINDOW_PAGES];
    ssize_t length =
        pread64(survey->pagemap, entries, sizeof entries, (off64_t)(number * sizeof entries));
    for (ssize_t i = 0; i < length / (ssize_t)sizeof *entries; i++)
        flags[i] = flags_of(region, entries[i]);
    return flags;
}

static uint8_t *window_of(Survey *survey, const Region *region, uint64_t number) {
    Map *windows = &survey->pages[region - survey->regions.items].windows;
    if (!map_get_int(windows, number))
        map_put_int(&survey->arena, windows, number, read_window(survey, region, number));
    return map_get_int(windows, number);
}

static uint64_t count_pages(Survey *survey, const Region *region, uintptr_t start, uintptr_t end,
                            Question question) {
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    uint8_t wanted = question == COUNT_RESIDENT ? PAGE_RESIDENT : PAGE_UNCLAIMED;
    uint8_t *window = NULL;
    uint64_t bytes = 0;
    for (uintptr_t page = start / page_bytes; page * page_bytes < end; page++) {
        if (!window || page % WINDOW_PAGES == 0)
            window = window_of(survey, region, page / WINDOW_PAGES);
        uint8_t *flags = &window[page % WINDOW_PAGES];
        if (*flags & wanted)
            bytes += MIN(end, (page + 1) * page_bytes) - MAX(start, page * page_bytes);
        if (question == CLAIM)
            *flags &= (uint8_t)~PAGE_UNCLAIMED;
    }
    return bytes;
}

// A part that is too long to count is taken to have its share.
static uint64_t ask_region(Survey *survey, const Region *region, uintptr_t start, uintptr_t end,
                           Question question) {
    uint64_t *unclaimed = &survey->pages[region - survey->regions.items].unclaimed;
    uint64_t bytes = question == COUNT_RESIDENT ? region->resident : *unclaimed;
    size_t length = end - start, size = region->end - region->start;
    if (bytes == 0 || length == 0)
        return 0;
    if (length < size && survey->pagemap >= 0 &&
        length / (size_t)getpagesize() <= MOST_COUNTED_PAGES) {
        uint64_t counted = count_pages(survey, region, start, end, question);
        bytes = MIN(bytes, counted);
    } else if (length < size) {
        bytes = (uint64_t)((double)bytes * ((double)length / (double)size));
    }
    if (question == CLAIM)
        *unclaimed -= bytes;
    return bytes;
}

static uint64_t ask(Survey *survey, uintptr_t start, uintptr_t end, Question question) {
    const Regions *regions = &survey->regions;
    uint64_t bytes = 0;
    for (const Region *region = regions_from(regions, start);
         region && region < regions->items + regions->count && region->start < end; region++)
        bytes +=
            ask_region(survey, region, MAX(start, region->start), MIN(end, region->end), question);
    return bytes;
}

uint64_t survey_resident(Survey *survey, uintptr_t start, uintptr_t end) {
    return ask(survey, start, end, COUNT_RESIDENT);
}

uint64_t survey_unclaimed(Survey *survey, uintptr_t start, uintptr_t end) {
    return ask(survey, start, end, COUNT_UNCLAIMED);
}

uint64_t survey_claim(Survey *survey, uintptr_t start, uintptr_t end) {
    return ask(survey, start, end, CLAIM);
}
