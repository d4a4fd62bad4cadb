#include "cli/reporting.h"

#include "cli/commands.h"
#include "cli/compile.h"
#include "common/base/buffer.h"
#include "profiler/c_programs/stubs.h"
#include "profiler/c_programs/symbols.h"
#include "profiler/output/words.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_ROWS = 6, DEFAULT_WIDTH = 100, LEAST_WIDTH = 60, MOST_WIDTH = 140 };

static const ReportFormat formats[] = {
    {"text", report_text, diff_text},
    {"json", report_json, diff_json},
    {"folded", report_folded, NULL, STACKS_OF_FUNCTIONS},
    {"pprof", report_pprof, NULL, STACKS_OF_LINES, .is_binary = true},
    {"svg", report_svg, NULL, STACKS_OF_FUNCTIONS},
    {"html", report_html, diff_html, STACKS_OF_LINES},
};

const char reporting_selection_help[] =
    "What to count:\n"
    "  --metric M       allocated, promoted, peak (live at the peak) or end (live at the end)\n"
    "  --from SECONDS   only what was allocated from this time on\n"
    "  --to SECONDS     stop the trace at this time\n"
    "  --at SECONDS     what was live at this time: --to SECONDS --metric end\n"
    "  --focus PATTERN  only call stacks through a function or file that matches\n"
    "  --hide PATTERN   count what matches as library, so that its callers are blamed\n"
    "A PATTERN is part of a name, or an extended regular expression. Both options may be "
    "repeated.\n";

const char reporting_layout_help[] =
    "The text report:\n"
    "  --top N          list N rows (6)\n"
    "  --details N      explain the first N sites in full (1)\n"
    "  --group-by G     add up by line, function, file, type, retainer or process\n"
    "  --color WHEN     auto (on a terminal, unless NO_COLOR is set), always or never\n";

void reporting_refuse(const char *format, ...) {
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "cria: %s\n",
            words_printable(&arena, arena_vprintf(&arena, format, arguments)));
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

// Options

static size_t choose(const char *option, const char *value, const char *const *names,
                     size_t count) {
    Buffer list = {0};
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], value) == 0)
            return i;
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    reporting_refuse("%s takes %s, not '%s'", option, list.bytes, value);
}

double reporting_number(const char *option, const char *text, const char *unit) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || (*end && strcmp(end, unit) != 0) || !isfinite(number) || number < 0)
        reporting_refuse("%s takes a number, 0 or more, not '%s'", option, text);
    return number;
}

static uint32_t whole_number(const char *option, const char *text) {
    double number = reporting_number(option, text, "");
    if (number != floor(number))
        reporting_refuse("%s takes a whole number, not '%s'", option, text);
    return (uint32_t)MIN(number, UINT32_MAX);
}

static const ReportFormat *find_format(const char *name) {
    const char *names[COUNT_OF(formats)];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        names[i] = formats[i].name;
    return &formats[choose("--format", name, names, COUNT_OF(names))];
}

typedef enum {
    OPTION_FORMAT,
    OPTION_METRIC,
    OPTION_FROM,
    OPTION_TO,
    OPTION_AT,
    OPTION_FOCUS,
    OPTION_HIDE,
    OPTION_TOP,
    OPTION_DETAILS,
    OPTION_GROUP_BY,
    OPTION_COLOR,
} Option;

static const char *const option_names[] = {"--format",  "--metric",   "--from", "--to",
                                           "--at",      "--focus",    "--hide", "--top",
                                           "--details", "--group-by", "--color"};

