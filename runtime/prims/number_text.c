// Numbers to and from text.
#include "runtime/prims/decimals.h"
#include "runtime/prims/strings.h"

#include <caml/fail.h>
#include <caml/memory.h>
#include <math.h>
#include <stdio.h>

enum { WORD_BITS = 8 * sizeof(value), MAX_FORMAT = 48 };

// Reading

static unsigned digit_of(char character) {
    if (character >= '0' && character <= '9')
        return (unsigned)(character - '0');
    int letter = character | 0x20;
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10) : 16;
}

// The base that "0x", "0o", "0b" or "0u" announces, or 0.
static unsigned announced_base(const char *text) {
    int letter = text[0] == '0' ? text[1] | 0x20 : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : letter == 'u' ? 10 : 0;
}

// Plain decimals must fit `bits` bits with their sign. After a base prefix, any pattern of `bits`
// bits will do.
static inline int64_t read_integer(value string, int bits, const char *failure) {
    const char *at = String_val(string), *end = at + caml_string_length(string);
    bool is_negative = *at == '-';
    at += is_negative || *at == '+';
    unsigned base = announced_base(at);
    uint64_t half = (uint64_t)1 << (bits - 1), limit = half - 1 + (base ? half : is_negative);
    at += base ? 2 : 0;
    base = base ? base : 10;
    if (digit_of(*at) >= base)
        caml_failwith(failure);
    uint64_t magnitude = 0;
    for (; at < end; at++) {
        if (*at == '_')
            continue;
        unsigned digit = digit_of(*at);
        if (digit >= base || __builtin_mul_overflow(magnitude, base, &magnitude) ||
            __builtin_add_overflow(magnitude, digit, &magnitude) || magnitude > limit)
            caml_failwith(failure);
    }
    return (int64_t)(is_negative ? 0 - magnitude : magnitude);
}

value caml_int_of_string(value string) {
    return Val_long(read_integer(string, WORD_BITS - 1, "int_of_string"));
}

value caml_int32_of_string(value string) {
    return caml_copy_int32((int32_t)read_integer(string, 32, "Int32.of_string"));
}

value caml_int64_of_string(value string) {
    return caml_copy_int64(read_integer(string, 64, "Int64.of_string"));
}

value caml_nativeint_of_string(value string) {
    return caml_copy_nativeint((intnat)read_integer(string, WORD_BITS, "Nativeint.of_string"));
}

value caml_float_of_string(value string) {
    mlsize_t length = caml_string_length(string);
    double number;
    if (decimal_read(String_val(string), length, &number))
        return caml_copy_double(number);
    char local[64];
    char *text = length < sizeof local ? local : caml_stat_alloc(length + 1), *end = text, *stop;
    for (mlsize_t i = 0; i < length; i++)
        if (Byte(string, i) != '_')
            *end++ = Byte(string, i);
    *end = '\0';
    number = strtod(text, &stop);
    bool is_whole = stop == end && end != text;
    if (text != local)
        caml_stat_free(text);
    if (!is_whole)
        caml_failwith("float_of_string");
    return caml_copy_double(number);
}

// Writing

static value string_of_text(const char *text, size_t length) {
    value string = string_allocate(length);
    bytes_move((char *)Bytes_val(string), text, length);
    return string;
}

static value hexadecimal_string(uint64_t number, const char *digits) {
    char text[16], *end = text + sizeof text, *at = end;
    do
        *--at = digits[number % 16];
    while ((number /= 16) != 0);
    return string_of_text(at, (size_t)(end - at));
}

static value decimal_string(int64_t number) {
    char text[24], *end = text + sizeof text, *at = end;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    for (; rest >= 100; rest /= 100) {
        unsigned pair = (unsigned)(rest % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    *--at = (char)('0' + rest % 10);
    if (rest >= 10)
        *--at = (char)('0' + rest / 10);
    if (number < 0)
        *--at = '-';
    return string_of_text(at, (size_t)(end - at));
}

// Copies one conversion, such as "%-8Ld", out of the heap, with `size` in place of any size that
// it gives. Only `conversions` are accepted, so C never reads an argument that was not passed.
static char copy_format(char *copy, value format, const char *size, const char *conversions) {
    const char *text = String_val(format);
    size_t head = text[0] == '%' ? 1 + strspn(text + 1, "#+- .0123456789") : 0;
    const char *tail = text + head + (head > 0 && text[head] && strchr("lLn", text[head]));
    if (head == 0 || head + strlen(size) + 2 > MAX_FORMAT || !tail[0] || tail[1] ||
        !strchr(conversions, tail[0]))
        caml_invalid_argument("format_int: bad conversion");
    memcpy(copy, text, head);
    char *end = stpcpy(copy + head, size);
    end[0] = tail[0];
    end[1] = '\0';
    return tail[0];
}

static value format_integer(value format, int64_t number, int bits) {
    const char *text = String_val(format);
    unsigned long long pattern = (unsigned long long)number & (~0ULL >> (64 - bits));
    int plain = text[0] == '%' && text[1] != '\0' && text[2] == '\0' ? text[1] : 0;
    if (plain == 'd' || plain == 'i')
        return decimal_string(number);
    if (plain == 'x' || plain == 'X')
        return hexadecimal_string(pattern, plain == 'x' ? "0123456789abcdef" : "0123456789ABCDEF");
    char copy[MAX_FORMAT];
    char conversion = copy_format(copy, format, "ll", "diuxXo");
    if (conversion == 'd' || conversion == 'i')
        return caml_alloc_sprintf(copy, (long long)number);
    return caml_alloc_sprintf(copy, pattern);
}

value caml_format_int(value format, value number) {
    return format_integer(format, Long_val(number), WORD_BITS - 1);
}

value caml_int32_format(value format, value number) {
    return format_integer(format, Int32_val(number), 32);
}

value caml_int64_format(value format, value number) {
    return format_integer(format, Int64_val(number), 64);
}

value caml_nativeint_format(value format, value number) {
    return format_integer(format, Nativeint_val(number), WORD_BITS);
}

value caml_format_float(value format, value number) {
    char text[DECIMAL_TEXT_BYTES];
    size_t length = decimal_print(text, String_val(format), Double_val(number));
    if (length > 0)
        return string_of_text(text, length);
    char copy[MAX_FORMAT];
    copy_format(copy, format, "", "aAeEfFgG");
    return caml_alloc_sprintf(copy, Double_val(number));
}

// A negative precision asks for all the digits that matter. `style` is '+' or ' ' to have that
// before a number that is not negative.
value caml_hexstring_of_float(value boxed, value precision, value style) {
    double number = Double_val(boxed);
    const char *sign = signbit(number)         ? "-"
                       : Int_val(style) == '+' ? "+"
                       : Int_val(style) == ' ' ? " "
                                               : "";
    if (!isfinite(number))
        return caml_alloc_sprintf("%s%s", sign, isnan(number) ? "nan" : "infinity");
    return caml_alloc_sprintf("%s%.*a", sign, Int_val(precision), fabs(number));
}
