// Runs a job on a copy-on-write snapshot of the process, while the program goes on.
//
// The snapshot is a child that sends no SIGCHLD, that `wait` does not see, and that has none of the
// program's files open. A job must not call malloc or take a lock: it has scratch memory
// (scratch.h), and leaves its result in memory that it shares with the program.
//
// These functions need the runtime lock, with every thread at a safe point.
#pragma once
#include "common/base/macros.h"
#include <sys/types.h>

typedef enum {
    SNAPSHOT_NONE,
    SNAPSHOT_RUNNING,
    SNAPSHOT_DONE,
    SNAPSHOT_GAVE_UP, // for want of memory
} SnapshotState;

typedef struct SnapshotResult SnapshotResult;

// A zeroed one is SNAPSHOT_NONE.
typedef struct {
    SnapshotState state;
    pid_t child;
    SnapshotResult *result;
} Snapshot;

typedef struct {
    void (*run)(void);
    size_t result_room;     // the most that it may emit
    uint64_t scratch_bytes; // about what it needs
    bool in_place;          // run it at once, in this process
} SnapshotJob;

// Where the system allows no such child, the job runs in place. The service thread is woken when a
// child has finished.
void snapshot_start(Snapshot *snapshot, const SnapshotJob *job);

// These three need no lock.

// Whether a child is at work. One at a time is enough for any machine.
bool snapshot_is_busy(void);
bool snapshot_has_ended(void); // that child, so that snapshot_poll has news

// Kills the child if memory runs short, as it may: each page that the program writes is copied.
void snapshot_watch(void);

// Brings the state up to date.
SnapshotState snapshot_poll(Snapshot *snapshot);
void snapshot_wait(Snapshot *snapshot);

// Of one that is done.
const void *snapshot_result(const Snapshot *snapshot, size_t *length);

// Stops the child if need be, and frees the result.
void snapshot_end(Snapshot *snapshot);

// The same in a forked child, to which the snapshot does not belong.
void snapshot_abandon(Snapshot *snapshot);

// From now on every job runs in place.
void snapshot_forbid(void);

// For a job: zeroed room for the next bytes of its result. The first is aligned for any number.
void *snapshot_emit(size_t bytes);
