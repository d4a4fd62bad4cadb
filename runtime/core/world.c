// A domain that starts to run sets its status and then looks for a leader, and a leader sets itself
// and then looks at the statuses. So one of the two always sees the other.
//
// A pause is often shorter than a sleep and a wake-up, so a domain that waits first spins. That is
// a waste if the one that it waits for has no processor. So once a leader has had to sleep, the
// machine counts as crowded for some stops: spins are short, and paused domains are left to wake
// when they can.
#include "runtime/core/world.h"
#include "runtime/core/actions.h"
#include "runtime/core/thread.h"
#include <errno.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

enum {
    SPINS = 8000,
    CROWDED_SPINS = 200,
    CROWDED_STOPS = 16,
    NANOSECONDS = 1000 * 1000 * 1000,
    LONGEST_SLEEP = NANOSECONDS / 100,
};

bool world_is_parallel;
static unsigned processor_count;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Thread_local unsigned lock_depth, stop_depth;

// Waiting domains read this all the time, so it shares no line of the cache.
static struct {
    _Alignas(64) Domain *_Atomic leader;
    Domain *_Atomic awaited; // the one that the leader is waiting to see stopped
    atomic_uint paused_count, jobs_left, crowded_stops_left;
} stop;

void world_take_lock(void) {
    if (lock_depth++ == 0)
        pthread_mutex_lock(&lock);
}