static void set_option(ReportRequest *request, Option option, const char *value) {
    static const char *const colour_names[] = {"auto", "always", "never"};
    const char *name = option_names[option];
    ReportOptions *report = &request->report;
    switch (option) {
    case OPTION_FORMAT:
        request->format = find_format(value);
        return;
    case OPTION_METRIC:
        report->metric = (Metric)choose(name, value, metric_names, METRIC_COUNT);
        report->has_metric = true;
        return;
    case OPTION_FROM:
        request->profile.from = reporting_number(name, value, "s");
        return;
    case OPTION_AT:
    case OPTION_TO:
        request->profile.to = reporting_number(name, value, "s");
        if (request->profile.to == 0)
            reporting_refuse("%s takes a time above 0", name);
        report->metric = option == OPTION_AT ? METRIC_END : report->metric;
        report->has_metric |= option == OPTION_AT;
        return;
    case OPTION_FOCUS:
    case OPTION_HIDE:
        if (!*value)
            reporting_refuse("%s needs a pattern that is not empty", name);
        patterns_add(option == OPTION_FOCUS ? &request->profile.focus : &request->profile.hide,
                     value);
        return;
    case OPTION_TOP:
        report->rows = whole_number(name, value);
        report->has_rows = true;
        return;
    case OPTION_DETAILS:
        report->details = whole_number(name, value);
        return;
    case OPTION_GROUP_BY:
        report->grouping = (Grouping)choose(name, value, grouping_names, GROUP_BY_COUNT);
        report->has_grouping = true;
        return;
    case OPTION_COLOR:
        request->colour = (ColourChoice)choose(name, value, colour_names, COUNT_OF(colour_names));
        return;
    }
    UNREACHABLE();
}

bool reporting_take_option(ReportRequest *request, int argc, char **argv, int *index) {
    for (Option option = 0; option < COUNT_OF(option_names); option++) {
        const char *value = compile_take_value(option_names[option], argc, argv, index);
        if (value) {
            set_option(request, option, value);
            return true;
        }
    }
    return false;
}

bool reporting_take_argument(ReportRequest *request, int argc, char **argv, int *index) {
    const char *word = argv[*index];
    const char *output = compile_take_value("-o", argc, argv, index);
    if (output) {
        request->output = output;
    } else if (strcmp(word, "--") == 0) {
        while (++*index < argc)
            VEC_PUSH(&request->arena, &request->traces, argv[*index]);
    } else if (word[0] != '-' || !word[1]) {
        VEC_PUSH(&request->arena, &request->traces, argv[(*index)++]);
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        return false;
    } else if (!reporting_take_option(request, argc, argv, index)) {
        reporting_refuse("there is no option %s; see 'cria %s --help'", word, request->command);
    }
    return true;
}

ReportRequest reporting_new(const char *command, const char *format) {
    return (ReportRequest){
        .command = command,
        .format = find_format(format),
        .profile = {.refine = stubs_refine_location, .refine_context = symbols_new()},
        .report = {.rows = DEFAULT_ROWS, .details = 1, .width = DEFAULT_WIDTH}};
}

void reporting_free(ReportRequest *request) {
    symbols_free(request->profile.refine_context);
    patterns_free(&request->profile.focus);
    patterns_free(&request->profile.hide);
    arena_free(&request->arena);
}

// Output

static bool is_terminal(const ReportRequest *request) {
    return (!request->output || strcmp(request->output, "-") == 0) && isatty(STDOUT_FILENO);
}

