#include "runtime/memprof/host/headroom.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/host/own_files.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { TEXT_ROOM = 4096 };

// The number after `label` in a file, or UINT64_MAX.
static uint64_t read_number(const char *folder, const char *name, const char *label) {
    char path[PATH_MAX], text[TEXT_ROOM], *end;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path ||
        !descriptor_read_file(path, text, sizeof text))
        return UINT64_MAX;
    const char *start = strstr(text, label);
    if (!start)
        return UINT64_MAX;
    start += strlen(label);
    uint64_t number = strtoull(start, &end, 10);
    return end > start ? number : UINT64_MAX;
}

// The names that one version of control groups has.
typedef struct {
    const char *label; // in /proc/self/cgroup
    const char *top, *limit, *usage, *inactive;
} GroupFiles;

static const GroupFiles versions[] = {
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "\ntotal_inactive_file "},
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "\ninactive_file "},
};

// Cached files count as used, but the kernel drops those that are inactive before it kills.
static uint64_t room_in_group(const GroupFiles *files, const char *folder) {
    uint64_t limit = read_number(folder, files->limit, "");
    if (limit > INT64_MAX / 2)
        return UINT64_MAX;
    uint64_t used = read_number(folder, files->usage, "");
    uint64_t cached = read_number(folder, "memory.stat", files->inactive);
    if (cached <= used)
        used -= cached;
    return limit - MIN(used, limit);
}

static uint64_t room_in_groups(const GroupFiles *files, const char *memberships) {
    const char *line = strstr(memberships, files->label);
    if (!line)
        return UINT64_MAX;
    line += strlen(files->label);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%.*s", files->top, (int)strcspn(line, "\n"), line);
    uint64_t room = UINT64_MAX;
    for (; strlen(folder) >= strlen(files->top); *strrchr(folder, '/') = '\0') {
        uint64_t here = room_in_group(files, folder);
        room = MIN(room, here);
    }
    return room;
}

static void measure(void *result) {
    uint64_t kilobytes = read_number("/proc", "meminfo", "MemAvailable:");
    uint64_t room = kilobytes == UINT64_MAX ? kilobytes : kilobytes << 10;
    char memberships[TEXT_ROOM] = "";
    descriptor_read_file("/proc/self/cgroup", memberships, sizeof memberships);
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        uint64_t allowed = room_in_groups(&versions[i], memberships);
        room = MIN(room, allowed);
    }
    *(uint64_t *)result = room;
}

uint64_t headroom_bytes(void) {
    uint64_t bytes;
    keeper_run(measure, &bytes);
    return bytes;
}

bool headroom_allows(uint64_t bytes) {
    bytes += HEADROOM_SPARE_BYTES;
    if (bytes > SIZE_MAX || bytes > headroom_bytes())
        return false;
    void *trial = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, (size_t)bytes) == 0;
}
