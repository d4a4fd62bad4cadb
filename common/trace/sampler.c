#include "common/trace/sampler.h"

#include <math.h>
#include <string.h>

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

// The natural logarithm of a positive normal number, to twelve digits. Unlike libm's, it has no
// branch and no table to miss the cache.
static inline double logarithm(double number) {
    enum { FRACTION_BITS = 52 };
    const uint64_t root_of_half = UINT64_C(0x3FE6A09E667F3BCD);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    int64_t exponent = (int64_t)(bits - root_of_half) >> FRACTION_BITS;
    bits -= (uint64_t)exponent << FRACTION_BITS;
    memcpy(&number, &bits, sizeof bits);
    // What is left is within a factor of root 2 of 1, where the series of 2 atanh is short.
    double s = (number - 1) / (number + 1), s2 = s * s;
    double tail = 2. / 7 + s2 * (2. / 9 + s2 * (2. / 11 + s2 * (2. / 13)));
    return (double)exponent * M_LN2 + s * (2 + s2 * (2. / 3 + s2 * (2. / 5 + s2 * tail)));
}

static inline uint64_t next_distance(Sampler *sampler) {
    double uniform = ((double)(int64_t)(next_bits(sampler) >> 12) + 0.5) * 0x1p-52; // not 0 or 1
    double misses = logarithm(uniform) * sampler->scale;
    return misses < (double)SAMPLER_NEVER ? (uint64_t)(int64_t)misses + 1 : SAMPLER_NEVER;
}

void sampler_draw_batch(Sampler *sampler) {
    uint64_t fixed = sampler->rate >= 1 ? 1 : sampler->rate > 0 ? 0 : SAMPLER_NEVER;
    for (size_t i = SAMPLER_BATCH; i-- > 0;)
        sampler->distances[i] = fixed ? fixed : next_distance(sampler);
    sampler->ready = SAMPLER_BATCH;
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
