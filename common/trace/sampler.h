// The geometric sampler. Each word allocated is sampled with probability `rate`, independently of
// the others; rather than toss a coin for each, the sampler draws the distance to the next sample.
// It allocates nothing and has no global state.
#pragma once
#include "common/base/macros.h"

// The longest distance drawn, and so the gap at rate 0. Sums of a few of these do not overflow.
#define SAMPLER_NEVER (UINT64_C(1) << 60)

enum { SAMPLER_BATCH = 32 };

typedef struct {
    uint64_t gap; // words that pass before the next sample: 0 means the very next word
    uint64_t state;
    double rate;
    double scale; // 1 / log(1 - rate)

    // Distances are drawn many at a time, so that the logarithms overlap and nothing waits for one.
    size_t ready; // they are taken from the last down
    uint64_t distances[SAMPLER_BATCH];
} Sampler;

// `rate` is from 0 to 1. Equal seeds give equal samples. Draws the first gap.
void sampler_init(Sampler *sampler, double rate, uint64_t seed);

void sampler_draw_batch(Sampler *sampler);

// A fresh distance to the next sample: at least 1, with mean 1 / rate. Leaves `gap` alone.
static inline uint64_t sampler_draw(Sampler *sampler) {
    if (UNLIKELY(sampler->ready == 0))
        sampler_draw_batch(sampler);
    return sampler->distances[--sampler->ready];
}

uint64_t sampler_count_slow(Sampler *sampler, uint64_t words);

// Lets `words` words pass, and returns how many of them are sampled.
static inline uint64_t sampler_count(Sampler *sampler, uint64_t words) {
    if (UNLIKELY(words > sampler->gap))
        return sampler_count_slow(sampler, words);
    sampler->gap -= words;
    return 0;
}

// Reads a rate as users write it, whatever the locale. False unless the whole text is a number
// above 0 and up to 1.
bool sampler_parse_rate(const char *text, double *rate);
