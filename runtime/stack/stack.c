#include "runtime/stack/stack.h"
#include "runtime/core/process.h"
#include "runtime/stack/continuations.h"

enum {
    // Returning through a mark costs as much as walking some twenty frames, and the farther a mark
    // is from the top, the longer it will be before it saves a walk. So each gap doubles.
    FIRST_MARK_GAP = 32,
    LAST_MARK_GAP = 256,
    MAX_PENDING_SITES = 4096, // frames in the heap have no marks, so their cost is capped
};

_Static_assert(sizeof(MarkNote) == NOTE_WORDS * sizeof(value), "the assembly steps through notes");

CachedFrame stack_frame_cache[FRAME_CACHE_SIZE];

void stack_fill_cache(CachedFrame *entry, uintptr_t return_address) {
    const Program *program = cria_process.program;
    const FrameDescriptor *frame = frame_tables_find(
        program->frame_tables, program->frame_table_count, (const void *)return_address);
    if (!frame)
        caml_fatal_error("no frame descriptor for the return address %p", (void *)return_address);
    *entry = (CachedFrame){(uint32_t)return_address, frame->frame_words, frame->site, 0, frame,
                           frame_blocks(frame)};
    for (uint32_t i = 0; i < frame->block_count; i++)
        entry->block_words += entry->blocks[i].words;
}

// Chooses where a walk leaves marks: only above the first that it meets, so notes stay in order.
typedef struct {
    size_t gap, frames_left; // before the next mark is due
    MarkNote *first_met;
} MarkPlan;

#define MARK_PLAN_START ((MarkPlan){FIRST_MARK_GAP, FIRST_MARK_GAP, NULL})

static TABLE(MarkNote) planned; // youngest first

static inline void plan_mark(MarkPlan *plan, const StackWalk *walk, size_t depth, bool all_old) {
    if (plan->first_met)
        return;
    plan->first_met = walk->mark;
    if (plan->frames_left > 0) {
        plan->frames_left--;
    } else if (!walk->mark && !walk->called_c) {
        plan->frames_left = plan->gap = MIN(2 * plan->gap, (size_t)LAST_MARK_GAP);
        TABLE_PUSH(planned,
                   (MarkNote){walk->base - 1, (const void *)walk->base[-1], depth, all_old});
    }
}

static void place_marks(Thread *thread, MarkNote *first_met) {
    NativeStack *stack = thread->stack;
    stack->notes.count = first_met ? (size_t)(first_met - stack->notes.items) + 1 : 1;
    while (planned.count > 0) {
        MarkNote note = planned.items[--planned.count];
        *note.slot = (value)engine_mark_return;
        TABLE_PUSH(stack->notes, note);
    }
    thread->mark_top = &stack->notes.items[stack->notes.count - 1];
    if (thread == this_mutator->thread)
        this_mutator->mark_top = thread->mark_top;
}

static inline void scan_frame(const StackWalk *walk, bool only_young, RootVisitor *visit) {
    const uint32_t *slots = frame_live_slots(walk->frame);
    for (uint32_t i = 0; i < walk->frame->live_slot_count; i++)
        if (!only_young || is_young_block(walk->base[slots[i]]))
            visit(&walk->base[slots[i]]);
    for (uint32_t live = walk->frame->live_registers; live != 0; live &= live - 1)
        visit(&walk->registers[__builtin_ctz(live)]);
}

static void scan_young(Thread *thread, RootVisitor *visit) {
    MarkPlan plan = MARK_PLAN_START;
    for (StackWalk walk = walk_start(thread); walk_step(&walk);) {
        plan_mark(&plan, &walk, DEPTH_UNKNOWN, true);
        if (walk.mark && walk.mark->all_old)
            break;
        if (walk.mark)
            walk.mark->all_old = true;
        scan_frame(&walk, true, visit);
    }
    place_marks(thread, plan.first_met);
}

void stack_scan(Thread *thread, RootScope scope, RootVisitor *visit, FrameVisitor *enter) {
    if (!thread->exit_stack)
        return;
    if (scope == ROOTS_YOUNG) {
        scan_young(thread, visit);
        return;
    }
    for (StackWalk walk = walk_start(thread); walk_step(&walk);) {
        if (enter)
            enter(walk.site);
        scan_frame(&walk, false, visit);
    }
}

