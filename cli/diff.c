// cria diff.
#include "cli/commands.h"
#include "cli/compile.h"
#include "cli/reporting.h"

enum { EXIT_GREW = 1, DIFF_ROWS = 10 };

static const char help[] =
    "Usage: cria diff [OPTION...] OLD NEW\n"
    "\n"
    "Says which sites grew and which shrank. OLD and NEW are traces, or reports saved by\n"
    "'cria report --format json'. Without --metric it compares the bytes allocated and, where the\n"
    "traces know them exactly, the bytes live at exit.\n"
    "\n"
    "  --fail-above PERCENT  exit with 1 if the total grew by more, beyond the sampling noise\n"
    "  --format F            text (the default), json, or html for the viewer\n"
    "  -o FILE               write to FILE\n"
    "  --top N               list N sites (10)\n";

int diff_command(int argc, char **argv) {
    ReportRequest request = reporting_new(argv[0], "text");
    request.report.rows = DIFF_ROWS;
    Gate gate = {0};
    bool wants_help = false;
    for (int i = 1; i < argc && !wants_help;) {
        const char *percent = compile_take_value("--fail-above", argc, argv, &i);
        if (percent)
            gate = (Gate){.has_threshold = true, reporting_number("--fail-above", percent, "%")};
        else
            wants_help = !reporting_take_argument(&request, argc, argv, &i);
    }
    if (wants_help)
        printf("%s\n%s", help, reporting_selection_help);
    bool passes = wants_help || reporting_compare(&request, gate);
    reporting_free(&request);
    return passes ? 0 : EXIT_GREW;
}
