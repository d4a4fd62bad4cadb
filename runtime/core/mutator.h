// The mutator state: what running code needs at hand. Each domain has one, which belongs to the
// thread that holds its lock. Only the two limits are written by others, to interrupt that thread.
#pragma once
#include "common/abi/mutator.h"

// The slots that only the runtime's own assembly uses. They follow the extra arguments.
#define MUTATOR_PRIVATE(slot)                                                                      \
    (MUTATOR_EXTRA_ARGUMENTS + MUTATOR_EXTRA_ARGUMENT_COUNT * 8 / __SIZEOF_POINTER__ + (slot))
#define MUTATOR_REMEMBERED_NEXT MUTATOR_PRIVATE(0)
#define MUTATOR_REMEMBERED_END MUTATOR_PRIVATE(1)
#define MUTATOR_OVERWRITTEN_NEXT MUTATOR_PRIVATE(2)
#define MUTATOR_OVERWRITTEN_END MUTATOR_PRIVATE(3)
#define MUTATOR_SAVED_REGISTERS MUTATOR_PRIVATE(4)
#define MUTATOR_LAST_NOTE MUTATOR_PRIVATE(5)
#define MUTATOR_THREAD MUTATOR_PRIVATE(6)

#ifndef __ASSEMBLER__
#include "common/base/macros.h"
#include <caml/mlvalues.h>

typedef struct Thread Thread;

typedef struct {
    uintptr_t young_limit;
    value *young_pointer;
    uintptr_t stack_limit;
    void *handler;
    value *exit_stack;
    uintptr_t young_start, young_bytes;
    uintptr_t backtrace_active;
    uintptr_t stack_floor;
    void *c_stack;
    value touched[MUTATOR_EXTRA_ARGUMENTS - MUTATOR_TOUCHED];
    uint64_t extra_arguments[MUTATOR_EXTRA_ARGUMENT_COUNT];

    // The write barrier's two logs (gc/barrier.h). The second is NULL unless marking is under way.
    value **remembered_next, **remembered_end;
    value *overwritten_next, *overwritten_end;

    value *saved_registers; // of the frame at `exit_stack`, if it is in a slow path
    void *last_note;        // the note of the youngest bookmark on the stack
    Thread *thread;         // that holds the lock

    // What `young_limit` is when no action waits: the higher of the two that follow. C tests this
    // one, since it runs no actions when it allocates.
    uintptr_t quiet_young_limit;
    uintptr_t collector_limit; // the collector has work to do below this
    uintptr_t sampler_limit;   // the next sampled word is just below this
} Mutator;

// That of the calling thread's domain. A thread that the runtime did not start is in the first.
extern _Thread_local Mutator *this_mutator;

// Whether an address, of a block or of a field, is in the minor heap.
static inline bool is_young_address(uintptr_t address) {
    return address - this_mutator->young_start < this_mutator->young_bytes;
}

static inline bool is_young_block(value v) {
    return Is_block(v) && is_young_address((uintptr_t)v);
}

// Whether the block lies outside the heap, where it never moves or dies.
static inline bool header_is_static(header_t header) {
    return (header & CAML_STATIC_COLOUR) == CAML_STATIC_COLOUR;
}

// Whether it is a closure that a stub has made, in OCaml's layout: see <caml/mlvalues.h>.
static inline bool header_is_foreign(header_t header) {
    return (header & CAML_STATIC_COLOUR) == CAML_FOREIGN_COLOUR;
}

// The index of the first field that holds a value, in a block whose tag is under No_scan_tag.
static inline mlsize_t block_first_value(value block, header_t header) {
    if (UNLIKELY(header_is_foreign(header)))
        return Start_env_closinfo(Field(block, 1));
    return Tag_hd(header) == Closure_tag;
}

// The block that a pointer leads to, or into: a foreign closure may have others inside it.
static inline value block_containing(value pointer) {
    header_t header = Hd_val(pointer);
    return UNLIKELY(Tag_hd(header) == Infix_tag) ? pointer - (value)Infix_offset_hd(header)
                                                 : pointer;
}

// While blocks are being moved: what a pointer must become, or 0 if its block has not moved.
static inline value block_forwarding(value pointer) {
    value block = block_containing(pointer);
    return Hd_val(block) == 0 ? Field(block, 0) + (pointer - block) : 0;
}
#endif
