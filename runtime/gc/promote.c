#include "runtime/gc/promote.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/words.h"

enum {
    PREFETCH_DISTANCE = 8,
    NEARBY_BYTES = 256,
    FEW_CROSSINGS = 128, // are not worth a round of their own
    MOST_KEPT_CROSSINGS = 4096,
};

// A field of a moved block that still points into the minor heap. With the pointer at hand, going
// on to that block need not wait for the address of the copy.
typedef struct {
    value *slot;
    value block;
} Unvisited;

typedef TABLE(Unvisited) Unvisiteds;

typedef struct Crossings {
    Unvisiteds found;   // by the round in hand
    Unvisiteds offered; // to their owners, from the round before
} Crossings;

// It has room for every word of the slice, so pushing needs no test.
static Unvisited *stack_of(const Domain *owner) {
    const Mutator *mutator = this_mutator;
    return (Unvisited *)(mutator->young_start + mutator->young_bytes +
                         2 * minor_heap.slice_bytes * owner->index);
}

static __attribute__((noinline)) void put_aside(Domain *finder, value *slot, value block) {
    TABLE_PUSH(finder->crossings->found, (Unvisited){slot, block});
}

// A forced lazy value stands for its result, unless that could be taken for something else.
static bool can_short_cut(const Domain *owner, value result) {
    if (Is_long(result))
        return true;
    if (domain_count > 1 && is_young_block(result) && minor_owner(result) != owner)
        return false;
    value moved = minor_survivor(result);
    tag_t tag = Tag_val(moved ? moved : result);
    return tag != Forward_tag && tag != Lazy_tag && tag != Forcing_tag && tag != Double_tag;
}

// One walk from a root. Its functions are all inlined, so that this lives in registers.
typedef struct {
    uintptr_t young_start, young_bytes;
    SlotClaim *claims;
    Unvisited *top;
    uintnat promoted_words;
} Walk;

#define NOTHING_UNVISITED ((Unvisited){0})

static inline __attribute__((always_inline)) value *take_room(Walk *walk, header_t header,
                                                              size_t fields) {
    header_t *room = heap_take_slot(walk->claims, fields + 1);
    if (UNLIKELY(!room))
        caml_fatal_error("out of memory");
    *room = header;
    walk->promoted_words += fields + 1;
    return Op_val(Val_hp(room));
}

static inline void forward(Unvisited moved, value *copy) {
    Hd_val(moved.block) = 0;
    Field(moved.block, 0) = Val_op(copy);
    RACY_STORE(*moved.slot, Val_op(copy));
}

// Moves a block of values. Returns its first young field, and stacks the others. Branches that the
// processor can guess let it run ahead along a list, which arithmetic on the stack's top would not.
// A closure's code is never young, so it needs no care here.
static inline __attribute__((always_inline)) Unvisited move_fields(Walk *walk, Unvisited moved,
                                                                   header_t header, size_t fields) {
    value *copy = take_room(walk, header, fields);
    Unvisited next = NOTHING_UNVISITED;
#pragma GCC unroll 3
    for (size_t i = fields; i-- > 0;) {
        value field = copy[i] = Field(moved.block, i);
        if (Is_block(field) && (uintptr_t)field - walk->young_start < walk->young_bytes) {
            if (next.slot)
                *walk->top++ = next;
            next = (Unvisited){&copy[i], field};
        }
    }
    forward(moved, copy);
    return next;
}

// Deals with a block that has not moved, and returns the field to go on with, if it has one. The
// commonest sizes get code of their own, with no loop.
static inline __attribute__((always_inline)) Unvisited visit(Walk *walk, const Domain *owner,
                                                             Unvisited at, header_t header) {
    size_t fields = Wosize_hd(header);
    tag_t tag = Tag_hd(header);
    if (LIKELY(tag < Infix_tag)) {
        if (fields == 2)
            return move_fields(walk, at, header, 2);
        if (fields == 1)
            return move_fields(walk, at, header, 1);
        if (fields == 3)
            return move_fields(walk, at, header, 3);
    } else if (tag >= No_scan_tag) {
        value *copy = take_room(walk, header, fields);
        words_move(copy, Op_val(at.block), fields);
        forward(at, copy);
        return NOTHING_UNVISITED;
    } else if (tag == Infix_tag) {
        if (block_forwarding(at.block)) {
            RACY_STORE(*at.slot, block_forwarding(at.block));
            return NOTHING_UNVISITED;
        }
        *walk->top++ = at; // Its enclosing closure moves first.
        return (Unvisited){at.slot, block_containing(at.block)};
    } else if (can_short_cut(owner, Forward_val(at.block))) {
        value result = Forward_val(at.block);
        RACY_STORE(*at.slot, result);
        return is_young_block(result) ? (Unvisited){at.slot, result} : NOTHING_UNVISITED;
    }
    return move_fields(walk, at, header, fields);
}

