#include "common/malloc/mappings.h"
#include "common/trace/tickets.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A mapping grows and shrinks by pieces of at most this size, or of one sample.
enum { PIECE_BYTES = 1 << 16, MOST_ARENA_CALLS = 16, PAGEMAP_BATCH = 512 };

typedef struct {
    uint64_t ticket, samples;
} Piece;

// What one call mapped. It lasts while a span refers to it.
typedef struct {
    MappingKind kind;
    uint32_t thread, references;
    size_t size, resident; // the latter is the sum over its spans
    double phase;          // from 0 to 1: rounds its samples without bias
    uint64_t samples;      // the sum over its pieces
    Piece *pieces;
    size_t piece_count, piece_capacity;
    size_t depth;
    uint32_t stack[];
} Mapping;

// Addresses that a mapping still has.
typedef struct Span {
    uintptr_t start, end;
    size_t resident;
    Mapping *mapping;
    struct {
        struct Span *next;
        uintptr_t start, end; // of the whole range
    } move;                   // in the middle of an mremap
    size_t measured;
    bool has_measure;   // which is yet to be committed, and no call has outdated
    bool is_discarding; // a measure could still see pages that have been counted as gone
} Span;

struct Mappings {
    TraceWriter *writer;
    double sample_bytes, phase;
    uint64_t time;
    uint64_t resident, ceiling; // the former is the sum over all spans
    uint32_t first_code;
    bool has_code[MAPPING_KINDS], has_measures;
    void *spans;  // a tree of disjoint ones
    Span *moving; // out of the tree, in the middle of an mremap
    uint32_t arena_calls[MOST_ARENA_CALLS];
    size_t arena_call_count;
};

static void *resize(void *memory, size_t bytes) {
    memory = realloc(memory, bytes); // NOLINT(bugprone-suspicious-realloc-usage): failure ends all
    if (!memory)
        out_of_memory();
    return memory;
}

Mappings *mappings_new(TraceWriter *writer, double rate, uint32_t first_code) {
    Mappings *mappings = resize(NULL, sizeof *mappings);
    *mappings =
        (Mappings){writer, sizeof(void *) / rate, .first_code = first_code, .ceiling = UINT64_MAX};
    return mappings;
}

static void free_span(void *node) {
    Span *span = node;
    if (--span->mapping->references == 0) {
        free(span->mapping->pieces);
        free(span->mapping);
    }
    free(span);
}

void mappings_free(Mappings *mappings) {
    tdestroy(mappings->spans, free_span);
    for (Span *next, *span = mappings->moving; span; span = next) {
        next = span->move.next;
        free_span(span);
    }
    free(mappings);
}

// Samples

static uint32_t call_of(const Mapping *mapping) {
    return mapping->depth > 1 ? mapping->stack[mapping->depth - 2] : 0;
}

static bool is_arena(const Mappings *mappings, const Mapping *mapping) {
    for (size_t i = 0; i < mappings->arena_call_count; i++)
        if (mappings->arena_calls[i] == call_of(mapping))
            return true;
    return false;
}

static void add_piece(Mappings *mappings, Mapping *mapping, uint64_t samples) {
    if (mapping->piece_count == mapping->piece_capacity) {
        mapping->piece_capacity = 2 * mapping->piece_capacity + 1;
        mapping->pieces = resize(mapping->pieces, mapping->piece_capacity * sizeof(Piece));
    }
    trace_write_thread(mappings->writer, mapping->thread);
    TraceOutside piece = {0, mapping->size / sizeof(void *), samples, mapping->stack,
                          mapping->depth};
    piece.id = trace_write_alloc(mappings->writer, mappings->time, piece.length, samples,
                                 TRACE_EXTERNAL, piece.stack, piece.depth);
    mapping->pieces[mapping->piece_count++] =
        (Piece){trace_ticket(mappings->writer, piece), samples};
    mapping->samples += samples;
}

static void set_resident(Mappings *mappings, Span *span, size_t resident) {
    Mapping *mapping = span->mapping;
    mapping->resident += resident - span->resident;
    mappings->resident += (uint64_t)resident - span->resident;
    span->resident = resident;
    uint64_t due = (uint64_t)((double)mapping->resident / mappings->sample_bytes + mapping->phase);
    if (is_arena(mappings, mapping))
        due = 0;
    while (mapping->samples > due) {
        Piece last = mapping->pieces[--mapping->piece_count];
        trace_write_release(mappings->writer, mappings->time, last.ticket);
        mapping->samples -= last.samples;
    }
    uint64_t most = (uint64_t)ceil(PIECE_BYTES / mappings->sample_bytes);
    while (mapping->samples < due)
        add_piece(mappings, mapping, MIN(due - mapping->samples, most));
}

// Spans

