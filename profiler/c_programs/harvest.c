#include "profiler/c_programs/harvest.h"

#include "common/base/name.h"
#include "common/trace/reader.h"
#include "profiler/analysis/input.h"
#include "profiler/output/destination.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    Symbols *symbols;
    bool is_native; // so a location without a type is an address (monitor/session.h)
    Arena arena;
    NameTable files; // those already written
    TraceWriter *writer;
    uint32_t stack[TRACE_MAX_DEPTH];
} Rewrite;

static bool write_to_stream(void *stream, const uint8_t *bytes, size_t length) {
    return fwrite(bytes, 1, length, stream) == length;
}

static void note_source(Rewrite *rewrite, const TraceFrame *frame, const char *module) {
    uint32_t known = rewrite->files.count;
    TraceFile file;
    if (symbols_find_source(rewrite->symbols, frame, module, &file) &&
        name_of(&rewrite->files, file.name)->id >= known)
        trace_write_file(rewrite->writer, &file);
}

static void copy_location(Rewrite *rewrite, TraceLocation *location) {
    TraceFrame found[TRACE_MAX_INLINED];
    const TraceFrame *raw = location->frames;
    size_t count = 0;
    if (location->address)
        count = symbols_refine(rewrite->symbols, raw, location->address, found);
    else if (rewrite->is_native && location->count && !location->type)
        count =
            symbols_resolve(rewrite->symbols, raw->file, strtoull(raw->function, NULL, 16), found);
    for (size_t i = 0; i < count; i++)
        note_source(rewrite, &found[i], raw->file);
    uint32_t code = (uint32_t)location->code;
    trace_write_location(rewrite->writer, code, count ? found : raw,
                         count ? count : location->count, location->type);
    trace_write_form(rewrite->writer, code, location->form);
    if (location->address && count == 1 && found[0].line == 0) // another machine may know more
        trace_write_address(rewrite->writer, code, location->address);
    location->user = location; // any mark will do
}

static uint32_t code_of(Rewrite *rewrite, TraceLocation *location) {
    if (!location->user)
        copy_location(rewrite, location);
    return (uint32_t)location->code;
}

static void copy_cause(Rewrite *rewrite, const TraceItem *item) {
    uint32_t stack[TRACE_MAX_CAUSE_DEPTH];
    for (uint32_t i = 0; i < item->cause.figures.depth; i++)
        stack[i] = code_of(rewrite, item->cause.stack[i]);
    trace_write_cause(rewrite->writer, &item->cause.figures, stack);
}

static void copy_alloc(Rewrite *rewrite, const TraceItem *item, uint64_t time) {
    uint32_t depth = MIN(item->alloc.depth, (uint32_t)TRACE_MAX_DEPTH);
    for (uint32_t i = item->alloc.common; i < depth; i++)
        rewrite->stack[i] = code_of(rewrite, item->alloc.stack[i]);
    trace_write_alloc(rewrite->writer, time, item->alloc.length, item->alloc.samples,
                      item->alloc.source, rewrite->stack, depth);
}

static void copy_item(Rewrite *rewrite, const TraceItem *item, uint64_t time) {
    TraceWriter *writer = rewrite->writer;
    switch (item->kind) {
    case TRACE_ALLOC:
        copy_alloc(rewrite, item, time);
        return;
    case TRACE_PROMOTE:
        trace_write_promote(writer, time, item->id);
        return;
    case TRACE_COLLECT:
        trace_write_collect(writer, time, item->id);
        return;
    case TRACE_FILE:
        trace_write_file(writer, &item->file);
        return;
    case TRACE_THREAD:
        trace_write_thread(writer, item->thread);
        return;
    case TRACE_HEAP:
        trace_write_heap(writer, time, &item->heap);
        return;
    case TRACE_WALK:
        trace_write_walk(writer, time, item->walk);
        return;
    case TRACE_STEP:
        trace_write_step(writer, &item->step);
        return;
    case TRACE_HELD:
        trace_write_held(writer, item->id, item->path);
        return;
    case TRACE_ACCESS:
        trace_write_access(writer, item->id, &item->access);
        return;
    case TRACE_CAUSE:
        copy_cause(rewrite, item);
        return;
    case TRACE_NOTE:
        trace_write_note(writer, item->note);
        return;
    case TRACE_FACT:
        trace_write_fact(writer, time, &item->fact);
        return;
    }
    UNREACHABLE();
}

static bool is_worth_rewriting(const TraceStatus *status) {
    return !status->error && status->info.flags & (TRACE_MALLOC_ONLY | TRACE_SEES_MALLOC);
}

static bool rewrite_with_names(Symbols *symbols, const char *path, FILE *out) {
    Input *input = input_open(path, false);
    if (!input)
        return false;
    TraceReader *reader = trace_reader_open(input_read, input);
    const TraceStatus *status = trace_reader_status(reader);
    TraceItem item;
    bool more = trace_read(reader, &item); // brings in Cria's part of the info
    bool rewrites = is_worth_rewriting(status);
    if (rewrites) {
        TraceInfo info = status->info;
        Rewrite rewrite = {.symbols = symbols, .is_native = info.flags & TRACE_MALLOC_ONLY};
        rewrite.writer = ARENA_NEW(&rewrite.arena, TraceWriter);
        trace_writer_start(rewrite.writer, &info, write_to_stream, out);
        for (; more; more = trace_read(reader, &item))
            copy_item(&rewrite, &item, info.start_time + item.time);
        if (!status->truncated && !status->error)
            trace_writer_finish(rewrite.writer, info.start_time + status->duration);
        trace_writer_flush(rewrite.writer);
        name_table_free(&rewrite.files);
        arena_free(&rewrite.arena);
    }
    trace_reader_close(reader);
    input_close(input);
    return rewrites;
}

static bool copy_unchanged(const char *path, FILE *out) {
    Input *input = input_open(path, false);
    if (!input)
        return false;
    uint8_t bytes[TRACE_MAX_PACKET];
    for (size_t length; (length = input_read(input, bytes, sizeof bytes)) > 0;)
        fwrite(bytes, 1, length, out);
    bool found = input_offset(input) > 0;
    input_close(input);
    return found;
}

bool harvest_trace(Symbols *symbols, const char *raw, FILE *out) {
    return rewrite_with_names(symbols, raw, out) || copy_unchanged(raw, out);
}

void harvest_in_place(const char *path) {
    Destination destination;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !destination_open(&destination, path))
        return;
    Symbols *symbols = symbols_new();
    if (rewrite_with_names(symbols, path, destination.stream))
        destination_commit(&destination);
    else
        destination_abandon(&destination);
    symbols_free(symbols);
}
