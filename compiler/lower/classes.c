// Class definitions and immediate objects. Lowering one gives two pieces of code: the set-up, which
// runs once for a table, and the construction, which runs for each object.
#include "compiler/lower/expressions.h"
#include "compiler/lower/objects.h"

// A variable of the construction that methods read through a hidden slot.
typedef struct {
    CoreVar *var, *slot;
} Capture;

typedef struct {
    Lowerer *lower;
    Block *setup;
    CoreVar *table;
    Map *setup_variables;
    uint32_t first_variable; // methods may capture the variables made before this one
    const CorePlace *site;   // of the objects
    VEC(Capture) captures;
    Map capture_slots; // from a captured variable
} Builder;

static CoreVar *setup_bind(Builder *builder, CoreVar *var, Core *bound) {
    block_bind(builder->lower, builder->setup, var, bound);
    map_put(builder->lower->scratch, builder->setup_variables, var, var);
    return var;
}

// Calls a function of CamlinternalOO on the table, and on `argument` unless that is NULL.
static Core *ask_table(const Builder *builder, const char *function, Core *argument, Span span) {
    Lowerer *lower = builder->lower;
    Core *table = emit_var(lower, builder->table);
    return object_library(lower, function,
                          argument ? OPERANDS(lower, table, argument) : OPERANDS(lower, table),
                          span);
}

static CoreVar *new_slot(Lowerer *lower) {
    return emit_temporary(lower, core_simple_type(CORE_TYPE_INT));
}

static Core *member_names(Lowerer *lower, ClassMemberVec members, bool public_only) {
    CoreVec names = {0};
    VEC_EACH (member, &members)
        if (!public_only || !member->is_private)
            VEC_PUSH(lower->arena, &names, core_string(lower->program, member->name));
    return emit_static(lower, DATA_BLOCK, 0, 0, names);
}

static Core *new_table(Lowerer *lower, const ClassType *type, Span span) {
    return object_library(lower, "create_table",
                          OPERANDS(lower, member_names(lower, type->methods, true)), span);
}

// ---- Methods

typedef struct {
    Builder *builder;
    CoreVar *self; // the method's own variables are this one and those made after it
    Span span;
} Method;

static CoreVar *capture_slot(const Method *method, CoreVar *var) {
    Builder *builder = method->builder;
    Lowerer *lower = builder->lower;
    CoreVar *slot = map_get(&builder->capture_slots, var);
    if (!slot) {
        slot = setup_bind(builder, new_slot(lower),
                          ask_table(builder, "hidden_slot", NULL, method->span));
        map_put(lower->scratch, &builder->capture_slots, var, slot);
        VEC_PUSH(lower->scratch, &builder->captures, (Capture){var, slot});
    }
    return slot;
}

static void read_captures_from_self(void *context, Core **slot) {
    const Method *method = context;
    Lowerer *lower = method->builder->lower;
    Core *expr = *slot;
    if (expr->kind != CORE_VAR) {
        core_visit_parts(expr, read_captures_from_self, context);
        return;
    }
    CoreVar *var = expr->var;
    if (var->id < method->builder->first_variable || var->id >= method->self->id ||
        lower_is_global(lower, var) || map_get(method->builder->setup_variables, var))
        return;
    *slot = object_get(lower, emit_var(lower, method->self), capture_slot(method, var));
    (*slot)->type = expr->type;
}

// A method or an initializer, as a function of self and of the parameters that it is written with.
static Core *lower_method(Builder *builder, const ObjectScope *scope,
                          const TypedClassField *field) {
    Lowerer *lower = builder->lower;
    Scope outer = lower->scope;
    if (field->kind == TYPED_FIELD_METHOD)
        lower->scope = (Scope){.name = name_printf(lower->program->names, "%s#%s", outer.name->text,
                                                   field->name->text)};
    Method method = {builder, lower_bind(lower, scope->self, NULL), field->span};
    bool has_parameters = field->expr->kind == TEXP_FUNCTION;
    Core *body =
        has_parameters ? lower_function(lower, field->expr) : lower_expr(lower, field->expr);
    Core *function = emit_curried(lower, method.self, body, lower_place(lower, field->span));
    read_captures_from_self(&method, &function);
    lower->scope = outer;
    return function;
}

// ---- Class expressions

static Core *construct(Builder *builder, const TypedClassExpr *class, CoreVar *given);

