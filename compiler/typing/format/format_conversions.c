// What follows a % in a format.
#include "compiler/typing/format/format_reader.h"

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

enum { MAX_DEPTH = 12 }; // of formats inside formats: each level may double the size of the type

// ---- Flags, widths and precisions

static bool take_flag(Conversion *conversion, char flag) {
    char *place = strchr(conversion->flags, flag);
    if (place)
        memmove(place, place + 1, strlen(place));
    return place != NULL;
}

static bool take_plus(Conversion *conversion) {
    return !conversion->ignored && take_flag(conversion, '+');
}

bool format_parse_number(Parser *parser, int64_t *number) {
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
    amount.kind = accept(parser, '*')                           ? AMOUNT_STAR
                  : format_parse_number(parser, &amount.number) ? AMOUNT_NUMBER
                                                                : AMOUNT_NONE;
    return amount;
}

static bool is_strict(const Parser *parser) {
    return !parser->typer->dialect.legacy_formats;
}

static void parse_flags(Parser *parser, Conversion *conversion) {
    while (is_one_of(peek(parser), "_0-+# ")) {
        char flag = next(parser);
        bool is_repeated = strchr(conversion->flags, flag);
        if (flag == '_' ? conversion->flags[0] : is_repeated && is_strict(parser))
            fail(parser, parser->at - 1, "this flag is repeated or out of place");
        if (!is_repeated)
            conversion->flags[strlen(conversion->flags)] = flag;
    }
}

// Returns whether it has a minus sign, which only the legacy syntax allows.
static bool parse_precision(Parser *parser, Conversion *conversion) {
    bool is_negative = !is_strict(parser) && !accept(parser, '+') && accept(parser, '-');
    conversion->precision = parse_amount(parser);
    if (conversion->precision.kind == AMOUNT_NONE && is_strict(parser))
        fail(parser, parser->at - 1, "a precision must follow the dot");
    if (conversion->precision.kind == AMOUNT_NONE)
        conversion->precision.kind = AMOUNT_NUMBER;
    return is_negative;
}

// Text takes a lone precision for its width. Only floats, and integers with no precision, get
// zeros.
static void reinterpret_legacy(Conversion *conversion, bool has_minus) {
    bool has_precision = conversion->precision.kind != AMOUNT_NONE;
    bool is_text = is_one_of(conversion->letter, "sSbB");
    if (is_text && has_precision && conversion->width.kind == AMOUNT_NONE) {
        conversion->width = conversion->precision;
        conversion->alignment = has_minus ? "Left" : "Right";
    }
    if (strcmp(conversion->alignment, "Zeros") == 0 &&
        (is_text || (has_precision && !is_one_of(conversion->letter, "feEgGFhH"))))
        conversion->alignment = "Right";
}

static Conversion parse_specification(Parser *parser) {
    Conversion conversion = {.start = parser->at - 1};
    parse_flags(parser, &conversion);
    conversion.ignored = take_flag(&conversion, '_');
    bool zeros = take_flag(&conversion, '0'), left = take_flag(&conversion, '-');
    conversion.width = parse_amount(parser);
    if (left && (zeros || conversion.width.kind == AMOUNT_NONE) && is_strict(parser))
        fail(parser, conversion.start, "the flag - needs a width, and excludes the flag 0");
    conversion.alignment = left ? "Left" : zeros ? "Zeros" : "Right";
    if (conversion.width.kind == AMOUNT_NONE && zeros && !left) {
        conversion.width.kind = AMOUNT_NUMBER; // the 0 was the width
        conversion.alignment = "Right";
    }
    if (accept(parser, '.'))
        left |= parse_precision(parser, &conversion);
    conversion.letter = next(parser);
    if (!is_strict(parser))
        reinterpret_legacy(&conversion, left);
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
    sequence_add_type(parser, sequence, "Int_ty");
    return TERM(parser, "padding", "Arg_padding", alignment);
}

