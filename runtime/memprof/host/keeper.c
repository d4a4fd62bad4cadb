#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/host/own_threads.h"
#include "runtime/memprof/host/parcel.h"
#include <caml/misc.h>
#include <errno.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef enum { KEEPER_UNTRIED, KEEPER_RUNNING, KEEPER_REFUSED } KeeperState;

static struct {
    pthread_mutex_t mutex; // held by the one caller whose task is under way
    KeeperState state;
    pthread_t thread;
    sem_t given, done;
    void (*task)(void *argument); // NULL ends the thread
    void *argument;
    int error;
    bool is_at_work; // `done` has yet to be taken
    bool has_own_table;
    int parcel; // while it has stepped aside; otherwise -1
} keeper = {.mutex = PTHREAD_MUTEX_INITIALIZER, .parcel = -1};

static _Thread_local bool is_in_task;

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}

static void *keep(void *unused CAMLunused) {
    prctl(PR_SET_NAME, "cria-keeper");
    // Where this is refused the table stays shared, and own_files.h checks each descriptor.
    keeper.has_own_table =
        close_range((unsigned)(keeper.parcel + 1), ~0U, CLOSE_RANGE_UNSHARE) == 0;
    if (keeper.has_own_table && keeper.parcel > 0)
        close_range(0, (unsigned)keeper.parcel - 1, 0);
    is_in_task = true;
    for (await(&keeper.given); keeper.task; await(&keeper.given)) {
        keeper.task(keeper.argument);
        keeper.error = errno;
        sem_post(&keeper.done);
    }
    return NULL;
}

static void start(void) {
    sem_init(&keeper.given, 0, 0);
    sem_init(&keeper.done, 0, 0);
    keeper.state = own_thread_start(&keeper.thread, keep) == 0 ? KEEPER_RUNNING : KEEPER_REFUSED;
}

static void await_task(void) {
    if (keeper.is_at_work)
        await(&keeper.done);
    keeper.is_at_work = false;
}

static void hand_over(void (*task)(void *argument), void *argument, bool waits) {
    if (is_in_task || keeper.state == KEEPER_REFUSED) {
        task(argument);
        return;
    }
    pthread_mutex_lock(&keeper.mutex);
    if (keeper.state == KEEPER_UNTRIED)
        start();
    if (keeper.state == KEEPER_REFUSED) {
        pthread_mutex_unlock(&keeper.mutex);
        task(argument);
        return;
    }
    await_task();
    keeper.task = task;
    keeper.argument = argument;
    keeper.is_at_work = true;
    sem_post(&keeper.given);
    if (waits) {
        await_task();
        errno = keeper.error;
    }
    pthread_mutex_unlock(&keeper.mutex);
}

void keeper_run(void (*task)(void *argument), void *argument) {
    hand_over(task, argument, true);
}

void keeper_post(void (*task)(void *argument), void *argument) {
    hand_over(task, argument, false);
}

void keeper_settle(void) {
    pthread_mutex_lock(&keeper.mutex);
    await_task();
    pthread_mutex_unlock(&keeper.mutex);
}

bool keeper_step_aside(void) {
    if (keeper.state != KEEPER_RUNNING)
        return true;
    keeper_settle();
    if (keeper.has_own_table && (keeper.parcel = parcel_pack()) < 0)
        return false;
    keeper.task = NULL;
    sem_post(&keeper.given);
    pthread_join(keeper.thread, NULL);
    keeper.state = KEEPER_UNTRIED;
    return true;
}

static void unpack(void *parcel) {
    parcel_unpack(parcel);
    if (is_in_task && keeper.has_own_table)
        close(*(int *)parcel);
}

void keeper_come_back(void) {
    if (keeper.parcel < 0)
        return;
    keeper_run(unpack, &keeper.parcel);
    close(keeper.parcel);
    keeper.parcel = -1;
}

void keeper_forget(void) {
    keeper.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    keeper.is_at_work = false;
    keeper.state = KEEPER_UNTRIED;
}
