#include "compiler/lower/callees.h"

#include "compiler/lower/emit.h"

enum { MOST_STEPS = 64 };

// Stands for what cannot be seen from here, but is a plain function as a rule: a member of another
// unit, or a function that is still being lowered.
static const Core presumed_plain = {.kind = CORE_UNREACHABLE};

typedef struct {
    const Lowerer *lower;
    unsigned steps;
} Search;

// What an expression comes to: a function that has been given some arguments, or a block.
typedef struct {
    const Core *expr; // NULL if that is not plain
    uint32_t given;
} Origin;

static bool is_fixed_prim(const Core *expr, CoreOp op) {
    return expr->kind == CORE_PRIM && expr->prim.op == op && !expr->prim.is_mutable;
}

void callees_note(Lowerer *lower, const CoreVar *var, const Core *bound) {
    if (bound->kind != CORE_PRIM || is_fixed_prim(bound, PRIM_FIELD) ||
        bound->prim.op == PRIM_MAKE_BLOCK)
        map_put(lower->scratch, &lower->functions, var, bound);
}

void callees_note_recursive(Lowerer *lower, const CoreVar *var) {
    map_put(lower->scratch, &lower->functions, var, &presumed_plain);
}

static Origin origin_of(Search *search, const Core *expr);

static Origin origin_of_var(Search *search, const CoreVar *var) {
    const Core *bound = map_get(&search->lower->functions, var);
    bool is_unit = !bound && var->role == ROLE_MODULE && var->path;
    return is_unit ? (Origin){&presumed_plain} : origin_of(search, bound);
}

static Origin origin_of_field(Search *search, const CorePrim *field) {
    const Core *block = origin_of(search, field->operands.items[0]).expr;
    if (block == &presumed_plain)
        return (Origin){block};
    bool is_made = block && block->kind == CORE_PRIM && field->index < block->prim.operands.count;
    return origin_of(search, is_made ? block->prim.operands.items[field->index] : NULL);
}

static Origin origin_of_call(Search *search, const Core *call) {
    Origin callee = origin_of(search, call->apply.callee);
    if (!callee.expr || callee.expr->kind != CORE_FUNCTION)
        return callee;
    const CoreFunction *function = callee.expr->function;
    callee.given += call->apply.arguments.count;
    if (callee.given < function->params.count)
        return callee;
    return origin_of(search, callee.given == function->params.count ? function->body : NULL);
}

static Origin origin_of(Search *search, const Core *expr) {
    if (!expr || ++search->steps > MOST_STEPS)
        return (Origin){0};
    if (expr->kind == CORE_VAR)
        return origin_of_var(search, expr->var);
    if (expr->kind == CORE_LET)
        return origin_of(search, expr->let.body);
    if (expr->kind == CORE_APPLY)
        return origin_of_call(search, expr);
    if (expr->kind == CORE_IF && expr->branch.test->kind == CORE_INT)
        return origin_of(search,
                         expr->branch.test->integer ? expr->branch.if_true : expr->branch.if_false);
    if (is_fixed_prim(expr, PRIM_FIELD))
        return origin_of_field(search, &expr->prim);
    bool is_origin = expr == &presumed_plain || expr->kind == CORE_FUNCTION ||
                     is_fixed_prim(expr, PRIM_MAKE_BLOCK);
    return (Origin){is_origin ? expr : NULL};
}

typedef struct {
    const CoreVar *reference;
    bool is_found;
} AssignmentSearch;

static void find_assignment(void *context, Core **slot) {
    AssignmentSearch *search = context;
    Core *expr = *slot;
    const Core *block = core_is_prim(expr, PRIM_SET_FIELD) ? expr->prim.operands.items[0] : NULL;
    search->is_found |= block && block->kind == CORE_VAR && block->var == search->reference;
    if (expr->kind != CORE_FUNCTION)
        core_visit_parts(expr, find_assignment, search);
}

// Whether the callee is `!f`, for a local reference that an argument assigns. That is just a
// variable to ocamlopt, which reads it at the call.
static bool is_assigned_variable(const Lowerer *lower, const Core *callee, CoreVec arguments) {
    const Core *block = core_is_prim(callee, PRIM_FIELD) ? callee->prim.operands.items[0] : NULL;
    if (!block || block->kind != CORE_VAR || map_get(&lower->globals, block->var))
        return false;
    const Core *made = map_get(&lower->functions, block->var);
    if (!made || !core_is_prim(made, PRIM_MAKE_BLOCK) || made->prim.operands.count != 1)
        return false;
    AssignmentSearch search = {block->var};
    VEC_EACH (argument, &arguments)
        find_assignment(&search, argument);
    return search.is_found;
}

bool callee_comes_last(const Lowerer *lower, const Core *callee, CoreVec arguments) {
    return origin_of(&(Search){lower}, callee).expr ||
           is_assigned_variable(lower, callee, arguments);
}
