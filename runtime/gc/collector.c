#include "runtime/gc/collector.h"
#include "runtime/core/actions.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/process.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/compact.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/finalisers.h"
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
    value *limit = domain_self()->minor.floor, *pointer = this_mutator->young_pointer;
    if (cria_process.settings.collect_every)
        limit = pointer;
    else if (domain_count == 1 && cycle_is_behind() && pointer - limit > WORDS_BETWEEN_SLICES)
        limit = pointer - WORDS_BETWEEN_SLICES;
    this_mutator->collector_limit = (uintptr_t)limit;
    if (heap_observer)
        heap_observer->set_limit();
    actions_refresh_limits();
}

void collector_resume(void) {
    world_as_each(collector_set_limits);
    world_resume();
}

// The stress setting keeps a cycle always running, in tiny slices, to try the barriers too.
static void collect_under_stress(void) {
    static uintnat allocations;
    if (++allocations % cria_process.settings.collect_every != 0)
        return;
    minor_collect();
    cycle_work(STRESS_SLICE_WORK);
}

static bool lacks_room(size_t words) {
    return (size_t)(this_mutator->young_pointer - domain_self()->minor.floor) < words;
}

static void step(size_t words) {
    if (cria_process.settings.collect_every)
        collect_under_stress();
    bool full = lacks_room(words);
    if (full || domain_self()->minor.is_requested || cycle_is_due())
        minor_collect();
    // With one domain, a slice does not add to the pause of a full minor heap: its turn comes a few
    // words later.
    if (full && domain_count == 1)
        cycle_start_if_due();
    else
        cycle_keep_pace();
}

// A domain that stops the world first mostly does the work for this one too.
void collector_step(size_t words) {
    if (!world_is_parallel) {
        step(words);
        return;
    }
    while (lacks_room(words) || collector_has_work() || cria_process.settings.collect_every) {
        if (world_try_stop()) {
            step(words);
            collector_resume();
            return;
        }
    }
}

bool collector_has_work(void) {
    return domain_self()->minor.is_requested || cycle_is_due() || cycle_is_behind();
}

void caml_minor_collection(void) {
    world_stop();
    minor_collect();
    cycle_keep_pace();
    collector_resume();
}

void collector_collect_all(void) {
    world_stop();
    minor_collect();
    cycle_finish();
    cycle_work(Max_long);
    cycle_finish();
    collector_resume();
}

void collector_compact(void) {
    world_stop();
    collector_collect_all();
    compact_heap();
    major_cycle.compactions++;
    pages_release(0);
    malloc_trim(0);
    for (Thread *thread = thread_list; thread; thread = thread->next)
        cria_engine->trim_stack(thread);
    world_resume();
}

static value collect_action(void) {
    collector_step(0);
    collector_set_limits();
    return Val_unit;
}

// A minor collection cannot fail half way. So Out_of_memory is raised beforehand, when the room
// that one might need cannot be had.
static value low_memory_action(void) {
    world_stop();
    if (!minor_reserve_room())
        collector_compact();
    bool recovered = minor_reserve_room();
    world_resume();
    actions_cancel(ACTION_LOW_MEMORY);
    return recovered ? Val_unit : Make_exception_result((value)caml_exn_Out_of_memory);
}

static void prepare_own_domain(void) {
    heap_prepare_domain(domain_self());
    barrier_prepare_domain();
    finalisers_prepare_domain();
}

void collector_init(void) {
    heap_init();
    if (!minor_open_slice(&first_domain))
        caml_fatal_error("not enough memory for the minor heap");
    prepare_own_domain();
    actions_set_handler(ACTION_COLLECT, collect_action);
    actions_set_handler(ACTION_LOW_MEMORY, low_memory_action);
    collector_set_limits();
}

bool collector_add_domain(Domain *domain) {
    if (!minor_open_slice(domain))
        return false;
    world_as(domain, prepare_own_domain);
    domain_begin(domain);
    if (heap_observer)
        heap_observer->domain_added(domain);
    return true;
}

void collector_remove_domain(Domain *domain) {
    minor_collect();
    world_as(domain, barrier_drain_overwritten);
    domain_end(domain);
    minor_close_slice(domain);
    finalisers_bequeath(domain);
    if (heap_observer)
        heap_observer->domain_removed(domain);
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
