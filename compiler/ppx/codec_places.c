// Locations. A position of OCaml's names a file, a line, and the offsets of that line and of
// itself. Only the line and the column are used, since the offsets may count a preprocessor's
// output.
//
// A file that is at hand, and has room for all its positions, is read, so that errors quote it.
// For any other, an outline is made up that has just the lines that the tree mentions.
#include "compiler/ppx/codec.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { POSITION_FILE, POSITION_LINE, POSITION_LINE_START, POSITION_OFFSET, POSITION_SIZE };
enum { MAX_COLUMN = 1 << 28 };

typedef struct {
    uint32_t number, last_column;
    int64_t start;  // as the tree has it
    uint32_t index; // in the `line_starts` of the file
} Line;

typedef struct {
    Name name;
    Map lines_by_number;
    VEC(Line *) lines;
    const SourceFile *source;
} File;

typedef struct {
    Name file; // NULL if the position is no place
    uint32_t line, column;
} Position;

static Position read_position(Codec *codec, const Datum *datum) {
    if (!datum_is_block(datum, 0, POSITION_SIZE) || datum->fields[0].kind != DATUM_STRING)
        return (Position){0};
    const Datum *fields = datum->fields;
    for (int i = POSITION_LINE; i < POSITION_SIZE; i++)
        if (fields[i].kind != DATUM_INTEGER || (uint64_t)fields[i].integer > INT32_MAX)
            return (Position){0};
    int64_t column = fields[POSITION_OFFSET].integer - fields[POSITION_LINE_START].integer;
    if (column < 0 || column > MAX_COLUMN)
        return (Position){0};
    Name file = name_intern(codec->names, fields[POSITION_FILE].bytes, fields[POSITION_FILE].size);
    return (Position){file, (uint32_t)fields[POSITION_LINE].integer, (uint32_t)column};
}

static int compare_lines(const void *a, const void *b) {
    uint32_t first = (*(Line *const *)a)->number, second = (*(Line *const *)b)->number;
    return (first > second) - (first < second);
}

static bool has_room_for(const SourceFile *source, const File *file) {
    VEC_EACH (line, &file->lines) {
        uint32_t number = (*line)->number, count = source->line_starts.count;
        if (number == 0 || number > count)
            return false;
        uint32_t end = number == count ? source->length : source->line_starts.items[number] - 1;
        if ((*line)->last_column > end - source->line_starts.items[number - 1])
            return false;
    }
    return true;
}

// `found` is the file of that name, if there is one.
static const SourceFile *add_outline(Codec *codec, File *file, const SourceFile *found) {
    SourceFile outline = {.name = file->name->text,
                          .path = found ? found->path : NULL,
                          .checksum = found ? found->checksum : 0};
    qsort(file->lines.items, file->lines.count, sizeof(Line *), compare_lines);
    uint64_t length = 0;
    for (uint32_t i = 0; i < file->lines.count && length < INT32_MAX; i++) {
        Line *line = file->lines.items[i];
        line->index = i;
        VEC_PUSH(&codec->scratch, &outline.line_starts, (uint32_t)length);
        if (i == 0 || line->number != file->lines.items[i - 1]->number + 1)
            VEC_PUSH(
                &codec->scratch, &outline.directives,
                (LineDirective){i, line->number, outline.name, outline.path, outline.checksum});
        // Lines keep their distance, which __LOC__ shows for a phrase of several.
        int64_t distance =
            i + 1 < file->lines.count ? file->lines.items[i + 1]->start - line->start : 0;
        length += (uint64_t)MAX(distance, line->last_column + 1);
    }
    outline.length = (uint32_t)length;
    const SourceFile *source =
        length < INT32_MAX ? source_add_outline(codec->diagnostics->sources, &outline) : NULL;
    codec_require(codec, source != NULL, "its locations lie too far apart");
    return source;
}

