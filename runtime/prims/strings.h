// Strings, a word at a time. The bytes after a string's end are zero, but for the block's last,
// so equal strings are equal blocks. Every target is little-endian.
#pragma once
#include "runtime/gc/allocate.h"

#include <caml/alloc.h>
#include <string.h>

#define MAX_STRING_LENGTH (Bsize_wsize(Max_wosize) - 1)

// caml_alloc_string, inline for short ones.
static inline value string_allocate(mlsize_t length) {
    mlsize_t fields = length / sizeof(value) + 1;
    value string = fields <= Max_young_wosize ? allocate_small_or_zero(fields, String_tag) : 0;
    if (UNLIKELY(!string))
        return caml_alloc_string(length);
    uintnat padding = Bsize_wsize(fields) - 1 - length;
    Field(string, fields - 1) = (value)(padding << (8 * sizeof(value) - 8));
    return string;
}

// Moves the first and the last `width` bytes of a run, which is all of it.
static inline void bytes_move_ends(char *to, const char *from, size_t count, size_t width) {
    uint64_t first = 0, last = 0;
    memcpy(&first, from, width);
    memcpy(&last, from + count - width, width);
    memcpy(to, &first, width);
    memcpy(to + count - width, &last, width);
}

// memmove, inline for short runs.
static inline void bytes_move(char *to, const char *from, size_t count) {
    if (count > 16)
        memmove(to, from, count);
    else if (count >= 8)
        bytes_move_ends(to, from, count, 8);
    else if (count >= 4)
        bytes_move_ends(to, from, count, 4);
    else if (count >= 2)
        bytes_move_ends(to, from, count, 2);
    else if (count == 1)
        *to = *from;
}

static inline bool strings_equal(value left, value right) {
    mlsize_t words = Wosize_val(left);
    if (Field(left, 0) != Field(right, 0) || words != Wosize_val(right))
        return false;
    if (words > 8)
        return left == right || memcmp(Op_val(left), Op_val(right), Bsize_wsize(words)) == 0;
    for (mlsize_t i = 1; i < words; i++)
        if (Field(left, i) != Field(right, i))
            return false;
    return true;
}

static inline uintnat first_byte_highest(value word) {
    return sizeof word == 8 ? (uintnat)__builtin_bswap64((uint64_t)word)
                            : __builtin_bswap32((uint32_t)word);
}

// -1, 0 or 1.
static inline intnat strings_compare(value left, value right) {
    mlsize_t last = MIN(Wosize_val(left), Wosize_val(right)) - 1, i = 0;
    while (i < last && Field(left, i) == Field(right, i))
        i++;
    uintnat a = first_byte_highest(Field(left, i)), b = first_byte_highest(Field(right, i));
    if (i == last) { // A padding count is no character, and zeros of padding sort first anyway.
        a >>= 8;
        b >>= 8;
    }
    if (a == b) {
        a = caml_string_length(left);
        b = caml_string_length(right);
    }
    return (a > b) - (a < b);
}
