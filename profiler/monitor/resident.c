#include "profiler/monitor/resident.h"

#include "profiler/monitor/chunks.h"

#include <string.h>
#include <time.h>

enum {
    LEAST_CHANGE = 100, // a hundredth of the resident size is worth noting
    LARGE_CHANGE = 25,
    // A close look is followed by a rest so many times as long.
    REST = 60,
    SHORT_REST = 15,
    MOST_PAGEMAP_PAGES = 1 << 22,
};

typedef struct {
    uint64_t claimed; // its bytes that are in mappings with stacks
    bool has_blocks, is_mapped_file;
} RegionUse;

typedef struct {
    Regions regions;
    RegionUse *uses;
    int pagemap;
    uint64_t allocator, mappings; // anonymous resident bytes
} Survey;

// The kernel merges neighbouring mappings into one region, and only then must pages be counted.
static uint64_t resident_in(const Survey *survey, const Region *region, uintptr_t start,
                            uintptr_t end) {
    size_t length = end - start, size = region->end - region->start;
    size_t bytes = MAPPING_UNMEASURED;
    if (region->resident > 0 && region->resident < size && length < size &&
        length / (size_t)getpagesize() <= MOST_PAGEMAP_PAGES)
        bytes = mappings_bytes_present(survey->pagemap, start, end);
    if (bytes == MAPPING_UNMEASURED)
        bytes = size ? (size_t)((double)region->resident * ((double)length / (double)size)) : 0;
    return MIN(bytes, region->resident);
}

static size_t measure_mapping(void *context, uintptr_t start, uintptr_t end, MappingKind kind,
                              bool is_arena) {
    Survey *survey = context;
    const Region *limit = survey->regions.items + survey->regions.count;
    size_t total = 0;
    for (const Region *region = regions_from(&survey->regions, start);
         region < limit && region->start < end; region++) {
        uint64_t bytes =
            resident_in(survey, region, MAX(start, region->start), MIN(end, region->end));
        RegionUse *use = &survey->uses[region - survey->regions.items];
        total += bytes;
        use->is_mapped_file |= kind == MAPPING_FILE;
        bytes = kind == MAPPING_PRIVATE ? MIN(bytes, region->anonymous - use->claimed) : 0;
        use->claimed += bytes;
        *(is_arena ? &survey->allocator : &survey->mappings) += bytes;
    }
    return total;
}

// For what is left of a region. RESIDENT_SPARE stands for all of the allocator's memory.
static ResidentPart part_of(const Survey *survey, const Region *region, const RegionUse *use) {
    if (use->is_mapped_file)
        return RESIDENT_MAPPINGS;
    if (use->has_blocks || strcmp(region->name, "[heap]") == 0 ||
        chunks_may_be_thread_heap(&survey->regions, region))
        return RESIDENT_SPARE;
    const Region *module = region_data_owner(&survey->regions, region);
    if (module)
        return strcmp(basename(module->name), PRELOAD_LIBRARY) == 0 ? RESIDENT_PROFILER
                                                                    : RESIDENT_STATIC;
    return region_is_stack(&survey->regions, region) ? RESIDENT_STACKS : RESIDENT_UNEXPLAINED;
}

