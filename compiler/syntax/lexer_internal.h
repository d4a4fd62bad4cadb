// What the parts of the lexer share. The text ends in a NUL, which no rule accepts, so a rule may
// look one byte further as long as the bytes so far have matched.
#pragma once
#include "common/base/map.h"
#include "compiler/syntax/lexer.h"

typedef struct {
    Arena *arena;
    NameTable *names;
    Diagnostics *diagnostics;
    SourceFile *file;
    const char *start; // of the token being read
    const char *at, *end;
    Tokens tokens;
    Map reserved; // from a spelling to the Token that it makes
    Name spellings[TOKEN_KIND_COUNT];
    Buffer bytes; // of the string or name being read
    jmp_buf on_error;
} Lexer;

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool is_lowercase(char character) {
    return (character >= 'a' && character <= 'z') || character == '_';
}

static inline bool is_uppercase(char character) {
    return character >= 'A' && character <= 'Z';
}

static inline bool is_name_char(char character) {
    return is_lowercase(character) || is_uppercase(character) || is_digit(character) ||
           character == '\'';
}

static inline bool is_beyond_ascii(char character) {
    return (unsigned char)character >= 0x80;
}

// 0 to 15, or more for a character that is no digit in any base.
static inline unsigned digit_value(char character) {
    if (is_digit(character))
        return (unsigned)(character - '0');
    int letter = character | 0x20;
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10) : 16;
}

static inline Span lexer_span(const Lexer *lexer, const char *from, const char *to) {
    const SourceFile *file = lexer->file;
    return (Span){file->base + (uint32_t)(from - file->text),
                  file->base + (uint32_t)(to - file->text)};
}

// lexer.c

// Adds the token that lies from `start` to `at`.
Token *lexer_emit(Lexer *lexer, TokenKind kind, Name text);
_Noreturn void lexer_fail(Lexer *lexer, const char *from, const char *to, const char *format, ...)
    PRINTF_LIKE(4, 5);

// lex_text.c: each starts on the first character of what it reads.

void lex_string(Lexer *lexer);
void lex_comment(Lexer *lexer);

// These return false, having read nothing, if the quote or brace starts something else.
bool lex_char(Lexer *lexer);
bool lex_quoted_string(Lexer *lexer);

// lex_unicode.c

void utf8_add(Buffer *out, uint32_t code);

// The identifier [from, to), which has bytes beyond ASCII, with its accents composed.
Name lex_accented_name(Lexer *lexer, const char *from, const char *to, bool *is_capitalized);
