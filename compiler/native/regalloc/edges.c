// Where paths meet. The block starts as its best predecessor ends, so that the moves fall on the
// others; a loop starts as its body would have it, so that they fall outside it.
#include "compiler/native/regalloc/registers.h"

// Kept free for the temporaries of a loop that is short of registers.
enum { LOOP_SPARE_REGISTERS = 2 };

typedef struct {
    uint32_t in_registers, in_slots; // how many predecessors have the value there
    Location in_best;
} Votes;

typedef struct {
    Allocator *allocator;
    const Block *block;
    LiveVec *lives;
    RegisterSet taken;
} Entry;

// Gives the number of values that are in registers.
static uint32_t look_at_end(const Allocator *allocator, const Block *block) {
    uint32_t count = 0;
    VEC_EACH (live, &allocator->liveness.blocks[block->order].out) {
        registers_state(allocator, live->value)->at_end = live;
        count += live->location != NOWHERE;
    }
    return count;
}

static Live source_at_end(const Allocator *allocator, const Edge *edge, Inst *value) {
    Inst *source = liveness_source(edge, value);
    if (flow_is(source, FLOATING))
        return (Live){.value = source, .location = IMMEDIATE};
    return *registers_state(allocator, source)->at_end;
}

static bool is_param(const Entry *entry, const Live *live) {
    return live->value->op == FLOW_PARAM && live->value->block == entry->block;
}

static void give_register(Entry *entry, Live *live, Location location) {
    live->location = location;
    if (location != NOWHERE)
        entry->taken |= REGISTER_BIT(location);
}

// Gives the number of voters: the predecessors that are done and, if there are any such, hot.
static uint32_t count_votes(const Entry *entry, Votes *votes) {
    bool has_hot = false;
    VEC_EACH (edge, &entry->block->predecessors)
        has_hot |= !flow_goes_back(*edge) && !(*edge)->from->is_cold;
    uint32_t voters = 0;
    uint32_t most_registers = 0;
    VEC_EACH (edge, &entry->block->predecessors) {
        if (flow_goes_back(*edge) || (has_hot && (*edge)->from->is_cold))
            continue;
        voters++;
        uint32_t registers = look_at_end(entry->allocator, (*edge)->from);
        for (uint32_t i = 0; i < entry->lives->count; i++) {
            const Live *live = &entry->lives->items[i];
            Live source = source_at_end(entry->allocator, *edge, live->value);
            votes[i].in_registers += source.location != NOWHERE;
            votes[i].in_slots += source.in_slot && !is_param(entry, live);
            if (registers >= most_registers)
                votes[i].in_best = source.location;
        }
        most_registers = MAX(most_registers, registers);
    }
    return voters;
}

static void follow_predecessors(Entry *entry) {
    LiveVec *lives = entry->lives;
    Votes *votes = ARENA_ARRAY(entry->allocator->function->arena, Votes, lives->count);
    uint32_t voters = count_votes(entry, votes);
    // A register that holds both an argument and a value that goes on stays with the latter.
    for (unsigned round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < lives->count; i++) {
            Live *live = &lives->items[i];
            Location best = votes[i].in_best;
            live->in_slot = votes[i].in_slots == voters;
            if (live->location != NOWHERE || is_param(entry, live) != (round > 0) ||
                (votes[i].in_registers < voters && live->distance >= FAR))
                continue;
            if (best < REGISTER_COUNT && !(entry->taken & REGISTER_BIT(best)))
                give_register(entry, live, best);
            else if (round == 2)
                give_register(entry, live, hints_pick(entry->allocator, live->value, entry->taken));
        }
    }
}

static void take_register_from(Entry *entry, Live *live) {
    if (live->location != NOWHERE)
        entry->taken &= ~REGISTER_BIT(live->location);
    live->location = NOWHERE;
}