static void write_account(Session *session, Survey *survey, const ProcessStatus *status) {
    TraceFact fact = {FACT_RESIDENT, .resident = {{[RESIDENT_SPARE] = survey->allocator,
                                                   [RESIDENT_MAPPINGS] = survey->mappings,
                                                   [RESIDENT_SHARED] = status->shared,
                                                   [RESIDENT_FILES] = status->files}}};
    uint64_t *bytes = fact.resident.bytes;
    MAP_EACH (entry, &session->blocks) {
        const Region *region = regions_find(&survey->regions, (uintptr_t)entry->key);
        if (region)
            survey->uses[region - survey->regions.items].has_blocks = true;
    }
    for (uint32_t i = 0; i < survey->regions.count; i++) {
        const Region *region = &survey->regions.items[i];
        bytes[part_of(survey, region, &survey->uses[i])] +=
            region->anonymous - survey->uses[i].claimed;
    }
    // A block need not be touched, and a child has its parent's blocks but not their samples.
    uint64_t live = (uint64_t)session_block_bytes(session, session->live_samples);
    bytes[RESIDENT_BLOCKS] = MIN(live, bytes[RESIDENT_SPARE]);
    bytes[RESIDENT_SPARE] -= bytes[RESIDENT_BLOCKS];
    if (session->is_fork) {
        bytes[RESIDENT_UNEXPLAINED] += bytes[RESIDENT_SPARE];
        bytes[RESIDENT_SPARE] = 0;
    }
    trace_write_fact(session->writer, session->time, &fact);
}

static void look_closely(Session *session, const ProcessStatus *status) {
    Arena scratch = {0};
    clock_t start = clock();
    Survey survey = {procfs_regions(&scratch, status->thread, true)};
    // A process that ends meanwhile leaves the list cut short.
    ProcessStatus after;
    bool has_lasted = procfs_status(status->thread, &after) && after.most_resident;
    if (has_lasted && !survey.regions.count && !session->has_hidden) {
        session->has_hidden = true;
        session_note(session, "%s made itself private, so its mappings were no longer measured.",
                     basename(session->executable));
    }
    if (has_lasted && survey.regions.count) {
        survey.uses = ARENA_ARRAY(&scratch, RegionUse, survey.regions.count);
        survey.pagemap = procfs_open(status->thread, "pagemap");
        mappings_measure(session->mappings, measure_mapping, &survey);
        if (survey.pagemap >= 0)
            close(survey.pagemap);
        if (status_resident(status) >= session->accounted_resident)
            write_account(session, &survey, status);
    }
    arena_free(&scratch);
    session->measured_resident = status_resident(status);
    session->accounted_resident = MAX(session->accounted_resident, session->measured_resident);
    session->has_new_mappings = false;
    session->measure_time = event_time_now();
    session->measure_cost = (uint64_t)(clock() - start) * 1000000 / CLOCKS_PER_SEC;
}

static bool differs(uint64_t now, uint64_t before, uint64_t fraction) {
    return MAX(now, before) - MIN(now, before) > before / fraction;
}

// The kernel's own high mark shows a peak that fell between two ticks.
static void note_size(Session *session, const ProcessStatus *status, bool is_last) {
    uint64_t resident = status_resident(status);
    session->run->most_resident = MAX(session->run->most_resident, status->most_resident);
    if (differs(status->most_resident, session->most_resident, LEAST_CHANGE) || is_last) {
        session->most_resident = status->most_resident;
        if (differs(status->most_resident, resident, LEAST_CHANGE))
            trace_write_heap(session->writer, session->time,
                             &(TraceHeap){.resident_bytes = status->most_resident});
    } else if (!differs(resident, session->noted_resident, LEAST_CHANGE)) {
        return;
    }
    session->noted_resident = resident;
    trace_write_heap(session->writer, session->time, &(TraceHeap){.resident_bytes = resident});
}

void resident_measure(Session *session, const ProcessStatus *status) {
    uint64_t resident = status_resident(status);
    if (resident == 0)
        return;
    note_size(session, status, false);
    bool is_soaring =
        resident > session->accounted_resident + session->accounted_resident / LARGE_CHANGE;
    if ((session->has_new_mappings ||
         differs(resident, session->measured_resident, LEAST_CHANGE)) &&
        event_time_now() - session->measure_time >=
            session->measure_cost * (is_soaring ? SHORT_REST : REST))
        look_closely(session, status);
}

void resident_measure_last(Session *session) {
    ProcessStatus status;
    if (!session->is_visible || !procfs_status(session->pid, &status) || !status_resident(&status))
        return;
    note_size(session, &status, true);
    look_closely(session, &status);
    mappings_commit(session->mappings, session->time);
}
