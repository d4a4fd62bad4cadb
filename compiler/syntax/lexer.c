// The lexer's main loop, with names, numbers and operators.
#include "compiler/syntax/lexer_internal.h"

#include <stdlib.h>

static const char *const spellings[TOKEN_KIND_COUNT] = {
#define FIXED_TOKEN(kind, spelling) [TOKEN_##kind] = (spelling),
#include "compiler/syntax/tokens.def"
#undef FIXED_TOKEN
};

static const struct {
    const char *spelling;
    TokenKind kind;
} irregular_operators[] = {
    {"mod", TOKEN_MULTIPLY_OP},  {"land", TOKEN_MULTIPLY_OP}, {"lor", TOKEN_MULTIPLY_OP},
    {"lxor", TOKEN_MULTIPLY_OP}, {"lsl", TOKEN_POWER_OP},     {"lsr", TOKEN_POWER_OP},
    {"asr", TOKEN_POWER_OP},     {"!=", TOKEN_COMPARE_OP},
};

static const char symbols[] = "!$%&*+-./:<=>?@^|~";
static const char symbols_or_hash[] = "!$%&*+-./:<=>?@^|~#";
static const char symbols_after_dot[] = "!$%&*+-/:=>?@^|";
static const char symbols_after_let[] = "$&*+-/<=>@^|";

const char *token_spelling(TokenKind kind) {
    return spellings[kind];
}

static bool is_one_of(char character, const char *set) {
    return character != '\0' && strchr(set, character);
}

Token *lexer_emit(Lexer *lexer, TokenKind kind, Name text) {
    Span span = lexer_span(lexer, lexer->start, lexer->at);
    VEC_PUSH(lexer->arena, &lexer->tokens, (Token){.kind = kind, .span = span, .text = text});
    return &VEC_LAST(&lexer->tokens);
}

void lexer_fail(Lexer *lexer, const char *from, const char *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(lexer->arena, format, arguments);
    va_end(arguments);
    lexer->start = from;
    lexer->at = to;
    lexer_emit(lexer, TOKEN_ERROR, name_of(lexer->names, message));
    longjmp(lexer->on_error, 1);
}

static _Noreturn void reject_character(Lexer *lexer) {
    const char *at = lexer->at;
    if (*at > ' ' && *at < 0x7F)
        lexer_fail(lexer, at, at + 1, "Illegal character (%c)", *at);
    lexer_fail(lexer, at, at + 1, "Illegal character (\\%03u)", (uint8_t)*at);
}

static Name text_so_far(Lexer *lexer) {
    return name_intern(lexer->names, lexer->start, (size_t)(lexer->at - lexer->start));
}

static void emit_fixed(Lexer *lexer, TokenKind kind) {
    lexer->at += lexer->spellings[kind]->length;
    lexer_emit(lexer, kind, lexer->spellings[kind]);
}

static TokenKind kind_of(const Lexer *lexer, Name text, TokenKind unreserved) {
    const Token *reserved = map_get(&lexer->reserved, text);
    return reserved ? reserved->kind : unreserved;
}

// Names

static Name read_name(Lexer *lexer, bool *is_capitalized) {
    const char *from = lexer->at, *at = from;
    bool has_accents = false;
    for (; is_name_char(*at) || is_beyond_ascii(*at); at++)
        has_accents |= is_beyond_ascii(*at);
    lexer->at = at;
    if (has_accents)
        return lex_accented_name(lexer, from, at, is_capitalized);
    *is_capitalized = is_uppercase(*from);
    return name_intern(lexer->names, from, (size_t)(at - from));
}

static void lex_name(Lexer *lexer) {
    bool is_capitalized = false;
    Name name = read_name(lexer, &is_capitalized);
    TokenKind kind = is_capitalized ? TOKEN_UPPERCASE : kind_of(lexer, name, TOKEN_LOWERCASE);
    if ((kind == TOKEN_LET || kind == TOKEN_AND) && is_one_of(*lexer->at, symbols_after_let)) {
        lexer->at += 1 + strspn(lexer->at + 1, symbols_after_dot);
        lexer_emit(lexer, kind == TOKEN_LET ? TOKEN_LET_OP : TOKEN_AND_OP, text_so_far(lexer));
    } else {
        lexer_emit(lexer, kind, name);
    }
}

