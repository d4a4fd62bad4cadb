// The syntax is that of Printf, Scanf and Format together. The library parses formats at run time
// too, in CamlinternalFormat: the two must agree.
#include "compiler/typing/format_parse.h"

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

// A width or a precision.
typedef struct {
    enum { AMOUNT_NONE, AMOUNT_NUMBER, AMOUNT_STAR } kind;
    int64_t number;
} Amount;

typedef struct {
    uint32_t start;
    char flags[8]; // those not accounted for yet
    bool ignored;
    const char *alignment;
    Amount width, precision;
    char letter;
} Conversion;

enum { END = -1 };
enum { MAX_DEPTH = 12 }; // of formats inside formats: each level may double the size of the type

static void parse_sequence(Parser *parser, Sequence *sequence, int closer);

static _Noreturn void fail(const Parser *parser, uint32_t position, const char *problem) {
    diagnostics_error(parser->typer->diagnostics, parser->span,
                      "Invalid format: at character %u, %s", position, problem);
}

static int peek(const Parser *parser) {
    return parser->at < parser->end ? (uint8_t)parser->source->text[parser->at] : END;
}

static bool accept(Parser *parser, int expected) {
    bool found = peek(parser) == expected;
    parser->at += found;
    return found;
}

static char next(Parser *parser) {
    if (peek(parser) == END)
        fail(parser, parser->at, "it ends in the middle of a conversion");
    return parser->source->text[parser->at++];
}

static bool is_one_of(int character, const char *set) {
    return character > 0 && strchr(set, character);
}

// ---- Terms

static Term term_new(const Parser *parser, FormatTerm model) {
    while (model.count < COUNT_OF(model.arguments) && model.arguments[model.count])
        model.count++;
    return arena_copy(parser->typer->arena, &model, sizeof model);
}

#define TERM(parser, type, name, ...)                                                              \
    term_new(parser, (FormatTerm){TERM_CONSTRUCTOR, type, name, .arguments = {__VA_ARGS__}})
#define CONSTANT(parser, type, name) TERM(parser, type, name, NULL)

static Term number_term(const Parser *parser, LiteralKind kind, int64_t value) {
    return term_new(parser, (FormatTerm){TERM_LITERAL, .literal = {kind, .integer = value}});
}

static Term string_term(const Parser *parser, const char *text, size_t length) {
    Name string = name_intern(parser->typer->names, text, length);
    return term_new(parser,
                    (FormatTerm){TERM_LITERAL, .literal = {LITERAL_STRING, .string = string}});
}

static Term text_since(const Parser *parser, uint32_t start) {
    return string_term(parser, parser->source->text + start, parser->at - start);
}

static Term chain(const Parser *parser, TermVec links, Term rest) {
    for (uint32_t i = links.count; i-- > 0;) {
        FormatTerm link = *links.items[i];
        link.arguments[link.count] = rest;
        rest = term_new(parser, link);
    }
    return rest;
}

static Term format_term(const Parser *parser, const Sequence *sequence, Term text) {
    return TERM(parser, "format6", "Format",
                chain(parser, sequence->items, CONSTANT(parser, "fmt", "End_of_format")), text);
}

static void add_item(const Parser *parser, Sequence *sequence, Term item) {
    VEC_PUSH(parser->typer->arena, &sequence->items, item);
}

static void add_type(const Parser *parser, Sequence *sequence, const char *name) {
    VEC_PUSH(parser->typer->arena, &sequence->types, CONSTANT(parser, "fmtty_rel", name));
}

static void add_types(const Parser *parser, Sequence *sequence, TermVec types) {
    VEC_EACH (type, &types)
        VEC_PUSH(parser->typer->arena, &sequence->types, *type);
}

static void add_character(const Parser *parser, Sequence *sequence, char character) {
    add_item(
        parser, sequence,
        TERM(parser, "fmt", "Char_literal", number_term(parser, LITERAL_CHAR, (uint8_t)character)));
}

// ---- Flags, widths and precisions

static bool take_flag(Conversion *conversion, char flag) {
    char *place = strchr(conversion->flags, flag);
    if (place)
        memmove(place, place + 1, strlen(place));
    return place != NULL;
}

