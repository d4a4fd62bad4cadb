#include "runtime/core/actions.h"
#include "runtime/core/signals.h"
#include "runtime/core/thread.h"
#include <caml/fail.h>
#include <caml/signals.h>
#include <stdatomic.h>

static ActionHandler *handlers[ACTION_COUNT];

void actions_set_handler(Action action, ActionHandler *handler) {
    RACY_STORE(handlers[action], handler);
}

static void interrupt(Mutator *mutator) {
    RACY_STORE(mutator->young_limit, UINTPTR_MAX);
    RACY_STORE(mutator->stack_limit, UINTPTR_MAX);
}

void actions_request_in(Domain *domain, Action action) {
    atomic_fetch_or(&domain->actions, 1U << action);
    interrupt(&domain->mutator);
}

void actions_request(Action action) {
    actions_request_in(domain_self(), action);
}

void actions_request_everywhere(Action action) {
    for (Domain *domain = &first_domain; domain; domain = domain->next)
        actions_request_in(domain, action);
}

void actions_cancel(Action action) {
    atomic_fetch_and(&domain_self()->actions, ~(1U << action));
}

void actions_refresh_limits(void) {
    Mutator *mutator = this_mutator;
    mutator->quiet_young_limit = MAX(mutator->collector_limit, mutator->sampler_limit);
    RACY_STORE(mutator->young_limit, mutator->quiet_young_limit);
    RACY_STORE(mutator->stack_limit, mutator->stack_floor);
    // A request may have come just before those stores.
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load(&domain_self()->actions) != 0)
        interrupt(mutator);
}

value actions_run_some(unsigned set) {
    for (Action action = 0; action < ACTION_COUNT; action++) {
        unsigned due = (atomic_load(&domain_self()->actions) & set) >> action;
        if (due == 0)
            break;
        if (!(due & 1))
            continue;
        actions_cancel(action);
        actions_refresh_limits();
        value outcome = RACY_LOAD(handlers[action])();
        if (Is_exception_result(outcome))
            return outcome;
    }
    return Val_unit;
}

bool actions_are_requested(unsigned set) {
    return (atomic_load(&domain_self()->actions) & set) != 0;
}

int caml_check_pending_actions(void) {
    return atomic_load(&domain_self()->actions) != 0;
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
