// cria diff.
#include "cli/commands.h"
#include "cli/heap.h"

enum { DIFF_ROWS = 10 };

static const char help[] =
    "Usage: cria diff [OPTION...] OLD NEW\n"
    "\n"
    "Says which sites grew and which shrank. OLD and NEW are traces, or reports saved by\n"
    "'cria report --format json'. Without --metric it compares the bytes allocated and, where the\n"
    "traces know them exactly, the bytes live at exit. Two censuses, saved by\n"
    "'cria heap --format json', are compared by holder and by type.\n\n";

typedef struct {
    ReportRequest report;
    Gate gate;
} Request;

static void set_threshold(void *field, const Option *option, const char *value) {
    *(Gate *)field = (Gate){.has_threshold = true, option_number(option, value, "%")};
}

static const Option options[] = {
    {"--fail-above", "PERCENT", "exit with 1 if a total grew by more, and 2 if that cannot be told",
     set_threshold, offsetof(Request, gate)},
    {"--format", "F", "text (the default), json, or html for the viewer", reporting_set_format,
     offsetof(Request, report.format)},
    {"-o", "FILE", "write to FILE", option_set_text, offsetof(Request, report.output)},
    {"--top", "N", "list N sites (10)", reporting_set_rows, offsetof(Request, report.report)},
    {0},
};

int diff_command(int argc, char **argv) {
    Request request = {.report = reporting_new(argv[0], "text")};
    request.report.report.rows = DIFF_ROWS;
    OptionGroup own = {&(OptionTable){.options = options}, &request};
    request.report.traces = reporting_parse(&request.report, argc, argv, help, own);
    int status = heap_is_compared(&request.report)
                     ? heap_compare(&request.report, request.gate)
                     : reporting_compare(&request.report, request.gate);
    reporting_free(&request.report);
    return status;
}
