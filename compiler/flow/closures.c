#include "compiler/flow/closures.h"

// Past these, passing free variables around costs more than a closure does.
enum { MOST_LIFTED_CAPTURES = 6, MOST_LIFTED_ARGUMENTS = 10 };

// To find a mutable variable's value takes a step for each branch since its binding. Past both of
// these, it is a cell instead.
enum { MOST_MUTABLES = 128, MOST_BRANCHES = 64 };

typedef struct {
    Group *group;
    uint32_t number;
    VEC(const CoreVar *) free;
} Scope;

// The innermost `try` whose body is being scanned.
typedef struct {
    const Core *attempt;
    uint32_t nesting; // just inside it
} Guard;

typedef struct {
    FlowProgram *program;
    Arena arena;
    VEC(Scope *) open; // the groups around the expression in hand
    VEC(Scope *) all;  // each after those whose functions it can name
    Map noted;         // pairs of a scope and a free variable
    RoutineVec *named;
    uint32_t nesting; // of loops and the bodies of tries
    Guard guard;
    uint32_t mutable_count, branch_count; // so far
} Analysis;

static void scan(Analysis *analysis, Core *expr);

static bool is_static(const Variable *variable) {
    return variable->constant || variable->is_global ||
           (variable->routine && variable->routine->group->style == GROUP_STATIC);
}

static void bind(Analysis *analysis, const CoreVar *var) {
    Variable *variable = program_variable(analysis->program, var);
    variable->function_depth = analysis->open.count;
    variable->nesting = analysis->nesting;
    variable->branches_before = analysis->branch_count;
    analysis->mutable_count += var->is_mutable;
}

// A raise loses the registers. That does no harm to a variable that is used only in the body of one
// `try`, unless a loop may enter that again.
static void note_mutable(Analysis *analysis, const CoreVar *var, bool is_assigned) {
    Variable *variable = program_variable(analysis->program, var);
    Guard guard = analysis->guard;
    if (!variable->first_guard)
        variable->first_guard = guard.attempt;
    variable->outlives_guard |=
        guard.attempt != variable->first_guard || guard.nesting != variable->nesting + 1;
    variable->is_assigned_under_guard |= is_assigned && guard.nesting > variable->nesting;
    variable->needs_cell |= (variable->is_assigned_under_guard && variable->outlives_guard) ||
                            (analysis->mutable_count > MOST_MUTABLES &&
                             analysis->branch_count - variable->branches_before > MOST_BRANCHES);
}

static void note_use(Analysis *analysis, const CoreVar *var) {
    const Variable *variable = program_variable(analysis->program, var);
    if (variable->routine && variable->routine->is_top_level && !variable->routine->is_started)
        VEC_PUSH(&analysis->program->arena, analysis->named, variable->routine);
    if (is_static(variable))
        return;
    for (uint32_t depth = analysis->open.count; depth > variable->function_depth; depth--) {
        Scope *scope = analysis->open.items[depth - 1];
        uint64_t key = (uint64_t)scope->number << 32 | var->id;
        if (map_get_int(&analysis->noted, key))
            return;
        map_put_int(&analysis->arena, &analysis->noted, key, var);
        VEC_PUSH(&analysis->arena, &scope->free, var);
    }
}

static void add_member(FlowProgram *program, Group *group, const CoreBinding *binding) {
    const CoreFunction *source = binding->bound->function;
    Routine *routine = program_new_routine(program, source->name ? source->name->text : "fun");
    routine->source = source;
    routine->var = binding->var;
    routine->group = group;
    routine->escapes = !binding->var;
    VEC_PUSH(&program->arena, &group->members, routine);
    map_put(&program->arena, &program->routines, source, routine);
    if (binding->var)
        program_variable(program, binding->var)->routine = routine;
}

static void bind_members(Analysis *analysis, const Group *group) {
    VEC_EACH (member, &group->members)
        if ((*member)->var)
            bind(analysis, (*member)->var);
}

