// Building the terms of a format.
#include "compiler/typing/format/format_reader.h"

Term term_new(const Parser *parser, FormatTerm model) {
    while (model.count < COUNT_OF(model.arguments) && model.arguments[model.count])
        model.count++;
    return arena_copy(parser->typer->arena, &model, sizeof model);
}

Term number_term(const Parser *parser, LiteralKind kind, int64_t value) {
    return term_new(parser, (FormatTerm){TERM_LITERAL, .literal = {kind, .integer = value}});
}

Term string_term(const Parser *parser, const char *text, size_t length) {
    Name string = name_intern(parser->typer->names, text, length);
    return term_new(parser,
                    (FormatTerm){TERM_LITERAL, .literal = {LITERAL_STRING, .string = string}});
}

Term text_since(const Parser *parser, uint32_t start) {
    return string_term(parser, parser->source->text + start, parser->at - start);
}

Term term_chain(const Parser *parser, TermVec links, Term rest) {
    for (uint32_t i = links.count; i-- > 0;) {
        FormatTerm link = *links.items[i];
        link.arguments[link.count] = rest;
        rest = term_new(parser, link);
    }
    return rest;
}

Term format_term(const Parser *parser, const Sequence *sequence, Term text) {
    return TERM(parser, "format6", "Format",
                term_chain(parser, sequence->items, CONSTANT(parser, "fmt", "End_of_format")),
                text);
}

void sequence_add_item(const Parser *parser, Sequence *sequence, Term item) {
    VEC_PUSH(parser->typer->arena, &sequence->items, item);
}

void sequence_add_type(const Parser *parser, Sequence *sequence, const char *name) {
    VEC_PUSH(parser->typer->arena, &sequence->types, CONSTANT(parser, "fmtty_rel", name));
}

void sequence_add_types(const Parser *parser, Sequence *sequence, TermVec types) {
    VEC_EACH (type, &types)
        VEC_PUSH(parser->typer->arena, &sequence->types, *type);
}

void sequence_add_character(const Parser *parser, Sequence *sequence, char character) {
    sequence_add_item(
        parser, sequence,
        TERM(parser, "fmt", "Char_literal", number_term(parser, LITERAL_CHAR, (uint8_t)character)));
}
