#include "runtime/memprof/host/headroom.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/host/own_files.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

// Cached files count as used, but the kernel drops those that are inactive before it kills.
static uint64_t room_in_group(const char *folder) {
    uint64_t limit = read_number(folder, "memory.max", "");
    if (limit == UINT64_MAX)
        return limit;
    uint64_t used = read_number(folder, "memory.current", "");
    uint64_t cached = read_number(folder, "memory.stat", "\ninactive_file ");
    if (cached <= used)
        used -= cached;
    return limit - MIN(used, limit);
}

static uint64_t room_in_groups(void) {
    static const char top[] = "/sys/fs/cgroup", label[] = "0::";
    char text[TEXT_ROOM], folder[sizeof top + TEXT_ROOM];
    const char *line =
        descriptor_read_file("/proc/self/cgroup", text, sizeof text) ? strstr(text, label) : NULL;
    if (!line)
        return UINT64_MAX;
    line += strlen(label);
    snprintf(folder, sizeof folder, "%s%.*s", top, (int)strcspn(line, "\n"), line);
    uint64_t room = UINT64_MAX;
    for (; strlen(folder) >= strlen(top); *strrchr(folder, '/') = '\0') {
        uint64_t here = room_in_group(folder);
        room = MIN(room, here);
    }
    return room;
}

static void measure(void *result) {
    uint64_t kilobytes = read_number("/proc", "meminfo", "MemAvailable:");
    uint64_t allowed = room_in_groups();
    *(uint64_t *)result = kilobytes == UINT64_MAX ? allowed : MIN(kilobytes << 10, allowed);
}

uint64_t headroom_bytes(void) {
    uint64_t bytes;
    keeper_run(measure, &bytes);
    return bytes;
}
