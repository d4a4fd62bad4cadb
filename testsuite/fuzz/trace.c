// Traces: the reader, the analysis and every format of report.
#include "profiler/output/report.h"
#include "testsuite/fuzz/fuzz.h"

// A trace may name any file as a source.
static void forget_sources(Profile *profile) {
    profile->files = (Map){0};
}

// The input's size chooses the options, so that an input is still a plain trace.
static void report(Profile *profile, size_t size) {
    ReportOptions options = {.metric = (Metric)(size % METRIC_COUNT),
                             .has_metric = size % 3 == 0,
                             .grouping = (Grouping)(size % GROUP_BY_COUNT),
                             .has_grouping = size % 5 == 0,
                             .rows = 6,
                             .details = 3,
                             .width = 100};
    switch (profile->options->stacks) {
    case STACKS_NONE:
        report_text(profile, &options, fuzz_sink());
        report_json(profile, &options, fuzz_sink());
        return;
    case STACKS_OF_FUNCTIONS:
        report_folded(profile, &options, fuzz_sink());
        report_svg(profile, &options, fuzz_sink());
        return;
    case STACKS_OF_LINES:
        report_pprof(profile, &options, fuzz_sink());
        report_html(profile, &options, fuzz_sink());
        return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_input_file(data, size);
    bool is_readable = true;
    for (StackDetail stacks = STACKS_NONE; stacks <= STACKS_OF_LINES && is_readable; stacks++) {
        ProfileOptions options = {.stacks = stacks, .to = size % 7 == 0 ? 0.01 : 0};
        Profile *profile = profile_new(&options);
        is_readable = !profile_add_trace(profile, path);
        if (is_readable) {
            forget_sources(profile);
            profile_finish(profile);
            report(profile, size);
        }
        profile_free(profile);
    }
    return 0;
}
