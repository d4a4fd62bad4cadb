// The items of a structure go into the block of code around it, so those of a unit and of its
// submodules become the program's top level.
#include "compiler/lower/modules.h"

#include "compiler/lower/expressions.h"
#include "compiler/lower/objects.h"
#include "compiler/typing/units.h"

// Where a structure stands.
typedef struct {
    Block *block;
    // What the names of its exceptions start with, as in "Main.F(X).Error". NULL if the module has
    // no path.
    const char *qualifier;
    bool is_unnamed; // so its values live only as long as something uses them
} Home;

static Core *lower_module(Lowerer *lower, Home home, const TypedModule *module,
                          const Coercion *coercion);

static const char *qualify(Lowerer *lower, Home home, Name name) {
    return home.qualifier ? arena_printf(lower->scratch, "%s.%s", home.qualifier, name->text)
                          : NULL;
}

static void set_role(Lowerer *lower, Home home, CoreVar *var, CoreRole role, bool holds_data) {
    var->role = role;
    if (!home.block->is_top)
        return;
    var->path = name_printf(lower->program->names, "%s.%s",
                            lower_public_name(lower, lower->scope.name)->text, var->name->text);
    var->is_root = holds_data && !home.is_unnamed && !lower->unit->is_library;
}

// Two top-level values of one name are two roots, so the one that is hidden gets its line.
static void tell_from_namesake(Lowerer *lower, CoreVar *var, Span span) {
    typedef struct {
        CoreVar *var;
        Span span;
    } Definition;
    Definition *earlier = map_get(&lower->top_names, var->path);
    if (earlier)
        earlier->var->path =
            name_printf(lower->program->names, "%s (line %u)", var->path->text,
                        source_position(lower->typer->diagnostics->sources, earlier->span).line);
    map_put(lower->scratch, &lower->top_names, var->path,
            arena_copy(lower->scratch, &(Definition){var, span}, sizeof(Definition)));
}

static void name_root(Lowerer *lower, const TypedPattern *pattern) {
    CoreVar *var = lower_variable(lower, pattern->var);
    var->type_name = lower_type_name(lower, pattern->type);
    if (var->is_root)
        tell_from_namesake(lower, var, pattern->span);
}

static void lower_definitions(Lowerer *lower, Home home, const TypedBindings *group) {
    lower_bindings(lower, home.block, group, true);
    IdentVec idents = {0};
    VEC_EACH (binding, &group->bindings)
        typed_pattern_idents(lower->scratch, binding->pattern, &idents);
    VEC_EACH (ident, &idents)
        set_role(lower, home, lower_variable(lower, *ident), ROLE_MEMBER, true);
    VEC_EACH (binding, &group->bindings)
        if (binding->pattern->kind == TPAT_VAR && home.block->is_top)
            name_root(lower, binding->pattern);
}

static Core *new_extension_slot(Lowerer *lower, Home home, const TypedExtension *extension) {
    Name name = extension->ident->name;
    const char *full_name = qualify(lower, home, name);
    const CorePlace *place = lower_named_site(lower, extension->span, "extension_constructor");
    Core *id =
        emit_noalloc_call(lower, "caml_fresh_oo_id", OPERANDS(lower, emit_unit(lower)), place);
    Core *text = emit_text(lower, full_name ? full_name : name->text);
    CorePrim make = {
        .op = PRIM_MAKE_BLOCK, .tag = TAG_OBJECT, .operands = OPERANDS(lower, text, id)};
    return core_prim(lower->program, make, place);
}

static void lower_extension(Lowerer *lower, Home home, const TypedExtension *extension) {
    Core *slot = extension->rebind ? lower_extension_slot(lower, extension->env, extension->rebind,
                                                          extension->span)
                                   : new_extension_slot(lower, home, extension);
    CoreVar *var = lower_bind(lower, extension->ident, NULL);
    set_role(lower, home, var, ROLE_MEMBER, false);
    block_bind(lower, home.block, var, slot);
}

// Whether the module's values have no variables of their own to keep them alive.
static bool is_computed(const TypedModule *module) {
    while (module->kind == TYPED_MODULE_COERCE)
        module = module->coerce.module;
    return module->kind == TYPED_MODULE_APPLY || module->kind == TYPED_MODULE_UNPACK;
}

