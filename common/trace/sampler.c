#include "common/trace/sampler.h"

#include <math.h>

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

static uint64_t next_distance(Sampler *sampler) {
    if (sampler->rate >= 1)
        return 1;
    if (!(sampler->rate > 0))
        return SAMPLER_NEVER;
    double uniform = ((double)(int64_t)(next_bits(sampler) >> 12) + 0.5) * 0x1p-52; // not 0 or 1
    double misses = log(uniform) * sampler->scale;
    return misses < (double)SAMPLER_NEVER ? (uint64_t)(int64_t)misses + 1 : SAMPLER_NEVER;
}

static __attribute__((noinline)) void draw_batch(Sampler *sampler) {
    for (size_t i = SAMPLER_BATCH; i-- > 0;)
        sampler->distances[i] = next_distance(sampler);
    sampler->ready = SAMPLER_BATCH;
}

uint64_t sampler_draw(Sampler *sampler) {
    if (UNLIKELY(sampler->ready == 0))
        draw_batch(sampler);
    return sampler->distances[--sampler->ready];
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
