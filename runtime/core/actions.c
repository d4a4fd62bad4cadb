#include "runtime/core/actions.h"
#include "runtime/core/signals.h"
#include "runtime/core/thread.h"
#include <caml/fail.h>
#include <caml/signals.h>
#include <stdatomic.h>

static atomic_uint requested;
static ActionHandler *handlers[ACTION_COUNT];

void actions_set_handler(Action action, ActionHandler *handler) {
    handlers[action] = handler;
}

static void interrupt(void) {
    this_mutator->young_limit = UINTPTR_MAX;
    this_mutator->stack_limit = UINTPTR_MAX;
}

void actions_request(Action action) {
    atomic_fetch_or(&requested, 1U << action);
    interrupt();
}

void actions_cancel(Action action) {
    atomic_fetch_and(&requested, ~(1U << action));
}

void actions_refresh_limits(void) {
    Mutator *mutator = this_mutator;
    mutator->quiet_young_limit = MAX(mutator->collector_limit, mutator->sampler_limit);
    mutator->young_limit = mutator->quiet_young_limit;
    mutator->stack_limit = mutator->stack_floor;
    // A request may have come just before those stores.
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load(&requested) != 0)
        interrupt();
}

value actions_run_some(unsigned set) {
    for (Action action = 0; action < ACTION_COUNT; action++) {
        unsigned due = (atomic_load(&requested) & set) >> action;
        if (due == 0)
            break;
        if (!(due & 1))
            continue;
        actions_cancel(action);
        actions_refresh_limits();
        value outcome = handlers[action]();
        if (Is_exception_result(outcome))
            return outcome;
    }
    return Val_unit;
}

bool actions_are_requested(unsigned set) {
    return (atomic_load(&requested) & set) != 0;
}

int caml_check_pending_actions(void) {
    return atomic_load(&requested) != 0;
}

value caml_process_pending_actions_exn(void) {
    signals_recheck();
    return actions_run();
}

void caml_process_pending_actions(void) {
    caml_raise_if_exception(caml_process_pending_actions_exn());
}

value caml_process_pending_actions_with_root(value root) {
    if (!caml_check_pending_actions())
        return root;
    CAMLparam1(root);
    caml_process_pending_actions();
    CAMLreturn(root);
}
