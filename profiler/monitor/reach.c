// The heap is read once, in order, into a graph that has only its pointers: a search through the
// process itself would read the same pages many times, and a copy would double its memory.
#include "profiler/monitor/reach.h"

#include <string.h>

enum { WORD = sizeof(uintptr_t), RED_ZONE = 128 };

typedef struct {
    Arena *arena;
    const Snapshot *snapshot;
    uintptr_t lowest, span; // of all chunks
    uint32_t *first_edge;   // by chunk, and one more
    VEC(uint32_t) edges, waiting;
    const Root **roots;
    bool knows_all_stacks;
} Graph;

static inline uint32_t target_of(const Graph *graph, uintptr_t word) {
    return word - graph->lowest < graph->span ? chunks_index_of(graph->snapshot->chunks, word)
                                              : NO_CHUNK;
}

static void read_edges(Graph *graph) {
    const Chunks *chunks = graph->snapshot->chunks;
    graph->first_edge = ARENA_ARRAY(graph->arena, uint32_t, chunks->chunks.count + 1);
    for (uint32_t i = 0; i < chunks->chunks.count; i++) {
        uintptr_t at = chunks->chunks.items[i].start, end = chunks->chunks.items[i].end + WORD;
        uint32_t last = i;
        for (uintptr_t word; (word = memory_next_word(graph->snapshot->memory, &at, end));
             at += WORD) {
            uint32_t target = target_of(graph, word);
            if (target != NO_CHUNK && target != last)
                VEC_PUSH(graph->arena, &graph->edges, last = target);
        }
        graph->first_edge[i + 1] = graph->edges.count;
    }
}

static void mark_from(Graph *graph, uintptr_t word, Root found) {
    uint32_t first = target_of(graph, word);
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
    while (root.address < end) {
        const Heap *heap = chunks_heap_from(graph->snapshot->chunks, root.address);
        uintptr_t stop = heap ? MIN(heap->start, end) : end;
        for (uintptr_t word;
             (word = memory_next_word(graph->snapshot->memory, &root.address, stop));
             root.address += WORD)
            mark_from(graph, word, root);
        root.address = heap ? heap->end : end;
    }
}

// Roots

static bool has(const Region *region, uintptr_t address) {
    return address >= region->start && address < region->end;
}

// Under a stack pointer is only what calls that have returned left behind.
static uintptr_t live_start(const Graph *graph, const Region *stack) {
    const Snapshot *snapshot = graph->snapshot;
    uintptr_t start = UINTPTR_MAX;
    VEC_EACH (thread, snapshot->threads)
        if (has(stack, thread->stack_pointer))
            start = MIN(start, thread->stack_pointer - (thread->is_stopped ? RED_ZONE : 0));
    for (size_t i = 0; i < snapshot->stack_top_count && graph->knows_all_stacks; i++)
        if (has(stack, snapshot->stack_tops[i]))
            start = MIN(start, snapshot->stack_tops[i]);
    return start == UINTPTR_MAX ? stack->start : MAX(start & -(uintptr_t)WORD, stack->start);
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
    if (region_is_stack(snapshot->regions, region))
        return (Root){ROOT_STACK, NULL, live_start(graph, region)};
    return (Root){ROOT_OTHER, NULL, region->start};
}

const Root **reach_roots(Arena *arena, const Snapshot *snapshot) {
    const Chunks *chunks = snapshot->chunks;
    ASSERT(chunks->chunks.count > 0);
    Graph graph = {arena, snapshot, .lowest = chunks->chunks.items[0].start,
                   .knows_all_stacks = true,
                   .roots = ARENA_ARRAY(arena, const Root *, chunks->chunks.count)};
    graph.span = VEC_LAST(&chunks->chunks).end - graph.lowest;
    VEC_EACH (thread, snapshot->threads)
        graph.knows_all_stacks &= thread->stack_pointer != 0;
    read_edges(&graph);
    for (RootKind kind = 0; kind < ROOT_KINDS; kind++) {
        VEC_EACH (region, snapshot->regions) {
            Root root = root_of(&graph, region);
            if (root.kind == kind && may_hold_pointers(snapshot, region))
                mark_from_range(&graph, root, region->end);
        }
        VEC_EACH (thread, snapshot->threads)
            for (size_t i = 0; i < MOST_REGISTERS && kind == ROOT_STACK; i++)
                mark_from(&graph, thread->registers[i], (Root){ROOT_STACK});
    }
    return graph.roots;
}
