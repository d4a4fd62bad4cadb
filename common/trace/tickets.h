// A sample of memory outside the heap may outlast its file, and then has another id in the next. So
// whoever writes one keeps a *ticket* for it instead. Where files do not rotate, that is the id.
#pragma once
#include "common/trace/writer.h"

typedef struct {
    uint64_t id, length, samples;
    const uint32_t *stack; // outermost first
    size_t depth;
} TraceOutside;

struct TraceTickets {
    uint64_t (*issue)(const TraceOutside *sample);
    uint64_t (*redeem)(uint64_t ticket);
};

// For the sample that has just been written.
static inline uint64_t trace_ticket(const TraceWriter *writer, TraceOutside sample) {
    return writer->tickets ? writer->tickets->issue(&sample) : sample.id;
}

static inline void trace_write_release(TraceWriter *writer, uint64_t time, uint64_t ticket) {
    trace_write_collect(writer, time, writer->tickets ? writer->tickets->redeem(ticket) : ticket);
}
