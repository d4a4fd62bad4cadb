// Copies a finished function out of the memory of its last round, which also holds what was pruned,
// the slack of vectors, and all that the simplifier noted. The copy lies in the order of a walk,
// which speeds the passes that follow.
//
// Of most variables, all that later matters is that they are local, and whether they have no use,
// one or more. Those share a VarInfo until a pass asks for one that it may change.
#include "compiler/opt/simplify.h"

typedef struct {
    Optimiser *opt;
    Arena *arena;
    Map joins;   // from each to its copy
    Frame *root; // stands for all the frames around local functions
} Settler;

// It is of no frame, so no code that is being simplified sees its variables.
static const Block some_block;
#define SOME_BLOCK ((Block *)&some_block)

static const VarInfo shared_infos[] = {{.block = SOME_BLOCK, .is_shared = true, .uses = 0},
                                       {.block = SOME_BLOCK, .is_shared = true, .uses = 1},
                                       {.block = SOME_BLOCK, .is_shared = true, .uses = 2}};

#define COPY_ITEMS(settler, vec)                                                                   \
    ((vec)->capacity = (vec)->count,                                                               \
     (vec)->items =                                                                                \
         arena_copy((settler)->arena, (vec)->items, (vec)->count * sizeof *(vec)->items))

static CoreVar *bind(Settler *settler, CoreVar *var) {
    const Core *atom = opt_atom(settler->opt, var);
    VarInfo *info = opt_info(settler->opt, var);
    info->settled = arena_copy(settler->arena, atom, core_size(CORE_VAR));
    CoreVar *copy = info->settled->var = arena_copy(settler->arena, var, sizeof *var);
    copy->info = (VarInfo *)&shared_infos[MIN(info->uses, COUNT_OF(shared_infos) - 1)];
    return copy;
}

static void bind_all(Settler *settler, CoreVarVec *vars) {
    COPY_ITEMS(settler, vars);
    VEC_EACH (var, vars)
        *var = bind(settler, *var);
}

static Core *settled_atom(Settler *settler, CoreVar *var) {
    Core *settled = opt_peek(var)->settled;
    return settled ? settled : opt_atom(settler->opt, var);
}

static KnownFunction *settle_known(Settler *settler, const KnownFunction *known,
                                   const CoreBinding *copy) {
    Arena *arena = &settler->opt->arena;
    if (!settler->root) {
        settler->root = ARENA_NEW(arena, Frame);
        *settler->root = (Frame){.root = settler->root, .size = known->parent->root->size};
    }
    KnownFunction *settled = arena_copy(arena, known, sizeof *known);
    settled->var = copy->var;
    settled->source = settled->written = settled->function = copy->bound->function;
    settled->written_env = settled->env = NULL;
    settled->fixed = NULL;
    settled->parent = settler->root;
    return settled;
}

// Later passes ask how a block or a closure is made, and exactly how often it is used.
static void note_if_made(Settler *settler, const VarInfo *old, const CoreBinding *copy) {
    bool is_block = old->definition && core_prim_effect(&old->definition->prim) == EFFECT_ALLOCATES;
    if (!is_block && !old->function)
        return;
    VarInfo *info = copy->var->info = ARENA_NEW(&settler->opt->arena, VarInfo);
    *info = (VarInfo){.atom = old->settled, .block = SOME_BLOCK, .uses = old->uses};
    if (is_block)
        info->definition = copy->bound;
    else
        info->function = settle_known(settler, old->function, copy);
}

static void settle_expr(void *context, Core **slot);

static void settle_let(Settler *settler, Core *let) {
    CoreBindingVec *bindings = &let->let.bindings;
    const CoreBinding *old = bindings->items;
    COPY_ITEMS(settler, bindings);
    VEC_EACH (binding, bindings)
        binding->var = binding->var ? bind(settler, binding->var) : NULL;
    VEC_EACH (binding, bindings) {
        settle_expr(settler, &binding->bound);
        if (binding->var)
            note_if_made(settler, old[binding - bindings->items].var->info, binding);
    }
    settle_expr(settler, &let->let.body);
}

static void bind_joins(Settler *settler, CoreJoinVec *joins) {
    COPY_ITEMS(settler, joins);
    VEC_EACH (join, joins) {
        CoreJoin *copy = arena_copy(settler->arena, *join, sizeof **join);
        map_put(settler->opt->scratch, &settler->joins, *join, copy);
        bind_all(settler, &copy->params);
        *join = copy;
    }
}

// Gives a copied node its own vectors, and the copies of what it binds and names.
static void settle_fields(Settler *settler, Core *expr) {
    switch (expr->kind) {
    case CORE_PRIM:
        COPY_ITEMS(settler, &expr->prim.operands);
        return;
    case CORE_FUNCTION:
        expr->function = arena_copy(settler->arena, expr->function, sizeof *expr->function);
        bind_all(settler, &expr->function->params);
        return;
    case CORE_APPLY:
        COPY_ITEMS(settler, &expr->apply.arguments);
        return;
    case CORE_ASSIGN:
        expr->assign.var = settled_atom(settler, expr->assign.var)->var;
        return;
    case CORE_SWITCH:
        COPY_ITEMS(settler, &expr->select.cases);
        return;
    case CORE_JOIN:
        bind_joins(settler, &expr->join.joins);
        return;
    case CORE_JUMP:
        expr->jump.target = map_get(&settler->joins, expr->jump.target);
        COPY_ITEMS(settler, &expr->jump.arguments);
        return;
    case CORE_TRY:
        expr->attempt.exception = bind(settler, expr->attempt.exception);
        return;
    case CORE_VAR:
    case CORE_INT:
    case CORE_FLOAT:
    case CORE_DATA:
    case CORE_LET:
    case CORE_IF:
    case CORE_UNREACHABLE:
        return;
    }
}

static void settle_expr(void *context, Core **slot) {
    Settler *settler = context;
    if (core_is_atom(*slot)) {
        if ((*slot)->kind == CORE_VAR)
            *slot = settled_atom(settler, (*slot)->var);
        return;
    }
    Core *expr = *slot = arena_copy(settler->arena, *slot, sizeof **slot);
    if (expr->kind == CORE_LET) {
        settle_let(settler, expr);
    } else {
        settle_fields(settler, expr);
        core_visit_parts(expr, settle_expr, settler);
    }
}

// A large function has an arena of its own, which is freed if it is simplified again.
void settle(Optimiser *opt, KnownFunction *known) {
    enum { SMALLEST_IN_OWN_ARENA = 150 };
    Arena own = {.lifespan = LIFESPAN_LONG};
    bool is_large = known->var && known->rough_size >= SMALLEST_IN_OWN_ARENA;
    Settler settler = {opt, is_large ? &own : &opt->program->settled};
    bind_all(&settler, &known->function->params);
    settle_expr(&settler, &known->function->body);
    if (is_large && !known->code) {
        known->code = ARENA_NEW(&opt->arena, Arena);
        VEC_PUSH(&opt->arena, &opt->own_arenas, known->code);
    }
    if (known->code) {
        arena_free(known->code);
        *known->code = own;
    }
}

void settle_finish(Optimiser *opt) {
    VEC_EACH (own, &opt->own_arenas)
        arena_adopt(&opt->program->settled, *own);
}
