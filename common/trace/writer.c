#include "common/trace/packet.h"

#include <string.h>

enum {
    VERSION = 2,
    MAX_EVENT_HEAD = 40, // bytes of any event before its names or codewords
    MAX_CODEWORD = 10,
    COUNTED_CODEWORD = 3, // bytes: the slot and the tag, then how many more codes are predicted
    TAG_COUNTED = 2,
    TAG_SPELLED_OUT = 3,
    ONE_PREDICTED = 1 << 16,
    MAX_PREDICTED = 255,
};

static inline void put(TraceWriter *writer, uint64_t number, unsigned size) {
    uint32_t used = writer->used;
    memcpy(writer->packet + used, &number, size); // Cria runs only on little-endian machines
    writer->used = used + size;
}

static inline void put_vint(TraceWriter *writer, uint64_t number) {
    if (number < 253) {
        put(writer, number, 1);
    } else if (number <= UINT16_MAX) {
        put(writer, number << 8 | 253, 3);
    } else if (number <= INT32_MAX) {
        put(writer, number << 8 | 254, 5);
    } else {
        put(writer, 255, 1);
        put(writer, number, 8);
    }
}

static void put_string(TraceWriter *writer, const char *text, size_t length) {
    if (length)
        memcpy(writer->packet + writer->used, text, length);
    writer->used += (uint32_t)length;
    put(writer, 0, 1);
}

size_t trace_name_length(const char *name, size_t limit) {
    size_t length = name ? strnlen(name, limit) : 0;
    for (int i = 0; i < 3 && length && ((uint8_t)name[length] & 0xC0) == 0x80; i++)
        length--;
    return length;
}

static void put_name(TraceWriter *writer, const char *name) {
    put_string(writer, name, trace_name_length(name, TRACE_MAX_NAME));
}

static void end_packet(TraceWriter *writer) {
    uint32_t size = writer->used;
    if (size == TRACE_HEADER_SIZE)
        return;
    writer->used = 0;
    put(writer, TRACE_MAGIC, 4);
    put(writer, (uint64_t)size * 8, 4);
    put(writer, writer->packet_time, 8);
    put(writer, writer->time, 8);
    put(writer, 0, 4);
    put(writer, VERSION, 2);
    put(writer, writer->pid, 8);
    put(writer, TRACE_NO_CHECK, 4);
    put(writer, 0, 8);
    put(writer, writer->packet_id, 8);
    put(writer, writer->next_id, 8);
    writer->packet_id = writer->next_id;
    if (!writer->failed)
        writer->failed = !writer->sink(writer->context, writer->packet, size);
}

void trace_advance(TraceWriter *writer, uint64_t time) {
    if (time <= writer->time)
        return;
    if ((time - writer->packet_time) >> TRACE_TIME_BITS)
        end_packet(writer);
    writer->time = time;
}

// Starts an event whose names or codewords take at most `room` bytes.
static inline void begin_event(TraceWriter *writer, unsigned kind, size_t room) {
    if (writer->used + MAX_EVENT_HEAD + room > TRACE_MAX_PACKET)
        end_packet(writer);
    if (writer->used == TRACE_HEADER_SIZE)
        writer->packet_time = writer->time;
    put(writer, (uint64_t)kind << TRACE_TIME_BITS | writer->time % (1U << TRACE_TIME_BITS), 4);
}

void trace_writer_start(TraceWriter *writer, const TraceInfo *info, TraceSink *sink,
                        void *context) {
    memset(writer, 0, sizeof *writer);
    trace_writer_start_zeroed(writer, info, sink, context);
}

void trace_writer_start_zeroed(TraceWriter *writer, const TraceInfo *info, TraceSink *sink,
                               void *context) {
    writer->sink = sink;
    writer->context = context;
    writer->pid = info->pid;
    writer->time = info->start_time;
    writer->used = TRACE_HEADER_SIZE;

    uint64_t rate_bits;
    memcpy(&rate_bits, &info->rate, sizeof rate_bits);
    begin_event(writer, TRACE_EVENT_INFO, 0);
    put(writer, rate_bits, 8);
    put(writer, info->word_bits, 1);
    put_name(writer, info->executable);
    put_name(writer, info->host);
    put_name(writer, info->parameters);
    put(writer, info->pid, 8);
    put_string(writer, info->context, trace_name_length(info->context, TRACE_MAX_PACKET * 3 / 4));
    end_packet(writer);
    trace_write_start_record(writer, info);
    trace_writer_flush(writer);
}

void trace_writer_flush(TraceWriter *writer) {
    trace_close_record(writer);
    end_packet(writer);
}

void trace_writer_finish(TraceWriter *writer, uint64_t time) {
    trace_advance(writer, time);
    trace_write_end_record(writer);
    trace_writer_flush(writer);
}

// Locations

// 64-bit FNV-1a.
static uint64_t hash_name(const char *name, size_t length) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (uint8_t)name[i]) * UINT64_C(0x100000001B3);
    return hash;
}

