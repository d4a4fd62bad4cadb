// cria profile.
#include "cli/commands.h"
#include "cli/compile.h"
#include "cli/reporting.h"
#include "common/os/installation.h"
#include "common/os/paths.h"
#include "common/trace/sampler.h"
#include "config.h"
#include "profiler/c_programs/executable.h"
#include "profiler/c_programs/launch.h"
#include "profiler/preload/protocol.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

static const char help[] =
    "Usage: cria profile [OPTION...] SOURCE... [-- ARGUMENT...]\n"
    "       cria profile [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs a program under tracing, then says where its memory went. PROGRAM is one that Cria "
    "built,\n"
    "or any dynamically linked C, C++ or Rust program. The exit status is the program's.\n\n";

typedef struct {
    Compilation build;
    ReportRequest report;
    Launch launch;
    const char *compiler_option; // the first, if any
} Request;

static const Option options[] = {
    {"-o", "TRACE", "where to keep the trace (the program's name and .ctf, in this folder)",
     option_set_text, offsetof(Request, launch.trace)},
    {"--rate", "R", "samples a word, above 0 and up to 1 (MEMTRACE_RATE, or else 1e-4)",
     option_set_text, offsetof(Request, launch.rate)},
    {"--follow", NULL, "also trace child processes, each into TRACE.PID", option_set_flag,
     offsetof(Request, launch.follows)},
    {"--format", "F", "print the report as text (the default), json, folded, pprof, svg or html",
     reporting_set_format, offsetof(Request, report.format)},
    {0},
};

static const char *choose_rate(const char *option) {
    const char *variable = getenv("MEMTRACE_RATE");
    const char *text = option ? option : variable && *variable ? variable : "1e-4";
    double rate;
    if (!sampler_parse_rate(text, &rate))
        cli_refuse("%s takes a number above 0 and up to 1, not '%s'",
                   option ? "--rate" : "MEMTRACE_RATE", text);
    return text;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// The length of the ending that makes this the name of a source, or 0.
static size_t source_ending(const char *name) {
    const char *dot = strrchr(name, '.');
    bool is_source = dot && (!strcmp(dot, ".ml") || !strcmp(dot, ".mli") || !strcmp(dot, ".c"));
    return is_source ? strlen(dot) : 0;
}

// A folder given as "." or "src/" has its name only in its whole path.
static const char *default_trace(Arena *arena, const char *subject) {
    const char *name = last_part(subject);
    char *whole = name[strspn(name, ".")] ? NULL : realpath(subject, NULL);
    name = whole ? last_part(whole) : name;
    const char *trace =
        arena_printf(arena, "%.*s.ctf", (int)(strlen(name) - source_ending(name)), name);
    free(whole);
    return trace;
}

// Better now than after a long run. With `cria build`, -o names the program, so slips are likely.
static void check_trace_path(Arena *arena, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!*path || strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode)))
        cli_refuse("cannot write the trace to '%s': it must be a regular file", path);
    if (access(exists ? path : dirname(arena_string(arena, path, strlen(path))), W_OK) != 0)
        cli_refuse("cannot write %s: %s", path, strerror(errno));
    if (exists && (source_ending(path) || (status.st_mode & S_IXUSR && !strstr(path, ".ctf"))))
        cli_refuse("the trace would replace %s, a source or a program", path);
}

static void choose_program(Request *request, char **arguments) {
    Launch *launch = &request->launch;
    if (request->compiler_option)
        cli_refuse("%s is for sources, but %s is built already", request->compiler_option,
                   arguments[0]);
    launch->arguments = arguments;
    launch->executable = executable_find(launch->arena, arguments[0]);
    if (!launch->executable)
        cli_refuse("cannot run %s: %s", arguments[0], strerror(errno));
    Executable executable = executable_inspect(launch->executable);
    launch->is_crias = executable.is_crias;
    if (executable.obstacle && !launch->follows)
        cli_refuse("cannot profile %s: %s", arguments[0], executable.obstacle);
    if (executable.obstacle)
        fprintf(stderr, "cria: warning: only the children of %s can be traced: %s\n", arguments[0],
                executable.obstacle);
}

