#include "profiler/analysis/dump.h"

#include "common/base/buffer.h"
#include "common/trace/writer.h"
#include "profiler/analysis/scan.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SAMPLES = 20 * 1000 * 1000, MOST_BYTES = 256 << 20, READ_SIZE = 1 << 16 };

// A call stack, from the allocation outwards. Row 0 is the total.
typedef struct {
    uint64_t samples;   // in the dump being read: those that no longer row has
    VEC(uint64_t) live; // the ids of its samples in the trace
} Row;

typedef struct {
    Arena arena;
    NameTable places; // "cache.ml:12 2-31"; one more than its id is its code
    Pairs tree;       // (shorter row, code)
    VEC(Row) rows;
    VEC(uint32_t) open; // the latest row of each level
    uint64_t written;
    uint32_t dumps;
    bool is_inside;
    TraceWriter *writer;
    Buffer trace;
    size_t read_position;
} Converter;

static bool write_packet(void *converter, const uint8_t *bytes, size_t length) {
    buffer_add(&((Converter *)converter)->trace, bytes, length);
    return true;
}

static size_t read_packets(void *context, uint8_t *bytes, size_t length) {
    Converter *converter = context;
    length = MIN(length, converter->trace.length - converter->read_position);
    memcpy(bytes, converter->trace.bytes + converter->read_position, length);
    converter->read_position += length;
    return length;
}

static bool is_library_file(const char *file) {
    for (const char *const *name = dump_library_files; *name; name++)
        if (strcmp(file, *name) == 0)
            return true;
    return false;
}

// A dump has no names of functions, so a frame has that of its file's module.
static uint32_t code_of(Converter *converter, const char *place) {
    uint32_t known = converter->places.count;
    uint32_t code = name_of(&converter->places, place)->id + 1;
    if (code <= known)
        return code;
    const char *colon = strrchr(place, ':');
    TraceFrame frame = {"??", "<unknown>", 1, 1, 1, true};
    if (colon) {
        char *file = arena_string(&converter->arena, place, (size_t)(colon - place));
        char *module =
            arena_string(&converter->arena, basename(file), strcspn(basename(file), "."));
        *module = (char)toupper((uint8_t)*module);
        char *rest;
        frame = (TraceFrame){module, file, (uint32_t)strtoul(colon + 1, &rest, 10),
                             .library = is_library_file(file)};
        frame.start_char = (uint32_t)strtoul(rest, &rest, 10);
        frame.end_char = *rest == '-' ? (uint32_t)strtoul(rest + 1, NULL, 10) : frame.start_char;
    }
    trace_write_location(converter->writer, code, &frame, 1, NULL);
    return code;
}

static bool take_row(Converter *converter, uint64_t samples, const char *text) {
    size_t level = strspn(text, " ") / 2;
    if (!converter->is_inside || level >= converter->open.count || level >= TRACE_MAX_DEPTH)
        return false;
    uint32_t parent = converter->open.items[level];
    uint32_t row = pairs_number(&converter->tree, parent, code_of(converter, text + 2 * level));
    if (row == converter->rows.count)
        VEC_PUSH(&converter->arena, &converter->rows, (Row){0});
    if (samples > converter->rows.items[parent].samples)
        return false;
    converter->rows.items[parent].samples -= samples;
    converter->rows.items[row].samples += samples;
    converter->open.count = (uint32_t)level + 1;
    VEC_PUSH(&converter->arena, &converter->open, row);
    return true;
}

static void allocate_row(Converter *converter, uint32_t number, uint64_t time) {
    uint32_t stack[TRACE_MAX_DEPTH];
    size_t depth = 0;
    for (uint32_t at = number; at; at = converter->tree.items[at].first)
        stack[depth++] = converter->tree.items[at].second;
    if (depth == 0)
        stack[depth++] = code_of(converter, "?");
    Row *row = &converter->rows.items[number];
    for (; row->live.count < row->samples; converter->written++)
        VEC_PUSH(&converter->arena, &row->live,
                 trace_write_alloc(converter->writer, time, 1, 1, TRACE_MAJOR, stack, depth));
}