// These two move a name to the front of its list, and return the index that says so.
static unsigned use_file(TraceWriter *writer, uint64_t hash) {
    unsigned index = 0;
    while (index < writer->file_count && writer->files[index].hash != hash)
        index++;
    bool known = index < writer->file_count;
    if (known && index == 0)
        return 0;
    TraceWriterFile file = known ? writer->files[index] : (TraceWriterFile){.hash = hash};
    if (!known && writer->file_count < TRACE_NAME_SLOTS)
        writer->file_count++;
    memmove(writer->files + 1, writer->files, MIN(index, TRACE_NAME_SLOTS - 1U) * sizeof file);
    writer->files[0] = file;
    return known ? index : TRACE_NAME_SLOTS;
}

static unsigned use_function(TraceWriterFile *file, uint64_t hash, bool spell_out) {
    unsigned index = spell_out ? file->function_count : 0;
    while (index < file->function_count && file->functions[index] != hash)
        index++;
    bool known = index < file->function_count;
    if (!known && file->function_count < TRACE_NAME_SLOTS)
        file->function_count++;
    memmove(file->functions + 1, file->functions, MIN(index, TRACE_NAME_SLOTS - 1U) * sizeof hash);
    file->functions[0] = hash;
    return known ? index : TRACE_NAME_SLOTS;
}

static void put_frame(TraceWriter *writer, const TraceFrame *frame, bool is_carrier) {
    size_t file_length = trace_name_length(frame->file, TRACE_MAX_NAME);
    size_t length = trace_name_length(frame->function, is_carrier ? SIZE_MAX / 2 : TRACE_MAX_NAME);
    uint64_t file = use_file(writer, hash_name(frame->file, file_length));
    uint64_t function = use_function(
        writer->files, is_carrier ? 0 : hash_name(frame->function, length), is_carrier);
    put(writer,
        MIN(frame->line, (uint32_t)TRACE_UNKNOWN_LINE) |
            (uint64_t)MIN(frame->start_char, 0xFFU) << 20 |
            (uint64_t)MIN(frame->end_char, 0x3FFU) << 28 | file << 38 | function << 43,
        6);
    if (file == TRACE_NAME_SLOTS)
        put_string(writer, frame->file, file_length);
    if (function == TRACE_NAME_SLOTS)
        put_string(writer, frame->function, length);
}

void trace_write_location(TraceWriter *writer, uint32_t code, const TraceFrame *frames,
                          size_t count, const char *type) {
    size_t first = count;
    size_t room = 0;
    uint64_t library_mask = 0; // bit 0 is the innermost frame
    for (; first > 0 && count - first < TRACE_MAX_INLINED; first--) {
        const TraceFrame *frame = &frames[first - 1];
        size_t size = 8 + trace_name_length(frame->file, TRACE_MAX_NAME) +
                      trace_name_length(frame->function, TRACE_MAX_NAME);
        if (room + size > TRACE_MAX_PACKET - TRACE_HEADER_SIZE - MAX_EVENT_HEAD)
            break;
        room += size;
        library_mask |= (uint64_t)frame->library << (count - first);
    }
    begin_event(writer, TRACE_EVENT_LOCATION, room);
    put(writer, code, 8);
    put(writer, count - first, 1);
    for (size_t i = first; i < count; i++)
        put_frame(writer, &frames[i], false);
    if (library_mask || (type && *type))
        trace_write_site(writer, code, library_mask, type);
}

// Carriers

// Consistent overhead byte stuffing: the result has no zero but the one that ends it.
static void stuff(const uint8_t *bytes, size_t length, char *result) {
    char *counter = result++;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i])
            *result++ = (char)bytes[i];
        if (!bytes[i] || result - counter == 255) {
            *counter = (char)(result - counter);
            counter = result++;
        }
    }
    *counter = (char)(result - counter);
    *result = 0;
}

static inline void put_fate(TraceWriter *writer, TraceEventKind kind, uint64_t id) {
    begin_event(writer, kind, 0);
    put_vint(writer, writer->next_id - 1 - id);
}

static __attribute__((noinline)) void put_carrier(TraceWriter *writer) {
    char text[TRACE_RECORD_ROOM + TRACE_RECORD_ROOM / 254 + 4];
    stuff(writer->record, writer->record_used, text);
    TraceFrame frame = {.function = text, .file = TRACE_CARRIER_FILE, .line = writer->record_kind};
    begin_event(writer, TRACE_EVENT_LOCATION, strlen(text));
    put(writer, (uint64_t)TRACE_FIRST_CARRIER + writer->carriers++, 8);
    put(writer, 1, 1);
    put_frame(writer, &frame, true);
    for (uint32_t i = 0; i < writer->waiting_count; i++)
        put_fate(writer, TRACE_EVENT_COLLECT, writer->waiting[i]);
    writer->record_kind = 0;
    writer->record_used = writer->waiting_count = 0;
}

void trace_close_record(TraceWriter *writer) {
    if (UNLIKELY(writer->record_kind))
        put_carrier(writer);
}

// Samples

