// What the two halves of the writer share: writer.c has memtrace's events, writer_records.c
// has Cria's records.
#pragma once
#include "common/trace/writer.h"

// The length of a name as it is written: cut to `limit` bytes, between UTF-8 characters.
size_t trace_name_length(const char *name, size_t limit);

// Moves the writer's time forward, ending the packet if it could not hold such a time.
void trace_advance(TraceWriter *writer, uint64_t time);

// Writes the waiting record as a carrier, then the collections that waited for it.
void trace_close_record(TraceWriter *writer);

void trace_write_start_record(TraceWriter *writer, const TraceInfo *info);
void trace_write_end_record(TraceWriter *writer);
void trace_write_site(TraceWriter *writer, uint32_t code, uint64_t library_mask, const char *type);