static bool starts_lowercase_name(const char *at) {
    return is_lowercase(*at) || is_beyond_ascii(*at);
}

// `\#name` is never a keyword.
static bool starts_raw_name(const char *at) {
    return at[0] == '\\' && at[1] == '#' && starts_lowercase_name(at + 2);
}

static Name read_lowercase_name(Lexer *lexer, bool *is_capitalized) {
    if (starts_raw_name(lexer->at))
        lexer->at += 2;
    return read_name(lexer, is_capitalized);
}

static void lex_raw_name(Lexer *lexer) {
    if (!starts_raw_name(lexer->at))
        reject_character(lexer);
    bool is_capitalized = false;
    Name name = read_lowercase_name(lexer, &is_capitalized);
    if (is_capitalized)
        lexer_fail(lexer, lexer->start, lexer->at, "A raw identifier cannot start with a capital");
    lexer_emit(lexer, TOKEN_LOWERCASE, name);
}

// ~name: or ?name:
static bool lex_label(Lexer *lexer) {
    const char *first = lexer->start + 1;
    if (!starts_raw_name(first) && !starts_lowercase_name(first))
        return false;
    lexer->at = first;
    bool is_capitalized = false;
    Name name = read_lowercase_name(lexer, &is_capitalized);
    if (*lexer->at != ':' || is_capitalized) {
        lexer->at = lexer->start;
        return false;
    }
    lexer->at++;
    TokenKind kind = kind_of(lexer, name, TOKEN_LOWERCASE);
    if (kind != TOKEN_LOWERCASE && kind != TOKEN_UNDERSCORE && !starts_raw_name(first))
        lexer_fail(lexer, lexer->start, lexer->at, "The keyword %s cannot be a label", name->text);
    lexer_emit(lexer, *lexer->start == '~' ? TOKEN_LABEL : TOKEN_OPTIONAL_LABEL, name);
    return true;
}

// Numbers

static const char *past_digits(const char *at, unsigned base) {
    while (digit_value(*at) < base || *at == '_')
        at++;
    return at;
}

static unsigned base_of(const char *number) {
    int letter = number[0] == '0' ? number[1] | 0x20 : 0;
    unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    return base != 10 && digit_value(number[2]) < base ? base : 10;
}

static const char *past_fraction_and_exponent(const char *at, unsigned base) {
    if (*at == '.')
        at = past_digits(at + 1, base);
    if ((*at | 0x20) != (base == 10 ? 'e' : 'p'))
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*exponent) ? past_digits(exponent, 10) : at;
}

static void lex_number(Lexer *lexer) {
    unsigned base = base_of(lexer->at);
    const char *whole = past_digits(lexer->at + (base == 10 ? 0 : 2), base);
    lexer->at = base >= 10 ? past_fraction_and_exponent(whole, base) : whole;
    TokenKind kind = lexer->at == whole ? TOKEN_INTEGER : TOKEN_FLOAT;
    Name text = text_so_far(lexer);
    char suffix = 0;
    if ((*lexer->at | 0x20) >= 'g' && (*lexer->at | 0x20) <= 'z')
        suffix = *lexer->at++;
    if (is_name_char(*lexer->at)) {
        while (is_name_char(*lexer->at))
            lexer->at++;
        lexer_fail(lexer, lexer->start, lexer->at, "Invalid literal %s", text_so_far(lexer)->text);
    }
    lexer_emit(lexer, kind, text)->suffix = suffix;
}

// Operators and punctuation

// A character, then the longest run from `set`.
static void lex_operator(Lexer *lexer, const char *set, TokenKind unreserved) {
    lexer->at += 1 + strspn(lexer->at + 1, set);
    Name text = text_so_far(lexer);
    lexer_emit(lexer, kind_of(lexer, text, unreserved), text);
}