static void add_file(Codec *codec, File *file) {
    const char *name = file->name->text;
    struct stat status;
    bool exists = stat(name, &status) == 0 && S_ISREG(status.st_mode);
    file->source = exists ? source_read(codec->diagnostics->sources, name, name) : NULL;
    if (file->source && has_room_for(file->source, file)) {
        VEC_EACH (line, &file->lines)
            (*line)->index = (*line)->number - 1;
    } else {
        file->source = add_outline(codec, file, file->source);
    }
}

static void note_line(Codec *codec, File *file, Position position, int64_t line_start) {
    Line *line = map_get_int(&file->lines_by_number, position.line);
    if (!line) {
        line = ARENA_NEW(&codec->scratch, Line);
        *line = (Line){.number = position.line, .start = line_start};
        map_put_int(&codec->scratch, &file->lines_by_number, position.line, line);
        VEC_PUSH(&codec->scratch, &file->lines, line);
    }
    line->last_column = MAX(line->last_column, position.column);
}

// No other block of a tree has the shape of a position, so they can be found without walking it.
void codec_add_files(Codec *codec, const Unmarshalled *tree) {
    VEC(File *) files = {0};
    VEC_EACH (object, &tree->objects) {
        Position position = read_position(codec, object);
        if (!position.file)
            continue;
        File *file = map_get(&codec->files, position.file);
        if (!file) {
            file = ARENA_NEW(&codec->scratch, File);
            file->name = position.file;
            map_put(&codec->scratch, &codec->files, position.file, file);
            VEC_PUSH(&codec->scratch, &files, file);
        }
        note_line(codec, file, position, object->fields[POSITION_LINE_START].integer);
    }
    VEC_EACH (file, &files)
        add_file(codec, *file);
}

Span codec_start_of(const Codec *codec, Name file) {
    const File *found = map_get(&codec->files, file);
    return found ? (Span){found->source->base, found->source->base} : SPAN_NONE;
}

static uint32_t offset_of(const Codec *codec, Position position) {
    const File *file = map_get(&codec->files, position.file);
    const Line *line = map_get_int(&file->lines_by_number, position.line);
    return file->source->base + file->source->line_starts.items[line->index] + position.column;
}

static Span read_span(Codec *codec, const Datum *fields) {
    Position start = read_position(codec, &fields[0]), end = read_position(codec, &fields[1]);
    if (!start.file)
        return codec->enclosing;
    uint32_t offset = offset_of(codec, start);
    return (Span){offset, end.file == start.file ? MAX(offset_of(codec, end), offset) : offset};
}

static void write_position(Codec *codec, Datum *datum, uint32_t offset) {
    SourcePosition at = source_position(codec->diagnostics->sources, (Span){offset, offset});
    Datum *fields = codec_record(codec, datum, POSITION_SIZE);
    int64_t in_file = at.source ? (int64_t)offset - at.source->base : -1;
    fields[POSITION_FILE] =
        (Datum){DATUM_STRING, .size = (uint32_t)strlen(at.file), .bytes = at.file};
    fields[POSITION_LINE].integer = at.line;
    fields[POSITION_LINE_START].integer = at.source ? in_file - at.column : 0;
    fields[POSITION_OFFSET].integer = in_file;
}

void codec_span(Codec *codec, Datum *datum, Span *span) {
    Datum *fields = codec_record(codec, datum, 3);
    if (codec->reads) {
        *span = read_span(codec, fields);
        if (codec_number(codec, &fields[2], 0, 2))
            source_add_ghost(codec->diagnostics->sources, *span);
        return;
    }
    write_position(codec, &fields[0], span->start);
    write_position(codec, &fields[1], span->end);
    fields[2].integer = span_is_none(*span); // whether it is a ghost
}

const char *codec_source_at(const Codec *codec, Span span) {
    const SourceFile *file = source_file_of(codec->diagnostics->sources, span);
    return file && file->text ? file->text + (span.start - file->base) : "";
}
