// cria attach.
#include "cli/commands.h"
#include "cli/reporting.h"
#include "cli/target.h"
#include "common/trace/control.h"
#include "common/trace/sampler.h"
#include "profiler/c_programs/harvest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SECONDS = 1000000 };

static const char help[] =
    "Usage: cria attach [OPTION...] PID|SOCKET\n"
    "\n"
    "Traces a running program for a while, then says where its memory went: what it allocated\n"
    "meanwhile, and what was there before. It works on any program that Cria built.\n\n";

typedef struct {
    const char *trace, *rate;
    double seconds;
    ReportRequest report;
} Request;

static void set_seconds(void *field, const Option *option, const char *value) {
    *(double *)field = option_number(option, value, "s");
}

static const Option options[] = {
    {"--seconds", "N", "how long to trace (10); Ctrl-C ends it sooner", set_seconds,
     offsetof(Request, seconds)},
    {"--rate", "R", "samples a word, above 0 and up to 1 (1e-4)", option_set_text,
     offsetof(Request, rate)},
    {"-o", "TRACE", "where to keep the trace (attach.ctf)", option_set_text,
     offsetof(Request, trace)},
    {"--format", "F", "print the report as text (the default), json, folded, pprof, svg or html",
     reporting_set_format, offsetof(Request, report.format)},
    {0},
};

// The program empties the file, and only if it agrees to trace.
static int open_trace(const char *path, bool *created) {
    struct stat status;
    *created = stat(path, &status) != 0;
    if (!*created && !S_ISREG(status.st_mode))
        cli_refuse("cannot write the trace to '%s': it must be a regular file", path);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        cli_refuse("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void start_tracing(Request *request, const Target *target) {
    bool created;
    int file = open_trace(request->trace, &created);
    const char *text = arena_printf(&request->report.arena, CONTROL_TRACE "%s", request->rate);
    const char *fault = target_ask(target, text, file, CONTROL_STARTED, false);
    close(file);
    if (fault && created)
        unlink(request->trace);
    if (fault)
        target_refuse(target, fault);
}

static void ignore(int signal) {
    (void)signal;
}

// The wait also ends if the program does, or at the first Ctrl-C. The program hangs up once it has
// found the holders, which takes longer the larger its heap.
static void trace_for(int peer, double seconds) {
    struct sigaction usual;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = ignore}, &usual);
    poll(&(struct pollfd){.fd = peer, .events = POLLIN}, 1,
         (int)(1000 * MIN(seconds, MOST_SECONDS)));
    sigaction(SIGINT, &usual, NULL);
    shutdown(peer, SHUT_WR);
    char nothing;
    recv(peer, &nothing, 1, 0);
    close(peer);
}

int attach_command(int argc, char **argv) {
    Request request = {.trace = "attach.ctf",
                       .rate = "1e-4",
                       .seconds = 10,
                       .report = reporting_new(argv[0], "text")};
    OptionGroup own = {&(OptionTable){.options = options}, &request};
    TextVec operands = reporting_parse(&request.report, argc, argv, help, own);
    double rate;
    if (!sampler_parse_rate(request.rate, &rate))
        cli_refuse("--rate takes a number above 0 and up to 1, not '%s'", request.rate);
    reporting_prepare(&request.report);

    Target target = target_connect(argv[0], "attach to", operands);
    start_tracing(&request, &target);
    trace_for(target.socket, request.seconds);
    harvest_in_place(request.trace);
    VEC_PUSH(&request.report.arena, &request.report.traces, request.trace);
    reporting_run(&request.report);
    reporting_free(&request.report);
    return 0;
}