// Goes depth first, and to the first field first, so that a block lies near those it points to.
static inline __attribute__((always_inline)) void promote(Domain *owner, value *slot, value block,
                                                          bool is_shared) {
    const uintptr_t slice_top = (uintptr_t)owner->minor.top, slice_bytes = minor_heap.slice_bytes;
    Unvisited *const bottom = stack_of(owner);
    Walk walk = {this_mutator->young_start, this_mutator->young_bytes, owner->claims, bottom};
    for (Unvisited at = {slot, block};;) {
        // Blocks that point to each other were mostly made one after the other.
        __builtin_prefetch((char *)at.block + NEARBY_BYTES, 1);
        __builtin_prefetch((char *)at.block - NEARBY_BYTES, 1);
        if (is_shared && slice_top - (uintptr_t)at.block >= slice_bytes)
            put_aside(owner, at.slot, at.block);
        else if (Hd_val(at.block) == 0)
            RACY_STORE(*at.slot, Field(at.block, 0));
        else if ((at = visit(&walk, owner, at, Hd_val(at.block))).slot)
            continue;
        if (walk.top == bottom)
            break;
        at = *--walk.top;
    }
    owner->minor.promoted_now += walk.promoted_words;
}

static inline __attribute__((always_inline)) void promote_remembered(bool is_shared) {
    Domain *self = domain_self();
    value **end = this_mutator->remembered_next;
    for (value **entry = barrier_remembered_first(); entry < end; entry++) {
        if (end - entry > 2 * (ptrdiff_t)PREFETCH_DISTANCE) {
            __builtin_prefetch(entry[2 * (ptrdiff_t)PREFETCH_DISTANCE], 1);
            __builtin_prefetch(Hp_val(RACY_LOAD(*entry[PREFETCH_DISTANCE])), 1);
        }
        value content = RACY_LOAD(**entry);
        if (is_young_block(content))
            promote(self, *entry, content, is_shared);
    }
    barrier_forget_remembered();
}

// One domain

static void promote_alone(value *root) {
    if (is_young_block(*root))
        promote(domain_self(), root, *root, false);
}

// Several

static __attribute__((noinline)) void promote_within(Domain *owner, value *slot, value block) {
    promote(owner, slot, block, true);
}

static void promote_own(value *root) {
    if (is_young_block(*root))
        promote_within(domain_self(), root, *root);
}

static void first_round(void) {
    promote_remembered(true);
    roots_scan_young_of_domain(promote_own);
}

static void second_round(void) {
    Domain *self = domain_self();
    EACH_DOMAIN (finder) {
        const Unvisiteds *offered = &finder->crossings->offered;
        for (const Unvisited *next = offered->items; next < offered->items + offered->count; next++)
            if ((uintptr_t)self->minor.top - (uintptr_t)next->block < minor_heap.slice_bytes)
                promote_within(self, next->slot, next->block);
    }
}

// Follows the crossings in a list, and those that they lead to, as each owner in turn.
static void follow_crossings(Unvisiteds *left) {
    while (left->count > 0) {
        Unvisited next = left->items[--left->count];
        Domain *owner = minor_owner(next.block);
        promote_within(owner, next.slot, next.block);
        Unvisiteds *found = &owner->crossings->found;
        while (found != left && found->count > 0) {
            Unvisited further = found->items[--found->count];
            TABLE_PUSH(*left, further);
        }
    }
}

static void empty(Unvisiteds *list) {
    list->count = 0;
    if (list->capacity > MOST_KEPT_CROSSINGS)
        TABLE_FREE(*list);
}

static void promote_together(void) {
    size_t crossing_count = 0;
    EACH_DOMAIN (domain)
        if (!domain->crossings)
            domain->crossings = table_zeroed(1, sizeof(Crossings));
    world_share(first_round);
    EACH_DOMAIN (domain) {
        *domain->crossings = (Crossings){domain->crossings->offered, domain->crossings->found};
        crossing_count += domain->crossings->offered.count;
    }
    if (crossing_count > FEW_CROSSINGS)
        world_share(second_round);
    else
        world_as_each(second_round);
    EACH_DOMAIN (domain)
        follow_crossings(&domain->crossings->found);
    EACH_DOMAIN (domain) {
        empty(&domain->crossings->found);
        empty(&domain->crossings->offered);
    }
}

void promote_from_domains(void) {
    if (domain_count > 1) {
        promote_together();
        return;
    }
    promote_remembered(false);
    roots_scan_young_of_domain(promote_alone);
}

void promote_root(value *root) {
    if (domain_count == 1) {
        promote_alone(root);
    } else if (is_young_block(*root)) {
        put_aside(domain_self(), root, *root);
        follow_crossings(&domain_self()->crossings->found);
    }
}
