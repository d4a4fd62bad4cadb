// `match`, `try`, and the patterns of `let` and of parameters.
#include "compiler/lower/callees.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/match_matrix.h"

// ---- Subjects

static bool is_tuple_of(const Core *expr, uint32_t width) {
    return core_is_prim(expr, PRIM_MAKE_BLOCK) && expr->prim.tag == 0 && !expr->prim.is_mutable &&
           expr->prim.operands.count == width;
}

// Turns the results of an expression of a tuple type into jumps with their components.
typedef struct {
    Lowerer *lower;
    uint32_t width;
    const Core *allocation; // a result that builds the tuple on the spot
    CoreJoin *join;
} Unpacker;

static void find_allocation(void *context, Core **slot) {
    Unpacker *unpacker = context;
    if (is_tuple_of(*slot, unpacker->width))
        unpacker->allocation = *slot;
}

static void jump_with_components(void *context, Core **slot) {
    const Unpacker *unpacker = context;
    Lowerer *lower = unpacker->lower;
    Block block = {0};
    CoreVec components = {0};
    if (is_tuple_of(*slot, unpacker->width)) {
        components = (*slot)->prim.operands;
    } else {
        CoreVar *tuple = block_name(lower, &block, *slot);
        for (uint32_t i = 0; i < unpacker->width; i++)
            VEC_PUSH(lower->arena, &components, emit_field(lower, emit_var(lower, tuple), i));
    }
    *slot = block_finish(lower, &block, core_jump(lower->program, unpacker->join, components));
}

static Occurrence *unbuilt_tuple(Lowerer *lower, CoreVarVec components, const CoreType *type,
                                 const CorePlace *site) {
    Occurrence *tuple = ARENA_NEW(lower->scratch, Occurrence);
    *tuple = (Occurrence){.access = ACCESS_UNBUILT_TUPLE, .type = type, .site = site};
    VEC_EACH (component, &components)
        VEC_PUSH(lower->scratch, &tuple->children, occurrence_of(lower, *component));
    return tuple;
}

// Evaluates `value`. If it is about to be taken apart as a tuple of `width` components, the
// tuples that it would build are left unbuilt. `width` is 0 otherwise.
static Occurrence *evaluate_subject(Lowerer *lower, Block *block, Core *value, uint32_t width) {
    Unpacker unpacker = {.lower = lower, .width = width};
    if (width > 0 && !block->is_top)
        visit_results(&value, true, find_allocation, &unpacker);
    if (!unpacker.allocation)
        return occurrence_of(lower, block_name(lower, block, value));

    const CoreType *type = value->type;
    CoreVarVec components;
    VEC_ALLOC(lower->arena, &components, width);
    if (unpacker.allocation == value) {
        for (uint32_t i = width; i-- > 0;)
            components.items[i] = block_name(lower, block, value->prim.operands.items[i]);
    } else {
        bool is_typed = type && type->kind == CORE_TYPE_TUPLE && type->count == width;
        for (uint32_t i = 0; i < width; i++)
            components.items[i] = emit_temporary(lower, is_typed ? type->arguments[i] : NULL);
        CoreJoin *join = unpacker.join = core_new_join(lower->program);
        join->params = components;
        join->body = emit_hole(lower, NULL);
        replace_results(&value, true, jump_with_components, &unpacker);
        block_nest(block, core_join(lower->program, join, value, false), join->body);
    }
    return unbuilt_tuple(lower, components, type, unpacker.allocation->place);
}

// The number of components if `pattern` takes a tuple apart without naming it; otherwise 0.
static uint32_t unpacked_width(const TypedPattern *pattern) {
    if (pattern->kind == TPAT_OR)
        return unpacked_width(pattern->either.right) ? unpacked_width(pattern->either.left) : 0;
    return pattern->kind == TPAT_TUPLE ? pattern->items.count : 0;
}

static uint32_t cases_width(TypedCaseVec cases) {
    uint32_t width = 0;
    VEC_EACH (one, &cases) {
        if (!one->pattern || one->pattern->kind == TPAT_ANY)
            continue;
        width = unpacked_width(one->pattern);
        if (width == 0)
            break;
    }
    return width;
}

// ---- Single patterns

