#include "runtime/native/stack.h"
#include "runtime/core/process.h"
#include "runtime/native/continuations.h"

enum {
    FRAMES_BETWEEN_MARKS = 32,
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
    size_t frames;
    MarkNote *first_met;
} MarkPlan;

static TABLE(MarkNote) planned; // youngest first

static inline void plan_mark(MarkPlan *plan, const StackWalk *walk, size_t depth, bool all_old) {
    if (plan->first_met)
        return;
    plan->first_met = walk->mark;
    if (++plan->frames < FRAMES_BETWEEN_MARKS || walk->mark || walk->called_c)
        return;
    plan->frames = 0;
    TABLE_PUSH(planned, (MarkNote){walk->base - 1, (const void *)walk->base[-1], depth, all_old});
}

static void place_marks(Thread *thread, const MarkPlan *plan) {
    NativeStack *stack = thread->stack;
    stack->notes.count = plan->first_met ? (size_t)(plan->first_met - stack->notes.items) + 1 : 1;
    while (planned.count > 0) {
        MarkNote note = planned.items[--planned.count];
        *note.slot = (value)native_mark_return;
        TABLE_PUSH(stack->notes, note);
    }
    thread->mark_top = &stack->notes.items[stack->notes.count - 1];
    if (thread == cria_mutator.thread)
        cria_mutator.mark_top = thread->mark_top;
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
    MarkPlan plan = {0};
    for (StackWalk walk = walk_start(thread); walk_step(&walk);) {
        plan_mark(&plan, &walk, DEPTH_UNKNOWN, true);
        if (walk.mark && walk.mark->all_old)
            break;
        if (walk.mark)
            walk.mark->all_old = true;
        scan_frame(&walk, true, visit);
    }
    place_marks(thread, &plan);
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
    uintptr_t end = to_handler ? (uintptr_t)cria_mutator.handler : UINTPTR_MAX;
    StackWalk walk = walk_start(cria_mutator.thread);
    while (sites->count < limit && walk_step(&walk) && (uintptr_t)walk.base <= end) {
        if (UNLIKELY(Is_block(walk.pending)))
            continuation_list_sites(walk.pending, sites, limit);
        if (walk.site != 0 && sites->count < limit)
            TABLE_PUSH(*sites, walk.site);
    }
}

// Steps over ordinary frames, up to one that is marked or due a mark, and adds their sites. Most
// of a sample's frames go this way, with nothing but a few registers to keep up.
static inline void list_plain_frames(StackWalk *walk, MarkPlan *plan, Sites *sites) {
    size_t since_mark = plan->first_met ? 0 : MIN(plan->frames, FRAMES_BETWEEN_MARKS - 1U);
    size_t allowed = FRAMES_BETWEEN_MARKS - 1 - since_mark;
    size_t left = allowed;
    TABLE_RESERVE(*sites, sites->count + FRAMES_BETWEEN_MARKS);
    uint32_t *next_site = sites->items + sites->count;
    value *base = walk->next_base;
    for (; left > 0; left--) {
        const CachedFrame *entry = stack_cache_entry((uintptr_t)base[-1]);
        if (entry->return_address != (uintptr_t)base[-1])
            break;
        uint32_t site = entry->site;
        base += (size_t)entry->frame_words + 1;
        *next_site = site;
        next_site += site != 0;
    }
    walk->next_base = base;
    sites->count = (size_t)(next_site - sites->items);
    plan->frames += allowed - left;
}

// Moves a fixed number at a time, which the compiler turns into vector instructions.
static inline void copy_reversed(uint32_t *restrict to, const uint32_t *restrict from,
                                 size_t count) {
    enum { STRIDE = 4 };
    for (; count >= STRIDE; count -= STRIDE, to += STRIDE)
        for (size_t i = 0; i < STRIDE; i++)
            to[i] = from[count - 1 - i];
    for (; count > 0; count--)
        *to++ = from[count - 1];
}

// On the way down, a note's depth counts the sites above it. It is turned round at the end.
void stack_update_call_stack(void) {
    static Sites fresh;
    static TABLE(MarkNote *) passed;
    Thread *thread = cria_mutator.thread;
    thread_park();
    MarkPlan plan = {0};
    size_t unchanged = 0;
    for (StackWalk walk = walk_start(thread); walk_step(&walk);) {
        if (UNLIKELY(Is_block(walk.pending)))
            continuation_list_sites(walk.pending, &fresh, fresh.count + MAX_PENDING_SITES);
        plan_mark(&plan, &walk, fresh.count, false);
        if (walk.mark && walk.mark->depth != DEPTH_UNKNOWN) {
            unchanged = walk.mark->depth;
            break;
        }
        if (walk.mark) {
            walk.mark->depth = fresh.count;
            TABLE_PUSH(passed, walk.mark);
        }
        if (walk.site != 0)
            TABLE_PUSH(fresh, walk.site);
        list_plain_frames(&walk, &plan, &fresh);
    }

    size_t depth = unchanged + fresh.count;
    TABLE_RESERVE(thread->call_stack, depth);
    thread->call_stack.count = depth;
    copy_reversed(thread->call_stack.items + unchanged, fresh.items, fresh.count);
    for (size_t i = 0; i < passed.count; i++)
        passed.items[i]->depth = depth - passed.items[i]->depth;
    for (size_t i = 0; i < planned.count; i++)
        planned.items[i].depth = depth - planned.items[i].depth;
    fresh.count = passed.count = 0;
    place_marks(thread, &plan);
}
