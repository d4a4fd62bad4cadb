// The primitives under Domain.
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/prims/spawn.h"
#include "runtime/prims/sync.h"
#include <caml/fail.h>
#include <caml/signals.h>
#include <sched.h>

enum { WORK_ENDED = 2 }; // the latch, after the two functions of a THREAD_WORK

// Whoever joins the domain goes on only when the world does, and so finds its index free. By then
// this thread has let go of the domain, which may be started again at once.
static void *domain_main(void *own) {
    Thread *thread = own;
    spawn_run_work(thread);
    spawn_announce_end(thread);
    thread_outlive_others();
    world_stop();
    collector_remove_domain(thread->domain);
    latch_open(thread->values[THREAD_LATCH]);
    thread_delist(thread);
    thread_release();
    collector_resume();
    spawn_forget_self(thread);
    return NULL;
}

// Needs the world stopped. Returns the new domain, or NULL. `work` is a root.
static Domain *start_domain(Thread *thread, const value *work) {
    Domain *domain = domain_find_unused();
    if (!domain || !(domain->stacks || cria_engine->prepare_domain(domain)) ||
        !collector_add_domain(domain))
        return NULL;
    thread->domain = domain;
    thread->values[THREAD_WORK] = *work;
    thread->values[THREAD_LATCH] = Field(*work, WORK_ENDED);
    thread_enlist(thread);
    if (spawn_system_thread(thread, domain_main) == 0)
        return domain;
    thread_delist(thread);
    collector_remove_domain(domain);
    return NULL;
}

value cria_domain_spawn(value work) {
    CAMLparam1(work);
    Thread *thread = spawn_new_thread();
    if (!thread)
        caml_raise_out_of_memory();
    thread_share_lock();
    world_become_parallel();
    world_stop();
    const Domain *domain = start_domain(thread, &work);
    intnat id = domain ? domain->id : 0;
    collector_resume();
    if (!domain) {
        spawn_free_thread(thread);
        caml_failwith("failed to allocate domain");
    }
    CAMLreturn(Val_long(id));
}

value caml_ml_domain_id(value unit CAMLunused) {
    return Val_long(domain_self()->id);
}

value caml_ml_domain_index(value unit CAMLunused) {
    return Val_long(domain_self()->index);
}

// The domain that is being waited for may need this very processor.
value caml_ml_domain_cpu_relax(value unit CAMLunused) {
    enum { SPINS_PER_YIELD = 1024 };
    static _Thread_local unsigned spins;
    if (++spins % SPINS_PER_YIELD == 0)
        sched_yield();
    world_relax();
    if (actions_have_interrupted())
        caml_process_pending_actions();
    return Val_unit;
}

value caml_recommended_domain_count(value unit CAMLunused) {
    return Val_long(MIN(world_count_processors(), cria_process.settings.most_domains));
}

value caml_domain_dls_get(value unit CAMLunused) {
    return domain_self()->values[DOMAIN_STORE];
}

value caml_domain_dls_set(value store) {
    domain_self()->values[DOMAIN_STORE] = store;
    return Val_unit;
}