// Jumps to `arm` if the row matches, and gives the arm its code.
static Core *match_one(Lowerer *lower, MatchRow row, Core *code, Refutation refutation) {
    Exit *fail = refutation.is_possible || lower->options.safer_matching ? exit_new(lower) : NULL;
    Core *decision = match_rows(lower, (Rows){&row, 1, 1}, fail);
    CoreJoinVec joins = {0};
    exit_define(lower, row.arm->exit, code, &joins);
    if (fail && fail->use_count > 0)
        exit_define(lower, fail, emit_failure(lower, "Match_failure", refutation.span), &joins);
    return exit_enclose(lower, joins, decision);
}

// Code that would read a part of the subject, or NULL unless only immutable fields lead there.
static Core *path_to(Lowerer *lower, const Occurrence *at) {
    if (at->var)
        return emit_var(lower, at->var);
    Core *parent = at->access == ACCESS_FIELD ? path_to(lower, at->parent) : NULL;
    return parent ? emit_field(lower, parent, at->index) : NULL;
}

// The top level cannot go on inside a match, and would keep the subject for good. So a match of its
// own hands the variables out in a tuple.
static void bind_through_tuple(Lowerer *lower, Block *block, const TypedPattern *pattern,
                               Core *value, Refutation refutation) {
    Block own = {0};
    Occurrence *subject = evaluate_subject(lower, &own, value, unpacked_width(pattern));
    MatchRow row = row_new(lower, arm_new(lower, pattern), subject, pattern);
    CoreVarVec inner = row.arm->exit->join->params;
    CoreVec values = {0};
    VEC_EACH (var, &inner)
        VEC_PUSH(lower->arena, &values, emit_var(lower, *var));
    bool is_single = values.count == 1;
    Core *result =
        is_single ? values.items[0] : emit_block(lower, 0, values, refutation.span, NULL);
    Core *code = block_finish(lower, &own, match_one(lower, row, result, refutation));
    CoreVar *tuple = is_single ? NULL : block_name(lower, block, code);
    Map occurrences = row.tests ? (Map){0} : row_occurrences(lower, &row);
    for (uint32_t i = 0; i < inner.count; i++) {
        const Ident *ident = row.arm->idents.items[i];
        CoreVar *var = lower_bind(lower, ident, inner.items[i]->type);
        block_bind(lower, block, var, tuple ? emit_field(lower, emit_var(lower, tuple), i) : code);
        const Core *path = row.tests ? NULL : path_to(lower, map_get(&occurrences, ident));
        if (path)
            callees_note(lower, var, path);
    }
}

static void bind_parts(Lowerer *lower, Block *block, const MatchRow *row) {
    Matcher matcher = {.lower = lower};
    Map occurrences = row_occurrences(lower, row);
    for (uint32_t i = 0; i < row->arm->idents.count; i++) {
        CoreVar *var = row->arm->exit->join->params.items[i];
        Core *part =
            occurrence_read(&matcher, block, map_get(&occurrences, row->arm->idents.items[i]));
        part->type = var->type;
        block_bind(lower, block, var, part);
    }
}

// Whether it tests nothing, and leaves no part without a name.
static bool names_everything(const TypedPattern *pattern) {
    if (pattern->kind == TPAT_ALIAS)
        return pattern->alias.pattern->kind == TPAT_ANY || names_everything(pattern->alias.pattern);
    if (pattern->kind != TPAT_TUPLE)
        return pattern->kind == TPAT_VAR;
    VEC_EACH (item, &pattern->items)
        if (!names_everything(*item))
            return false;
    return true;
}

void lower_pattern(Lowerer *lower, Block *block, const TypedPattern *pattern, Core *value,
                   Refutation refutation) {
    if (pattern->kind == TPAT_VAR) {
        const CoreType *type = lower_type(lower, pattern->env, pattern->type);
        block_bind(lower, block, lower_bind(lower, pattern->var, type), value);
        return;
    }
    if (pattern->kind == TPAT_ANY ||
        (pattern->kind == TPAT_CONSTRUCT && pattern->construct.arguments.count == 0 &&
         pattern->construct.constructor->all.count == 1)) {
        block_run(lower, block, value);
        return;
    }
    if ((block->is_top || block->is_functor) && !names_everything(pattern)) {
        bind_through_tuple(lower, block, pattern, value, refutation);
        return;
    }
    Occurrence *subject = evaluate_subject(lower, block, value, unpacked_width(pattern));
    MatchRow row = row_new(lower, arm_new(lower, pattern), subject, pattern);
    if (!row.tests) {
        bind_parts(lower, block, &row);
    } else {
        Core *hole = emit_hole(lower, NULL);
        block_nest(block, match_one(lower, row, hole, refutation), hole);
    }
}

