// The walk is breadth-first, so paths are short, and takes the roots that explain most first:
// top-level values, then stacks, then the rest.
#include "runtime/memprof/retainers/reach.h"
#include "common/abi/values.h"
#include "runtime/core/program.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/visited.h"
#include <string.h>

enum {
    // With more edges than this waiting, the youngest are taken first. That keeps the queue small
    // and in the cache, however wide the heap.
    BROAD_EDGES = 1 << 12,
    PIECE_FIELDS = 256, // of a large block, queued at a time
    PREFETCH_DISTANCE = 16,
    MAX_TUPLE_FIELDS = 8, // a longer block with no shape is taken for an array
    MAX_EPHEMERON_ROUNDS = 16,
};

// Borrowed for the length of the walk, to tell a sampled block with no lookup.
#define SAMPLED_BIT ((header_t)1 << HEADER_COLOUR_SHIFT)

typedef struct {
    value block;
    Path parent;
    Step step;
} Edge;

// The fields of a large block that are still to be queued.
typedef struct {
    value block;
    mlsize_t next;
    Path path;
} Remainder;

static struct {
    Edge *ring;
    size_t head, tail, capacity;
} edges;

static TABLE(Remainder) remainders;
static WordMap found;    // the path of each sampled block reached
static WordMap closures; // by its code, a closure's first captured name
static size_t sampled_left;
static Step root_step;
static TABLE(value) locals; // for each frame of a stack, its site as an integer and then its blocks

static Edge *edge_at(size_t position) {
    return &edges.ring[position & (edges.capacity - 1)];
}

static void widen_ring(void) {
    size_t count = edges.tail - edges.head,
           capacity = MAX(2 * edges.capacity, 2 * (size_t)BROAD_EDGES);
    Edge *ring = table_zeroed(capacity, sizeof(Edge));
    for (size_t i = 0; i < count; i++)
        ring[i] = *edge_at(edges.head + i);
    free(edges.ring);
    edges = (__typeof__(edges)){ring, 0, count, capacity};
}

static inline uint32_t shape_of(header_t header) {
    return (uint32_t)(header >> HEADER_SHAPE_SHIFT) &
           ((1U << HEADER_SHAPE_BITS(sizeof(value))) - 1);
}

// The step to a block's field i is `first + i * stride`.
typedef struct {
    Step first;
    uint32_t stride;
} FieldSteps;

static inline FieldSteps steps_of(value block, header_t header) {
    uint32_t shape = shape_of(header);
    mlsize_t size = Wosize_hd(header);
    if (shape != 0 &&
        size <= MIN(cria_process.program->shapes[shape].field_count, 1U << STEP_FIELD_BITS))
        return (FieldSteps){make_step(STEP_SHAPE, shape << STEP_FIELD_BITS), 1};
    const WordEntry *names =
        Tag_hd(header) == Closure_tag ? word_map_find(&closures, (uintptr_t)Field(block, 0)) : NULL;
    if (names)
        return (FieldSteps){
            make_step(STEP_CAPTURE, (uint32_t)names->content) - CLOSURE_FIRST_CAPTURE, 1};
    if (size <= MAX_TUPLE_FIELDS)
        return (FieldSteps){make_step(STEP_POSITION, 0), 1};
    return (FieldSteps){make_step(STEP_ELEMENT, 0), 0};
}

static inline __attribute__((always_inline)) void queue_fields(value block, header_t header,
                                                               mlsize_t first, Path path) {
    FieldSteps steps = steps_of(block, header);
    mlsize_t end = Wosize_hd(header);
    if (UNLIKELY(end - first > PIECE_FIELDS)) {
        end = first + PIECE_FIELDS;
        TABLE_PUSH(remainders, (Remainder){block, end, path});
    }
    if (UNLIKELY(edges.tail - edges.head + PIECE_FIELDS > edges.capacity))
        widen_ring();
    // An integer is written too and then overwritten, which costs less than a branch on each field.
    Edge *ring = edges.ring;
    size_t tail = edges.tail, mask = edges.capacity - 1;
    for (mlsize_t i = first; i < end; i++) {
        value field = Field(block, i);
        ring[tail & mask] = (Edge){field, path, steps.first + (Step)i * steps.stride};
        tail += Is_block(field);
    }
    edges.tail = tail;
}

static inline __attribute__((always_inline)) void follow(Edge edge) {
    header_t header = Hd_val(edge.block);
    if (!visited_add(edge.block, header))
        return;
    bool has_values = Tag_hd(header) < No_scan_tag;
    if (!has_values && !(header & SAMPLED_BIT))
        return;
    // From one node of a list or tree to the next is no step at all.
    bool same_shape = edge.step >> STEP_FIELD_BITS == shape_of(header);
    Path path = same_shape ? edge.parent : path_extend(edge.parent, edge.step);
    if (UNLIKELY(header & SAMPLED_BIT)) {
        word_map_set(&found, (uintptr_t)edge.block, path);
        sampled_left--;
    }
    if (has_values)
        queue_fields(edge.block, header, header_first_value(header), path);
}

