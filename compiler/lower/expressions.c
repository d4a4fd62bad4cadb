#include "compiler/lower/expressions.h"

#include "compiler/lower/callees.h"
#include "compiler/lower/match.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/objects.h"
#include "compiler/lower/primitives.h"
#include "compiler/lower/tail_mod_cons.h"
#include "compiler/typing/units.h"

CoreVec lower_exprs(Lowerer *lower, TypedExprVec exprs) {
    CoreVec lowered;
    VEC_ALLOC(lower->arena, &lowered, exprs.count);
    for (uint32_t i = 0; i < exprs.count; i++)
        lowered.items[i] = lower_expr(lower, exprs.items[i]);
    return lowered;
}

static Core *lower_ident(Lowerer *lower, const TypedExpr *expr) {
    const ValueDescription *value = expr->ident.value;
    lower->program->uses_memtrace |= value->needs_memtrace;
    lower->program->uses_malloc |= value->needs_malloc;
    if (value->kind == VALUE_PRIMITIVE)
        return lower_primitive_closure(
            lower, &(PrimitiveUse){value->primitive, expr->type, expr->env, expr->span});
    const Address *address = env_value_address(lower->typer, expr->env, expr->ident.path);
    return lower_address(lower, address, expr->span);
}

// The right side of a binding, in the scope of the first name that it binds.
static Core *lower_bound(Lowerer *lower, const TypedBinding *binding, bool in_structure) {
    const TypedExpr *value = binding->value;
    IdentVec idents = {0};
    if (in_structure || value->kind == TEXP_FUNCTION)
        typed_pattern_idents(lower->scratch, binding->pattern, &idents);
    if (idents.count == 0)
        return lower_expr(lower, value);
    Scope outer = lower_enter_scope(lower, idents.items[0]->name);
    Core *bound =
        value->kind == TEXP_FUNCTION ? lower_function(lower, value) : lower_expr(lower, value);
    lower->scope = outer;
    return bound;
}

static void lower_recursive(Lowerer *lower, Block *block, const TypedBindings *group,
                            bool in_structure) {
    CoreBindingVec lowered;
    VEC_ALLOC(lower->arena, &lowered, group->bindings.count);
    for (uint32_t i = 0; i < lowered.count; i++) {
        const TypedPattern *pattern = group->bindings.items[i].pattern;
        const Ident *ident = pattern->kind == TPAT_ALIAS ? pattern->alias.ident : pattern->var;
        lowered.items[i].var =
            lower_bind(lower, ident, lower_type(lower, pattern->env, pattern->type));
        if (group->bindings.items[i].value->kind == TEXP_FUNCTION)
            callees_note_recursive(lower, lowered.items[i].var);
    }
    BuilderGroup *builders = tail_mod_cons_open(lower, group, lowered);
    for (uint32_t i = 0; i < lowered.count; i++)
        lowered.items[i].bound = lower_bound(lower, &group->bindings.items[i], in_structure);
    if (builders)
        tail_mod_cons_close(builders, &lowered);
    lower_recursive_group(lower, block, lowered);
}

void lower_bindings(Lowerer *lower, Block *block, const TypedBindings *group, bool in_structure) {
    if (group->recursive) {
        lower_recursive(lower, block, group, in_structure);
        return;
    }
    VEC_EACH (binding, &group->bindings) {
        Core *bound = lower_bound(lower, binding, in_structure);
        lower_pattern(lower, block, binding->pattern, bound,
                      (Refutation){binding->partial, binding->pattern->span});
    }
}

// A run of definitions and statements, as one `let`.
static Core *lower_statements(Lowerer *lower, const TypedExpr *expr) {
    Block block = {0};
    for (;;) {
        if (expr->kind == TEXP_LET) {
            lower_bindings(lower, &block, expr->let.bindings, false);
            expr = expr->let.body;
        } else if (expr->kind == TEXP_LET_ITEM) {
            lower_local_item(lower, &block, expr->let_item.item);
            expr = expr->let_item.body;
        } else if (expr->kind == TEXP_SEQUENCE) {
            for (uint32_t i = 0; i + 1 < expr->items.count; i++)
                block_run(lower, &block, lower_expr(lower, expr->items.items[i]));
            expr = VEC_LAST(&expr->items);
        } else {
            return block_finish(lower, &block, lower_expr(lower, expr));
        }
    }
}

static Core *lower_if(Lowerer *lower, const TypedExpr *expr) {
    Core *test = lower_expr(lower, expr->branch.test);
    Core *if_true = lower_expr(lower, expr->branch.if_true);
    const TypedExpr *other = expr->branch.if_false;
    Core *if_false = other ? lower_expr(lower, other) : emit_unit(lower);
    return core_if(lower->program, test, if_true, if_false);
}

static Core *lower_while(Lowerer *lower, const TypedExpr *expr) {
    CoreProgram *program = lower->program;
    CoreJoin *loop = core_new_join(program);
    Core *test = lower_expr(lower, expr->loop.test);
    Core *step = emit_sequence(lower, lower_expr(lower, expr->loop.body),
                               core_jump(program, loop, (CoreVec){0}));
    loop->body = core_if(program, test, step, emit_unit(lower));
    Core *code = core_join(program, loop, core_jump(program, loop, (CoreVec){0}), true);
    code->place = lower_place(lower, expr->span);
    return code;
}