// Gives how many more registers of the class the loop needs than there are.
static int evict_idle_values(Entry *entry, RegisterClass class, bool evicts_all) {
    const LoopUsage *usage = &entry->allocator->liveness.loops[entry->block->loop->id];
    int excess =
        (int)usage->pressure[class] + 1 - (int)entry->allocator->target->registers[class].count;
    for (unsigned round = 0; round < 2; round++) {
        VEC_EACH (live, entry->lives) {
            if (register_class(live->value) != class || is_param(entry, live) ||
                live->distance < FAR)
                continue;
            bool is_evicted = round == 1 && live->location != NOWHERE && (evicts_all || excess > 0);
            excess -= is_evicted || (round == 0 && live->location == NOWHERE);
            if (is_evicted)
                take_register_from(entry, live);
        }
    }
    return excess;
}

// A parameter changes on each trip, so it needs a register more than what only has to be reloaded.
static void seat_param(Entry *entry, Live *param) {
    Live *farthest = NULL;
    VEC_EACH (live, entry->lives)
        if (live->location != NOWHERE && !is_param(entry, live) &&
            register_class(live->value) == register_class(param->value) &&
            (!farthest || live->distance > farthest->distance))
            farthest = live;
    if (farthest) {
        param->location = farthest->location;
        farthest->location = NOWHERE;
    }
}

static void prepare_loop(Entry *entry, RegisterClass class) {
    const Loop *loop = entry->block->loop;
    const LoopUsage *usage = &entry->allocator->liveness.loops[loop->id];
    bool is_tight = flow_loop_is_tight(loop);
    bool is_crowded = evict_idle_values(entry, class, usage->has_call && is_tight) > 0;
    int room = (int)entry->allocator->target->registers[class].count;
    VEC_EACH (live, entry->lives)
        room -= register_class(live->value) == class && live->location != NOWHERE;
    VEC_EACH (live, entry->lives) {
        if (register_class(live->value) != class)
            continue;
        if (!is_param(entry, live))
            live->in_slot |=
                is_crowded || (usage->always_calls && is_tight) || live->location == NOWHERE;
        bool is_wanted = !usage->always_calls && (live->distance < FAR || is_param(entry, live));
        if (is_wanted && live->location == NOWHERE && live->value->op != FLOW_NEW_CELL &&
            room-- > (is_crowded ? LOOP_SPARE_REGISTERS : 0))
            give_register(entry, live, hints_pick(entry->allocator, live->value, entry->taken));
        if (is_wanted && live->location == NOWHERE && is_param(entry, live) && live->distance < FAR)
            seat_param(entry, live);
    }
}

void edges_choose_entry(Allocator *allocator, const Block *block) {
    Entry entry = {allocator, block, &allocator->liveness.blocks[block->order].in, 0};
    follow_predecessors(&entry);
    if (flow_heads_loop(block)) {
        prepare_loop(&entry, CLASS_INTEGER);
        prepare_loop(&entry, CLASS_FLOAT);
    }
    VEC_EACH (live, entry.lives) {
        live->in_slot |= live->location == NOWHERE;
        // What is reloaded inside a loop had best come back to the register that it started in.
        if (is_param(&entry, live) || flow_heads_loop(block))
            registers_state(allocator, live->value)->assigned = live->location;
    }
}

static void add_moves(Allocator *allocator, const Edge *edge, MoveVec *moves) {
    Arena *arena = allocator->function->arena;
    look_at_end(allocator, edge->from);
    moves->count = 0;
    VEC_EACH (live, &allocator->liveness.blocks[edge->to->order].in) {
        Live source = source_at_end(allocator, edge, live->value);
        Position from = {source.location == NOWHERE ? IN_SLOT : source.location, source.value};
        if (live->location != NOWHERE)
            VEC_PUSH(arena, moves, (Move){from, {live->location, live->value}});
        if (live->in_slot && !(source.in_slot && source.value->slot == live->value->slot))
            VEC_PUSH(arena, moves, (Move){from, {IN_SLOT, live->value}});
    }
    moves_insert_parallel(allocator, edge->from->last, moves);
}

void edges_add_moves(Allocator *allocator) {
    MoveVec moves = {0};
    EACH_BLOCK (block, allocator->function)
        if (block->last->op == FLOW_JUMP)
            add_moves(allocator, block->successors.items[0], &moves);
}