// Takes the youngest few together, so that their cache misses overlap.
static void follow_youngest(void) {
    Edge batch[4 * PREFETCH_DISTANCE];
    for (size_t i = 0; i < COUNT_OF(batch); i++) {
        batch[i] = *edge_at(--edges.tail);
        __builtin_prefetch(Hp_val(batch[i].block));
    }
    for (size_t i = 0; i < COUNT_OF(batch); i++)
        follow(batch[i]);
}

static void follow_all(void) {
    while (sampled_left > 0) {
        size_t waiting = edges.tail - edges.head;
        if (waiting > BROAD_EDGES) {
            follow_youngest();
        } else if (waiting <= PREFETCH_DISTANCE && remainders.count > 0) {
            Remainder rest = remainders.items[--remainders.count];
            queue_fields(rest.block, Hd_val(rest.block), rest.next, rest.path);
        } else if (waiting > 0) {
            if (waiting > PREFETCH_DISTANCE)
                __builtin_prefetch(Hp_val(edge_at(edges.head + PREFETCH_DISTANCE)->block));
            follow(*edge_at(edges.head++));
        } else {
            return;
        }
    }
}

// A root's own block is visited at once, so that it is named after the root, not after a neighbour.
static void follow_root(value *root) {
    if (Is_block(*root))
        follow((Edge){*root, 0, root_step});
}

// Gives 0 for a frame that is all the library's.
static void note_frame(uint32_t site) {
    while (site != 0 && (program_site(site)->flags & SITE_IN_LIBRARY))
        site = program_site(site)->caller;
    TABLE_PUSH(locals, Val_long(site));
}

static void note_local(value *root) {
    if (Is_block(*root))
        TABLE_PUSH(locals, *root);
}

// The oldest frame that holds a block is the one that keeps it longest, so frames go oldest first.
// What a library function holds is put down to the user's function that called it.
static void follow_stack(Thread *thread) {
    cria_engine->scan_stack(thread, ROOTS_ALL, note_local, note_frame);
    root_step = make_step(STEP_STACK, 0);
    while (locals.count > 0) {
        size_t frame = locals.count - 1;
        while (Is_block(locals.items[frame]))
            frame--;
        if (locals.items[frame] != Val_long(0))
            root_step = make_step(STEP_STACK, (uint32_t)Long_val(locals.items[frame]));
        for (size_t i = frame + 1; i < locals.count; i++)
            follow_root(&locals.items[i]);
        follow_all();
        locals.count = frame;
    }
    TABLE_FREE(locals);
}

static void follow_ephemerons(void) {
    root_step = make_step(STEP_RUNTIME, RUNTIME_ROOT_EPHEMERON);
    for (int round = 0; round < MAX_EPHEMERON_ROUNDS && sampled_left > 0; round++) {
        size_t head = edges.head, left = sampled_left;
        ephemerons_scan_data(visited_has, follow_root);
        follow_all();
        if (edges.head == head && sampled_left == left)
            break;
    }
}

static void flag_block(Sample *sample) {
    sampled_left += !(Hd_val(sample->block) & SAMPLED_BIT);
    Hd_val(sample->block) |= SAMPLED_BIT;
}

static void unflag_block(Sample *sample) {
    Hd_val(sample->block) &= ~SAMPLED_BIT;
}

static void index_closures(const Program *program) {
    if (closures.count < program->closure_shape_count)
        for (size_t i = 0; i < program->closure_shape_count; i++)
            word_map_set(&closures, (uintptr_t)program->closure_shapes[i].code,
                         program->closure_shapes[i].first_field);
}

bool reach_walk(void) {
    const Program *program = cria_process.program;
    if (!visited_begin())
        return false;
    index_closures(program);
    sampled_left = 0;
    sampling_each(NULL, flag_block);

    for (size_t i = 0; i < program->global_count; i++) {
        root_step = make_step(STEP_GLOBAL, (uint32_t)i);
        follow_root(program_global(i));
    }
    follow_all();
    thread_park();
    for (Thread *thread = thread_list; thread; thread = thread->next)
        follow_stack(thread);
    root_step = make_step(STEP_RUNTIME, RUNTIME_ROOT_C);
    roots_scan_runtime(ROOTS_ALL, follow_root);
    follow_all();
    follow_ephemerons();

    sampling_each(NULL, unflag_block);
    visited_end();
    free(edges.ring);
    memset(&edges, 0, sizeof edges);
    TABLE_FREE(remainders);
    return true;
}

Path reach_path_of(const Sample *sample) {
    const WordEntry *entry = word_map_find(&found, (uintptr_t)sample->block);
    return entry ? (Path)entry->content : 0;
}

void reach_end(void) {
    word_map_free(&found);
}
