#include "common/base/buffer.h"
#include "profiler/analysis/diff.h"
#include "profiler/analysis/files.h"
#include "profiler/analysis/kept.h"
#include "profiler/analysis/queries.h"
#include "profiler/output/words.h"
#include "testsuite/simulator/simulation.h"
#include "testsuite/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TRACE "analysis_test.ctf"

static ProfileOptions options;

static void simulate(const SimulatedSite *sites, double rate, uint64_t seed, unsigned word_bits) {
    simulation_write(&(Simulation){sites, "main.ml", rate, seed, word_bits, true, 6}, TRACE);
}

static void add_trace(Profile *profile) {
    ck_assert_pstr_eq(profile_add_trace(profile, TRACE), NULL);
    unlink(TRACE);
}

static Profile *profile_of(const SimulatedSite *sites, double rate) {
    Profile *profile = profile_new(&options);
    simulate(sites, rate, 1, 64);
    add_trace(profile);
    profile_finish(profile);
    return profile;
}

static const SiteProfile *site_named(const Profile *profile, const char *function) {
    VEC_EACH (site, &profile->user_sites)
        if (name_is((*site)->frame->function, function))
            return *site;
    ck_abort_msg("no site in %s", function);
}

static void assert_about(Amount amount, double megabytes) {
    ck_assert_double_eq_tol(amount.bytes, megabytes * 1e6, 2.5 * amount_error(amount) + 1);
}

static const SimulatedSite service[] = {
    {"leak", "entry", NULL, 1, 8, 60, .death = NEVER_DIES, "Cache.table", TRACE_STEP_GLOBAL, 1,
     1000},
    {"churn", "float", "Stdlib__List.map", 2, 2, 500, .coverage = 1},
    {"phase", "row", NULL, 3, 3, 100, 400, 600, 650, .coverage = 1, 650},
    {"local", "seen", NULL, 4, 4, 40, .death = NEVER_DIES, "Main.serve", TRACE_STEP_STACK, 1, 1000},
    {"unread", "origin", NULL, 5, 9, 30, 0, 100, NEVER_DIES, "Main.log", TRACE_STEP_GLOBAL},
    {"roomy", "bytes", NULL, 6, 8193, 30, 0, 100, NEVER_DIES, "Main.pool", TRACE_STEP_GLOBAL, 0.1,
     1000},
    {"stale", "token", NULL, 7, 7, 30, 0, 100, NEVER_DIES, "Main.lookup", TRACE_STEP_GLOBAL, 1},
    {"sound", "table", NULL, 8, 7, 30, 0, 100, NEVER_DIES, "Main.index", TRACE_STEP_GLOBAL, 1,
     1000},
    {0},
};

// At the higher rate, the samples are thinned.
START_TEST(each_fault_gets_its_own_finding) {
    static const unsigned expected[] = {1U << FINDING_GROWING,
                                        1U << FINDING_CHURN,
                                        1U << FINDING_PEAK,
                                        1U << FINDING_GROWING,
                                        1U << FINDING_NEVER_READ,
                                        1U << FINDING_OVERSIZED,
                                        1U << FINDING_KEPT_PAST_LAST_USE,
                                        0};
    for (int thinned = 0; thinned < 2; thinned++) {
        Profile *profile = profile_of(service, thinned ? 4e-3 : 2e-4);
        ck_assert(profile->thinned == thinned && profile->sample_count <= KEPT_LIMIT);
        for (size_t i = 0; i < COUNT_OF(expected); i++) {
            const SiteProfile *site = site_named(profile, service[i].function);
            ck_assert_msg(site->findings == expected[i], "%s has %#x", service[i].function,
                          site->findings);
            ck_assert(name_is(site->type, service[i].type));
            ck_assert_pstr_eq(site->retainer ? site->retainer->root->name->text : NULL,
                              service[i].root);
            assert_about(site->amounts[METRIC_ALLOCATED], service[i].megabytes);
        }
        ck_assert_double_eq_tol(site_named(profile, "roomy")->access.usage, 0.1, 0.001);
        ck_assert_double_gt(site_named(profile, "sound")->access.useful_lifetime, 0.99);
        ck_assert_double_lt(site_named(profile, "stale")->access.useful_lifetime, 0.01);
        double kept = 0;
        for (uint32_t i = 0; i < profile->sample_count; i++)
            kept += sample_amount(&profile->samples[i], METRIC_END).bytes;
        ck_assert_double_eq_tol(kept, profile->total[METRIC_END].bytes, 1);
        profile_free(profile);
    }
}

