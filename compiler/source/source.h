// Source files and places in them. The files of a SourceSet lie end to end in one range of
// offsets, so a Span is two numbers and still knows its file. Offset 0 is in no file.
#pragma once
#include "common/base/map.h"
#include "common/base/vec.h"

// The bytes [start, end). A zeroed Span is no place.
typedef struct {
    uint32_t start, end;
} Span;

#define SPAN_NONE ((Span){0, 0})

// A `# 12 "name"` directive: from the line at `index` of `line_starts`, lines count from `line`.
typedef struct {
    uint32_t index, line;
    const char *name;
    const char *path;  // as in SourceFile: where a file of that name lay, or NULL
    uint32_t checksum; // of that file
} LineDirective;

// What OCaml's flags change in the way that a text is parsed.
typedef struct {
    bool indexes_unchecked;              // -unsafe: a.(i) is Array.unsafe_get a i
    bool effect_is_name, nonrec_is_name; // -keywords, for a version that lacked them
} SourceDialect;

typedef struct {
    const char *name; // as messages and backtraces print it
    const char *path; // that it was read from, absolute and free of links; or NULL
    // Followed by a NUL; without the byte order mark, if the file had one. NULL for an outline.
    const char *text;
    uint32_t length;
    uint32_t checksum; // site_file_checksum of the file at `path`
    uint32_t base;     // the offset of text[0]
    bool is_library;   // part of Cria's own library: it gets no warnings, and profiles look past it
    SourceDialect dialect;
    VEC(uint32_t) line_starts; // indexes into `text`
    VEC(LineDirective) directives;
    VEC(Span) documentation; // its (** comments *), in order, once it is lexed
} SourceFile;

// A zeroed SourceSet is empty and ready.
typedef struct {
    Arena arena;
    VEC(SourceFile *) files;
    Map ghosts; // see source_add_ghost
} SourceSet;

// A span as OCaml counts it: lines from 1, columns in bytes from 0, line directives obeyed.
typedef struct {
    const SourceFile *source; // NULL for SPAN_NONE
    const char *file;         // "_none_" for SPAN_NONE
    const char *path;         // of `file`, or NULL
    uint32_t checksum;        // of `file`
    uint32_t line, end_line;
    uint32_t column;     // of the start, in `line`
    uint32_t end_column; // of the end, in `end_line`
    uint32_t end_offset; // of the end, counted from the start of `line`
} SourcePosition;

// Adds a copy of `text` as a file.
SourceFile *source_add(SourceSet *sources, const char *name, const char *text, size_t length);

// Adds the file at `path`, under `name`. Returns NULL, with errno set, if it cannot be read.
SourceFile *source_read(SourceSet *sources, const char *path, const char *name);

// Notes that the text of `file` is what lies at `path`.
void source_set_path(SourceSet *sources, SourceFile *file, const char *path);

// Adds an outline: a file that has lines but no text, for the spans of a compiled unit or of a
// binary tree. It copies every field of `outline` but `text` and `base`. Returns NULL if the
// tables contradict each other or there is no room, so they may come from a damaged file.
SourceFile *source_add_outline(SourceSet *sources, const SourceFile *outline);

// Records that the line after the one holding `offset` is line `line` of `name`. The lexer calls
// this in order of offsets.
void source_add_directive(SourceSet *sources, SourceFile *file, uint32_t offset, uint32_t line,
                          const char *name);

// A rewriter marks the code that it makes as ghost, though it has the span of the user's.
void source_add_ghost(SourceSet *sources, Span span);
bool source_is_ghost(const SourceSet *sources, Span span);
void source_set_free(SourceSet *sources);

// NULL for SPAN_NONE.
const SourceFile *source_file_of(const SourceSet *sources, Span span);
SourcePosition source_position(const SourceSet *sources, Span span);

// The index in `line_starts` of the line that holds `offset`, whatever directives say.
uint32_t source_line_index(const SourceFile *file, uint32_t offset);

// The text of the line at `index` of `line_starts`, without its line ending. Not for outlines.
const char *source_line_text(const SourceFile *file, uint32_t index, uint32_t *length);

static inline bool span_is_none(Span span) {
    return span.start == 0;
}

// From the start of `first` to the end of `last`.
static inline Span span_join(Span first, Span last) {
    return (Span){first.start, last.end};
}

static inline bool source_is_library(const SourceSet *sources, Span span) {
    const SourceFile *file = source_file_of(sources, span);
    return file && file->is_library;
}