static void declare_members(Builder *builder, const ObjectScope *scope, Span span) {
    Lowerer *lower = builder->lower;
    VEC_EACH (ident, &scope->variables) {
        Core *name = core_string(lower->program, (*ident)->name);
        setup_bind(builder, lower_bind(lower, *ident, core_simple_type(CORE_TYPE_INT)),
                   ask_table(builder, "variable_slot", name, span));
    }
    map_put(lower->scratch, &lower->methods, scope, ARENA_NEW(lower->scratch, Map));
    VEC_EACH (method, &scope->type.methods) {
        Core *name = core_string(lower->program, method->name);
        object_set_method(
            lower, scope, method->name,
            setup_bind(builder, new_slot(lower), ask_table(builder, "method_slot", name, span)));
    }
}

// While the parent is set up, the table shows only the names that its type shares with the heir.
static Core *inherit(Builder *builder, const TypedClassField *field, CoreVar *self) {
    Lowerer *lower = builder->lower;
    const ClassType *type = &field->parent->type;
    CoreVec arguments = OPERANDS(lower, emit_var(lower, builder->table),
                                 member_names(lower, type->variables, false),
                                 member_names(lower, type->methods, false));
    CoreVar *names = setup_bind(builder, emit_temporary(lower, NULL),
                                object_library(lower, "enter_parent", arguments, field->span));
    Core *code = construct(builder, field->parent, self);
    block_run(lower, builder->setup,
              ask_table(builder, "leave_parent", emit_var(lower, names), field->span));
    return code;
}

static void bind_ancestor(Builder *builder, const ObjectScope *scope,
                          const TypedClassField *field) {
    Lowerer *lower = builder->lower;
    VEC_EACH (method, &field->parent->type.methods) {
        Core *slot = emit_var(lower, object_method(lower, scope, method->name));
        object_set_method(lower, field->ident, method->name,
                          setup_bind(builder, emit_temporary(lower, NULL),
                                     ask_table(builder, "get_method", slot, field->span)));
    }
}

static void add_field(Builder *builder, Block *block, const ObjectScope *scope,
                      const TypedClassField *field, CoreVar *self) {
    Lowerer *lower = builder->lower;
    switch (field->kind) {
    case TYPED_FIELD_INHERIT:
        block_run(lower, block, inherit(builder, field, self));
        if (field->ident)
            bind_ancestor(builder, scope, field);
        return;
    case TYPED_FIELD_VARIABLE: {
        Core *value = lower_expr(lower, field->expr);
        block_run(lower, block,
                  object_set(lower, self, lower_variable(lower, field->ident), value));
        return;
    }
    case TYPED_FIELD_METHOD: {
        Core *slot = emit_var(lower, object_method(lower, scope, field->name));
        CoreVec arguments = OPERANDS(lower, emit_var(lower, builder->table), slot,
                                     lower_method(builder, scope, field));
        block_run(lower, builder->setup,
                  object_library(lower, "set_method", arguments, field->span));
        return;
    }
    case TYPED_FIELD_INITIALIZER:
        block_run(lower, builder->setup,
                  ask_table(builder, "add_initializer", lower_method(builder, scope, field),
                            field->span));
        return;
    }
}

static Core *allocate_object(const Builder *builder, Span span) {
    Lowerer *lower = builder->lower;
    CoreVec operands =
        OPERANDS(lower, emit_int(lower, TAG_OBJECT), ask_table(builder, "object_size", NULL, span));
    return ask_table(builder, "start_object",
                     emit_c_call(lower, "caml_obj_block", operands, builder->site), span);
}

static Core *if_new(Lowerer *lower, CoreVar *given, Core *code) {
    if (!given)
        return code;
    Core *is_absent = emit_unary(lower, PRIM_IS_INT, REP_VALUE, emit_var(lower, given));
    return core_if(lower->program, is_absent, code, emit_var(lower, given));
}

// `given` is NULL for an immediate object.
static Core *construct_object(Builder *builder, const TypedObject *object, CoreVar *given,
                              Span span) {
    Lowerer *lower = builder->lower;
    // An object expression that is inherited from has captures of its own.
    Builder own = {.lower = lower,
                   .setup = builder->setup,
                   .table = builder->table,
                   .setup_variables = builder->setup_variables,
                   .first_variable = builder->first_variable,
                   .site = builder->site};
    declare_members(&own, object->scope, span);
    Block block = {0};
    CoreVar *self = block_name(lower, &block, if_new(lower, given, allocate_object(&own, span)));
    VEC_EACH (field, &object->fields)
        add_field(&own, &block, object->scope, field, self);
    VEC_EACH (capture, &own.captures) {
        Core *value = emit_var(lower, capture->var);
        block_run(lower, &block, object_set(lower, self, capture->slot, value));
    }
    Core *finish = ask_table(&own, "run_initializers", emit_var(lower, self), span);
    return block_finish(lower, &block, if_new(lower, given, finish));
}

