#include "common/trace/sampler.h"

#include <math.h>
#include <string.h>

// Of a double.
enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };
#define BITS_OF_ONE ((uint64_t)EXPONENT_BIAS << FRACTION_BITS)
#define BITS_OF_2_TO_52 ((uint64_t)(EXPONENT_BIAS + FRACTION_BITS) << FRACTION_BITS)

// SplitMix64: one word of state, and good output from any seed, small ones included.
static uint64_t next_bits(Sampler *sampler) {
    uint64_t bits = sampler->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

void sampler_init(Sampler *sampler, double rate, uint64_t seed) {
    *sampler = (Sampler){.state = seed, .rate = rate};
    sampler->state = next_bits(sampler); // nearby seeds must not give overlapping streams
    if (rate > 0 && rate < 1)
        sampler->scale = 1 / log1p(-rate);
    sampler->gap = sampler_draw(sampler) - 1;
}

static inline double double_of_bits(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

// The natural logarithm of a positive normal number, to twelve digits. Unlike libm's, it has no
// branch and no table to miss the cache, and the compiler can vectorise it.
static inline double logarithm(double number) {
    const uint64_t root_of_half = UINT64_C(0x3FE6A09E667F3BCD);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    uint64_t biased = (bits + BITS_OF_ONE - root_of_half) >> FRACTION_BITS;
    double exponent = double_of_bits(BITS_OF_2_TO_52 | biased) - (0x1p52 + EXPONENT_BIAS);
    number = double_of_bits(bits + BITS_OF_ONE - (biased << FRACTION_BITS));
    // What is left is within a factor of root 2 of 1, where the series of 2 atanh is short.
    double s = (number - 1) / (number + 1), s2 = s * s;
    double tail = 2. / 7 + s2 * (2. / 9 + s2 * (2. / 11 + s2 * (2. / 13)));
    return exponent * M_LN2 + s * (2 + s2 * (2. / 3 + s2 * (2. / 5 + s2 * tail)));
}

// Each step has a loop of its own, since only the logarithms can be vectorised.
static void draw_distances(Sampler *sampler) {
    double misses[SAMPLER_BATCH], scale = sampler->scale;
    for (size_t i = SAMPLER_BATCH; i-- > 0;)
        misses[i] = double_of_bits(BITS_OF_ONE | next_bits(sampler) >> (64 - FRACTION_BITS));
    for (size_t i = 0; i < SAMPLER_BATCH; i++)
        misses[i] = logarithm(misses[i] - (1 - 0x1p-53)) * scale; // of neither 0 nor 1
    for (size_t i = 0; i < SAMPLER_BATCH; i++)
        sampler->distances[i] =
            misses[i] < (double)SAMPLER_NEVER ? (uint64_t)(int64_t)misses[i] + 1 : SAMPLER_NEVER;
}

void sampler_draw_batch(Sampler *sampler) {
    sampler->ready = SAMPLER_BATCH;
    if (sampler->rate > 0 && sampler->rate < 1) {
        draw_distances(sampler);
        return;
    }
    for (size_t i = 0; i < SAMPLER_BATCH; i++)
        sampler->distances[i] = sampler->rate > 0 ? 1 : SAMPLER_NEVER;
}

uint64_t sampler_count_slow(Sampler *sampler, uint64_t words) {
    if (sampler->rate >= 1)
        return words;
    uint64_t samples = 0;
    while (words > sampler->gap) {
        words -= sampler->gap + 1;
        sampler->gap = sampler_draw(sampler) - 1;
        samples++;
    }
    sampler->gap -= words;
    return samples;
}

static int read_digits(const char **text, double *number) {
    int count = 0;
    for (; **text >= '0' && **text <= '9'; ++*text, count++)
        *number = *number * 10 + (**text - '0');
    return count;
}

bool sampler_parse_rate(const char *text, double *rate) {
    double digits = 0;
    double exponent = 0;
    int whole = read_digits(&text, &digits);
    int decimals = 0;
    if (*text == '.') {
        text++;
        decimals = read_digits(&text, &digits);
    }
    if (*text == 'e' || *text == 'E') {
        bool negative = *++text == '-';
        text += *text == '-' || *text == '+';
        if (read_digits(&text, &exponent) == 0)
            return false;
        exponent = negative ? -exponent : exponent;
    }
    // Dividing by an exact power of ten rounds as strtod does.
    double number = digits / pow(10, decimals - exponent);
    if (*text || whole + decimals == 0 || !(number > 0 && number <= 1))
        return false;
    *rate = number;
    return true;
}
