// The memory of rounds. Each round over a top-level function copies all of its code, so nothing
// that one round made is needed after the next, and settle.c copies out the code of the last.
//
// While a round runs, `program->nodes` and `opt->scratch` are its arena. Nothing that outlives it
// may point there: so constants, data, types, places and the variables of the top level are made in
// the program's lasting arena.
#include "compiler/opt/optimiser.h"

RoundMemory round_enter(Optimiser *opt, RoundMemory memory) {
    RoundMemory outer = {opt->program->nodes, opt->scratch};
    opt->program->nodes = memory.nodes;
    opt->scratch = memory.scratch;
    opt->first_round_var = opt->program->var_count;
    return outer;
}

RoundMemory round_suspend(Optimiser *opt) {
    return round_enter(opt, (RoundMemory){opt->program->arena, &opt->arena});
}

// Most rounds need less than one chunk, and find that of an earlier round still in the cache.
RoundMemory round_begin(Optimiser *opt, Arena *round) {
    *round = opt->spare_rounds.count > 0 ? VEC_POP(&opt->spare_rounds) : (Arena){0};
    return round_enter(opt, (RoundMemory){round, round});
}

void round_discard(Optimiser *opt, Arena *round) {
    if (!round->chunks)
        return;
    arena_clear(round);
    VEC_PUSH(&opt->arena, &opt->spare_rounds, *round);
}

void round_free_spares(Optimiser *opt) {
    VEC_EACH (round, &opt->spare_rounds)
        arena_free(round);
}
