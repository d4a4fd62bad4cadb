#include "compiler/lower/emit.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/primitives.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/tree/typed_class.h"
#include "compiler/typing/units.h"

static Lowerer *lowerer_create(CoreProgram *program, Typer *typer, const Unit *unit,
                               LoweredUnit *output) {
    Lowerer *lower = ARENA_NEW(typer->arena, Lowerer);
    *lower = (Lowerer){.program = program,
                       .arena = program->arena,
                       .scratch = typer->arena,
                       .typer = typer,
                       .unit = unit,
                       .output = output,
                       .temporary = name_of(program->names, "_")};
    lower->scope = (Scope){.name = unit ? unit->name : lower->temporary};
    primitives_init(lower);
    return lower;
}

CoreVar *lower_bind(Lowerer *lower, const Ident *ident, const CoreType *type) {
    // Retainer paths show the names of captured variables.
    Name name =
        name_is(ident->name, SELF_NAME) ? name_of(lower->program->names, "self") : ident->name;
    CoreVar *var = core_new_var(lower->program, name, REP_VALUE, type);
    map_put(lower->scratch, &lower->variables, ident, var);
    return var;
}

CoreVar *lower_variable(const Lowerer *lower, const Ident *ident) {
    CoreVar *var = map_get(&lower->variables, ident);
    ASSERT(var);
    return var;
}

bool lower_is_global(const Lowerer *lower, const CoreVar *var) {
    return var->path || map_get(&lower->globals, var);
}

static CoreVar *unit_variable(Lowerer *lower, const Unit *unit) {
    CoreVar *var = map_get(&lower->variables, unit->ident);
    if (!var) {
        var = lower_bind(lower, unit->ident, NULL);
        var->role = ROLE_MODULE;
        var->path = lower_public_name(lower, unit->name);
    }
    return var;
}

static Core *use_unit(Lowerer *lower, Unit *unit, Span use) {
    if (!map_get(&lower->needed, unit)) {
        map_put(lower->scratch, &lower->needed, unit, unit);
        VEC_PUSH(lower->scratch, &lower->output->needs,
                 (UnitNeed){unit, unit_variable(lower, unit), use});
    }
    return emit_var(lower, unit_variable(lower, unit));
}

Core *lower_predefined_exception(Lowerer *lower, const char *name) {
    Name symbol = name_printf(lower->program->names, "caml_exn_%s", name);
    CoreData *data = map_get(&lower->exceptions, symbol);
    if (!data) {
        data = core_new_data(lower->program, DATA_SYMBOL);
        data->tag = TAG_OBJECT;
        data->text = symbol;
        map_put(lower->scratch, &lower->exceptions, symbol, data);
    }
    return core_data(lower->program, data);
}

Core *lower_address(Lowerer *lower, const Address *address, Span use) {
    if (address->parent)
        return emit_field(lower, lower_address(lower, address->parent, use), address->position);
    if (address->root->unit)
        return use_unit(lower, address->root->unit, use);
    if (address->root->predefined)
        return lower_predefined_exception(lower, address->root->name->text);
    return emit_var(lower, lower_variable(lower, address->root));
}

Core *lower_extension_slot(Lowerer *lower, const Env *env, Path *path, Span use) {
    return lower_address(lower, env_extension_address(lower->typer, env, path), use);
}

Core *lower_library_value(Lowerer *lower, const char *unit, const char *name, Span use) {
    Typer *typer = lower->typer;
    const Env *env = predef_env(typer);
    Path *path = path_dot(typer, env_library_unit(typer, unit, use), typer_name(typer, name));
    const ValueDescription *value = env_find_value(typer, env, path);
    if (!value)
        diagnostics_error(typer->diagnostics, use, "Cria's library lacks %s.%s", unit, name);
    if (value->kind == VALUE_PRIMITIVE)
        return lower_primitive_closure(lower,
                                       &(PrimitiveUse){value->primitive, value->type, env, use});
    return lower_address(lower, env_value_address(typer, env, path), use);
}

Core *lower_library_call(Lowerer *lower, const char *unit, const char *name, CoreVec arguments,
                         Span span) {
    Core *callee = lower_library_value(lower, unit, name, span);
    return core_apply(lower->program, callee, arguments, lower_place(lower, span));
}

LoweredUnit lower_unit(CoreProgram *program, Typer *typer, const TypedUnit *unit,
                       LowerOptions options) {
    LoweredUnit output = {0};
    Block top = {.is_top = true};
    Lowerer *lower = lowerer_create(program, typer, unit->unit, &output);
    lower->options = options;
    lower->top = &top;
    Core *module = lower_unit_structure(lower, &top, unit);
    output.module = unit_variable(lower, unit->unit);
    block_bind(lower, &top, output.module, module);
    output.bindings = top.bindings;
    lower->top = NULL;
    lower->output = NULL;
    return output;
}

LoweredUnit lower_exit(CoreProgram *program, Typer *typer) {
    LoweredUnit output = {0};
    Lowerer *lower = lowerer_create(program, typer, NULL, &output);
    Core *callee = lower_library_value(lower, "Stdlib", "do_at_exit", SPAN_NONE);
    Core *call = core_apply(lower->program, callee, OPERANDS(lower, emit_unit(lower)), NULL);
    VEC_PUSH(lower->arena, &output.bindings, (CoreBinding){.bound = call});
    lower->output = NULL;
    return output;
}
