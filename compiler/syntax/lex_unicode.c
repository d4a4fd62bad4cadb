// Identifiers in UTF-8. OCaml 5.3 allows the letters of Latin-9, whether an accent is part of its
// letter or follows it as a combining mark.
#include "compiler/syntax/lexer_internal.h"

typedef struct {
    uint32_t mark;
    const char *bases;    // capitals
    uint32_t composed[6]; // of each base
} Accent;

static const Accent accents[] = {
    {0x300, "AEIOU", {0xC0, 0xC8, 0xCC, 0xD2, 0xD9}},
    {0x301, "AEIOUY", {0xC1, 0xC9, 0xCD, 0xD3, 0xDA, 0xDD}},
    {0x302, "AEIOU", {0xC2, 0xCA, 0xCE, 0xD4, 0xDB}},
    {0x303, "ANO", {0xC3, 0xD1, 0xD5}},
    {0x308, "AEIOUY", {0xC4, 0xCB, 0xCF, 0xD6, 0xDC, 0x178}},
    {0x30A, "A", {0xC5}},
    {0x30C, "SZ", {0x160, 0x17D}},
    {0x327, "C", {0xC7}},
};

static bool is_accented_capital(uint32_t code) {
    return (code >= 0xC0 && code <= 0xDE && code != 0xD7) || code == 0x152 || code == 0x160 ||
           code == 0x178 || code == 0x17D || code == 0x1E9E;
}

static bool is_accented_small(uint32_t code) {
    return (code >= 0xDF && code <= 0xFF && code != 0xF7) || code == 0x153 || code == 0x161 ||
           code == 0x17E;
}

// 0 if the two make no letter.
static uint32_t compose(uint32_t base, uint32_t mark) {
    if (base >= 0x80 || (base | 0x20) < 'a' || (base | 0x20) > 'z')
        return 0;
    for (const Accent *accent = accents; accent < accents + COUNT_OF(accents); accent++) {
        const char *found = strchr(accent->bases, (int)(base & ~0x20U));
        if (accent->mark != mark || !found)
            continue;
        uint32_t capital = accent->composed[found - accent->bases];
        if (base < 'a')
            return capital;
        return capital == 0x178 ? 0xFF : capital + (capital < 0x100 ? 0x20 : 1);
    }
    return 0;
}

void utf8_add(Buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_add_char(out, (char)(leads[more] | code >> (6 * more)));
    while (more-- > 0)
        buffer_add_char(out, (char)(0x80 | (code >> (6 * more) & 0x3F)));
}

static uint32_t read_code(Lexer *lexer, const char **at) {
    const char *first = (*at)++;
    uint8_t lead = (uint8_t)*first;
    if (lead < 0x80)
        return lead;
    int more = (lead >= 0xC2) + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & (0x3FU >> more);
    bool is_valid = more > 0;
    for (; is_valid && more > 0; more--) {
        is_valid = ((uint8_t) * *at & 0xC0) == 0x80;
        if (is_valid)
            code = code << 6 | ((uint8_t) * (*at)++ & 0x3FU);
    }
    if (!is_valid || code < 0x80)
        lexer_fail(lexer, first, first + 1,
                   "Illegal character (\\%03u): outside strings and comments, a file must be in "
                   "UTF-8",
                   lead);
    return code;
}

Name lex_accented_name(Lexer *lexer, const char *from, const char *to, bool *is_capitalized) {
    buffer_truncate(&lexer->bytes, 0);
    for (const char *at = from; at < to;) {
        uint32_t code = read_code(lexer, &at);
        const char *after_mark = at;
        uint32_t composed = at < to ? compose(code, read_code(lexer, &after_mark)) : 0;
        if (composed) {
            code = composed;
            at = after_mark;
        }
        if (code >= 0x80 && !is_accented_capital(code) && !is_accented_small(code))
            lexer_fail(lexer, from, to, "Invalid character U+%04X in identifier", code);
        if (lexer->bytes.length == 0)
            *is_capitalized = (code >= 'A' && code <= 'Z') || is_accented_capital(code);
        utf8_add(&lexer->bytes, code);
    }
    return name_intern(lexer->names, buffer_text(&lexer->bytes), lexer->bytes.length);
}
