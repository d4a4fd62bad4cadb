// Saved JSON reports: two of them, with a NUL between, are read and compared as by `cria diff`.
#include "profiler/output/report.h"
#include "testsuite/fuzz/fuzz.h"

#include <string.h>

// A trace would be read too, but has its own harness.
static bool load(Summary *summary, const uint8_t *data, size_t size, ProfileOptions *options) {
    return !summary_load(summary, fuzz_input_file(data, size), options) &&
           summary->profile->processes.count == 0;
}

static void compare(const Summary *before, const Summary *after) {
    Gate gate = {.metrics = {true, true, true, true}, .has_threshold = true, .percent = 5};
    ReportOptions options = {.rows = 10, .width = 100};
    Diff diff = diff_new(before, after);
    diff_text(&diff, &gate, &options, fuzz_sink());
    diff_json(&diff, &gate, &options, fuzz_sink());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *gap = memchr(data, '\0', size), *second = gap ? gap + 1 : data;
    ProfileOptions options = {0};
    Summary before, after;
    bool has_before = load(&before, data, gap ? (size_t)(gap - data) : size, &options);
    bool has_after = load(&after, second, size - (size_t)(second - data), &options);
    if (has_before && has_after)
        compare(&before, &after);
    profile_free(before.profile);
    profile_free(after.profile);
    return 0;
}
