// cria report.
#include "cli/commands.h"
#include "cli/reporting.h"

static const char help[] =
    "Usage: cria report [OPTION...] TRACE...\n"
    "\n"
    "Says where a traced program's memory went. Several traces are merged. A TRACE is Cria's or\n"
    "memtrace's, gzipped or not, and - is standard input.\n"
    "\n"
    "  --format F       text (the default), json, folded, pprof, svg or html\n"
    "  -o FILE          write to FILE, which is left as it was if anything fails\n";

int report_command(int argc, char **argv) {
    ReportRequest request = reporting_new(argv[0], "text");
    bool wants_help = false;
    for (int i = 1; i < argc && !wants_help;)
        wants_help = !reporting_take_argument(&request, argc, argv, &i);
    if (wants_help)
        printf("%s\n%s\n%s", help, reporting_selection_help, reporting_layout_help);
    else
        reporting_run(&request);
    reporting_free(&request);
    return 0;
}
