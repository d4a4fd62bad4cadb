#include "profiler/analysis/memory.h"

#include <stdlib.h>

enum { MAX_POINTS = 2000 };

const char *const memory_part_names[] = {"live",   "garbage",  "free_heap", "minor_heap",
                                         "stacks", "channels", "bigarrays", "malloc",
                                         "files",  "profiler", "other"};

// A long run keeps the higher of two neighbours, so that no peak is lost.
static MemoryPoint higher_point(MemoryPoint a, MemoryPoint b) {
    bool prefers_b = a.has_parts != b.has_parts ? b.has_parts : b.resident >= a.resident;
    MemoryPoint kept = prefers_b ? b : a;
    kept.heap = MAX(a.heap, b.heap);
    kept.longest_pause = MAX(a.longest_pause, b.longest_pause);
    return kept;
}

// The newest point stays whole until the next comes, since facts are added to it.
static MemoryPoint *add_point(Arena *arena, Process *process, uint64_t time) {
    MemoryPoint *points = process->memory.items;
    uint32_t count = process->memory.count;
    uint64_t interval = process->point_interval;
    if (interval && count >= 3 &&
        points[count - 1].time / interval == points[count - 2].time / interval) {
        points[count - 2] = higher_point(points[count - 2], points[count - 1]);
        process->memory.count--;
    }
    if (process->memory.count == MAX_POINTS) {
        process->memory.count /= 2;
        for (size_t i = 0; i < process->memory.count; i++)
            points[i] = higher_point(points[2 * i], points[2 * i + 1]);
        process->point_interval = (time - MIN(time, points[0].time)) / process->memory.count;
    }
    VEC_PUSH(arena, &process->memory, (MemoryPoint){.time = time});
    return &VEC_LAST(&process->memory);
}

void memory_note_heap(Arena *arena, Process *process, uint64_t time, const TraceHeap *heap) {
    process->last_heap = *heap;
    process->most_heap_bytes = MAX(process->most_heap_bytes, heap->heap_bytes);
    process->most_resident_bytes = MAX(process->most_resident_bytes, heap->resident_bytes);
    MemoryPoint *point = add_point(arena, process, time);
    point->heap = (double)heap->heap_bytes;
    point->resident = (double)heap->resident_bytes;
}

static void set_parts(Process *process, MemoryPoint *point, const uint64_t *parts,
                      uint64_t resident) {
    double known = 0;
    for (MemoryPart part = 0; part < PART_OTHER; part++)
        known += point->parts[part] = (double)parts[part];
    point->resident = MAX((double)resident, known);
    point->parts[PART_OTHER] = point->resident - known;
    point->has_parts = process->has_parts = true;
}

// The major heap counts as free until memory_account has looked at the samples.
void memory_note_parts(Arena *arena, Process *process, uint64_t time, const TraceMemory *memory) {
    uint64_t parts[PART_COUNT] = {[PART_FREE_HEAP] = memory->major_heap + memory->free_heap,
                                  [PART_MINOR_HEAP] = memory->minor_heap,
                                  [PART_STACKS] = memory->stacks,
                                  [PART_CHANNELS] = memory->channels,
                                  [PART_BIGARRAYS] = memory->bigarrays,
                                  [PART_MALLOC] = memory->malloc,
                                  [PART_FILES] = memory->files,
                                  [PART_PROFILER] = memory->profiler};
    set_parts(process, add_point(arena, process, time), parts, memory->resident);
    process->most_resident_bytes = MAX(process->most_resident_bytes, memory->resident);
}

void memory_note_native(Arena *arena, Process *process, uint64_t time,
                        const TraceResident *resident) {
    const uint64_t *bytes = resident->bytes;
    uint64_t parts[PART_COUNT] = {[PART_LIVE] = bytes[RESIDENT_BLOCKS] + bytes[RESIDENT_MAPPINGS],
                                  [PART_FREE_HEAP] = bytes[RESIDENT_SPARE],
                                  [PART_STACKS] = bytes[RESIDENT_STACKS],
                                  [PART_FILES] = bytes[RESIDENT_STATIC] + bytes[RESIDENT_SHARED] +
                                                 bytes[RESIDENT_FILES]};
    uint64_t total = 0;
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        total += bytes[part];
    set_parts(process, add_point(arena, process, time), parts, total);
}