// Spans that overlap count as equal, so a search finds one that overlaps its key.
static int by_address(const void *left, const void *right) {
    const Span *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

static Span *find_span(Mappings *mappings, uintptr_t start, uintptr_t end) {
    Span *const *found =
        start < end ? tfind(&(Span){start, end}, &mappings->spans, by_address) : NULL;
    return found ? *found : NULL;
}

static Span *new_span(Span content) {
    Span *span = resize(NULL, sizeof *span);
    *span = content;
    span->mapping->references++;
    return span;
}

static void insert_span(Mappings *mappings, Span *span) {
    if (!tsearch(span, &mappings->spans, by_address))
        out_of_memory();
}

static size_t share(size_t bytes, size_t part, size_t whole) {
    return whole ? (size_t)((double)bytes * (double)part / (double)whole) : 0;
}

// Takes [start, end) out of a span that has it, as a span outside the tree with `resident` bytes.
static Span *cut_span(Mappings *mappings, Span *span, uintptr_t start, uintptr_t end,
                      size_t resident) {
    size_t rest = span->resident - resident, before = start - span->start, after = span->end - end;
    size_t rest_before = after ? share(rest, before, before + after) : rest;
    tdelete(span, &mappings->spans, by_address);
    if (before)
        insert_span(mappings, new_span((Span){span->start, start, rest_before, span->mapping}));
    if (after)
        insert_span(mappings, new_span((Span){end, span->end, rest - rest_before, span->mapping}));
    *span = (Span){start, end, resident, span->mapping};
    return span;
}

// The call's own measure is newer than the span's, so pages that came since count before they go.
static void give_up_part(Mappings *mappings, const MappingCall *call, Span *span, uintptr_t start,
                         uintptr_t end) {
    span->has_measure = false;
    span->is_discarding = call->verb == MAPPING_DISCARD;
    if (call->verb == MAPPING_DISCARDED)
        return;
    size_t size = span->end - span->start, length = end - start;
    bool is_measured = call->resident != MAPPING_UNMEASURED &&
                       (span->mapping->kind != MAPPING_FILE || mapping_call_closes_file(call));
    size_t going = is_measured ? share(call->resident, length, call->end - call->start)
                               : share(span->resident, length, size);
    size_t staying = MIN(span->resident - MIN(going, span->resident), size - length);
    uint64_t room = mappings->ceiling - MIN(mappings->resident, mappings->ceiling);
    if (going + staying > span->resident && going + staying - span->resident > room)
        going = span->resident + (size_t)room - staying;
    set_resident(mappings, span, going + staying);
    if (call->verb == MAPPING_DISCARD) {
        set_resident(mappings, span, staying);
        return;
    }
    span = cut_span(mappings, span, start, end, going);
    if (call->verb == MAPPING_MOVE_FROM) {
        span->move.next = mappings->moving;
        span->move.start = call->start;
        span->move.end = call->end;
        mappings->moving = span;
        return;
    }
    set_resident(mappings, span, 0);
    free_span(span);
}

// A search finds the span nearest the root, so this recurses no deeper than the tree is high.
static void give_up(Mappings *mappings, const MappingCall *call, uintptr_t start, uintptr_t end) {
    for (Span *span; (span = find_span(mappings, start, end));) {
        uintptr_t from = MAX(span->start, start), to = MIN(span->end, end);
        give_up_part(mappings, call, span, from, to);
        if (call->verb == MAPPING_DISCARD || call->verb == MAPPING_DISCARDED) {
            give_up(mappings, call, start, from);
            start = to;
        }
    }
}

// Calls

static uint32_t code_of_kind(Mappings *mappings, MappingKind kind) {
    static const char *const types[] = {TRACE_MAPPING_TYPE, TRACE_SHARED_MAPPING_TYPE,
                                        TRACE_FILE_MAPPING_TYPE};
    if (!mappings->has_code[kind])
        trace_write_location(mappings->writer, mappings->first_code + kind,
                             &(TraceFrame){"mmap", "<kernel>", .library = true}, 1, types[kind]);
    mappings->has_code[kind] = true;
    return mappings->first_code + kind;
}

void mappings_start_file(Mappings *mappings) {
    for (MappingKind kind = 0; kind < MAPPING_KINDS; kind++) {
        mappings->has_code[kind] = false;
        code_of_kind(mappings, kind);
    }
}

static void add_mapping(Mappings *mappings, const MappingCall *call, const MappingStack *stack) {
    const double golden_ratio = 0.6180339887498949; // its multiples spread most evenly
    mappings->phase = fmod(mappings->phase + golden_ratio, 1);
    Mapping *mapping = resize(NULL, sizeof *mapping + (stack->depth + 1) * sizeof(uint32_t));
    *mapping = (Mapping){call->kind, stack->thread, .size = call->end - call->start,
                         .phase = mappings->phase, .depth = stack->depth + 1};
    memcpy(mapping->stack, stack->codes, stack->depth * sizeof(uint32_t));
    mapping->stack[stack->depth] = code_of_kind(mappings, call->kind);
    insert_span(mappings, new_span((Span){call->start, call->end, 0, mapping}));
}

// What a move adds goes to the mapping that was last in the range.
static void settle_span(Mappings *mappings, const MappingCall *call, Span *span) {
    if (call->keeps_source && !find_span(mappings, span->start, span->end))
        insert_span(mappings, new_span((Span){span->start, span->end, 0, span->mapping}));
    uintptr_t shift = call->start - call->source;
    span->start += shift;
    span->end = span->end == span->move.end ? call->end : MIN(span->end + shift, call->end);
    if (span->start >= span->end || find_span(mappings, span->start, span->end)) {
        set_resident(mappings, span, 0);
        free_span(span);
        return;
    }
    span->mapping->size = MAX(span->mapping->size, span->end - span->start);
    insert_span(mappings, span);
    set_resident(mappings, span, MIN(span->resident, span->end - span->start));
}

// The kernel may have merged several mappings, which then move as one.
static void finish_move(Mappings *mappings, const MappingCall *call) {
    for (Span **link = &mappings->moving, *span; (span = *link);) {
        if (span->move.start != call->source) {
            link = &span->move.next;
            continue;
        }
        *link = span->move.next;
        settle_span(mappings, call, span);
    }
}

void mappings_apply(Mappings *mappings, uint64_t time, const MappingCall *call,
                    const MappingStack *stack) {
    mappings->time = time;
    give_up(mappings, call, call->start, call->end); // a new mapping replaces what was there
    if (call->verb == MAPPING_MAP)
        add_mapping(mappings, call, stack);
    if (call->verb == MAPPING_MOVE_TO)
        finish_move(mappings, call);
}

void mappings_set_ceiling(Mappings *mappings, uint64_t bytes) {
    mappings->ceiling = bytes;
}

void mappings_note_block(Mappings *mappings, uint64_t time, uintptr_t address) {
    Span *span = find_span(mappings, address, address + 1);
    if (!span || is_arena(mappings, span->mapping) ||
        mappings->arena_call_count == MOST_ARENA_CALLS)
        return;
    mappings->arena_calls[mappings->arena_call_count++] = call_of(span->mapping);
    mappings->time = time;
    set_resident(mappings, span, span->resident);
}

// Measuring

typedef struct {
    Mappings *mappings;
    MappingVisitor *visit; // one of these two
    MappingMeasure *measure;
    void *context;
} Tour;

static void visit_span(const void *node, VISIT visit, void *context) {
    const Tour *tour = context;
    Span *span = *(Span *const *)node;
    if (visit != postorder && visit != leaf)
        return;
    const Mapping *mapping = span->mapping;
    MappingView view = {span->start,
                        span->end,
                        span->resident,
                        mapping->kind,
                        is_arena(tour->mappings, mapping),
                        {mapping->thread, mapping->stack, mapping->depth - 1}};
    if (tour->visit) {
        tour->visit(tour->context, &view);
        return;
    }
    span->measured = view.is_arena ? 0 : tour->measure(tour->context, &view);
    span->has_measure = span->measured != MAPPING_UNMEASURED && !span->is_discarding;
}

void mappings_each(Mappings *mappings, MappingVisitor *visit, void *context) {
    twalk_r(mappings->spans, visit_span, &(Tour){mappings, .visit = visit, .context = context});
}

void mappings_measure(Mappings *mappings, MappingMeasure *measure, void *context) {
    twalk_r(mappings->spans, visit_span, &(Tour){mappings, .measure = measure, .context = context});
    mappings->has_measures = true;
}

static void commit_span(const void *node, VISIT visit, void *mappings) {
    (void)visit;
    Span *span = *(Span *const *)node;
    if (span->has_measure)
        set_resident(mappings, span, span->measured);
    span->has_measure = false;
}

void mappings_commit(Mappings *mappings, uint64_t time) {
    mappings->time = time;
    if (mappings->has_measures)
        twalk_r(mappings->spans, commit_span, mappings);
    mappings->has_measures = false;
}

size_t mappings_bytes_with(int pagemap, uintptr_t start, uintptr_t end, uint64_t bits) {
    size_t page = (size_t)getpagesize(), count = 0;
    while (start < end) {
        uint64_t entries[PAGEMAP_BATCH];
        size_t pages = MIN((end - start) / page, COUNT_OF(entries));
        if (pread64(pagemap, entries, pages * sizeof *entries,
                    (off64_t)(start / page * sizeof *entries)) !=
            (ssize_t)(pages * sizeof *entries))
            return MAPPING_UNMEASURED;
        for (size_t i = 0; i < pages; i++)
            count += entries[i] & PAGEMAP_PRESENT && entries[i] & bits;
        start += pages * page;
    }
    return count * page;
}
