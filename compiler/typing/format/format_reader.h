// What the files that parse format strings share. For them only.
#pragma once
#include "compiler/typing/format/format_parse.h"

typedef const FormatTerm *Term;
typedef VEC(Term) TermVec;

// Constructors that still lack their last argument, which is the rest of the list.
typedef struct {
    TermVec items; // of the format
    TermVec types; // of the arguments that it takes
} Sequence;

typedef struct {
    Typer *typer;
    Name source;
    Span span;
    uint32_t at, end;
    unsigned depth;
} Parser;

enum { END = -1 };

static inline _Noreturn void fail(const Parser *parser, uint32_t position, const char *problem) {
    diagnostics_error(parser->typer->diagnostics, parser->span,
                      "Invalid format: at character %u, %s", position, problem);
}

static inline int peek(const Parser *parser) {
    return parser->at < parser->end ? (uint8_t)parser->source->text[parser->at] : END;
}

static inline bool accept(Parser *parser, int expected) {
    bool found = peek(parser) == expected;
    parser->at += found;
    return found;
}

static inline char next(Parser *parser) {
    if (peek(parser) == END)
        fail(parser, parser->at, "it ends in the middle of a conversion");
    return parser->source->text[parser->at++];
}

static inline bool is_one_of(int character, const char *set) {
    return character > 0 && strchr(set, character);
}

// format_terms.c
Term term_new(const Parser *parser, FormatTerm model);
Term number_term(const Parser *parser, LiteralKind kind, int64_t value);
Term string_term(const Parser *parser, const char *text, size_t length);
Term text_since(const Parser *parser, uint32_t start);
Term term_chain(const Parser *parser, TermVec links, Term rest);
Term format_term(const Parser *parser, const Sequence *sequence, Term text);
void sequence_add_item(const Parser *parser, Sequence *sequence, Term item);
void sequence_add_type(const Parser *parser, Sequence *sequence, const char *name);
void sequence_add_types(const Parser *parser, Sequence *sequence, TermVec types);
void sequence_add_character(const Parser *parser, Sequence *sequence, char character);

#define TERM(parser, type, name, ...)                                                              \
    term_new(parser, (FormatTerm){TERM_CONSTRUCTOR, type, name, .arguments = {__VA_ARGS__}})
#define CONSTANT(parser, type, name) TERM(parser, type, name, NULL)

// format_conversions.c
bool format_parse_number(Parser *parser, int64_t *number);
void format_parse_inner(Parser *parser, Sequence *inner, int closer);
void format_parse_conversion(Parser *parser, Sequence *sequence);

// format_parse.c
void format_parse_sequence(Parser *parser, Sequence *sequence, int closer);
