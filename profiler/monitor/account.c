// Anonymous pages go to the first that claims them. So what is known by its exact addresses claims
// first, and what is told by the look of a region last.
#include "profiler/monitor/account.h"

#include "profiler/analysis/native.h"
#include "profiler/monitor/chunks.h"
#include "profiler/monitor/session.h"

#include <stdlib.h>
#include <string.h>

// Addresses that are the allocator's.
typedef struct {
    uintptr_t start, end;
    const MappingView *arena; // or NULL, if the C library made it unseen
} Territory;

typedef struct {
    bool has_blocks;
    const ThreadOrigin *thread; // whose stack it is, or NULL
} RegionUse;

typedef struct {
    Session *session;
    Survey *survey;
    Account account;
    RegionUse *uses;
    VEC(Territory) territories;
    VEC(uintptr_t) plots;    // those with tenants, in order
    Map causes[CAUSE_KINDS]; // by stack, or by the first region of a module
} Draft;

static Cause *cause_of(Draft *draft, CauseKind kind, const void *key, CallStack *stack) {
    Cause *cause = map_get(&draft->causes[kind], key);
    if (!cause) {
        Arena *arena = &draft->account.arena;
        cause = arena_copy(arena, &(Cause){kind, call_stack_hold(stack)}, sizeof *cause);
        VEC_PUSH(arena, &draft->account.causes, cause);
        map_put(&draft->survey->arena, &draft->causes[kind], key, cause);
    }
    return cause;
}

static uint64_t claim(Draft *draft, ResidentPart part, uintptr_t start, uintptr_t end) {
    uint64_t bytes = survey_claim(draft->survey, start, end);
    draft->account.parts.bytes[part] += bytes;
    return bytes;
}

static RegionUse *use_of(const Draft *draft, const Region *region) {
    return &draft->uses[region - draft->survey->regions.items];
}

// Mappings and modules

static void claim_mapping(void *context, const MappingView *mapping) {
    Draft *draft = context;
    Arena *arena = &draft->survey->arena;
    if (mapping->is_arena)
        VEC_PUSH(
            arena, &draft->territories,
            (Territory){mapping->start, mapping->end, arena_copy(arena, mapping, sizeof *mapping)});
    else
        claim(draft, RESIDENT_MAPPINGS, mapping->start, mapping->end);
}

static void claim_data(Draft *draft, const Region *module, CallStack *loader, uintptr_t start,
                       uintptr_t end) {
    uint64_t bytes = claim(draft, RESIDENT_STATIC, start, end);
    if (bytes == 0)
        return;
    Cause *cause = cause_of(draft, CAUSE_MODULE, module, loader);
    cause->module = arena_printf(&draft->account.arena, "%s", basename(module->name));
    cause->resident += (double)bytes;
}

// One that has been unloaded has left no file at its address.
static void claim_plugins(Draft *draft) {
    VEC_EACH (plugin, &draft->session->plugins) {
        const Region *first = regions_find(&draft->survey->regions, plugin->start);
        if (first && first->start == plugin->start && *first->name == '/' && first->offset == 0)
            claim_data(draft, first, plugin->loader, plugin->start, plugin->end);
    }
}

// Regions

static void find_uses(Draft *draft) {
    const Regions *regions = &draft->survey->regions;
    draft->uses = ARENA_ARRAY(&draft->survey->arena, RegionUse, regions->count);
    MAP_EACH (entry, &draft->session->blocks.live) {
        const Region *region = regions_find(regions, (uintptr_t)entry->key);
        if (region)
            use_of(draft, region)->has_blocks = true;
    }
    MAP_EACH (entry, &draft->session->threads) {
        const ThreadOrigin *thread = entry->value;
        const Region *stack = regions_stack_of(regions, (uintptr_t)entry->key);
        const ThreadOrigin **latest = stack ? &use_of(draft, stack)->thread : NULL;
        if (latest && thread->creator && (!*latest || thread->time > (*latest)->time))
            *latest = thread;
    }
}

static bool is_heap(const Draft *draft, const Region *region) {
    return use_of(draft, region)->has_blocks || strcmp(region->name, "[heap]") == 0 ||
           chunks_may_be_thread_heap(&draft->survey->regions, region);
}

static void claim_rest(Draft *draft, const Region *region) {
    const Regions *regions = &draft->survey->regions;
    const Region *module = region_data_owner(regions, region);
    const ThreadOrigin *thread = use_of(draft, region)->thread;
    if (thread)
        cause_of(draft, CAUSE_THREADS, thread->creator, thread->creator)->resident +=
            (double)claim(draft, RESIDENT_STACKS, region->start, region->end);
    else if (module && strcmp(basename(module->name), PRELOAD_LIBRARY) == 0)
        claim(draft, RESIDENT_PROFILER, region->start, region->end);
    else if (module)
        claim_data(draft, module, NULL, region->start, region->end);
    else
        claim(draft, region_is_stack(regions, region) ? RESIDENT_STACKS : RESIDENT_UNEXPLAINED,
              region->start, region->end);
}

// The allocator

static Cause *tenant_of(Draft *draft, uintptr_t plot) {
    CallStack *tenant = map_get_int(&draft->session->blocks.tenants, plot);
    return cause_of(draft, CAUSE_BLOCKS, tenant, tenant);
}

