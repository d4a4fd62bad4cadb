// The heap is read once, in order, into a graph that has only its pointers: a search through the
// process itself would read the same pages many times, and a copy would double its memory.
#include "profiler/monitor/reach.h"

#include <gnu/lib-names.h>
#include <string.h>

enum { WORD = sizeof(uintptr_t), RED_ZONE = 128 };

typedef struct {
    Arena *arena;
    const Snapshot *snapshot;
    uintptr_t lowest, span; // of all chunks
    uint32_t *first_edge;   // by chunk, and one more
    VEC(uint32_t) edges, waiting;
    const Root **roots;
    uintptr_t *live_starts; // by region: where a stack's live part starts, or 0 if unknown
} Graph;

// The last word of a block is also the header of the next chunk, by which the allocator knows that.
typedef enum {
    TAILS_ALL,
    TAILS_BEFORE_BLOCKS, // a stack may still have the address of the free top of a heap
    TAILS_NONE,          // the allocator's own lists
} Tails;

static inline uint32_t target_of(const Graph *graph, uintptr_t word, Tails tails) {
    const Chunks *chunks = graph->snapshot->chunks;
    if (word - graph->lowest >= graph->span)
        return NO_CHUNK;
    uint32_t chunk = chunks_index_of(chunks, word);
    if (chunk != NO_CHUNK || tails == TAILS_NONE ||
        (tails == TAILS_BEFORE_BLOCKS && chunks_index_of(chunks, word + 2 * WORD) == NO_CHUNK))
        return chunk;
    return chunks_index_of(chunks, word - WORD);
}

static void read_edges(Graph *graph) {
    const Chunks *chunks = graph->snapshot->chunks;
    graph->first_edge = ARENA_ARRAY(graph->arena, uint32_t, chunks->chunks.count + 1);
    for (uint32_t i = 0; i < chunks->chunks.count; i++) {
        uintptr_t at = chunks->chunks.items[i].start, end = chunks->chunks.items[i].end + WORD;
        uint32_t last = i;
        if (chunks_is_cache(chunks, graph->snapshot->memory, i))
            end = at;
        for (uintptr_t word; (word = memory_next_word(graph->snapshot->memory, &at, end));
             at += WORD) {
            uint32_t target = target_of(graph, word, TAILS_ALL);
            if (target != NO_CHUNK && target != last)
                VEC_PUSH(graph->arena, &graph->edges, last = target);
        }
        graph->first_edge[i + 1] = graph->edges.count;
    }
}

static Tails tails_from(const Root *root) {
    if (root->module)
        return strcmp(basename(root->module->name), LIBC_SO) == 0 ? TAILS_NONE : TAILS_ALL;
    return TAILS_BEFORE_BLOCKS;
}

static void mark_from(Graph *graph, uintptr_t word, Root found, Tails tails) {
    uint32_t first = target_of(graph, word, tails);
    if (first == NO_CHUNK || graph->roots[first])
        return;
    const Root *root = graph->roots[first] = arena_copy(graph->arena, &found, sizeof found);
    VEC_PUSH(graph->arena, &graph->waiting, first);
    while (graph->waiting.count) {
        uint32_t chunk = VEC_POP(&graph->waiting);
        for (uint32_t edge = graph->first_edge[chunk]; edge < graph->first_edge[chunk + 1];
             edge++) {
            uint32_t target = graph->edges.items[edge];
            if (!graph->roots[target]) {
                graph->roots[target] = root;
                VEC_PUSH(graph->arena, &graph->waiting, target);
            }
        }
    }
}

// A region may have heaps in it, which are no roots.
static void mark_from_range(Graph *graph, Root root, uintptr_t end) {
    Tails tails = tails_from(&root);
    while (root.address < end) {
        const Heap *heap = chunks_heap_from(graph->snapshot->chunks, root.address);
        uintptr_t stop = heap ? MIN(heap->start, end) : end;
        for (uintptr_t word;
             (word = memory_next_word(graph->snapshot->memory, &root.address, stop));
             root.address += WORD)
            mark_from(graph, word, root, tails);
        root.address = heap ? heap->end : end;
    }
}

// Roots

