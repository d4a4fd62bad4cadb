#include "compiler/flow/mutables.h"

typedef struct {
    bool is_open;
    VEC(const CoreVar *) vars;
} Waiting;

static uint64_t key_of(const Block *block, const CoreVar *var) {
    return (uint64_t)block->id << 32 | var->id;
}

void mutables_write(Mutables *mutables, Block *block, const CoreVar *var, Inst *value) {
    map_put_int(mutables->function->arena, &mutables->values, key_of(block, var), value);
}

static void add_arguments(Mutables *mutables, Block *block, const CoreVar *var) {
    VEC_EACH (edge, &block->predecessors)
        VEC_PUSH(mutables->function->arena, &(*edge)->arguments,
                 mutables_read(mutables, (*edge)->from, var));
}

Inst *mutables_read(Mutables *mutables, Block *block, const CoreVar *var) {
    Inst *value = map_get_int(&mutables->values, key_of(block, var));
    if (value)
        return value;
    // A block that was once open may be its own only predecessor.
    Waiting *waiting = map_get(&mutables->waiting, block);
    if (!waiting && block->predecessors.count == 1) {
        value = mutables_read(mutables, block->predecessors.items[0]->from, var);
        mutables_write(mutables, block, var, value);
        return value;
    }
    value = flow_add_param(mutables->function, block, flow_kind_of(mutables->function, var->rep));
    mutables_write(mutables, block, var, value);
    if (waiting && waiting->is_open)
        VEC_PUSH(mutables->function->arena, &waiting->vars, var);
    else
        add_arguments(mutables, block, var);
    return value;
}

void mutables_open(Mutables *mutables, Block *block) {
    Waiting *waiting = ARENA_NEW(mutables->function->arena, Waiting);
    waiting->is_open = true;
    map_put(mutables->function->arena, &mutables->waiting, block, waiting);
}

void mutables_close(Mutables *mutables, Block *block) {
    Waiting *waiting = map_get(&mutables->waiting, block);
    waiting->is_open = false;
    VEC_EACH (var, &waiting->vars)
        add_arguments(mutables, block, *var);
}
