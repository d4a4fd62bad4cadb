// Strings, characters and comments. They go together because a comment may hold the other two.
#include "compiler/syntax/lexer_internal.h"

enum { NO_ESCAPE = -1 };

// The end of the line ending at `at`, or NULL if there is none.
static const char *past_newline(const char *at) {
    while (*at == '\r')
        at++;
    return *at == '\n' ? at + 1 : NULL;
}

// Reads exactly `count` digits.
static int read_digits(const char *at, int count, unsigned base) {
    unsigned number = 0;
    for (int i = 0; i < count; i++) {
        if (digit_value(at[i]) >= base)
            return NO_ESCAPE;
        number = number * base + digit_value(at[i]);
    }
    return (int)number;
}

// The code of the escape that starts at the backslash `at`, which may be above 255.
static int read_escape(const char *at, const char **after) {
    static const char letters[] = "\\'\"ntbr ", codes[] = "\\'\"\n\t\b\r ";
    const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
    if (letter) {
        *after = at + 2;
        return codes[letter - letters];
    }
    int code = at[1] == 'x'   ? read_digits(at + 2, 2, 16)
               : at[1] == 'o' ? read_digits(at + 2, 3, 8)
                              : read_digits(at + 1, 3, 10);
    *after = code == NO_ESCAPE ? at + 1 : at + (at[1] == 'o' ? 5 : 4);
    return code;
}

static _Noreturn void reject_escape(Lexer *lexer, const char *from, const char *to,
                                    const char *reason) {
    lexer_fail(lexer, from, to, "Illegal backslash escape in string or character (%.*s)%s",
               (int)(to - from), from, reason);
}

static char check_byte(Lexer *lexer, int code, const char *from, const char *to) {
    if (code > 255)
        reject_escape(lexer, from, to, ": a character's code is at most 255");
    return (char)code;
}

// \u{1F42B}
static bool add_unicode_escape(Lexer *lexer) {
    const char *from = lexer->at;
    if (from[1] != 'u' || from[2] != '{')
        return false;
    const char *digits = from + 3, *at = digits;
    while (digit_value(*at) < 16)
        at++;
    if (at == digits || *at != '}')
        return false;
    lexer->at = at + 1;
    if (at - digits > 6)
        reject_escape(lexer, from, lexer->at, ": it takes at most six digits");
    int code = read_digits(digits, (int)(at - digits), 16);
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        reject_escape(lexer, from, lexer->at, ": this is not a Unicode scalar value");
    utf8_add(&lexer->bytes, (uint32_t)code);
    return true;
}

static void add_escape(Lexer *lexer) {
    const char *from = lexer->at, *next_line = past_newline(from + 1);
    if (next_line) {
        lexer->at = next_line + strspn(next_line, " \t");
        return;
    }
    if (add_unicode_escape(lexer))
        return;
    int code = read_escape(from, &lexer->at);
    if (code != NO_ESCAPE) {
        buffer_add_char(&lexer->bytes, check_byte(lexer, code, from, lexer->at));
        return;
    }
    buffer_add_char(&lexer->bytes, '\\');
    if (lexer->at < lexer->end)
        diagnostics_warn(lexer->diagnostics, lexer_span(lexer, from, from + 2),
                         WARNING_ILLEGAL_BACKSLASH,
                         "illegal backslash escape in string.\nHint: for a backslash, write \\\\.");
}

// A line ending in a literal is "\n" however the file was saved.
static void add_plain_byte(Lexer *lexer) {
    if (lexer->at[0] == '\r' && lexer->at[1] == '\n')
        lexer->at++;
    buffer_add_char(&lexer->bytes, *lexer->at++);
}

static void emit_string(Lexer *lexer) {
    lexer_emit(lexer, TOKEN_STRING,
               name_intern(lexer->names, buffer_text(&lexer->bytes), lexer->bytes.length));
}

void lex_string(Lexer *lexer) {
    buffer_truncate(&lexer->bytes, 0);
    for (lexer->at++; *lexer->at != '"';) {
        if (lexer->at == lexer->end)
            lexer_fail(lexer, lexer->start, lexer->start + 1, "String literal not terminated");
        if (*lexer->at == '\\')
            add_escape(lexer);
        else
            add_plain_byte(lexer);
    }
    lexer->at++;
    emit_string(lexer);
}

// The end of the character literal at `quote`, or NULL if there is none.
static const char *past_char(const Lexer *lexer, const char *quote, int *code) {
    const char *at = quote + 1, *after = past_newline(at);
    if (after) {
        *code = '\n';
    } else if (*at == '\\') {
        *code = read_escape(at, &after);
    } else {
        bool is_plain = at < lexer->end && *at != '\'' && *at != '\r';
        *code = is_plain ? (uint8_t)*at : NO_ESCAPE;
        after = at + 1;
    }
    return *code != NO_ESCAPE && *after == '\'' ? after + 1 : NULL;
}

bool lex_char(Lexer *lexer) {
    int code;
    const char *quote = lexer->at, *after = past_char(lexer, quote, &code);
    if (after) {
        uint8_t character = (uint8_t)check_byte(lexer, code, quote, after);
        lexer->at = after;
        lexer_emit(lexer, TOKEN_CHAR, NULL)->character = character;
        return true;
    }
    if (quote[1] == '\'')
        lexer_fail(lexer, quote, quote + 2, "Illegal empty character literal ''");
    if (quote[1] == '\\' && quote[2] != '#' && quote + 2 < lexer->end)
        reject_escape(lexer, quote, quote + 3, "");
    return false;
}

