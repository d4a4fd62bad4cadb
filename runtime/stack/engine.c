#include "runtime/core/exceptions.h"
#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/stack/continuations.h"
#include "runtime/stack/stack.h"

enum { ROOMY_ENTRIES = 8 }; // recursion through C gets small stacks

value native_enter(const void *code, value closure, const value *arguments) {
    Mutator *mutator = this_mutator;
    Thread *thread = mutator->thread;
    Fiber *fiber = fiber_create(thread->entry_count < ROOMY_ENTRIES), *parent = thread->fiber;
    if (!fiber)
        return Make_exception_result((value)caml_exn_Out_of_memory);
    if (parent) {
        fiber_leave(parent, mutator);
        parent->saved_registers = mutator->saved_registers;
    }
    fiber->parent = parent;
    fiber->is_entry = true;
    ((value *)fiber->handler)[HANDLER_CODE] = (value)engine_call_handler;
    fiber_enter(fiber, mutator);
    thread->entry_count++;
    value outcome = engine_call(code, closure, arguments, mutator);
    thread->entry_count--;
    CAMLassert(thread->fiber == fiber);
    fiber_free(fiber);
    if (parent) {
        fiber_enter(parent, mutator);
        mutator->saved_registers = parent->saved_registers;
    } else {
        thread->fiber = NULL;
        mutator->handler = mutator->exit_stack = NULL;
    }
    return outcome;
}

static value apply(value function, int count, const value *arguments) {
    return native_enter(cria_process.program->apply[count - 1], function, arguments);
}

// A handler's fiber catches all that its work raises. What an action raises just before or after
// that work goes to the parent, as if the handler were not there yet, or were gone.
static _Noreturn void raise_exception(value exception) {
    Mutator *mutator = this_mutator;
    while (((const value *)mutator->handler)[HANDLER_CODE] == 0)
        continuation_finish(mutator);
    engine_raise(exception, mutator);
}

// No frame describes the function that asks, so this overflow has no backtrace.
void native_grow_stack(uintptr_t wanted_floor) {
    if (fiber_grow(wanted_floor))
        return;
    this_mutator->thread->backtrace.count = 0;
    raise_exception((value)caml_exn_Stack_overflow);
}

void native_slow_path(void) {
    Mutator *mutator = this_mutator;
    const CachedFrame *entry = stack_find_frame(stack_cache(), (uintptr_t)mutator->exit_stack[-1]);
    if (entry->block_words == 0) {
        uintptr_t base = (uintptr_t)mutator->exit_stack;
        if (base < mutator->stack_floor && !fiber_grow(base))
            caml_raise_stack_overflow();
        collector_poll();
        return;
    }
    __builtin_prefetch(entry->blocks);
    mutator->young_pointer += entry->block_words;
    collector_allocate_group(entry->blocks, entry->frame->block_count, entry->block_words);
}

const Engine native_engine = {
    .prepare_domain = stack_prepare_domain,
    .apply = apply,
    .raise = raise_exception,
    .scan_stack = stack_scan,
    .list_sites = stack_list_sites,
    .list_new_sites = stack_list_new_sites,
    .scan_continuation = continuation_scan,
    .mark_continuation = continuation_mark,
    .scan_young_continuations = continuations_scan_young,
    .scan_all_continuations = continuations_scan_all,
    .free_dropped_continuations = continuations_free_dropped,
    .trim_stack = fiber_trim,
};
