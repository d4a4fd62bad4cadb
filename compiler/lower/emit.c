#include "compiler/lower/emit.h"
#include "compiler/lower/callees.h"
#include "compiler/lower/constants.h"

void block_bind(Lowerer *lower, Block *block, CoreVar *var, Core *bound) {
    if (var && block->is_top)
        map_put(lower->scratch, &lower->globals, var, var);
    if (var)
        callees_note(lower, var, bound);
    VEC_PUSH(lower->arena, &block->bindings, (CoreBinding){.var = var, .bound = bound});
}

void block_run(Lowerer *lower, Block *block, Core *effect) {
    if (!core_is_atom(effect))
        block_bind(lower, block, NULL, effect);
}

CoreVar *block_name(Lowerer *lower, Block *block, Core *expr) {
    if (expr->kind == CORE_VAR && expr->type == expr->var->type)
        return expr->var;
    CoreVar *var = core_new_var(lower->program, lower->temporary, expr->rep, expr->type);
    block_bind(lower, block, var, expr);
    return var;
}

Core *block_atom(Lowerer *lower, Block *block, Core *expr) {
    return core_is_atom(expr) ? expr : emit_var(lower, block_name(lower, block, expr));
}

void block_atoms(Lowerer *lower, Block *block, CoreVec operands) {
    for (uint32_t i = operands.count; i-- > 0;)
        operands.items[i] = block_atom(lower, block, operands.items[i]);
}

void block_nest(Block *block, Core *code, Core *hole) {
    ASSERT(!block->is_top);
    if (block->hole) {
        block->hole->let.bindings = block->bindings;
        block->hole->let.body = code;
    } else {
        block->outer = code;
        block->prefix = block->bindings;
    }
    block->bindings = (CoreBindingVec){0};
    block->hole = hole;
}

Core *block_finish(Lowerer *lower, Block *block, Core *result) {
    if (!block->hole)
        return core_let(lower->program, block->bindings, result);
    block->hole->let.bindings = block->bindings;
    block->hole->let.body = result;
    return core_let(lower->program, block->prefix, block->outer);
}

Core *emit_hole(Lowerer *lower, Core *body) {
    Core *hole = core_new(lower->program, CORE_LET, REP_VALUE);
    hole->let.body = body;
    return hole;
}

CoreVar *emit_temporary(Lowerer *lower, const CoreType *type) {
    return core_new_var(lower->program, lower->temporary, REP_VALUE, type);
}

Core *emit_var(Lowerer *lower, CoreVar *var) {
    return core_var(lower->program, var);
}

Core *emit_copy(Lowerer *lower, const Core *atom) {
    ASSERT(core_is_atom(atom));
    return arena_copy(lower->arena, atom, core_size(atom->kind));
}

Core *emit_int(Lowerer *lower, int64_t integer) {
    return core_int(lower->program, integer);
}

Core *emit_unit(Lowerer *lower) {
    return core_int(lower->program, 0);
}

Core *emit_text(Lowerer *lower, const char *text) {
    return constant_share(lower, core_string(lower->program, name_of(lower->program->names, text)));
}

Core *emit_unreachable(Lowerer *lower) {
    return core_new(lower->program, CORE_UNREACHABLE, REP_VALUE);
}

Core *emit_sequence(Lowerer *lower, Core *first, Core *second) {
    return core_is_atom(first) ? second : core_let_one(lower->program, NULL, first, second);
}

Core *emit_try(Lowerer *lower, Core *body, CoreVar *exception, Core *handler) {
    Core *attempt = core_new(lower->program, CORE_TRY, REP_VALUE);
    attempt->attempt.body = body;
    attempt->attempt.exception = exception;
    attempt->attempt.handler = handler;
    return attempt;
}

Core *emit_function(Lowerer *lower, CoreVarVec params, Core *body, const CorePlace *place) {
    CoreFunction *function = ARENA_NEW(lower->arena, CoreFunction);
    *function =
        (CoreFunction){.params = params, .body = body, .name = lower->scope.name, .place = place};
    return core_function(lower->program, function);
}

Core *emit_unary_function(Lowerer *lower, CoreVar *param, Core *body, const CorePlace *place) {
    CoreVarVec params = {0};
    VEC_PUSH(lower->arena, &params, param);
    return emit_function(lower, params, body, place);
}

Core *emit_curried(Lowerer *lower, CoreVar *param, Core *body, const CorePlace *place) {
    Core *function = emit_unary_function(lower, param, body, place);
    if (body->kind == CORE_FUNCTION) {
        VEC_EACH (inner, &body->function->params)
            VEC_PUSH(lower->arena, &function->function->params, *inner);
        function->function->body = body->function->body;
    }
    return function;
}

