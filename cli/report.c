// cria report.
#include "cli/commands.h"
#include "cli/heap.h"
#include "cli/reporting.h"

static const char help[] =
    "Usage: cria report [OPTION...] TRACE...\n"
    "\n"
    "Says where a traced program's memory went. Several traces are merged. A TRACE is Cria's or\n"
    "memtrace's, gzipped or not, and - is standard input. It also shows a census saved as "
    "JSON.\n\n";

static const Option options[] = {
    {"--format", "F", "text (the default), json, folded, pprof, svg or html", reporting_set_format,
     REPORT_FIELD(format)},
    {"-o", "FILE", "write to FILE, which is left as it was if anything fails", option_set_text,
     REPORT_FIELD(output)},
    {0},
};

int report_command(int argc, char **argv) {
    ReportRequest request = reporting_new(argv[0], "text");
    OptionGroup own = {&(OptionTable){.options = options}, &request};
    request.traces = reporting_parse(&request, argc, argv, help, own);
    if (heap_is_reported(&request))
        heap_report(&request);
    else
        reporting_run(&request);
    reporting_free(&request);
    return 0;
}