// ---- Cases

typedef struct {
    Lowerer *lower;
    TypedCaseVec cases;
    VEC(Arm *) arms;     // one for each case
    bool for_exceptions; // a `match` has two sets of patterns
} Cases;

static const TypedPattern *pattern_of(const Cases *cases, uint32_t index) {
    const TypedCase *one = &cases->cases.items[index];
    return cases->for_exceptions ? one->exception : one->pattern;
}

static bool is_alternative(const TypedPattern *pattern) {
    return pattern->kind == TPAT_OR || pattern->kind == TPAT_RANGE;
}

static Cases cases_new(Lowerer *lower, TypedCaseVec written) {
    Cases cases = {.lower = lower, .cases = written};
    VEC_EACH (one, &written) {
        const TypedPattern *pattern = one->pattern ? one->pattern : one->exception;
        Arm *arm = arm_new(lower, pattern);
        if (one->guard && !pattern_contains(pattern, is_alternative)) {
            arm->guard = one->guard;
            arm->body = one->body;
        }
        VEC_PUSH(lower->scratch, &cases.arms, arm);
    }
    return cases;
}

// Matches `subject` against the cases from `first` on. A guarded case that has several rows needs
// one place to go on from when its guard fails, so the cases after it are matched apart.
static Core *match_cases(const Cases *cases, uint32_t first, Occurrence *subject, Exit *fail) {
    Lowerer *lower = cases->lower;
    Rows rows = {0};
    for (uint32_t i = first; i < cases->arms.count; i++) {
        const TypedCase *one = &cases->cases.items[i];
        Arm *arm = cases->arms.items[i];
        if (!pattern_of(cases, i) || one->body->kind == TEXP_UNREACHABLE)
            continue;
        VEC_PUSH(lower->scratch, &rows, row_new(lower, arm, subject, pattern_of(cases, i)));
        if (!one->guard || arm->guard)
            continue;

        Exit *rest = exit_new(lower);
        CoreJoinVec inner = {0};
        CoreJoinVec outer = {0};
        Core *code = match_rows(lower, rows, rest);
        if (arm->exit->use_count > 0) {
            Core *guard = lower_expr(lower, one->guard);
            Core *body = lower_expr(lower, one->body);
            exit_define(lower, arm->exit,
                        core_if(lower->program, guard, body, exit_jump(lower, rest)), &inner);
        }
        if (rest->use_count > 0)
            exit_define(lower, rest, match_cases(cases, i + 1, subject, fail), &outer);
        return exit_enclose(lower, outer, exit_enclose(lower, inner, code));
    }
    return match_rows(lower, rows, fail);
}

// Puts the bodies of the cases without a guard around all the code that jumps to them.
static Core *cases_finish(const Cases *cases, Core *code) {
    CoreJoinVec joins = {0};
    for (uint32_t i = 0; i < cases->arms.count; i++) {
        const TypedCase *one = &cases->cases.items[i];
        Exit *exit = cases->arms.items[i]->exit;
        if (!one->guard && exit->use_count > 0)
            exit_define(cases->lower, exit, lower_expr(cases->lower, one->body), &joins);
    }
    return exit_enclose(cases->lower, joins, code);
}

static Core *match_or_else(const Cases *cases, Occurrence *subject, Core *otherwise) {
    Lowerer *lower = cases->lower;
    Exit *fail = otherwise ? exit_new(lower) : NULL;
    Core *code = match_cases(cases, 0, subject, fail);
    CoreJoinVec joins = {0};
    if (fail && fail->use_count > 0)
        exit_define(lower, fail, otherwise, &joins);
    return exit_enclose(lower, joins, code);
}

static bool is_lazy(const TypedPattern *pattern) {
    return pattern->kind == TPAT_LAZY;
}

static bool reads_mutable(const TypedPattern *pattern) {
    if (pattern->kind == TPAT_RECORD)
        VEC_EACH (field, &pattern->fields)
            if (field->label->is_mutable && field->pattern->kind > TPAT_VAR)
                return true;
    return pattern->kind == TPAT_ARRAY;
}

