// The bounds are five standard deviations wide, so any seed would pass; the seeds are fixed anyway.
#include "common/trace/sampler.h"
#include "testsuite/unit/unit.h"

#include <math.h>

static void assert_binomial(double found, double trials, double chance) {
    ck_assert_double_eq_tol(found, trials * chance, 5 * sqrt(trials * chance * (1 - chance)));
}

START_TEST(counts_follow_the_rate_whatever_the_block_sizes) {
    static const double rates[] = {0.9, 0.5, 1e-2, 1e-4, 1e-6};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        Sampler sampler;
        uint64_t state = i;
        uint64_t words = 0;
        uint64_t samples = 0;
        sampler_init(&sampler, rates[i], i);
        while ((double)words * rates[i] < 200000) {
            uint64_t size = 1 + unit_random(&state) % (uint64_t)(4 / rates[i]);
            words += size;
            samples += sampler_count(&sampler, size);
        }
        assert_binomial((double)samples, (double)words, rates[i]);
    }
}

START_TEST(the_first_words_after_a_start_are_not_special) {
    enum { STARTS = 100000 };
    uint64_t hits[3] = {0};
    for (uint64_t seed = 0; seed < STARTS; seed++) {
        Sampler sampler;
        sampler_init(&sampler, 0.1, seed);
        for (size_t word = 0; word < COUNT_OF(hits); word++)
            hits[word] += sampler_count(&sampler, 1);
    }
    for (size_t word = 0; word < COUNT_OF(hits); word++)
        assert_binomial((double)hits[word], STARTS, 0.1);
}

START_TEST(distances_are_geometric) {
    enum { DRAWS = 200000, BINS = 12 };
    uint64_t counts[BINS + 1] = {0};
    Sampler sampler;
    sampler_init(&sampler, 0.3, 7);
    for (int i = 0; i < DRAWS; i++) {
        uint64_t distance = sampler_draw(&sampler);
        counts[MIN(distance, (uint64_t)BINS)]++;
    }
    ck_assert_uint_eq(counts[0], 0);
    for (int distance = 1; distance < BINS; distance++)
        assert_binomial((double)counts[distance], DRAWS, 0.3 * pow(0.7, distance - 1));
}

START_TEST(rates_of_one_and_zero_are_exact) {
    Sampler all;
    Sampler none;
    sampler_init(&all, 1, 1);
    sampler_init(&none, 0, 1);
    for (uint64_t size = 0; size < UINT64_C(1) << 40; size = size * 3 + 1) {
        ck_assert_uint_eq(sampler_count(&all, size), size);
        ck_assert_uint_eq(sampler_count(&none, size), 0);
    }
}

START_TEST(rates_are_read_strictly) {
    static const char *const bad[] = {"",      "fast", "-0.1", "2",  "nan",  "1e-4x",
                                      "0,001", "0",    ".",    "1e", "1e999"};
    static const struct {
        const char *text;
        double rate;
    } good[] = {{"1", 1},       {"1.", 1},      {".5", 0.5},
                {"1E-4", 1e-4}, {"3e-4", 3e-4}, {"0.00025", 0.00025}};
    double rate;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!sampler_parse_rate(bad[i], &rate), "accepted '%s'", bad[i]);
    for (size_t i = 0; i < COUNT_OF(good); i++)
        ck_assert(sampler_parse_rate(good[i].text, &rate) && rate == good[i].rate);
}

Suite *unit_suite(void) {
    const TTest *tests[] = {counts_follow_the_rate_whatever_the_block_sizes,
                            the_first_words_after_a_start_are_not_special,
                            distances_are_geometric,
                            rates_of_one_and_zero_are_exact,
                            rates_are_read_strictly,
                            NULL};
    return unit_suite_of("sampler", tests);
}
