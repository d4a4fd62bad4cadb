// Calls of mmap and its family, as the interposer hands them to a recorder.
#pragma once
#include "common/base/macros.h"

typedef enum { MAPPING_PRIVATE, MAPPING_SHARED, MAPPING_FILE, MAPPING_KINDS } MappingKind;

// What gives pages up is told before the call, and what gains them after it. So one address is
// never in two mappings, whichever threads make the calls.
typedef enum {
    MAPPING_MAP,
    MAPPING_UNMAP,
    MAPPING_DISCARD, // the pages go, and the addresses stay; followed by MAPPING_DISCARDED
    MAPPING_DISCARDED,
    MAPPING_MOVE_FROM, // followed by MAPPING_MOVE_TO, to the same place if the move fails
    MAPPING_MOVE_TO,
} MappingVerb;

#define MAPPING_UNMEASURED SIZE_MAX

typedef struct {
    uint8_t verb, kind;   // the kind is for MAPPING_MAP, and see mapping_call_closes_file
    bool keeps_source;    // for MAPPING_MOVE_TO: the old addresses stay mapped, and empty
    uintptr_t start, end; // whole pages
    uintptr_t source;     // for MAPPING_MOVE_TO, the start of its MAPPING_MOVE_FROM
    size_t resident;      // of the pages that are given up, or MAPPING_UNMEASURED
} MappingCall;

// The call unmaps a large file, whose resident pages only the page tables tell. The recorder fills
// in `resident` from those, before it lets the call go on.
static inline bool mapping_call_closes_file(const MappingCall *call) {
    return call->verb == MAPPING_UNMAP && call->kind == MAPPING_FILE;
}

// Fills in `resident` for any other, before the call. A mapping may come and go between two ticks
// of any clock.
void mapping_call_measure(MappingCall *call);

// The bytes of this process's pages that are in memory, or MAPPING_UNMEASURED. That includes pages
// of a file that only other processes have touched, and anonymous ones that were only read.
size_t mapping_bytes_in_core(uintptr_t start, uintptr_t end);

// For the interposer.
void mapping_calls_find_next(void);
