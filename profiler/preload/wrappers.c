#include "profiler/preload/wrappers.h"

#include "common/malloc/interposer.h"
#include "profiler/preload/recorder.h"

#include <string.h>

typedef void *Entry(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e);

#define WRAPPER(name)                                                                              \
    static void *name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e,             \
                      const Hook *hook)
#define ORIGINAL() ((Entry *)(uintptr_t)hook->detour.original)(a, b, c, d, e)
#define ARGUMENT(index) ((index) == 0 ? a : (index) == 1 ? b : (index) == 2 ? c : d)
#define SIZE()                                                                                     \
    (ARGUMENT(hook->shape.size_at) *                                                               \
     (hook->shape.has_count ? ARGUMENT(hook->shape.size_at + 1) : 1))

// One entry point may ask another for more than the program did, to align a block inside that. So
// while it runs, it *covers* the others, which pass their calls on. One that may throw could never
// take its cover off, and leaves the counting to the innermost.
static _Thread_local bool is_covered;

static inline void begin(const Hook *hook) {
    interposer_begin();
    is_covered = !hook->shape.may_throw;
}

static inline void *end(void *result) {
    is_covered = false;
    return result;
}

WRAPPER(wrap_allocate) {
    if (is_covered)
        return ORIGINAL();
    size_t size = SIZE();
    begin(hook);
    return interposer_allocated(end(ORIGINAL()), size, CALLER);
}

WRAPPER(wrap_reallocate) {
    if (is_covered)
        return ORIGINAL();
    size_t size = SIZE(), serial = interposer_serial();
    void *old = (void *)ARGUMENT(hook->shape.block_at);
    begin(hook);
    return interposer_reallocated(old, serial, end(ORIGINAL()), size, CALLER);
}

// It is asked for `b` bytes, and up to `c` more if they are to be had. It returns the block's size.
WRAPPER(wrap_resize) {
    interposer_begin();
    size_t size = (size_t)ORIGINAL();
    if (size >= b)
        interposer_reallocated((void *)a, SIZE_MAX, (void *)a, b + MIN(size - b, c), CALLER);
    return (void *)size;
}

WRAPPER(wrap_store) {
    if (is_covered)
        return ORIGINAL();
    begin(hook);
    void *failure = end(ORIGINAL());
    if ((int)(intptr_t)failure == 0)
        interposer_allocated(*(void **)a, SIZE(), CALLER);
    return failure;
}

WRAPPER(wrap_duplicate) {
    if (is_covered)
        return ORIGINAL();
    begin(hook);
    char *text = end(ORIGINAL());
    return text ? interposer_allocated(text, strlen(text) + 1, CALLER) : NULL;
}

WRAPPER(wrap_free) {
    if (interposer_may_have_sampled((void *)a))
        interposer_freeing((void *)a);
    return ORIGINAL();
}

// mimalloc's heaps

// How mi_heap_area_t starts.
typedef struct {
    char *blocks;
    size_t reserved;
} HeapArea;

typedef bool AreaVisitor(void *heap, const HeapArea *area, void *block, size_t size, void *context);
typedef bool HeapVisit(void *heap, bool visits_blocks, AreaVisitor *visit, void *context);

static bool free_area(void *heap, const HeapArea *area, void *block, size_t size, void *context) {
    (void)heap, (void)block, (void)size, (void)context;
    interposer_freeing_all(area->blocks, area->reserved);
    return true;
}

WRAPPER(wrap_free_heap) {
    static bool has_told;
    if (hook->visit_heap)
        ((HeapVisit *)hook->visit_heap)((void *)a, false, free_area, NULL);
    else if (!__atomic_exchange_n(&has_told, true, __ATOMIC_RELAXED))
        recorder_tell(&(Event){.kind = EVENT_NO_HEAP_VISITOR}, "");
    return ORIGINAL();
}

const void *wrapper_for(HookVerb verb) {
    static void *const wrappers[] = {
        [HOOK_ALLOCATE] = wrap_allocate,   [HOOK_REALLOCATE] = wrap_reallocate,
        [HOOK_RESIZE] = wrap_resize,       [HOOK_STORE] = wrap_store,
        [HOOK_DUPLICATE] = wrap_duplicate, [HOOK_FREE] = wrap_free,
        [HOOK_FREE_HEAP] = wrap_free_heap, [HOOK_VISIT_HEAP] = NULL};
    return wrappers[verb];
}
