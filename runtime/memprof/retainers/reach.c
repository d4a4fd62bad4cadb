// The walk is breadth-first, so paths are short, and takes the roots that explain most first:
// top-level values, then stacks, then the rest.
//
// When a block is met again and its route changes, so may the routes of all that it reaches. That
// is put off until every block has been met once, so that a block is revisited only a few times,
// however many roots share it.
#include "runtime/memprof/retainers/reach.h"
#include "runtime/core/program.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/roots.h"
#include "runtime/memprof/host/scratch.h"
#include "runtime/memprof/retainers/ephemeral.h"
#include "runtime/memprof/retainers/locals.h"
#include "runtime/memprof/retainers/nearness.h"
#include <string.h>

enum {
    // With more edges than this waiting, the youngest are taken first. That keeps the queue small
    // and in the cache, however wide the heap.
    BROAD_EDGES = 1 << 12,
    PIECE_FIELDS = 256,     // of a large block, queued at a time
    BATCH_EDGES = 32,       // taken from the queue at a time
    LEAST_SORTED = 1 << 16, // elements of an array
    SORTED_SHARE = 16,      // they take at most one part in so many of the heap's size
};

typedef struct {
    value block;
    uint64_t way; // the route that it comes from, above its step; one word is quicker to move
} Edge;

typedef struct {
    size_t count;
    Edge edges[BATCH_EDGES];
    Cell *cells[BATCH_EDGES];
} Batch;

// The fields of a large block that are still to be queued.
typedef struct {
    const value *next, *end;
    FieldSteps steps; // from `next` on
    RouteId route;
} Remainder;

static struct {
    Edge *ring;
    size_t head, tail, capacity;
    TABLE(Remainder) remainders;
    value *sorted; // room for the elements of a large array
    size_t sorted_room;
    size_t sorted_level; // how many remainders there are, with the one that has that room; or 0
    Step root_step;
    RouteId continuation; // of the one whose frames are being queued
    bool is_revisiting, has_stale;
} walk;

static inline Edge make_edge(value block, RouteId from, Step step) {
    return (Edge){block, (uint64_t)from << 32 | step};
}

static Edge *edge_at(size_t position) {
    return &walk.ring[position & (walk.capacity - 1)];
}

static void widen_ring(void) {
    size_t count = walk.tail - walk.head;
    size_t capacity = MAX(2 * walk.capacity, 2 * (size_t)BROAD_EDGES);
    Edge *ring = scratch_take(capacity, sizeof(Edge));
    for (size_t i = 0; i < count; i++)
        ring[i] = *edge_at(walk.head + i);
    walk.ring = ring;
    walk.head = 0;
    walk.tail = count;
    walk.capacity = capacity;
}

// Leaves room for the fields of a batch of plain blocks too.
static inline void reserve_edges(size_t more) {
    size_t wanted = walk.tail - walk.head + more + (size_t)BATCH_EDGES * MAX_PLAIN_FIELDS;
    if (UNLIKELY(wanted > walk.capacity))
        widen_ring();
}

// An integer is written too and then overwritten, which costs less than a branch on each field.
static inline __attribute__((always_inline)) void queue_in_room(Remainder fields) {
    Edge *ring = walk.ring;
    size_t tail = walk.tail, mask = walk.capacity - 1;
    Edge edge = make_edge(0, fields.route, fields.steps.first);
    for (; fields.next < fields.end; edge.way += fields.steps.stride) {
        edge.block = *fields.next++;
        ring[tail & mask] = edge;
        tail += Is_block(edge.block);
    }
    walk.tail = tail;
}

static void queue_fields(Remainder fields) {
    if (UNLIKELY(fields.end - fields.next > PIECE_FIELDS)) {
        Remainder rest = fields;
        fields.end = rest.next += PIECE_FIELDS;
        rest.steps.first += PIECE_FIELDS * rest.steps.stride;
        SCRATCH_PUSH(walk.remainders, rest);
    }
    reserve_edges(PIECE_FIELDS);
    queue_in_room(fields);
}

