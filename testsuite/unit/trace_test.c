#include "common/base/buffer.h"
#include "common/base/vec.h"
#include "common/trace/packet.h"
#include "common/trace/reader.h"
#include "testsuite/unit/unit.h"

#include <string.h>

enum { START = 1000000, CODES = 600, FAR_CODE = TRACE_CACHE_SLOTS };

static TraceWriter writer;
static Buffer file;
static size_t read_at, read_limit;

static bool append(void *context, const uint8_t *bytes, size_t length) {
    ck_assert_uint_le(length, TRACE_MAX_PACKET);
    buffer_add(context, bytes, length);
    return true;
}

static size_t take(void *context, uint8_t *bytes, size_t length) {
    length = MIN(length, read_limit - read_at);
    memcpy(bytes, ((Buffer *)context)->bytes + read_at, length);
    read_at += length;
    return length;
}

static void start_writing(void) {
    buffer_truncate(&file, 0);
    TraceInfo info = {1e-3, 64,        77, START, "a.out", "host", "", "why", TRACE_TRACKS_ACCESS,
                      76,   "a.out -x"};
    trace_writer_start(&writer, &info, append, &file);
}

static TraceReader *start_reading(size_t length) {
    read_at = 0;
    read_limit = length;
    return trace_reader_open(take, &file);
}

// More files and functions than the name tables hold, and codes that collide in the stack cache.
static TraceFrame frame_of(Arena *arena, uint32_t code, uint32_t index) {
    uint32_t n = code + index * 7;
    return (TraceFrame){arena_printf(arena, "M.f%u", n % 97),
                        arena_printf(arena, "f%u.ml", n % 2 ? n % 41 : 0),
                        n % 5000,
                        n % 200,
                        n % 900,
                        n % 3 == 0};
}

typedef struct {
    TraceItem item;
    uint32_t *stack;
} Expected;

typedef VEC(Expected) Script;

static void define_codes(Arena *arena) {
    for (uint32_t n = 0; n < CODES; n++) {
        uint32_t code = 1 + n / 2 + n % 2 * FAR_CODE;
        TraceFrame frames[] = {frame_of(arena, code, 0), frame_of(arena, code, 1),
                               frame_of(arena, code, 2)};
        trace_write_location(&writer, code, frames, code % 4, code % 5 ? NULL : "int list");
    }
}

static Expected random_alloc(Arena *arena, uint64_t *state, const Expected *previous) {
    Expected next = {{TRACE_ALLOC}};
    uint32_t common =
        previous ? (uint32_t)(unit_random(state) % (previous->item.alloc.depth + 1)) : 0;
    bool is_deep = unit_random(state) % 50 == 0;
    uint32_t depth = common + 1 + (uint32_t)(unit_random(state) % (is_deep ? TRACE_MAX_DEPTH : 8));
    next.item.alloc.depth = depth = MIN(depth, (uint32_t)TRACE_MAX_DEPTH);
    next.stack = ARENA_ARRAY(arena, uint32_t, depth);
    uint64_t variety = unit_random(state) % 2 ? 2 : CODES; // with few, it is like recursion
    for (uint32_t i = 0; i < depth; i++) {
        uint32_t n = (uint32_t)(unit_random(state) % variety);
        next.stack[i] = i < common     ? previous->stack[i]
                        : variety == 2 ? 1 + i % 2
                                       : 1 + n / 2 + n % 2 * FAR_CODE;
    }
    unsigned shift = 24 + unit_random(state) % 40;
    next.item.alloc.length = unit_random(state) >> shift;
    next.item.alloc.samples = unit_random(state) % 4 ? 1 : 1 + unit_random(state) % 70000;
    next.item.alloc.source =
        unit_random(state) % 2 ? TRACE_MINOR : (TraceSource)(unit_random(state) % 3);
    return next;
}

static Script write_random_trace(Arena *arena, uint64_t seed, int events) {
    Script script = {0};
    Expected last = {0};
    uint64_t time = 0;
    start_writing();
    define_codes(arena);
    for (int i = 0; i < events; i++) {
        time += unit_random(&seed) % 100 ? unit_random(&seed) % 50 : unit_random(&seed) % 100000000;
        Expected next = {{(TraceItemKind)(unit_random(&seed) % 3)}};
        if (next.item.kind == TRACE_ALLOC || !last.stack) {
            last = next = random_alloc(arena, &seed, last.stack ? &last : NULL);
            next.item.id = trace_write_alloc(&writer, START + time, next.item.alloc.length,
                                             next.item.alloc.samples, next.item.alloc.source,
                                             next.stack, next.item.alloc.depth);
        } else {
            next.item.id = unit_random(&seed) % writer.next_id;
            (next.item.kind == TRACE_PROMOTE ? trace_write_promote : trace_write_collect)(
                &writer, START + time, next.item.id);
        }
        next.item.time = time;
        VEC_PUSH(arena, &script, next);
    }
    trace_writer_finish(&writer, START + time);
    return script;
}

