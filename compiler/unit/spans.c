// A saved span is a file and two offsets in it. The file is saved as an outline: its lines, but not
// its text.
#include "common/abi/bytecode.h"
#include "compiler/unit/wire.h"

#include <unistd.h>

// The text is spelled out, so that a file's record has the same bytes in every part.
static const char *code_text(Wire *wire, const char *text) {
    if (!wire_has(wire, text))
        return NULL;
    Part bytes = wire_bytes(wire, (Part){(const uint8_t *)text, text ? strlen(text) : 0});
    return text ? text : arena_string(wire->scratch, (const char *)bytes.bytes, bytes.length);
}

// A package manager deletes the folder that it built in, and installs the sources with the library.
// dune deletes its sandboxes. Either way, a copy lies under some tail of the old path.
static const char *surviving_copy(const Wire *wire, const char *path) {
    if (!wire->source_folder || access(path, R_OK) == 0)
        return path;
    for (const char *tail = path; tail; tail = strchr(tail + 1, '/')) {
        const char *copy = arena_printf(wire->scratch, "%s%s", wire->source_folder, tail);
        if (access(copy, R_OK) == 0)
            return copy;
    }
    return path;
}

static const char *code_path(Wire *wire, const char *path) {
    const char *library = wire->store->library_sources;
    size_t length = strlen(library);
    if (!wire->is_reading) {
        bool is_inside = path && strncmp(path, library, length) == 0 && path[length] == '/';
        code_text(wire, is_inside ? path + length + 1 : path);
        return path;
    }
    path = code_text(wire, NULL);
    if (path && path[0] != '/')
        return arena_printf(wire->scratch, "%s/%s", library, path);
    return path ? surviving_copy(wire, path) : NULL;
}

static void code_outline(Wire *wire, SourceFile *file) {
    file->name = code_text(wire, file->name);
    wire_require(wire, file->name);
    file->path = code_path(wire, file->path);
    WIRE_NUMBER(wire, file->length);
    WIRE_NUMBER(wire, file->checksum);
    WIRE_FLAGS(wire, &file->is_library);
    uint32_t previous = 0;
    WIRE_EACH (start, wire, &file->line_starts)
        previous = *start = previous + (uint32_t)wire_number(wire, *start - previous);
    WIRE_EACH (directive, wire, &file->directives) {
        WIRE_NUMBER(wire, directive->index);
        WIRE_NUMBER(wire, directive->line);
        directive->name = code_text(wire, directive->name);
        wire_require(wire, directive->name);
        directive->path = code_path(wire, directive->path);
        WIRE_NUMBER(wire, directive->checksum);
    }
}

static SourceFile *read_file(Wire *wire) {
    UnitStore *store = wire->store;
    const uint8_t *start = wire->next;
    Arena *results = wire->results, *scratch = wire->scratch, temporary = {0};
    SourceFile outline = {0};
    wire->results = wire->scratch = &temporary;
    code_outline(wire, &outline);
    wire->results = results;
    wire->scratch = scratch;

    uint64_t key = bytecode_checksum(start, (size_t)(wire->next - start));
    SourceFile *file = map_get_int(&store->files, key);
    if (!file)
        file = source_add_outline(store->diagnostics->sources, &outline);
    arena_free(&temporary);
    wire_require(wire, file);
    map_put_int(store->arena, &store->files, key, file);
    return file;
}

// A file that this build has written comes back as itself, with its text.
static void *code_file(Wire *wire, void *file) {
    if (wire->is_reading)
        return read_file(wire);
    const Buffer *record = &wire->unfinished;
    size_t start = record->length;
    code_outline(wire, file);
    map_put_int(wire->store->arena, &wire->store->files,
                bytecode_checksum(record->bytes + start, record->length - start), file);
    return file;
}

Span wire_span(Wire *wire, Span span) {
    if (wire->omits_spans)
        return span;
    const SourceFile *file = source_file_of(wire->store->diagnostics->sources, span);
    file = wire_shared(wire, code_file, file);
    if (!file)
        return SPAN_NONE;
    uint32_t end = MIN(MAX(span.start, span.end), file->base + file->length);
    uint64_t offset = wire_number(wire, span.start - file->base);
    uint64_t length = wire_number(wire, end - span.start);
    if (!wire->is_reading)
        return span;
    wire_require(wire, offset <= file->length && length <= file->length - offset);
    return (Span){file->base + (uint32_t)offset, file->base + (uint32_t)(offset + length)};
}
