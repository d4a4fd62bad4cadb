#include "common/trace/reader_state.h"

#include <inttypes.h>
#include <stdlib.h>

// Limits that keep a damaged file from claiming much memory.
enum { MAX_DOMAINS = 1024, MAX_STACK = 1 << 24 };
#define MIN_RATE 1e-18

typedef struct {
    uint64_t time_begin, time_end, pid, check_code, id_begin, id_end;
    unsigned version, domain, check_slot, check_next;
} Header;

bool trace_fail(TraceReader *reader, const char *format, ...) {
    if (!reader->status.error) {
        va_list arguments;
        va_start(arguments, format);
        reader->status.error = arena_vprintf(&reader->arena, format, arguments);
        va_end(arguments);
        reader->status.error_offset =
            reader->packet_offset + (uint64_t)(reader->event - reader->packet);
    }
    reader->finished = true;
    reader->at = reader->end = reader->packet;
    reader->entry = reader->entries_end;
    return false;
}

static bool overran(TraceReader *reader) {
    return trace_fail(reader, "an event runs past the end of its packet");
}

const char *trace_take_string(TraceReader *reader) {
    const char *text = (const char *)reader->at;
    const uint8_t *zero =
        reader->at < reader->end ? memchr(text, 0, (size_t)(reader->end - reader->at)) : NULL;
    if (!zero) {
        overran(reader);
        return "";
    }
    reader->at = zero + 1;
    return text;
}

static inline int64_t take_vint(TraceReader *reader) {
    unsigned first = *reader->at++;
    if (LIKELY(first < 253))
        return first;
    if (first == 253)
        return (int64_t)trace_take(reader, 2);
    return first == 254 ? (int32_t)trace_take(reader, 4) : (int64_t)trace_take(reader, 8);
}

// Packets

static bool end_of_input(TraceReader *reader, bool cut) {
    if (reader->packet_offset == 0)
        return trace_fail(reader,
                          cut ? "the file ends inside its first packet" : "the file is empty");
    reader->status.truncated = cut || (reader->status.from_cria && !reader->saw_end_record);
    reader->finished = true;
    return false;
}

static bool load_packet(TraceReader *reader) {
    static const uint8_t magic[] = {0xC1, 0x1F, 0xFC, 0xC1};
    reader->packet_offset = reader->next_offset;
    reader->event = reader->at = reader->end = reader->packet;
    size_t got = reader->input(reader->context, reader->packet, 8);
    if (memcmp(reader->packet, magic, MIN(got, sizeof magic)) != 0)
        return trace_fail(reader, reader->packet_offset ? "a packet lacks its magic number"
                                                        : "this is not a memtrace trace");
    if (got < 8)
        return end_of_input(reader, got > 0);
    uint64_t bits = trace_take(reader, 8) >> 32;
    size_t size = bits / 8;
    if (bits % 8 || size < TRACE_HEADER_SIZE || size > TRACE_MAX_PACKET)
        return trace_fail(reader, "a packet has the impossible size of %" PRIu64 " bits", bits);
    if (reader->input(reader->context, reader->packet + 8, size - 8) < size - 8) {
        reader->at = reader->end;
        return end_of_input(reader, true);
    }
    reader->end = reader->packet + size;
    reader->next_offset += size;
    return true;
}

static bool read_header(TraceReader *reader, Header *header) {
    header->time_begin = trace_take(reader, 8);
    header->time_end = trace_take(reader, 8);
    trace_take(reader, 4);
    header->version = (unsigned)trace_take(reader, 2);
    header->pid = trace_take(reader, 8);
    header->domain = header->version == 3 ? (unsigned)trace_take(reader, 2) : 0;
    header->check_slot = (unsigned)trace_take(reader, 2);
    header->check_next = (unsigned)trace_take(reader, 2);
    header->check_code = trace_take(reader, 8);
    header->id_begin = trace_take(reader, 8);
    header->id_end = trace_take(reader, 8);
    if (header->version < 1 || header->version > 3)
        return trace_fail(reader, "format version %u is unknown", header->version);
    if (reader->status.version && header->version != reader->status.version)
        return trace_fail(reader, "the format version changes");
    if (reader->at > reader->end || MAX(header->time_begin, header->time_end) > INT64_MAX ||
        header->id_begin > header->id_end)
        return trace_fail(reader, "a packet's header is damaged");
    return true;
}

static TraceDomain *domain_of(TraceReader *reader, unsigned id) {
    TraceDomain *domain = map_get_int(&reader->domains, id);
    if (domain || reader->domains.count == MAX_DOMAINS)
        return domain;
    domain = ARENA_NEW(&reader->arena, TraceDomain);
    domain->number = reader->domains.count;
    domain->id = id;
    domain->time = reader->status.info.start_time;
    TraceLocation *zero = trace_location_of(reader, 0);
    for (size_t i = 0; i < TRACE_CACHE_SLOTS; i++)
        domain->slots[i] = zero;
    map_put_int(&reader->arena, &reader->domains, id, domain);
    return domain;
}

