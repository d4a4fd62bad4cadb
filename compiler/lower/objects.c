// What expressions do with objects.
#include "compiler/lower/objects.h"

#include "compiler/lower/expressions.h"
#include "compiler/typing/types/rows.h"

void object_set_method(Lowerer *lower, const void *owner, Name name, CoreVar *var) {
    Map *methods = map_get(&lower->methods, owner);
    if (!methods) {
        methods = ARENA_NEW(lower->scratch, Map);
        map_put(lower->scratch, &lower->methods, owner, methods);
    }
    map_put(lower->scratch, methods, name, var);
}

CoreVar *object_method(const Lowerer *lower, const void *owner, Name name) {
    CoreVar *var = map_get(map_get(&lower->methods, owner), name);
    ASSERT(var);
    return var;
}

// An element type that says only that the block is not an array of floats.
static const CoreType *any_field(Lowerer *lower) {
    return core_new_type(lower->arena, CORE_TYPE_DATA, 0, NULL, 0);
}

Core *object_get(Lowerer *lower, Core *object, CoreVar *slot) {
    Core *field = emit_array_get(lower, object, emit_var(lower, slot), any_field(lower), SPAN_NONE);
    field->type = NULL;
    field->place = NULL;
    return field;
}

Core *object_set(Lowerer *lower, CoreVar *object, CoreVar *slot, Core *value) {
    CorePrim set = {.op = PRIM_ARRAY_SET,
                    .subject = core_type_is_int(value->type) ? value->type : any_field(lower),
                    .operands =
                        OPERANDS(lower, emit_var(lower, object), emit_var(lower, slot), value)};
    return core_prim(lower->program, set, NULL);
}

Core *object_library(Lowerer *lower, const char *function, CoreVec arguments, Span span) {
    return lower_library_call(lower, "CamlinternalOO", function, arguments, span);
}

static Core *find_public_method(Lowerer *lower, CoreVar *object, const TypedExpr *send) {
    CorePrim cell = {.op = PRIM_MAKE_BLOCK,
                     .is_mutable = true,
                     .operands = OPERANDS(lower, emit_int(lower, FIRST_METHOD_SLOT))};
    CoreVar *cache = block_name(lower, lower->top, emit_allocation(lower, cell, send->span, NULL));
    CoreVec arguments =
        OPERANDS(lower, emit_var(lower, object), emit_int(lower, tag_hash(send->send.method)),
                 emit_var(lower, cache));
    return object_library(lower, "find_method", arguments, send->span);
}

Core *lower_send(Lowerer *lower, const TypedExpr *expr) {
    const TypedExpr *receiver = expr->send.object;
    const ValueDescription *named = receiver->kind == TEXP_IDENT ? receiver->ident.value : NULL;
    Block block = {0};
    CoreVar *object = NULL;
    Core *method = NULL;
    if (named && named->kind == VALUE_ANCESTOR) {
        object = lower_variable(lower, named->object->self);
        method =
            emit_var(lower, object_method(lower, receiver->ident.path->ident, expr->send.method));
    } else if (named && named->kind == VALUE_SELF &&
               map_get(map_get(&lower->methods, named->object), expr->send.method)) {
        object = lower_variable(lower, named->object->self);
        method = object_get(lower, emit_field(lower, emit_var(lower, object), 0),
                            object_method(lower, named->object, expr->send.method));
    } else {
        object = block_name(lower, &block, lower_expr(lower, receiver));
        method = find_public_method(lower, object, expr);
    }
    Core *call = core_apply(lower->program, method, OPERANDS(lower, emit_var(lower, object)),
                            lower_place(lower, expr->span));
    return block_finish(lower, &block, call);
}

Core *lower_new(Lowerer *lower, const TypedExpr *expr) {
    const Address *address = env_class_address(lower->typer, expr->env, expr->class_path);
    Core *constructor =
        emit_mutable_field(lower, lower_address(lower, address, expr->span), CLASS_CONSTRUCTOR);
    return core_apply(lower->program, constructor, OPERANDS(lower, emit_unit(lower)),
                      lower_place(lower, expr->span));
}

Core *lower_instance_variable(Lowerer *lower, const TypedExpr *expr) {
    CoreVar *self = lower_variable(lower, expr->instance.object->self);
    CoreVar *slot = lower_variable(lower, expr->instance.variable);
    if (expr->kind == TEXP_INSTANCE_VARIABLE)
        return object_get(lower, emit_var(lower, self), slot);
    return object_set(lower, self, slot, lower_expr(lower, expr->instance.value));
}

Core *lower_override(Lowerer *lower, const TypedExpr *expr) {
    Core *self = emit_var(lower, lower_variable(lower, expr->override.object->self));
    const CorePlace *site = lower_site(lower, expr->span, expr->type);
    Core *twin = emit_c_call(lower, "caml_obj_dup", OPERANDS(lower, self), site);
    Block block = {0};
    CoreVar *copy = block_name(
        lower, &block, emit_noalloc_call(lower, "caml_set_oo_id", OPERANDS(lower, twin), site));
    VEC_EACH (field, &expr->override.fields)
        block_run(lower, &block,
                  object_set(lower, copy, lower_variable(lower, field->variable),
                             lower_expr(lower, field->value)));
    return block_finish(lower, &block, emit_var(lower, copy));
}