START_TEST(a_few_held_blocks_do_not_speak_for_their_site) {
    SimulatedSite sites[] = {
        {"brief", "t", NULL, 1, 3, 50, 690, 890, 900, "Main.few", TRACE_STEP_GLOBAL}, {0}};
    Profile *profile = profile_of(sites, 1e-3);
    ck_assert(profile->has_retainers && !site_named(profile, "brief")->retainer);
    profile_free(profile);
}

static Profile *profile_with_stacks(ProfileOptions *wanted) {
    Profile *profile = profile_new(wanted);
    ck_assert_pstr_eq(profile_add_trace(profile, TRACE), NULL);
    profile_finish(profile);
    return profile;
}

static double mean_depth(const Profile *profile) {
    double sum = 0;
    VEC_EACH (origin, &profile->origins)
        for (uint32_t at = (*origin)->stack; at; at = profile->stacks.items[at].first)
            sum += origin_amount(*origin, METRIC_ALLOCATED).bytes;
    return sum / profile->total[METRIC_ALLOCATED].bytes;
}

START_TEST(merging_rare_stacks_keeps_sites_exact_and_stacks_fair) {
    simulation_write(&(Simulation){service, "main.ml", 5e-3, 1, 64, .depth = 40}, TRACE);
    Profile *whole = profile_with_stacks(&(ProfileOptions){.stacks = STACKS_OF_FUNCTIONS});
    Profile *merged = profile_with_stacks(&(ProfileOptions){.stacks = STACKS_OF_LINES});
    unlink(TRACE);
    ck_assert_uint_lt(merged->origins.count, whole->origins.count * 9 / 10);
    for (const SimulatedSite *site = service; site->function; site++)
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            ck_assert_uint_eq(site_named(merged, site->function)->amounts[metric].samples,
                              site_named(whole, site->function)->amounts[metric].samples);
    ck_assert_double_eq_tol(mean_depth(merged), mean_depth(whole), 0.15);
    profile_free(whole);
    profile_free(merged);
}

START_TEST(too_few_samples_give_no_finding) {
    Profile *profile = profile_of(service, 2e-7);
    ck_assert_uint_gt(profile->total[METRIC_ALLOCATED].samples, 5);
    ck_assert_uint_eq(profile->findings.count, 0);
    profile_free(profile);
}

START_TEST(the_peak_and_the_end_are_split_by_site) {
    Profile *profile = profile_of(service, 1e-3);
    ck_assert_double_eq_tol((double)profile->processes.items[0]->peak_time, 650000, 2500);
    assert_about(site_named(profile, "leak")->amounts[METRIC_PEAK], 39);
    assert_about(site_named(profile, "phase")->amounts[METRIC_PEAK], 100);
    assert_about(site_named(profile, "local")->amounts[METRIC_END], 0);
    assert_about(site_named(profile, "churn")->amounts[METRIC_PROMOTED], 0);
    assert_about(profile->total[METRIC_END], 180);
    ck_assert_double_eq_tol(site_named(profile, "leak")->amounts[METRIC_END].blocks, 60e6 / 64,
                            60000);
    ck_assert(name_is(profile->sites.items[0]->frame->name, "List.map"));
    assert_about(
        profile_groups(profile, GROUP_BY_RETAINER, METRIC_END).items[0].amounts[METRIC_END], 60);
    double live[4];
    profile_timeline(profile, site_named(profile, "phase"), AXIS_TIME, live, COUNT_OF(live));
    ck_assert(live[0] == 0 && live[1] > 45e6 && live[1] < 55e6 && live[2] == 0);
    profile_free(profile);
}

