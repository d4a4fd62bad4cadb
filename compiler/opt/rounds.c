// The memory of rounds. Each round over a top-level function copies all of its code, so nothing
// that one round made is needed after the next, and only the last round's code is kept.
//
// While a round runs, `program->nodes`, `opt->notes` and `opt->scratch` are its own arenas. Nothing
// that outlives it may point into them: so constants, data, types, places and the variables of the
// top level are made in the program's lasting arena.
#include "compiler/opt/optimiser.h"

RoundMemory round_enter(Optimiser *opt, RoundMemory memory) {
    RoundMemory outer = {opt->program->nodes, opt->notes, opt->scratch};
    opt->program->nodes = memory.nodes;
    opt->notes = memory.notes;
    opt->scratch = memory.scratch;
    opt->first_round_var = opt->program->var_count;
    return outer;
}

RoundMemory round_suspend(Optimiser *opt) {
    return round_enter(opt, (RoundMemory){opt->program->arena, &opt->arena, &opt->arena});
}

// A round starts in room that an earlier one, which was kept, did not use. It gives back what it
// leaves of that, or all if it is discarded: most functions need far less than a chunk.
static Arena take_room(RoomVec *spares) {
    return spares->count > 0 ? VEC_POP(spares) : (Arena){0};
}

static void leave_room(Optimiser *opt, RoomVec *spares, Arena room) {
    if (room.next != room.end)
        VEC_PUSH(&opt->arena, spares, room);
}

RoundMemory round_begin(Optimiser *opt, Round *round) {
    Arena nodes = take_room(&opt->spare_nodes), notes = take_room(&opt->spare_notes);
    nodes.is_lasting = true;
    *round = (Round){nodes, notes, .first_nodes = nodes, .first_notes = notes};
    return round_enter(opt, (RoundMemory){&round->nodes, &round->notes, &round->scratch});
}

void round_discard(Optimiser *opt, Round *round) {
    arena_rewind(&round->nodes, round->first_nodes);
    arena_rewind(&round->notes, round->first_notes);
    leave_room(opt, &opt->spare_nodes, round->nodes);
    leave_room(opt, &opt->spare_notes, round->notes);
    arena_free(&round->scratch);
}

void round_keep(Optimiser *opt, Round *round) {
    arena_adopt(opt->program->arena, &round->nodes);
    arena_adopt(&opt->arena, &round->notes);
    leave_room(opt, &opt->spare_nodes, round->nodes);
    leave_room(opt, &opt->spare_notes, round->notes);
    arena_free(&round->scratch);
}
