// cria view.
#include "cli/commands.h"
#include "cli/compile.h"
#include "cli/heap.h"
#include "cli/reporting.h"
#include "common/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: cria view [OPTION...] TRACE...\n"
    "       cria view CENSUS\n"
    "       cria view --compare OLD NEW\n"
    "\n"
    "Writes the interactive viewer as one HTML file, prints its path, and opens it in $BROWSER or\n"
    "the desktop's browser. Over ssh, or with no display, it only prints the path.\n\n";

typedef struct {
    ReportRequest report;
    bool compares, stays_closed;
} Request;

static const Option options[] = {
    {"--compare", NULL, "show what changed between two traces or censuses, rather than merge them",
     option_set_flag, offsetof(Request, compares)},
    {"-o", "FILE", "keep the page in FILE, rather than in a temporary folder", option_set_text,
     offsetof(Request, report.output)},
    {"--no-open", NULL, "only print the path", option_set_flag, offsetof(Request, stays_closed)},
    {"--format", "F", NULL, reporting_set_format, offsetof(Request, report.format)},
    {0},
};

// The browser reads the page after this command has ended, so it stays. An empty one is a
// failure's.
static char temporary_page[4096];

static void remove_if_empty(void) {
    int file = open(temporary_page, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && lseek(file, 0, SEEK_END) == 0)
        unlink(temporary_page);
}

static const char *make_temporary_page(void) {
    snprintf(temporary_page, sizeof temporary_page, "%s/cria-XXXXXX.html", files_temporary_root());
    int file = mkstemps(temporary_page, (int)strlen(".html"));
    if (file < 0)
        cli_refuse("cannot make a file in %s: %s", files_temporary_root(), strerror(errno));
    close(file);
    atexit(remove_if_empty);
    return temporary_page;
}

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

static void open_in_browser(Arena *arena, const char *page) {
    bool has_desktop =
        (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) && !is_set("SSH_CONNECTION");
    if (!is_set("BROWSER") && !has_desktop)
        return;
    // By convention BROWSER is a list, with colons between.
    const char *list = is_set("BROWSER") ? getenv("BROWSER") : "xdg-open";
    char *arguments[] = {arena_string(arena, list, strcspn(list, ":")), (char *)page, NULL};
    pid_t browser;
    int failure = posix_spawnp(&browser, arguments[0], NULL, NULL, arguments, environ);
    if (failure)
        fprintf(stderr, "cria: cannot start %s (%s): open the page yourself\n", arguments[0],
                strerror(failure));
}

static void view(ReportRequest *request, bool compares, bool opens) {
    if (strcmp(request->format->name, "html") != 0)
        cli_refuse("the viewer is html; for %s, use 'cria report'", request->format->name);
    request->is_private = true;
    if (!request->output)
        request->output = make_temporary_page();
    if (compares && heap_is_compared(request))
        heap_compare(request, (Gate){0});
    else if (compares)
        reporting_compare(request, (Gate){0});
    else if (heap_is_reported(request))
        heap_report(request);
    else
        reporting_run(request);
    char *page = realpath(request->output, NULL);
    if (!page)
        return;
    puts(page);
    fflush(stdout);
    if (opens)
        open_in_browser(&request->arena, page);
    free(page);
}

int view_command(int argc, char **argv) {
    Request request = {.report = reporting_new(argv[0], "html")};
    OptionGroup own = {&(OptionTable){.options = options}, &request};
    request.report.traces = reporting_parse(&request.report, argc, argv, help, own);
    view(&request.report, request.compares, !request.stays_closed);
    reporting_free(&request.report);
    return 0;
}