static bool passes_cache_check(const TraceDomain *domain, const Header *header) {
    unsigned slot = header->check_slot;
    return slot == TRACE_NO_CHECK ||
           (slot < TRACE_CACHE_SLOTS && domain->successors[slot] == header->check_next &&
            domain->slots[slot]->code == (header->check_code & INT64_MAX));
}

// The forked children of early memtrace releases wrote to their parent's file.
static bool is_stray(const TraceReader *reader, const Header *header) {
    return header->pid != reader->status.info.pid ||
           (header->version < 3 &&
            (header->id_begin != reader->next_id ||
             (header->id_end == header->id_begin && header->time_begin < reader->domain->time)));
}

static bool next_packet(TraceReader *reader) {
    if (reader->finished)
        return false;
    if (reader->next_id != reader->id_end)
        return trace_fail(reader, "a packet's allocations do not match its header");
    Header header;
    if (!load_packet(reader) || !read_header(reader, &header))
        return false;
    if (is_stray(reader, &header)) {
        reader->status.skipped_packets++;
        reader->at = reader->end;
        return true;
    }
    reader->domain = domain_of(reader, header.domain);
    if (!reader->domain)
        return trace_fail(reader, "there are more than %d domains", MAX_DOMAINS);
    if (!passes_cache_check(reader->domain, &header))
        return trace_fail(reader, "the check of the stack cache fails");
    // An odd timestamp is not worth the packet.
    bool is_odd = header.time_begin > header.time_end ||
                  header.time_begin + (1U << TRACE_TIME_BITS) < reader->domain->time;
    reader->time_begin = is_odd ? reader->domain->time : header.time_begin;
    reader->time_end = header.time_end;
    reader->next_id = header.id_begin;
    reader->id_end = header.id_end;
    return true;
}

static const char *keep_string(TraceReader *reader) {
    return name_of(&reader->names, trace_take_string(reader))->text;
}

static bool read_info(TraceReader *reader) {
    Header header;
    if (!load_packet(reader) || !read_header(reader, &header))
        return false;
    TraceInfo *info = &reader->status.info;
    reader->status.version = header.version;
    info->start_time = header.time_begin;
    reader->event = reader->at;
    if (trace_take(reader, 4) >> TRACE_TIME_BITS != TRACE_EVENT_INFO)
        return trace_fail(reader, "the first event is not the trace info");
    uint64_t rate_bits = trace_take(reader, 8);
    memcpy(&info->rate, &rate_bits, sizeof rate_bits);
    info->word_bits = (unsigned)trace_take(reader, 1);
    info->executable = keep_string(reader);
    info->host = keep_string(reader);
    info->parameters = keep_string(reader);
    info->pid = trace_take(reader, 8);
    info->context = header.version > 1 ? keep_string(reader) : "";
    info->command = "";
    if (reader->at != reader->end)
        return trace_fail(reader, "the trace info does not fill its packet");
    if (!(info->rate >= MIN_RATE && info->rate <= 1))
        return trace_fail(reader, "the sampling rate %g is impossible", info->rate);
    if (info->word_bits != 32 && info->word_bits != 64)
        return trace_fail(reader, "the word size %u is neither 32 nor 64", info->word_bits);
    reader->domain = domain_of(reader, header.domain);
    return true;
}

TraceReader *trace_reader_open(TraceInput *input, void *context) {
    TraceReader *reader = calloc(1, sizeof *reader);
    if (!reader)
        out_of_memory();
    reader->input = input;
    reader->context = context;
    read_info(reader);
    return reader;
}

void trace_reader_close(TraceReader *reader) {
    arena_free(&reader->arena);
    name_table_free(&reader->names);
    free(reader);
}

const TraceStatus *trace_reader_status(const TraceReader *reader) {
    return &reader->status;
}

// Events

static bool grow_stack(TraceReader *reader, uint32_t used) {
    TraceDomain *domain = reader->domain;
    if (domain->capacity >= MAX_STACK)
        return trace_fail(reader, "a call stack has more than %d frames", MAX_STACK);
    domain->capacity = MAX(domain->capacity * 2, 1024U);
    TraceLocation **stack = ARENA_ARRAY(&reader->arena, TraceLocation *, domain->capacity);
    if (used)
        memcpy(stack, domain->stack, used * sizeof(TraceLocation *));
    domain->stack = stack;
    return true;
}

