#include "runtime/stack/continuations.h"
#include "runtime/core/backtrace.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/mark.h"
#include "runtime/stack/stack.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <string.h>

// CamlinternalEffect's `request`.
typedef enum {
    SUSPEND = REQUEST_SUSPEND,
    RESUME = REQUEST_RESUME,
    RAISE,
    RAISE_AGAIN,
    START,
    FINISH,
} Request;

_Static_assert(MESSAGE_CONTINUATION_TAG == Cont_tag && MESSAGE_CONSTRUCTOR_TAG == Object_tag &&
                   (sizeof(value) < 8 || MESSAGE_SIZE_SHIFT == CAML_SIZE_SHIFT),
               "entry.h must agree with <caml/mlvalues.h>");

// The answer to one who resumes too late. It is also what a used continuation has for a handler, so
// that it keeps nothing alive.
const value continuation_used[] = {Caml_out_of_heap_header(2, 0), Val_int(STATE_TAKEN), Val_unit};
#define USED Val_hp(continuation_used)

// NULL unless it has fibers.
static inline Fiber *outermost_in(value state) {
    return state == Val_int(STATE_TAKEN) ? NULL : (Fiber *)(state - 1);
}

static inline void put(value continuation, const Fiber *outermost) {
    __atomic_store_n(&Field(continuation, MESSAGE_STATE), (value)outermost + 1, __ATOMIC_RELEASE);
}

static inline Fiber *take(value continuation) {
    value *field = &Field(continuation, MESSAGE_STATE);
    if (UNLIKELY(world_is_parallel))
        return outermost_in(__atomic_exchange_n(field, Val_int(STATE_TAKEN), __ATOMIC_ACQ_REL));
    value state = *field;
    *field = Val_int(STATE_TAKEN);
    return outermost_in(state);
}

// Innermost first.
#define EACH_IN_RING(fiber, outermost)                                                             \
    for (Fiber *fiber = (outermost) ? (outermost)->parent : NULL; fiber;                           \
         fiber = fiber == (outermost) ? NULL : fiber->parent)

// The collector

static size_t words_in_use(const Fiber *fiber) {
    return (size_t)((value *)fiber->high - fiber->exit_stack);
}

static void shade_root(value *root) {
    mark_shade(*root);
}

static size_t shade(Fiber *fiber) {
    if (fiber->cycle == major_cycle.started)
        return 0;
    CAMLassert(major_cycle.phase == PHASE_MARK);
    fiber->cycle = major_cycle.started;
    world_lock();
    stack_scan_fiber(fiber, shade_root, NULL);
    world_unlock();
    return words_in_use(fiber);
}

size_t continuation_mark(value continuation) {
    Fiber *outermost = outermost_in(Field(continuation, MESSAGE_STATE));
    size_t work = 0;
    EACH_IN_RING (fiber, outermost)
        work += shade(fiber);
    return work;
}

void continuation_scan(value continuation, RootVisitor *visit, FrameVisitor *enter) {
    Fiber *outermost = outermost_in(Field(continuation, MESSAGE_STATE));
    EACH_IN_RING (fiber, outermost)
        stack_scan_fiber(fiber, visit, enter);
}

void continuations_scan_young(Domain *domain, RootVisitor *visit) {
    DomainStacks *stacks = domain->stacks;
    for (size_t i = 0; i < stacks->suspended.count; i++) {
        Fiber *fiber = stacks->suspended.items[i];
        fiber->listing = FIBER_UNLISTED;
        if (fiber->state == FIBER_SUSPENDED)
            stack_scan_young(fiber, visit);
    }
    stacks->suspended.count = 0;
}

static void scan_with(Fiber *fiber, void *visit) {
    stack_scan_fiber(fiber, *(RootVisitor **)visit, NULL);
}

void continuations_scan_all(RootVisitor *visit) {
    fiber_each_suspended(scan_with, (void *)&visit);
}

static void free_if_dropped(Fiber *fiber, void *unused CAMLunused) {
    if (fiber->cycle == major_cycle.started)
        major_cycle.stack_words += words_in_use(fiber);
    else
        fiber_free(fiber);
}

void continuations_free_dropped(void) {
    major_cycle.stack_words = 0;
    fiber_each_suspended(free_if_dropped, NULL);
}

// Switching

// The new fiber starts as a copy of the calling frame alone, so the call returns there first.
static value start(Mutator *mutator, value job) {
    const value *base = mutator->exit_stack;
    size_t words = stack_find_frame(stack_cache(), (uintptr_t)base[-1])->frame_words;
    Fiber *fiber = fiber_create(false);
    if (!fiber)
        caml_raise_out_of_memory();
    fiber->exit_stack -= words + 1;
    CAMLassert((char *)fiber->exit_stack >= fiber->floor);
    memcpy(fiber->exit_stack - 1, base - 1, Bsize_wsize(words + 1));
    fiber->job = job;
    fiber->parent = mutator->thread->fiber;
    fiber_leave(fiber->parent, mutator);
    fiber_enter(fiber, mutator);
    return job;
}

void continuation_finish(Mutator *mutator) {
    Fiber *fiber = mutator->thread->fiber;
    CAMLassert(!fiber->is_entry);
    fiber_enter(fiber->parent, mutator);
    fiber_free(fiber);
}

