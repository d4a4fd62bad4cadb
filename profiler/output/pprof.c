// A gzipped profile.proto, shaped like a Go heap profile so that pprof and profiling servers take
// it.
#include "common/base/buffer.h"
#include "profiler/output/report.h"
#include "profiler/output/words.h"

#include <math.h>
#include <zlib.h>

// The field numbers of profile.proto.
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING_TABLE = 6,
    PROFILE_TIME_NANOS = 9,
    PROFILE_DURATION_NANOS = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION_ID = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_STR = 2 };
enum { MAPPING_ID = 1, MAPPING_FILENAME = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINE = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING_ID = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION_ID = 1, LINE_LINE = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILENAME = 4 };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, CHUNK = 1 << 16 };

typedef struct {
    Profile *profile;
    FILE *out;
    z_stream gzip;
    Buffer pending; // of the top message; a field may come in any order, so it is a stream
    Pairs strings, functions;
    bool *has_location; // by place
} Encoder;

static void add_varint(Buffer *buffer, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(buffer, (char)(number | 0x80));
    buffer_add_char(buffer, (char)number);
}

static void add_number(Buffer *buffer, unsigned field, uint64_t number) {
    add_varint(buffer, field << 3 | WIRE_VARINT);
    add_varint(buffer, number);
}

static void add_bytes(Buffer *buffer, unsigned field, const char *bytes, size_t length) {
    add_varint(buffer, field << 3 | WIRE_BYTES);
    add_varint(buffer, length);
    buffer_add(buffer, bytes, length);
}

// Frees the message.
static void add_message(Buffer *buffer, unsigned field, Buffer *message) {
    add_bytes(buffer, field, buffer_text(message), message->length);
    buffer_free(message);
    *message = (Buffer){0};
}

static void compress_pending(Encoder *encoder, int flush) {
    uint8_t chunk[CHUNK];
    encoder->gzip.next_in = (uint8_t *)encoder->pending.bytes;
    encoder->gzip.avail_in = (unsigned)encoder->pending.length;
    do {
        encoder->gzip.next_out = chunk;
        encoder->gzip.avail_out = sizeof chunk;
        deflate(&encoder->gzip, flush);
        fwrite(chunk, 1, sizeof chunk - encoder->gzip.avail_out, encoder->out);
    } while (encoder->gzip.avail_out == 0);
    buffer_truncate(&encoder->pending, 0);
}

static uint32_t string_number(Encoder *encoder, const char *text) {
    uint32_t count = encoder->strings.count;
    uint32_t number =
        pairs_number(&encoder->strings, name_of(&encoder->profile->names, text)->id, 0);
    if (number == count) {
        text = words_printable(&encoder->profile->arena, text);
        add_bytes(&encoder->pending, PROFILE_STRING_TABLE, text, strlen(text));
    }
    return number;
}

static void add_value_type(Encoder *encoder, unsigned field, const char *type, const char *unit) {
    Buffer message = {0};
    add_number(&message, VALUE_TYPE_TYPE, string_number(encoder, type));
    add_number(&message, VALUE_TYPE_UNIT, string_number(encoder, unit));
    add_message(&encoder->pending, field, &message);
}

static uint32_t function_id(Encoder *encoder, const Frame *frame) {
    uint32_t count = encoder->functions.count;
    uint32_t number = pairs_number(&encoder->functions, frame->function->id, frame->file->id);
    if (number == count) {
        Buffer message = {0};
        add_number(&message, FUNCTION_ID, number + 1);
        add_number(&message, FUNCTION_NAME, string_number(encoder, frame->function->text));
        add_number(&message, FUNCTION_FILENAME, string_number(encoder, frame->file->text));
        add_message(&encoder->pending, PROFILE_FUNCTION, &message);
    }
    return number + 1;
}

// Returns false, having added nothing, if no frame shows.
static bool add_location(Encoder *encoder, const Place *place) {
    Buffer message = {0};
    for (uint32_t i = place->count; i-- > 0;) {
        const Frame *frame = place->frames[i];
        if (frame->hidden)
            continue;
        Buffer line = {0};
        add_number(&line, LINE_FUNCTION_ID, function_id(encoder, frame));
        add_number(&line, LINE_LINE, frame->line == TRACE_UNKNOWN_LINE ? 0 : frame->line);
        add_message(&message, LOCATION_LINE, &line);
    }
    if (message.length == 0)
        return false;
    add_number(&message, LOCATION_ID, place->id + 1);
    add_number(&message, LOCATION_MAPPING_ID, 1);
    add_message(&encoder->pending, PROFILE_LOCATION, &message);
    return true;
}

