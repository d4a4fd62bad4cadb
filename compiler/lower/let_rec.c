// Recursive definitions of values. The checker has made sure that no right side looks inside a
// value of the group, so it is enough that each has an address before the others are computed:
//  - a block is allocated empty, and filled in afterwards;
//  - a function that is the result of some computation is called through a cell;
//  - anything else has no use for the group, and is computed first.
#include "compiler/lower/expressions.h"

typedef struct {
    Lowerer *lower;
    Map members; // the variables of the group
    Map bound;   // from a variable of a right side to its definition
    bool is_mentioned;
    const Core *result; // the block or function that a right side gives
} Group;

typedef struct {
    CoreBinding binding;
    const Core *model; // the MAKE_BLOCK, MAKE_ARRAY or function that it ends in
    CoreVar *cell;     // of a function
} Deferred;

static void survey(void *context, Core **slot) {
    Group *group = context;
    Core *expr = *slot;
    if (expr->kind == CORE_VAR && map_get(&group->members, expr->var))
        group->is_mentioned = true;
    if (expr->kind == CORE_LET)
        VEC_EACH (binding, &expr->let.bindings)
            if (binding->var)
                map_put(group->lower->scratch, &group->bound, binding->var, binding->bound);
    core_visit_parts(expr, survey, group);
}

static void find_result(void *context, Core **slot) {
    Group *group = context;
    Core *expr = *slot;
    if (expr->kind == CORE_VAR) {
        Core *definition = map_get(&group->bound, expr->var);
        if (definition)
            visit_results(&definition, false, find_result, group);
    } else if (core_is_prim(expr, PRIM_OPAQUE)) {
        find_result(group, expr->prim.operands.items); // the block of an inner group
    } else if (expr->kind == CORE_FUNCTION || core_is_prim(expr, PRIM_MAKE_BLOCK) ||
               core_is_prim(expr, PRIM_MAKE_ARRAY)) {
        group->result = expr;
    }
}

static void erase_mentions(void *context, Core **slot) {
    Group *group = context;
    if ((*slot)->kind == CORE_VAR && map_get(&group->members, (*slot)->var))
        *slot = emit_unit(group->lower);
    core_visit_parts(*slot, erase_mentions, group);
}

static Core *forwarder(Lowerer *lower, const Deferred *deferred) {
    const CoreFunction *model = deferred->model->function;
    CoreVarVec params = {0};
    CoreVec arguments = {0};
    VEC_EACH (param, &model->params) {
        VEC_PUSH(lower->arena, &params, emit_temporary(lower, (*param)->type));
        VEC_PUSH(lower->arena, &arguments, emit_var(lower, VEC_LAST(&params)));
    }
    Core *callee = emit_mutable_field(lower, emit_var(lower, deferred->cell), 0);
    Core *call = core_apply(lower->program, callee, arguments, NULL);
    return emit_function(lower, params, call, model->place);
}

// Gives the value its address. A function's is that of a new member of `functions`.
static void reserve(Lowerer *lower, Block *block, Deferred *deferred, CoreBindingVec *functions) {
    const Core *model = deferred->model;
    CoreVar *var = deferred->binding.var;
    if (model->kind == CORE_PRIM) {
        block_bind(lower, block, var,
                   emit_empty_block(lower, model->prim, model->prim.operands.count, model->place));
        return;
    }
    deferred->cell =
        block_name(lower, block, emit_empty_block(lower, (CorePrim){0}, 1, model->place));
    VEC_PUSH(lower->scratch, functions,
             (CoreBinding){.var = var, .bound = forwarder(lower, deferred)});
}

static Core *fill(Lowerer *lower, const Deferred *deferred) {
    Core *bound = deferred->binding.bound;
    if (deferred->cell)
        return emit_set_field(lower, emit_var(lower, deferred->cell), 0, bound);
    Block block = {0};
    CoreVar *source = block_name(lower, &block, bound);
    for (uint32_t i = 0; i < deferred->model->prim.operands.count; i++) {
        Core *field = emit_field(lower, emit_var(lower, source), i);
        field->prim.is_mutable = deferred->model->prim.is_mutable;
        block_run(lower, &block,
                  emit_set_field(lower, emit_var(lower, deferred->binding.var), i, field));
    }
    return block_finish(lower, &block, emit_unit(lower));
}

void lower_recursive_group(Lowerer *lower, Block *block, CoreBindingVec bindings) {
    Group group = {.lower = lower};
    CoreBindingVec functions = {0};
    VEC(Deferred) deferred = {0};
    VEC_EACH (binding, &bindings)
        map_put(lower->scratch, &group.members, binding->var, binding->var);

    VEC_EACH (binding, &bindings) {
        if (binding->bound->kind == CORE_FUNCTION) {
            VEC_PUSH(lower->scratch, &functions, *binding);
            continue;
        }
        group.is_mentioned = false;
        group.result = NULL;
        survey(&group, &binding->bound);
        if (group.is_mentioned)
            visit_results(&binding->bound, false, find_result, &group);
        if (group.result) {
            VEC_PUSH(lower->scratch, &deferred, (Deferred){*binding, group.result, NULL});
        } else {
            erase_mentions(&group, &binding->bound);
            block_bind(lower, block, binding->var, binding->bound);
        }
    }

    VEC_EACH (one, &deferred)
        reserve(lower, block, one, &functions);
    VEC_EACH (function, &functions) {
        block_bind(lower, block, function->var, function->bound);
        VEC_LAST(&block->bindings).recursive_count =
            function == functions.items ? functions.count : 0;
    }
    VEC_EACH (one, &deferred)
        block_run(lower, block, fill(lower, one));
}
