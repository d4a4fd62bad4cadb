#include "compiler/source/source.h"

#include "common/abi/sites.h"
#include "common/base/buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

// One offset is left free after each file, for the empty span at its end.
static uint32_t next_base(const SourceSet *sources) {
    if (sources->files.count == 0)
        return 1;
    const SourceFile *last = VEC_LAST(&sources->files);
    return last->base + last->length + 1;
}

static bool has_room(const SourceSet *sources, size_t length) {
    return length < UINT32_MAX - next_base(sources);
}

static void index_lines(Arena *arena, SourceFile *file) {
    const char *end = file->text + file->length;
    VEC_PUSH(arena, &file->line_starts, 0);
    for (const char *at = file->text; (at = memchr(at, '\n', (size_t)(end - at))) != NULL;)
        VEC_PUSH(arena, &file->line_starts, (uint32_t)(++at - file->text));
}

static size_t mark_length(const char *text, size_t length) {
    size_t size = sizeof byte_order_mark - 1;
    return length >= size && memcmp(text, byte_order_mark, size) == 0 ? size : 0;
}

static const char *copy_text(SourceSet *sources, const char *text) {
    return text ? arena_string(&sources->arena, text, strlen(text)) : NULL;
}

static const char *real_path(SourceSet *sources, const char *path) {
    char *real = realpath(path, NULL);
    const char *copy = copy_text(sources, real);
    free(real);
    return copy;
}

SourceFile *source_add(SourceSet *sources, const char *name, const char *text, size_t length) {
    size_t mark = mark_length(text, length);
    text += mark;
    length -= mark;
    if (!has_room(sources, length))
        out_of_memory();
    Arena *arena = &sources->arena;
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    file->name = copy_text(sources, name);
    file->text = arena_string(arena, text, length);
    file->length = (uint32_t)length;
    file->base = next_base(sources);
    index_lines(arena, file);
    VEC_PUSH(arena, &sources->files, file);
    return file;
}

void source_set_path(SourceSet *sources, SourceFile *file, const char *path) {
    file->path = real_path(sources, path);
    file->checksum = site_file_checksum(file->text, file->length);
}

SourceFile *source_read(SourceSet *sources, const char *path, const char *name) {
    Buffer contents = {0};
    SourceFile *file = NULL;
    if (buffer_add_file(&contents, path)) {
        if (has_room(sources, contents.length))
            file = source_add(sources, name, buffer_text(&contents), contents.length);
        else
            errno = EFBIG;
    }
    int cause = errno;
    if (file)
        source_set_path(sources, file, path);
    buffer_free(&contents);
    errno = cause;
    return file;
}

static bool is_coherent(const SourceFile *outline) {
    const uint32_t *starts = outline->line_starts.items;
    uint32_t count = outline->line_starts.count;
    if (!outline->name || count == 0 || starts[0] != 0 || starts[count - 1] > outline->length)
        return false;
    for (uint32_t i = 1; i < count; i++)
        if (starts[i] <= starts[i - 1])
            return false;
    VEC_EACH (directive, &outline->directives)
        if (!directive->name ||
            (directive > outline->directives.items && directive->index <= directive[-1].index))
            return false;
    return true;
}

SourceFile *source_add_outline(SourceSet *sources, const SourceFile *outline) {
    if (!is_coherent(outline) || !has_room(sources, outline->length))
        return NULL;
    Arena *arena = &sources->arena;
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    *file = (SourceFile){.name = copy_text(sources, outline->name),
                         .path = copy_text(sources, outline->path),
                         .length = outline->length,
                         .checksum = outline->checksum,
                         .base = next_base(sources),
                         .is_library = outline->is_library};
    VEC_ALLOC(arena, &file->line_starts, outline->line_starts.count);
    memcpy(file->line_starts.items, outline->line_starts.items,
           outline->line_starts.count * sizeof(uint32_t));
    VEC_EACH (directive, &outline->directives) {
        LineDirective copy = *directive;
        copy.name = copy_text(sources, copy.name);
        copy.path = copy_text(sources, copy.path);
        VEC_PUSH(arena, &file->directives, copy);
    }
    VEC_PUSH(arena, &sources->files, file);
    return file;
}

