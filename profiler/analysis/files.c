#include "profiler/analysis/files.h"

#include "profiler/analysis/dump.h"
#include "profiler/analysis/scan.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char *add_trace(Profile *profile, Input *input, const char *path, const char *name) {
    TraceReader *reader = trace_reader_open(input_read, input);
    const TraceStatus *status = trace_reader_status(reader);
    Process *process = scan_trace(profile, reader, path);
    if (process)
        process->status.truncated |= input_was_cut(input);
    const char *cause = input_error(input) ? input_error(input) : status->error;
    uint64_t offset = input_error(input) ? input_offset(input) : status->error_offset;
    if (cause)
        cause = arena_printf(&profile->arena, "%s: at byte %" PRIu64 ": %s", name, offset, cause);
    trace_reader_close(reader);
    return cause;
}

const char *profile_add_input(Profile *profile, Input *input, const char *path) {
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    int first = input_next_byte(input);
    if (first != ' ' && !isdigit(first))
        return add_trace(profile, input, path, name);
    const char *cause = dump_add(profile, input, path);
    return cause ? arena_printf(&profile->arena, "%s: %s", name, cause) : NULL;
}

const char *profile_add_trace(Profile *profile, const char *path) {
    Input *input = input_open(path, profile->options->show_progress);
    if (!input)
        return arena_printf(&profile->arena, "cannot read %s: %s", path, strerror(errno));
    const char *error = profile_add_input(profile, input, path);
    input_close(input);
    return error;
}

// Compared field by field.
typedef struct {
    uint64_t start_time, pid, file_number, position;
} FileOrder;

// A pipe cannot be read twice, so it comes last, like what is no trace.
static FileOrder order_of(const char *path, size_t position) {
    FileOrder order = {.start_time = UINT64_MAX, .position = position};
    struct stat status;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    Input *input = is_file ? input_open(path, false) : NULL;
    if (!input)
        return order;
    TraceReader *reader = trace_reader_open(input_read, input);
    const TraceStatus *trace = trace_reader_status(reader);
    if (!trace->error) {
        trace_read(reader, &(TraceItem){0});
        order = (FileOrder){run_start_time(&trace->info), trace->info.pid, trace->info.file_number,
                            position};
    }
    trace_reader_close(reader);
    input_close(input);
    return order;
}

static int in_order(const void *left, const void *right) {
    const FileOrder *a = left;
    const FileOrder *b = right;
    const uint64_t pairs[][2] = {{a->start_time, b->start_time},
                                 {a->pid, b->pid},
                                 {a->file_number, b->file_number},
                                 {a->position, b->position}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

const char *profile_add_traces(Profile *profile, const char *const *paths, size_t count) {
    FileOrder *orders = ARENA_ARRAY(&profile->arena, FileOrder, count);
    for (size_t i = 0; i < count && count > 1; i++)
        orders[i] = order_of(paths[i], i);
    qsort(orders, count, sizeof *orders, in_order);
    const char *error = NULL;
    for (size_t i = 0; i < count && !error; i++)
        error = profile_add_trace(profile, paths[orders[i].position]);
    return error;
}
