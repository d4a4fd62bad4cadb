#include "runtime/memprof/malloc/stub_mappings.h"
#include "runtime/memprof/malloc/c_places.h"
#include "runtime/memprof/sampler/clock.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#pragma weak mapping_bytes_in_core
#pragma weak mapping_call_measure

// A measure is followed by a rest so many times as long.
enum { REST = 100, SHORTEST_REST_MICROSECONDS = 10 * 1000, NOT_OPENED = -2 };
enum { MOST_COUNTED_PAGES = 1 << 20, KIB = 1024 };

static struct {
    Mappings *mappings;
    uint64_t next_measure;
} stubs;

void stub_mappings_start(TraceWriter *writer, double rate) {
    stubs.mappings = mappings_new(writer, rate, C_PLACES_FIRST_CODE - MAPPING_KINDS);
    stubs.next_measure = 0;
}

void stub_mappings_start_file(void) {
    mappings_start_file(stubs.mappings);
}

void stub_mappings_stop(bool frees) {
    if (stubs.mappings && frees)
        mappings_free(stubs.mappings);
    stubs.mappings = NULL;
}

void stub_mappings_apply(uint64_t time, const MappingCall *call, const MappingStack *stack) {
    struct rusage usage;
    if (call->resident != MAPPING_UNMEASURED && getrusage(RUSAGE_SELF, &usage) == 0)
        mappings_set_ceiling(stubs.mappings, (uint64_t)usage.ru_maxrss * KIB);
    mappings_apply(stubs.mappings, time, call, stack);
}

void stub_mappings_note_block(uint64_t time, const void *block) {
    mappings_note_block(stubs.mappings, time, (uintptr_t)block);
}

// Measuring

static int open_pagemap(void) {
    return open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
}

void stub_mappings_measure_call(MappingCall *call) {
    mapping_call_measure(call);
    int pagemap = mapping_call_closes_file(call) ? open_pagemap() : -1;
    if (pagemap < 0)
        return;
    call->resident = mappings_bytes_present(pagemap, call->start, call->end);
    close(pagemap);
}

// An anonymous page that is not this process's alone is either one that was only read, which takes
// no memory, or one that a child of fork shares, which an earlier measure has seen.
static size_t less_pages_only_read(int pagemap, const MappingView *view, size_t in_core) {
    size_t present = mappings_bytes_present(pagemap, view->start, view->end);
    size_t own = mappings_bytes_with(pagemap, view->start, view->end, PAGEMAP_EXCLUSIVE);
    return own < present ? in_core - MIN(present - own, in_core - view->resident) : in_core;
}

// smaps takes no longer for addresses that were never touched, but has only whole regions. One that
// reaches past the mapping is taken to be evenly filled.
static size_t add_up_regions(const MappingView *view) {
    FILE *regions = fopen("/proc/thread-self/smaps", "re");
    if (!regions)
        return MAPPING_UNMEASURED;
    char *line = NULL, *rest;
    double bytes = 0, share = 0;
    for (size_t room = 0; getline(&line, &room, regions) > 0;) {
        uintptr_t start = strtoul(line, &rest, 16);
        if (*rest == '-') {
            uintptr_t end = strtoul(rest + 1, NULL, 16);
            uintptr_t from = MAX(start, view->start), to = MIN(end, view->end);
            share = from < to ? (double)(to - from) / (double)(end - start) : 0;
        } else if (strncmp(line, "Rss:", strlen("Rss:")) == 0) {
            bytes += share * KIB * (double)strtoull(line + strlen("Rss:"), NULL, 10);
        }
    }
    free(line);
    fclose(regions);
    return (size_t)bytes;
}

static int pagemap_of(int *pagemap) {
    if (*pagemap == NOT_OPENED)
        *pagemap = open_pagemap();
    return *pagemap;
}

// A file's pages may be in memory for another process, so only the page tables will do for those.
// The rest needs no /proc, which a jail may lack.
static size_t measure(void *pagemap, const MappingView *view) {
    if ((view->end - view->start) / (size_t)getpagesize() > MOST_COUNTED_PAGES)
        return add_up_regions(view);
    if (view->kind == MAPPING_FILE)
        return mappings_bytes_present(pagemap_of(pagemap), view->start, view->end);
    errno = 0;
    size_t bytes = mapping_bytes_in_core(view->start, view->end);
    if (bytes == MAPPING_UNMEASURED)
        return errno == ENOMEM ? 0 : bytes; // the runtime's own munmap is not seen
    bool has_grown = view->kind == MAPPING_PRIVATE && bytes > view->resident;
    return has_grown ? less_pages_only_read(pagemap_of(pagemap), view, bytes) : bytes;
}

void stub_mappings_measure(uint64_t time, bool is_last) {
    uint64_t start = clock_now();
    if (start < stubs.next_measure && !is_last)
        return;
    int program_errno = errno, pagemap = NOT_OPENED;
    mappings_measure(stubs.mappings, measure, &pagemap);
    mappings_commit(stubs.mappings, time);
    if (pagemap >= 0)
        close(pagemap);
    errno = program_errno;
    stubs.next_measure =
        start + MAX((clock_now() - start) * REST, (uint64_t)SHORTEST_REST_MICROSECONDS);
}