static bool is_as_defined(Arena *arena, TraceLocation *location) {
    uint32_t code = (uint32_t)location->code;
    bool same = location->count == code % 4 && (location->type != NULL) == (code % 5 == 0);
    for (uint32_t i = 0; same && !location->user && i < location->count; i++) {
        TraceFrame a = location->frames[i];
        TraceFrame b = frame_of(arena, code, i);
        same = !strcmp(a.function, b.function) && !strcmp(a.file, b.file) && a.line == b.line &&
               a.start_char == b.start_char && a.end_char == b.end_char && a.library == b.library;
    }
    location->user = location;
    return same;
}

static bool matches(Arena *arena, const TraceItem *item, const Expected *expected) {
    const TraceItem *want = &expected->item;
    if (item->kind != want->kind || item->id != want->id || item->time != want->time)
        return false;
    if (item->kind != TRACE_ALLOC)
        return true;
    bool same = item->alloc.length == want->alloc.length &&
                item->alloc.samples == want->alloc.samples &&
                item->alloc.source == want->alloc.source && item->alloc.depth == want->alloc.depth;
    for (uint32_t i = 0; same && i < item->alloc.depth; i++)
        same = item->alloc.stack[i]->code == expected->stack[i] &&
               is_as_defined(arena, item->alloc.stack[i]);
    return same;
}

// Returns how many items were read.
static uint32_t read_and_compare(Arena *arena, TraceReader *reader, const Script *script) {
    uint32_t count = 0;
    for (TraceItem item; trace_read(reader, &item); count++)
        if (count == script->count || !matches(arena, &item, &script->items[count]))
            ck_abort_msg("item %u differs", count);
    return count;
}

START_TEST(random_traces_read_back) {
    for (uint64_t seed = 1; seed <= 5; seed++) {
        Arena arena = {0};
        Script script = write_random_trace(&arena, seed, 20000);
        TraceReader *reader = start_reading(file.length);
        const TraceStatus *status = trace_reader_status(reader);
        ck_assert_uint_eq(read_and_compare(&arena, reader, &script), script.count);
        ck_assert(!status->error && !status->truncated && status->from_cria &&
                  !status->skipped_packets);
        ck_assert(status->info.rate == 1e-3 && status->info.pid == 77 &&
                  status->info.parent_pid == 76);
        ck_assert_str_eq(status->info.context, "why");
        ck_assert_str_eq(status->info.command, "a.out -x");
        trace_reader_close(reader);
        arena_free(&arena);
    }
}

START_TEST(a_cut_keeps_what_came_before) {
    Arena arena = {0};
    Script script = write_random_trace(&arena, 9, 2000);
    uint32_t before = 0;
    for (size_t length = 0; length < file.length; length += length < 90 ? 1 : 397) {
        TraceReader *reader = start_reading(length);
        uint32_t count = read_and_compare(&arena, reader, &script);
        const TraceStatus *status = trace_reader_status(reader);
        ck_assert(length <= 90 ? status->error != NULL : status->truncated && !status->error);
        ck_assert_uint_ge(count, before);
        before = count;
        trace_reader_close(reader);
    }
    ck_assert_uint_gt(before, script.count / 2);
    arena_free(&arena);
}

START_TEST(damage_is_survived_and_mostly_noticed) {
    enum { TRIES = 1500 };
    Arena arena = {0};
    uint64_t state = 3;
    int noticed = 0;
    write_random_trace(&arena, 4, 300);
    for (int i = 0; i < TRIES; i++) {
        size_t at = unit_random(&state) % file.length;
        char original = file.bytes[at];
        file.bytes[at] = (char)unit_random(&state);
        TraceReader *reader = start_reading(file.length);
        for (TraceItem item; trace_read(reader, &item);)
            continue;
        noticed += trace_reader_status(reader)->error != NULL;
        ck_assert_uint_le(trace_reader_status(reader)->error_offset, file.length);
        trace_reader_close(reader);
        file.bytes[at] = original;
    }
    ck_assert_int_gt(noticed, TRIES / 2);
    arena_free(&arena);
}

static uint64_t write_one_sample(void) {
    trace_write_location(&writer, 1, &(TraceFrame){"F", "f.ml", 1}, 1, NULL);
    return trace_write_alloc(&writer, START, 2, 1, TRACE_MINOR, (uint32_t[]){1}, 1);
}

START_TEST(what_is_said_of_a_sample_comes_before_its_collection) {
    enum { SAMPLES = 3000 };
    start_writing();
    for (int i = 0; i < SAMPLES; i++)
        write_one_sample();
    for (uint64_t id = 0; id < SAMPLES; id++) {
        trace_write_access(&writer, id,
                           &(TraceAccess){.reads = id << 30, .high = 256, .shared = id % 2});
        trace_write_collect(&writer, START + 5, id);
    }
    trace_writer_finish(&writer, START + 9);
    ck_assert_uint_lt(writer.carriers, SAMPLES / 100);
    TraceReader *reader = start_reading(file.length);
    uint64_t accesses = 0;
    uint64_t collections = 0;
    for (TraceItem item; trace_read(reader, &item);) {
        if (item.kind == TRACE_ACCESS)
            ck_assert(item.id == accesses++ && item.access.reads == item.id << 30 &&
                      item.access.low == 0 && item.access.high == 256 &&
                      item.access.shared == item.id % 2);
        if (item.kind == TRACE_COLLECT)
            ck_assert(item.id == collections++ && item.id < accesses);
    }
    ck_assert_uint_eq(collections, SAMPLES);
    trace_reader_close(reader);
}