static void scan_group(Analysis *analysis, const CoreBinding *bindings, uint32_t count) {
    Scope *scope = ARENA_NEW(&analysis->arena, Scope);
    Group *group = scope->group = ARENA_NEW(&analysis->program->arena, Group);
    group->style = GROUP_SHARED; // until its free variables are known
    scope->number = analysis->all.count;
    for (uint32_t i = 0; i < count; i++)
        add_member(analysis->program, group, &bindings[i]);
    VEC_PUSH(&analysis->arena, &analysis->all, scope);
    VEC_PUSH(&analysis->arena, &analysis->open, scope);
    bind_members(analysis, group); // inside the group, its members are not free
    VEC_EACH (member, &group->members) {
        VEC_EACH (param, &(*member)->source->params)
            bind(analysis, *param);
        scan(analysis, (*member)->source->body);
    }
    analysis->open.count--;
    bind_members(analysis, group);
}

static void scan_bindings(Analysis *analysis, const CoreBinding *bindings, uint32_t count) {
    for (uint32_t i = 0; i < count; i += MAX(bindings[i].recursive_count, 1U)) {
        const CoreVar *var = bindings[i].var;
        Core *bound = bindings[i].bound;
        bool is_fixed = var && !var->is_mutable;
        if (bindings[i].recursive_count > 0 || (is_fixed && bound->kind == CORE_FUNCTION)) {
            scan_group(analysis, &bindings[i], MAX(bindings[i].recursive_count, 1U));
            continue;
        }
        scan(analysis, bound);
        if (var)
            bind(analysis, var);
        if (is_fixed && core_is_constant(bound))
            program_variable(analysis->program, var)->constant = bound;
    }
}

static void scan_apply(Analysis *analysis, Core *expr) {
    Core *callee = expr->apply.callee;
    const Routine *routine =
        callee->kind == CORE_VAR ? program_variable(analysis->program, callee->var)->routine : NULL;
    if (routine && routine->source->params.count <= expr->apply.arguments.count)
        note_use(analysis, callee->var);
    else
        scan(analysis, callee);
    VEC_EACH (argument, &expr->apply.arguments)
        scan(analysis, *argument);
}

static void scan_part(void *analysis, Core **slot) {
    scan(analysis, *slot);
}

static void scan_try(Analysis *analysis, Core *expr) {
    Guard outer = analysis->guard;
    analysis->guard = (Guard){expr, ++analysis->nesting};
    scan(analysis, expr->attempt.body);
    analysis->nesting--;
    analysis->guard = outer;
    if (expr->attempt.exception)
        bind(analysis, expr->attempt.exception);
    scan(analysis, expr->attempt.handler);
}

static void scan_join(Analysis *analysis, Core *expr) {
    analysis->nesting += expr->join.is_loop;
    VEC_EACH (join, &expr->join.joins)
        VEC_EACH (param, &(*join)->params)
            bind(analysis, *param);
    core_visit_parts(expr, scan_part, analysis);
    analysis->nesting -= expr->join.is_loop;
}

static void scan(Analysis *analysis, Core *expr) {
    analysis->branch_count += expr->kind == CORE_IF || expr->kind == CORE_SWITCH;
    if (expr->kind == CORE_VAR) {
        Routine *routine = program_variable(analysis->program, expr->var)->routine;
        if (routine)
            routine->escapes = true;
        if (expr->var->is_mutable)
            note_mutable(analysis, expr->var, false);
        note_use(analysis, expr->var);
    } else if (expr->kind == CORE_FUNCTION) {
        scan_group(analysis, &(CoreBinding){.bound = expr}, 1);
    } else if (expr->kind == CORE_APPLY) {
        scan_apply(analysis, expr);
    } else if (expr->kind == CORE_LET) {
        scan_bindings(analysis, expr->let.bindings.items, expr->let.bindings.count);
        scan(analysis, expr->let.body);
    } else if (expr->kind == CORE_ASSIGN) {
        if (expr->assign.var->is_mutable)
            note_mutable(analysis, expr->assign.var, true);
        scan(analysis, expr->assign.value);
    } else if (expr->kind == CORE_TRY) {
        scan_try(analysis, expr);
    } else if (expr->kind == CORE_JOIN) {
        scan_join(analysis, expr);
    } else {
        core_visit_parts(expr, scan_part, analysis);
    }
}