static bool parse_number(Parser *parser, int64_t *number) {
    uint32_t start = parser->at;
    for (*number = 0; is_one_of(peek(parser), "0123456789");) {
        *number = *number * 10 + (next(parser) - '0');
        if (*number > ((int64_t)1 << 57) - 9)
            fail(parser, start, "this number is too large");
    }
    return parser->at > start;
}

static Amount parse_amount(Parser *parser) {
    Amount amount = {0};
    amount.kind = accept(parser, '*')                    ? AMOUNT_STAR
                  : parse_number(parser, &amount.number) ? AMOUNT_NUMBER
                                                         : AMOUNT_NONE;
    return amount;
}

static Conversion parse_specification(Parser *parser) {
    Conversion conversion = {.start = parser->at - 1};
    while (is_one_of(peek(parser), "_0-+# ")) {
        char flag = next(parser);
        if (strchr(conversion.flags, flag) || (flag == '_' && conversion.flags[0]))
            fail(parser, parser->at - 1, "this flag is repeated or out of place");
        conversion.flags[strlen(conversion.flags)] = flag;
    }
    conversion.ignored = take_flag(&conversion, '_');
    bool zeros = take_flag(&conversion, '0'), left = take_flag(&conversion, '-');
    conversion.width = parse_amount(parser);
    if (left && (zeros || conversion.width.kind == AMOUNT_NONE))
        fail(parser, conversion.start, "the flag - needs a width, and excludes the flag 0");
    conversion.alignment = left ? "Left" : zeros ? "Zeros" : "Right";
    if (conversion.width.kind == AMOUNT_NONE && zeros) {
        conversion.width.kind = AMOUNT_NUMBER; // the 0 was the width
        conversion.alignment = "Right";
    }
    if (accept(parser, '.')) {
        conversion.precision = parse_amount(parser);
        if (conversion.precision.kind == AMOUNT_NONE)
            fail(parser, parser->at - 1, "a precision must follow the dot");
    }
    conversion.letter = next(parser);
    return conversion;
}

static _Noreturn void reject_part(const Parser *parser, const Conversion *conversion,
                                  const char *part) {
    fail(parser, conversion->start,
         arena_printf(parser->typer->arena, "%%%c cannot have %s here", conversion->letter, part));
}

// Once the conversion has taken the flags that it knows.
static void check_specification(const Parser *parser, const Conversion *conversion) {
    char letter = conversion->letter;
    bool is_integer = is_one_of(letter, "dixXou"), is_float = is_one_of(letter, "feEgGFhH");
    bool has_precision = conversion->precision.kind != AMOUNT_NONE;
    bool is_next_char =
        letter == 'c' && conversion->width.kind == AMOUNT_NUMBER && conversion->width.number == 0;
    if (conversion->flags[0])
        reject_part(parser, conversion,
                    arena_printf(parser->typer->arena, "the flag '%c'", conversion->flags[0]));
    if (has_precision && !is_float && !(is_integer && !conversion->ignored))
        reject_part(parser, conversion, "a precision");
    if (conversion->width.kind != AMOUNT_NONE && !is_integer && !is_float && !is_next_char &&
        !is_one_of(letter, "sSbB[{("))
        reject_part(parser, conversion, "a width");
    if (strcmp(conversion->alignment, "Zeros") == 0 && (is_integer ? has_precision : !is_float))
        reject_part(parser, conversion, "the flag 0");
    if (strcmp(conversion->alignment, "Right") != 0 &&
        (conversion->ignored || is_one_of(letter, "[{(c")))
        reject_part(parser, conversion, "an alignment");
    if (conversion->ignored && is_one_of(letter, "%@,"))
        reject_part(parser, conversion, "the flag _");
}

static Term padding_term(const Parser *parser, Sequence *sequence, const Conversion *conversion) {
    Term alignment = CONSTANT(parser, "padty", conversion->alignment);
    if (conversion->width.kind == AMOUNT_NONE)
        return CONSTANT(parser, "padding", "No_padding");
    if (conversion->width.kind == AMOUNT_NUMBER)
        return TERM(parser, "padding", "Lit_padding", alignment,
                    number_term(parser, LITERAL_INT, conversion->width.number));
    add_type(parser, sequence, "Int_ty");
    return TERM(parser, "padding", "Arg_padding", alignment);
}

