// Module blocks, and the copies that give them the layout of a signature.
#include "compiler/lower/modules.h"
#include "compiler/lower/primitives.h"
#include "compiler/typing/units.h"

CoreVar *lower_name_module(Lowerer *lower, Block *block, Core *module) {
    if (module->kind == CORE_VAR)
        return module->var;
    CoreVar *var = block_name(lower, block, module);
    var->role = ROLE_MODULE;
    if (block->is_top)
        var->path = lower_public_name(lower, lower->scope.name);
    return var;
}

static Core *module_block(Lowerer *lower, CoreVec fields, unsigned shape, Span span) {
    if (fields.count == 0)
        return emit_static(lower, DATA_BLOCK, 0, 0, fields);
    CorePrim make = {.op = PRIM_MAKE_BLOCK, .shape = shape, .operands = fields};
    return core_prim(lower->program, make, lower_named_site(lower, span, "module"));
}

static bool reads_input(const Coercion *coercion) {
    return !coercion || (coercion->kind != COERCE_PRIMITIVE && coercion->kind != COERCE_ALIAS);
}

// Where the fields of a structure come from: its block, or else the variables of its items.
typedef struct {
    CoreVar *block;
    IdentVec idents;
} Source;

static Core *source_field(Lowerer *lower, const Source *source, uint32_t position) {
    if (source->block)
        return emit_field(lower, emit_var(lower, source->block), position);
    return emit_var(lower, lower_variable(lower, source->idents.items[position]));
}

static Core *coerce_fields(Lowerer *lower, const Coercion *coercion, const Source *source,
                           unsigned shape, Span span) {
    // Aliases among the fields may name the source's own submodules.
    Block block = {0};
    CoreVarVec hidden = {0};
    VEC_EACH (module, &coercion->structure.modules) {
        Core *field = source_field(lower, source, module->position);
        VEC_PUSH(lower->scratch, &hidden, map_get(&lower->variables, module->ident));
        CoreVar *var = lower_bind(lower, module->ident, NULL);
        var->role = ROLE_MODULE;
        block_bind(lower, &block, var, field);
    }
    CoreVec fields = {0};
    VEC_EACH (field, &coercion->structure.fields) {
        Core *input =
            reads_input(field->coercion) ? source_field(lower, source, field->position) : NULL;
        VEC_PUSH(lower->arena, &fields, lower_coercion(lower, field->coercion, input, span));
    }
    for (uint32_t i = 0; i < hidden.count; i++)
        map_put(lower->scratch, &lower->variables, coercion->structure.modules.items[i].ident,
                hidden.items[i]);
    return block_finish(lower, &block, module_block(lower, fields, shape, span));
}

static Core *coerce_functor(Lowerer *lower, const Coercion *coercion, CoreVar *functor, Span span) {
    CoreVar *param = emit_temporary(lower, NULL);
    Core *argument =
        lower_coercion(lower, coercion->functor.argument, emit_var(lower, param), span);
    Core *result = core_apply(lower->program, emit_var(lower, functor), OPERANDS(lower, argument),
                              lower_place(lower, span));
    Core *body = lower_coercion(lower, coercion->functor.result, result, span);
    Core *wrapper =
        emit_unary_function(lower, param, body, lower_named_site(lower, span, "functor"));
    wrapper->function->is_functor = true;
    return wrapper;
}

static Core *coerce_primitive(Lowerer *lower, const Coercion *coercion) {
    const ValueDescription *value = coercion->primitive.value;
    PrimitiveUse use = {value->primitive, coercion->primitive.type, coercion->primitive.env,
                        value->span};
    return lower_primitive_closure(lower, &use);
}

static Core *coerce_alias(Lowerer *lower, const Coercion *coercion, Span span) {
    const Address *address =
        env_module_address(lower->typer, coercion->alias.env, coercion->alias.path);
    return lower_coercion(lower, coercion->alias.then, lower_address(lower, address, span), span);
}

Core *lower_coercion(Lowerer *lower, const Coercion *coercion, Core *module, Span span) {
    if (!coercion)
        return module;
    Block block = {0};
    Core *result = NULL;
    switch (coercion->kind) {
    case COERCE_STRUCTURE:
        result = coerce_fields(
            lower, coercion, &(Source){.block = lower_name_module(lower, &block, module)}, 0, span);
        break;
    case COERCE_FUNCTOR:
        result = coerce_functor(lower, coercion, lower_name_module(lower, &block, module), span);
        break;
    case COERCE_PRIMITIVE:
        result = coerce_primitive(lower, coercion);
        break;
    case COERCE_INSTANCE:
        result = emit_unary(lower, PRIM_INSTANCE, REP_VALUE, module);
        result->prim.subject = lower_type(lower, coercion->primitive.env, coercion->primitive.type);
        break;
    case COERCE_ALIAS:
        if (module)
            block_run(lower, &block, module);
        result = coerce_alias(lower, coercion, span);
        break;
    }
    return block_finish(lower, &block, result);
}

// A retainer path goes through the block of a module only if that is made at run time. The members
// of the others are roots themselves.
static unsigned structure_shape(Lowerer *lower, IdentVec idents, const Coercion *coercion) {
    VEC(Name) names = {0};
    uint32_t count = coercion ? coercion->structure.fields.count : idents.count;
    for (uint32_t i = 0; i < count; i++) {
        const CoercedField *field = coercion ? &coercion->structure.fields.items[i] : NULL;
        Name member = lower->temporary;
        if (!field || reads_input(field->coercion))
            member = idents.items[field ? field->position : i]->name;
        VEC_PUSH(lower->scratch, &names,
                 name_printf(lower->program->names, "%s.%s",
                             lower_public_name(lower, lower->scope.name)->text, member->text));
    }
    return count > 0 ? lower_shape(lower, names.items, count) : 0;
}

Core *lower_structure_block(Lowerer *lower, IdentVec fields, const Coercion *coercion, Span span,
                            bool is_top) {
    if (coercion && coercion->kind != COERCE_STRUCTURE)
        return lower_coercion(lower, coercion, NULL, span);
    bool is_named = !is_top && !lower->unit->is_library;
    unsigned shape = is_named ? structure_shape(lower, fields, coercion) : 0;
    Source source = {.idents = fields};
    if (coercion)
        return coerce_fields(lower, coercion, &source, shape, span);
    CoreVec values = {0};
    for (uint32_t i = 0; i < fields.count; i++)
        VEC_PUSH(lower->arena, &values, source_field(lower, &source, i));
    return module_block(lower, values, shape, span);
}
