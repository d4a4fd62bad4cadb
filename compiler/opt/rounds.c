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

// It starts in the room that the last round to be kept did not use.
RoundMemory round_begin(Optimiser *opt, Round *round) {
    *round = (Round){opt->spare_nodes, opt->spare_notes};
    opt->spare_nodes = opt->spare_notes = (Arena){0};
    return round_enter(opt, (RoundMemory){&round->nodes, &round->notes, &round->scratch});
}

void round_discard(Round *round) {
    arena_free(&round->nodes);
    arena_free(&round->notes);
    arena_free(&round->scratch);
}

void round_keep(Optimiser *opt, Round *round) {
    arena_adopt(opt->program->arena, &round->nodes);
    arena_adopt(&opt->arena, &round->notes);
    opt->spare_nodes = round->nodes;
    opt->spare_notes = round->notes;
    arena_free(&round->scratch);
}