// A guard or a lazy value that changes the subject can make even an exhaustive match fail.
static bool may_change_under_match(TypedCaseVec cases) {
    bool runs_code = false;
    bool is_mutable = false;
    VEC_EACH (one, &cases) {
        if (!one->pattern)
            continue;
        runs_code |= one->guard || pattern_contains(one->pattern, is_lazy);
        is_mutable |= pattern_contains(one->pattern, reads_mutable);
    }
    return runs_code && is_mutable;
}

static Core *match_value(const Cases *cases, Occurrence *subject, const TypedExpr *match) {
    bool may_fail = match->match.partial || cases->lower->options.safer_matching ||
                    may_change_under_match(cases->cases);
    return match_or_else(
        cases, subject, may_fail ? emit_failure(cases->lower, "Match_failure", match->span) : NULL);
}

// Raising an exception that a handler has just caught adds to its backtrace.
static void note_caught(Lowerer *lower, const TypedPattern *pattern) {
    if (!pattern || (pattern->kind != TPAT_VAR && pattern->kind != TPAT_ALIAS))
        return;
    CoreVar *var =
        lower_variable(lower, pattern->kind == TPAT_VAR ? pattern->var : pattern->alias.ident);
    map_put(lower->scratch, &lower->caught, var, var);
    if (pattern->kind == TPAT_ALIAS)
        note_caught(lower, pattern->alias.pattern);
}

static Core *match_exception(const Cases *cases, CoreVar *exception) {
    Lowerer *lower = cases->lower;
    for (uint32_t i = 0; i < cases->arms.count; i++)
        note_caught(lower, pattern_of(cases, i));
    Core *pass_on = emit_raise(lower, RAISE_AGAIN, emit_var(lower, exception), SPAN_NONE);
    pass_on->place = NULL;
    return match_or_else(cases, occurrence_of(lower, exception), pass_on);
}

static Core *handle(const Cases *cases, Core *body) {
    CoreVar *exception = emit_temporary(cases->lower, NULL);
    return emit_try(cases->lower, body, exception, match_exception(cases, exception));
}

Core *lower_try(Lowerer *lower, const TypedExpr *expr) {
    Core *body = lower_expr(lower, expr->match.subject);
    Cases cases = cases_new(lower, expr->match.cases);
    return cases_finish(&cases, handle(&cases, body));
}

static bool has_exception_case(TypedCaseVec cases) {
    VEC_EACH (one, &cases)
        if (one->exception)
            return true;
    return false;
}

// The subject jumps out of the `try` to be matched.
static Core *lower_handled_match(Lowerer *lower, const TypedExpr *expr) {
    const TypedExpr *written = expr->match.subject;
    const CoreType *type = lower_type(lower, written->env, written->type);
    bool is_tuple = written->kind == TEXP_TUPLE;
    CoreVec values =
        is_tuple ? lower_exprs(lower, written->items) : OPERANDS(lower, lower_expr(lower, written));
    CoreJoin *join = core_new_join(lower->program);
    VEC_EACH (value, &values)
        VEC_PUSH(lower->arena, &join->params, emit_temporary(lower, (*value)->type));
    Occurrence *subject = is_tuple ? unbuilt_tuple(lower, join->params, type,
                                                   lower_site(lower, written->span, written->type))
                                   : occurrence_of(lower, join->params.items[0]);

    Cases cases = cases_new(lower, expr->match.cases);
    join->body = match_value(&cases, subject, expr);
    cases.for_exceptions = true;
    Core *attempt = handle(&cases, core_jump(lower->program, join, values));
    return cases_finish(&cases, core_join(lower->program, join, attempt, false));
}

// Unlike any other tuple, that of `match a, b with` is evaluated from left to right.
static Occurrence *evaluate_components(Lowerer *lower, Block *block, const TypedExpr *tuple) {
    CoreVarVec components = {0};
    VEC_EACH (item, &tuple->items)
        VEC_PUSH(lower->scratch, &components, block_name(lower, block, lower_expr(lower, *item)));
    return unbuilt_tuple(lower, components, lower_type(lower, tuple->env, tuple->type),
                         lower_site(lower, tuple->span, tuple->type));
}

