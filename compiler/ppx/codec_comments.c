// Documentation comments, which Parsetree has as attributes. Cria's tree has none, so they are
// looked for beside each declaration as it is written.
#include "compiler/ppx/codec.h"

// Whether only spaces lie between the offsets, and no blank line.
static bool are_adjacent(const SourceFile *file, uint32_t from, uint32_t to) {
    int newlines = 0;
    for (const char *at = file->text + (from - file->base); at < file->text + (to - file->base);
         at++) {
        newlines += *at == '\n';
        if (!strchr(" \t\r\n", *at) || newlines > 1)
            return false;
    }
    return true;
}

// The index of the first comment that starts at the offset or later.
static uint32_t first_from(const SourceFile *file, uint32_t offset) {
    uint32_t low = 0, high = file->documentation.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (file->documentation.items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_comment(Codec *codec, AstAttributes *attributes, Span comment, CommentSide side) {
    enum { OPENING = sizeof "(**" - 1, CLOSING = sizeof "*)" - 1 };
    Arena *arena = &codec->scratch;
    if (map_get_int(&codec->claimed_comments, comment.start))
        return;
    if (side == COMMENT_AFTER)
        map_put_int(arena, &codec->claimed_comments, comment.start, codec);
    Name text = name_intern(codec->names, codec_source_at(codec, comment) + OPENING,
                            comment.end - comment.start - OPENING - CLOSING);
    AstExpr string = {AST_EXPR_CONSTANT, comment, .constant = {AST_CONST_STRING, .text = text}};
    AstStructureItem item = {AST_STR_EVAL, comment,
                             .expr = arena_copy(arena, &string, sizeof string)};
    AstAttribute attribute = {{name_of(codec->names, "ocaml.doc"), comment}, .span = comment};
    VEC_PUSH(arena, &attribute.payload.structure, arena_copy(arena, &item, sizeof item));
    VEC_PUSH(arena, attributes, attribute);
}

void codec_documented(Codec *codec, Datum *datum, AstAttributes *attributes, Span span,
                      CommentSide side) {
    const SourceFile *file =
        codec->reads ? NULL : source_file_of(codec->diagnostics->sources, span);
    if (!file) {
        codec_attributes(codec, datum, attributes);
        return;
    }
    const Span *comments = file->documentation.items;
    uint32_t before = first_from(file, span.start), after = first_from(file, span.end);
    AstAttributes all = {0};
    if (side == COMMENT_AROUND && before > 0 &&
        are_adjacent(file, comments[before - 1].end, span.start))
        add_comment(codec, &all, comments[before - 1], side);
    VEC_EACH (attribute, attributes)
        VEC_PUSH(&codec->scratch, &all, *attribute);
    if (after < file->documentation.count && are_adjacent(file, span.end, comments[after].start))
        add_comment(codec, &all, comments[after], side);
    codec_attributes(codec, datum, &all);
}