static Core *construct_by_path(Builder *builder, const TypedClassExpr *class, CoreVar *given) {
    Lowerer *lower = builder->lower;
    const Address *address = env_class_address(lower->typer, class->env, class->path);
    const CorePlace *place = lower_place(lower, class->span);
    Core *extend =
        emit_mutable_field(lower, lower_address(lower, address, class->span), CLASS_EXTEND);
    CoreVar *constructor =
        setup_bind(builder, emit_temporary(lower, NULL),
                   core_apply(lower->program, extend,
                              OPERANDS(lower, emit_var(lower, builder->table)), place));
    return core_apply(lower->program, emit_var(lower, constructor),
                      OPERANDS(lower, emit_var(lower, given)), place);
}

// The class's constructor, applied to `given`: the object, or a function of the parameters.
static Core *construct(Builder *builder, const TypedClassExpr *class, CoreVar *given) {
    Lowerer *lower = builder->lower;
    Block block = {0};
    switch (class->kind) {
    case TYPED_CLASS_PATH:
        return construct_by_path(builder, class, given);
    case TYPED_CLASS_OBJECT:
        return construct_object(builder, class->object, given, class->span);
    case TYPED_CLASS_FUNCTION: {
        CoreVar *param = lower_parameter(lower, &block, &class->parameter, class->env);
        Core *body = construct(builder, class->inner, given);
        // The parameters make one function, which takes them all before it matches any.
        if (body->kind == CORE_FUNCTION && class->inner->kind == TYPED_CLASS_FUNCTION)
            body->function->body = block_finish(lower, &block, body->function->body);
        else
            body = block_finish(lower, &block, body);
        return emit_curried(lower, param, body, lower_place(lower, class->span));
    }
    case TYPED_CLASS_APPLY:
        return lower_call(lower, construct(builder, class->inner, given), class->arguments,
                          class->span, NULL);
    case TYPED_CLASS_LET:
        lower_bindings(lower, &block, class->bindings, false);
        return block_finish(lower, &block, construct(builder, class->inner, given));
    case TYPED_CLASS_CONSTRAINT:
        return construct(builder, class->inner, given);
    }
    UNREACHABLE();
}

// ---- Definitions

enum { MOST_SLOT_VARIABLES = 256 };

typedef struct {
    Lowerer *lower;
    CoreVar *block;
    Map positions; // by variable
} SlotBlock;

static void read_slots_from_block(void *context, Core **slot) {
    const SlotBlock *slots = context;
    Core *expr = *slot;
    const uint32_t *position =
        expr->kind == CORE_VAR ? map_get(&slots->positions, expr->var) : NULL;
    if (!position) {
        core_visit_parts(expr, read_slots_from_block, context);
        return;
    }
    *slot = emit_mutable_field(slots->lower, emit_var(slots->lower, slots->block), *position);
    (*slot)->type = expr->var->type;
}

// The set-up keeps each slot's number across its other calls, which costs the square of their count
// to compile. So a huge class keeps them in one block instead.
static Core *gather_slots(Lowerer *lower, Core *setup, const CorePlace *place) {
    SlotBlock slots = {lower, emit_temporary(lower, NULL)};
    CoreBindingVec *bindings =
        setup->kind == CORE_LET ? &setup->let.bindings : &(CoreBindingVec){0};
    uint32_t count = 0;
    VEC_EACH (binding, bindings) {
        if (binding->var && core_type_is_int(binding->var->type)) {
            map_put(lower->scratch, &slots.positions, binding->var,
                    arena_copy(lower->scratch, &count, sizeof count));
            count++;
        }
    }
    if (count <= MOST_SLOT_VARIABLES)
        return setup;
    VEC_EACH (binding, bindings) {
        const uint32_t *position = map_get(&slots.positions, binding->var);
        if (position)
            *binding = (CoreBinding){NULL, emit_set_field(lower, emit_var(lower, slots.block),
                                                          *position, binding->bound)};
    }
    read_slots_from_block(&slots, &setup);
    CoreVec operands = OPERANDS(lower, emit_int(lower, 0), emit_int(lower, count));
    return core_let_one(lower->program, slots.block,
                        emit_c_call(lower, "caml_obj_block", operands, place), setup);
}

