#include "runtime/memprof/host/snapshot.h"
#include "common/trace/control.h"
#include "runtime/core/thread.h"
#include "runtime/core/world.h"
#include "runtime/memprof/host/headroom.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/host/own_threads.h"
#include "runtime/memprof/host/scratch.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRIFLING_BYTES = 8 << 20, // not worth the reading of a few files
    WAIT_NANOSECONDS = 1000 * 1000,
    WAITS_PER_WATCH = 32,
};

struct SnapshotResult {
    _Atomic SnapshotState state; // as the job left it
    size_t room, length;
    _Alignas(uint64_t) char bytes[];
};

static SnapshotResult *emitting;
static atomic_bool is_forbidden;

// The child at work, or 0. It is not reaped while the mutex is held, so its id is still its own.
static _Atomic pid_t busy_child;
static pthread_mutex_t reaping = PTHREAD_MUTEX_INITIALIZER;

void *snapshot_emit(size_t bytes) {
    if (bytes > emitting->room - emitting->length)
        scratch_give_up();
    emitting->length += bytes;
    return emitting->bytes + emitting->length - bytes;
}

static void run(const SnapshotJob *job) {
    emitting->state = scratch_run(job->run) ? SNAPSHOT_DONE : SNAPSHOT_GAVE_UP;
}

// If the kernel must kill for memory, let it take the snapshot.
static void volunteer_to_be_killed(void) {
    static const char most[] = "1000";
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0 && write(file, most, sizeof most - 1) >= 0)
        close(file);
}

typedef struct {
    const SnapshotJob *job;
    Mutator *mutator; // of the thread that asks
    pid_t child;
} Cloning;

static _Noreturn void be_snapshot(const Cloning *cloning, pid_t program) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "cria-snapshot");
    close_range(0, ~0U, 0);
    volunteer_to_be_killed();
    this_mutator = cloning->mutator;
    world_become_copy();
    if (getppid() == program)
        run(cloning->job);
    if (service_thread_id != 0)
        tgkill(program, service_thread_id, CONTROL_SIGNAL);
    _exit(0);
}

// Unlike fork, this runs no handler of the program's, and names no signal for the child's end. It
// is the keeper's task, so that the child never has the program's files, blocks every signal, and
// outlives any thread of the program's but the last.
static void clone_quietly(void *argument) {
    Cloning *cloning = argument;
    pid_t program = getpid();
    cloning->child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (cloning->child == 0)
        be_snapshot(cloning, program);
}

// The program is about to write all over the free part of its minor heap, of which a snapshot needs
// no copy. Only whole huge pages are left out, so that none is split.
static void advise_on_free_young(int advice) {
    EACH_DOMAIN (domain) {
        uintptr_t start = (uintptr_t)domain->minor.floor;
        uintptr_t end = (uintptr_t)domain->mutator.young_pointer;
        start += -start % HUGE_PAGE_BYTES;
        end -= end % HUGE_PAGE_BYTES;
        if (start < end)
            madvise((void *)start, end - start, advice);
    }
}

static SnapshotResult *map_result(const SnapshotJob *job) {
    int sharing = job->in_place ? MAP_PRIVATE : MAP_SHARED;
    SnapshotResult *result = mmap(NULL, sizeof *result + job->result_room, PROT_READ | PROT_WRITE,
                                  sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (result == MAP_FAILED)
        return NULL;
    result->state = SNAPSHOT_RUNNING;
    result->room = job->result_room;
    return result;
}

void snapshot_start(Snapshot *snapshot, const SnapshotJob *job) {
    *snapshot = (Snapshot){SNAPSHOT_GAVE_UP};
    if (job->scratch_bytes > TRIFLING_BYTES &&
        headroom_bytes() < job->scratch_bytes + HEADROOM_SPARE_BYTES)
        return;
    thread_park();
    snapshot->result = emitting = map_result(job);
    if (!snapshot->result)
        return;
    if (!job->in_place && !is_forbidden) {
        Cloning cloning = {job, this_mutator};
        advise_on_free_young(MADV_WIPEONFORK);
        keeper_run(clone_quietly, &cloning);
        bool lacks_memory = cloning.child < 0 && errno == ENOMEM;
        advise_on_free_young(MADV_KEEPONFORK);
        pid_t child = cloning.child;
        if (child > 0) {
            *snapshot = (Snapshot){SNAPSHOT_RUNNING, child, snapshot->result};
            busy_child = child;
        }
        if (child > 0 || lacks_memory)
            return;
    }
    run(job);
    snapshot->state = snapshot->result->state;
}

bool snapshot_is_busy(void) {
    return busy_child != 0;
}

void snapshot_watch(void) {
    if (busy_child == 0 || headroom_bytes() >= HEADROOM_SPARE_BYTES)
        return;
    pthread_mutex_lock(&reaping);
    if (busy_child != 0)
        kill(busy_child, SIGKILL);
    pthread_mutex_unlock(&reaping);
}

// A stub that waits for every kind of child may have taken it already.
static bool reap(Snapshot *snapshot, int options) {
    pthread_mutex_lock(&reaping);
    bool is_gone = TEMP_FAILURE_RETRY(waitpid(snapshot->child, NULL, (int)__WCLONE | options)) != 0;
    if (is_gone) {
        bool is_done = snapshot->result->state == SNAPSHOT_DONE;
        snapshot->state = is_done ? SNAPSHOT_DONE : SNAPSHOT_GAVE_UP;
        busy_child = 0;
    }
    pthread_mutex_unlock(&reaping);
    return is_gone;
}

bool snapshot_has_ended(void) {
    siginfo_t info = {0};
    int options = WEXITED | WNOHANG | WNOWAIT | (int)__WCLONE;
    return waitid(P_PID, (id_t)busy_child, &info, options) != 0 || info.si_pid != 0;
}

// A child takes a while to free its memory, and nobody should wait for that under the lock.
SnapshotState snapshot_poll(Snapshot *snapshot) {
    if (snapshot->state == SNAPSHOT_RUNNING)
        reap(snapshot, WNOHANG);
    return snapshot->state;
}

void snapshot_wait(Snapshot *snapshot) {
    for (unsigned waits = 1; snapshot_poll(snapshot) == SNAPSHOT_RUNNING; waits++) {
        if (waits % WAITS_PER_WATCH == 0)
            snapshot_watch();
        nanosleep(&(struct timespec){.tv_nsec = WAIT_NANOSECONDS}, NULL);
    }
}

const void *snapshot_result(const Snapshot *snapshot, size_t *length) {
    *length = snapshot->result->length;
    return snapshot->result->bytes;
}

static void forget(Snapshot *snapshot) {
    if (snapshot->result)
        munmap(snapshot->result, sizeof *snapshot->result + snapshot->result->room);
    *snapshot = (Snapshot){SNAPSHOT_NONE};
}

void snapshot_end(Snapshot *snapshot) {
    if (snapshot->state == SNAPSHOT_RUNNING && !reap(snapshot, WNOHANG)) {
        kill(snapshot->child, SIGKILL);
        reap(snapshot, 0);
    }
    forget(snapshot);
}

void snapshot_abandon(Snapshot *snapshot) {
    reaping = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    busy_child = 0;
    forget(snapshot);
}

void snapshot_forbid(void) {
    is_forbidden = true;
}