// The first of the kinds, up to TOKEN_EOF, whose spelling stands here.
static bool lex_first_of(Lexer *lexer, const TokenKind *kinds) {
    for (; *kinds != TOKEN_EOF; kinds++) {
        Name spelling = lexer->spellings[*kinds];
        if (spelling->text[0] == *lexer->at &&
            strncmp(spelling->text, lexer->at, spelling->length) == 0) {
            emit_fixed(lexer, *kinds);
            return true;
        }
    }
    return false;
}

// The tokens that no longer operator can swallow: the commonest first, but a prefix after what it
// is a prefix of.
static bool lex_punctuation(Lexer *lexer) {
    static const TokenKind kinds[] = {
        TOKEN_OPEN_PAREN,
        TOKEN_CLOSE_PAREN,
        TOKEN_COMMA,
        TOKEN_SEMI_SEMI,
        TOKEN_SEMI,
        TOKEN_COLON_COLON,
        TOKEN_COLON_EQUAL,
        TOKEN_COLON_GREATER,
        TOKEN_COLON,
        TOKEN_DOT_DOT,
        TOKEN_DOT,
        TOKEN_QUOTE,
        TOKEN_CLOSE_BRACKET,
        TOKEN_BRACKET_AT_AT_AT,
        TOKEN_BRACKET_AT_AT,
        TOKEN_BRACKET_AT,
        TOKEN_BRACKET_PERCENT_PERCENT,
        TOKEN_BRACKET_PERCENT,
        TOKEN_BRACKET_BAR,
        TOKEN_BRACKET_LESS,
        TOKEN_BRACKET_GREATER,
        TOKEN_OPEN_BRACKET,
        TOKEN_BRACE_LESS,
        TOKEN_OPEN_BRACE,
        TOKEN_CLOSE_BRACE,
        TOKEN_BACKQUOTE,
        TOKEN_BAR_BRACKET,
        TOKEN_GREATER_BRACE,
        TOKEN_EOF,
    };
    return lex_first_of(lexer, kinds);
}

// `# 12 "file"` at the start of a line.
static bool lex_line_directive(Lexer *lexer) {
    if (lexer->at > lexer->file->text && lexer->at[-1] != '\n')
        return false;
    const char *number = lexer->at + 1 + strspn(lexer->at + 1, " \t");
    const char *quote = number + strspn(number, "0123456789");
    quote += strspn(quote, " \t");
    if (!is_digit(*number) || *quote != '"')
        return false;
    size_t length = strcspn(quote + 1, "\"\r\n");
    if (quote[1 + length] != '"')
        return false;
    lexer->at = quote + strcspn(quote, "\r\n");
    unsigned long long line = strtoull(number, NULL, 10);
    if (line > INT32_MAX)
        lexer_fail(lexer, lexer->start, lexer->at,
                   "The line number of this directive is too large");
    source_add_directive(lexer->diagnostics->sources, lexer->file,
                         lexer_span(lexer, quote, quote).start, (uint32_t)line,
                         arena_string(lexer->arena, quote + 1, length));
    return true;
}

static void lex_star(Lexer *lexer) {
    if (lexer->at[1] == ')')
        diagnostics_warn(lexer->diagnostics, lexer_span(lexer, lexer->at, lexer->at + 2),
                         WARNING_COMMENT_NOT_END, "no comment is open here.");
    lex_operator(lexer, symbols, lexer->at[1] == '*' ? TOKEN_POWER_OP : TOKEN_MULTIPLY_OP);
}