static Term precision_term(const Parser *parser, Sequence *sequence, Amount precision) {
    if (precision.kind == AMOUNT_NONE)
        return CONSTANT(parser, "precision", "No_precision");
    if (precision.kind == AMOUNT_NUMBER)
        return TERM(parser, "precision", "Lit_precision",
                    number_term(parser, LITERAL_INT, precision.number));
    sequence_add_type(parser, sequence, "Int_ty");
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
        sequence_add_item(parser, sequence,
                          TERM(parser, "fmt", "Ignored_param",
                               TERM(parser, "ignored", spelling.ignored, first, second)));
        return;
    }
    sequence_add_item(parser, sequence, TERM(parser, "fmt", spelling.item, first, second));
    if (spelling.type)
        sequence_add_type(parser, sequence, spelling.type);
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
    sequence_add_item(parser, sequence,
                      TERM(parser, "fmt", spelling.item, style, padding, precision));
    sequence_add_type(parser, sequence, spelling.type);
}

static void add_integer(const Parser *parser, Sequence *sequence, Conversion *conversion,
                        Spelling spelling) {
    char letter = conversion->letter;
    bool is_signed = letter == 'd' || letter == 'i';
    const char *flag = is_signed && take_plus(conversion)        ? "p"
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
    const char *sign = take_plus(conversion)        ? "Float_flag_p"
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

static uint8_t next_in_set(Parser *parser, bool ends_range) {
    char character = next(parser);
    if (character != '%')
        return (uint8_t)character;
    if (!is_one_of(peek(parser), "%@") && (ends_range || !is_one_of(peek(parser), "]-")))
        fail(parser, parser->at - 1, "a % in a set of characters must be written %%");
    return is_one_of(peek(parser), "%@") ? (uint8_t)next(parser) : '%';
}

static Term parse_character_set(Parser *parser) {
    uint8_t bits[32] = {0};
    bool negated = accept(parser, '^'), is_first = true;
    do {
        uint32_t start = parser->at;
        unsigned first = next_in_set(parser, false), last = first;
        // Neither an escaped character nor a dash, unless it comes first, starts a range.
        bool may_start_range = parser->at == start + 1 && (is_first || first != '-');
        if (may_start_range && accept(parser, '-')) {
            if (peek(parser) == ']')
                parser->at--;
            else
                last = next_in_set(parser, true);
        }
        for (unsigned character = first; character <= last; character++)
            bits[character / 8] |= 1U << character % 8;
        is_first = false;
    } while (!accept(parser, ']'));
    for (size_t i = 0; negated && i < sizeof bits; i++)
        bits[i] ^= 0xff;
    return string_term(parser, (const char *)bits, sizeof bits);
}

void format_parse_inner(Parser *parser, Sequence *inner, int closer) {
    if (++parser->depth > MAX_DEPTH)
        fail(parser, parser->at,
             arena_printf(parser->typer->arena,
                          "formats are nested too deeply: the limit is %d levels", MAX_DEPTH));
    format_parse_sequence(parser, inner, closer);
    parser->depth--;
}

// %{ ... %} and %( ... %)
static void add_nested(Parser *parser, Sequence *sequence, const Conversion *conversion) {
    bool substitutes = conversion->letter == '(';
    Sequence inner = {0};
    format_parse_inner(parser, &inner, substitutes ? ')' : '}');
    Term type = term_chain(parser, inner.types, CONSTANT(parser, "fmtty_rel", "End_of_fmtty"));
    add_conversion(parser, sequence, conversion,
                   substitutes ? (Spelling){"Format_subst", "Ignored_format_subst"}
                               : (Spelling){"Format_arg", "Ignored_format_arg"},
                   optional_width(parser, conversion), type);
    if (conversion->ignored && substitutes)
        sequence_add_types(parser, sequence, inner.types);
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
            sequence_add_type(parser, sequence, "Ignored_reader_ty");
        return;
    case '!':
        add_plain(parser, sequence, conversion, (Spelling){"Flush"});
        return;
    case '%':
    case '@':
        sequence_add_character(parser, sequence, conversion->letter);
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

void format_parse_conversion(Parser *parser, Sequence *sequence) {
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
    if (is_strict(parser))
        check_specification(parser, &conversion);
}
