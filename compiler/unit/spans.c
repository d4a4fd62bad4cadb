// A saved span is a file and two offsets in it. The file is saved as an outline: its lines, but not
// its text.
#include "common/abi/bytecode.h"
#include "compiler/unit/codec.h"

#include <unistd.h>

// The text is spelled out, so that a file's record has the same bytes in every part.
static const char *code_text(Codec *codec, const char *text) {
    if (!codec_has(codec, text))
        return NULL;
    Part bytes = codec_bytes(codec, (Part){(const uint8_t *)text, text ? strlen(text) : 0});
    return text ? text : arena_string(codec->scratch, (const char *)bytes.bytes, bytes.length);
}

// A package manager deletes the folder that it built in, and installs the sources with the library.
static const char *surviving_copy(const Codec *codec, const char *path) {
    if (!codec->source_folder || access(path, R_OK) == 0)
        return path;
    const char *copy = arena_printf(codec->scratch, "%s/%s", codec->source_folder, basename(path));
    return access(copy, R_OK) == 0 ? copy : path;
}

static const char *code_path(Codec *codec, const char *path) {
    const char *library = codec->store->library_sources;
    size_t length = strlen(library);
    if (!codec->is_reading) {
        bool is_inside = path && strncmp(path, library, length) == 0 && path[length] == '/';
        code_text(codec, is_inside ? path + length + 1 : path);
        return path;
    }
    path = code_text(codec, NULL);
    if (path && path[0] != '/')
        return arena_printf(codec->scratch, "%s/%s", library, path);
    return path ? surviving_copy(codec, path) : NULL;
}

static void code_outline(Codec *codec, SourceFile *file) {
    file->name = code_text(codec, file->name);
    codec_require(codec, file->name);
    file->path = code_path(codec, file->path);
    CODEC_NUMBER(codec, file->length);
    CODEC_NUMBER(codec, file->checksum);
    CODEC_FLAGS(codec, &file->is_library);
    uint32_t previous = 0;
    CODEC_EACH (start, codec, &file->line_starts)
        previous = *start = previous + (uint32_t)codec_number(codec, *start - previous);
    CODEC_EACH (directive, codec, &file->directives) {
        CODEC_NUMBER(codec, directive->index);
        CODEC_NUMBER(codec, directive->line);
        directive->name = code_text(codec, directive->name);
        codec_require(codec, directive->name);
        directive->path = code_path(codec, directive->path);
        CODEC_NUMBER(codec, directive->checksum);
    }
}

static SourceFile *read_file(Codec *codec) {
    UnitStore *store = codec->store;
    const uint8_t *start = codec->next;
    Arena *results = codec->results, *scratch = codec->scratch, temporary = {0};
    SourceFile outline = {0};
    codec->results = codec->scratch = &temporary;
    code_outline(codec, &outline);
    codec->results = results;
    codec->scratch = scratch;

    uint64_t key = bytecode_checksum(start, (size_t)(codec->next - start));
    SourceFile *file = map_get_int(&store->files, key);
    if (!file)
        file = source_add_outline(store->diagnostics->sources, &outline);
    arena_free(&temporary);
    codec_require(codec, file);
    map_put_int(store->arena, &store->files, key, file);
    return file;
}

// A file that this build has written comes back as itself, with its text.
static void *code_file(Codec *codec, void *file) {
    if (codec->is_reading)
        return read_file(codec);
    const Buffer *record = &codec->unfinished;
    size_t start = record->length;
    code_outline(codec, file);
    map_put_int(codec->store->arena, &codec->store->files,
                bytecode_checksum(record->bytes + start, record->length - start), file);
    return file;
}

Span codec_span(Codec *codec, Span span) {
    if (codec->omits_spans)
        return span;
    const SourceFile *file = source_file_of(codec->store->diagnostics->sources, span);
    file = codec_shared(codec, code_file, file);
    if (!file)
        return SPAN_NONE;
    uint32_t end = MIN(MAX(span.start, span.end), file->base + file->length);
    uint64_t offset = codec_number(codec, span.start - file->base);
    uint64_t length = codec_number(codec, end - span.start);
    if (!codec->is_reading)
        return span;
    codec_require(codec, offset <= file->length && length <= file->length - offset);
    return (Span){file->base + (uint32_t)offset, file->base + (uint32_t)(offset + length)};
}
