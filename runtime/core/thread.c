#include "runtime/core/thread.h"
#include "runtime/core/actions.h"
#include "runtime/core/engine.h"
#include "runtime/core/signals.h"
#include <caml/fail.h>
#include <caml/signals.h>
#include <errno.h>
#include <time.h>

enum { TURN_NANOSECONDS = 10 * 1000 * 1000, NANOSECONDS = 1000 * 1000 * 1000 };

const Engine *cria_engine;
Thread *thread_list;
void (*thread_switch_hook)(void);

static _Thread_local Thread *self;

static bool is_shared;

void thread_init(Thread *thread) {
    *thread = (Thread){.domain = domain_self(), .turn = PTHREAD_COND_INITIALIZER};
    caml_units(thread->values, THREAD_VALUE_COUNT);
}

void thread_destroy(Thread *thread) {
    TABLE_FREE(thread->backtrace);
    TABLE_FREE(thread->call_stack);
    TABLE_FREE(thread->listed);
    TABLE_FREE(thread->sampled);
    TABLE_FREE(thread->entries);
    pthread_cond_destroy(&thread->turn);
}

uint32_t thread_take_number(void) {
    static uint32_t taken;
    return __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED);
}

void thread_enlist(Thread *thread) {
    thread->number = thread_take_number();
    world_lock();
    thread->next = thread_list;
    thread_list = thread;
    world_unlock();
    RuntimeLock *lock = &thread->domain->lock;
    pthread_mutex_lock(&lock->mutex);
    lock->thread_count++;
    pthread_mutex_unlock(&lock->mutex);
}

void thread_delist(Thread *thread) {
    world_lock();
    Thread **link = &thread_list;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    world_unlock();
    RuntimeLock *lock = &thread->domain->lock;
    pthread_mutex_lock(&lock->mutex);
    lock->thread_count--;
    pthread_cond_signal(&lock->thread_ended);
    pthread_mutex_unlock(&lock->mutex);
}

void thread_outlive_others(void) {
    RuntimeLock *lock = &domain_self()->lock;
    caml_enter_blocking_section_no_pending();
    pthread_mutex_lock(&lock->mutex);
    while (lock->thread_count > 1)
        pthread_cond_wait(&lock->thread_ended, &lock->mutex);
    pthread_mutex_unlock(&lock->mutex);
    caml_leave_blocking_section();
}

Thread *thread_self(void) {
    return self;
}

void thread_forget_self(void) {
    self = NULL;
    this_mutator = &first_domain.mutator;
}

bool thread_has_lock(void) {
    return self && RACY_LOAD(self->domain->lock.holder) == self;
}

void thread_park(void) {
    Thread *thread = self;
    CAMLassert(thread == this_mutator->thread);
    thread->handler = this_mutator->handler;
    thread->last_note = this_mutator->last_note;
    thread->c_stack = this_mutator->c_stack;
    thread->stack_floor = this_mutator->stack_floor;
    thread->exit_stack = this_mutator->exit_stack;
    thread->saved_registers = this_mutator->saved_registers;
    thread->local_roots = caml_local_roots;
}

static void resume(Thread *thread) {
    this_mutator->thread = thread;
    this_mutator->handler = thread->handler;
    this_mutator->last_note = thread->last_note;
    this_mutator->c_stack = thread->c_stack;
    this_mutator->stack_floor = thread->stack_floor;
    this_mutator->exit_stack = thread->exit_stack;
    this_mutator->saved_registers = thread->saved_registers;
    if (thread_switch_hook)
        thread_switch_hook();
    signals_recheck();
    actions_refresh_limits();
}

void thread_become_first(Thread *thread) {
    self = first_domain.lock.holder = thread;
    thread_open_signal_stack(thread);
    thread_enlist(thread);
    resume(thread);
}

// Only the thread that forked lives on.
static void forget_others(void) {
    RuntimeLock *lock = &domain_self()->lock;
    pthread_mutex_init(&lock->mutex, NULL);
    lock->first_waiter = lock->last_waiter = NULL;
    if (lock->holder != self)
        lock->holder = NULL;
    thread_list = self;
    if (self)
        self->next = NULL;
}

