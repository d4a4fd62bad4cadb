#include "runtime/stack/stack.h"
#include "runtime/core/process.h"
#include <sys/mman.h>

enum {
    // Returning through a bookmark costs as much as walking some twenty frames, and the farther a
    // bookmark is from the top, the longer it will be before it saves a walk. So each gap doubles.
    FIRST_BOOKMARK_GAP = 32,
    LAST_BOOKMARK_GAP = 256,
};

_Static_assert(sizeof(BookmarkNote) == NOTE_WORDS * sizeof(value),
               "the assembly steps through notes");

// Mapped, so that the part of the cache that a program never uses costs nothing.
bool stack_prepare_domain(Domain *domain) {
    void *memory = mmap(NULL, sizeof(DomainStacks), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    domain->stacks = memory == MAP_FAILED ? NULL : memory;
    return domain->stacks;
}

static const FrameDescriptor *search_tables(uintptr_t return_address) {
    const Program *program = cria_process.program;
    const FrameDescriptor *frame = frame_tables_find(
        program->frame_tables, program->frame_table_count, (const void *)return_address);
    if (!frame)
        caml_fatal_error("no frame descriptor for the return address %p", (void *)return_address);
    return frame;
}

static const FrameDescriptor *find_descriptor(uintptr_t return_address) {
    if (cria_process.program->frame_tables[0]->entry_count < FOUND_FRAMES)
        return search_tables(return_address);
    FoundFrame *found = &domain_self()->stacks->found[return_address / 16 % FOUND_FRAMES];
    if (found->return_address != return_address)
        *found = (FoundFrame){return_address, search_tables(return_address)};
    return found->frame;
}

void stack_fill_cache(CachedFrame *entry, uintptr_t return_address) {
    const FrameDescriptor *frame = find_descriptor(return_address);
    *entry = (CachedFrame){(uint32_t)return_address, frame->frame_words, frame->site, 0, frame,
                           frame_blocks(frame)};
    for (uint32_t i = 0; i < frame->block_count; i++)
        entry->block_words += entry->blocks[i].words;
}

typedef struct {
    value *base;
    const FrameDescriptor *frame;
    uint32_t site;
    BookmarkNote *bookmark; // on this frame, or NULL
    value *next_base;       // the rest is the walk's own
    BookmarkNote *next_note;
    CachedFrame *cache;
} StackWalk;

// There is no frame until the first step.
static inline StackWalk walk_start(const Fiber *fiber) {
    CAMLassert(fiber->state != FIBER_UNUSED && (char *)fiber->exit_stack < fiber->high);
    return (StackWalk){
        .next_base = fiber->exit_stack, .next_note = fiber->last_note, .cache = stack_cache()};
}

// Moves to the fiber's next older frame, if there is one. The runtime's own return addresses are
// never in the cache, so the usual step does not test for them.
static inline __attribute__((always_inline)) bool walk_step(StackWalk *walk) {
    value *base = walk->next_base;
    const char *address = (const char *)base[-1];
    const CachedFrame *entry = stack_cache_entry(walk->cache, (uintptr_t)address);
    walk->bookmark = NULL;
    if (UNLIKELY(entry->return_address != (uintptr_t)address)) {
        if (address == engine_call_return)
            return false;
        if (address == engine_bookmark_return) {
            // Every bookmark has its note, in the stack's order.
            for (; walk->next_note->slot != base - 1; walk->next_note--)
                CAMLassert(walk->next_note->slot);
            walk->bookmark = walk->next_note;
            address = walk->bookmark->return_address;
        }
        entry = stack_find_frame(walk->cache, (uintptr_t)address);
    }
    walk->base = base;
    walk->frame = entry->frame;
    walk->site = entry->site;
    walk->next_base = base + entry->frame_words + 1;
    return true;
}

Fiber *stack_youngest(Thread *thread) {
    Fiber *fiber = thread->fiber;
    if (fiber) {
        fiber->exit_stack = thread->exit_stack;
        fiber->saved_registers = thread->saved_registers;
        fiber->last_note = thread->last_note;
    }
    return fiber;
}

// After a walk that may have placed bookmarks.
static void take_back_youngest(Thread *thread) {
    thread->fiber->is_all_old = false;
    thread->last_note = thread->fiber->last_note;
    if (thread->domain->mutator.thread == thread)
        thread->domain->mutator.last_note = thread->last_note;
}

// Chooses where a walk leaves bookmarks: only above the first that it meets, so notes stay in
// order. The first gap also spares the youngest frame, whose return address the runtime reads.
typedef struct {
    size_t gap, frames_left; // before the next bookmark is due
    BookmarkNote *first_met;
} BookmarkPlan;

#define PLAN_START ((BookmarkPlan){FIRST_BOOKMARK_GAP, FIRST_BOOKMARK_GAP, NULL})

static inline void plan_bookmark(BookmarkPlan *plan, const StackWalk *walk, size_t depth,
                                 bool all_old) {
    if (plan->first_met)
        return;
    plan->first_met = walk->bookmark;
    if (plan->frames_left > 0) {
        plan->frames_left--;
    } else if (!walk->bookmark) {
        plan->frames_left = plan->gap = MIN(2 * plan->gap, (size_t)LAST_BOOKMARK_GAP);
        TABLE_PUSH(domain_self()->stacks->planned,
                   (BookmarkNote){walk->base - 1, (const void *)walk->base[-1], depth, all_old});
    }
}

static void reserve_notes(Fiber *fiber, size_t count) {
    size_t capacity = fiber->note_capacity;
    if (count <= capacity)
        return;
    fiber->notes = table_grow(fiber->notes, &capacity, count, sizeof(BookmarkNote));
    fiber->notes[0] = (BookmarkNote){0};
    fiber->note_capacity = (uint32_t)capacity;
}

// Also drops the notes above the first bookmark met, which raises have jumped over.
static void place_bookmarks(Fiber *fiber, const BookmarkNote *first_met) {
    DomainStacks *stacks = domain_self()->stacks;
    if (!fiber->notes && stacks->planned.count == 0)
        return;
    size_t top = first_met ? (size_t)(first_met - fiber->notes) : 0;
    reserve_notes(fiber, top + 1 + stacks->planned.count);
    while (stacks->planned.count > 0) {
        BookmarkNote note = stacks->planned.items[--stacks->planned.count];
        CAMLassert(top == 0 || note.slot < fiber->notes[top].slot);
        *note.slot = (value)engine_bookmark_return;
        fiber->notes[++top] = note;
    }
    fiber->last_note = &fiber->notes[top];
}

static void scan_runs(const FrameDescriptor *frame, value *base, RootVisitor *visit) {
    const SlotRun *runs = frame_live_runs(frame);
    for (uint32_t i = 0; i < frame->live_run_count; i++)
        for (uint32_t k = 0; k < runs[i].count; k++)
            visit(&base[runs[i].first + k]);
}

static inline void scan_frame(const StackWalk *walk, value *registers, bool only_young,
                              RootVisitor *visit) {
    const uint32_t *slots = frame_live_slots(walk->frame);
    for (uint32_t i = 0; i < walk->frame->live_slot_count; i++)
        if (!only_young || is_young_block(walk->base[slots[i]]))
            visit(&walk->base[slots[i]]);
    if (UNLIKELY(walk->frame->live_run_count > 0))
        scan_runs(walk->frame, walk->base, visit);
    for (uint32_t live = walk->frame->live_registers; live != 0; live &= live - 1)
        visit(&registers[__builtin_ctz(live)]);
}

void stack_scan_young(Fiber *fiber, RootVisitor *visit) {
    if (fiber->is_all_old)
        return;
    fiber->is_all_old = true;
    visit(&fiber->job);
    BookmarkPlan plan = PLAN_START;
    for (StackWalk walk = walk_start(fiber); walk_step(&walk);) {
        plan_bookmark(&plan, &walk, DEPTH_UNKNOWN, true);
        if (walk.bookmark && walk.bookmark->all_old)
            break;
        if (walk.bookmark)
            walk.bookmark->all_old = true;
        scan_frame(&walk, fiber->saved_registers, true, visit);
    }
    place_bookmarks(fiber, plan.first_met);
}

void stack_scan_fiber(Fiber *fiber, RootVisitor *visit, FrameVisitor *enter) {
    for (StackWalk walk = walk_start(fiber); walk_step(&walk);) {
        if (enter)
            enter(walk.site);
        scan_frame(&walk, fiber->saved_registers, false, visit);
    }
    if (Is_block(fiber->job))
        visit(&fiber->job);
}

void stack_scan(Thread *thread, RootScope scope, RootVisitor *visit, FrameVisitor *enter) {
    for (Fiber *fiber = stack_youngest(thread); fiber; fiber = fiber->parent) {
        if (scope == ROOTS_YOUNG)
            stack_scan_young(fiber, visit);
        else
            stack_scan_fiber(fiber, visit, enter);
    }
    if (thread->fiber && scope == ROOTS_YOUNG)
        take_back_youngest(thread);
}

void stack_list_fiber(const Fiber *fiber, Sites *sites, size_t limit, uintptr_t end) {
    StackWalk walk = walk_start(fiber);
    while (sites->count < limit && walk_step(&walk) && (uintptr_t)walk.base <= end)
        if (walk.site != 0)
            TABLE_PUSH(*sites, walk.site);
}

// Each fiber ends with a handler record.
void stack_list_sites(Sites *sites, size_t limit, bool to_handler) {
    thread_park();
    const Fiber *fiber = stack_youngest(this_mutator->thread);
    if (fiber && to_handler)
        stack_list_fiber(fiber, sites, limit, (uintptr_t)this_mutator->handler);
    for (; fiber && !to_handler && sites->count < limit; fiber = fiber->parent)
        stack_list_fiber(fiber, sites, limit, UINTPTR_MAX);
}

static inline const CachedFrame *cached_frame(CachedFrame *cache, const value *base) {
    const CachedFrame *entry = stack_cache_entry(cache, (uintptr_t)base[-1]);
    return entry->return_address == (uintptr_t)base[-1] ? entry : NULL;
}

// These two step over at most `limit` ordinary frames, and add their sites. They return the next
// frame's base.
static inline value *list_plain_frames(value *base, size_t limit, Sites *sites) {
    TABLE_RESERVE(*sites, sites->count + limit);
    CachedFrame *cache = stack_cache();
    uint32_t *next = sites->items + sites->count, *end = next + limit;
    for (const CachedFrame *entry; next < end && (entry = cached_frame(cache, base));) {
        uint32_t site = entry->site;
        base += (size_t)entry->frame_words + 1;
        *next = site;
        next += site != 0;
    }
    sites->count = (size_t)(next - sites->items);
    return base;
}

// A deep stack is mostly recursion. Guessing that a frame is as large as the last lets the
// processor read ahead, where it would otherwise wait for each size in turn.
static value *list_recurring_frames(value *base, size_t limit, Sites *sites) {
    enum { STRIDE = 4 };
    TABLE_RESERVE(*sites, sites->count + limit);
    CachedFrame *cache = stack_cache();
    uint32_t *next = sites->items + sites->count, *end = next + limit;
    const CachedFrame *entry = cached_frame(cache, base);
    while (next < end && entry && entry->site != 0) {
        const uint32_t words = entry->frame_words, site = entry->site;
        const ptrdiff_t step = (ptrdiff_t)words + 1;
        const value address = base[-1];
        // One call that recurs needs no lookup. Each frame that matches vouches for the next.
        for (; end - next >= STRIDE && base[-1] == address && base[step - 1] == address &&
               base[2 * step - 1] == address && base[3 * step - 1] == address;
             base += STRIDE * step, next += STRIDE)
            next[0] = next[1] = next[2] = next[3] = site;
        for (; next < end && (entry = cached_frame(cache, base)) && entry->frame_words == words &&
               entry->site != 0;
             base += step)
            *next++ = entry->site;
    }
    sites->count = (size_t)(next - sites->items);
    return base;
}

// A fiber that has been suspended may now have other parents, or be on another thread.
static void forget_stale_depths(Fiber *fiber) {
    if (fiber->has_depths)
        return;
    fiber->has_depths = true;
    fiber_cool(fiber);
    for (BookmarkNote *note = fiber->last_note; note->slot; note--)
        note->depth = DEPTH_UNKNOWN;
}

// Goes on from any frame, to the first bookmark whose depth is known, and returns the index of its
// note; or to the end of the fiber, and returns 0. The notes above that get the number of sites
// above them for a depth.
static size_t list_to_known_bookmark(Fiber *fiber, value *base, Sites *sites, BookmarkPlan plan) {
    forget_stale_depths(fiber);
    StackWalk walk = walk_start(fiber);
    walk.next_base = base;
    size_t known = 0;
    while (walk_step(&walk)) {
        plan_bookmark(&plan, &walk, sites->count, false);
        if (walk.bookmark && walk.bookmark->depth != DEPTH_UNKNOWN) {
            known = (size_t)(walk.bookmark - fiber->notes);
            break;
        }
        if (walk.bookmark)
            walk.bookmark->depth = sites->count;
        if (walk.site != 0)
            TABLE_PUSH(*sites, walk.site);
        size_t before = sites->count, limit = plan.first_met ? LAST_BOOKMARK_GAP : plan.frames_left;
        walk.next_base = list_recurring_frames(walk.next_base, limit, sites);
        plan.frames_left = limit - (sites->count - before);
    }
    place_bookmarks(fiber, plan.first_met);
    return known;
}

static void turn_depths_round(Fiber *fiber, size_t known, size_t total) {
    for (BookmarkNote *note = fiber->last_note; fiber->notes && note > fiber->notes + known; note--)
        note->depth = total - note->depth;
}

static __attribute__((noinline)) size_t list_and_bookmark(value *base, Sites *sites,
                                                          BookmarkPlan plan) {
    thread_park();
    Fiber *youngest = stack_youngest(this_mutator->thread), *last = youngest;
    size_t known = list_to_known_bookmark(last, base, sites, plan);
    while (known == 0 && last->parent) {
        last = last->parent;
        known = list_to_known_bookmark(last, last->exit_stack, sites, PLAN_START);
    }
    size_t unchanged = known > 0 ? last->notes[known].depth : 0;
    for (Fiber *fiber = youngest; fiber != last->parent; fiber = fiber->parent)
        turn_depths_round(fiber, fiber == last ? known : 0, unchanged + sites->count);
    take_back_youngest(this_mutator->thread);
    return unchanged;
}

// Most walks meet only a few ordinary frames, and then the youngest bookmark or the end of the
// stack.
size_t stack_list_new_sites(Sites *sites) {
    const Mutator *mutator = this_mutator;
    const Fiber *fiber = mutator->thread->fiber;
    if (!fiber)
        return 0;
    size_t before = sites->count;
    value *base = list_plain_frames(mutator->exit_stack, FIRST_BOOKMARK_GAP, sites);
    const BookmarkNote *note = mutator->last_note;
    const char *address = (const char *)base[-1];
    if (address == engine_bookmark_return && note->slot == base - 1 &&
        note->depth != DEPTH_UNKNOWN && fiber->has_depths)
        return note->depth;
    if (address == engine_call_return && !fiber->parent)
        return 0;
    BookmarkPlan plan = PLAN_START;
    plan.frames_left -= sites->count - before;
    return list_and_bookmark(base, sites, plan);
}