// Reads what a character starts besides punctuation. Returns false if it starts nothing else here.
static bool lex_symbol(Lexer *lexer) {
    char next = lexer->at[1];
    switch (*lexer->at) {
    case '(':
        if (next == '*')
            lex_comment(lexer);
        return next == '*';
    case '"':
        lex_string(lexer);
        return true;
    case '\'':
        return lex_char(lexer);
    case '{':
        return lex_quoted_string(lexer);
    case '\\':
        lex_raw_name(lexer);
        return true;
    case '.':
        if (next == '~')
            lexer_fail(lexer, lexer->at, lexer->at + 2, "The sequence .~ is reserved");
        if (!is_one_of(next, symbols_after_dot))
            return false;
        lex_operator(lexer, symbols, TOKEN_DOT_OP);
        return true;
    case '#':
        if (!lex_line_directive(lexer))
            lex_operator(lexer, symbols_or_hash, TOKEN_HASH_OP);
        return true;
    case '~':
    case '?':
    case '!':
        if (*lexer->at == '!' || !lex_label(lexer))
            lex_operator(lexer, symbols_or_hash, TOKEN_PREFIX_OP);
        return true;
    case '|':
    case '>':
    case '=':
    case '<':
    case '&':
    case '$':
        if ((*lexer->at == '|' && next == ']') || (*lexer->at == '>' && next == '}'))
            return false;
        lex_operator(lexer, symbols, TOKEN_COMPARE_OP);
        return true;
    case '@':
    case '^':
        lex_operator(lexer, symbols, TOKEN_CONCAT_OP);
        return true;
    case '+':
    case '-':
        lex_operator(lexer, symbols, TOKEN_ADD_OP);
        return true;
    case '*':
    case '/':
    case '%':
        if (*lexer->at == '*')
            lex_star(lexer);
        else
            lex_operator(lexer, symbols, TOKEN_MULTIPLY_OP);
        return true;
    default:
        return false;
    }
}

static bool is_blank(const char *at) {
    return *at == ' ' || *at == '\n' || *at == '\t' || *at == '\f' ||
           (*at == '\r' && (at[1] == '\n' || at[1] == '\r'));
}

static void lex_tokens(Lexer *lexer) {
    if (lexer->at[0] == '#' && lexer->at[1] == '!')
        lexer->at += strcspn(lexer->at, "\n");
    for (;;) {
        while (is_blank(lexer->at))
            lexer->at++;
        lexer->start = lexer->at;
        char first = *lexer->at;
        if (is_lowercase(first) || is_uppercase(first) || is_beyond_ascii(first))
            lex_name(lexer);
        else if (is_digit(first))
            lex_number(lexer);
        else if (lexer->at == lexer->end)
            break;
        else if (!lex_symbol(lexer) && !lex_punctuation(lexer))
            reject_character(lexer);
    }
    lexer_emit(lexer, TOKEN_EOF, NULL);
}

static Name reserve(Lexer *lexer, const char *spelling, TokenKind kind) {
    Token *token = ARENA_NEW(lexer->arena, Token);
    *token = (Token){.kind = kind, .text = name_of(lexer->names, spelling)};
    map_put(lexer->arena, &lexer->reserved, token->text, token);
    return token->text;
}

static void reserve_spellings(Lexer *lexer) {
    SourceDialect dialect = lexer->file->dialect;
    for (int kind = 0; kind < TOKEN_KIND_COUNT; kind++)
        if (spellings[kind] && !(kind == TOKEN_EFFECT && dialect.effect_is_name) &&
            !(kind == TOKEN_NONREC && dialect.nonrec_is_name))
            lexer->spellings[kind] = reserve(lexer, spellings[kind], (TokenKind)kind);
    for (size_t i = 0; i < COUNT_OF(irregular_operators); i++)
        reserve(lexer, irregular_operators[i].spelling, irregular_operators[i].kind);
}

Tokens lex_file(Arena *arena, NameTable *names, Diagnostics *diagnostics, SourceFile *file) {
    Lexer *const lexer = ARENA_NEW(arena, Lexer);
    *lexer = (Lexer){.arena = arena,
                     .names = names,
                     .diagnostics = diagnostics,
                     .file = file,
                     .at = file->text,
                     .end = file->text + file->length};
    reserve_spellings(lexer);
    if (setjmp(lexer->on_error) == 0)
        lex_tokens(lexer);
    buffer_free(&lexer->bytes);
    return lexer->tokens;
}
