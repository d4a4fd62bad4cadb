// A domain that starts to run sets its status and then looks for a leader, and a leader sets itself
// and then looks at the statuses. So one of the two always sees the other.
#include "runtime/core/world.h"
#include "runtime/core/actions.h"
#include "runtime/core/thread.h"
#include <time.h>

enum {
    // A pause is often shorter than a sleep and a wake-up, so a domain first spins. It does not
    // yield: on a busy machine that gives away a whole turn of the scheduler.
    SPINS = 2000,
    NANOSECONDS = 1000 * 1000 * 1000,
    PATIENCE = NANOSECONDS / 100,
};

bool world_is_parallel;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Thread_local unsigned lock_depth, stop_depth;

static Domain *_Atomic leader;
static atomic_uint paused_count;

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    atomic_uint count;
} sleepers = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

void world_take_lock(void) {
    if (lock_depth++ == 0)
        pthread_mutex_lock(&lock);
}

void world_give_lock(void) {
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

// Waiting

typedef bool Condition(Domain *domain);

static void announce_change(void) {
    if (sleepers.count == 0)
        return;
    pthread_mutex_lock(&sleepers.mutex);
    pthread_cond_broadcast(&sleepers.changed);
    pthread_mutex_unlock(&sleepers.mutex);
}

static void sleep_unless(Condition *holds, Domain *domain) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_sec += (end.tv_nsec + PATIENCE) / NANOSECONDS;
    end.tv_nsec = (end.tv_nsec + PATIENCE) % NANOSECONDS;
    pthread_mutex_lock(&sleepers.mutex);
    sleepers.count++;
    if (!holds(domain))
        pthread_cond_clockwait(&sleepers.changed, &sleepers.mutex, CLOCK_MONOTONIC, &end);
    sleepers.count--;
    pthread_mutex_unlock(&sleepers.mutex);
}

static void wait_until(Condition *holds, Domain *domain) {
    for (unsigned spins = 0; spins < SPINS && !holds(domain); spins++)
        world_relax();
    while (!holds(domain))
        sleep_unless(holds, domain);
}

// The domains that are stopped

static bool has_job_or_is_free(Domain *domain) {
    return domain->job || !leader;
}

static void do_jobs(Domain *self) {
    for (;;) {
        wait_until(has_job_or_is_free, self);
        void (*job)(void) = self->job;
        if (!job)
            return;
        job();
        self->job = NULL;
        announce_change();
    }
}

static void help_until_resumed(void) {
    Domain *self = domain_self();
    CAMLassert(lock_depth == 0);
    paused_count++;
    while (leader) {
        self->status = DOMAIN_PAUSED;
        announce_change();
        do_jobs(self);
        self->status = DOMAIN_RUNNING;
    }
    if (--paused_count == 0)
        announce_change();
}

static value pause_action(void) {
    if (leader && stop_depth == 0) {
        thread_park();
        help_until_resumed();
    }
    return Val_unit;
}

void world_become_parallel(void) {
    if (world_is_parallel)
        return;
    actions_set_handler(ACTION_PAUSE, pause_action);
    RACY_STORE(world_is_parallel, true);
}

void world_enter(void) {
    if (!world_is_parallel)
        return;
    domain_self()->status = DOMAIN_RUNNING;
    if (leader && stop_depth == 0)
        help_until_resumed();
}

void world_leave(void) {
    if (!world_is_parallel)
        return;
    domain_self()->status = DOMAIN_BLOCKED;
    if (leader)
        announce_change();
}

// The leader

// Those that the last leader paused get going first, so that none is starved.
static bool is_settled(Domain *unused CAMLunused) {
    return leader || paused_count == 0;
}

// A switch of fibers may hide a request from stack checks, so one that has been dropped, or is slow
// to be answered, is made again.
static bool has_stopped(Domain *domain) {
    if (domain->status != DOMAIN_RUNNING)
        return true;
    if (RACY_LOAD(domain->mutator.stack_limit) != UINTPTR_MAX)
        actions_request_in(domain, ACTION_PAUSE);
    return false;
}

bool world_try_stop(void) {
    if (stop_depth > 0 || !world_is_parallel) {
        stop_depth++;
        return true;
    }
    CAMLassert(lock_depth == 0 && thread_has_lock());
    Domain *self = domain_self(), *none = NULL;
    thread_park();
    wait_until(is_settled, NULL);
    if (!atomic_compare_exchange_strong(&leader, &none, self)) {
        help_until_resumed();
        return false;
    }
    announce_change();
    stop_depth = 1;
    EACH_DOMAIN (domain)
        if (domain != self && domain->status == DOMAIN_RUNNING)
            actions_request_in(domain, ACTION_PAUSE);
    EACH_DOMAIN (domain)
        if (domain != self)
            wait_until(has_stopped, domain);
    return true;
}

void world_stop(void) {
    while (!world_try_stop())
        continue;
}

void world_resume(void) {
    CAMLassert(stop_depth > 0);
    if (--stop_depth > 0 || !world_is_parallel)
        return;
    leader = NULL;
    announce_change();
}

bool world_is_stopped(void) {
    return stop_depth > 0 || !world_is_parallel;
}

void world_as(Domain *domain, void (*function)(void)) {
    CAMLassert(world_is_stopped());
    Mutator *own = this_mutator;
    this_mutator = &domain->mutator;
    function();
    this_mutator = own;
}

void world_as_each(void (*function)(void)) {
    EACH_DOMAIN (domain)
        world_as(domain, function);
}

static bool has_no_job(Domain *domain) {
    return !domain->job;
}

// A blocked domain that wakes meanwhile pauses, but its call is still the leader's to make.
void world_share(void (*function)(void)) {
    static TABLE(Domain *) unattended;
    unattended.count = 0;
    EACH_DOMAIN (domain) {
        if (domain->status == DOMAIN_PAUSED)
            domain->job = function;
        else
            TABLE_PUSH(unattended, domain);
    }
    announce_change();
    for (size_t i = 0; i < unattended.count; i++)
        world_as(unattended.items[i], function);
    EACH_DOMAIN (domain)
        wait_until(has_no_job, domain);
}