// Blocks that were made together lie together, and so do those that they point to. So a large hash
// table is walked several times faster in order of address than in that of its buckets.
static __attribute__((noinline)) Remainder sort_elements(Remainder all) {
    if (!walk.sorted)
        walk.sorted = scratch_take(walk.sorted_room, sizeof(value));
    size_t count = MIN((size_t)(all.end - all.next), walk.sorted_room);
    Remainder later = all;
    later.next += count;
    SCRATCH_PUSH(walk.remainders, later);
    walk.sorted_level = walk.remainders.count + 1;
    count = nearness_sort(all.next, count, walk.sorted);
    return (Remainder){walk.sorted, walk.sorted + count, all.steps, all.route};
}

static void queue_remainder(void) {
    if (walk.remainders.count < walk.sorted_level)
        walk.sorted_level = 0;
    Remainder rest = walk.remainders.items[--walk.remainders.count];
    if (rest.end - rest.next >= LEAST_SORTED && rest.steps.stride == 0 && walk.sorted_level == 0)
        rest = sort_elements(rest);
    queue_fields(rest);
}

static void queue_suspended_local(value *local) {
    reserve_edges(1);
    if (Is_block(*local))
        *edge_at(walk.tail++) =
            make_edge(*local, walk.continuation, make_step(STEP_FIXED, FIXED_SUSPENDED_LOCAL));
}

static __attribute__((noinline)) void scan(value block, header_t header, RouteId route) {
    if (Tag_hd(header) >= No_scan_tag)
        return;
    FieldSteps steps = steps_of(block, header);
    mlsize_t first = block_first_value(block, header);
    steps.first += (Step)first * steps.stride;
    queue_fields(
        (Remainder){Op_val(block) + first, Op_val(block) + Wosize_hd(header), steps, route});
    if (UNLIKELY(Tag_hd(header) == Cont_tag)) {
        walk.continuation = route;
        cria_engine->scan_continuation(block, queue_suspended_local, NULL);
    }
}

static inline void assign(Cell *cell, value block, header_t header, RouteId route) {
    Route *all = routes.all.items;
    all[route].blocks++;
    all[route].words += Whsize_hd(header);
    *cell = route << CELL_FLAG_BITS | cell_parity(block);
}

static inline __attribute__((always_inline)) void reroute(Cell *cell, value block, header_t header,
                                                          RouteId route) {
    Cell before = *cell;
    assign(cell, block, header, route);
    if (UNLIKELY(before == CELL_AWAITED)) {
        ephemeral_wake(block);
    } else if (before != 0) {
        Route *old = &routes.all.items[cell_route_id(before)];
        old->blocks--;
        old->words -= Whsize_hd(header);
        if (!walk.is_revisiting) {
            *cell |= CELL_IS_STALE;
            walk.has_stale = true;
            return;
        }
    }
    if (LIKELY(header_is_plain(header)))
        queue_in_room((Remainder){Op_val(block), Op_val(block) + Wosize_hd(header),
                                  steps_of_plain(header), route});
    else if (Tag_hd(header) < No_scan_tag)
        scan(block, header, route);
}

// The cell is that of the edge's pointer. The queue must have room for a plain block.
static inline __attribute__((always_inline)) void follow(Edge edge, Cell *cell) {
    header_t header = Hd_val(edge.block);
    if (UNLIKELY(Tag_hd(header) == Infix_tag)) {
        edge.block = block_containing(edge.block);
        header = Hd_val(edge.block);
        cell = shadow_cell(edge.block);
    }
    if (header_is_static(header))
        return;
    Step step =
        (Step)edge.way >> STEP_FIELD_BITS == header_shape(header) ? STEP_NONE : (Step)edge.way;
    RouteId old = cell_route_id(*cell), route = route_arrive(old, (RouteId)(edge.way >> 32), step);
    if (route != old)
        reroute(cell, edge.block, header, route);
}

static void follow_at_once(Edge edge) {
    reserve_edges(0);
    follow(edge, shadow_cell(edge.block));
}