// Looks for the file that a directive names, so that profiles can quote the grammar or the
// template that code was generated from.
static void find_origin(SourceSet *sources, const SourceFile *file, LineDirective *directive) {
    for (uint32_t i = file->directives.count; i-- > 0;) {
        const LineDirective *earlier = &file->directives.items[i];
        if (strcmp(earlier->name, directive->name) == 0) {
            directive->path = earlier->path;
            directive->checksum = earlier->checksum;
            return;
        }
    }
    struct stat status;
    Buffer contents = {0};
    if (stat(directive->name, &status) == 0 && S_ISREG(status.st_mode) &&
        buffer_add_file(&contents, directive->name)) {
        size_t mark = mark_length(buffer_text(&contents), contents.length);
        directive->path = real_path(sources, directive->name);
        directive->checksum =
            site_file_checksum(buffer_text(&contents) + mark, contents.length - mark);
    }
    buffer_free(&contents);
}

void source_add_directive(SourceSet *sources, SourceFile *file, uint32_t offset, uint32_t line,
                          const char *name) {
    uint32_t index = source_line_index(file, offset) + 1;
    if (file->directives.count > 0 && VEC_LAST(&file->directives).index >= index)
        return; // The file is being read a second time.
    LineDirective directive = {.index = index, .line = line, .name = copy_text(sources, name)};
    find_origin(sources, file, &directive);
    VEC_PUSH(&sources->arena, &file->directives, directive);
}

static uint64_t key_of(Span span) {
    return (uint64_t)span.start << 32 | span.end;
}

void source_add_ghost(SourceSet *sources, Span span) {
    map_put_int(&sources->arena, &sources->ghosts, key_of(span), sources);
}

bool source_is_ghost(const SourceSet *sources, Span span) {
    return map_get_int(&sources->ghosts, key_of(span)) != NULL;
}

void source_set_free(SourceSet *sources) {
    arena_free(&sources->arena);
    *sources = (SourceSet){0};
}

const SourceFile *source_file_of(const SourceSet *sources, Span span) {
    if (span_is_none(span) || sources->files.count == 0)
        return NULL;
    uint32_t low = 0, high = sources->files.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (sources->files.items[middle]->base <= span.start)
            low = middle;
        else
            high = middle;
    }
    return sources->files.items[low];
}

uint32_t source_line_index(const SourceFile *file, uint32_t offset) {
    uint32_t low = 0, high = file->line_starts.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (file->base + file->line_starts.items[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

const char *source_line_text(const SourceFile *file, uint32_t index, uint32_t *length) {
    uint32_t start = file->line_starts.items[index];
    bool is_last = index + 1 == file->line_starts.count;
    uint32_t end = is_last ? file->length : file->line_starts.items[index + 1] - 1;
    while (end > start && file->text[end - 1] == '\r')
        end--;
    *length = end - start;
    return file->text + start;
}

// The directive in force on the line at `index`.
static LineDirective directive_at(const SourceFile *file, uint32_t index) {
    uint32_t low = 0, high = file->directives.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (file->directives.items[middle].index <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? file->directives.items[low - 1]
                   : (LineDirective){0, 1, file->name, file->path, file->checksum};
}

SourcePosition source_position(const SourceSet *sources, Span span) {
    const SourceFile *file = source_file_of(sources, span);
    if (!file)
        return (SourcePosition){.file = "_none_", .line = 1, .end_line = 1};
    uint32_t end = MIN(MAX(span.start, span.end), file->base + file->length);
    uint32_t first = source_line_index(file, span.start), last = source_line_index(file, end);
    LineDirective at_first = directive_at(file, first), at_last = directive_at(file, last);
    uint32_t line_start = file->base + file->line_starts.items[first];
    return (SourcePosition){
        .source = file,
        .file = at_first.name,
        .path = at_first.path,
        .checksum = at_first.checksum,
        .line = at_first.line + (first - at_first.index),
        .end_line = at_last.line + (last - at_last.index),
        .column = span.start - line_start,
        .end_column = end - (file->base + file->line_starts.items[last]),
        .end_offset = end - line_start,
    };
}
