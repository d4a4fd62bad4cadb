#include "runtime/prims/decimals.h"

#include "common/base/macros.h"

#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    MANTISSA_BITS = 52,
    EXPONENT_BIAS = 1023,
    LIMB_BITS = 60, // so that ten times a limb fits a word
    MOST_PRECISION = 40,
    DEFAULT_PRECISION = 6,
    MOST_WHOLE_DIGITS = 20,
    MOST_EXACT_DIGITS = 15,
};

#define LIMB_MASK ((UINT64_C(1) << LIMB_BITS) - 1)

// A number that is not negative: 0.`digits` times ten to the `point`, and then the digits of a
// binary fraction that have yet to be worked out.
typedef struct {
    char digits[MOST_WHOLE_DIGITS + MOST_PRECISION + 2];
    int count, point;
    uint64_t high, low; // the limbs of the fraction
} Decimal;

static bool has_fraction(const Decimal *decimal) {
    return (decimal->high | decimal->low) != 0;
}

static void set_whole(Decimal *decimal, uint64_t whole) {
    char text[MOST_WHOLE_DIGITS], *end = text + sizeof text, *at = end;
    for (; whole > 0; whole /= 10)
        *--at = (char)('0' + whole % 10);
    decimal->count = decimal->point = (int)(end - at);
    memcpy(decimal->digits, at, (size_t)(end - at));
}

// The word that is left of `word` times two to the `count`.
static uint64_t scaled(uint64_t word, int count) {
    if (count <= -64 || count >= 64)
        return 0;
    return count >= 0 ? word << count : word >> -count;
}

// False unless all the number's bits fit a word and two limbs. It ignores the sign.
static bool start_decimal(Decimal *decimal, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    uint64_t leading_bit = UINT64_C(1) << MANTISSA_BITS;
    uint64_t mantissa = number == 0 ? 0 : (bits & (leading_bit - 1)) | leading_bit;
    int exponent = (int)(bits << 1 >> (MANTISSA_BITS + 1)) - EXPONENT_BIAS - MANTISSA_BITS;
    if (mantissa != 0 && (exponent < -2 * LIMB_BITS || exponent + MANTISSA_BITS >= 64))
        return false;
    set_whole(decimal, scaled(mantissa, exponent));
    decimal->high = scaled(mantissa, exponent + LIMB_BITS) & LIMB_MASK;
    decimal->low = scaled(mantissa, exponent + 2 * LIMB_BITS) & LIMB_MASK;
    return true;
}

static inline char next_digit(Decimal *decimal) {
    uint64_t low = 10 * decimal->low, high = 10 * decimal->high + (low >> LIMB_BITS);
    decimal->low = low & LIMB_MASK;
    decimal->high = high & LIMB_MASK;
    return (char)('0' + (high >> LIMB_BITS));
}

// Afterwards the first digit is not 0, unless the number is.
static void skip_leading_zeros(Decimal *decimal) {
    if (decimal->count > 0)
        return;
    decimal->point = has_fraction(decimal) ? 0 : 1;
    while ((decimal->digits[0] = next_digit(decimal)) == '0' && has_fraction(decimal))
        decimal->point--;
    decimal->count = 1;
}

// Keeps `count` digits, and sends a tie to the even one. A carry out of them all adds a digit.
static void round_to(Decimal *decimal, int count) {
    char *digits = decimal->digits;
    Decimal rest = {.high = decimal->high, .low = decimal->low};
    for (int i = decimal->count; i <= count; i++)
        digits[i] = next_digit(&rest);
    bool is_inexact = has_fraction(&rest);
    for (int i = count + 1; i < decimal->count; i++)
        is_inexact |= digits[i] != '0';
    bool is_odd = count > 0 && (digits[count - 1] & 1);
    bool carries = digits[count] > '5' || (digits[count] == '5' && (is_inexact || is_odd));
    for (int i = count - 1; carries && i >= 0; i--) {
        carries = digits[i] == '9';
        digits[i] = (char)(carries ? '0' : digits[i] + 1);
    }
    if (carries) {
        digits[count++] = '0';
        digits[0] = '1';
        decimal->point++;
    }
    decimal->count = count;
}

// Writes the first `count` digits, of which `whole` stand before the dot.
static char *put_digits(char *at, const Decimal *decimal, int whole, int count) {
    int before = MAX(whole, 0);
    if (before == 0)
        *at++ = '0';
    at = mempcpy(at, decimal->digits, (size_t)before);
    if (count <= before)
        return at;
    *at++ = '.';
    for (int i = whole; i < 0; i++)
        *at++ = '0';
    return mempcpy(at, decimal->digits + before, (size_t)(count - before));
}

// The exponent has two digits at most, for the numbers that start_decimal accepts.
static char *put_scientific(char *at, const Decimal *decimal, int count) {
    int exponent = decimal->point - 1, size = exponent < 0 ? -exponent : exponent;
    char suffix[] = {'e', exponent < 0 ? '-' : '+', (char)('0' + size / 10),
                     (char)('0' + size % 10)};
    return mempcpy(put_digits(at, decimal, 1, count), suffix, sizeof suffix);
}

static char *put_conversion(char *at, Decimal *decimal, char letter, int precision) {
    if (letter == 'f') {
        round_to(decimal, decimal->point + precision);
        return put_digits(at, decimal, decimal->point, decimal->count);
    }
    int significant = letter == 'e' ? precision + 1 : MAX(precision, 1), count = significant;
    skip_leading_zeros(decimal);
    round_to(decimal, significant);
    while (letter == 'g' && count > 1 && decimal->digits[count - 1] == '0')
        count--;
    if (letter == 'e' || decimal->point < -3 || decimal->point > significant)
        return put_scientific(at, decimal, count);
    return put_digits(at, decimal, decimal->point, count);
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

size_t decimal_print(char text[DECIMAL_TEXT_BYTES], const char *format, double number) {
    if (*format++ != '%')
        return 0;
    int precision = DEFAULT_PRECISION;
    if (*format == '.')
        for (precision = 0; is_digit(*++format) && precision <= MOST_PRECISION;)
            precision = 10 * precision + (*format - '0');
    Decimal decimal;
    if (*format < 'e' || *format > 'g' || format[1] != '\0' || precision > MOST_PRECISION ||
        fegetround() != FE_TONEAREST || !start_decimal(&decimal, number))
        return 0;
    *text = '-';
    char *start = signbit(number) ? text + 1 : text;
    return (size_t)(put_conversion(start, &decimal, *format, precision) - text);
}

// The digits and the power of ten are both exact, so the one division rounds rightly.
bool decimal_read(const char *text, size_t length, double *number) {
    const char *end = text + length;
    bool is_negative = length > 0 && *text == '-', is_past_dot = false;
    int64_t digits = 0, power = 1;
    int count = 0;
    for (const char *at = text + is_negative; at < end; at++) {
        if (*at == '.' && !is_past_dot) {
            is_past_dot = true;
            continue;
        }
        if (!is_digit(*at) || ++count > MOST_EXACT_DIGITS)
            return false;
        digits = 10 * digits + (*at - '0');
        power *= is_past_dot ? 10 : 1;
    }
    *number = (is_negative ? -(double)digits : (double)digits) / (double)power;
    return count > 0;
}
