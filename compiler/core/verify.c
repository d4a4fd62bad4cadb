// Checks the invariants that core.h lists: scopes, reps, jumps and the calls of raw functions.
#include "compiler/core/core.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHOWN_BYTES = 3000 };

typedef struct {
    const CoreFunction *function; // that it is bound to
    uint32_t depth;               // of the functions around its binder
    bool is_bound, in_scope;
} Binder;

typedef struct {
    const char *pass;
    Binder *vars, *joins;
    uint32_t depth;
    const CoreFunction *function;
} Verifier;

static void verify(Verifier *verifier, const Core *expr);

static void require(const Verifier *verifier, bool holds, const Core *expr, const char *fault) {
    if (holds)
        return;
    Buffer text = {0};
    core_print(&text, expr);
    const CoreFunction *function = verifier->function;
    fprintf(stderr, "After %s, in %s:\n%.*s\n", verifier->pass,
            function && function->name ? function->name->text : "the top level", SHOWN_BYTES,
            buffer_text(&text));
    internal_error(__FILE__, __LINE__, fault);
}

static void bind(Verifier *verifier, Binder *binder, const Core *expr) {
    require(verifier, !binder->is_bound, expr, "a variable or a join is bound twice");
    *binder = (Binder){.depth = verifier->depth, .is_bound = true, .in_scope = true};
}

static void bind_params(Verifier *verifier, const CoreVarVec *params, const Core *expr) {
    VEC_EACH (param, params)
        bind(verifier, &verifier->vars[(*param)->id], expr);
}

static void unbind_params(Verifier *verifier, const CoreVarVec *params) {
    VEC_EACH (param, params)
        verifier->vars[(*param)->id].in_scope = false;
}

// Checks the rep where `expr` returns, since what does not return fits any.
static void verify_rep(Verifier *verifier, const Core *expr, Rep rep) {
    verify(verifier, expr);
    bool is_compound = expr->kind == CORE_LET || expr->kind >= CORE_IF;
    require(verifier,
            expr->rep == rep || core_never_returns(expr) || (is_compound && expr->rep == REP_VALUE),
            expr, "a result has the wrong rep");
}

static bool is_raw_function(const CoreFunction *function) {
    bool is_raw = function->result != REP_VALUE;
    VEC_EACH (param, &function->params)
        is_raw |= (*param)->rep != REP_VALUE;
    return is_raw;
}

static const Binder *verify_var(Verifier *verifier, const CoreVar *var, const Core *expr) {
    const Binder *binder = &verifier->vars[var->id];
    require(verifier, binder->in_scope, expr, "a variable is out of scope");
    require(verifier,
            binder->depth == verifier->depth || (!var->is_mutable && var->rep == REP_VALUE), expr,
            "a function captures a mutable or raw variable");
    return binder;
}

static void bind_binding(Verifier *verifier, const CoreBinding *binding) {
    if (!binding->var)
        return;
    Binder *binder = &verifier->vars[binding->var->id];
    bind(verifier, binder, binding->bound);
    if (binding->bound->kind == CORE_FUNCTION)
        binder->function = binding->bound->function;
}

static void verify_bindings(Verifier *verifier, const CoreBindingVec *bindings) {
    uint32_t group_end = 0;
    for (uint32_t i = 0; i < bindings->count; i++) {
        const CoreBinding *binding = &bindings->items[i];
        if (binding->recursive_count > 0)
            group_end = i + binding->recursive_count;
        require(verifier, group_end <= bindings->count, binding->bound, "a group is too long");
        for (uint32_t j = 0; j < binding->recursive_count; j++) {
            require(verifier, binding[j].var && binding[j].bound->kind == CORE_FUNCTION,
                    binding[j].bound, "a recursive binding is no function");
            bind_binding(verifier, &binding[j]);
        }
        verify_rep(verifier, binding->bound,
                   binding->var ? binding->var->rep : binding->bound->rep);
        if (i >= group_end)
            bind_binding(verifier, binding);
    }
}

