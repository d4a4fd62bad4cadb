// cria attach.
#include "cli/commands.h"
#include "cli/reporting.h"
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
#include <sys/un.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, MOST_SECONDS = 1000000 };

static const char help[] =
    "Usage: cria attach [OPTION...] SOCKET\n"
    "\n"
    "Traces a running program for a while, then says where the memory that it allocated meanwhile\n"
    "went. The program must have been started with CRIA_CONTROL=SOCKET.\n\n";

typedef struct {
    const char *socket, *trace, *rate;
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

static int connect_to(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        cli_refuse("cannot attach to %s: the name is too long for a socket", path);
    memcpy(address.sun_path, path, strlen(path));
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (peer < 0 || connect(peer, (struct sockaddr *)&address, sizeof address) != 0)
        cli_refuse("cannot attach to %s: %s. Is a program running with CRIA_CONTROL set to it?",
                   path, strerror(errno));
    setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
    return peer;
}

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

static bool send_request(int peer, char *text, int file) {
    union {
        char bytes[CMSG_SPACE(sizeof file)];
        struct cmsghdr header;
    } rights = {0};
    rights.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&rights.header), &file, sizeof file);
    struct msghdr message = {.msg_iov = &(struct iovec){text, strlen(text)},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    return sendmsg(peer, &message, MSG_NOSIGNAL) > 0;
}

static void start_tracing(Request *request, int peer) {
    bool created;
    int file = open_trace(request->trace, &created);
    char answer[CONTROL_MAX_MESSAGE + 1] = "";
    if (send_request(
            peer, arena_printf(&request->report.arena, CONTROL_REQUEST "%s", request->rate), file))
        recv(peer, answer, CONTROL_MAX_MESSAGE, 0);
    close(file);
    if (strcmp(answer, CONTROL_STARTED) == 0)
        return;
    if (created)
        unlink(request->trace);
    cli_refuse("cannot attach to %s: %s", request->socket,
               *answer ? answer : "the program does not answer");
}

static void ignore(int signal) {
    (void)signal;
}

// The wait also ends if the program does, or at the first Ctrl-C.
static void trace_for(int peer, double seconds) {
    struct sigaction usual;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = ignore}, &usual);
    poll(&(struct pollfd){.fd = peer, .events = POLLIN}, 1,
         (int)(1000 * MIN(seconds, MOST_SECONDS)));
    sigaction(SIGINT, &usual, NULL);
    shutdown(peer, SHUT_WR);
    char nothing;
    if (recv(peer, &nothing, 1, 0) < 0 && errno == EAGAIN)
        fputs("cria: warning: the program has not ended the trace, so the report may be partial\n",
              stderr);
    close(peer);
}

int attach_command(int argc, char **argv) {
    Request request = {.trace = "attach.ctf",
                       .rate = "1e-4",
                       .seconds = 10,
                       .report = reporting_new(argv[0], "text")};
    OptionGroup own = {&(OptionTable){.options = options}, &request};
    TextVec operands = reporting_parse(&request.report, argc, argv, help, own);
    if (operands.count == 0)
        cli_refuse("no socket is named; see 'cria attach --help'");
    if (operands.count > 1)
        cli_refuse("attach does not take '%s'; see 'cria attach --help'", operands.items[1]);
    request.socket = operands.items[0];
    double rate;
    if (!sampler_parse_rate(request.rate, &rate))
        cli_refuse("--rate takes a number above 0 and up to 1, not '%s'", request.rate);
    reporting_prepare(&request.report);

    int peer = connect_to(request.socket);
    start_tracing(&request, peer);
    trace_for(peer, request.seconds);
    harvest_in_place(request.trace);
    VEC_PUSH(&request.report.arena, &request.report.traces, request.trace);
    reporting_run(&request.report);
    reporting_free(&request.report);
    return 0;
}
