#include "compiler/opt/optimiser.h"

VarInfo *opt_new_info(Optimiser *opt, const CoreVar *var) {
    Arena *arena = var->id >= opt->first_round_var ? opt->scratch : &opt->arena;
    VarInfo *info = ARENA_NEW(arena, VarInfo);
    if (var->info) {
        *info = *var->info;
        info->is_shared = false;
    }
    return ((CoreVar *)var)->info = info;
}

Core *opt_atom(Optimiser *opt, CoreVar *var) {
    VarInfo *info = opt_info(opt, var);
    if (info->atom)
        return info->atom;
    CoreProgram *program = opt->program;
    Arena *nodes = program->nodes;
    program->nodes = var->id >= opt->first_round_var ? nodes : program->arena;
    info->atom = core_var(program, var);
    program->nodes = nodes;
    return info->atom;
}

CoreVar *opt_temporary(Optimiser *opt, Rep rep, const CoreType *type) {
    return core_new_var(opt->program, NULL, rep, rep == REP_VALUE ? type : NULL);
}

Core *opt_unary(Optimiser *opt, CorePrim prim, Core *operand, const CorePlace *place) {
    prim.operands = CORE_VEC(opt->program, operand);
    return core_prim(opt->program, prim, place);
}

bool opt_same_atom(const Core *a, const Core *b) {
    if (a->kind != b->kind || a->rep != b->rep)
        return false;
    if (a->kind == CORE_VAR)
        return a->var == b->var;
    if (a->kind == CORE_DATA && a->data->kind == DATA_SYMBOL && b->data->kind == DATA_SYMBOL)
        return a->data->text == b->data->text;
    // Floats are the same only if their bits are, and `integer` overlays those.
    return a->kind == CORE_DATA ? a->data == b->data : a->integer == b->integer;
}

bool opt_is_made_here(const Core *atom) {
    const Core *definition = opt_definition(atom);
    CoreOp op = definition ? definition->prim.op : PRIM_OPAQUE;
    return opt_is_local(atom) && (opt_known_function(atom) || op == PRIM_BOX ||
                                  (op >= PRIM_MAKE_BLOCK && op <= PRIM_MAKE_ARRAY));
}

bool opt_is_integer(const Core *atom) {
    return atom->kind == CORE_INT || core_type_is_int(atom->type);
}

bool opt_makes_slot(const Core *expr) {
    return opt_is_prim(expr, PRIM_MAKE_BLOCK) && expr->prim.tag == TAG_OBJECT;
}

bool opt_is_call(const Core *expr) {
    return expr->kind == CORE_APPLY ||
           (opt_is_prim(expr, PRIM_C_CALL) && !expr->prim.external->no_alloc);
}

typedef struct {
    CoreVisitor *visit;
    void *context;
    bool enters_tries;
} ReturnWalk;

static void visit_returns(const ReturnWalk *walk, Core **body) {
    Core *expr = *body;
    switch (expr->kind) {
    case CORE_LET:
        visit_returns(walk, &expr->let.body);
        return;
    case CORE_IF:
        visit_returns(walk, &expr->branch.if_true);
        visit_returns(walk, &expr->branch.if_false);
        return;
    case CORE_SWITCH:
        VEC_EACH (item, &expr->select.cases)
            visit_returns(walk, &item->body);
        if (expr->select.otherwise)
            visit_returns(walk, &expr->select.otherwise);
        return;
    case CORE_JOIN:
        visit_returns(walk, &expr->join.body);
        VEC_EACH (join, &expr->join.joins)
            visit_returns(walk, &(*join)->body);
        return;
    case CORE_TRY:
        if (walk->enters_tries)
            visit_returns(walk, &expr->attempt.body);
        visit_returns(walk, &expr->attempt.handler);
        return;
    default:
        if (!core_never_returns(expr))
            walk->visit(walk->context, body);
    }
}

void opt_visit_returns(Core **body, CoreVisitor *visit, void *context) {
    visit_returns(&(ReturnWalk){visit, context, .enters_tries = true}, body);
}

void opt_visit_tails(Core **body, CoreVisitor *visit, void *context) {
    visit_returns(&(ReturnWalk){visit, context}, body);
}