static Core *lower_named_module(Lowerer *lower, Home home, const TypedModuleBinding *binding) {
    Name name = binding->ident->name;
    bool is_named = !name_is(name, "_");
    lower_declare_module(lower, binding->ident);
    Scope outer = is_named ? lower_enter_scope(lower, name) : lower->scope;
    Home inside = {home.block, is_named ? qualify(lower, home, name) : NULL,
                   home.is_unnamed || !is_named};
    Core *module = lower_module(lower, inside, binding->module, NULL);
    lower->scope = outer;
    return module;
}

static void bind_module(Lowerer *lower, Home home, const TypedModuleBinding *binding, Core *code,
                        bool holds_data) {
    CoreVar *var = lower_bind(lower, binding->ident, NULL);
    set_role(lower, home, var, ROLE_MODULE, holds_data && !name_is(var->name, "_"));
    block_bind(lower, home.block, var, code);
}

// A CamlinternalMod.shape.
static Core *shape_constant(Lowerer *lower, const ModuleShape *shape) {
    if (shape->kind != SHAPE_MODULE)
        return emit_int(lower, shape->kind);
    CoreVec fields = {0};
    VEC_EACH (field, &shape->fields)
        VEC_PUSH(lower->arena, &fields, shape_constant(lower, field));
    Core *array = emit_static(lower, DATA_BLOCK, 0, 0, fields);
    return emit_static(lower, DATA_BLOCK, 0, 0, OPERANDS(lower, array));
}

static void lower_recursive_modules(Lowerer *lower, Home home, const TypedItem *item) {
    VEC_EACH (binding, &item->recursive) {
        if (!binding->shape)
            continue;
        Span span = binding->module->span;
        CoreVec arguments =
            OPERANDS(lower, emit_position(lower, span), shape_constant(lower, binding->shape));
        bind_module(lower, home, binding,
                    lower_library_call(lower, "CamlinternalMod", "init_mod", arguments, span),
                    true);
    }
    VEC_EACH (binding, &item->recursive)
        if (!binding->shape)
            bind_module(lower, home, binding, lower_named_module(lower, home, binding),
                        is_computed(binding->module));
    VEC_EACH (binding, &item->recursive) {
        if (!binding->shape)
            continue;
        Core *definition = lower_named_module(lower, home, binding);
        CoreVec arguments =
            OPERANDS(lower, shape_constant(lower, binding->shape),
                     emit_var(lower, lower_variable(lower, binding->ident)), definition);
        block_run(
            lower, home.block,
            lower_library_call(lower, "CamlinternalMod", "update_mod", arguments, binding->span));
    }
}

static void lower_include(Lowerer *lower, Home home, const TypedItem *item) {
    const TypedModule *included = item->include.module;
    Core *code = lower_module(lower, (Home){home.block, NULL, home.is_unnamed}, included, NULL);
    CoreVar *module = lower_name_module(lower, home.block, code);
    for (uint32_t i = 0; i < item->include.idents.count; i++) {
        CoreVar *var = lower_bind(lower, item->include.idents.items[i], NULL);
        set_role(lower, home, var, ROLE_MEMBER, is_computed(included));
        block_bind(lower, home.block, var, emit_field(lower, emit_var(lower, module), i));
    }
}

static void lower_item(Lowerer *lower, Home home, const TypedItem *item) {
    switch (item->kind) {
    case TYPED_ITEM_EVAL:
        block_run(lower, home.block, lower_expr(lower, item->eval));
        return;
    case TYPED_ITEM_LET:
        lower_definitions(lower, home, item->let);
        return;
    case TYPED_ITEM_EXTENSION:
        lower_extension(lower, home, item->extension);
        return;
    case TYPED_ITEM_MODULE:
        bind_module(lower, home, &item->module, lower_named_module(lower, home, &item->module),
                    is_computed(item->module.module));
        return;
    case TYPED_ITEM_RECURSIVE_MODULES:
        lower->open_definitions++;
        lower_recursive_modules(lower, home, item);
        lower->open_definitions--;
        return;
    case TYPED_ITEM_INCLUDE:
        lower_include(lower, home, item);
        return;
    case TYPED_ITEM_CLASSES:
        lower_classes(lower, home.block, item);
        VEC_EACH (class, &item->classes)
            set_role(lower, home, lower_variable(lower, (*class)->ident), ROLE_MEMBER, true);
        return;
    }
    UNREACHABLE();
}