static void add_capture(FlowProgram *program, Group *group, const CoreVar *var) {
    Variable *variable = program_variable(program, var);
    if (variable->captured_by != group) {
        variable->captured_by = group;
        VEC_PUSH(&program->arena, &group->captures, var);
    }
}

// Captures what it takes to use `var`.
static void capture(FlowProgram *program, Group *group, const CoreVar *var) {
    const Variable *variable = program_variable(program, var);
    if (is_static(variable))
        return;
    if (!variable->routine)
        add_capture(program, group, var);
    else if (variable->routine->group->style == GROUP_SHARED)
        add_capture(program, group, closures_holder(variable->routine)->var);
    else
        VEC_EACH (lifted, &variable->routine->group->captures)
            add_capture(program, group, *lifted);
}

static bool can_lift(const Group *group) {
    VEC_EACH (member, &group->members)
        if ((*member)->escapes ||
            (*member)->source->params.count + group->captures.count > MOST_LIFTED_ARGUMENTS)
            return false;
    return group->captures.count <= MOST_LIFTED_CAPTURES;
}

static void share_closure(FlowProgram *program, Group *group) {
    VEC_EACH (member, &group->members) {
        if (!(*member)->escapes)
            continue;
        program->largest_arity = MAX(program->largest_arity, (*member)->source->params.count);
        if (group->leader)
            VEC_PUSH(&program->arena, &group->captures, (*member)->var);
        else
            group->leader = *member;
    }
    if (!group->leader)
        group->leader = group->members.items[0];
    VEC_PUSH(&program->arena, &program->closure_leaders, group->leader);
}

// A program can tell such closures apart, even if nothing is left for them to hold.
static bool needs_own_closure(const Group *group) {
    VEC_EACH (member, &group->members)
        if ((*member)->escapes && (*member)->source->has_identity)
            return true;
    return false;
}

static void choose_style(FlowProgram *program, const Scope *scope) {
    Group *group = scope->group;
    VEC_EACH (var, &scope->free)
        capture(program, group, *var);
    group->outer_count = group->captures.count;
    if (group->captures.count == 0 && !needs_own_closure(group))
        group->style = GROUP_STATIC;
    else if (can_lift(group))
        group->style = GROUP_LIFTED;
    else
        share_closure(program, group);
}

void closures_analyse(FlowProgram *program, const CoreVarVec *params, Core *body,
                      RoutineVec *named) {
    Analysis analysis = {.program = program, .named = named};
    VEC_EACH (param, params)
        bind(&analysis, *param);
    scan(&analysis, body);
    VEC_EACH (scope, &analysis.all)
        choose_style(program, *scope);
    arena_free(&analysis.arena);
}

static void declare_top_function(FlowProgram *program, const CoreBinding *binding) {
    Group *group = ARENA_NEW(&program->arena, Group);
    group->style = GROUP_STATIC;
    add_member(program, group, binding);
    group->members.items[0]->is_top_level = true;
}

void closures_declare_top_level(FlowProgram *program) {
    VEC_EACH (binding, &program->core->top)
        if (binding->var && binding->bound->kind == CORE_FUNCTION)
            declare_top_function(program, binding);
    VEC_EACH (binding, &program->core->top) {
        const Core *bound = binding->bound;
        if (!binding->var || bound->kind == CORE_FUNCTION)
            continue;
        Variable *variable = program_variable(program, binding->var);
        if (bound->kind == CORE_VAR) // a second name needs no global of its own
            *variable = *program_variable(program, bound->var);
        else if (core_is_constant(bound))
            variable->constant = bound;
        else
            program_add_global(program, binding->var);
    }
}

bool closures_needs_initialiser(const CoreBinding *binding) {
    return !core_is_atom(binding->bound) && binding->bound->kind != CORE_FUNCTION;
}