void stack_list_sites(Sites *sites, size_t limit, bool to_handler) {
    thread_park();
    uintptr_t end = to_handler ? (uintptr_t)this_mutator->handler : UINTPTR_MAX;
    StackWalk walk = walk_start(this_mutator->thread);
    while (sites->count < limit && walk_step(&walk) && (uintptr_t)walk.base <= end) {
        if (UNLIKELY(Is_block(walk.pending)))
            continuation_list_sites(walk.pending, sites, limit);
        if (walk.site != 0 && sites->count < limit)
            TABLE_PUSH(*sites, walk.site);
    }
}

static inline const CachedFrame *cached_frame(const value *base) {
    const CachedFrame *entry = stack_cache_entry((uintptr_t)base[-1]);
    return entry->return_address == (uintptr_t)base[-1] ? entry : NULL;
}

// These two step over at most `limit` ordinary frames, and add their sites. They return the next
// frame's base.
static inline value *list_plain_frames(value *base, size_t limit, Sites *sites) {
    TABLE_RESERVE(*sites, sites->count + limit);
    uint32_t *next = sites->items + sites->count, *end = next + limit;
    for (const CachedFrame *entry; next < end && (entry = cached_frame(base));) {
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
    uint32_t *next = sites->items + sites->count, *end = next + limit;
    const CachedFrame *entry = cached_frame(base);
    while (next < end && entry && entry->site != 0) {
        const uint32_t words = entry->frame_words, site = entry->site;
        const ptrdiff_t step = (ptrdiff_t)words + 1;
        const value address = base[-1];
        // One call that recurs needs no lookup. Each frame that matches vouches for the next.
        for (; end - next >= STRIDE && base[-1] == address && base[step - 1] == address &&
               base[2 * step - 1] == address && base[3 * step - 1] == address;
             base += STRIDE * step, next += STRIDE)
            next[0] = next[1] = next[2] = next[3] = site;
        for (; next < end && (entry = cached_frame(base)) && entry->frame_words == words &&
               entry->site != 0;
             base += step)
            *next++ = entry->site;
    }
    sites->count = (size_t)(next - sites->items);
    return base;
}

// Goes on from any frame. On the way down, a note's depth counts the sites above it; it is turned
// round at the end.
static __attribute__((noinline)) size_t list_and_mark(value *base, Sites *sites, MarkPlan plan) {
    static TABLE(MarkNote *) passed;
    thread_park();
    StackWalk walk = walk_start(this_mutator->thread);
    walk.base = base == walk.next_base ? NULL : walk.next_base;
    walk.next_base = base;
    size_t unchanged = 0;
    while (walk_step(&walk)) {
        if (UNLIKELY(Is_block(walk.pending)))
            continuation_list_sites(walk.pending, sites, sites->count + MAX_PENDING_SITES);
        plan_mark(&plan, &walk, sites->count, false);
        if (walk.mark && walk.mark->depth != DEPTH_UNKNOWN) {
            unchanged = walk.mark->depth;
            break;
        }
        if (walk.mark) {
            walk.mark->depth = sites->count;
            TABLE_PUSH(passed, walk.mark);
        }
        if (walk.site != 0)
            TABLE_PUSH(*sites, walk.site);
        size_t before = sites->count, limit = plan.first_met ? LAST_MARK_GAP : plan.frames_left;
        walk.next_base = list_recurring_frames(walk.next_base, limit, sites);
        plan.frames_left = limit - (sites->count - before);
    }

    size_t depth = unchanged + sites->count;
    for (size_t i = 0; i < passed.count; i++)
        passed.items[i]->depth = depth - passed.items[i]->depth;
    for (size_t i = 0; i < planned.count; i++)
        planned.items[i].depth = depth - planned.items[i].depth;
    passed.count = 0;
    place_marks(this_mutator->thread, plan.first_met);
    return unchanged;
}

// Most walks meet only a few ordinary frames, and then the youngest mark or the end of the stack.
size_t stack_list_new_sites(Sites *sites) {
    if (!this_mutator->exit_stack)
        return 0;
    size_t before = sites->count;
    value *base = list_plain_frames(this_mutator->exit_stack, FIRST_MARK_GAP, sites);
    const MarkNote *note = this_mutator->mark_top;
    const char *address = (const char *)base[-1];
    if (address == engine_mark_return && note->slot == base - 1 && note->depth != DEPTH_UNKNOWN)
        return note->depth;
    if (address == engine_call_return && !base[ENTRY_EXIT_STACK])
        return 0;
    MarkPlan plan = MARK_PLAN_START;
    plan.frames_left -= sites->count - before;
    return list_and_mark(base, sites, plan);
}
