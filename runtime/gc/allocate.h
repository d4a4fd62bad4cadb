// Allocation for primitives, beyond what <caml/alloc.h> offers. Nothing here runs OCaml code, and
// every block is sampled. A primitive that makes a large block should end with
// caml_process_pending_actions_with_root, so that its profiling callback runs at once.
#pragma once
#include "runtime/gc/observer.h"
#include <caml/custom.h>

// A young block of 1 to Max_young_wosize fields, uninitialised, or 0 if that would take the slow
// path. It never collects, so a primitive need only register its roots after a 0.
static inline value allocate_small_or_zero(mlsize_t fields, tag_t tag) {
    value *header = this_mutator->young_pointer - (fields + 1);
    if (UNLIKELY((uintptr_t)header < this_mutator->quiet_young_limit))
        return 0;
    this_mutator->young_pointer = header;
    *header = (value)Make_header(fields, tag, 0);
    return Val_hp(header);
}

value allocate_small_slowly(mlsize_t fields, tag_t tag);

// caml_alloc_small, inline.
static inline value allocate_small(mlsize_t fields, tag_t tag) {
    value block = allocate_small_or_zero(fields, tag);
    return LIKELY(block) ? block : allocate_small_slowly(fields, tag);
}

// An uninitialised block of any size, 0 included. May collect first. Before the next allocation,
// fill fields that are values with fields_initialize or caml_initialize.
value allocate_block(mlsize_t fields, tag_t tag);

// Fields that all get one young value are remembered one by one up to this many. Beyond it, a minor
// collection is cheaper.
enum { MAX_REMEMBERED_FILL = 4096 };

// A block of tag 0 with `content`, which it keeps alive itself, in every field.
value allocate_filled(mlsize_t fields, value content);

// Offers words to the profiler: a new block's, or with SOURCE_CUSTOM those that it owns outside.
void allocate_observe(value block, uintnat words, AllocationSource source);

// A Printexc.raw_backtrace. The entries run innermost first, and must not change while it
// allocates.
value backtrace_of_sites(const uint32_t *sites, size_t count);
