// Cuts a whole file into tokens, so that the parser can look ahead as far as it likes.
#pragma once
#include "common/base/name.h"
#include "compiler/source/diagnostics.h"

typedef enum {
    TOKEN_EOF,
    TOKEN_ERROR, // `text` is the message
    TOKEN_LOWERCASE,
    TOKEN_UPPERCASE,
    TOKEN_LABEL,          // ~text:
    TOKEN_OPTIONAL_LABEL, // ?text:
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_CHAR,
    TOKEN_STRING,
    TOKEN_PREFIX_OP,   // !x  ~x  ?x, where x is any run of symbols
    TOKEN_COMPARE_OP,  // =x  <x  >x  |x  &x  $x  !=
    TOKEN_CONCAT_OP,   // @x  ^x
    TOKEN_ADD_OP,      // +x  -x
    TOKEN_MULTIPLY_OP, // *x  /x  %x  mod  land  lor  lxor
    TOKEN_POWER_OP,    // **x  lsl  lsr  asr
    TOKEN_HASH_OP,     // #x
    TOKEN_DOT_OP,      // .x
    TOKEN_LET_OP,      // letx
    TOKEN_AND_OP,      // andx
#define FIXED_TOKEN(kind, spelling) TOKEN_##kind,
#include "compiler/syntax/tokens.def"
#undef FIXED_TOKEN
    TOKEN_KIND_COUNT,
} TokenKind;

typedef struct {
    TokenKind kind;
    char suffix;       // of a number, or 0
    uint8_t character; // of a TOKEN_CHAR
    Span span;
    Name text; // its spelling, or the bytes of a string
} Token;

typedef VEC(Token) Tokens;

// The last token is TOKEN_EOF, or TOKEN_ERROR. The parser reports that when it gets there, so an
// earlier syntax error comes first. `{%name|text|}` gives the tokens of `[%name "text"]`.
Tokens lex_file(Arena *arena, NameTable *names, Diagnostics *diagnostics, SourceFile *file);

// Of a keyword or symbol in tokens.def; NULL for the other kinds.
const char *token_spelling(TokenKind kind);

// The keywords of tokens.def.
static inline bool token_is_keyword(TokenKind kind) {
    return kind >= TOKEN_AND && kind <= TOKEN_WITH;
}