static Term precision_term(const Parser *parser, Sequence *sequence, Amount precision) {
    if (precision.kind == AMOUNT_NONE)
        return CONSTANT(parser, "precision", "No_precision");
    if (precision.kind == AMOUNT_NUMBER)
        return TERM(parser, "precision", "Lit_precision",
                    number_term(parser, LITERAL_INT, precision.number));
    add_type(parser, sequence, "Int_ty");
    return CONSTANT(parser, "precision", "Arg_precision");
}

static Term optional_amount(const Parser *parser, const Conversion *conversion, Amount amount) {
    if (amount.kind == AMOUNT_STAR)
        fail(parser, conversion->start,
             "this conversion cannot take its width or precision from *");
    Term number =
        amount.kind == AMOUNT_NUMBER ? number_term(parser, LITERAL_INT, amount.number) : NULL;
    return term_new(parser, (FormatTerm){TERM_OPTION, .arguments = {number}});
}

static Term optional_width(const Parser *parser, const Conversion *conversion) {
    return optional_amount(parser, conversion, conversion->width);
}

// ---- Conversions

typedef struct {
    const char *item, *ignored, *type;
} Spelling;

// Adds a conversion whose arguments do not depend on whether it is ignored.
static void add_conversion(const Parser *parser, Sequence *sequence, const Conversion *conversion,
                           Spelling spelling, Term first, Term second) {
    if (conversion->ignored && !spelling.ignored)
        fail(parser, conversion->start, "this conversion cannot have the flag _");
    if (conversion->ignored) {
        add_item(parser, sequence,
                 TERM(parser, "fmt", "Ignored_param",
                      TERM(parser, "ignored", spelling.ignored, first, second)));
        return;
    }
    add_item(parser, sequence, TERM(parser, "fmt", spelling.item, first, second));
    if (spelling.type)
        add_type(parser, sequence, spelling.type);
}

static void add_plain(const Parser *parser, Sequence *sequence, const Conversion *conversion,
                      Spelling spelling) {
    add_conversion(parser, sequence, conversion, spelling, NULL, NULL);
}

// Strings and booleans.
static void add_padded(const Parser *parser, Sequence *sequence, const Conversion *conversion,
                       Spelling spelling) {

    Term width = conversion->ignored ? optional_width(parser, conversion)
                                     : padding_term(parser, sequence, conversion);
    add_conversion(parser, sequence, conversion, spelling, width, NULL);
}

static void add_number(const Parser *parser, Sequence *sequence, const Conversion *conversion,
                       Spelling spelling, Term style) {
    Term padding = padding_term(parser, sequence, conversion);
    Term precision = precision_term(parser, sequence, conversion->precision);
    add_item(parser, sequence, TERM(parser, "fmt", spelling.item, style, padding, precision));
    add_type(parser, sequence, spelling.type);
}

static void add_integer(const Parser *parser, Sequence *sequence, Conversion *conversion,
                        Spelling spelling) {
    char letter = conversion->letter;
    bool is_signed = letter == 'd' || letter == 'i';
    const char *flag = is_signed && take_flag(conversion, '+')   ? "p"
                       : is_signed && take_flag(conversion, ' ') ? "s"
                       : take_flag(conversion, '#')              ? "C"
                                                                 : "";
    Term style =
        CONSTANT(parser, "int_conv", arena_printf(parser->typer->arena, "Int_%s%c", flag, letter));

    if (conversion->ignored)
        add_conversion(parser, sequence, conversion, spelling, style,
                       optional_width(parser, conversion));
    else
        add_number(parser, sequence, conversion, spelling, style);
}

static void add_float(const Parser *parser, Sequence *sequence, Conversion *conversion) {
    Spelling spelling = {"Float", "Ignored_float", "Float_ty"};
    const char *sign = take_flag(conversion, '+')   ? "Float_flag_p"
                       : take_flag(conversion, ' ') ? "Float_flag_s"
                                                    : "Float_flag_";
    const char *kind = take_flag(conversion, '#') && conversion->letter == 'F'
                           ? "Float_CF"
                           : arena_printf(parser->typer->arena, "Float_%c", conversion->letter);
    if (conversion->ignored) {
        add_conversion(parser, sequence, conversion, spelling, optional_width(parser, conversion),
                       optional_amount(parser, conversion, conversion->precision));
        return;
    }
    Term style = term_new(
        parser, (FormatTerm){TERM_PAIR, .arguments = {CONSTANT(parser, "float_flag_conv", sign),
                                                      CONSTANT(parser, "float_kind_conv", kind)}});
    add_number(parser, sequence, conversion, spelling, style);
}