static void lower_live_start(Graph *graph, const Region *stack, uintptr_t address) {
    uintptr_t *start = &graph->live_starts[stack - graph->snapshot->regions->items];
    *start = *start ? MIN(*start, address) : address;
}

// A thread that is on a coroutine's stack, or was not stopped, may have live frames on any other.
static bool is_on_own_stack(const Graph *graph, const Thread *thread) {
    const Regions *regions = graph->snapshot->regions;
    const Region *stack = regions_find(regions, thread->stack_pointer);
    return stack &&
           (graph->live_starts[stack - regions->items] || strcmp(stack->name, "[stack]") == 0);
}

// Under a stack pointer is only what calls that have returned left behind, and so is the whole
// stack of a thread that has ended.
static void find_live_starts(Graph *graph) {
    const Snapshot *snapshot = graph->snapshot;
    const Regions *regions = snapshot->regions;
    graph->live_starts = ARENA_ARRAY(graph->arena, uintptr_t, regions->count);
    MAP_EACH (entry, snapshot->known_threads) {
        const Region *stack = regions_stack_of(regions, (uintptr_t)entry->key);
        if (stack)
            lower_live_start(graph, stack, (uintptr_t)entry->key);
    }
    bool knows_all = true;
    VEC_EACH (thread, snapshot->threads)
        knows_all &= is_on_own_stack(graph, thread);
    if (!knows_all)
        memset(graph->live_starts, 0, regions->count * sizeof *graph->live_starts);
    VEC_EACH (thread, snapshot->threads) {
        const Region *stack = regions_find(regions, thread->stack_pointer);
        if (stack)
            lower_live_start(graph, stack,
                             thread->stack_pointer - (thread->is_stopped ? RED_ZONE : 0));
    }
}

// A device may mind being read, and a shared file keeps no addresses.
static bool may_hold_pointers(const Snapshot *snapshot, const Region *region) {
    static const char *const in_memory[] = {"/dev/zero", "/dev/shm/", "/memfd:", "/SYSV"};
    if (!region->is_shared)
        return region->anonymous + region->swapped > 0;
    for (size_t i = 0; i < COUNT_OF(in_memory); i++)
        if (strncmp(region->name, in_memory[i], strlen(in_memory[i])) == 0)
            return strcmp(region->name, snapshot->board) != 0;
    return false;
}

static Root root_of(const Graph *graph, const Region *region) {
    const Snapshot *snapshot = graph->snapshot;
    if (region->start >= snapshot->own_start && region->start < snapshot->own_end)
        return (Root){ROOT_OTHER, NULL, (snapshot->own_end + WORD - 1) & -(uintptr_t)WORD};
    const Region *module = region_data_owner(snapshot->regions, region);
    if (module)
        return (Root){strcmp(module->name, snapshot->executable) == 0 ? ROOT_PROGRAM : ROOT_LIBRARY,
                      module, region->start};
    uintptr_t live_start = graph->live_starts[region - snapshot->regions->items];
    if (region_is_stack(snapshot->regions, region))
        return (Root){ROOT_STACK, NULL, MAX(live_start & -(uintptr_t)WORD, region->start)};
    return (Root){ROOT_OTHER, NULL, region->start};
}

const Root **reach_roots(Arena *arena, const Snapshot *snapshot) {
    const Chunks *chunks = snapshot->chunks;
    ASSERT(chunks->chunks.count > 0);
    Graph graph = {arena, snapshot, .lowest = chunks->chunks.items[0].start,
                   .roots = ARENA_ARRAY(arena, const Root *, chunks->chunks.count)};
    graph.span = VEC_LAST(&chunks->chunks).end + WORD - graph.lowest;
    find_live_starts(&graph);
    read_edges(&graph);
    for (RootKind kind = 0; kind < ROOT_KINDS; kind++) {
        VEC_EACH (region, snapshot->regions) {
            Root root = root_of(&graph, region);
            if (root.kind == kind && may_hold_pointers(snapshot, region))
                mark_from_range(&graph, root, region->end);
        }
        VEC_EACH (thread, snapshot->threads)
            for (size_t i = 0; i < MOST_REGISTERS && kind == ROOT_STACK; i++)
                mark_from(&graph, thread->registers[i], (Root){ROOT_STACK}, TAILS_BEFORE_BLOCKS);
    }
    return graph.roots;
}