static void verify_function(Verifier *verifier, const Core *expr) {
    const CoreFunction *outer = verifier->function, *function = expr->function;
    require(verifier, function->params.count > 0, expr, "a function has no parameter");
    verifier->function = function;
    verifier->depth++;
    bind_params(verifier, &function->params, expr);
    verify_rep(verifier, function->body, function->result);
    unbind_params(verifier, &function->params);
    verifier->depth--;
    verifier->function = outer;
}

static void verify_arguments(Verifier *verifier, const Core *expr, const CoreVec *arguments,
                             const CoreVarVec *params) {
    require(verifier, !params || params->count == arguments->count, expr, "wrong argument count");
    for (uint32_t i = 0; i < arguments->count; i++)
        verify_rep(verifier, arguments->items[i], params ? params->items[i]->rep : REP_VALUE);
}

static void verify_apply(Verifier *verifier, const Core *expr) {
    const Core *callee = expr->apply.callee;
    const CoreFunction *function =
        callee->kind == CORE_VAR ? verify_var(verifier, callee->var, expr)->function : NULL;
    bool is_raw = function && is_raw_function(function);
    if (!is_raw)
        verify_rep(verifier, callee, REP_VALUE);
    require(verifier, expr->apply.arguments.count > 0, expr, "a call has no argument");
    require(verifier, expr->rep == (is_raw ? function->result : REP_VALUE), expr,
            "a call has the wrong rep");
    verify_arguments(verifier, expr, &expr->apply.arguments, is_raw ? &function->params : NULL);
}

// The rep of an operand, for the primitives that fix it.
static Rep operand_rep(const Core *expr, uint32_t index) {
    const CorePrim *prim = &expr->prim;
    if (prim->op >= PRIM_SHIFT_LEFT && prim->op <= PRIM_SHIFT_RIGHT_LOGICAL && index == 1)
        return REP_VALUE;
    if (prim->op <= PRIM_BOX || (prim->op == PRIM_OLD_BOX && index == 1))
        return prim->rep;
    bool is_last = index + 1 == prim->operands.count;
    if (prim->op == PRIM_MAKE_FLOATS ||
        (is_last && (prim->op == PRIM_SET_FLOAT_FIELD || prim->op == PRIM_FLOAT_ARRAY_SET)))
        return REP_FLOAT;
    if (prim->op == PRIM_C_CALL || prim->op == PRIM_OPAQUE || (is_last && prim->op == PRIM_STORE))
        return prim->operands.items[index]->rep;
    return REP_VALUE;
}

static void verify_switch(Verifier *verifier, const Core *expr) {
    verify_rep(verifier, expr->select.subject, REP_VALUE);
    const CoreCase *previous = NULL;
    VEC_EACH (item, &expr->select.cases) {
        bool rises = !previous || previous->on_tag < item->on_tag ||
                     (previous->on_tag == item->on_tag && previous->high < item->low);
        require(verifier, rises && item->low <= item->high, expr, "cases are out of order");
        verify_rep(verifier, item->body, expr->rep);
        previous = item;
    }
    if (expr->select.otherwise)
        verify_rep(verifier, expr->select.otherwise, expr->rep);
}

static void set_joins_in_scope(Verifier *verifier, const CoreJoinVec *joins, bool in_scope) {
    VEC_EACH (join, joins)
        verifier->joins[(*join)->id].in_scope = in_scope;
}

static void verify_join(Verifier *verifier, const Core *expr) {
    require(verifier, !expr->join.is_loop || expr->join.joins.count == 1, expr,
            "a loop has several joins");
    VEC_EACH (join, &expr->join.joins)
        bind(verifier, &verifier->joins[(*join)->id], expr);
    verify_rep(verifier, expr->join.body, expr->rep);
    set_joins_in_scope(verifier, &expr->join.joins, expr->join.is_loop);
    VEC_EACH (join, &expr->join.joins) {
        bind_params(verifier, &(*join)->params, expr);
        verify_rep(verifier, (*join)->body, expr->rep);
        unbind_params(verifier, &(*join)->params);
    }
    set_joins_in_scope(verifier, &expr->join.joins, false);
}