Core *lower_match(Lowerer *lower, const TypedExpr *expr) {
    if (has_exception_case(expr->match.cases))
        return lower_handled_match(lower, expr);
    const TypedExpr *written = expr->match.subject;
    Block block = {0};
    Occurrence *subject = written->kind == TEXP_TUPLE
                              ? evaluate_components(lower, &block, written)
                              : evaluate_subject(lower, &block, lower_expr(lower, written),
                                                 cases_width(expr->match.cases));
    Cases cases = cases_new(lower, expr->match.cases);
    return block_finish(lower, &block, cases_finish(&cases, match_value(&cases, subject, expr)));
}

// ---- Effect handlers

// The function of a handler that receives the result, or the exception. A case with both kinds of
// pattern is lowered once for each.
static Core *outcome_function(Lowerer *lower, const TypedExpr *expr, bool for_exceptions) {
    bool is_try = expr->kind == TEXP_TRY;
    CoreVar *param = emit_temporary(lower, NULL);
    Core *body = emit_var(lower, param);
    if (for_exceptions || !is_try) {
        Cases cases = cases_new(lower, expr->match.cases);
        cases.for_exceptions = for_exceptions && !is_try;
        body = for_exceptions ? match_exception(&cases, param)
                              : match_value(&cases, occurrence_of(lower, param), expr);
        body = cases_finish(&cases, body);
    }
    return emit_unary_function(lower, param, body, lower_place(lower, expr->span));
}

static Core *effect_function(Lowerer *lower, const TypedExpr *expr) {
    CoreVar *effect = emit_temporary(lower, NULL);
    CoreVar *continuation = emit_temporary(lower, NULL);
    VEC_EACH (one, &expr->match.effects)
        if (one->continuation)
            map_put(lower->scratch, &lower->variables, one->continuation, continuation);
    Core *forward = lower_library_call(
        lower, "CamlinternalEffect", "forward",
        OPERANDS(lower, emit_var(lower, effect), emit_var(lower, continuation)), expr->span);
    Cases cases = cases_new(lower, expr->match.effects);
    Core *body = cases_finish(&cases, match_or_else(&cases, occurrence_of(lower, effect), forward));
    Core *function = emit_unary_function(lower, effect, body, lower_place(lower, expr->span));
    VEC_PUSH(lower->arena, &function->function->params, continuation);
    return function;
}

// False if the pattern may match any effect.
static bool add_constructors(Lowerer *lower, CoreVec *slots, const TypedPattern *pattern) {
    if (pattern->kind == TPAT_ALIAS)
        return add_constructors(lower, slots, pattern->alias.pattern);
    if (pattern->kind == TPAT_OR)
        return add_constructors(lower, slots, pattern->either.left) &&
               add_constructors(lower, slots, pattern->either.right);
    if (pattern->kind != TPAT_CONSTRUCT)
        return false;
    VEC_PUSH(lower->arena, slots,
             lower_extension_slot(lower, pattern->env, pattern->construct.constructor->extension,
                                  pattern->span));
    return true;
}

// CamlinternalEffect's `job`. It lists the effects that have cases, so that others can pass by.
static Core *job_of(Lowerer *lower, const TypedExpr *expr) {
    Core *work =
        emit_unary_function(lower, emit_temporary(lower, NULL),
                            lower_expr(lower, expr->match.subject), lower_place(lower, expr->span));
    CorePrim job = {.op = PRIM_MAKE_BLOCK, .is_mutable = true};
    VEC_PUSH(lower->arena, &job.operands, emit_int(lower, 0));
    VEC_PUSH(lower->arena, &job.operands, work);
    uint32_t plain_count = job.operands.count;
    bool is_known = true;
    VEC_EACH (one, &expr->match.effects)
        is_known = is_known && add_constructors(lower, &job.operands, one->pattern);
    if (!is_known)
        job.operands.count = plain_count;
    return emit_allocation(lower, job, expr->span, NULL);
}

Core *lower_effect_handler(Lowerer *lower, const TypedExpr *expr) {
    CoreVec arguments = {0};
    VEC_PUSH(lower->arena, &arguments, job_of(lower, expr));
    VEC_PUSH(lower->arena, &arguments, outcome_function(lower, expr, false));
    VEC_PUSH(lower->arena, &arguments, outcome_function(lower, expr, true));
    VEC_PUSH(lower->arena, &arguments, effect_function(lower, expr));
    return lower_library_call(lower, "CamlinternalEffect", "handle", arguments, expr->span);
}
