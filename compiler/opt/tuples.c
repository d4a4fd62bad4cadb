// Compares tuples a component at a time, each by its own type. One that is made only to be
// compared is then never allocated.
#include "compiler/opt/simplify.h"

enum { MOST_COMPONENTS = 4 };

static bool is_short_tuple(const CoreType *type) {
    return type && type->kind == CORE_TYPE_TUPLE && type->count <= MOST_COMPONENTS;
}

bool tuples_are_flat(const CoreType *type) {
    if (!is_short_tuple(type))
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (!type->arguments[i] || type->arguments[i]->kind > CORE_TYPE_STRING)
            return false;
    return true;
}

static bool is_made_here(const Core *atom) {
    const Core *definition = opt_definition(atom);
    return definition && definition->prim.op == PRIM_MAKE_BLOCK;
}

// The comparison `expr`, but of one component, and by `condition` if it is a test.
static Core *on_component(Optimiser *opt, const Core *expr, uint32_t index,
                          CoreCondition condition) {
    CorePrim prim = {.op = expr->prim.op, .condition = condition};
    prim.subject = types_presume(opt, expr->prim.subject->arguments[index]);
    VEC_EACH (tuple, &expr->prim.operands) {
        Core *field = opt_unary(opt, (CorePrim){.op = PRIM_FIELD, .index = index}, *tuple, NULL);
        field->type = prim.subject;
        VEC_PUSH(opt->program->arena, &prim.operands, field);
    }
    return core_prim(opt->program, prim, expr->place);
}

// The first components that differ decide. A NaN differs from all, and then fails any test but <>.
static Core *from_component(Optimiser *opt, const Core *expr, uint32_t index) {
    CoreProgram *program = opt->program;
    CoreCondition condition = expr->prim.condition;
    Core *verdict = on_component(opt, expr, index, condition);
    if (index + 1 == expr->prim.subject->count)
        return verdict;
    Core *rest = from_component(opt, expr, index + 1);
    if (expr->prim.op == PRIM_POLY_COMPARE) {
        CoreVar *order = opt_temporary(opt, REP_VALUE, core_simple_type(CORE_TYPE_INT));
        Core *atom = opt_atom(opt, order);
        return core_let_one(program, order, verdict, core_if(program, atom, atom, rest));
    }
    if (condition <= COND_NE)
        verdict = core_int(program, condition == COND_NE);
    return core_if(program, on_component(opt, expr, index, COND_EQ), rest, verdict);
}

Core *tuples_fold_comparison(Optimiser *opt, const Core *expr) {
    const CorePrim *prim = &expr->prim;
    bool asks_once = prim->op == PRIM_POLY_COMPARE || prim->condition <= COND_NE;
    bool saves_block =
        is_short_tuple(prim->subject) && asks_once &&
        (is_made_here(prim->operands.items[0]) || is_made_here(prim->operands.items[1]));
    if (!saves_block && !tuples_are_flat(prim->subject))
        return NULL;
    if (prim->guard == GUARD_NONE)
        return guard_comparison(opt, expr, prim->subject);
    Core *comparison = from_component(opt, expr, 0);
    comparison->type = core_simple_type(CORE_TYPE_INT);
    return simplify_value(opt, env_new(opt, NULL), comparison);
}
