// Turns a raise into a jump, where the nearest handler is in the same function and has an arm for
// that very exception. If nothing else can raise a local exception, its arm leaves the handler, and
// a handler with no arms goes.
//
// A jump records no backtrace, so a raise that would is left alone if the program can read one.
#include "compiler/opt/optimiser.h"

// An arm of a handler, which starts with `if exception == slot`, or the same of its first field.
typedef struct {
    Optimiser *opt;
    const CoreVar *exception;
    Core *slot;
    bool has_arguments;
    const CoreVar *head; // that first field
    CoreJoin *join;
    uint32_t slot_uses; // that are accounted for, and cannot let the exception be raised
    uint32_t jumps;
    bool needs_whole;
} Arm;

// The slots that `exception` declarations make are all different.
static bool is_declared_slot(Optimiser *opt, const Core *atom) {
    const Core *definition = opt_definition(opt, atom);
    return atom->kind != CORE_VAR || opt_info(opt, atom->var)->is_slot ||
           (definition && opt_makes_slot(definition));
}

static bool is_var(const Core *expr, const CoreVar *var) {
    return var && expr->kind == CORE_VAR && expr->var == var;
}

// Whether the code does more with the exception than read its arguments.
static void find_other_use(void *context, Core **slot) {
    Arm *arm = context;
    Core *expr = *slot;
    arm->needs_whole |= is_var(expr, arm->exception) || is_var(expr, arm->head);
    if (!opt_is_prim(expr, PRIM_FIELD) || expr->prim.index == 0 || expr->prim.is_mutable ||
        !is_var(expr->prim.operands.items[0], arm->exception))
        core_visit_parts(expr, find_other_use, arm);
}

static void redirect(Arm *arm, Core **slot);

static void redirect_part(void *arm, Core **slot) {
    redirect(arm, slot);
}

static void redirect(Arm *arm, Core **slot) {
    Optimiser *opt = arm->opt;
    Core *expr = *slot;
    if (expr->kind == CORE_TRY) {
        redirect(arm, &expr->attempt.handler);
    } else if (opt_is_prim(expr, PRIM_RAISE)) {
        Core *raised = expr->prim.operands.items[0];
        const Core *made = arm->has_arguments ? opt_definition(opt, raised) : NULL;
        bool is_made = made && made->prim.op == PRIM_MAKE_BLOCK && made->prim.tag == 0;
        bool is_data =
            arm->has_arguments && raised->kind == CORE_DATA && raised->data->fields.count;
        const Core *head = is_made   ? made->prim.operands.items[0]
                           : is_data ? raised->data->fields.items[0]
                                     : raised;
        if (!opt_same_atom(head, arm->slot) ||
            (opt->reads_backtraces && expr->prim.raise_mode != RAISE_UNTRACED))
            return;
        *slot = core_jump(opt->program, arm->join, expr->prim.operands);
        arm->jumps++;
        arm->slot_uses += !is_made || opt_info(opt, raised->var)->uses == 1;
    } else if (expr->kind != CORE_FUNCTION) {
        core_visit_parts(expr, redirect_part, arm);
    }
}

// Takes the test off the front of `code`, and gives the IF that follows it, or NULL.
static Core *read_test(Arm *arm, Core *code) {
    if (code->kind != CORE_LET || code->let.bindings.count > 2 || code->let.body->kind != CORE_IF)
        return NULL;
    const CoreBinding *first = code->let.bindings.items, *last = &VEC_LAST(&code->let.bindings);
    if (first != last) {
        if (!opt_is_prim(first->bound, PRIM_FIELD) || first->bound->prim.index != 0 ||
            !is_var(first->bound->prim.operands.items[0], arm->exception))
            return NULL;
        arm->head = first->var;
    }
    const CorePrim *test = &last->bound->prim;
    if (!opt_is_prim(last->bound, PRIM_TEST) || test->condition != COND_EQ ||
        !is_var(code->let.body->branch.test, last->var) || opt_info(arm->opt, last->var)->uses != 1)
        return NULL;
    arm->has_arguments = is_var(test->operands.items[0], arm->head);
    arm->slot = test->operands.items[1];
    bool tests_exception = arm->has_arguments || is_var(test->operands.items[0], arm->exception);
    return tests_exception && is_declared_slot(arm->opt, arm->slot) ? code->let.body : NULL;
}

static bool only_passes_on(const Core *handler, const CoreVar *exception) {
    while (handler->kind == CORE_LET && handler->let.bindings.count <= 2 &&
           prune_can_drop(handler->let.bindings.items[0].bound) &&
           prune_can_drop(VEC_LAST(&handler->let.bindings).bound))
        handler = handler->let.body;
    return opt_is_prim(handler, PRIM_RAISE) && !handler->place &&
           is_var(handler->prim.operands.items[0], exception);
}

// Each arm that is jumped to becomes a join around the `try`. Its parameter is the handler's own
// variable, which the simplifier tells apart as it copies.
static bool shorten_try(Optimiser *opt, Core **slot) {
    Core *attempt = *slot, *branch;
    CoreVar *exception = attempt->attempt.exception;
    CoreJoinVec joins = {0};
    Arm arm = {opt, exception};
    for (Core **rest = &attempt->attempt.handler; (branch = read_test(&arm, *rest));) {
        Core *test = *rest;
        arm = (Arm){
            opt, exception, arm.slot, arm.has_arguments, arm.head, core_new_join(opt->program), 1};
        find_other_use(&arm, &branch->branch.if_true);
        if (!arm.needs_whole)
            redirect(&arm, &attempt->attempt.body);
        rest = &branch->branch.if_false;
        if (arm.jumps == 0)
            continue;
        VEC_PUSH(opt->program->arena, &arm.join->params, exception);
        arm.join->body = branch->branch.if_true;
        VEC_PUSH(opt->program->arena, &joins, arm.join);
        branch->branch.if_true =
            core_jump(opt->program, arm.join, CORE_VEC(opt->program, opt_atom(opt, exception)));
        if (opt_is_local(opt, arm.slot) && opt_info(opt, arm.slot->var)->uses == arm.slot_uses)
            test->let.body = branch->branch.if_false;
    }
    if (joins.count == 0)
        return false;
    bool is_needless = only_passes_on(attempt->attempt.handler, exception);
    *slot = core_join(opt->program, joins.items[0], is_needless ? attempt->attempt.body : attempt,
                      false);
    (*slot)->join.joins = joins;
    return true;
}

typedef struct {
    Optimiser *opt;
    bool has_changed;
} Shortener;

static void shorten(void *context, Core **slot) {
    Shortener *shortener = context;
    core_visit_parts(*slot, shorten, shortener);
    if ((*slot)->kind == CORE_TRY)
        shortener->has_changed |= shorten_try(shortener->opt, slot);
}

bool local_exceptions_shorten(Optimiser *opt, Core **body) {
    Shortener shortener = {opt};
    shorten(&shortener, body);
    return shortener.has_changed;
}