START_TEST(facts_read_back_and_unknown_kinds_are_skipped) {
    start_writing();
    for (FactKind kind = FACT_MARKING; kind <= FACT_KINDS_END; kind++) {
        TraceFact fact = {kind};
        for (size_t i = 0; i < fact_field_count(kind); i++)
            fact.fields[i] = (uint64_t)kind << 4 * i;
        trace_write_fact(&writer, START + kind, &fact);
    }
    trace_write_step(&writer, &(TraceStep){.path = 1, .name = "a", .holder = 2});
    trace_write_step(&writer, &(TraceStep){.path = 2, .name = "b"});
    trace_writer_finish(&writer, START);
    TraceReader *reader = start_reading(file.length);
    TraceItem item;
    for (FactKind kind = FACT_MARKING; kind < FACT_KINDS_END; kind++) {
        ck_assert(trace_read(reader, &item) && item.kind == TRACE_FACT);
        ck_assert(item.fact.kind == kind && item.time == kind);
        size_t last = fact_field_count(kind) - 1;
        ck_assert_uint_eq(item.fact.fields[last], (uint64_t)kind << 4 * last);
    }
    ck_assert(trace_read(reader, &item) && item.kind == TRACE_STEP && item.step.holder == 2);
    ck_assert(trace_read(reader, &item) && item.step.holder == 0);
    trace_reader_close(reader);
}

START_TEST(long_names_and_stacks_are_cut_to_fit) {
    static char name[40000];
    static uint32_t stack[2 * TRACE_MAX_DEPTH];
    TraceFrame frames[200];
    for (size_t i = 0; i + 4 < sizeof name; i += 3)
        memcpy(name + i, "€", sizeof "€");
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        frames[i] = (TraceFrame){name + 3 * i, name, (uint32_t)i, 300, 5000};
    for (size_t i = 0; i < COUNT_OF(stack); i++)
        stack[i] = 1 + (i == COUNT_OF(stack) - 1);
    start_writing();
    write_one_sample();
    trace_write_location(&writer, 2, frames, COUNT_OF(frames), name);
    trace_write_alloc(&writer, START - 50, 1, 1, TRACE_MINOR, stack, COUNT_OF(stack));
    trace_writer_finish(&writer, START);
    TraceReader *reader = start_reading(file.length);
    TraceItem item;
    ck_assert(trace_read(reader, &item) && trace_read(reader, &item));
    ck_assert(item.time == 0 && item.alloc.depth == TRACE_MAX_DEPTH);
    const TraceLocation *innermost = item.alloc.stack[TRACE_MAX_DEPTH - 1];
    TraceFrame frame = innermost->frames[innermost->count - 1];
    ck_assert(frame.line == COUNT_OF(frames) - 1 && frame.start_char == 255 &&
              frame.end_char == 1023);
    ck_assert_uint_eq(strlen(frame.function), TRACE_MAX_NAME - TRACE_MAX_NAME % 3);
    ck_assert_uint_eq(strlen(innermost->type), strlen(frame.function));
    trace_reader_close(reader);
}

// Stored traces must open in every later release, and in memtrace's tools.
START_TEST(the_bytes_of_the_format_do_not_change) {
    static const char events[] =
        "\x40\x42\x0f\x02\x01\0\0\0\0\0\0\0\x01\x01\0\0\0\xc0\xff"
        "f.ml\0F\0"                                      // location 1
        "\x40\x42\x0f\xcc\0\x01\x07\0\x01\0\0\0\0\0\0\0" // a short allocation
        "\x40\x42\x0f\x02\x01\0\0\x40\0\0\0\0\x01\x03\0\0\0\x40\xf8\x01\x03\xac\x02\0" // held: 0,
                                                                                       // 300
        "\x41\x42\x0f\x08\0"                                            // its collection
        "\x41\x42\x0f\x02\x02\0\0\x40\0\0\0\0\x01\x06\0\0\0\0\xf8\x01"; // the end
    start_writing();
    size_t start = file.length + TRACE_HEADER_SIZE;
    trace_write_held(&writer, write_one_sample(), 300);
    trace_close_record(&writer);
    trace_write_collect(&writer, START + 1, 0);
    trace_writer_finish(&writer, START + 1);
    ck_assert_uint_eq(file.length - start, sizeof events);
    ck_assert_mem_eq(file.bytes + start, events, sizeof events);
}

Suite *unit_suite(void) {
    const TTest *tests[] = {random_traces_read_back,
                            a_cut_keeps_what_came_before,
                            damage_is_survived_and_mostly_noticed,
                            what_is_said_of_a_sample_comes_before_its_collection,
                            facts_read_back_and_unknown_kinds_are_skipped,
                            long_names_and_stacks_are_cut_to_fit,
                            the_bytes_of_the_format_do_not_change,
                            NULL};
    return unit_suite_of("trace", tests);
}
