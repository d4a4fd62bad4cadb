#include "runtime/memprof/malloc/stub_mappings.h"
#include "runtime/memprof/malloc/c_places.h"
#include "runtime/memprof/sampler/clock.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#pragma weak mapping_bytes_in_core

// A measure is followed by a rest so many times as long.
enum { REST = 100, SHORTEST_REST_MICROSECONDS = 10 * 1000, NOT_OPENED = -2 };

static struct {
    Mappings *mappings;
    uint64_t next_measure;
} stubs;

void stub_mappings_start(TraceWriter *writer, double rate) {
    stubs.mappings = mappings_new(writer, rate, C_PLACES_FIRST_CODE - MAPPING_KINDS);
    stubs.next_measure = 0;
}

void stub_mappings_stop(bool frees) {
    if (stubs.mappings && frees)
        mappings_free(stubs.mappings);
    stubs.mappings = NULL;
}

void stub_mappings_apply(uint64_t time, const MappingCall *call, const MappingStack *stack) {
    mappings_apply(stubs.mappings, time, call, stack);
}

void stub_mappings_note_block(uint64_t time, const void *block) {
    mappings_note_block(stubs.mappings, time, (uintptr_t)block);
}

// A file's pages may be in memory for another process, so only the page tables will do for those.
static size_t measure(void *context, uintptr_t start, uintptr_t end, MappingKind kind,
                      bool is_arena) {
    int *pagemap = context;
    if (is_arena)
        return MAPPING_UNMEASURED;
    if (kind != MAPPING_FILE) {
        errno = 0;
        size_t bytes = mapping_bytes_in_core(start, end);
        return errno == ENOMEM ? 0 : bytes; // the runtime's own munmap is not seen
    }
    if (*pagemap == NOT_OPENED)
        *pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    return mappings_bytes_present(*pagemap, start, end);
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
