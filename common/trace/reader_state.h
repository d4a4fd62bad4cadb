// What the parts of the reader share: reader.c has packets and samples, reader_records.c has
// locations and the records that they carry.
#pragma once
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/trace/reader.h"

// A cursor may run this far past a packet before the check that follows each event stops it.
enum { TRACE_SLACK = 64 };

typedef struct {
    const char *name;
    uint32_t function_count;
    const char *functions[TRACE_NAME_SLOTS];
} TraceReaderFile;

typedef struct {
    uint32_t number, id;
    uint64_t time;
    TraceLocation **stack;
    uint32_t depth, capacity;
    uint32_t file_count;
    TraceReaderFile *files[TRACE_NAME_SLOTS];
    TraceLocation *slots[TRACE_CACHE_SLOTS];
    uint16_t successors[TRACE_CACHE_SLOTS];
} TraceDomain;

struct TraceReader {
    TraceStatus status;
    TraceInput *input;
    void *context;
    Arena arena;
    NameTable names;
    Map locations, domains;
    TraceDomain *domain;
    bool finished, saw_end_record;

    uint64_t packet_offset, next_offset; // in the file
    uint64_t time_begin, time_end, next_id, id_end;
    const uint8_t *event, *at, *end; // in `packet`

    unsigned record_kind;
    bool record_continues;
    uint8_t holder;                     // of the next step
    const uint8_t *entry, *entries_end; // in `record`
    TraceLocation *cause_stack[TRACE_MAX_CAUSE_DEPTH];
    uint8_t record[TRACE_MAX_PACKET];
    uint8_t packet[TRACE_MAX_PACKET + TRACE_SLACK];
};

static inline uint64_t trace_take(TraceReader *reader, unsigned size) {
    uint64_t number = 0;
    memcpy(&number, reader->at, size); // Cria runs only on little-endian machines
    reader->at += size;
    return number;
}

// Ends the reading, blaming the current event. Returns false.
bool trace_fail(TraceReader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

// Points into the packet; "" after a failure.
const char *trace_take_string(TraceReader *reader);

TraceLocation *trace_location_of(TraceReader *reader, uint64_t code);
void trace_read_location(TraceReader *reader);

// Takes an entry from the current record. False if it made no item.
bool trace_read_entry(TraceReader *reader, TraceItem *item);
