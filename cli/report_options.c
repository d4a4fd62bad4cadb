// The options of the subcommands that read traces.
#include "cli/reporting.h"
#include "profiler/c_programs/stubs.h"
#include "profiler/c_programs/symbols.h"

#include <math.h>

enum { DEFAULT_ROWS = 6, DEFAULT_WIDTH = 100 };

static const ReportFormat formats[] = {
    {"text", report_text, diff_text},
    {"json", report_json, diff_json},
    {"folded", report_folded, NULL, STACKS_OF_FUNCTIONS},
    {"pprof", report_pprof, NULL, STACKS_OF_LINES, .is_binary = true},
    {"svg", report_svg, NULL, STACKS_OF_FUNCTIONS},
    {"html", report_html, diff_html, STACKS_OF_LINES},
};

static const ReportFormat *find_format(const char *name) {
    const char *names[COUNT_OF(formats)];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        names[i] = formats[i].name;
    return &formats[option_choose(&(Option){"--format"}, name, names, COUNT_OF(names))];
}

void reporting_set_format(void *field, const Option *option, const char *value) {
    (void)option;
    *(const ReportFormat **)field = find_format(value);
}

static void set_metric(void *field, const Option *option, const char *value) {
    ReportOptions *report = field;
    report->metric = (Metric)option_choose(option, value, metric_names, METRIC_COUNT);
    report->has_metric = true;
}

static void set_start(void *field, const Option *option, const char *value) {
    *(double *)field = option_number(option, value, "s");
}

static void set_end(void *field, const Option *option, const char *value) {
    set_start(field, option, value);
    if (*(double *)field == 0)
        cli_refuse("%s takes a time above 0", option->name);
}

static void set_rate(void *field, const Option *option, const char *value) {
    double rate = *(double *)field = option_number(option, value, "");
    if (rate < 1e-12 || rate > 1)
        cli_refuse("%s takes a rate from 1e-12 to 1, not '%s'", option->name, value);
}

static void set_moment(void *subject, const Option *option, const char *value) {
    ReportRequest *request = subject;
    set_end(&request->profile.to, option, value);
    request->report.metric = METRIC_END;
    request->report.has_metric = true;
}

static void add_pattern(void *field, const Option *option, const char *value) {
    if (!*value)
        cli_refuse("%s needs a pattern that is not empty", option->name);
    patterns_add(field, value);
}

static void set_count(void *field, const Option *option, const char *value) {
    double number = option_number(option, value, "");
    if (number != floor(number))
        cli_refuse("%s takes a whole number, not '%s'", option->name, value);
    *(uint32_t *)field = (uint32_t)MIN(number, UINT32_MAX);
}

void reporting_set_rows(void *field, const Option *option, const char *value) {
    ReportOptions *report = field;
    set_count(&report->rows, option, value);
    report->has_rows = true;
}

static void set_grouping(void *field, const Option *option, const char *value) {
    ReportOptions *report = field;
    report->grouping = (Grouping)option_choose(option, value, grouping_names, GROUP_BY_COUNT);
    report->has_grouping = true;
}

static void set_colour(void *field, const Option *option, const char *value) {
    static const char *const names[] = {"auto", "always", "never"};
    *(ColourChoice *)field = (ColourChoice)option_choose(option, value, names, COUNT_OF(names));
}

static const Option selection[] = {
    {"--metric", "M", "allocated, promoted, peak (live at the peak) or end (live at the end)",
     set_metric, REPORT_FIELD(report)},
    {"--from", "SECONDS", "only what was allocated from this time on", set_start,
     REPORT_FIELD(profile.from)},
    {"--to", "SECONDS", "stop the trace at this time", set_end, REPORT_FIELD(profile.to)},
    {"--at", "SECONDS", "what was live at this time: --to SECONDS --metric end", set_moment},
    {"--focus", "PATTERN", "only call stacks through a function or file that matches", add_pattern,
     REPORT_FIELD(profile.focus)},
    {"--hide", "PATTERN", "count what matches as library, so that its callers are blamed",
     add_pattern, REPORT_FIELD(profile.hide)},
    {"--show", "PATTERN", "count what matches as your own code, even in a library", add_pattern,
     REPORT_FIELD(profile.show)},
    {"--dump-rate", "R", "the sampling rate of a SIGUSR1 dump, which does not say it (1e-4)",
     set_rate, REPORT_FIELD(profile.dump_rate)},
    {"--with-arguments", NULL, "keep the program's arguments, which may hold secrets",
     option_set_flag, REPORT_FIELD(profile.keeps_arguments)},
    {"--with-sources", NULL, "keep whole source files in html, not only the lines near sites",
     option_set_flag, REPORT_FIELD(report.with_sources)},
    {0},
};

const OptionTable reporting_selection_options = {
    "What to count:\n",
    "A PATTERN is part of a name, or an extended regular expression. Its option may be "
    "repeated.\n",
    selection,
};

static const Option layout[] = {
    {"--top", "N", "list N rows (6)", reporting_set_rows, REPORT_FIELD(report)},
    {"--details", "N", "explain the first N sites in full (1)", set_count,
     REPORT_FIELD(report.details)},
    {"--depth", "N", "list their callers as a tree, N calls deep", set_count,
     REPORT_FIELD(report.depth)},
    {"--group-by", "G", "add up by line, function, file, type, retainer, process, domain or thread",
     set_grouping, REPORT_FIELD(report)},
    {"--color", "WHEN", "auto (on a terminal, unless NO_COLOR is set), always or never", set_colour,
     REPORT_FIELD(colour)},
    {0},
};

const OptionTable reporting_layout_options = {.heading = "The text report:\n", .options = layout};

ReportRequest reporting_new(const char *command, const char *format) {
    return (ReportRequest){
        .command = command,
        .format = find_format(format),
        .profile = {.refine = stubs_refine_location, .refine_context = symbols_new()},
        .report = {.rows = DEFAULT_ROWS, .details = 1, .width = DEFAULT_WIDTH}};
}

TextVec reporting_parse(ReportRequest *request, int argc, char **argv, const char *usage,
                        OptionGroup own) {
    OptionGroup groups[] = {
        own, {&reporting_selection_options, request}, {&reporting_layout_options, request}, {0}};
    return options_all_operands(&request->arena,
                                options_parse(&request->arena, argc, argv, usage, groups));
}