Core *emit_unary(Lowerer *lower, CoreOp op, Rep rep, Core *operand) {
    CorePrim prim = {.op = op, .rep = rep, .operands = OPERANDS(lower, operand)};
    return core_prim(lower->program, prim, NULL);
}

Core *emit_binary(Lowerer *lower, CoreOp op, Rep rep, Core *left, Core *right) {
    CorePrim prim = {.op = op, .rep = rep, .operands = OPERANDS(lower, left, right)};
    return core_prim(lower->program, prim, NULL);
}

Core *emit_test(Lowerer *lower, CoreCondition condition, Core *left, Core *right) {
    Core *test = emit_binary(lower, PRIM_TEST, left->rep, left, right);
    test->prim.condition = condition;
    return test;
}

Core *emit_convert(Lowerer *lower, Core *operand, Rep to) {
    if (operand->rep == to)
        return operand;
    Core *converted = emit_unary(lower, PRIM_CONVERT, operand->rep, operand);
    converted->rep = to;
    return converted;
}

Core *emit_box(Lowerer *lower, Core *raw, Span span) {
    static const char *const type_names[] = {[REP_FLOAT] = "float",
                                             [REP_INT32] = "int32",
                                             [REP_INT64] = "int64",
                                             [REP_WORD] = "nativeint"};
    if (raw->rep == REP_VALUE)
        return raw;
    if (core_is_constant(raw))
        return constant_share(lower, core_boxed_constant(lower->program, raw));
    Core *box = emit_unary(lower, PRIM_BOX, raw->rep, raw);
    box->place = lower_named_site(lower, span, type_names[raw->rep]);
    return box;
}

Core *emit_unbox(Lowerer *lower, Rep rep, Core *boxed) {
    if (rep == REP_VALUE)
        return boxed;
    if (core_is_prim(boxed, PRIM_BOX) && boxed->prim.rep == rep)
        return boxed->prim.operands.items[0];
    if (boxed->kind == CORE_DATA && boxed->data->kind == DATA_BOX &&
        boxed->data->fields.items[0]->rep == rep)
        return emit_copy(lower, boxed->data->fields.items[0]);
    return emit_unary(lower, PRIM_UNBOX, rep, boxed);
}

bool emit_are_constants(CoreVec fields) {
    VEC_EACH (field, &fields)
        if (!core_is_literal(*field))
            return false;
    return true;
}

Core *emit_static(Lowerer *lower, CoreDataKind kind, unsigned tag, unsigned shape, CoreVec fields) {
    CoreData *data = core_new_data(lower->program, kind);
    data->tag = kind == DATA_FLOATS ? TAG_FLOAT_ARRAY : tag;
    data->shape = shape;
    data->fields = fields;
    return constant_share(lower, core_data(lower->program, data));
}

Core *emit_allocation(Lowerer *lower, CorePrim block, Span span, Type *type) {
    if (block.operands.count == 0)
        return emit_static(lower, DATA_BLOCK, block.tag, 0, block.operands);
    if (block.is_mutable || !emit_are_constants(block.operands))
        return core_prim(lower->program, block, lower_site(lower, span, type));
    CoreDataKind kind = block.op == PRIM_MAKE_FLOATS ? DATA_FLOATS : DATA_BLOCK;
    return emit_static(lower, kind, block.tag, block.shape, block.operands);
}

Core *emit_block(Lowerer *lower, unsigned tag, CoreVec fields, Span span, Type *type) {
    CorePrim block = {.op = PRIM_MAKE_BLOCK, .tag = tag, .operands = fields};
    return emit_allocation(lower, block, span, type);
}

// No pass may take the fields of an empty block for its final ones.
Core *emit_empty_block(Lowerer *lower, CorePrim model, uint32_t size, const CorePlace *place) {
    model.op = PRIM_MAKE_BLOCK;
    model.is_mutable = true;
    VEC_ALLOC(lower->arena, &model.operands, size);
    VEC_EACH (field, &model.operands)
        *field = emit_unit(lower);
    return emit_unary(lower, PRIM_OPAQUE, REP_VALUE, core_prim(lower->program, model, place));
}

Core *emit_field(Lowerer *lower, Core *block, uint32_t index) {
    Core *field = emit_unary(lower, PRIM_FIELD, REP_VALUE, block);
    field->prim.index = index;
    return field;
}

Core *emit_mutable_field(Lowerer *lower, Core *block, uint32_t index) {
    Core *field = emit_field(lower, block, index);
    field->prim.is_mutable = true;
    return field;
}

