// The mappings of one process, written to its trace by their resident bytes.
//
// A mapping is in the trace as external samples with the stack of its mmap: as many at each moment
// as its resident bytes come to at the trace's rate. So every report counts it as it counts blocks.
// The innermost location of the stack has the type that tells the mapping's kind.
//
// A mapping in which a sampled block turns up is an allocator's *arena*, and so are the others from
// the same call. An arena has no samples, since its blocks have their own.
#pragma once
#include "common/malloc/mapping_calls.h"
#include "common/trace/writer.h"

typedef struct Mappings Mappings;

// The MAPPING_KINDS location codes from `first_code` on are the result's to define.
Mappings *mappings_new(TraceWriter *writer, double rate, uint32_t first_code);
void mappings_free(Mappings *mappings);

typedef struct {
    uint32_t thread;
    const uint32_t *codes; // outermost first
    size_t depth;
} MappingStack;

// Only MAPPING_MAP needs a stack.
void mappings_apply(Mappings *mappings, uint64_t time, const MappingCall *call,
                    const MappingStack *stack);

// A call's own measure counts pages that were only read, which take no memory. So it is not
// believed where all mappings together would pass this: the most that the process has had resident.
void mappings_set_ceiling(Mappings *mappings, uint64_t bytes);

void mappings_note_block(Mappings *mappings, uint64_t time, uintptr_t address);

// Addresses that a mapping still has. The stack lasts until the next call is applied.
typedef struct {
    uintptr_t start, end;
    size_t resident; // as last measured
    MappingKind kind;
    bool is_arena;
    MappingStack stack;
} MappingView;

typedef void MappingVisitor(void *context, const MappingView *view);

void mappings_each(Mappings *mappings, MappingVisitor *visit, void *context);

// Returns the resident bytes, or MAPPING_UNMEASURED.
typedef size_t MappingMeasure(void *context, const MappingView *view);

// The first measures every mapping but the arenas, and the second brings the trace up to date.
// Calls that the process made meanwhile must be applied in between: the measures of what they
// change are then dropped.
void mappings_measure(Mappings *mappings, MappingMeasure *measure, void *context);
void mappings_commit(Mappings *mappings, uint64_t time);

// The writer has started another file, which needs the locations again.
void mappings_start_file(Mappings *mappings);

// Bits of an entry of /proc/PID/pagemap.
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)
#define PAGEMAP_SWAPPED (UINT64_C(1) << 62)
#define PAGEMAP_FILE (UINT64_C(1) << 61)      // or shared memory
#define PAGEMAP_EXCLUSIVE (UINT64_C(1) << 56) // mapped only here

// From that file, open: the bytes of the pages that are present and have any of the bits. Returns
// MAPPING_UNMEASURED if it cannot read it.
size_t mappings_bytes_with(int pagemap, uintptr_t start, uintptr_t end, uint64_t bits);

static inline size_t mappings_bytes_present(int pagemap, uintptr_t start, uintptr_t end) {
    return mappings_bytes_with(pagemap, start, end, PAGEMAP_PRESENT);
}
