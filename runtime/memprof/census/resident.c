#include "runtime/memprof/census/resident.h"
#include "runtime/gc/heap.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/host/own_files.h"
#include "runtime/memprof/memprof.h"
#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGES_PER_QUERY = 4096,
    LEAST_QUERIED_BYTES = 256 << 10, // a smaller large block is taken to be resident
    MOST_LARGE_BLOCKS = 16 << 10,    // as are those past this many
};

_Atomic intptr_t memprof_outside_bytes[OUTSIDE_KINDS];

// Kept open, since the program may change its root.
static Descriptor statm;

static void read_statm(void *result) {
    TraceMemory *memory = result;
    if (!descriptor_is_open(&statm))
        statm = descriptor_adopt(open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
    char text[128] = "", *next = text;
    if (statm.number == 0 || pread(statm.number, text, sizeof text - 1, 0) <= 0)
        return;
    uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    next += strcspn(next, " ");
    memory->resident = strtoull(next, &next, 10) * page_bytes;
    memory->files = strtoull(next, &next, 10) * page_bytes;
}

uint64_t resident_bytes(void) {
    TraceMemory memory = {0};
    keeper_run(read_statm, &memory);
    return memory.resident;
}

void resident_abandon(void) {
    descriptor_close(&statm);
}

static uint64_t resident_within(uintptr_t start, size_t bytes) {
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), resident = 0;
    uintptr_t first = start / page_bytes, end = (start + bytes + page_bytes - 1) / page_bytes;
    unsigned char states[PAGES_PER_QUERY];
    for (; first < end; first += PAGES_PER_QUERY) {
        size_t count = MIN(end - first, PAGES_PER_QUERY);
        if (mincore((void *)(first * page_bytes), count * page_bytes, states) != 0)
            return bytes;
        for (size_t i = 0; i < count; i++)
            resident += states[i] & 1;
    }
    return MIN(resident * page_bytes, bytes);
}

static uint64_t untouched_among(const LargeBlock *large) {
    uint64_t untouched = 0;
    for (size_t count = 0; large && count < MOST_LARGE_BLOCKS; large = large->next, count++) {
        size_t bytes = Bsize_wsize(Whsize_hd(large->header));
        if (bytes >= LEAST_QUERIED_BYTES)
            untouched += bytes - resident_within((uintptr_t)&large->header, bytes);
    }
    return untouched;
}

static void measure_heaps(TraceMemory *memory) {
    uint64_t chunks = 0;
    for (size_t i = 0; i < major_heap.chunks.count; i++)
        chunks += resident_within((uintptr_t)major_heap.chunks.items[i], CHUNK_BYTES);
    uint64_t pages = MIN((uint64_t)major_heap.page_count * PAGE_BYTES, chunks);
    memory->free_heap = chunks - pages;
    memory->major_heap = pages + Bsize_wsize((uint64_t)major_heap.large_words) -
                         untouched_among(major_heap.large) -
                         untouched_among(major_heap.unswept_large);
    memory->minor_heap = resident_within(this_mutator->young_start, this_mutator->young_bytes);
}

// The parts that are known only by their size may be untouched. Each gets no more than is left.
static void fit_parts(TraceMemory *memory) {
    uint64_t *parts[] = {&memory->files,     &memory->major_heap, &memory->minor_heap,
                         &memory->free_heap, &memory->profiler,   &memory->malloc,
                         &memory->stacks,    &memory->channels,   &memory->bigarrays};
    uint64_t left = memory->resident;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i] = MIN(*parts[i], left);
        left -= *parts[i];
    }
}

TraceMemory resident_measure(uint64_t profiler_bytes) {
    TraceMemory memory = {
        .channels = (uint64_t)MAX(memprof_outside_bytes[OUTSIDE_CHANNELS], 0),
        .bigarrays = (uint64_t)MAX(memprof_outside_bytes[OUTSIDE_BIGARRAYS], 0),
        .stacks = (uint64_t)MAX(memprof_outside_bytes[OUTSIDE_STACKS], 0),
        .profiler = profiler_bytes,
    };
    measure_heaps(&memory);
    struct mallinfo2 info = mallinfo2();
    uint64_t taken = (uint64_t)info.arena + info.hblkhd;
    uint64_t named = Bsize_wsize((uint64_t)major_heap.large_words) + memory.channels +
                     memory.bigarrays + memory.stacks + memory.profiler;
    memory.malloc = taken - MIN(named, taken);
    keeper_run(read_statm, &memory);
    if (memory.resident != 0)
        fit_parts(&memory);
    return memory;
}
