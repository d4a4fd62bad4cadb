#include "profiler/analysis/sources.h"

#include "common/abi/sites.h"
#include "common/base/buffer.h"

#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

void sources_add(Profile *profile, const TraceFile *file) {
    Name name = name_of(&profile->names, file->name);
    SourceFile *source = map_get(&profile->files, name);
    if (source) {
        source->ambiguous |= source->checksum != file->checksum;
        return;
    }
    source = ARENA_NEW(&profile->arena, SourceFile);
    source->path = arena_string(&profile->arena, file->path, strlen(file->path));
    source->checksum = file->checksum;
    map_put(&profile->arena, &profile->files, name, source);
}

static void split_lines(Arena *arena, SourceFile *source, const char *text, size_t length) {
    const char *end = text + length;
    while (text < end) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t size = (size_t)((newline ? newline : end) - text);
        bool has_return = size > 0 && text[size - 1] == '\r';
        VEC_PUSH(arena, &source->lines, arena_string(arena, text, size - has_return));
        text += size + (newline != NULL);
    }
}

static void try_path(Arena *arena, SourceFile *source, const char *path) {
    struct stat status;
    Buffer text = {0};
    // The path comes from a trace, and so may name a pipe or a device.
    if (source->state != SOURCE_FOUND && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= MAX_SOURCE_BYTES && buffer_add_file(&text, path)) {
        const char *bytes = buffer_text(&text);
        size_t mark = strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        bool same = site_file_checksum(bytes, text.length) == source->checksum ||
                    site_file_checksum(bytes + mark, text.length - mark) == source->checksum;
        source->state = same && !source->ambiguous ? SOURCE_FOUND : SOURCE_CHANGED;
        if (source->state == SOURCE_FOUND)
            split_lines(arena, source, bytes + mark, text.length - mark);
    }
    buffer_free(&text);
}

const SourceFile *sources_find(Profile *profile, Name file) {
    static const SourceFile unrecorded = {.loaded = true, .state = SOURCE_UNRECORDED};
    SourceFile *source = map_get(&profile->files, file);
    if (!source || !source->checksum)
        return &unrecorded;
    if (!source->loaded) {
        source->loaded = true;
        source->state = SOURCE_MISSING;
        try_path(&profile->arena, source, source->path);
        try_path(&profile->arena, source, file->text);
        try_path(&profile->arena, source, basename(file->text));
    }
    return source;
}

const char *sources_line(Profile *profile, const Frame *frame) {
    const SourceFile *source = sources_find(profile, frame->file);
    return frame->line >= 1 && frame->line <= source->lines.count
               ? source->lines.items[frame->line - 1]
               : NULL;
}
