#include "testsuite/simulator/simulation.h"

#include "common/base/vec.h"
#include "common/trace/sampler.h"

#include <stdio.h>

enum { MAIN_CODE = 1, CALLERS = 4, FIRST_SITE_CODE = 10, MAX_DEPTH = 64 };
#define START_TIME UINT64_C(1700000000000000)

typedef struct {
    uint64_t id;
    uint32_t site, step;
} Block;

typedef struct {
    const Simulation *plan;
    Arena arena;
    TraceWriter *writer;
    Sampler sampler, dice;
    VEC(Block) young, old;
    uint32_t step, depth;
    uint32_t stack[MAX_DEPTH + 3];
    uint64_t clocks[SIMULATION_STEPS + 1]; // at the end of each step
} World;

static bool write_packet(void *file, const uint8_t *bytes, size_t length) {
    return fwrite(bytes, 1, length, file) == length;
}

static uint64_t time_now(const World *world) {
    return START_TIME + (uint64_t)world->step * SIMULATION_STEP_MICROSECONDS;
}

static void define_locations(World *world) {
    static const char *const callers[CALLERS] = {"Main.parse", "Main.check", "Main.expand",
                                                 "Main.emit"};
    const char *file = world->plan->file;
    trace_write_location(world->writer, MAIN_CODE, &(TraceFrame){"Main", file, 1, 0, 9}, 1, NULL);
    for (uint32_t i = 0; i < CALLERS; i++)
        trace_write_location(world->writer, MAIN_CODE + 1 + i,
                             &(TraceFrame){callers[i], file, 2 + i, 2, 9}, 1, NULL);
    for (uint32_t i = 0; world->plan->sites[i].function; i++) {
        const SimulatedSite *site = &world->plan->sites[i];
        TraceFrame frames[] = {{site->function, file, site->line, 2, 12 + i},
                               {site->callee, "library.ml", 7, 4, 20, .library = true}};
        trace_write_location(world->writer, FIRST_SITE_CODE + i, frames, site->callee ? 2 : 1,
                             site->type);
        if (!site->root)
            continue;
        trace_write_step(world->writer, &(TraceStep){2 * i + 1, 0, site->root_kind, site->root});
        trace_write_step(world->writer,
                         &(TraceStep){2 * i + 2, 2 * i + 1, TRACE_STEP_FIELD, "Hashtbl.t.data"});
    }
}

// A random walk, so that neighbouring stacks share their outer part as a real program's do.
static void move_stack(World *world) {
    uint32_t change = (uint32_t)sampler_draw(&world->dice);
    world->depth -= MIN(world->depth, change);
    for (uint32_t more = (uint32_t)sampler_draw(&world->dice);
         more && world->depth < world->plan->depth; more--)
        world->stack[++world->depth] = MAIN_CODE + 1 + sampler_draw(&world->dice) % CALLERS;
}

static void allocate(World *world, uint32_t index) {
    const SimulatedSite *site = &world->plan->sites[index];
    uint32_t last = site->last ? site->last : SIMULATION_STEPS;
    if (world->step <= site->first || world->step > last)
        return;
    double words = site->megabytes * 1e6 / (world->plan->word_bits / 8.0) / (last - site->first);
    for (uint64_t n = sampler_count(&world->sampler, (uint64_t)(words + 0.5)); n > 0; n--) {
        move_stack(world);
        world->stack[world->depth + 1] = FIRST_SITE_CODE + index;
        uint64_t id = trace_write_alloc(world->writer, time_now(world), site->words - 1, 1,
                                        TRACE_MINOR, world->stack, world->depth + 2);
        VEC_PUSH(&world->arena, &world->young, (Block){id, index, world->step});
    }
}

static void write_access(World *world, Block block) {
    const SimulatedSite *site = &world->plan->sites[block.site];
    if (!world->plan->tracks_access || site->coverage == 0)
        return;
    uint32_t last = MIN(MAX(site->last_read, block.step), world->step);
    double bytes = (site->words - 1.0) * world->plan->word_bits / 8;
    TraceAccess access = {.reads = 2,
                          .first = world->clocks[block.step],
                          .last = world->clocks[last],
                          .high = (uint64_t)(bytes * site->coverage)};
    trace_write_access(world->writer, block.id, &access);
}

static void collect(World *world, Block block) {
    write_access(world, block);
    trace_write_collect(world->writer, time_now(world), block.id);
}

static void collect_young(World *world) {
    VEC_EACH (block, &world->young) {
        if (world->plan->sites[block->site].death == DIES_YOUNG) {
            collect(world, *block);
        } else {
            trace_write_promote(world->writer, time_now(world), block->id);
            VEC_PUSH(&world->arena, &world->old, *block);
        }
    }
    world->young.count = 0;
}

static void collect_old(World *world, bool (*is_dead)(const World *, const SimulatedSite *)) {
    uint32_t kept = 0;
    VEC_EACH (block, &world->old) {
        if (is_dead(world, &world->plan->sites[block->site]))
            collect(world, *block);
        else
            world->old.items[kept++] = *block;
    }
    world->old.count = kept;
}

static bool dies_now(const World *world, const SimulatedSite *site) {
    return site->death == world->step;
}

static bool is_local(const World *world, const SimulatedSite *site) {
    (void)world;
    return site->root_kind == TRACE_STEP_STACK;
}

static void walk(World *world, TraceWalk reason) {
    trace_write_walk(world->writer, time_now(world), reason);
    if (reason == TRACE_WALK_EXIT)
        collect_old(world, is_local);
    VEC_EACH (block, &world->old)
        if (world->plan->sites[block->site].root)
            trace_write_held(world->writer, block->id, 2 * block->site + 2);
}

static void run_step(World *world) {
    bool any_dies = false;
    for (uint32_t i = 0; world->plan->sites[i].function; i++) {
        allocate(world, i);
        any_dies |= dies_now(world, &world->plan->sites[i]);
    }
    world->clocks[world->step] = world->writer->clock;
    collect_young(world);
    if (any_dies)
        collect_old(world, dies_now);
    if (world->step == SIMULATION_STEPS * 7 / 10)
        walk(world, TRACE_WALK_PEAK);
}

void simulation_write(const Simulation *simulation, const char *path) {
    FILE *file = fopen(path, "wb");
    ASSERT(file && simulation->depth <= MAX_DEPTH);
    World world = {.plan = simulation, .stack = {MAIN_CODE}};
    world.writer = ARENA_NEW(&world.arena, TraceWriter);
    sampler_init(&world.sampler, simulation->rate, simulation->seed);
    sampler_init(&world.dice, 0.25, simulation->seed + 1);
    TraceInfo info = {.rate = simulation->rate,
                      .word_bits = simulation->word_bits,
                      .pid = simulation->seed,
                      .start_time = START_TIME,
                      .executable = "simulation",
                      .flags = simulation->tracks_access ? TRACE_TRACKS_ACCESS : 0};
    trace_writer_start(world.writer, &info, write_packet, file);
    define_locations(&world);
    while (world.step++ < SIMULATION_STEPS)
        run_step(&world);
    world.step = SIMULATION_STEPS;
    walk(&world, TRACE_WALK_EXIT);
    VEC_EACH (block, &world.old)
        write_access(&world, *block);
    trace_writer_finish(world.writer, time_now(&world));
    ASSERT(!world.writer->failed && fclose(file) == 0);
    arena_free(&world.arena);
}