static const char *preload_path(Arena *arena) {
    return paths_join(arena, installation_home(arena), CRIA_HOST_TARGET "/" PRELOAD_LIBRARY);
}

// TRACE.* is a short way to name the children's traces, unless it would bring in other files.
static const char *family_pattern(const Launch *launch) {
    const char *word = reporting_shell_word(launch->arena, launch->trace);
    glob_t found = {0};
    glob(arena_printf(launch->arena, "%s.*", launch->trace), 0, NULL, &found);
    size_t children = launch->traces.count - (launch->traces.items[0] == launch->trace);
    size_t others = found.gl_pathc > children ? found.gl_pathc - children : 0;
    globfree(&found);
    if (others)
        fprintf(stderr, "cria: warning: %zu files named %s.* are not from this run\n", others,
                word);
    if (others || !children || children == launch->traces.count)
        return NULL;
    return arena_printf(launch->arena, "%s %s.*", word, word);
}

static int report_on_run(Request *request, time_t start) {
    Launch *launch = &request->launch;
    int status = launch->wait_status;
    if (WIFSIGNALED(status))
        fprintf(stderr, "cria: %s was ended by signal %d (%s)\n", last_part(launch->arguments[0]),
                WTERMSIG(status), strsignal(WTERMSIG(status)));
    status = WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
    struct stat trace;
    if (launch->traces.count == 0 || stat(launch->traces.items[0], &trace) != 0 ||
        trace.st_size == 0 || trace.st_mtime < start) {
        fprintf(stderr, "cria: %s wrote no trace%s\n", last_part(launch->arguments[0]),
                launch->is_crias ? ""
                                 : ": it failed to start, or the interposer could not be loaded");
        return status ? status : EXIT_BAD_INPUT;
    }
    VEC_EACH (path, &launch->traces)
        VEC_PUSH(launch->arena, &request->report.traces, *path);
    if (launch->follows)
        request->report.report.traces = family_pattern(launch);
    request->report.report.follows_output = true;
    reporting_run(&request->report);
    return status;
}

static int run_and_report(Request *request, CommandLine line) {
    Launch *launch = &request->launch;
    const TextVec *sources = &line.operands;
    if (sources->count == 0 && !line.rest[0])
        cli_refuse("no source or program is named; see 'cria profile --help'");
    launch->rate = choose_rate(launch->rate);
    launch->preload = preload_path(launch->arena);
    if (!launch->trace)
        launch->trace =
            default_trace(launch->arena, sources->count ? VEC_LAST(sources) : line.rest[0]);
    check_trace_path(launch->arena, launch->trace);
    reporting_prepare(&request->report);

    char *built = NULL;
    if (sources->count) {
        compile_set_sources(&request->build.request, *sources, "profile");
        const char *emulator = compile_emulator(&request->build.request);
        launch->executable = built = compile_temporary(&request->build);
        if (!built)
            return EXIT_BAD_INPUT;
        launch->is_crias = true;
        launch->arguments = line.rest - 1;
        launch->arguments[0] = arena_string(launch->arena, built, strlen(built));
        if (emulator) {
            launch->executable = executable_find(launch->arena, emulator);
            *--launch->arguments = (char *)emulator;
        }
    } else {
        choose_program(request, line.rest);
    }
    time_t start = time(NULL) - 2; // file systems round times
    const char *error = launch_run(launch);
    if (built)
        compile_remove_temporary(built);
    if (error)
        cli_refuse("%s", error);
    return report_on_run(request, start);
}

int profile_command(int argc, char **argv) {
    Request request = {.report = reporting_new(argv[0], "text")};
    request.launch.arena = &request.report.arena;
    OptionGroup groups[] = {{&(OptionTable){.options = options}, &request},
                            {&reporting_selection_options, &request.report},
                            {&reporting_layout_options, &request.report},
                            {&compile_options, &request.build, &request.compiler_option},
                            {0}};
    int status =
        run_and_report(&request, options_parse(&request.report.arena, argc, argv, help, groups));
    arena_free(&request.build.request.arena);
    reporting_free(&request.report);
    return status;
}
