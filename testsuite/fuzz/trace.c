// Traces: the reader, the analysis and every format of report.
//
// Few mutations leave a trace readable, so an input that starts with SCRIPT_MARK is instead a
// script for the writer: its trace is well formed, and its figures are wild.
#include "common/base/buffer.h"
#include "common/trace/writer.h"
#include "profiler/analysis/files.h"
#include "profiler/output/report.h"
#include "testsuite/fuzz/fuzz.h"

enum { SCRIPT_MARK = 'S', LOCATIONS = 8, PATHS = 8 };

typedef struct {
    const uint8_t *at, *end;
} Script;

static unsigned take_byte(Script *script) {
    return script->at < script->end ? *script->at++ : 0;
}

// Of any magnitude, up to `bits`.
static uint64_t take_number(Script *script, unsigned bits) {
    uint64_t digits = take_byte(script);
    return digits << take_byte(script) % (bits - 7);
}

static const char *take_name(Script *script) {
    static const char *const names[] = {"",
                                        "Main.f",
                                        "Main.g",
                                        "main.ml",
                                        "Stdlib__List.map",
                                        "int list",
                                        "[_]",
                                        "\xC3\xA9<\";\n\xFF"};
    return names[take_byte(script) % COUNT_OF(names)];
}

static void write_locations(TraceWriter *writer, Script *script) {
    for (uint32_t code = 1; code <= LOCATIONS; code++) {
        const char *function = take_name(script), *file = take_name(script);
        unsigned bits = take_byte(script);
        TraceFrame frames[] = {{function, file, code, 0, 9, bits & 1}, {file, function, bits}};
        trace_write_location(writer, code, frames, 1 + bits / 2 % 2, take_name(script));
    }
}

static void write_allocations(TraceWriter *writer, Script *script, uint64_t time) {
    uint32_t stack[4];
    for (size_t i = 0; i < COUNT_OF(stack); i++)
        stack[i] = 1 + take_byte(script) % LOCATIONS;
    uint64_t length = take_number(script, 63), samples = 1 + take_number(script, 62);
    unsigned bits = take_byte(script);
    for (unsigned count = 1 + bits / 16; count > 0; count--)
        trace_write_alloc(writer, time, length, samples, (TraceSource)(bits % 4 % 3), stack,
                          1 + bits / 4 % 4);
}

// The figures of a record, in order.
static void take_numbers(Script *script, void *record, size_t count) {
    for (size_t i = 0; i < count; i++)
        memcpy((uint64_t *)record + i, &(uint64_t){take_number(script, 64)}, sizeof(uint64_t));
}

static void write_event(TraceWriter *writer, Script *script, uint64_t *time) {
    unsigned kind = take_byte(script), small = kind / 10;
    uint64_t id = writer->next_id - 1 - MIN(small, writer->next_id - 1);
    TraceHeap heap = {0};
    TraceAccess access = {.shared = small % 2};
    switch (writer->next_id ? kind % 10 : 0) {
    case 0:
        write_allocations(writer, script, *time);
        return;
    case 1:
        trace_write_promote(writer, *time, id);
        return;
    case 2:
        trace_write_collect(writer, *time, id);
        return;
    case 3:
        *time += take_number(script, 50);
        return;
    case 4:
        trace_write_thread(writer, (uint32_t)take_number(script, 32));
        return;
    case 5:
        take_numbers(script, &heap, 6);
        trace_write_heap(writer, *time, &heap);
        return;
    case 6:
        take_numbers(script, &access, 6);
        trace_write_access(writer, id, &access);
        return;
    case 7:
        trace_write_walk(writer, *time, (TraceWalk)(small % 4));
        return;
    case 8:
        trace_write_step(writer, &(TraceStep){small % PATHS, take_byte(script) % PATHS,
                                              (TraceStepKind)(small % 5), take_name(script)});
        return;
    default:
        trace_write_held(writer, id, take_byte(script) % PATHS);
        return;
    }
}

static bool add_packet(void *trace, const uint8_t *bytes, size_t length) {
    buffer_add(trace, bytes, length);
    return true;
}

static const char *run_script(Script script) {
    static const double rates[] = {1, 0.5, 1e-4, 1e-18};
    static TraceWriter writer;
    Buffer trace = {0};
    unsigned bits = take_byte(&script);
    uint64_t time = 1;
    TraceInfo info = {rates[bits % 4], bits & 4 ? 32 : 64, .start_time = time, .flags = bits / 8};
    trace_writer_start(&writer, &info, add_packet, &trace);
    write_locations(&writer, &script);
    while (script.at < script.end)
        write_event(&writer, &script, &time);
    trace_writer_finish(&writer, time);
    const char *path = fuzz_input_file((const uint8_t *)trace.bytes, trace.length);
    buffer_free(&trace);
    return path;
}

// A trace may name any file as a source.
static void forget_sources(Profile *profile) {
    profile->files = (Map){0};
}

// The input's size chooses the options, so that an input is still a plain trace.
static void report(Profile *profile, size_t size) {
    ReportOptions options = {.metric = (Metric)(size % METRIC_COUNT),
                             .has_metric = size % 3 == 0,
                             .grouping = (Grouping)(size % GROUP_BY_COUNT),
                             .has_grouping = size % 5 == 0,
                             .rows = 6,
                             .details = 3,
                             .width = 100};
    switch (profile->options->stacks) {
    case STACKS_NONE:
        report_text(profile, &options, fuzz_sink());
        report_json(profile, &options, fuzz_sink());
        return;
    case STACKS_OF_FUNCTIONS:
        report_folded(profile, &options, fuzz_sink());
        report_svg(profile, &options, fuzz_sink());
        return;
    case STACKS_OF_LINES:
        report_pprof(profile, &options, fuzz_sink());
        report_html(profile, &options, fuzz_sink());
        return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ProfileOptions options = {.stacks = (StackDetail)(size / 4 % (STACKS_OF_LINES + 1)),
                              .to = size % 7 == 0 ? 0.01 : 0};
    Profile *profile = profile_new(&options);
    bool is_script = size > 0 && data[0] == SCRIPT_MARK;
    const char *path =
        is_script ? run_script((Script){data + 1, data + size}) : fuzz_input_file(data, size);
    const char *error = profile_add_trace(profile, path);
    ASSERT(!error || !is_script);
    if (!error) {
        forget_sources(profile);
        profile_finish(profile);
        report(profile, size);
    }
    profile_free(profile);
    return 0;
}