static Core *lower_structure(Lowerer *lower, Home home, const TypedStructure *structure,
                             const Coercion *coercion, Span span) {
    VEC_EACH (item, &structure->items)
        lower_item(lower, home, item);
    return lower_structure_block(lower, structure->fields, coercion, span, home.block->is_top);
}

static Core *lower_functor(Lowerer *lower, Home home, const TypedModule *module) {
    const Ident *parameter = module->functor.parameter;
    CoreVar *param = lower_bind(lower, parameter, NULL);
    bool is_named = module->type->kind == MODULE_TYPE_FUNCTOR && module->type->parameter;
    Block block = {.is_functor = true};
    Home inside = {&block, NULL};
    if (is_named && home.qualifier)
        inside.qualifier =
            arena_printf(lower->scratch, "%s(%s)", home.qualifier, parameter->name->text);
    Core *result = lower_module(lower, inside, module->functor.body, NULL);
    Core *functor = emit_unary_function(lower, param, block_finish(lower, &block, result),
                                        lower_named_site(lower, module->span, "functor"));
    functor->function->is_functor = true;
    return functor;
}

static Core *lower_functor_application(Lowerer *lower, Home home, const TypedModule *module) {
    home = (Home){home.block, .is_unnamed = true};
    Core *argument = emit_unit(lower);
    if (module->apply.argument) {
        argument = lower_module(lower, home, module->apply.argument, NULL);
        argument = emit_var(lower, lower_name_module(lower, home.block, argument));
    }
    Core *functor = lower_module(lower, home, module->apply.functor, NULL);
    functor = emit_var(lower, lower_name_module(lower, home.block, functor));
    return core_apply(lower->program, functor, OPERANDS(lower, argument),
                      lower_place(lower, module->span));
}

// The result must be evaluated before anything else is added to the block.
static Core *lower_module(Lowerer *lower, Home home, const TypedModule *module,
                          const Coercion *coercion) {
    Core *code = NULL;
    switch (module->kind) {
    case TYPED_MODULE_STRUCTURE:
        if (module->type->kind == MODULE_TYPE_SIGNATURE)
            lower_declare_types(lower, module->type->signature);
        return lower_structure(lower, home, &module->structure, coercion, module->span);
    case TYPED_MODULE_PATH:
        if (!coercion || coercion->kind != COERCE_ALIAS)
            code = lower_address(lower, env_module_address(lower->typer, module->env, module->path),
                                 module->span);
        break;
    case TYPED_MODULE_FUNCTOR:
        code = lower_functor(lower, home, module);
        break;
    case TYPED_MODULE_APPLY:
        code = lower_functor_application(lower, home, module);
        break;
    case TYPED_MODULE_COERCE:
        if (!module->coerce.coercion)
            return lower_module(lower, home, module->coerce.module, coercion);
        code = lower_module(lower, home, module->coerce.module, module->coerce.coercion);
        break;
    case TYPED_MODULE_UNPACK:
        code = lower_expr(lower, module->unpack);
        break;
    }
    if (coercion && code)
        code = emit_var(lower, lower_name_module(lower, home.block, code));
    return lower_coercion(lower, coercion, code, module->span);
}

Core *lower_unit_structure(Lowerer *lower, Block *top, const TypedUnit *unit) {
    Name name = unit->unit->name;
    Home home = {top, name->text};
    Name public = lower_public_name(lower, name);
    if (unit->unit->is_library && public != name)
        home.qualifier = arena_printf(lower->scratch, "Stdlib.%s", public->text);
    if (lower->options.for_pack)
        home.qualifier = arena_printf(lower->scratch, "%s.%s", lower->options.for_pack, name->text);
    lower_declare_types(lower, unit->signature);
    const TypedStructure *structure = &unit->structure;
    Span span = SPAN_NONE;
    if (structure->items.count > 0)
        span = span_join(structure->items.items[0].span, VEC_LAST(&structure->items).span);
    return lower_structure(lower, home, structure, unit->coercion, span);
}

void lower_local_item(Lowerer *lower, Block *block, const TypedItem *item) {
    lower_item(lower, (Home){block, NULL}, item);
}

Core *lower_packed_module(Lowerer *lower, const TypedModule *module) {
    Block block = {0};
    Core *result = lower_module(lower, (Home){&block, NULL}, module, NULL);
    return block_finish(lower, &block, result);
}
