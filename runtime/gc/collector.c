#include "runtime/gc/collector.h"
#include "runtime/core/actions.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/process.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/compact.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include <caml/minor_gc.h>
#include <malloc.h>

enum {
    WORDS_BETWEEN_SLICES = 16 << 10,
    STRESS_SLICE_WORK = 100,
};

const HeapObserver *heap_observer;

static bool passes_limit(size_t words) {
    return (uintptr_t)(this_mutator->young_pointer - words) < this_mutator->collector_limit;
}

void collector_set_limits(void) {
    value *limit = minor_heap.floor, *pointer = this_mutator->young_pointer;
    if (cria_process.settings.collect_every)
        limit = pointer;
    else if (cycle_is_behind() && pointer - limit > WORDS_BETWEEN_SLICES)
        limit = pointer - WORDS_BETWEEN_SLICES;
    this_mutator->collector_limit = (uintptr_t)limit;
    if (heap_observer)
        heap_observer->set_limit();
    actions_refresh_limits();
}

// The stress setting keeps a cycle always running, in tiny slices, to try the barriers too.
static void collect_under_stress(void) {
    static uintnat allocations;
    if (++allocations % cria_process.settings.collect_every != 0)
        return;
    minor_collect();
    cycle_work(STRESS_SLICE_WORK);
}

void collector_step(size_t words) {
    if (cria_process.settings.collect_every)
        collect_under_stress();
    bool full = (size_t)(this_mutator->young_pointer - minor_heap.floor) < words;
    if (full || minor_heap.requested || cycle_is_due())
        minor_collect();
    // A slice does not add to the pause of a full minor heap: its turn comes a few words later.
    if (full)
        cycle_start_if_due();
    else
        cycle_keep_pace();
}

bool collector_has_work(void) {
    return minor_heap.requested || cycle_is_due() || cycle_is_behind();
}

void caml_minor_collection(void) {
    minor_collect();
    cycle_keep_pace();
    collector_set_limits();
}

void collector_collect_all(void) {
    minor_collect();
    cycle_finish();
    cycle_work(Max_long);
    cycle_finish();
    collector_set_limits();
}

void collector_compact(void) {
    collector_collect_all();
    compact_heap();
    major_cycle.compactions++;
    pages_release(0);
    malloc_trim(0);
    for (Thread *thread = thread_list; thread; thread = thread->next)
        cria_engine->trim_stack(thread);
}

static value collect_action(void) {
    collector_step(0);
    collector_set_limits();
    return Val_unit;
}

// A minor collection cannot fail half way. So Out_of_memory is raised beforehand, when the room
// that one might need cannot be had.
static value low_memory_action(void) {
    if (!minor_reserve_room())
        collector_compact();
    bool recovered = minor_reserve_room();
    actions_cancel(ACTION_LOW_MEMORY);
    return recovered ? Val_unit : Make_exception_result((value)caml_exn_Out_of_memory);
}

void collector_init(void) {
    heap_init();
    minor_set_size(cria_process.settings.minor_words);
    barrier_init();
    actions_set_handler(ACTION_COLLECT, collect_action);
    actions_set_handler(ACTION_LOW_MEMORY, low_memory_action);
    collector_set_limits();
}

void collector_poll(void) {
    if (passes_limit(0))
        collect_action();
    actions_refresh_limits();
    caml_raise_if_exception(actions_run());
}

void collector_allocate_group(const FrameBlock *blocks, size_t count, size_t words) {
    BlockGroup group = {blocks, count, words, NULL};
    if (actions_have_interrupted())
        caml_raise_if_exception(actions_run());
    if (heap_observer && heap_observer->announce)
        heap_observer->announce(&group);
    bool collects = passes_limit(words);
    if (collects)
        collector_step(words);
    this_mutator->young_pointer -= words;
    if (heap_observer)
        heap_observer->commit(&group);
    if (collects)
        collector_set_limits();
    else
        actions_refresh_limits();
}