static value yield_action(void) {
    thread_yield();
    return Val_unit;
}

void thread_share_lock(void) {
    if (is_shared)
        return;
    is_shared = true;
    actions_set_handler(ACTION_YIELD, yield_action);
    pthread_atfork(NULL, NULL, forget_others);
}

bool thread_lock_is_shared(void) {
    return is_shared;
}

static void join_queue(RuntimeLock *lock, Thread *thread, bool urgent) {
    thread->next_waiter = urgent ? lock->first_waiter : NULL;
    if (urgent || !lock->first_waiter)
        lock->first_waiter = thread;
    else
        lock->last_waiter->next_waiter = thread;
    if (!thread->next_waiter)
        lock->last_waiter = thread;
}

// The first in the queue times the holder's turn, so no thread is needed for ticks.
static void wait_for_turn(RuntimeLock *lock, Thread *thread) {
    while (lock->holder != thread) {
        if (lock->first_waiter != thread) {
            pthread_cond_wait(&thread->turn, &lock->mutex);
            continue;
        }
        struct timespec end;
        clock_gettime(CLOCK_MONOTONIC, &end);
        end.tv_nsec += TURN_NANOSECONDS;
        end.tv_sec += end.tv_nsec / NANOSECONDS;
        end.tv_nsec %= NANOSECONDS;
        int status = pthread_cond_clockwait(&thread->turn, &lock->mutex, CLOCK_MONOTONIC, &end);
        if (status == ETIMEDOUT && lock->first_waiter == thread)
            actions_request(ACTION_YIELD);
    }
}

// Needs the lock's mutex, and lets go of that.
static void take_turn(RuntimeLock *lock, Thread *thread, bool urgent) {
    if (lock->holder) {
        join_queue(lock, thread, urgent);
        if (urgent)
            actions_request(ACTION_YIELD);
        wait_for_turn(lock, thread);
    }
    RACY_STORE(lock->holder, thread);
    pthread_mutex_unlock(&lock->mutex);
    world_enter();
    resume(thread);
}

void thread_acquire(Thread *thread, bool urgent) {
    self = thread;
    this_mutator = &thread->domain->mutator;
    pthread_mutex_lock(&thread->domain->lock.mutex);
    take_turn(&thread->domain->lock, thread, urgent);
}

// Returns with the lock's mutex held.
static void hand_over(RuntimeLock *lock) {
    thread_park();
    this_mutator->thread = NULL;
    world_leave();
    pthread_mutex_lock(&lock->mutex);
    actions_cancel(ACTION_YIELD);
    RACY_STORE(lock->holder, lock->first_waiter);
    if (lock->holder) {
        lock->first_waiter = lock->holder->next_waiter;
        pthread_cond_signal(&lock->holder->turn);
        if (lock->first_waiter)
            pthread_cond_signal(&lock->first_waiter->turn);
    }
}

void thread_release(void) {
    RuntimeLock *lock = &domain_self()->lock;
    hand_over(lock);
    pthread_mutex_unlock(&lock->mutex);
}

// It is in the queue before the next thread runs, and so keeps its turn if the system delays it.
void thread_yield(void) {
    if (!is_shared)
        return;
    RuntimeLock *lock = &domain_self()->lock;
    hand_over(lock);
    take_turn(lock, self, false);
}

void caml_enter_blocking_section_no_pending(void) {
    if (is_shared)
        thread_release();
}

void caml_enter_blocking_section(void) {
    caml_raise_if_exception(actions_run_some(1U << ACTION_SERVICE | 1U << ACTION_SIGNALS));
    caml_enter_blocking_section_no_pending();
}

void caml_leave_blocking_section(void) {
    int saved_errno = errno;
    if (is_shared)
        thread_acquire(self, false);
    else
        signals_recheck();
    errno = saved_errno;
}
