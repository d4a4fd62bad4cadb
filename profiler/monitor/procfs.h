// What /proc says of another process. Any of it may be refused, or the process may have gone.
#pragma once
#include "common/base/vec.h"

#include <sys/types.h>

typedef struct {
    uint64_t anonymous, shared, files; // resident bytes
    uint64_t most_resident;
    unsigned threads;
    pid_t thread; // one through which its memory can be seen
} ProcessStatus;

// False if it has ended, even if nobody has waited for it.
bool procfs_status(pid_t pid, ProcessStatus *status);

static inline uint64_t status_resident(const ProcessStatus *status) {
    return status->anonymous + status->shared + status->files;
}

typedef VEC(pid_t) ThreadIds;

ThreadIds procfs_threads(Arena *arena, pid_t pid);
ThreadIds procfs_processes(Arena *arena);

// The id that a process or a thread knows itself by, which is another in a namespace of its own.
pid_t procfs_own_id(pid_t id);

// Its words joined by spaces, or NULL.
const char *procfs_command(Arena *arena, pid_t pid);

// A line of /proc/PID/maps.
typedef struct {
    uintptr_t start, end;
    uint64_t offset;  // in its file
    const char *name; // a path, a kind such as "[heap]", or ""
    bool is_readable, is_writable, is_shared;
    // Bytes, only with sizes. The last are resident in another process too, as after a fork.
    uint64_t resident, anonymous, swapped, shared;
} Region;

typedef VEC(Region) Regions;

// By address. Sizes cost a walk of the page tables.
Regions procfs_regions(Arena *arena, pid_t pid, bool with_sizes);

// The first that ends after the address, or else the end of the list.
Region *regions_from(const Regions *regions, uintptr_t address);
Region *regions_find(const Regions *regions, uintptr_t address); // or NULL

// The first region of the file whose variables a region has, or NULL if it has none.
const Region *region_data_owner(const Regions *regions, const Region *region);

// The first thread's, or one with a guard under it as the C library makes for the others.
bool region_is_stack(const Regions *regions, const Region *region);

// The stack that the C library made for a thread, by the address of its control block; or NULL.
const Region *regions_stack_of(const Regions *regions, uintptr_t thread);

// A descriptor for reading, or -1.
int procfs_open(pid_t pid, const char *name);
