// The memory of fibers. From the bottom, a stack has room for signals if it is one of a thread's
// first, room for frames that make no check, and then its floor.
#include "runtime/stack/fiber.h"
#include "runtime/core/process.h"
#include "runtime/gc/cycle.h"
#include "runtime/memprof/memprof.h"
#include "runtime/stack/stack.h"
#include <string.h>
#include <sys/mman.h>

enum {
    UNCHECKED_BYTES = STACK_UNCHECKED_BYTES + STACK_RUNTIME_BYTES,
    // For the handlers that C libraries install without SA_ONSTACK.
    SIGNAL_ROOM_BYTES = 32 << 10,
    SMALL_STACK_BYTES = 384,
    DOUBLING_BYTES = 2048, // a smaller stack grows by half, since a program may have very many
    ROOMY_STACK_BYTES = SIGNAL_ROOM_BYTES + (16 << 10),
    SLAB_FIBERS = 256,
    MOST_SPARES = 32,
    PAGE_MULTIPLE = 64 << 10, // of every page size
};

#define CHECK_PLACE(member, words, bytes)                                                          \
    _Static_assert(offsetof(Fiber, member) == (words) * sizeof(value) + (bytes), #member)

_Static_assert(offsetof(Thread, fiber) == 0, "the assembly looks for the running fiber there");
CHECK_PLACE(exit_stack, FIBER_EXIT_STACK, 0);
CHECK_PLACE(handler, FIBER_HANDLER, 0);
CHECK_PLACE(last_note, FIBER_LAST_NOTE, 0);
CHECK_PLACE(parent, FIBER_PARENT, 0);
CHECK_PLACE(floor, FIBER_FLOOR, 0);
CHECK_PLACE(job, FIBER_JOB, 0);
CHECK_PLACE(state, FIBER_WORDS, FIBER_STATE);
CHECK_PLACE(listing, FIBER_WORDS, FIBER_LISTING);
CHECK_PLACE(is_all_old, FIBER_WORDS, FIBER_IS_ALL_OLD);

// A fiber stays put, and is found through its slab once its continuation is dropped.
static TABLE(Fiber *) slabs;
static Fiber *stackless; // linked by `parent`

static const BookmarkNote blank_note;

static char *low_of(const Fiber *fiber) {
    return fiber->floor - UNCHECKED_BYTES - (fiber->has_signal_room ? SIGNAL_ROOM_BYTES : 0);
}

static size_t bytes_of(const Fiber *fiber) {
    return (size_t)(fiber->high - low_of(fiber));
}

size_t fiber_words(const Fiber *fiber) {
    return Wsize_bsize(sizeof *fiber + bytes_of(fiber));
}

// A dropped continuation's stack comes back only with a major cycle, so taking one hurries that.
static bool take_stack(Fiber *fiber, size_t bytes) {
    char *low = malloc(bytes);
    if (!low)
        return false;
    memprof_outside_bytes[OUTSIDE_STACKS] += (intptr_t)bytes;
    fiber->high = low + bytes;
    fiber->floor = low + UNCHECKED_BYTES + (fiber->has_signal_room ? SIGNAL_ROOM_BYTES : 0);
    if (!fiber->has_signal_room)
        cycle_count_outside(Wsize_bsize(bytes));
    return true;
}

static void free_stack(char *low, const char *high) {
    memprof_outside_bytes[OUTSIDE_STACKS] -= high - low;
    free(low);
}

static void keep_stackless(Fiber *fiber) {
    world_lock();
    fiber->parent = stackless;
    stackless = fiber;
    world_unlock();
}

static Fiber *take_stackless(void) {
    world_lock();
    if (!stackless) {
        Fiber *slab = table_zeroed(SLAB_FIBERS, sizeof *slab);
        TABLE_PUSH(slabs, slab);
        for (size_t i = SLAB_FIBERS; i-- > 0;)
            keep_stackless(&slab[i]);
    }
    Fiber *fiber = stackless;
    stackless = fiber->parent;
    world_unlock();
    return fiber;
}

static Fiber *take_fiber(bool has_signal_room) {
    SpareFibers *spares = &domain_self()->stacks->spares[has_signal_room];
    Fiber *fiber = spares->first;
    if (fiber) {
        spares->first = fiber->parent;
        spares->count--;
        return fiber;
    }
    fiber = take_stackless();
    fiber->has_signal_room = has_signal_room;
    if (take_stack(fiber, has_signal_room ? ROOMY_STACK_BYTES : SMALL_STACK_BYTES))
        return fiber;
    keep_stackless(fiber);
    return NULL;
}

Fiber *fiber_create(bool has_signal_room) {
    Fiber *fiber = take_fiber(has_signal_room);
    if (!fiber)
        return NULL;
    value *record = (value *)fiber->high - HANDLER_WORDS;
    record[HANDLER_DISTANCE] = record[HANDLER_CODE] = 0;
    record[-1] = (value)engine_call_return;
    fiber->handler = fiber->exit_stack = record;
    fiber->last_note = (BookmarkNote *)&blank_note;
    fiber->job = Val_unit;
    fiber->counted_words = 0;
    fiber->state = FIBER_IN_THREAD;
    fiber->is_entry = false;
    return fiber;
}

// A spare keeps a stack that has grown a little, so the next user need not grow it again.
void fiber_free(Fiber *fiber) {
    CAMLassert(fiber->state != FIBER_UNUSED);
    fiber->state = FIBER_UNUSED;
    fiber_cool(fiber);
    if (fiber->notes) {
        free(fiber->notes);
        fiber->notes = NULL;
        fiber->note_capacity = 0;
    }
    SpareFibers *spares = &domain_self()->stacks->spares[fiber->has_signal_room];
    size_t most_bytes = fiber->has_signal_room ? 4 * ROOMY_STACK_BYTES : 16 * SMALL_STACK_BYTES;
    if (spares->count < MOST_SPARES && bytes_of(fiber) <= most_bytes) {
        fiber->parent = spares->first;
        spares->first = fiber;
        spares->count++;
        return;
    }
    free_stack(low_of(fiber), fiber->high);
    keep_stackless(fiber);
}

// The size that puts the floor `depth` bytes under the top, or 0 if that is too deep.
static size_t grown_bytes(const Fiber *fiber, size_t depth) {
    enum { ALIGNMENT = 16 };
    size_t most = Bsize_wsize(MIN(cria_process.settings.stack_words, SIZE_MAX / 4 / sizeof(value)));
    size_t room = (size_t)(fiber->floor - low_of(fiber)), bytes = bytes_of(fiber);
    if (depth > most)
        return 0;
    do
        bytes += bytes < DOUBLING_BYTES ? bytes / 2 : bytes;
    while (bytes < room + depth);
    return (MIN(bytes, room + most) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

bool fiber_grow(uintptr_t wanted_floor) {
    Mutator *mutator = this_mutator;
    Fiber *fiber = mutator->thread->fiber;
    char *old_low = low_of(fiber), *old_high = fiber->high;
    size_t used = (size_t)(old_high - fiber->floor) + UNCHECKED_BYTES;
    size_t bytes = grown_bytes(fiber, (uintptr_t)old_high - wanted_floor);
    if (bytes == 0 || !take_stack(fiber, bytes))
        return false;
    memcpy(fiber->high - used, old_high - used, used);
    uintptr_t distance = (uintptr_t)fiber->high - (uintptr_t)old_high;
    free_stack(old_low, old_high);
    fiber_cool(fiber);
    mutator->exit_stack = (value *)((uintptr_t)mutator->exit_stack + distance);
    mutator->handler = (void *)((uintptr_t)mutator->handler + distance);
    for (BookmarkNote *note = mutator->last_note; fiber->notes && note > fiber->notes; note--)
        note->slot = (value *)((uintptr_t)note->slot + distance);
    actions_set_stack_floor(mutator, (uintptr_t)fiber->floor);
    return true;
}

void fiber_each_suspended(void (*visit)(Fiber *fiber, void *context), void *context) {
    for (size_t i = 0; i < slabs.count; i++)
        for (Fiber *fiber = slabs.items[i]; fiber < slabs.items[i] + SLAB_FIBERS; fiber++)
            if (fiber->state == FIBER_SUSPENDED)
                visit(fiber, context);
}

void fiber_trim(Thread *thread) {
    for (const Fiber *fiber = stack_youngest(thread); fiber; fiber = fiber->parent) {
        uintptr_t first = ((uintptr_t)low_of(fiber) / PAGE_MULTIPLE + 1) * PAGE_MULTIPLE;
        uintptr_t end =
            ((uintptr_t)fiber->exit_stack - UNCHECKED_BYTES) / PAGE_MULTIPLE * PAGE_MULTIPLE;
        if (first < end)
            madvise((void *)first, end - first, MADV_DONTNEED);
    }
}