// Decodes codewords onto the stack from `*depth` up.
static inline bool read_codewords(TraceReader *reader, unsigned count, uint32_t *depth) {
    TraceDomain *domain = reader->domain;
    const uint8_t *bytes = reader->at;
    uint32_t top = *depth;
    for (unsigned at = 0; count > 0; count--) {
        if (UNLIKELY(bytes >= reader->end))
            return overran(reader);
        if (UNLIKELY(top + 256 > domain->capacity) && !grow_stack(reader, top))
            return false;
        unsigned word = bytes[0] | (unsigned)bytes[1] << 8;
        unsigned tag = word & 3;
        unsigned predicted = tag == 2 ? bytes[2] : tag;
        bytes += 2 + (tag == 2);
        at = domain->successors[at] = (uint16_t)(word >> 2);
        if (UNLIKELY(tag == 3)) {
            reader->at = bytes;
            domain->slots[at] = trace_location_of(reader, trace_take(reader, 8));
            if (!domain->slots[at]->defined && reader->at <= reader->end)
                return trace_fail(reader, "a call stack has a location that was never defined");
            bytes += 8;
            predicted = 0;
        }
        TraceLocation **frame = domain->stack + top;
        top += predicted + 1;
        for (*frame++ = domain->slots[at]; predicted > 0; predicted--) {
            at = domain->successors[at];
            *frame++ = domain->slots[at];
        }
    }
    reader->at = bytes;
    *depth = top;
    return true;
}

static inline bool read_alloc(TraceReader *reader, unsigned kind, TraceItem *item) {
    bool is_short = kind != TRACE_EVENT_ALLOC;
    int64_t length = is_short ? (int64_t)kind - TRACE_EVENT_SHORT_ALLOC : take_vint(reader);
    int64_t samples = is_short ? 1 : take_vint(reader);
    unsigned source = is_short ? TRACE_MINOR : *reader->at++;
    int64_t common = take_vint(reader);
    unsigned count = is_short ? *reader->at++ : (unsigned)trace_take(reader, 2);
    if (UNLIKELY(length < 0 || samples < 1 || source > TRACE_EXTERNAL || common < 0))
        return trace_fail(reader, "an allocation has an impossible size, source or stack");

    // memtrace may count `common` in a stack that it wrote only in part. The previous stack then
    // stands, though the codewords must still pass through the cache.
    TraceDomain *domain = reader->domain;
    bool replaces = common <= domain->depth;
    uint32_t depth = item->alloc.common = replaces ? (uint32_t)common : domain->depth;
    if (!read_codewords(reader, count, &depth))
        return false;
    if (replaces)
        domain->depth = depth;
    item->kind = TRACE_ALLOC;
    item->id = reader->next_id++;
    item->alloc.length = (uint64_t)length;
    item->alloc.samples = (uint64_t)samples;
    item->alloc.source = (TraceSource)source;
    item->alloc.domain_id = domain->id;
    item->alloc.stack = domain->stack;
    item->alloc.depth = domain->depth;
    return true;
}

// False if the event made no item.
static inline bool read_event(TraceReader *reader, TraceItem *item) {
    reader->event = reader->at;
    uint64_t head = trace_take(reader, 4);
    unsigned kind = (unsigned)(head >> TRACE_TIME_BITS);
    uint64_t time = reader->time_begin + (head - reader->time_begin) % (1U << TRACE_TIME_BITS);
    // An odd timestamp is not worth the rest of the trace.
    time = MIN(time, reader->time_end);
    reader->domain->time = time = MAX(time, reader->domain->time);
    item->time = time - reader->status.info.start_time;
    item->domain = reader->domain->number;
    reader->status.duration = MAX(reader->status.duration, item->time);

    if (kind == TRACE_EVENT_COLLECT || kind == TRACE_EVENT_PROMOTE) {
        item->kind = kind == TRACE_EVENT_COLLECT ? TRACE_COLLECT : TRACE_PROMOTE;
        item->id = reader->next_id - 1 - (uint64_t)take_vint(reader);
        return true;
    }
    if (kind == TRACE_EVENT_ALLOC || kind - TRACE_EVENT_SHORT_ALLOC - 1 < TRACE_MAX_SHORT_LENGTH)
        return read_alloc(reader, kind, item);
    if (kind != TRACE_EVENT_LOCATION)
        return trace_fail(reader, "event kind %u is out of place or unknown", kind);
    trace_read_location(reader);
    return false;
}

bool trace_read(TraceReader *reader, TraceItem *item) {
    for (;;) {
        if (UNLIKELY(reader->entry != reader->entries_end)) {
            if (trace_read_entry(reader, item))
                return true;
        } else if (LIKELY(reader->at < reader->end)) {
            bool has_item = read_event(reader, item);
            if (UNLIKELY(reader->at > reader->end))
                return overran(reader);
            if (has_item)
                return true;
        } else if (!next_packet(reader)) {
            return false;
        }
    }
}