void memory_note_collector(Process *process, const TraceCollector *collector) {
    uint64_t longest = MAX(process->collector.longest_pause, collector->longest_pause);
    process->collector = *collector;
    process->collector.longest_pause = longest;
    if (process->memory.count) {
        MemoryPoint *point = &VEC_LAST(&process->memory);
        point->longest_pause = MAX(point->longest_pause, collector->longest_pause);
    }
}

// The first of the process's points at `time` or later.
static uint32_t point_from(const Process *process, uint64_t time) {
    uint32_t low = 0;
    for (uint32_t high = process->memory.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (process->memory.items[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Until divide_heap sums them, a part holds its change since the point before.
static void add_span(Process *process, MemoryPart part, uint64_t from, uint64_t to, double bytes) {
    uint32_t bounds[] = {point_from(process, from), point_from(process, to)};
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (bounds[i] < process->memory.count)
            process->memory.items[bounds[i]].parts[part] += i ? -bytes : bytes;
}

// The heap's size is exact and the samples are estimates, so they must fit in it.
static void divide_heap(Process *process) {
    double live = 0;
    double garbage = 0;
    VEC_EACH (point, &process->memory) {
        double *parts = point->parts;
        live += parts[PART_LIVE];
        garbage += parts[PART_GARBAGE];
        parts[PART_LIVE] = MIN(MAX(live, 0), parts[PART_FREE_HEAP]);
        parts[PART_FREE_HEAP] -= parts[PART_LIVE];
        parts[PART_GARBAGE] = MIN(MAX(garbage, 0), parts[PART_FREE_HEAP]);
        parts[PART_FREE_HEAP] -= parts[PART_GARBAGE];
    }
}

static bool has_heap_to_divide(const Process *process) {
    return process->has_parts && !(process->status.info.flags & TRACE_MALLOC_ONLY);
}

static void add_highest_point(Profile *profile, const Process *process) {
    const MemoryPoint *highest = NULL;
    VEC_EACH (point, &process->memory)
        if (point->has_parts && (!highest || point->resident >= highest->resident))
            highest = point;
    if (!highest)
        return;
    profile->memory.has_parts = true;
    profile->memory.resident += highest->resident;
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        profile->memory.parts[part] += highest->parts[part];
}

void memory_account(Profile *profile) {
    // With some samples left out, the rest of the heap would pass for free.
    if (profile->options->focus.count || profile->options->from > 0) {
        VEC_EACH (process, &profile->processes)
            (*process)->has_parts = false;
        return;
    }
    for (uint32_t i = 0; i < profile->sample_count; i++) {
        const Sample *sample = &profile->samples[i];
        Process *process = sample->origin->process;
        if (!has_heap_to_divide(process) || !sample->is_old || sample->source == TRACE_EXTERNAL)
            continue;
        uint64_t lost = sample->survived ? UINT64_MAX : sample->lost_time;
        add_span(process, PART_LIVE, sample->born_time, lost, sample->bytes);
        if (!sample->survived)
            add_span(process, PART_GARBAGE, lost, sample->died_time + 1, sample->bytes);
    }
    VEC_EACH (process, &profile->processes) {
        if (has_heap_to_divide(*process))
            divide_heap(*process);
        add_highest_point(profile, *process);
    }
}

TraceCollector memory_collector(const Profile *profile) {
    TraceCollector sum = {0};
    VEC_EACH (process, &profile->processes) {
        const TraceCollector *own = &(*process)->collector;
        sum.minor_time += own->minor_time;
        sum.major_time += own->major_time;
        sum.cpu_time += own->cpu_time;
        sum.longest_pause = MAX(sum.longest_pause, own->longest_pause);
        sum.space_overhead = MAX(sum.space_overhead, own->space_overhead);
    }
    return sum;
}
