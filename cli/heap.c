// cria heap.
#include "cli/heap.h"

#include "cli/commands.h"
#include "cli/target.h"
#include "common/base/buffer.h"
#include "common/os/files.h"
#include "common/trace/control.h"
#include "profiler/census/census.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEFAULT_ROWS = 10, EXIT_GREW = 1 };

static const char help[] =
    "Usage: cria heap [OPTION...] PID|SOCKET\n"
    "\n"
    "Counts every live block of a running program, exactly: by type, by what holds it, and what\n"
    "sharing equal values would save. It works on any program that Cria built, which carries on\n"
    "meanwhile. 'cria diff' compares two censuses that were saved as JSON.\n\n";

static const Option options[] = {
    {"--format", "F", "text (the default), json or html", reporting_set_format,
     REPORT_FIELD(format)},
    {"-o", "FILE", "write to FILE", option_set_text, REPORT_FIELD(output)},
    {"--top", "N", "list N rows of each table (10)", reporting_set_rows, REPORT_FIELD(report)},
    {0},
};

static bool has_format(const ReportRequest *request, const char *name) {
    return strcmp(request->format->name, name) == 0;
}

static void check_format(const ReportRequest *request) {
    if (!has_format(request, "text") && !has_format(request, "json") &&
        !has_format(request, "html"))
        cli_refuse("a census is written as text, json or html, not %s", request->format->name);
}

static FILE *open_output(const ReportRequest *request, Destination *destination) {
    if (!destination_open(destination, request->output) ||
        (request->is_private && !destination_keep_private(destination)))
        cli_refuse("cannot write %s: %s", request->output, strerror(errno));
    return destination->stream;
}

static void commit_output(const ReportRequest *request, Destination *destination) {
    if (!destination_commit(destination))
        cli_refuse("cannot write %s: %s", request->output ? request->output : "the census",
                   strerror(errno));
}

// `diff` is NULL, or ends in this census.
static void write_page(const Census *census, const CensusDiff *diff, FILE *out) {
    char *texts[2] = {0};
    for (size_t i = 0; i < (diff ? 2 : 1); i++) {
        size_t length;
        FILE *text = open_memstream(&texts[i], &length);
        if (!text)
            out_of_memory();
        if (i == 0)
            census_write_json(census, text);
        else
            census_diff_write_json(diff, text);
        if (fclose(text) != 0)
            out_of_memory();
    }
    census_html(texts[0], texts[1], out);
    free(texts[0]);
    free(texts[1]);
}

static void write_census(const ReportRequest *request, const Census *census) {
    Destination destination;
    FILE *out = open_output(request, &destination);
    if (has_format(request, "json"))
        census_write_json(census, out);
    else if (has_format(request, "html"))
        write_page(census, NULL, out);
    else
        census_write_text(census, request->report.rows, out);
    commit_output(request, &destination);
}

// For a program that has changed its root, and so cannot read /proc itself.
static void read_resident(Arena *arena, pid_t pid, uint64_t *resident, uint64_t *files) {
    Buffer text = {0};
    buffer_add_file(&text, arena_printf(arena, "/proc/%d/statm", pid));
    char *next = strchrnul(buffer_text(&text), ' ');
    *resident = strtoull(next, &next, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    *files = strtoull(next, &next, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    buffer_free(&text);
}

static const char *executable_of(Arena *arena, pid_t pid) {
    char path[PATH_MAX];
    ssize_t length = readlink(arena_printf(arena, "/proc/%d/exe", pid), path, sizeof path);
    return length > 0 ? arena_printf(arena, "%.*s", (int)length, path) : "the program";
}

static Census take_census(Arena *arena, const Target *target) {
    Census census = {arena, executable_of(arena, target->pid), (uint64_t)target->pid};
    uint64_t resident, files;
    read_resident(arena, target->pid, &resident, &files);
    int file = memfd_create("census", MFD_CLOEXEC);
    const char *fault = file < 0 ? strerror(errno)
                                 : target_ask(target, CONTROL_CENSUS, file, CONTROL_COUNTED, true);
    if (fault)
        target_refuse(target, fault);
    size_t length = (size_t)MAX(lseek(file, 0, SEEK_END), 0);
    char *text = ARENA_ARRAY(arena, char, length + 1);
    if (pread(file, text, length, 0) != (ssize_t)length ||
        !census_from_lines(&census, text, resident, files))
        target_refuse(target, "its answer cannot be read");
    close(file);
    return census;
}

int heap_command(int argc, char **argv) {
    ReportRequest request = reporting_new(argv[0], "text");
    request.report.rows = DEFAULT_ROWS;
    OptionGroup groups[] = {{&(OptionTable){.options = options}, &request}, {0}};
    CommandLine line = options_parse(&request.arena, argc, argv, help, groups);
    check_format(&request);
    Target target =
        target_connect(argv[0], "take a census of", options_all_operands(&request.arena, line));
    Census census = take_census(&request.arena, &target);
    close(target.socket);

    write_census(&request, &census);
    reporting_free(&request);
    return 0;
}

// Saved censuses

bool heap_is_compared(const ReportRequest *request) {
    const TextVec *files = &request->traces;
    return files->count == 2 &&
           (census_is_saved_in(files->items[0]) || census_is_saved_in(files->items[1]));
}

static Census load(ReportRequest *request, const char *path) {
    Census census = {&request->arena};
    if (access(path, R_OK) != 0)
        cli_refuse("cannot read %s: %s", path, strerror(errno));
    if (!census_is_saved_in(path))
        cli_refuse("%s is not a whole census, and a census compares only with another", path);
    const char *fault = census_load(&census, path);
    if (fault)
        cli_refuse("cannot read the census %s: %s", path, fault);
    return census;
}

bool heap_is_reported(const ReportRequest *request) {
    return request->traces.count == 1 && census_is_saved_in(request->traces.items[0]);
}

void heap_report(ReportRequest *request) {
    check_format(request);
    const char *path = request->traces.items[0];
    if (request->output && files_are_same(path, request->output))
        cli_refuse("the report would replace its own input, %s", path);
    Census census = load(request, path);
    if (!request->report.has_rows)
        request->report.rows = DEFAULT_ROWS;
    write_census(request, &census);
}

int heap_compare(ReportRequest *request, Gate gate) {
    check_format(request);
    Census before = load(request, request->traces.items[0]);
    Census after = load(request, request->traces.items[1]);
    CensusDiff diff = {&before, &after, gate.has_threshold, gate.percent};
    Destination destination;
    FILE *out = open_output(request, &destination);
    if (has_format(request, "json"))
        census_diff_write_json(&diff, out);
    else if (has_format(request, "html"))
        write_page(&after, &diff, out);
    else
        census_diff_write_text(&diff, request->report.rows, out);
    commit_output(request, &destination);
    return census_diff_passes(&diff) ? 0 : EXIT_GREW;
}
