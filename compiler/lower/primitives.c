#include "compiler/lower/builtins.h"
#include "compiler/typing/env/type_expand.h"

static void add_synonyms(Lowerer *lower) {
    NameTable *names = lower->program->names;
    for (const Synonym *synonym = builtin_synonyms; synonym->function; synonym++) {
        const Builtin *builtin = map_get(&lower->primitives, name_of(names, synonym->builtin));
        if (!builtin)
            UNREACHABLE();
        map_put(lower->scratch, &lower->primitives, name_of(names, synonym->function), builtin);
    }
}

void primitives_init(Lowerer *lower) {
    const Builtin *tables[] = {number_builtins, memory_builtins, bigarray_builtins,
                               control_builtins};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Builtin *builtin = tables[i]; builtin->name; builtin++)
            map_put(lower->scratch, &lower->primitives,
                    name_of(lower->program->names, builtin->name), builtin);
    add_synonyms(lower);
}

static Type *source_type(Lowerer *lower, const PrimitiveUse *use, uint32_t index) {
    Type *type = use->type;
    for (uint32_t i = 0; i < use->external->arity; i++) {
        type = type_expand_head(lower->typer, use->env, type);
        if (type->kind != TYPE_ARROW)
            return NULL;
        if (i == index)
            return type->arrow.parameter;
        type = type->arrow.result;
    }
    return type;
}

Type *call_source_type(const Call *call, uint32_t index) {
    return source_type(call->lower, call->use, index);
}

const CoreType *call_type(const Call *call, uint32_t index) {
    return lower_type(call->lower, call->use->env, call_source_type(call, index));
}

void call_evaluate(Call *call) {
    block_atoms(call->lower, &call->block, call->operands);
}

Core *call_operand(const Call *call, uint32_t index) {
    Core *operand = call->operands.items[index];
    return core_is_atom(operand) ? emit_copy(call->lower, operand) : operand;
}

void call_check_bound(Call *call, Core *index, Core *length) {
    Lowerer *lower = call->lower;
    Core *check = emit_binary(lower, PRIM_CHECK_BOUND, REP_VALUE, index, length);
    check->place = lower_place(lower, call->span);
    block_run(lower, &call->block, check);
}

static const Builtin *find_builtin(Lowerer *lower, const PrimitiveUse *use) {
    const External *external = use->external;
    Diagnostics *diagnostics = lower->typer->diagnostics;
    const Builtin *builtin = map_get(&lower->primitives, external->name);
    if (!builtin)
        diagnostics_error(diagnostics, use->span, "Unknown builtin primitive \"%s\"",
                          external->name->text);
    // `__LOC__` and `__LOC_OF__` are one primitive.
    bool is_location = strncmp(builtin->name, "%loc_", strlen("%loc_")) == 0;
    if (external->arity != builtin->arity && !(is_location && external->arity == 1))
        diagnostics_error(diagnostics, use->span, "Wrong arity for builtin primitive \"%s\"",
                          builtin->name);
    return builtin;
}

// With a native entry of its own, it is that entry that runs.
static bool is_synonym(const Lowerer *lower, const External *external) {
    return external->native_name == external->name && map_get(&lower->primitives, external->name);
}

Core *lower_primitive(Lowerer *lower, const PrimitiveUse *use, CoreVec operands) {
    Call call = {.lower = lower, .use = use, .operands = operands, .span = use->span};
    if (use->external->name->text[0] == '%' || is_synonym(lower, use->external))
        call.builtin = find_builtin(lower, use);
    Core *code = call.builtin ? call.builtin->handler(&call) : lower_c_call(&call);
    code->type = call_type(&call, operands.count);
    return block_finish(lower, &call.block, code);
}

Core *lower_primitive_closure(Lowerer *lower, const PrimitiveUse *use) {
    CoreVarVec params = {0};
    CoreVec operands = {0};
    for (uint32_t i = 0; i < use->external->arity; i++) {
        const CoreType *type = lower_type(lower, use->env, source_type(lower, use, i));
        VEC_PUSH(lower->arena, &params, emit_temporary(lower, type));
        VEC_PUSH(lower->arena, &operands, emit_var(lower, VEC_LAST(&params)));
    }
    Core *body = lower_primitive(lower, use, operands);
    if (params.count == 0)
        return body;
    Core *function = emit_function(lower, params, body, lower_place(lower, use->span));
    function->type = lower_type(lower, use->env, use->type);
    return function;
}
