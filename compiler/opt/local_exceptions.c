// Turns a raise into a jump, where the nearest handler is in the same function and has an arm for
// that very exception. If nothing else can raise a local exception, its arm leaves the handler, and
// a handler with no arms goes. So does a `try` whose body
// can no longer raise, to which end a bounds check becomes a jump too.
//
// A jump records no backtrace, so a raise that would is left alone if the program can read one.
#include "compiler/opt/optimiser.h"

// An arm of a handler, which starts with `if exception == slot`, or the same of its first field.
typedef struct {
    Optimiser *opt;
    const CoreVar *exception;
    Core *slot; // NULL for a handler that ignores the exception
    bool has_arguments;
    const CoreVar *head; // that first field
    CoreJoin *join;
    uint32_t slot_uses; // that are accounted for, and cannot let the exception be raised
    uint32_t jumps;
    bool needs_whole;
    Core *bound_error; // what a failed bounds check passes to the arm, or NULL to leave those alone
} Arm;

// The slots that `exception` declarations make are all different.
static bool is_declared_slot(Optimiser *opt, const Core *atom) {
    const Core *definition = opt_definition(atom);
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

// What a body may do that raises, or lets a signal handler raise.
typedef struct {
    bool raises, calls_or_loops, allocates, writes;
} Risks;

static void find_risks(void *context, Core **slot) {
    Risks *risks = context;
    Core *expr = *slot;
    CoreEffect effect = expr->kind == CORE_PRIM ? core_prim_effect(&expr->prim) : EFFECT_PURE;
    risks->raises |= effect == EFFECT_RAISES;
    risks->calls_or_loops |= (effect == EFFECT_CALLS && expr->prim.op != PRIM_KEEP) ||
                             expr->kind == CORE_APPLY || expr->kind == CORE_FUNCTION ||
                             expr->kind == CORE_TRY || opt_is_call(expr) ||
                             (expr->kind == CORE_JOIN && expr->join.is_loop);
    risks->allocates |= effect == EFFECT_ALLOCATES || opt_is_prim(expr, PRIM_ARRAY_GET);
    risks->writes |= effect == EFFECT_WRITES || expr->kind == CORE_ASSIGN;
    if (!risks->calls_or_loops)
        core_visit_parts(expr, find_risks, risks);
}

// What a signal handler raises in a body that writes nothing might as well have come just before.
static bool is_quiet(Core *body, bool may_raise) {
    Risks risks = {0};
    find_risks(&risks, &body);
    return !risks.calls_or_loops && !(risks.allocates && risks.writes) &&
           (may_raise || !risks.raises);
}

static Core *bound_error(Optimiser *opt, Core *slot) {
    CoreProgram *program = opt->program;
    CoreData *error = core_new_data(program, DATA_BLOCK);
    VEC_PUSH(program->arena, &error->fields, slot);
    VEC_PUSH(program->arena, &error->fields,
             core_string(program, name_of(program->names, "index out of bounds")));
    return core_data(program, error);
}

static bool catches_bound_errors(const Arm *arm) {
    const CoreData *slot = arm->slot->kind == CORE_DATA ? arm->slot->data : NULL;
    return arm->has_arguments && slot && slot->kind == DATA_SYMBOL &&
           name_is(slot->text, "caml_exn_Invalid_argument");
}

static void redirect_check(Arm *arm, Core **slot) {
    CoreProgram *program = arm->opt->program;
    CorePrim fails = {
        .op = PRIM_TEST, .condition = COND_UNSIGNED_GE, .operands = (*slot)->prim.operands};
    *slot = core_if(program, core_prim(program, fails, NULL),
                    core_jump(program, arm->join, CORE_VEC(program, arm->bound_error)),
                    core_int(program, 0));
    arm->jumps++;
}

static void redirect(Arm *arm, Core **slot);

static void redirect_part(void *arm, Core **slot) {
    redirect(arm, slot);
}

static void redirect_raise(Arm *arm, Core **slot) {
    Optimiser *opt = arm->opt;
    const CorePrim *raise = &(*slot)->prim;
    Core *raised = raise->operands.items[0];
    const Core *made = arm->has_arguments ? opt_definition(raised) : NULL;
    bool is_made = made && made->prim.op == PRIM_MAKE_BLOCK && made->prim.tag == 0;
    bool is_data = arm->has_arguments && raised->kind == CORE_DATA && raised->data->fields.count;
    const Core *head = is_made   ? made->prim.operands.items[0]
                       : is_data ? raised->data->fields.items[0]
                                 : raised;
    if ((arm->slot && !opt_same_atom(head, arm->slot)) ||
        (opt->reads_backtraces && raise->raise_mode != RAISE_UNTRACED))
        return;
    *slot = core_jump(opt->program, arm->join, raise->operands);
    arm->jumps++;
    arm->slot_uses += !is_made || opt_info(opt, raised->var)->uses == 1;
}

static void redirect(Arm *arm, Core **slot) {
    Core *expr = *slot;
    if (expr->kind == CORE_TRY)
        redirect(arm, &expr->attempt.handler);
    else if (opt_is_prim(expr, PRIM_RAISE))
        redirect_raise(arm, slot);
    else if (opt_is_prim(expr, PRIM_CHECK_BOUND) && arm->bound_error)
        redirect_check(arm, slot);
    else if (expr->kind != CORE_FUNCTION)
        core_visit_parts(expr, redirect_part, arm);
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

// An arm that is jumped to becomes a join around the `try`. Its parameter is the handler's own
// variable, which the simplifier tells apart as it copies. Returns whether it did.
static bool detach_arm(Arm *arm, Core *attempt, Core **code, CoreJoinVec *joins) {
    Optimiser *opt = arm->opt;
    CoreVar *exception = attempt->attempt.exception;
    find_other_use(arm, code);
    if (arm->needs_whole)
        return false;
    if ((!arm->slot || catches_bound_errors(arm)) && !opt->reads_backtraces &&
        is_quiet(attempt->attempt.body, true))
        arm->bound_error = arm->slot ? bound_error(opt, arm->slot) : core_int(opt->program, 0);
    arm->join = core_new_join(opt->program);
    redirect(arm, &attempt->attempt.body);
    if (arm->jumps == 0)
        return false;
    VEC_PUSH(opt->program->arena, &arm->join->params, exception);
    arm->join->body = *code;
    VEC_PUSH(opt->program->arena, joins, arm->join);
    *code = core_jump(opt->program, arm->join, CORE_VEC(opt->program, opt_atom(opt, exception)));
    return true;
}

static CoreJoinVec detach_arms(Optimiser *opt, Core *attempt) {
    CoreVar *exception = attempt->attempt.exception;
    CoreJoinVec joins = {0};
    Arm arm = {opt, exception};
    Core **rest = &attempt->attempt.handler, *branch;
    if (opt_info(opt, exception)->uses == 0) {
        detach_arm(&arm, attempt, rest, &joins);
        return joins;
    }
    for (; (branch = read_test(&arm, *rest)); rest = &branch->branch.if_false) {
        arm = (Arm){opt, exception, arm.slot, arm.has_arguments, arm.head, .slot_uses = 1};
        if (detach_arm(&arm, attempt, &branch->branch.if_true, &joins) && opt_is_local(arm.slot) &&
            opt_info(opt, arm.slot->var)->uses == arm.slot_uses)
            (*rest)->let.body = branch->branch.if_false;
    }
    return joins;
}

static bool shorten_try(Optimiser *opt, Core **slot) {
    Core *attempt = *slot;
    CoreJoinVec joins = detach_arms(opt, attempt);
    if (only_passes_on(attempt->attempt.handler, attempt->attempt.exception) ||
        is_quiet(attempt->attempt.body, false))
        *slot = attempt->attempt.body;
    if (joins.count > 0) {
        *slot = core_join(opt->program, joins.items[0], *slot, false);
        (*slot)->join.joins = joins;
    }
    return *slot != attempt;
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
