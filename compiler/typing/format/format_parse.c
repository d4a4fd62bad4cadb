// A format's text and its @ indications. The syntax is that of Printf, Scanf and Format together.
// The library parses formats at run time too, in CamlinternalFormatParser: the two must agree.
#include "compiler/typing/format/format_reader.h"

// Reads `<1 2>`, with at most `limit` numbers, and returns how many. If it is not there, 0.
static int parse_bracketed_numbers(Parser *parser, int64_t *numbers, int limit) {
    uint32_t start = parser->at;
    int count = 0;
    for (bool open = accept(parser, '<'); open; count++) {
        while (accept(parser, ' ')) {
        }
        if (count > 0 && accept(parser, '>'))
            return count;
        bool negative = accept(parser, '-');
        if (count == limit || !format_parse_number(parser, &numbers[count]))
            break;
        numbers[count] *= negative ? -1 : 1;
    }
    parser->at = start;
    return 0;
}

// The `<...>` after `@[` or `@{` is a format of its own.
static void add_opening(Parser *parser, Sequence *sequence, const char *name) {
    uint32_t start = parser->at;
    const char *text = parser->source->text;
    const char *close = peek(parser) == '<' ? memchr(text + start, '>', parser->end - start) : NULL;
    Sequence inner = {0};
    if (close) {
        Parser description = *parser;
        description.end = parser->at = (uint32_t)(close - text) + 1;
        format_parse_inner(&description, &inner, END);
    }
    Term format = format_term(parser, &inner, text_since(parser, start));
    sequence_add_item(
        parser, sequence,
        TERM(parser, "fmt", "Formatting_gen", TERM(parser, "formatting_gen", name, format)));
    sequence_add_types(parser, sequence, inner.types);
}

static Term parse_simple_indication(Parser *parser, uint32_t start, char letter) {
    static const char letters[] = "]}?\n.@%";
    static const char *const names[] = {"Close_box",      "Close_tag",     "FFlush",
                                        "Force_newline",  "Flush_newline", "Escaped_at",
                                        "Escaped_percent"};
    if (is_one_of(letter, letters))
        return CONSTANT(parser, "formatting_lit", names[strchr(letters, letter) - letters]);
    int64_t numbers[2] = {0, 0};
    if (is_one_of(letter, ", ;")) {
        if (letter != ';' || parse_bracketed_numbers(parser, numbers, 2) == 0) {
            numbers[0] = letter != ',';
            numbers[1] = 0;
        }
        return TERM(parser, "formatting_lit", "Break", text_since(parser, start),
                    number_term(parser, LITERAL_INT, numbers[0]),
                    number_term(parser, LITERAL_INT, numbers[1]));
    }
    parser->at--;
    if (parse_bracketed_numbers(parser, numbers, 1))
        return TERM(parser, "formatting_lit", "Magic_size", text_since(parser, start),
                    number_term(parser, LITERAL_INT, numbers[0]));
    parser->at++;
    return TERM(parser, "formatting_lit", "Scan_indic",
                number_term(parser, LITERAL_CHAR, (uint8_t)letter));
}

static void parse_indication(Parser *parser, Sequence *sequence) {
    uint32_t start = parser->at - 1;
    bool before_conversion = peek(parser) == '%' && (parser->at + 1 == parser->end ||
                                                     parser->source->text[parser->at + 1] != '%');
    if (peek(parser) == END || before_conversion) {
        sequence_add_character(parser, sequence, '@');
        return;
    }
    char letter = next(parser);
    parser->at += letter == '%';
    if (letter == '[' || letter == '{')
        add_opening(parser, sequence, letter == '[' ? "Open_box" : "Open_tag");
    else
        sequence_add_item(
            parser, sequence,
            TERM(parser, "fmt", "Formatting_lit", parse_simple_indication(parser, start, letter)));
}

// Reads to the end, or past `%closer`.
void format_parse_sequence(Parser *parser, Sequence *sequence, int closer) {
    for (;;) {
        uint32_t start = parser->at;
        while (peek(parser) != END && !is_one_of(peek(parser), "%@"))
            parser->at++;
        if (parser->at == start + 1)
            sequence_add_character(parser, sequence, parser->source->text[start]);
        else if (parser->at > start)
            sequence_add_item(parser, sequence,
                              TERM(parser, "fmt", "String_literal", text_since(parser, start)));
        if (peek(parser) == END && closer != END)
            fail(parser, parser->at, closer == ')' ? "%) is missing" : "%} is missing");
        if (peek(parser) == END)
            return;
        if (next(parser) == '@')
            parse_indication(parser, sequence);
        else if (closer != END && accept(parser, closer))
            return;
        else
            format_parse_conversion(parser, sequence);
    }
}

const FormatTerm *format_parse(Typer *typer, Name text, Span span) {
    Parser parser = {typer, text, span, 0, text->length};
    Sequence sequence = {0};
    format_parse_sequence(&parser, &sequence, END);
    return format_term(&parser, &sequence, text_since(&parser, 0));
}
