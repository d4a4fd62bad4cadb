// How profiling is asked for: by the environment, and by the modules Memtrace and MemprofHelpers.
#include "common/trace/sampler.h"
#include "runtime/core/process.h"
#include "runtime/core/world.h"
#include "runtime/memprof/control/control.h"
#include "runtime/memprof/control/endings.h"
#include "runtime/memprof/control/service.h"
#include "runtime/memprof/control/walks.h"
#include "runtime/memprof/memprof.h"
#include "runtime/memprof/tracer/dump.h"
#include "runtime/memprof/tracer/tracer.h"
#include <caml/fail.h>
#include <caml/memory.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_RATE 1e-4

enum { DEFAULT_DUMP_DEPTH = 20, DEFAULT_DUMP_THRESHOLD = 100, MAX_DIGITS = 9 };
enum { LEAST_TRACE_LIMIT = 64 << 10, MOST_KEPT_FILES = 1000 };

static const char *variable(const char *name) {
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

// Leaves the default for a field that is not there.
static bool parse_count(const char *text, size_t *count) {
    if (!text)
        return true;
    size_t digits = strspn(text, "0123456789");
    *count = strtoul(text, NULL, 10);
    return digits > 0 && digits <= MAX_DIGITS && text[digits] == '\0';
}

// Reads SIZE[,FILES], where the size may end in k, M or G.
static bool parse_limit(const char *text, TraceRequest *request) {
    static const char units[] = "kMG";
    size_t digits = strspn(text, "0123456789"), files = 0;
    const char *rest = text + digits, *unit = *rest ? strchr(units, *rest) : NULL;
    request->byte_limit = strtoull(text, NULL, 10) << (unit ? 10 * (unit - units + 1) : 0);
    rest += unit != NULL;
    bool valid = *rest == ',' ? parse_count(rest + 1, &files) : *rest == '\0';
    request->kept_files = (unsigned)files;
    return valid && digits <= MAX_DIGITS && request->byte_limit >= LEAST_TRACE_LIMIT &&
           files <= MOST_KEPT_FILES;
}

static bool read_trace_settings(TraceRequest *request) {
    const char *rate = variable("MEMTRACE_RATE"), *limit = variable("CRIA_TRACE_LIMIT");
    if (rate && !sampler_parse_rate(rate, &request->rate)) {
        process_warn("MEMTRACE_RATE is \"%s\", not a number above 0 and up to 1; running untraced",
                     rate);
        return false;
    }
    if (limit && !parse_limit(limit, request)) {
        process_warn("CRIA_TRACE_LIMIT is \"%s\", not SIZE[,FILES] from 64k and up to 1000 files, "
                     "as in 100M,3; running untraced",
                     limit);
        return false;
    }
    return true;
}

static const char *start_trace(const TraceRequest *request) {
    const char *fault = tracer_start(request);
    if (!fault) {
        endings_catch_signals();
        service_engage();
    }
    return fault;
}

static void start_dumps(double rate, size_t depth, uint64_t threshold) {
    dump_start(rate, depth, threshold);
    service_await_dump_signal();
}

static void trace_if_requested(double rate, const char *context) {
    TraceRequest request = {.pattern = variable("MEMTRACE"), .rate = rate, .context = context};
    if (!request.pattern || tracer_is_running() || !read_trace_settings(&request))
        return;
    const char *fault = start_trace(&request);
    if (fault)
        process_warn("%s; running untraced", fault);
    // The programs that this one starts must not write to the same file.
    if (!strstr(request.pattern, "%p"))
        setenv("MEMTRACE", "", true);
}

static void dump_if_requested(void) {
    const char *text = variable("CRIA_MEMPROF");
    if (!text)
        return;
    char copy[128], *rest = copy;
    double rate;
    size_t depth = DEFAULT_DUMP_DEPTH, threshold = DEFAULT_DUMP_THRESHOLD;
    if (snprintf(copy, sizeof copy, "%s", text) < (int)sizeof copy &&
        sampler_parse_rate(strsep(&rest, ","), &rate) && parse_count(strsep(&rest, ","), &depth) &&
        parse_count(rest, &threshold))
        start_dumps(rate, depth, threshold);
    else
        process_warn("CRIA_MEMPROF is \"%s\", not RATE[,DEPTH[,THRESHOLD]] as in 1e-4,20,100; "
                     "running without dumps",
                     text);
}

void memprof_start_from_environment(void) {
    service_start();
    dump_if_requested();
    const char *socket = variable("CRIA_CONTROL");
    if (socket) {
        control_listen(socket);
        service_engage();
    }
    if (!(cria_process.program->flags & PROGRAM_USES_MEMTRACE))
        trace_if_requested(DEFAULT_RATE, "");
}

value cria_trace_if_requested(value rate, value context) {
    CAMLparam2(rate, context);
    world_stop();
    trace_if_requested(Double_val(rate), String_val(context));
    world_resume();
    CAMLreturn(Val_unit);
}

value cria_trace_start(value file, value rate, value context) {
    if (!(Double_val(rate) > 0 && Double_val(rate) <= 1))
        caml_invalid_argument("Memtrace.start_tracing: the rate must be above 0 and up to 1");
    CAMLparam3(file, rate, context);
    world_stop();
    bool was_running = tracer_is_running();
    TraceRequest request = {
        .pattern = String_val(file), .rate = Double_val(rate), .context = String_val(context)};
    const char *fault = was_running ? NULL : start_trace(&request);
    world_resume();
    if (was_running)
        caml_failwith("Memtrace.start_tracing: a trace is already running");
    if (fault)
        caml_invalid_argument(fault);
    CAMLreturn(Val_unit);
}

value cria_trace_stop(value unit CAMLunused) {
    world_stop();
    tracer_end((TraceEnding){ENDING_REQUEST});
    walks_finish();
    world_resume();
    return Val_unit;
}

value cria_trace_running(value unit CAMLunused) {
    return Val_bool(tracer_is_running());
}

value cria_memprof_start_dumps(value rate, value depth, value threshold) {
    if (!(Double_val(rate) >= 0 && Double_val(rate) <= 1) || Long_val(depth) < 0)
        caml_invalid_argument("MemprofHelpers.start");
    double chance = Double_val(rate);
    world_stop();
    start_dumps(chance, (size_t)Long_val(depth), (uint64_t)MAX(Long_val(threshold), 0));
    world_resume();
    return Val_unit;
}
