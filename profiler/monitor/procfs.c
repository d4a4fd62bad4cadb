#include "profiler/monitor/procfs.h"

#include "common/base/buffer.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KIB = 1024, LARGEST_GUARD = 1 << 16, LARGEST_THREAD_DATA = 1 << 16 };

int procfs_open(pid_t pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool read_file(Buffer *text, pid_t pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return buffer_add_file(text, path) && text->length > 0;
}

static uint64_t field(const char *text, const char *label, int radix) {
    const char *line = strstr(text, label);
    return line ? strtoull(line + strlen(label), NULL, radix) : 0;
}

static ProcessStatus status_of_thread(pid_t id) {
    Buffer buffer = {0};
    const char *text = read_file(&buffer, id, "status") ? buffer.bytes : "";
    ProcessStatus status = {.thread = id,
                            .anonymous = field(text, "\nRssAnon:", 10) * KIB,
                            .shared = field(text, "\nRssShmem:", 10) * KIB,
                            .files = field(text, "\nRssFile:", 10) * KIB,
                            .most_resident = field(text, "\nVmHWM:", 10) * KIB,
                            .threads = (unsigned)field(text, "\nThreads:", 10)};
    buffer_free(&buffer);
    return status;
}

static ThreadIds list_ids(Arena *arena, const char *folder) {
    ThreadIds ids = {0};
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (*entry->d_name >= '1' && *entry->d_name <= '9')
            VEC_PUSH(arena, &ids, (pid_t)strtol(entry->d_name, NULL, 10));
    if (listing)
        closedir(listing);
    return ids;
}

ThreadIds procfs_threads(Arena *arena, pid_t pid) {
    return list_ids(arena, arena_printf(arena, "/proc/%d/task", (int)pid));
}

ThreadIds procfs_processes(Arena *arena) {
    return list_ids(arena, "/proc");
}

// The line has its id in each namespace, from this one inwards.
pid_t procfs_own_id(pid_t id) {
    Buffer buffer = {0};
    char *at = read_file(&buffer, id, "status") ? strstr(buffer.bytes, "\nNSpid:") : NULL;
    for (at = at ? at + strlen("\nNSpid:") : NULL; at && *at == '\t';)
        id = (pid_t)strtol(at + 1, &at, 10);
    buffer_free(&buffer);
    return id;
}

// A first thread that has left is a zombie without memory, though the others run on.
bool procfs_status(pid_t pid, ProcessStatus *status) {
    *status = status_of_thread(pid);
    if (status->most_resident > 0 || status->threads <= 1)
        return status->most_resident > 0;
    Arena scratch = {0};
    ThreadIds ids = procfs_threads(&scratch, pid);
    for (uint32_t i = 0; i < ids.count && status->most_resident == 0; i++)
        *status = status_of_thread(ids.items[i]);
    arena_free(&scratch);
    return true;
}

const char *procfs_command(Arena *arena, pid_t pid) {
    Buffer text = {0};
    bool found = read_file(&text, pid, "cmdline");
    for (size_t i = 0; i + 1 < text.length; i++)
        text.bytes[i] = text.bytes[i] ? text.bytes[i] : ' ';
    const char *command = buffer_finish(&text, arena);
    return found ? command : NULL;
}

// Regions

// "START-END rwxp OFFSET DEVICE INODE   NAME"
static Region parse_region(char *line) {
    Region region = {.start = strtoul(line, &line, 16)};
    region.end = strtoul(line + 1, &line, 16);
    if (strnlen(line, 5) == 5) {
        region.is_readable = line[1] == 'r';
        region.is_writable = line[2] == 'w';
        region.is_shared = line[4] == 's';
        region.offset = strtoull(line + 5, NULL, 16);
    }
    for (int i = 0; i < 4; i++) {
        line += strspn(line, " ");
        line += strcspn(line, " ");
    }
    region.name = line + strspn(line, " ");
    return region;
}

static void parse_size(const char *line, const char *label, uint64_t *bytes) {
    if (*line == *label && strncmp(line, label, strlen(label)) == 0)
        *bytes += field(line, label, 10) * KIB;
}

Regions procfs_regions(Arena *arena, pid_t pid, bool with_sizes) {
    Regions regions = {0};
    Buffer buffer = {0};
    read_file(&buffer, pid, with_sizes ? "smaps" : "maps");
    char *rest = buffer_finish(&buffer, arena);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        if (*line < 'A' || *line > 'Z') {
            Region region = parse_region(line);
            // The file is read in pieces while the process runs, so a line may overlap the last.
            if (regions.count)
                region.start = MAX(region.start, VEC_LAST(&regions).end);
            region.end = MAX(region.end, region.start);
            VEC_PUSH(arena, &regions, region);
        } else if (regions.count) {
            parse_size(line, "Rss:", &VEC_LAST(&regions).resident);
            parse_size(line, "Anonymous:", &VEC_LAST(&regions).anonymous);
            parse_size(line, "Shared_Clean:", &VEC_LAST(&regions).shared);
            parse_size(line, "Shared_Dirty:", &VEC_LAST(&regions).shared);
            parse_size(line, "Swap:", &VEC_LAST(&regions).swapped);
        }
    }
    return regions;
}

Region *regions_from(const Regions *regions, uintptr_t address) {
    uint32_t low = 0;
    for (uint32_t high = regions->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (regions->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return regions->count ? regions->items + low : NULL;
}

Region *regions_find(const Regions *regions, uintptr_t address) {
    Region *region = regions_from(regions, address);
    return region && region < regions->items + regions->count && region->start <= address ? region
                                                                                          : NULL;
}

static const Region *just_before(const Regions *regions, const Region *region) {
    return region > regions->items && region[-1].end == region->start ? region - 1 : NULL;
}

// Variables that start as zeros lie in an anonymous region, straight after the others.
const Region *region_data_owner(const Regions *regions, const Region *region) {
    const Region *before = just_before(regions, region);
    if (!*region->name && before && before->is_writable)
        region = before;
    if (*region->name != '/' || region->is_shared)
        return NULL;
    while (region > regions->items && strcmp(region[-1].name, region->name) == 0)
        region--;
    return region;
}

bool region_is_stack(const Regions *regions, const Region *region) {
    const Region *guard = just_before(regions, region);
    return strcmp(region->name, "[stack]") == 0 ||
           (!*region->name && guard && !*guard->name && !guard->is_readable &&
            guard->end - guard->start <= LARGEST_GUARD);
}

// The block is at the top, under the thread's variables on some targets. An old kernel may have
// merged the next mapping with the stack.
const Region *regions_stack_of(const Regions *regions, uintptr_t thread) {
    const Region *region = regions_find(regions, thread);
    if (!region || *region->name)
        return NULL;
    bool is_at_top =
        region->end - thread < MIN(thread - region->start, (size_t)LARGEST_THREAD_DATA);
    return is_at_top || region_is_stack(regions, region) ? region : NULL;
}