// %l, %n and %L are counters, unless a letter follows that makes them sizes of integers.
static void add_sized(Parser *parser, Sequence *sequence, Conversion *conversion) {
    char size = conversion->letter;
    if (size == 'N' || !is_one_of(peek(parser), "dixXou")) {
        const char *counter = size == 'l'   ? "Line_counter"
                              : size == 'n' ? "Char_counter"
                                            : "Token_counter";
        add_conversion(parser, sequence, conversion,
                       (Spelling){"Scan_get_counter", "Ignored_scan_get_counter", "Int_ty"},
                       CONSTANT(parser, "counter", counter), NULL);
        return;
    }
    conversion->letter = next(parser);
    add_integer(parser, sequence, conversion,
                size == 'l'   ? (Spelling){"Int32", "Ignored_int32", "Int32_ty"}
                : size == 'n' ? (Spelling){"Nativeint", "Ignored_nativeint", "Nativeint_ty"}
                              : (Spelling){"Int64", "Ignored_int64", "Int64_ty"});
}

static uint8_t next_in_set(Parser *parser) {
    char character = next(parser);
    if (character != '%')
        return (uint8_t)character;
    if (!is_one_of(peek(parser), "%@") && peek(parser) != ']' && peek(parser) != '-')
        fail(parser, parser->at - 1, "a % in a set of characters must be written %%");
    return is_one_of(peek(parser), "%@") ? (uint8_t)next(parser) : '%';
}

static Term parse_character_set(Parser *parser) {
    uint8_t bits[32] = {0};
    bool negated = accept(parser, '^'), is_first = true;
    do {
        bool may_start_range = is_first || peek(parser) != '-';
        unsigned first = next_in_set(parser), last = first;
        if (may_start_range && accept(parser, '-')) {
            if (peek(parser) == ']')
                parser->at--;
            else
                last = next_in_set(parser);
        }
        for (unsigned character = first; character <= last; character++)
            bits[character / 8] |= 1U << character % 8;
        is_first = false;
    } while (!accept(parser, ']'));
    for (size_t i = 0; negated && i < sizeof bits; i++)
        bits[i] ^= 0xff;
    return string_term(parser, (const char *)bits, sizeof bits);
}

static void parse_inner(Parser *parser, Sequence *inner, int closer) {
    if (++parser->depth > MAX_DEPTH)
        fail(parser, parser->at,
             arena_printf(parser->typer->arena,
                          "formats are nested too deeply: the limit is %d levels", MAX_DEPTH));
    parse_sequence(parser, inner, closer);
    parser->depth--;
}

// %{ ... %} and %( ... %)
static void add_nested(Parser *parser, Sequence *sequence, const Conversion *conversion) {
    bool substitutes = conversion->letter == '(';
    Sequence inner = {0};
    parse_inner(parser, &inner, substitutes ? ')' : '}');
    Term type = chain(parser, inner.types, CONSTANT(parser, "fmtty_rel", "End_of_fmtty"));
    add_conversion(parser, sequence, conversion,
                   substitutes ? (Spelling){"Format_subst", "Ignored_format_subst"}
                               : (Spelling){"Format_arg", "Ignored_format_arg"},
                   optional_width(parser, conversion), type);
    if (conversion->ignored && substitutes)
        add_types(parser, sequence, inner.types);
    if (!conversion->ignored)
        VEC_PUSH(parser->typer->arena, &sequence->types,
                 TERM(parser, "fmtty_rel", substitutes ? "Format_subst_ty" : "Format_arg_ty", type,
                      substitutes ? type : NULL));
}

