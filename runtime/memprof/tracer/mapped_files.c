// A mapped file takes memory only where it is touched. So its block starts with one sample, and
// gets more, with the same stack, as more of it is found to be resident. They die with the block.
#include "common/malloc/mappings.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/malloc/locations.h"
#include "runtime/memprof/memprof.h"
#include "runtime/memprof/tracer/trace.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Sample *first; // held
    uintptr_t start, end;
    uintnat drawn, counted; // samples: of the whole, and in the trace
    size_t resident_bytes;
    size_t depth;
    uint32_t *codes;
} MappedFile;

static TABLE(MappedFile) files;

static _Thread_local struct { uintptr_t start, end; } announced;

void memprof_note_mapped_file(const void *start, size_t bytes) {
    announced.start = (uintptr_t)start;
    announced.end = announced.start + bytes;
}

static uintnat words_behind(const MappedFile *file, uintnat count) {
    uint64_t words = Wsize_bsize(file->end - file->start);
    return (uintnat)MAX((double)words * (double)count / (double)file->drawn, (double)count);
}

void mapped_files_note_birth(Sample *sample, const TraceStack *stack) {
    if (announced.end == announced.start || sample->count == 1)
        return;
    size_t depth = locations_lasting_depth(stack);
    MappedFile file = {sample, announced.start, announced.end, sample->count, 1, .depth = depth};
    file.codes =
        memcpy(table_zeroed(depth, sizeof(uint32_t)), stack->codes, depth * sizeof(uint32_t));
    TABLE_PUSH(files, file);
    sample->holds++;
    sample->count = 1;
    sample->size = words_behind(&file, 1);
}

static void forget(MappedFile *file) {
    sample_let_go(file->first);
    free(file->codes);
    *file = files.items[--files.count];
}

// Without the page tables, a file counts whole.
static void read_page_tables(void *unused CAMLunused) {
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (MappedFile *file = files.items; file < files.items + files.count; file++) {
        size_t present = mappings_bytes_present(pagemap, file->start / page * page,
                                                (file->end + page - 1) / page * page);
        file->resident_bytes = MIN(present, file->end - file->start);
    }
    if (pagemap >= 0)
        close(pagemap);
}

static void catch_up(MappedFile *file) {
    double share = (double)file->resident_bytes / (double)(file->end - file->start);
    uintnat due = (uintnat)(share * (double)file->drawn + 0.5);
    if (due <= file->counted)
        return;
    Sample *sample = sampling_adopt(&trace_consumer, file->first->block, due - file->counted);
    sample->source = SOURCE_CUSTOM;
    sample->size = words_behind(file, sample->count);
    file->counted = due;
    events_write_late_birth(sample, &(TraceStack){file->codes, file->depth});
}

void mapped_files_measure(void) {
    for (size_t i = files.count; i-- > 0;)
        if (files.items[i].first->block == 0 || files.items[i].counted == files.items[i].drawn)
            forget(&files.items[i]);
    if (files.count > 0)
        keeper_run(read_page_tables, NULL);
    for (size_t i = 0; i < files.count; i++)
        catch_up(&files.items[i]);
}

void mapped_files_stop(void) {
    while (files.count > 0)
        forget(files.items);
    TABLE_FREE(files);
}