// A stack counts from when it is first suspended, as memory that its job owns.
static __attribute__((noinline)) void show_to_profiler(Fiber *fiber) {
    uint32_t words = (uint32_t)MIN(fiber_words(fiber), UINT32_MAX);
    if (words > fiber->counted_words && !observer_skips(words - fiber->counted_words))
        allocate_observe(fiber->job, words - fiber->counted_words, SOURCE_CUSTOM);
    fiber->counted_words = words;
}

// No cycle starts while the minor heap has a block, so a warm fiber's `cycle` stays right.
static void warm_up(Fiber *fiber, value continuation) {
    if (UNLIKELY(heap_observer))
        show_to_profiler(fiber);
    if (fiber->listing == FIBER_UNLISTED)
        TABLE_PUSH(domain_self()->stacks->suspended, fiber);
    fiber->listing = is_young_block(continuation) ? FIBER_WARM : FIBER_LISTED;
    fiber->cycle = major_cycle.started;
    fiber->has_depths = false;
}

// A job lists the effects that its handler has cases for, unless that must be shown them all.
static inline bool is_passed_on(const Fiber *fiber, value effect) {
    value job = fiber->job, constructor = Tag_val(effect) == Object_tag ? effect : Field(effect, 0);
    for (mlsize_t i = JOB_FIRST_EFFECT; i < Wosize_val(job); i++)
        if (Field(job, i) == constructor)
            return false;
    return Wosize_val(job) > JOB_FIRST_EFFECT;
}

// Adds the running fiber to a continuation, around those that it has. Each warm parent whose
// handler would only do the same joins at once.
static inline value suspend(Mutator *mutator, value continuation) {
    Fiber *fiber = mutator->thread->fiber, *innermost = fiber;
    if (fiber->listing != FIBER_WARM)
        warm_up(fiber, continuation);
    fiber_leave(fiber, mutator);
    Fiber *inner = outermost_in(Field(continuation, MESSAGE_STATE));
    if (inner) {
        innermost = inner->parent;
        inner->parent = fiber;
    }
    fiber->state = FIBER_SUSPENDED;
    while (fiber->parent->listing == FIBER_WARM &&
           is_passed_on(fiber, Field(continuation, MESSAGE_CONTENT))) {
        fiber = fiber->parent;
        fiber->state = FIBER_SUSPENDED;
    }
    fiber_enter(fiber->parent, mutator);
    fiber->parent = innermost;
    Tag_val(continuation) = Cont_tag;
    put(continuation, fiber);
    return continuation;
}

// False if the continuation has been resumed before.
static inline bool resume(Mutator *mutator, value continuation) {
    Fiber *outermost = take(continuation);
    if (UNLIKELY(!outermost))
        return false;
    field_store(&Field(continuation, MESSAGE_CONTENT), USED);
    EACH_IN_RING (fiber, outermost) {
        if (UNLIKELY(fiber->cycle != major_cycle.started))
            shade(fiber);
        fiber->state = FIBER_IN_THREAD;
    }
    Fiber *innermost = outermost->parent;
    outermost->parent = mutator->thread->fiber;
    fiber_leave(outermost->parent, mutator);
    fiber_enter(innermost, mutator);
    return true;
}

// Raises where the effect was performed.
static _Noreturn void refuse(Mutator *mutator, value continuation, value unhandled) {
    value effect = Field(continuation, MESSAGE_CONTENT);
    resume(mutator, continuation);
    caml_raise_with_arg(unhandled, effect);
}

static __attribute__((noinline)) value switch_rarely(Request request, value message,
                                                     value payload) {
    Mutator *mutator = this_mutator;
    if (request == START)
        return start(mutator, message);
    if (request == FINISH) {
        continuation_finish(mutator);
        return message;
    }
    if (request == SUSPEND)
        refuse(mutator, message, payload);
    if (!resume(mutator, message))
        return USED;
    if (request == RAISE_AGAIN)
        caml_raise_if_exception(Make_exception_result(payload));
    caml_raise(payload);
}

// Returns on the stack that it switches to. To suspend, the payload is the constructor Unhandled.
// On amd64, cria_switch does the usual cases first.
value cria_fiber_switch(value request, value message, value payload) {
    Mutator *mutator = this_mutator;
    if (request == Val_int(RESUME))
        return resume(mutator, message) ? payload : USED;
    if (request == Val_int(SUSPEND) && LIKELY(!mutator->thread->fiber->is_entry))
        return suspend(mutator, message);
    return switch_rarely(Int_val(request), message, payload);
}

value cria_fiber_call_stack(value continuation, value limit) {
    Sites *sites = &this_mutator->thread->listed;
    size_t most = (size_t)MAX(Long_val(limit), 0);
    Fiber *outermost = take(continuation);
    sites->count = 0;
    EACH_IN_RING (fiber, outermost)
        stack_list_fiber(fiber, sites, backtrace_frames_for(most), UINTPTR_MAX);
    if (outermost)
        put(continuation, outermost);
    backtrace_make_written_entries(sites, 0, most);
    return backtrace_of_sites(sites->items, sites->count);
}
