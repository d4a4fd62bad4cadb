#include "compiler/project/sexp.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 1000 };

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const SourceFile *file;
    const char *at, *end;
} Reader;

static Span span_of(const Reader *reader, const char *from, const char *to) {
    const SourceFile *file = reader->file;
    return (Span){file->base + (uint32_t)(from - file->text),
                  file->base + (uint32_t)(to - file->text)};
}

static _Noreturn void fail_at(const Reader *reader, const char *place, const char *message) {
    diagnostics_error(reader->diagnostics, span_of(reader, place, place + 1), "%s", message);
}

static void skip_blanks(Reader *reader) {
    while (isspace((unsigned char)*reader->at) || *reader->at == ';')
        reader->at += *reader->at == ';' ? strcspn(reader->at, "\n") : 1;
}

// After the backslash.
static void add_escape(Reader *reader, Buffer *text) {
    static const char letters[] = "nrbt", codes[] = "\n\r\b\t";
    char first = *reader->at++;
    const char *letter = first ? strchr(letters, first) : NULL;
    if (first == '\n' || first == '\r') {
        reader->at += first == '\r' && *reader->at == '\n';
        reader->at += strspn(reader->at, " \t");
    } else if ((first == 'x' || isdigit((unsigned char)first)) && reader->end - reader->at >= 2) {
        char digits[] = {first == 'x' ? '0' : first, reader->at[0], reader->at[1], '\0'};
        buffer_add_char(text, (char)strtol(digits, NULL, first == 'x' ? 16 : 10));
        reader->at += 2;
    } else {
        buffer_add_char(text, letter ? codes[letter - letters] : first);
    }
}

static const char *read_quoted(Reader *reader) {
    const char *opening = reader->at++;
    if (reader->at[0] == '\\' && (reader->at[1] == '|' || reader->at[1] == '>')) {
        const char *line = reader->at + 2; // Such a string ends with its line.
        reader->at = line + strcspn(line, "\r\n");
        return arena_string(reader->arena, line, (size_t)(reader->at - line));
    }
    Buffer text = {0};
    while (reader->at < reader->end && *reader->at != '"') {
        char next = *reader->at++;
        if (next == '\\' && reader->at < reader->end)
            add_escape(reader, &text);
        else
            buffer_add_char(&text, next);
    }
    const char *atom = buffer_finish(&text, reader->arena);
    if (reader->at++ == reader->end)
        fail_at(reader, opening, "This string is not terminated");
    return atom;
}

static const char *read_atom(Reader *reader) {
    const char *start = reader->at;
    reader->at += strcspn(start, " \t\r\n\f\v();\"");
    if (reader->at == start)
        fail_at(reader, start, "Illegal character in a dune file");
    return arena_string(reader->arena, start, (size_t)(reader->at - start));
}

// Stops at a closing parenthesis, or at the end.
static Sexps read_items(Reader *reader, int depth) {
    VEC(Sexp) items = {0};
    for (skip_blanks(reader); reader->at < reader->end && *reader->at != ')'; skip_blanks(reader)) {
        const char *start = reader->at;
        Sexp item = {0};
        if (*start != '(') {
            item.atom = *start == '"' ? read_quoted(reader) : read_atom(reader);
        } else if (depth == MAX_DEPTH) {
            fail_at(reader, start, "These parentheses are nested too deeply");
        } else {
            reader->at++;
            item.list = read_items(reader, depth + 1);
            if (reader->at++ == reader->end)
                fail_at(reader, start, "This parenthesis is never closed");
        }
        item.span = span_of(reader, start, reader->at);
        VEC_PUSH(reader->arena, &items, item);
    }
    return (Sexps){items.items, items.count};
}

Sexps sexp_parse(Arena *arena, Diagnostics *diagnostics, const SourceFile *file) {
    Reader reader = {arena, diagnostics, file, file->text, file->text + file->length};
    Sexps items = read_items(&reader, 0);
    if (reader.at < reader.end)
        fail_at(&reader, reader.at, "This parenthesis closes nothing");
    return items;
}

bool sexp_is(const Sexp *sexp, const char *atom) {
    return sexp->atom && strcmp(sexp->atom, atom) == 0;
}

bool sexp_has_head(const Sexp *sexp, const char *head) {
    return sexp->list.count > 0 && sexp_is(&sexp->list.items[0], head);
}

Sexps sexp_tail(const Sexp *sexp) {
    if (!sexp || sexp->list.count == 0)
        return (Sexps){0};
    return (Sexps){sexp->list.items + 1, sexp->list.count - 1};
}

const Sexp *sexp_field(const Sexp *sexp, const char *name) {
    VEC_EACH (item, &sexp->list)
        if (sexp_has_head(item, name))
            return item;
    return NULL;
}