static Core *extend_function(Lowerer *lower, const TypedClass *class, const TypedClassExpr *body) {
    Block setup = {0};
    Builder builder = {.lower = lower,
                       .setup = &setup,
                       .setup_variables = ARENA_NEW(lower->scratch, Map),
                       .first_variable = lower->program->var_count,
                       .site = lower_named_site(
                           lower, class->expr->span,
                           lower_constructor_name(lower, class->declaration->object_path)->text)};
    builder.table = emit_temporary(lower, NULL);
    CoreVar *given = emit_temporary(lower, NULL);
    const CorePlace *place = lower_place(lower, class->span);
    Core *constructor = emit_curried(lower, given, construct(&builder, body, given), place);
    Core *code = gather_slots(lower, block_finish(lower, &setup, constructor), place);
    return emit_unary_function(lower, builder.table, code, place);
}

static void define_class(Lowerer *lower, Block *block, const TypedClass *class) {
    Scope outer = lower_enter_scope(lower, class->ident->name);
    // The definitions that come before any parameter or class type are evaluated once, here.
    const TypedClassExpr *body = class->expr;
    for (; body->kind == TYPED_CLASS_LET; body = body->inner)
        lower_bindings(lower, block, body->bindings, false);

    CoreVar *var = lower_variable(lower, class->ident);
    CoreVar *extend = block_name(lower, block, extend_function(lower, class, body));
    block_run(lower, block,
              emit_set_field(lower, emit_var(lower, var), CLASS_EXTEND, emit_var(lower, extend)));
    if (!class->declaration->is_virtual) {
        Core *table = new_table(lower, &class->declaration->type, class->span);
        Core *constructor = core_apply(lower->program, emit_var(lower, extend),
                                       OPERANDS(lower, table), lower_place(lower, class->span));
        block_run(lower, block,
                  emit_set_field(lower, emit_var(lower, var), CLASS_CONSTRUCTOR, constructor));
    }
    lower->scope = outer;
}

// The blocks come first, since any class may name any other.
void lower_classes(Lowerer *lower, Block *block, const TypedItem *item) {
    VEC_EACH (class, &item->classes)
        block_bind(lower, block, lower_bind(lower, (*class)->ident, NULL),
                   emit_empty_block(lower, (CorePrim){0}, CLASS_FIELD_COUNT,
                                    lower_named_site(lower, (*class)->span, "class")));
    lower->open_definitions++;
    VEC_EACH (class, &item->classes)
        define_class(lower, block, *class);
    lower->open_definitions--;
}

static bool has_parents(const TypedObject *object) {
    VEC_EACH (field, &object->fields)
        if (field->parent)
            return true;
    return false;
}

static bool has_global_parents(Lowerer *lower, const TypedObject *object) {
    VEC_EACH (field, &object->fields) {
        const TypedClassExpr *parent = field->parent;
        if (!parent)
            continue;
        while (parent->inner)
            parent = parent->inner;
        if (parent->kind == TYPED_CLASS_OBJECT) {
            if (!has_global_parents(lower, parent->object))
                return false;
            continue;
        }
        const Address *address = env_class_address(lower->typer, parent->env, parent->path);
        while (address->parent)
            address = address->parent;
        if (!address->root->unit && !lower_is_global(lower, lower_variable(lower, address->root)))
            return false;
    }
    return true;
}

// If it can, the set-up moves to the top level, and so runs only once.
Core *lower_immediate_object(Lowerer *lower, const TypedExpr *expr) {
    // A class that is still being defined cannot be inherited from yet.
    bool is_shared = lower->open_definitions > 0 ? !has_parents(expr->object)
                                                 : has_global_parents(lower, expr->object);
    Block local = {0};
    Builder builder = {.lower = lower,
                       .setup = is_shared ? lower->top : &local,
                       .setup_variables = ARENA_NEW(lower->scratch, Map),
                       .first_variable = is_shared ? 0 : lower->program->var_count,
                       .site = lower_site(lower, expr->span, expr->type)};
    builder.table = setup_bind(&builder, emit_temporary(lower, NULL),
                               new_table(lower, &expr->object->scope->type, expr->span));
    Scope outer = lower_enter_scope(lower, name_of(lower->program->names, "object"));
    Core *object = construct_object(&builder, expr->object, NULL, expr->span);
    lower->scope = outer;
    return block_finish(lower, &local, object);
}