static void add_other(Parser *parser, Sequence *sequence, const Conversion *conversion) {
    switch (conversion->letter) {
    case 'c':

        add_plain(parser, sequence, conversion,
                  conversion->width.kind == AMOUNT_NUMBER && conversion->width.number == 0
                      ? (Spelling){"Scan_next_char", "Ignored_scan_next_char", "Char_ty"}
                      : (Spelling){"Char", "Ignored_char", "Char_ty"});
        return;
    case 'C':
        add_plain(parser, sequence, conversion,
                  (Spelling){"Caml_char", "Ignored_caml_char", "Char_ty"});
        return;
    case 'a':
        add_plain(parser, sequence, conversion, (Spelling){"Alpha", NULL, "Alpha_ty"});
        return;
    case 't':
        add_plain(parser, sequence, conversion, (Spelling){"Theta", NULL, "Theta_ty"});
        return;
    case 'r':
        add_plain(parser, sequence, conversion,
                  (Spelling){"Reader", "Ignored_reader", "Reader_ty"});
        if (conversion->ignored)
            add_type(parser, sequence, "Ignored_reader_ty");
        return;
    case '!':
        add_plain(parser, sequence, conversion, (Spelling){"Flush"});
        return;
    case '%':
    case '@':
        add_character(parser, sequence, conversion->letter);
        return;
    case ',':
        return;
    case '[':
        add_conversion(parser, sequence, conversion,
                       (Spelling){"Scan_char_set", "Ignored_scan_char_set", "String_ty"},
                       optional_width(parser, conversion), parse_character_set(parser));
        return;
    default:
        fail(parser, conversion->start,
             arena_printf(parser->typer->arena, "%%%c is not a conversion", conversion->letter));
    }
}

static void parse_conversion(Parser *parser, Sequence *sequence) {
    Conversion conversion = parse_specification(parser);
    char letter = conversion.letter;
    if (is_one_of(letter, "dixXou"))
        add_integer(parser, sequence, &conversion, (Spelling){"Int", "Ignored_int", "Int_ty"});
    else if (is_one_of(letter, "lnLN"))
        add_sized(parser, sequence, &conversion);
    else if (is_one_of(letter, "feEgGFhH"))
        add_float(parser, sequence, &conversion);
    else if (letter == 's')
        add_padded(parser, sequence, &conversion,
                   (Spelling){"String", "Ignored_string", "String_ty"});
    else if (letter == 'S')
        add_padded(parser, sequence, &conversion,
                   (Spelling){"Caml_string", "Ignored_caml_string", "String_ty"});
    else if (is_one_of(letter, "bB"))
        add_padded(parser, sequence, &conversion, (Spelling){"Bool", "Ignored_bool", "Bool_ty"});
    else if (is_one_of(letter, "{("))
        add_nested(parser, sequence, &conversion);
    else
        add_other(parser, sequence, &conversion);
    check_specification(parser, &conversion);
}

// ---- Pretty-printing indications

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
        if (count == limit || !parse_number(parser, &numbers[count]))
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
        parse_inner(&description, &inner, END);
    }
    Term format = format_term(parser, &inner, text_since(parser, start));
    add_item(parser, sequence,
             TERM(parser, "fmt", "Formatting_gen", TERM(parser, "formatting_gen", name, format)));
    add_types(parser, sequence, inner.types);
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
        add_character(parser, sequence, '@');
        return;
    }
    char letter = next(parser);
    parser->at += letter == '%';
    if (letter == '[' || letter == '{')
        add_opening(parser, sequence, letter == '[' ? "Open_box" : "Open_tag");
    else
        add_item(
            parser, sequence,
            TERM(parser, "fmt", "Formatting_lit", parse_simple_indication(parser, start, letter)));
}

// Reads to the end, or past `%closer`.
static void parse_sequence(Parser *parser, Sequence *sequence, int closer) {
    for (;;) {
        uint32_t start = parser->at;
        while (peek(parser) != END && !is_one_of(peek(parser), "%@"))
            parser->at++;
        if (parser->at == start + 1)
            add_character(parser, sequence, parser->source->text[start]);
        else if (parser->at > start)
            add_item(parser, sequence,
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
            parse_conversion(parser, sequence);
    }
}

const FormatTerm *format_parse(Typer *typer, Name text, Span span) {
    Parser parser = {typer, text, span, 0, text->length};
    Sequence sequence = {0};
    parse_sequence(&parser, &sequence, END);
    return format_term(&parser, &sequence, text_since(&parser, 0));
}
