// The write barrier. A store outside the minor heap keeps two logs, in its domain:
//  - The remembered set holds every such field that points to a young block. An entry may be
//    repeated or out of date, so a reader looks at the field again.
//  - While marking is under way, overwritten values are logged, so that all that was reachable
//    when it began gets marked.
#pragma once
#include "runtime/core/world.h"

// These make room in a full log. They never collect: callers hold raw pointers.
void barrier_grow_remembered(void);
void barrier_drain_overwritten(void);

static inline void barrier_remember(value *field) {
    *this_mutator->remembered_next++ = field;
    if (UNLIKELY(this_mutator->remembered_next == this_mutator->remembered_end))
        barrier_grow_remembered();
}

// What follows any store. If the old value is young, whoever stored that has remembered the field.
static inline void field_note_store(value *field, value old, value content) {
    if (is_young_address((uintptr_t)field) || is_young_block(old))
        return;
    Mutator *mutator = this_mutator;
    if (mutator->overwritten_next && Is_block(old)) {
        *mutator->overwritten_next++ = old;
        if (UNLIKELY(mutator->overwritten_next == mutator->overwritten_end))
            barrier_drain_overwritten();
    }
    if (is_young_block(content))
        barrier_remember(field);
}

// caml_modify, inline. Another domain that reads the field sees the whole of the new block.
static inline void field_store(value *field, value content) {
    value old = RACY_LOAD(*field);
    __atomic_store_n(field, content, __ATOMIC_RELEASE);
    field_note_store(field, old, content);
}

// Stores to many fields of one block. None of these collects.
void fields_move(value *to, const value *from, size_t count); // the two may overlap
void fields_fill(value *to, value content, size_t count);
void fields_initialize(value *to, const value *from, size_t count); // of a block just allocated

// For the collector. They work on the calling domain.

void barrier_prepare_domain(void);
value **barrier_remembered_first(void); // entries run from here to `remembered_next`
void barrier_forget_remembered(void);
void barrier_follow_phase(void); // logs overwritten values if marking is under way
