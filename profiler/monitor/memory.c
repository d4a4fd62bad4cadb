#include "profiler/monitor/memory.h"

#include "common/malloc/mappings.h"
#include "profiler/analysis/pairs.h"
#include "profiler/monitor/procfs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

Memory *memory_open(pid_t pid) {
    Memory *memory = array_resize(NULL, 1, sizeof *memory);
    memory->contents = procfs_open(pid, "mem");
    memory->pagemap = procfs_open(pid, "pagemap");
    memory->window = 1;
    if (memory->contents >= 0 && memory->pagemap >= 0)
        return memory;
    memory_close(memory);
    return NULL;
}

void memory_close(Memory *memory) {
    if (memory->contents >= 0)
        close(memory->contents);
    if (memory->pagemap >= 0)
        close(memory->pagemap);
    free(memory);
}

void memory_load(Memory *memory, uintptr_t window) {
    uint64_t entries[MEMORY_WINDOW / SMALLEST_PAGE] = {0};
    size_t page = (size_t)getpagesize(), count = MEMORY_WINDOW / page;
    memory->window = window;
    memory->is_empty = true;
    if (pread(memory->pagemap, entries, count * sizeof *entries,
              (off_t)(window / page * sizeof *entries)) < 0)
        return;
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last < count && entries[last] & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED);)
            last++;
        if (last == first)
            continue;
        if (memory->is_empty)
            memset(memory->words, 0, sizeof memory->words);
        memory->is_empty = false;
        ssize_t length = pread(memory->contents, (char *)memory->words + first * page,
                               (last - first) * page, (off_t)(window + first * page));
        last = MIN(last, first + (size_t)MAX(length, 0) / page); // go on past a page that fails
    }
}