Core *emit_float_field(Lowerer *lower, Core *block, uint32_t index, bool is_mutable) {
    Core *field = emit_unary(lower, PRIM_FLOAT_FIELD, REP_VALUE, block);
    field->prim.index = index;
    field->prim.is_mutable = is_mutable;
    return field;
}

Core *emit_set_field(Lowerer *lower, Core *block, uint32_t index, Core *value) {
    Core *store = emit_binary(lower, PRIM_SET_FIELD, REP_VALUE, block, value);
    store->prim.index = index;
    return store;
}

Core *emit_array_length(Lowerer *lower, Core *array, const CoreType *element) {
    Core *length = emit_unary(lower, PRIM_ARRAY_LENGTH, REP_VALUE, array);
    length->prim.subject = element;
    return length;
}

Core *emit_array_get(Lowerer *lower, Core *array, Core *index, const CoreType *element, Span span) {
    bool is_float = core_type_unboxed_rep(element) == REP_FLOAT;
    CorePrim get = {.op = is_float ? PRIM_FLOAT_ARRAY_GET : PRIM_ARRAY_GET,
                    .is_mutable = true,
                    .subject = element,
                    .operands = OPERANDS(lower, array, index)};
    Core *item = core_prim(lower->program, get, lower_named_site(lower, span, "float"));
    item->type = is_float ? NULL : element;
    return emit_box(lower, item, span);
}

static Core *runtime_call(Lowerer *lower, const char *name, bool no_alloc, CoreVec operands,
                          const CorePlace *place) {
    CoreExternal *external = ARENA_NEW(lower->arena, CoreExternal);
    external->name = name_of(lower->program->names, name);
    external->no_alloc = no_alloc;
    external->span = place->span;
    CorePrim call = {.op = PRIM_C_CALL, .external = external, .operands = operands};
    return core_prim(lower->program, call, place);
}

Core *emit_c_call(Lowerer *lower, const char *name, CoreVec operands, const CorePlace *place) {
    return runtime_call(lower, name, false, operands, place);
}

Core *emit_noalloc_call(Lowerer *lower, const char *name, CoreVec operands,
                        const CorePlace *place) {
    return runtime_call(lower, name, true, operands, place);
}

Core *emit_raise(Lowerer *lower, CoreRaiseMode mode, Core *exception, Span span) {
    CorePrim raise = {.op = PRIM_RAISE, .raise_mode = mode, .operands = OPERANDS(lower, exception)};
    return core_prim(lower->program, raise, lower_place(lower, span));
}

Core *emit_position(Lowerer *lower, Span span) {
    SourcePosition at = source_position(lower->typer->diagnostics->sources, span);
    CoreVec fields = OPERANDS(lower, emit_text(lower, at.file), emit_int(lower, at.line),
                              emit_int(lower, at.column));
    return emit_static(lower, DATA_BLOCK, 0, 0, fields);
}

Core *emit_failure(Lowerer *lower, const char *exception, Span span) {
    CoreVec fields =
        OPERANDS(lower, lower_predefined_exception(lower, exception), emit_position(lower, span));
    return emit_raise(lower, RAISE_NEW, emit_static(lower, DATA_BLOCK, 0, 0, fields), span);
}

typedef struct {
    bool into_try, forgets_types;
    CoreVisitor *visit;
    void *context;
} ResultWalk;

static void walk_results(Core **slot, const ResultWalk *walk) {
    Core *expr = *slot;
    if (expr->kind == CORE_LET) {
        walk_results(&expr->let.body, walk);
    } else if (expr->kind == CORE_IF) {
        walk_results(&expr->branch.if_true, walk);
        walk_results(&expr->branch.if_false, walk);
    } else if (expr->kind == CORE_SWITCH) {
        VEC_EACH (one, &expr->select.cases)
            walk_results(&one->body, walk);
        if (expr->select.otherwise)
            walk_results(&expr->select.otherwise, walk);
    } else if (expr->kind == CORE_JOIN) {
        walk_results(&expr->join.body, walk);
        VEC_EACH (join, &expr->join.joins)
            walk_results(&(*join)->body, walk);
    } else if (expr->kind == CORE_TRY && walk->into_try) {
        walk_results(&expr->attempt.body, walk);
        walk_results(&expr->attempt.handler, walk);
    } else {
        if (!core_never_returns(expr))
            walk->visit(walk->context, slot);
        return;
    }
    if (walk->forgets_types)
        expr->type = NULL;
}

void visit_results(Core **slot, bool into_try, CoreVisitor *visit, void *context) {
    walk_results(slot, &(ResultWalk){into_try, false, visit, context});
}

void replace_results(Core **slot, bool into_try, CoreVisitor *visit, void *context) {
    walk_results(slot, &(ResultWalk){into_try, true, visit, context});
}