static uint64_t whole(double number) {
    return (uint64_t)MIN(round(number), 0x1p62);
}

static void add_sample(Encoder *encoder, const Origin *origin, Metric made, Metric in_use) {
    const Pair *stacks = encoder->profile->stacks.items;
    Buffer message = {0};
    Buffer part = {0};
    for (uint32_t stack = origin->stack; stack; stack = stacks[stack].first)
        if (encoder->has_location[stacks[stack].second])
            add_varint(&part, stacks[stack].second + 1);
    add_message(&message, SAMPLE_LOCATION_ID, &part);
    Amount amounts[] = {origin_amount(origin, made), origin_amount(origin, in_use)};
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        add_varint(&part, whole(MAX(amounts[i].blocks, amounts[i].samples > 0)));
        add_varint(&part, whole(amounts[i].bytes));
    }
    add_message(&message, SAMPLE_VALUE, &part);
    if (origin->type) {
        add_number(&part, LABEL_KEY, string_number(encoder, "type"));
        add_number(&part, LABEL_STR, string_number(encoder, origin->type->text));
        add_message(&message, SAMPLE_LABEL, &part);
    }
    add_message(&encoder->pending, PROFILE_SAMPLE, &message);
}

static void add_header(Encoder *encoder, const char *default_type) {
    const Process *first = encoder->profile->processes.items[0];
    Buffer *top = &encoder->pending;
    string_number(encoder, "");
    add_value_type(encoder, PROFILE_SAMPLE_TYPE, "alloc_objects", "count");
    add_value_type(encoder, PROFILE_SAMPLE_TYPE, "alloc_space", "bytes");
    add_value_type(encoder, PROFILE_SAMPLE_TYPE, "inuse_objects", "count");
    add_value_type(encoder, PROFILE_SAMPLE_TYPE, "inuse_space", "bytes");
    add_value_type(encoder, PROFILE_PERIOD_TYPE, "space", "bytes");
    add_number(top, PROFILE_PERIOD, whole(first->sample_bytes));
    add_number(top, PROFILE_TIME_NANOS, (first->status.info.start_time - first->offset) * 1000);
    add_number(top, PROFILE_DURATION_NANOS, encoder->profile->duration * 1000);
    add_number(top, PROFILE_DEFAULT_SAMPLE_TYPE, string_number(encoder, default_type));

    // A mapping that claims all its symbols keeps pprof from looking for the executable.
    Buffer mapping = {0};
    add_number(&mapping, MAPPING_ID, 1);
    add_number(&mapping, MAPPING_FILENAME, string_number(encoder, first->status.info.executable));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE; field++)
        add_number(&mapping, field, 1);
    add_message(top, PROFILE_MAPPING, &mapping);
}

void report_pprof(Profile *profile, const ReportOptions *options, FILE *out) {
    enum { GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8 };
    Encoder encoder = {.profile = profile, .out = out};
    if (deflateInit2(&encoder.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    Metric metric = options->has_metric ? options->metric : METRIC_END;
    add_header(&encoder, metric >= METRIC_PEAK ? "inuse_space" : "alloc_space");
    encoder.has_location = ARENA_ARRAY(&profile->arena, bool, profile->places.count);
    VEC_EACH (place, &profile->places)
        encoder.has_location[(*place)->id] = add_location(&encoder, *place);
    VEC_EACH (origin, &profile->origins) {
        add_sample(&encoder, *origin, metric == METRIC_PROMOTED ? metric : METRIC_ALLOCATED,
                   metric == METRIC_PEAK ? metric : METRIC_END);
        if (encoder.pending.length >= CHUNK)
            compress_pending(&encoder, Z_NO_FLUSH);
    }
    compress_pending(&encoder, Z_FINISH);
    deflateEnd(&encoder.gzip);
    buffer_free(&encoder.pending);
    pairs_free(&encoder.strings);
    pairs_free(&encoder.functions);
}