void world_give_lock(void) {
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

unsigned world_count_processors(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
    return (unsigned)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

// Waiting

typedef bool Condition(Domain *subject);

static void wake(Domain *domain) {
    if (domain && domain->is_asleep && atomic_exchange(&domain->is_asleep, false))
        sem_post(&domain->bell);
}

static void wake_all(void) {
    for (Domain *domain = &first_domain; domain; domain = domain->next)
        wake(domain);
}

static void sleep_unless(Condition *holds, Domain *subject) {
    Domain *self = thread_self()->domain;
    int saved_errno = errno;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_sec += (end.tv_nsec + LONGEST_SLEEP) / NANOSECONDS;
    end.tv_nsec = (end.tv_nsec + LONGEST_SLEEP) % NANOSECONDS;
    self->is_asleep = true;
    if (!holds(subject))
        sem_clockwait(&self->bell, CLOCK_MONOTONIC, &end);
    self->is_asleep = false;
    errno = saved_errno;
}

unsigned world_patience(void) {
    return stop.crowded_stops_left > 0 ? CROWDED_SPINS : SPINS;
}

// Says whether it had to sleep.
static bool wait_until(Condition *holds, Domain *subject) {
    for (unsigned spins = world_patience(); spins > 0; spins--) {
        if (holds(subject))
            return false;
        world_relax();
    }
    while (!holds(subject))
        sleep_unless(holds, subject);
    return true;
}

// Jobs

static void call_as(Domain *domain, void (*function)(void)) {
    Mutator *own = this_mutator;
    this_mutator = &domain->mutator;
    function();
    this_mutator = own;
}

static void take_job_of(Domain *domain) {
    void (*job)(void) = domain->job ? atomic_exchange(&domain->job, NULL) : NULL;
    if (!job)
        return;
    call_as(domain, job);
    if (--stop.jobs_left == 0)
        wake(stop.leader);
}

// Its own comes first, since that works on what is in this processor's cache.
static void take_jobs(void) {
    take_job_of(domain_self());
    for (Domain *domain = &first_domain; domain; domain = domain->next)
        take_job_of(domain);
}

// The domains that are stopped

static bool has_job_or_is_free(Domain *domain) {
    return domain->job || !stop.leader;
}

static void become_stopped(Domain *self, DomainStatus status) {
    self->status = status;
    if (stop.awaited == self)
        wake(stop.leader);
}

static void help_until_resumed(void) {
    Domain *self = domain_self();
    CAMLassert(lock_depth == 0);
    stop.paused_count++;
    while (stop.leader) {
        become_stopped(self, DOMAIN_PAUSED);
        for (; stop.leader; wait_until(has_job_or_is_free, self))
            take_jobs();
        self->status = DOMAIN_RUNNING;
    }
    if (--stop.paused_count == 0)
        wake_all();
}

static value pause_action(void) {
    if (stop.leader && stop_depth == 0) {
        thread_park();
        help_until_resumed();
    }
    return Val_unit;
}

void world_become_parallel(void) {
    if (world_is_parallel)
        return;
    processor_count = world_count_processors();
    sem_init(&first_domain.bell, 0, 0);
    actions_set_handler(ACTION_PAUSE, pause_action);
    RACY_STORE(world_is_parallel, true);
}

// ThreadSanitizer does not know that the other threads are gone.
__attribute__((no_sanitize("thread"))) void world_become_copy(void) {
    world_is_parallel = false;
}

void world_enter(void) {
    if (!world_is_parallel)
        return;
    domain_self()->status = DOMAIN_RUNNING;
    if (stop.leader && stop_depth == 0)
        help_until_resumed();
}

void world_leave(void) {
    if (world_is_parallel)
        become_stopped(domain_self(), DOMAIN_BLOCKED);
}

// The leader

static bool is_settled(Domain *unused CAMLunused) {
    return stop.leader || stop.paused_count == 0;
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

// Says whether it had to sleep.
static bool stop_others(const Domain *self) {
    bool has_slept = false;
    EACH_DOMAIN (domain) {
        if (domain != self && domain->status == DOMAIN_RUNNING) {
            actions_request_in(domain, ACTION_PAUSE);
            wake(domain); // It may be waiting to lead.
        }
    }
    EACH_DOMAIN (domain) {
        if (domain != self) {
            stop.awaited = domain;
            has_slept |= wait_until(has_stopped, domain);
        }
    }
    stop.awaited = NULL;
    return has_slept;
}

bool world_try_stop(void) {
    if (stop_depth > 0 || !world_is_parallel) {
        stop_depth++;
        return true;
    }
    CAMLassert(lock_depth == 0 && thread_has_lock());
    Domain *self = domain_self(), *none = NULL;
    thread_park();
    // Those that the last leader paused get going first, so that none is starved.
    bool has_slept = stop.crowded_stops_left == 0 && wait_until(is_settled, NULL);
    if (!atomic_compare_exchange_strong(&stop.leader, &none, self)) {
        help_until_resumed();
        return false;
    }
    stop_depth = 1;
    has_slept |= stop_others(self);
    if (stop.crowded_stops_left > 0)
        stop.crowded_stops_left--;
    else if (has_slept)
        stop.crowded_stops_left = CROWDED_STOPS;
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
    stop.leader = NULL;
    wake_all();
}

bool world_is_stopped(void) {
    return stop_depth > 0 || !world_is_parallel;
}

void world_as(Domain *domain, void (*function)(void)) {
    CAMLassert(world_is_stopped());
    call_as(domain, function);
}

void world_as_each(void (*function)(void)) {
    EACH_DOMAIN (domain)
        world_as(domain, function);
}

unsigned world_count_helpers(void) {
    return domain_count > 1 ? MIN(stop.paused_count, processor_count - 1) : 0;
}

static void wake_helpers(void) {
    int wanted = (int)world_count_helpers();
    EACH_DOMAIN (domain)
        wanted -= domain->status == DOMAIN_PAUSED && !domain->is_asleep;
    EACH_DOMAIN (domain)
        if (domain->status == DOMAIN_PAUSED && domain->is_asleep && wanted-- > 0)
            wake(domain);
}

static bool are_jobs_done(Domain *unused CAMLunused) {
    return stop.jobs_left == 0;
}

void world_share(void (*function)(void)) {
    CAMLassert(world_is_stopped() && domain_self()->is_live);
    stop.jobs_left = domain_count - 1;
    EACH_DOMAIN (domain)
        if (domain != domain_self())
            domain->job = function;
    wake_helpers();
    function();
    take_jobs();
    wait_until(are_jobs_done, NULL);
}