// The start of a quoted string: `{%%name delimiter|`
typedef struct {
    int percents;
    const char *name, *name_end;
    const char *delimiter, *bar;
} Opening;

static bool starts_name(char character) {
    return is_lowercase(character) || is_uppercase(character) || is_beyond_ascii(character);
}

static bool read_opening(const char *brace, Opening *opening) {
    const char *at = brace + 1;
    for (opening->percents = 0; *at == '%' && opening->percents < 2; at++)
        opening->percents++;
    opening->name = at;
    if (opening->percents > 0) {
        if (!starts_name(*at))
            return false;
        while (is_name_char(*at) || is_beyond_ascii(*at) || (*at == '.' && starts_name(at[1])))
            at++;
        opening->name_end = at;
        at += strspn(at, " \t\f");
    }
    opening->delimiter = at;
    while (is_lowercase(*at) || is_beyond_ascii(*at))
        at++;
    opening->bar = at;
    return *at == '|';
}

// The `|` of the `|delimiter}` that ends the string, or NULL.
static const char *find_closing(const Lexer *lexer, const Opening *opening) {
    size_t length = (size_t)(opening->bar - opening->delimiter);
    for (const char *at = opening->bar + 1; at < lexer->end; at++)
        if (*at == '|' && strncmp(at + 1, opening->delimiter, length) == 0 && at[length + 1] == '}')
            return at;
    return NULL;
}

static const char *past_closing(const Opening *opening, const char *closing) {
    return closing + (opening->bar - opening->delimiter) + 2;
}

static void emit_extension_name(Lexer *lexer, const Opening *opening) {
    lexer->at = opening->name;
    lexer_emit(lexer,
               opening->percents == 1 ? TOKEN_BRACKET_PERCENT : TOKEN_BRACKET_PERCENT_PERCENT,
               NULL);
    lexer->start = opening->name;
    lexer->at = opening->name_end;
    lexer_emit(lexer, TOKEN_LOWERCASE,
               name_intern(lexer->names, lexer->start, (size_t)(lexer->at - lexer->start)));
}

bool lex_quoted_string(Lexer *lexer) {
    Opening opening = {0};
    if (!read_opening(lexer->at, &opening))
        return false;
    const char *closing = find_closing(lexer, &opening);
    if (!closing)
        lexer_fail(lexer, lexer->start, opening.bar + 1, "String literal not terminated");
    if (opening.percents > 0)
        emit_extension_name(lexer, &opening);
    buffer_truncate(&lexer->bytes, 0);
    for (lexer->at = opening.bar + 1; lexer->at < closing;)
        add_plain_byte(lexer);
    lexer->at = past_closing(&opening, closing);
    emit_string(lexer);
    if (opening.percents > 0)
        lexer_emit(lexer, TOKEN_CLOSE_BRACKET, NULL);
    return true;
}

static const char *past_string_in_comment(const Lexer *lexer, const char *quote) {
    for (const char *at = quote + 1; at < lexer->end; at++) {
        if (*at == '"')
            return at + 1;
        if (*at == '\\')
            at++;
    }
    return NULL;
}

// Skips one word, literal or byte. NULL if a string starts here and never ends.
static const char *past_comment_text(const Lexer *lexer, const char *at) {
    if (*at == '"')
        return past_string_in_comment(lexer, at);
    if (*at == '\'') {
        int code;
        const char *after = past_char(lexer, at, &code);
        return after ? after : at + 1 + (at[1] == '\'');
    }
    Opening opening;
    if (*at == '{' && read_opening(at, &opening)) {
        const char *closing = find_closing(lexer, &opening);
        return closing ? past_closing(&opening, closing) : NULL;
    }
    if (!is_lowercase(*at) && !is_uppercase(*at))
        return at + 1;
    while (is_name_char(*at))
        at++;
    return at;
}

// The comment has just been passed. A file may be lexed twice.
static void note_documentation(Lexer *lexer, const char *start) {
    SourceFile *file = lexer->file;
    Span span = lexer_span(lexer, start, lexer->at);
    bool is_new =
        file->documentation.count == 0 || VEC_LAST(&file->documentation).end <= span.start;
    if (start[2] == '*' && start[3] != '*' && is_new)
        VEC_PUSH(&lexer->diagnostics->sources->arena, &file->documentation, span);
}

void lex_comment(Lexer *lexer) {
    const char *start = lexer->at, *at = start + 2;
    if (*at == '*' && at[1] == ')') { // (**)
        lexer->at = at + 2;
        return;
    }
    if (*at == ')')
        diagnostics_warn(lexer->diagnostics, lexer_span(lexer, start, at + 1),
                         WARNING_COMMENT_START,
                         "this opens a comment.\nHint: the operator is written ( * ).");
    for (size_t depth = 1; depth > 0;) {
        if (at == lexer->end)
            lexer_fail(lexer, start, start + 2, "Comment not terminated");
        if (at[0] == '(' && at[1] == '*') {
            depth++;
            at += 2;
        } else if (at[0] == '*' && at[1] == ')') {
            depth--;
            at += 2;
        } else {
            const char *next = past_comment_text(lexer, at);
            if (!next) {
                Span quote = lexer_span(lexer, at, at + 1);
                lexer_fail(lexer, start, start + 2,
                           "This comment contains an unterminated string literal, from line %u",
                           source_position(lexer->diagnostics->sources, quote).line);
            }
            at = next;
        }
    }
    lexer->at = at;
    note_documentation(lexer, start);
}