// Returns how many codewords it wrote. Whether the reader can foresee a code is close to random in
// a recursion, so nothing branches on that, and a codeword always has its byte for the count.
static inline size_t put_codewords(TraceWriter *writer, const uint32_t *code, const uint32_t *end) {
    const uint32_t closed = MAX_PREDICTED * ONE_PREDICTED;
    uint8_t *const first = writer->packet + writer->used, *next = first;
    uint32_t word = closed; // the last one, which ends at `next`
    size_t spelled_out = 0;
    for (size_t at = 0; code < end; code++) {
        uint32_t slot = *code % TRACE_CACHE_SLOTS;
        uint32_t starts_word = (writer->successors[at] != slot) | (word >= closed);
        writer->successors[at] = (uint16_t)slot;
        at = slot;
        if (UNLIKELY(writer->codes[slot] != *code)) {
            writer->codes[slot] = *code;
            uint16_t head = (uint16_t)(slot << 2 | TAG_SPELLED_OUT);
            memcpy(next, &head, sizeof head);
            memcpy(next + sizeof head, &(uint64_t){*code}, sizeof(uint64_t));
            next += MAX_CODEWORD;
            spelled_out++;
            word = closed;
            continue;
        }
        word += ONE_PREDICTED;
        word ^= (word ^ (slot << 2 | TAG_COUNTED)) & -starts_word;
        next += (size_t)COUNTED_CODEWORD * starts_word;
        memcpy(next - COUNTED_CODEWORD, &word, sizeof word);
    }
    writer->used = (uint32_t)(next - writer->packet);
    return spelled_out + ((size_t)(next - first) - spelled_out * MAX_CODEWORD) / COUNTED_CODEWORD;
}

size_t trace_common_depth(const uint32_t *one, const uint32_t *other, size_t limit) {
    enum { STRIDE = 4 };
    size_t common = 0;
    while (common + STRIDE <= limit &&
           memcmp(one + common, other + common, STRIDE * sizeof *one) == 0)
        common += STRIDE;
    while (common < limit && one[common] == other[common])
        common++;
    return common;
}

uint64_t trace_write_alloc(TraceWriter *writer, uint64_t time, uint64_t length, uint64_t samples,
                           TraceSource source, const uint32_t *stack, size_t depth) {
    if (depth > TRACE_MAX_DEPTH) {
        stack += depth - TRACE_MAX_DEPTH;
        depth = TRACE_MAX_DEPTH;
    }
    size_t common = trace_common_depth(stack, writer->stack, MIN(depth, writer->depth));
    uint64_t id = trace_write_compared_alloc(writer, time, length, samples, source,
                                             &(TraceStack){stack, depth, common});
    memcpy(writer->stack + common, stack + common, (depth - common) * sizeof *stack);
    writer->depth = (uint32_t)depth;
    return id;
}

uint64_t trace_write_compared_alloc(TraceWriter *writer, uint64_t time, uint64_t length,
                                    uint64_t samples, TraceSource source, const TraceStack *stack) {
    trace_close_record(writer);
    trace_advance(writer, time);
    writer->depth = 0;
    size_t fresh = stack->depth - stack->common;
    bool is_short = source == TRACE_MINOR && samples == 1 && length >= 1 &&
                    length <= TRACE_MAX_SHORT_LENGTH && fresh <= UINT8_MAX;
    begin_event(writer, is_short ? TRACE_EVENT_SHORT_ALLOC + (unsigned)length : TRACE_EVENT_ALLOC,
                fresh * MAX_CODEWORD);
    if (!is_short) {
        put_vint(writer, length);
        put_vint(writer, samples);
        put(writer, source, 1);
    }
    put_vint(writer, stack->common);
    uint8_t *count_field = writer->packet + writer->used;
    writer->used += is_short ? 1 : 2;
    size_t count = put_codewords(writer, stack->codes + stack->common, stack->codes + stack->depth);
    count_field[0] = (uint8_t)count;
    if (!is_short)
        count_field[1] = (uint8_t)(count >> 8);
    writer->clock += samples;
    return writer->next_id++;
}

void trace_write_promote(TraceWriter *writer, uint64_t time, uint64_t id) {
    trace_advance(writer, time);
    put_fate(writer, TRACE_EVENT_PROMOTE, id);
}

// A reader forgets a sample at its collection, so what a record says of it must come first.
static __attribute__((noinline)) void collect_with_care(TraceWriter *writer, uint64_t time,
                                                        uint64_t id) {
    bool must_wait =
        writer->record_kind == TRACE_RECORD_ACCESS || writer->record_kind == TRACE_RECORD_HELD;
    if (!must_wait || writer->waiting_count == COUNT_OF(writer->waiting))
        trace_close_record(writer);
    trace_advance(writer, time);
    if (writer->record_kind)
        writer->waiting[writer->waiting_count++] = id;
    else
        put_fate(writer, TRACE_EVENT_COLLECT, id);
}

void trace_write_collect(TraceWriter *writer, uint64_t time, uint64_t id) {
    if (UNLIKELY(writer->record_kind || time > writer->time))
        collect_with_care(writer, time, id);
    else
        put_fate(writer, TRACE_EVENT_COLLECT, id);
}