// Before their pages are claimed. A block need not have been touched.
static double weigh_live_blocks(Draft *draft) {
    const Blocks *blocks = &draft->session->blocks;
    double total = 0;
    MAP_EACH (entry, &blocks->live) {
        const LiveBlock *block = entry->value;
        double weight = blocks_weight(blocks, block);
        for (uintptr_t at = (uintptr_t)entry->key, end = at + block->size, next; at < end;
             at = next) {
            uintptr_t plot = blocks_plot_of(blocks, at);
            next = plot + MIN(end - plot, blocks->plot_bytes);
            double bytes = weight * (double)survey_unclaimed(draft->survey, at, next);
            tenant_of(draft, plot)->live += bytes;
            total += bytes;
        }
    }
    return total;
}

static int by_address(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static void list_plots(Draft *draft) {
    MAP_EACH (entry, &draft->session->blocks.tenants)
        VEC_PUSH(&draft->survey->arena, &draft->plots, (uintptr_t)entry->key);
    if (draft->plots.count)
        qsort(draft->plots.items, draft->plots.count, sizeof(uintptr_t), by_address);
}

static uint32_t first_plot_from(const Draft *draft, uintptr_t plot) {
    uint32_t low = 0;
    for (uint32_t high = draft->plots.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (draft->plots.items[middle] < plot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Returns the bytes.
static uint64_t claim_plots(Draft *draft, const Territory *territory) {
    const Blocks *blocks = &draft->session->blocks;
    uint64_t total = 0;
    for (uint32_t i = first_plot_from(draft, blocks_plot_of(blocks, territory->start));
         i < draft->plots.count && draft->plots.items[i] < territory->end; i++) {
        uintptr_t plot = draft->plots.items[i];
        uint64_t bytes = claim(draft, RESIDENT_SPARE, MAX(plot, territory->start),
                               plot + MIN(territory->end - plot, blocks->plot_bytes));
        tenant_of(draft, plot)->resident += (double)bytes;
        total += bytes;
    }
    return total;
}

// Where no sampled block has been, as in the allocator's own records, only an arena has a cause.
static void claim_vacant(Draft *draft, const Territory *territory) {
    uint64_t bytes = claim(draft, RESIDENT_SPARE, territory->start, territory->end);
    if (!territory->arena || bytes == 0)
        return;
    CallStacks *stacks = &draft->session->stacks;
    const MappingStack *mapper = &territory->arena->stack;
    CallStack *stack = call_stack_of_codes(stacks, mapper->codes, mapper->depth);
    cause_of(draft, CAUSE_ARENA, stack, stack)->resident += (double)bytes;
    call_stack_release(stacks, stack);
}

// A child of fork has its parent's blocks but not their samples, so nothing is known to be spare.
static void disown_spare(Draft *draft) {
    uint64_t *bytes = draft->account.parts.bytes;
    bytes[RESIDENT_UNEXPLAINED] += bytes[RESIDENT_SPARE];
    bytes[RESIDENT_SPARE] = 0;
    VEC_EACH (cause, &draft->account.causes)
        if (cause_part((*cause)->kind) == RESIDENT_SPARE)
            (*cause)->resident = (*cause)->live = 0;
}

static void claim_allocator(Draft *draft) {
    VEC_EACH (region, &draft->survey->regions)
        if (is_heap(draft, region))
            VEC_PUSH(&draft->survey->arena, &draft->territories,
                     (Territory){region->start, region->end});
    double live = weigh_live_blocks(draft);
    uint64_t in_plots = 0, *bytes = draft->account.parts.bytes;
    list_plots(draft);
    VEC_EACH (territory, &draft->territories) {
        in_plots += claim_plots(draft, territory);
        claim_vacant(draft, territory);
    }
    bytes[RESIDENT_BLOCKS] = MIN((uint64_t)live, in_plots);
    bytes[RESIDENT_SPARE] -= bytes[RESIDENT_BLOCKS];
    if (draft->session->is_fork)
        disown_spare(draft);
}

// The whole

Account account_draw_up(Session *session, Survey *survey, const ProcessStatus *status) {
    Draft draft = {session, survey};
    draft.account.parts.bytes[RESIDENT_SHARED] = status->shared;
    draft.account.parts.bytes[RESIDENT_FILES] = status->files;
    claim(&draft, RESIDENT_PROFILER, session->own_table.start, session->own_table.end);
    mappings_each(session->mappings, claim_mapping, &draft);
    claim_plugins(&draft);
    find_uses(&draft);
    claim_allocator(&draft);
    VEC_EACH (region, &survey->regions)
        claim_rest(&draft, region);
    return draft.account;
}

void account_write_causes(const Account *account, TraceWriter *writer) {
    VEC_EACH (item, &account->causes) {
        const Cause *cause = *item;
        const CallStack *stack = cause->stack;
        if (cause->resident + cause->live > 0)
            trace_write_cause(writer,
                              &(TraceCause){cause->kind, resident_total(&account->parts),
                                            (uint64_t)cause->resident, (uint64_t)cause->live,
                                            cause->module, stack ? stack->depth : 0},
                              stack ? stack->codes : NULL);
    }
}

void account_free(Account *account, CallStacks *stacks) {
    VEC_EACH (cause, &account->causes)
        call_stack_release(stacks, (*cause)->stack);
    arena_free(&account->arena);
    *account = (Account){0};
}