START_TEST(a_window_and_patterns_choose_the_samples) {
    options = (ProfileOptions){.from = 0.25, .to = 0.5};
    patterns_add(&options.focus, "^(leak|phase)$");
    patterns_add(&options.hide, "phase");
    Profile *profile = profile_of(service, 1e-3);
    assert_about(profile->total[METRIC_END], 15 + 50);
    assert_about(site_named(profile, "leak")->amounts[METRIC_ALLOCATED], 15);
    VEC_EACH (site, &profile->user_sites)
        ck_assert(name_is((*site)->frame->function, "leak") ||
                  !strncmp((*site)->frame->function->text, "Main", 4));
    profile_free(profile);
    patterns_free(&options.focus);
    patterns_free(&options.hide);
    options = (ProfileOptions){0};
}

START_TEST(traces_merge_at_their_own_rates_and_word_sizes) {
    Profile *profile = profile_new(&options);
    simulate(service, 1e-3, 1, 64);
    add_trace(profile);
    simulate(service, 1e-4, 2, 32);
    add_trace(profile);
    profile_finish(profile);
    ck_assert_uint_eq(profile->user_sites.count, COUNT_OF(service) - 1);
    assert_about(site_named(profile, "leak")->amounts[METRIC_END], 120);
    ck_assert_uint_eq(site_named(profile, "leak")->findings, 1U << FINDING_GROWING);
    profile_free(profile);
}

typedef struct {
    Buffer *file;
    uint16_t domain;
} DomainSink;

// Turns a packet of version 2 into one of version 3, whose ids start at 1000 times its domain.
static bool write_as_domain(void *context, const uint8_t *bytes, size_t length) {
    DomainSink *sink = context;
    bool is_info = bytes[TRACE_HEADER_SIZE + 3] >> 1 == TRACE_EVENT_INFO;
    if (is_info && sink->domain)
        return true;
    uint8_t header[TRACE_HEADER_SIZE];
    uint32_t bits = 8 * ((uint32_t)length + 2);
    uint64_t ids[2];
    memcpy(header, bytes, sizeof header);
    memcpy(header + 4, &bits, sizeof bits);
    memcpy(ids, header + 50, sizeof ids);
    memcpy(header + 50, (uint64_t[]){ids[0] + 1000 * sink->domain, ids[1] + 1000 * sink->domain},
           sizeof ids);
    header[28] = 3;
    buffer_add(sink->file, header, 38);
    buffer_add(sink->file, &sink->domain, 2);
    buffer_add(sink->file, header + 38, sizeof header - 38);
    buffer_add(sink->file, bytes + sizeof header, length - sizeof header);
    return true;
}

// In file order the two blocks are never live together. In time order they are.
START_TEST(the_domains_of_version_3_are_put_in_time_order) {
    static TraceWriter writer;
    Buffer bytes = {0};
    for (uint16_t domain = 0; domain < 2; domain++) {
        DomainSink sink = {&bytes, domain};
        trace_writer_start(&writer, &(TraceInfo){1, 64}, write_as_domain, &sink);
        trace_write_location(&writer, 1 + domain, &(TraceFrame){domain ? "b" : "a", "f.ml", 1}, 1,
                             NULL);
        trace_write_alloc(&writer, 10 + domain, 9, 10, TRACE_MAJOR, (uint32_t[]){1U + domain}, 1);
        trace_write_collect(&writer, 20 + domain, 0);
        trace_writer_finish(&writer, 30);
    }
    FILE *file = fopen(TRACE, "wb");
    ck_assert(file && fwrite(bytes.bytes, 1, bytes.length, file) == bytes.length &&
              fclose(file) == 0);
    Profile *profile = profile_new(&options);
    add_trace(profile);
    profile_finish(profile);
    ck_assert_double_eq(profile->total[METRIC_PEAK].bytes, 160);
    ck_assert_double_eq(site_named(profile, "b")->amounts[METRIC_PEAK].bytes, 80);
    ck_assert_double_eq(profile->total[METRIC_END].bytes, 0);
    profile_free(profile);
    buffer_free(&bytes);
}

static Summary summary_of(const SimulatedSite *sites, uint64_t seed) {
    Summary summary;
    simulate(sites, 1e-4, seed, 64);
    ck_assert_pstr_eq(summary_load(&summary, TRACE, &options), NULL);
    unlink(TRACE);
    return summary;
}