// The index is compared before it is stepped, so a loop may end at max_int.
static Core *lower_for(Lowerer *lower, const TypedExpr *expr) {
    CoreProgram *program = lower->program;
    bool down = expr->range.downward;
    Block block = {0};
    Core *first = block_atom(lower, &block, lower_expr(lower, expr->range.first));
    Core *last = block_atom(lower, &block, lower_expr(lower, expr->range.last));

    CoreJoin *loop = core_new_join(program);
    CoreVar *index = lower_bind(lower, expr->range.index, core_simple_type(CORE_TYPE_INT));
    VEC_PUSH(lower->arena, &loop->params, index);
    Core *body = lower_expr(lower, expr->range.body);
    Core *goes_on =
        emit_test(lower, down ? COND_GT : COND_LT, emit_var(lower, index), emit_copy(lower, last));
    Core *next = emit_binary(lower, PRIM_ADD, REP_VALUE, emit_var(lower, index),
                             emit_int(lower, down ? -1 : 1));
    Core *again = core_jump(program, loop, OPERANDS(lower, next));
    loop->body = emit_sequence(lower, body, core_if(program, goes_on, again, emit_unit(lower)));

    Core *start = core_jump(program, loop, OPERANDS(lower, emit_copy(lower, first)));
    Core *code = core_join(program, loop, start, true);
    code->place = lower_place(lower, expr->span);
    Core *runs = emit_test(lower, down ? COND_GE : COND_LE, first, last);
    return block_finish(lower, &block, core_if(program, runs, code, emit_unit(lower)));
}

static Core *lower_assert(Lowerer *lower, const TypedExpr *expr) {
    const TypedExpr *test = expr->operand;
    if (test->kind == TEXP_CONSTRUCT && name_is(test->construct.constructor->name, "false"))
        return emit_failure(lower, "Assert_failure", expr->span);
    if (lower->options.omits_assertions)
        return emit_unit(lower);
    Core *holds = lower_expr(lower, test);
    return core_if(lower->program, holds, emit_unit(lower),
                   emit_failure(lower, "Assert_failure", expr->span));
}

static Core *lower_anonymous_function(Lowerer *lower, const TypedExpr *expr) {
    Scope outer = lower_enter_anonymous(lower);
    Core *function = lower_function(lower, expr);
    lower->scope = outer;
    return function;
}

static Core *lower_by_kind(Lowerer *lower, const TypedExpr *expr) {
    switch (expr->kind) {
    case TEXP_IDENT:
        return lower_ident(lower, expr);
    case TEXP_LITERAL:
        return emit_box(lower, lower_raw_literal(lower, expr->literal, expr->span), expr->span);
    case TEXP_LET:
    case TEXP_LET_ITEM:
    case TEXP_SEQUENCE:
        return lower_statements(lower, expr);
    case TEXP_FUNCTION:
        return lower_anonymous_function(lower, expr);
    case TEXP_APPLY:
        return lower_application(lower, expr);
    case TEXP_MATCH:
    case TEXP_TRY:
        if (expr->match.effects.count > 0)
            return lower_effect_handler(lower, expr);
        return expr->kind == TEXP_MATCH ? lower_match(lower, expr) : lower_try(lower, expr);
    case TEXP_TUPLE:
        return emit_block(lower, 0, lower_exprs(lower, expr->items), expr->span, expr->type);
    case TEXP_CONSTRUCT:
        return lower_construct(lower, expr);
    case TEXP_LIST:
        return lower_list(lower, expr);
    case TEXP_VARIANT:
        return lower_variant(lower, expr);
    case TEXP_RECORD:
        return lower_record(lower, expr);
    case TEXP_FIELD:
        return lower_field(lower, lower_expr(lower, expr->field.record), expr->field.label,
                           expr->span);
    case TEXP_SET_FIELD:
        return lower_set_field(lower, expr);
    case TEXP_ARRAY:
        return lower_array(lower, expr);
    case TEXP_IF:
        return lower_if(lower, expr);
    case TEXP_WHILE:
        return lower_while(lower, expr);
    case TEXP_FOR:
        return lower_for(lower, expr);
    case TEXP_ASSERT:
        return lower_assert(lower, expr);
    case TEXP_LAZY:
        return lower_lazy(lower, expr);
    case TEXP_PACK:
        return lower_packed_module(lower, expr->pack);
    case TEXP_EXTENSION_SLOT:
        return lower_extension_slot(lower, expr->env, expr->extension, expr->span);
    case TEXP_UNREACHABLE:
        return emit_failure(lower, "Assert_failure", expr->span);
    case TEXP_SEND:
        return lower_send(lower, expr);
    case TEXP_NEW:
        return lower_new(lower, expr);
    case TEXP_INSTANCE_VARIABLE:
    case TEXP_SET_INSTANCE_VARIABLE:
        return lower_instance_variable(lower, expr);
    case TEXP_OVERRIDE:
        return lower_override(lower, expr);
    case TEXP_OBJECT:
        return lower_immediate_object(lower, expr);
    }
    UNREACHABLE();
}

Core *lower_expr(Lowerer *lower, const TypedExpr *expr) {
    Core *code = lower_by_kind(lower, expr);
    code->type = lower_type(lower, expr->env, expr->type);
    return code;
}