static void end_dump(Converter *converter) {
    uint64_t time = (uint64_t)converter->dumps++ * DUMP_INTERVAL;
    VEC_EACH (row, &converter->rows)
        while (row->live.count > row->samples)
            trace_write_collect(converter->writer, time, VEC_POP(&row->live));
    for (uint32_t i = 0; i < converter->rows.count; i++) {
        if (converter->rows.items[i].live.count < converter->rows.items[i].samples)
            allocate_row(converter, i, time);
        converter->rows.items[i].samples = 0;
    }
    converter->is_inside = false;
}

// Returns NULL, or what is wrong with it.
static const char *take_line(Converter *converter, const char *line) {
    static const char *const damaged = "this is neither a trace nor a line of a dump";
    if (!*line)
        return NULL;
    if (converter->is_inside && strncmp(line, "-----", 5) == 0) {
        end_dump(converter);
        return NULL;
    }
    char *rest;
    uint64_t samples = strtoull(line, &rest, 10);
    if (rest == line || strncmp(rest, " | ", 3) != 0)
        return damaged;
    if (converter->is_inside || strcmp(rest, " | Total samples") != 0)
        return take_row(converter, samples, rest + 3) ? NULL : damaged;
    if (samples > MOST_SAMPLES || converter->written > MOST_SAMPLES)
        return "the dumps have over 20 million samples: use a lower rate, or fewer of them";
    converter->is_inside = true;
    converter->rows.items[0].samples = samples;
    converter->open.count = 1;
    return NULL;
}

static const char *convert(Converter *converter, Profile *profile, char *text) {
    uint64_t number = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        number++;
        line[strcspn(line, "\r")] = '\0';
        const char *cause = take_line(converter, line);
        bool was_cut = !text && converter->dumps;
        if (cause && !was_cut)
            return arena_printf(&profile->arena, "at line %" PRIu64 ": %s", number, cause);
    }
    return converter->dumps ? NULL : "the dump is cut short";
}

static void scan_dumps(Converter *converter, Profile *profile, const char *path) {
    trace_writer_finish(converter->writer, (uint64_t)(converter->dumps - 1) * DUMP_INTERVAL);
    TraceReader *reader = trace_reader_open(read_packets, converter);
    Process *process = scan_trace(profile, reader, path);
    ASSERT(process);
    process->is_dump = true;
    process->status.truncated = converter->is_inside;
    trace_reader_close(reader);
}

const char *dump_add(Profile *profile, Input *input, const char *path) {
    Converter converter = {0};
    Buffer text = {0};
    uint8_t *piece = arena_alloc(&converter.arena, READ_SIZE);
    for (size_t got; text.length <= MOST_BYTES && (got = input_read(input, piece, READ_SIZE));)
        buffer_add(&text, piece, got);
    double rate = profile->options->dump_rate > 0 ? profile->options->dump_rate : DUMP_USUAL_RATE;
    converter.writer = ARENA_NEW(&converter.arena, TraceWriter);
    trace_writer_start(converter.writer, &(TraceInfo){rate, 8 * sizeof(void *)}, write_packet,
                       &converter);
    pairs_add_root(&converter.tree);
    VEC_PUSH(&converter.arena, &converter.rows, (Row){0});
    VEC_PUSH(&converter.arena, &converter.open, 0);
    const char *cause = input_error(input)         ? input_error(input)
                        : text.length > MOST_BYTES ? "it is over 256 MiB: keep only the last dumps"
                                                   : convert(&converter, profile, text.bytes);
    if (!cause)
        scan_dumps(&converter, profile, path);
    buffer_free(&text);
    buffer_free(&converter.trace);
    pairs_free(&converter.tree);
    name_table_free(&converter.places);
    arena_free(&converter.arena);
    return cause;
}
