#include "profiler/native/harvest.h"

#include "common/abi/sites.h"
#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/trace/reader.h"
#include "profiler/analysis/input.h"
#include "profiler/native/executable.h"
#include "profiler/preload/protocol.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    Symbols *symbols;
    Arena arena;
    NameTable files; // those already considered for quoting
    TraceWriter *writer;
    uint32_t stack[TRACE_MAX_DEPTH];
} Rewrite;

static bool write_to_stream(void *stream, const uint8_t *bytes, size_t length) {
    return fwrite(bytes, 1, length, stream) == length;
}

// Returns false if the process left no writer, so that the interposer did not trace it.
static bool recover_last_events(const char *raw, uint64_t end_time, bool is_running) {
    Buffer path = {0};
    Buffer saved = {0};
    buffer_printf(&path, "%s" PRELOAD_WRITER_SUFFIX, raw);
    bool found = buffer_add_file(&saved, path.bytes) && saved.length == sizeof(SharedWriter);
    SharedWriter *shared = (SharedWriter *)saved.bytes;
    FILE *trace = found && !is_running && !shared->busy ? fopen(raw, "ae") : NULL;
    if (trace) {
        trace_writer_redirect(&shared->writer, write_to_stream, trace);
        trace_writer_finish(&shared->writer, end_time);
        fclose(trace);
    }
    buffer_free(&path);
    buffer_free(&saved);
    return found;
}

// Debug information has no checksum, so a source older than the module counts as the one built.
static void note_source(Rewrite *rewrite, const TraceFrame *frame, const char *module) {
    uint32_t known = rewrite->files.count;
    struct stat source;
    struct stat built;
    if (frame->library || !frame->line || name_of(&rewrite->files, frame->file)->id < known ||
        stat(frame->file, &source) != 0 || stat(module, &built) != 0 || !S_ISREG(source.st_mode) ||
        source.st_mtime > built.st_mtime)
        return;
    Buffer text = {0};
    if (buffer_add_file(&text, frame->file))
        trace_write_file(rewrite->writer,
                         &(TraceFile){frame->file, frame->file,
                                      site_file_checksum(buffer_text(&text), text.length)});
    buffer_free(&text);
}

static void resolve(Rewrite *rewrite, TraceLocation *location) {
    TraceFrame frames[TRACE_MAX_INLINED];
    size_t count = 0;
    const TraceFrame *raw = location->frames;
    if (location->count)
        count =
            symbols_resolve(rewrite->symbols, raw->file, strtoull(raw->function, NULL, 16), frames);
    for (size_t i = 0; i < count; i++)
        note_source(rewrite, &frames[i], raw->file);
    trace_write_location(rewrite->writer, (uint32_t)location->code, frames, count, NULL);
    location->user = location; // any mark will do
}

static void copy_item(Rewrite *rewrite, const TraceItem *item, uint64_t time) {
    if (item->kind == TRACE_ALLOC) {
        uint32_t depth = MIN(item->alloc.depth, (uint32_t)TRACE_MAX_DEPTH);
        for (uint32_t i = item->alloc.common; i < depth; i++) {
            if (!item->alloc.stack[i]->user)
                resolve(rewrite, item->alloc.stack[i]);
            rewrite->stack[i] = (uint32_t)item->alloc.stack[i]->code;
        }
        trace_write_alloc(rewrite->writer, time, item->alloc.length, item->alloc.samples,
                          item->alloc.source, rewrite->stack, depth);
    } else if (item->kind == TRACE_COLLECT) {
        trace_write_collect(rewrite->writer, time, item->id);
    } else if (item->kind == TRACE_THREAD) {
        trace_write_thread(rewrite->writer, item->thread);
    } else if (item->kind == TRACE_HEAP) {
        trace_write_heap(rewrite->writer, time, &item->heap);
    }
}

static bool rewrite_with_names(Symbols *symbols, Input *input, FILE *out) {
    TraceReader *reader = trace_reader_open(input_read, input);
    const TraceStatus *status = trace_reader_status(reader);
    bool is_trace = !status->error;
    if (is_trace) {
        TraceItem item;
        bool more = trace_read(reader, &item); // brings in Cria's part of the info
        TraceInfo info = status->info;
        if (executable_inspect(info.executable).has_own_allocator)
            info.flags |= TRACE_OWN_ALLOCATOR;
        Rewrite rewrite = {.symbols = symbols};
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
    return is_trace;
}

static bool copy_unchanged(Input *input, FILE *out) {
    uint8_t bytes[TRACE_MAX_PACKET];
    for (size_t length; (length = input_read(input, bytes, sizeof bytes)) > 0;)
        fwrite(bytes, 1, length, out);
    return input_offset(input) > 0;
}

bool harvest_trace(Symbols *symbols, const char *raw, bool is_running, uint64_t end_time,
                   FILE *out) {
    bool is_native = recover_last_events(raw, end_time, is_running);
    Input *input = input_open(raw, false);
    if (!input)
        return false;
    bool found = is_native ? rewrite_with_names(symbols, input, out) : copy_unchanged(input, out);
    input_close(input);
    return found;
}