// Takes edges from the queue, and has their blocks start on their way to the cache.
static inline __attribute__((always_inline)) void fetch_batch(Batch *batch) {
    while (walk.tail == walk.head && walk.remainders.count > 0)
        queue_remainder();
    size_t waiting = walk.tail - walk.head, count = MIN(waiting, (size_t)BATCH_EDGES);
    size_t first = waiting > BROAD_EDGES ? walk.tail -= count : (walk.head += count) - count;
    const Edge *ring = walk.ring;
    batch->count = count;
    if (count == waiting) // A narrow heap needs only the start of the ring.
        walk.head = walk.tail = 0;
    for (size_t i = 0, mask = walk.capacity - 1; i < count; i++) {
        Edge edge = batch->edges[i] = ring[(first + i) & mask];
        __builtin_prefetch(Hp_val(edge.block));
        __builtin_prefetch(Op_val(edge.block) + 2);
        __builtin_prefetch(batch->cells[i] = shadow_cell(edge.block), 1);
    }
}

// One batch is fetched while the one before is followed, so that cache misses overlap.
static void follow_all(void) {
    Batch batches[2], *due = &batches[0], *next = &batches[1];
    due->count = 0;
    for (;;) {
        fetch_batch(next);
        if (due->count + next->count == 0)
            return;
        reserve_edges(0);
        for (size_t i = 0; i < due->count; i++)
            follow(due->edges[i], due->cells[i]);
        Batch *done = due;
        due = next;
        next = done;
    }
}

// A root's own block is visited at once, so that it is named after the root, not after a neighbour.
static void follow_root(value *root) {
    if (Is_block(*root))
        follow_at_once(make_edge(*root, 0, walk.root_step));
}

static void follow_local(value block, Step root) {
    follow_at_once(make_edge(block, 0, root));
}

static bool follow_route(value block, RouteId route) {
    Cell before = *shadow_cell(block);
    follow_at_once(make_edge(block, route, STEP_NONE));
    follow_all();
    return *shadow_cell(block) != before;
}

// Stale blocks are taken many at a time, so that their cache misses overlap.
static void revisit(value block, Cell *cell) {
    *cell &= ~(Cell)CELL_IS_STALE;
    scan(block, Hd_val(block), cell_route_id(*cell));
    if (walk.tail - walk.head > BROAD_EDGES / 2)
        follow_all();
}

uint64_t reach_scratch_bytes(void) {
    uint64_t bytes = Bsize_wsize((uint64_t)heap_words() + minor_total_size());
    return bytes / CELL_SPAN * sizeof(Cell) + bytes / SORTED_SHARE;
}

// A program that loads plugins keeps all its modules. They must not seem to share each top-level
// value with the name that it has already.
static bool is_structure(size_t global) {
    return strcmp(program_text(cria_process.program->global_types[global]), STRUCTURE_TYPE) == 0;
}

static void count_structures(void) {
    for (size_t i = 0; i < cria_process.program->global_count; i++) {
        value block = *program_global(i);
        if (is_structure(i) && Is_block(block) && !header_is_static(Hd_val(block)) &&
            *shadow_cell(block) == 0)
            assign(shadow_cell(block), block, Hd_val(block),
                   route_extend(0, make_step(STEP_GLOBAL, (uint32_t)i)));
    }
}

void reach_walk(void) {
    memset(&walk, 0, sizeof walk);
    walk.sorted_room = MAX(heap_words() / SORTED_SHARE, (size_t)LEAST_SORTED);
    shadow_begin();
    steps_begin();
    routes_begin(heap_words());

    for (size_t i = 0; i < cria_process.program->global_count; i++) {
        walk.root_step = make_step(STEP_GLOBAL, (uint32_t)i);
        if (!is_structure(i))
            follow_root(program_global(i));
    }
    follow_all();
    locals_each(follow_local, follow_all);
    walk.root_step = make_step(STEP_FIXED, FIXED_RUNTIME_ROOT);
    roots_scan_runtime(follow_root);
    follow_all();
    ephemeral_reach(follow_route);

    walk.is_revisiting = true;
    if (walk.has_stale)
        shadow_each(CELL_IS_STALE, revisit);
    follow_all();
    ephemeral_revisit(follow_route);
    count_structures();
    routes_add_up();
}