void reporting_prepare(ReportRequest *request) {
    const char *terminal = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");
    bool is_capable = terminal && strcmp(terminal, "dumb") != 0;
    struct winsize window;
    if (request->profile.to > 0 && request->profile.from >= request->profile.to)
        reporting_refuse("--from must be earlier than --to");
    if (request->report.has_grouping && request->format->stacks != STACKS_NONE)
        reporting_refuse("--group-by is for text and json, not %s", request->format->name);
    if (request->format->is_binary && is_terminal(request))
        reporting_refuse("%s is a binary format: name a file with -o", request->format->name);
    if (is_terminal(request) && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
        request->report.width = MIN(MAX(window.ws_col, LEAST_WIDTH), MOST_WIDTH);
    request->report.colour = request->colour == COLOUR_ALWAYS ||
                             (request->colour == COLOUR_AUTO && is_terminal(request) &&
                              is_capable && !(no_colour && *no_colour));
    request->profile.stacks = request->format->stacks;
    request->profile.show_progress = isatty(STDERR_FILENO) && is_capable;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static Destination open_output(const ReportRequest *request) {
    Destination destination;
    VEC_EACH (trace, &request->traces)
        if (request->output && is_same_file(*trace, request->output))
            reporting_refuse("the report would replace its own input, %s", *trace);
    if (!destination_open(&destination, request->output))
        reporting_refuse("cannot write %s: %s", request->output, strerror(errno));
    return destination;
}

static void close_output(const ReportRequest *request, Destination *destination) {
    if (!destination_commit(destination))
        reporting_refuse("cannot write %s: %s", request->output ? request->output : "the report",
                         strerror(errno));
}

static void warn_of_unmatched(const char *option, const Patterns *patterns) {
    for (uint32_t i = 0; i < patterns->count; i++)
        if (!patterns->items[i].has_matched)
            fprintf(stderr, "cria: warning: %s '%s' matches no function or file in the samples\n",
                    option, patterns->items[i].text);
}

static void check_patterns(const ReportRequest *request) {
    warn_of_unmatched("--focus", &request->profile.focus);
    warn_of_unmatched("--hide", &request->profile.hide);
}

const char *reporting_shell_word(Arena *arena, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+,-./:=@";
    if (!word[strspn(word, plain)])
        return word;
    Buffer quoted = {0};
    buffer_add_char(&quoted, '\'');
    for (; *word; word++)
        buffer_printf(&quoted, *word == '\'' ? "'\\'%c" : "%c", *word);
    buffer_add_char(&quoted, '\'');
    return buffer_finish(&quoted, arena);
}

// NULL if a trace could not be read again, or if they are too many to repeat.
static const char *traces_as_arguments(ReportRequest *request) {
    const char *words = "";
    VEC_EACH (trace, &request->traces) {
        if (!is_same_file(*trace, *trace) || strlen(words) > LEAST_WIDTH)
            return NULL;
        words = arena_printf(&request->arena, "%s%s%s", words, *words ? " " : "",
                             reporting_shell_word(&request->arena, *trace));
    }
    return words;
}

void reporting_run(ReportRequest *request) {
    if (request->traces.count == 0)
        reporting_refuse("no trace is named; see 'cria %s --help'", request->command);
    reporting_prepare(request);
    Profile *profile = profile_new(&request->profile);
    VEC_EACH (trace, &request->traces) {
        const char *error = profile_add_trace(profile, *trace);
        if (error)
            reporting_refuse("%s", error);
    }
    profile_finish(profile);
    check_patterns(request);
    if (profile->truncated && !request->format->write_diff)
        fputs("cria: warning: the trace is truncated; this is what came before the cut\n", stderr);
    if (!request->report.traces)
        request->report.traces = traces_as_arguments(request);
    Destination destination = open_output(request);
    request->format->write(profile, &request->report, destination.stream);
    close_output(request, &destination);
    profile_free(profile);
}

// The peak is tested only on request, and the end only where it is exact: garbage in either
// depends on when the collector happened to run.
static void choose_metrics(Gate *gate, const ReportOptions *options, const Summary *runs) {
    gate->metrics[options->has_metric ? options->metric : METRIC_ALLOCATED] = true;
    if (!options->has_metric && runs[0].end_is_exact && runs[1].end_is_exact &&
        (runs[0].total[METRIC_END].bytes > 0 || runs[1].total[METRIC_END].bytes > 0))
        gate->metrics[METRIC_END] = true;
}

bool reporting_compare(ReportRequest *request, Gate gate) {
    if (request->traces.count != 2)
        reporting_refuse("a comparison takes two files, OLD and NEW; see 'cria %s --help'",
                         request->command);
    if (!request->format->write_diff)
        reporting_refuse("a comparison is text, json or html, not %s", request->format->name);
    if (request->report.has_grouping)
        reporting_refuse("a comparison is by site, and takes no --group-by");
    reporting_prepare(request);
    Summary runs[2];
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *error = summary_load(&runs[i], request->traces.items[i], &request->profile);
        if (error)
            reporting_refuse("%s", error);
        if (request->format->stacks != STACKS_NONE && runs[i].profile->processes.count == 0)
            reporting_refuse("%s: the viewer needs a trace, not a saved report", runs[i].path);
    }
    check_patterns(request);
    choose_metrics(&gate, &request->report, runs);
    Diff diff = diff_new(&runs[0], &runs[1]);
    Destination destination = open_output(request);
    request->format->write_diff(&diff, &gate, &request->report, destination.stream);
    close_output(request, &destination);
    bool passes = !gate_fails(&gate, &diff);
    profile_free(runs[0].profile);
    profile_free(runs[1].profile);
    return passes;
}
