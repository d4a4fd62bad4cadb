#include "cli/reporting.h"

#include "cli/commands.h"
#include "common/base/buffer.h"
#include "common/os/files.h"
#include "profiler/analysis/files.h"
#include "profiler/c_programs/symbols.h"
#include "profiler/output/words.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LEAST_WIDTH = 60, MOST_WIDTH = 140 };

void reporting_free(ReportRequest *request) {
    symbols_free(request->profile.refine_context);
    patterns_free(&request->profile.focus);
    patterns_free(&request->profile.hide);
    patterns_free(&request->profile.show);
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
        cli_refuse("--from must be earlier than --to");
    if (request->report.has_grouping && request->format->stacks != STACKS_NONE)
        cli_refuse("--group-by is for text and json, not %s", request->format->name);
    if (request->format->is_binary && is_terminal(request))
        cli_refuse("%s is a binary format: name a file with -o", request->format->name);
    if (is_terminal(request) && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
        request->report.width = MIN(MAX(window.ws_col, LEAST_WIDTH), MOST_WIDTH);
    request->report.colour = request->colour == COLOUR_ALWAYS ||
                             (request->colour == COLOUR_AUTO && is_terminal(request) &&
                              is_capable && !(no_colour && *no_colour));
    bool is_text = request->format->write == report_text;
    request->profile.stacks =
        is_text && request->report.depth ? STACKS_OF_LINES : request->format->stacks;
    request->profile.keeps_arguments |= request->is_private || (is_text && !request->output);
    request->report.with_sources |= request->is_private;
    request->profile.show_progress = isatty(STDERR_FILENO) && is_capable;
}

static Destination open_output(const ReportRequest *request) {
    Destination destination;
    VEC_EACH (trace, &request->traces)
        if (request->output && files_is_regular(*trace) && files_are_same(*trace, request->output))
            cli_refuse("the report would replace its own input, %s", *trace);
    if (!destination_open(&destination, request->output) ||
        (request->is_private && !destination_keep_private(&destination)))
        cli_refuse("cannot write %s: %s", request->output, strerror(errno));
    return destination;
}

static void close_output(const ReportRequest *request, Destination *destination) {
    if (!destination_commit(destination))
        cli_refuse("cannot write %s: %s", request->output ? request->output : "the report",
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
    warn_of_unmatched("--show", &request->profile.show);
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
        if (!files_is_regular(*trace) || strlen(words) > LEAST_WIDTH)
            return NULL;
        words = arena_printf(&request->arena, "%s%s%s", words, *words ? " " : "",
                             reporting_shell_word(&request->arena, *trace));
    }
    return words;
}

void reporting_run(ReportRequest *request) {
    if (request->traces.count == 0)
        cli_refuse("no trace is named; see 'cria %s --help'", request->command);
    reporting_prepare(request);
    Profile *profile = profile_new(&request->profile);
    const char *error = profile_add_traces(profile, request->traces.items, request->traces.count);
    if (error)
        cli_refuse("%s", error);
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

// The peak is tested only on request, since it depends on when the collector happened to run. So
// does an end that is not exact; but a gate must not drop that test because one run lacks it.
static void choose_metrics(Gate *gate, const ReportOptions *options, const Summary *runs) {
    gate->metrics[options->has_metric ? options->metric : METRIC_ALLOCATED] = true;
    int exact_ends = runs[0].end_is_exact + runs[1].end_is_exact;
    if (!options->has_metric && exact_ends >= (gate->has_threshold ? 1 : 2) &&
        (runs[0].total[METRIC_END].bytes > 0 || runs[1].total[METRIC_END].bytes > 0))
        gate->metrics[METRIC_END] = true;
}

int reporting_compare(ReportRequest *request, Gate gate) {
    if (request->traces.count != 2)
        cli_refuse("a comparison takes two files, OLD and NEW; see 'cria %s --help'",
                   request->command);
    if (!request->format->write_diff)
        cli_refuse("a comparison is text, json or html, not %s", request->format->name);
    if (request->report.has_grouping)
        cli_refuse("a comparison is by site, and takes no --group-by");
    reporting_prepare(request);
    Summary runs[2];
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *error = summary_load(&runs[i], request->traces.items[i], &request->profile);
        if (error)
            cli_refuse("%s", error);
        if (request->format->stacks != STACKS_NONE && runs[i].profile->processes.count == 0)
            cli_refuse("%s: the viewer needs a trace, not a saved report", runs[i].path);
    }
    check_patterns(request);
    choose_metrics(&gate, &request->report, runs);
    Diff diff = diff_new(&runs[0], &runs[1]);
    Destination destination = open_output(request);
    request->format->write_diff(&diff, &gate, &request->report, destination.stream);
    close_output(request, &destination);
    int status = gate_obstacle(&gate, &diff) ? EXIT_BAD_INPUT : gate_fails(&gate, &diff);
    profile_free(runs[0].profile);
    profile_free(runs[1].profile);
    return status;
}