START_TEST(moved_lines_still_pair_up) {
    SimulatedSite before[] = {
        {"f", "a", NULL, 10, 3, 50}, {"f", "b", NULL, 11, 3, 50}, {"f", "c", NULL, 12, 3, 50}, {0}};
    SimulatedSite after[] = {{"f", "a", NULL, 11, 3, 50},
                             {"f", "b", NULL, 12, 3, 90},
                             {"f", "c", NULL, 14, 3, 50},
                             {"f", "new", NULL, 13, 3, 20},
                             {0}};
    Summary runs[] = {summary_of(before, 1), summary_of(after, 3)};
    Diff diff = diff_new(&runs[0], &runs[1]);
    diff_sort(&diff, METRIC_ALLOCATED);
    const SitePair *pairs = diff.pairs.items;
    ck_assert_uint_eq(diff.pairs.count, 4);
    ck_assert(pairs[0].before->line == 11 && pairs[0].after->line == 12);
    ck_assert(!pairs[1].before && pairs[1].after->line == 13);
    for (int i = 0; i < 4; i++)
        ck_assert(change_is_real(pair_change(&pairs[i], METRIC_ALLOCATED)) == (i < 2));
    profile_free(runs[0].profile);
    profile_free(runs[1].profile);
}

static const char *answer_to(Arena *arena, const char *kind, const char *first,
                             const char *second) {
    double a = strtod(first, NULL);
    double b = strtod(second, NULL);
    if (strcmp(kind, "bytes") == 0)
        return words_bytes_and_error(arena, (Amount){a, b * b / 4});
    if (strcmp(kind, "seconds") == 0)
        return words_seconds(arena, a);
    if (strcmp(kind, "share") == 0)
        return words_share(arena, a, b);
    Patterns patterns = {0};
    patterns_add(&patterns, first);
    bool matches = patterns_match(&patterns, second, second);
    patterns_free(&patterns);
    return matches ? "yes" : "no";
}

// The viewer is held to the same cases.
START_TEST(figures_show_only_the_digits_that_they_have) {
    Arena arena = {0};
    FILE *cases = fopen(arena_printf(&arena, "%s/viewer/words.txt", getenv("TESTSUITE")), "r");
    ck_assert_ptr_nonnull(cases);
    char words[4][64];
    while (fscanf(cases, "%63s %63s %63[^|]|%63[^\n]", words[0], words[1], words[2], words[3]) == 4)
        ck_assert_str_eq(answer_to(&arena, words[0], words[1], words[2]), words[3]);
    ck_assert(feof(cases) && fclose(cases) == 0);
    ck_assert_str_eq(words_fit(&arena, "main.ml:12 Outer.Inner.handle_request", 26),
                     "main.ml:12 …handle_request");
    ck_assert_str_eq(words_count(&arena, 601234), "600,000");
    ck_assert_str_eq(words_printable(&arena, "a\033[2Jb\xff\xc3\xa9"),
                     "a\xef\xbf\xbd[2Jb\xef\xbf\xbd\xc3\xa9");
    ck_assert_str_eq(words_fit(&arena, "a::b<c<d>, e>::long_name", 20), "a::b<…>::long_name");
    ck_assert_str_eq(words_fit(&arena, "<alloc::vec::Vec<T> as core::iter::Extend<T>>::extend", 40),
                     "<Vec<…> as Extend<…>>::extend");
    arena_free(&arena);
}

Suite *unit_suite(void) {
    const TTest *tests[] = {each_fault_gets_its_own_finding,
                            a_few_held_blocks_do_not_speak_for_their_site,
                            merging_rare_stacks_keeps_sites_exact_and_stacks_fair,
                            too_few_samples_give_no_finding,
                            the_peak_and_the_end_are_split_by_site,
                            a_window_and_patterns_choose_the_samples,
                            traces_merge_at_their_own_rates_and_word_sizes,
                            the_domains_of_version_3_are_put_in_time_order,
                            moved_lines_still_pair_up,
                            figures_show_only_the_digits_that_they_have,
                            NULL};
    return unit_suite_of("analysis", tests);
}
