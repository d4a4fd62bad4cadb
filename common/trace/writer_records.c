// Cria's records. A record is a run of entries of one kind; an entry is LEB128 numbers and
// strings that end in a zero. reader_records.c reads the same fields in the same order.
#include "common/trace/packet.h"

#include <string.h>

enum { MAX_ENTRY = 2 * TRACE_MAX_NAME + 100 };

static void begin_entry(TraceWriter *writer, TraceRecordKind kind) {
    if (writer->record_kind != kind || writer->record_used + MAX_ENTRY > TRACE_RECORD_ROOM)
        trace_close_record(writer);
    writer->record_kind = kind;
}

static void add_number(TraceWriter *writer, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        writer->record[writer->record_used++] = (uint8_t)(number | 0x80);
    writer->record[writer->record_used++] = (uint8_t)number;
}

static void add_string(TraceWriter *writer, const char *text) {
    size_t length = trace_name_length(text, TRACE_MAX_NAME);
    if (length)
        memcpy(writer->record + writer->record_used, text, length);
    writer->record_used += (uint32_t)length;
    writer->record[writer->record_used++] = 0;
}

void trace_write_start_record(TraceWriter *writer, const TraceInfo *info) {
    begin_entry(writer, TRACE_RECORD_START);
    add_number(writer, TRACE_LAYOUT_VERSION);
    add_number(writer, info->flags);
    add_number(writer, info->parent_pid);
    add_string(writer, info->command);
    add_number(writer, info->run_start_time);
    add_number(writer, info->file_number);
    add_number(writer, info->carried);
}

void trace_write_end_record(TraceWriter *writer) {
    begin_entry(writer, TRACE_RECORD_END);
}

void trace_write_site(TraceWriter *writer, uint32_t code, uint64_t library_mask, const char *type) {
    begin_entry(writer, TRACE_RECORD_SITE);
    add_number(writer, code);
    add_number(writer, library_mask);
    add_string(writer, type);
}

void trace_write_form(TraceWriter *writer, uint32_t code, uint8_t form) {
    if (form == 0)
        return;
    begin_entry(writer, TRACE_RECORD_FORM);
    add_number(writer, code);
    add_number(writer, form);
}

void trace_write_fact(TraceWriter *writer, uint64_t time, const TraceFact *fact) {
    if (time > writer->time) {
        trace_close_record(writer);
        trace_advance(writer, time);
    }
    begin_entry(writer, (TraceRecordKind)fact->kind);
    for (size_t i = 0; i < fact_field_count(fact->kind); i++)
        add_number(writer, fact->fields[i]);
}

void trace_write_file(TraceWriter *writer, const TraceFile *file) {
    begin_entry(writer, TRACE_RECORD_FILE);
    add_string(writer, file->name);
    add_string(writer, file->path);
    add_number(writer, file->checksum);
}

void trace_write_address(TraceWriter *writer, uint32_t code, const TraceAddress *address) {
    begin_entry(writer, TRACE_RECORD_ADDRESS);
    add_number(writer, code);
    add_number(writer, address->address);
    add_number(writer, address->file_offset);
    add_string(writer, address->build_id);
}

void trace_write_thread(TraceWriter *writer, uint32_t thread) {
    if (thread == writer->thread)
        return;
    writer->thread = thread;
    begin_entry(writer, TRACE_RECORD_THREAD);
    add_number(writer, thread);
}

uint64_t trace_write_malloc(TraceWriter *writer, uint64_t time, uint64_t size, uint64_t samples,
                            const uint32_t *stack, size_t depth) {
    uint64_t words = (size + sizeof(void *) - 1) / sizeof(void *);
    TraceFact fact = {FACT_SLACK, .slack = words * sizeof(void *) - size};
    if (fact.slack)
        trace_write_fact(writer, time, &fact);
    return trace_write_alloc(writer, time, words, samples, TRACE_EXTERNAL, stack, depth);
}

void trace_write_cause(TraceWriter *writer, const TraceCause *cause, const uint32_t *stack) {
    ASSERT(cause->depth <= TRACE_MAX_CAUSE_DEPTH);
    begin_entry(writer, TRACE_RECORD_CAUSE);
    add_number(writer, cause->kind);
    add_number(writer, cause->account);
    add_number(writer, cause->resident);
    add_number(writer, cause->live);
    add_string(writer, cause->module);
    add_number(writer, cause->depth);
    for (uint32_t i = 0; i < cause->depth; i++)
        add_number(writer, stack[i]);
}

void trace_write_note(TraceWriter *writer, const char *note) {
    begin_entry(writer, TRACE_RECORD_NOTE);
    add_string(writer, note);
}

void trace_write_heap(TraceWriter *writer, uint64_t time, const TraceHeap *heap) {
    trace_close_record(writer);
    trace_advance(writer, time);
    begin_entry(writer, TRACE_RECORD_HEAP);
    add_number(writer, heap->heap_bytes);
    add_number(writer, heap->resident_bytes);
    add_number(writer, heap->allocated_words);
    add_number(writer, heap->promoted_words);
    add_number(writer, heap->minor_collections);
    add_number(writer, heap->major_collections);
    trace_close_record(writer);
}

void trace_write_walk(TraceWriter *writer, uint64_t time, TraceWalk reason) {
    trace_close_record(writer);
    trace_advance(writer, time);
    begin_entry(writer, TRACE_RECORD_WALK);
    add_number(writer, reason);
    trace_close_record(writer);
}

void trace_write_step(TraceWriter *writer, const TraceStep *step) {
    if (step->holder) {
        begin_entry(writer, TRACE_RECORD_HOLDER);
        add_number(writer, step->holder);
    }
    begin_entry(writer, TRACE_RECORD_STEP);
    add_number(writer, step->path);
    add_number(writer, step->parent);
    add_number(writer, step->kind);
    add_string(writer, step->name);
}

void trace_write_held(TraceWriter *writer, uint64_t id, uint32_t path) {
    begin_entry(writer, TRACE_RECORD_HELD);
    add_number(writer, id);
    add_number(writer, path);
}

void trace_write_access(TraceWriter *writer, uint64_t id, const TraceAccess *access) {
    begin_entry(writer, TRACE_RECORD_ACCESS);
    add_number(writer, id);
    add_number(writer, access->reads);
    add_number(writer, access->writes);
    add_number(writer, access->first);
    add_number(writer, access->last);
    add_number(writer, access->low);
    add_number(writer, access->high);
    add_number(writer, access->shared);
}