static void verify(Verifier *verifier, const Core *expr) {
    switch (expr->kind) {
    case CORE_VAR: {
        const CoreFunction *function = verify_var(verifier, expr->var, expr)->function;
        require(verifier, !function || !is_raw_function(function), expr, "a raw function escapes");
        require(verifier, expr->rep == expr->var->rep, expr, "a variable has the wrong rep");
        return;
    }
    case CORE_INT:
    case CORE_FLOAT:
    case CORE_DATA:
    case CORE_UNREACHABLE:
        return;
    case CORE_PRIM:
        for (uint32_t i = 0; i < expr->prim.operands.count; i++)
            verify_rep(verifier, expr->prim.operands.items[i], operand_rep(expr, i));
        return;
    case CORE_FUNCTION:
        verify_function(verifier, expr);
        return;
    case CORE_APPLY:
        verify_apply(verifier, expr);
        return;
    case CORE_LET:
        verify_bindings(verifier, &expr->let.bindings);
        verify_rep(verifier, expr->let.body, expr->rep);
        VEC_EACH (binding, &expr->let.bindings)
            if (binding->var)
                verifier->vars[binding->var->id].in_scope = false;
        return;
    case CORE_ASSIGN:
        verify_var(verifier, expr->assign.var, expr);
        require(verifier, expr->assign.var->is_mutable, expr, "an immutable variable is assigned");
        verify_rep(verifier, expr->assign.value, expr->assign.var->rep);
        return;
    case CORE_IF:
        verify_rep(verifier, expr->branch.test, REP_VALUE);
        verify_rep(verifier, expr->branch.if_true, expr->rep);
        verify_rep(verifier, expr->branch.if_false, expr->rep);
        return;
    case CORE_SWITCH:
        verify_switch(verifier, expr);
        return;
    case CORE_JOIN:
        verify_join(verifier, expr);
        return;
    case CORE_JUMP: {
        const Binder *target = &verifier->joins[expr->jump.target->id];
        require(verifier, target->in_scope && target->depth == verifier->depth, expr,
                "a jump is out of scope");
        verify_arguments(verifier, expr, &expr->jump.arguments, &expr->jump.target->params);
        return;
    }
    case CORE_TRY:
        verify_rep(verifier, expr->attempt.body, expr->rep);
        bind(verifier, &verifier->vars[expr->attempt.exception->id], expr);
        verify_rep(verifier, expr->attempt.handler, expr->rep);
        verifier->vars[expr->attempt.exception->id].in_scope = false;
        return;
    }
    UNREACHABLE();
}

static void verify_top(Verifier *verifier, const CoreBindingVec *top) {
    VEC_EACH (binding, top)
        if (binding->bound->kind == CORE_FUNCTION)
            bind_binding(verifier, binding);
    VEC_EACH (binding, top) {
        if (binding->bound->kind != CORE_FUNCTION) {
            verify_rep(verifier, binding->bound, REP_VALUE);
            bind_binding(verifier, binding);
        }
    }
    VEC_EACH (binding, top)
        if (binding->bound->kind == CORE_FUNCTION)
            verify(verifier, binding->bound);
}

void core_verify(const CoreProgram *program, const char *pass) {
    Arena arena = {0};
    Verifier verifier = {.pass = pass,
                         .vars = ARENA_ARRAY(&arena, Binder, program->var_count),
                         .joins = ARENA_ARRAY(&arena, Binder, program->join_count)};
    verify_top(&verifier, &program->top);
    arena_free(&arena);
}
