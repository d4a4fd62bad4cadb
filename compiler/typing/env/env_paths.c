// Finding what a path stands for: the components of modules, aliases, and addresses.
#include "compiler/typing/env/env_tables.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/types/subst.h"

static void load_unit(Typer *typer, Entry *entry) {
    Unit *unit = entry->path->ident->unit;
    ModuleState *state = typer->modules;
    if (!unit->signature)
        state->loader.load(state->loader.context, unit, state->last_lookup);
    entry->item.module = module_type_signature(typer, unit->signature);
}

const SignatureItem *entry_item(Typer *typer, Entry *entry) {
    if (entry->pending) {
        entry->item = subst_item(typer, entry->pending, entry->item);
        entry->pending = NULL;
    } else if (entry->item.kind == ITEM_MODULE && !entry->item.module) {
        load_unit(typer, entry);
    }
    return &entry->item;
}

static void begin_resolving(Typer *typer, Entry *module) {
    if (module->is_resolving)
        REJECT(typer, typer->modules->last_lookup, "The module %s is defined in terms of itself",
               path_text(typer, module->path));
    module->is_resolving = true;
}

Entry *entry_resolve(Typer *typer, const Env *env, Entry *module) {
    // A unit is no alias, and is not loaded to learn that.
    if (!module || !module->item.module || module->item.module->kind != MODULE_TYPE_ALIAS)
        return module;
    begin_resolving(typer, module);
    Path *target = entry_item(typer, module)->module->path;
    Entry *resolved = entry_resolve(typer, env, env_module_entry(typer, env, target));
    module->is_resolving = false;
    return resolved;
}

typedef struct {
    Arena *arena;
    Map *bindings;
} ComponentSink;

static void add_component(void *context, Binding binding) {
    ComponentSink *sink = context;
    uint64_t key = binding_key(binding.space, binding.name);
    binding.shadowed = map_get_int(sink->bindings, key);
    map_put_int(sink->arena, sink->bindings, key,
                arena_copy(sink->arena, &binding, sizeof binding));
}

static void list_components(Typer *typer, Path *module, Components *components) {
    const SignatureItemVec *items = signature_items(typer, components->type->signature);
    Subst *prefix = subst_new(typer, KEEP_SCOPE);
    ComponentSink sink = {typer->arena, &components->bindings};
    uint32_t position = 0;
    VEC_EACH (item, items) {
        Entry *entry = ARENA_NEW(typer->arena, Entry);
        entry->path = path_dot(typer, module, item->ident->name);
        entry->item = *item;
        entry->pending = prefix;
        entry->position = position;
        position += item_has_field(item);
        subst_add(typer, prefix, item->kind, item->ident->path, entry->path);
        entry_each_binding(entry, add_component, &sink);
    }
}

Components *entry_components(Typer *typer, const Env *env, Entry *module) {
    if (!module || module->components)
        return module ? module->components : NULL;
    Entry *target = entry_resolve(typer, env, module);
    if (target != module)
        return module->components = entry_components(typer, env, target);

    const ModuleType *type = entry_item(typer, module)->module;
    if (module->components) // loading the unit has come back to it
        return module->components;
    begin_resolving(typer, module);
    Components *components = ARENA_NEW(typer->arena, Components);
    components->type = module_type_expand_alias(typer, env, type);
    if (components->type->kind == MODULE_TYPE_SIGNATURE)
        list_components(typer, module->path, components);
    module->is_resolving = false;
    // A module type that is abstract here may have a definition in another environment.
    if (components->type->kind != MODULE_TYPE_NAMED)
        module->components = components;
    return components;
}

Entry *entry_apply(Typer *typer, const Env *env, Entry *functor, Path *argument) {
    Components *components = entry_components(typer, env, functor);
    if (!components || !components->type->parameter_type)
        return NULL;
    argument = env_normalize_module(typer, env, argument);
    Entry *result = map_get(&components->applications, argument);
    if (result)
        return result;
    const ModuleType *type = components->type;
    Subst *subst = subst_new(typer, KEEP_SCOPE);
    if (type->parameter)
        subst_add(typer, subst, ITEM_MODULE, type->parameter->path, argument);
    result = ARENA_NEW(typer->arena, Entry);
    result->path = path_apply(typer, entry_resolve(typer, env, functor)->path, argument);
    result->item = (SignatureItem){ITEM_MODULE, .module = type->result};
    result->pending = subst;
    map_put(typer->arena, &components->applications, argument, result);
    return result;
}

static Entry *find_entry(Typer *typer, const Env *env, NameSpace space, Path *path) {
    if (path->kind == PATH_IDENT)
        return (Entry *)trie_get(env->entries, path->ident->stamp);
    Components *parent = entry_components(typer, env, env_module_entry(typer, env, path->parent));
    const Binding *binding =
        parent ? map_get_int(&parent->bindings, binding_key(space, path->name)) : NULL;
    // An extension may be shadowed by the constructor of a variant.
    while (binding && space == SPACE_CONSTRUCTOR && binding->entry->item.kind != ITEM_EXTENSION)
        binding = binding->shadowed;
    return binding ? binding->entry : NULL;
}

Entry *env_module_entry(Typer *typer, const Env *env, Path *path) {
    if (path->global_module)
        return path->global_module;
    Entry *entry;
    if (path->kind == PATH_APPLY) {
        entry = entry_apply(typer, env, env_module_entry(typer, env, path->parent), path->argument);
    } else if (path->kind == PATH_IDENT && path->ident->unit) {
        if (path->ident->unit->is_missing)
            return NULL;
        entry = ARENA_NEW(typer->arena, Entry);
        entry->path = path;
        entry->item = (SignatureItem){ITEM_MODULE, .ident = path->ident};
    } else {
        entry = find_entry(typer, env, SPACE_MODULE, path);
    }
    if (path->global)
        path->global_module = entry;
    return entry;
}

static Entry *type_entry(Typer *typer, const Env *env, Path *path) {
    if (path->global_type)
        return path->global_type;
    if (path->kind == PATH_INLINE) {
        Entry *owner = path->name ? type_entry(typer, env, path->parent)
                                  : find_entry(typer, env, SPACE_CONSTRUCTOR, path->parent);
        return owner ? map_get(&entry_details(typer, owner)->inline_records, path->name) : NULL;
    }
    Entry *entry = find_entry(typer, env, SPACE_TYPE, path);
    if (path->global)
        path->global_type = entry;
    return entry;
}

const TypeDeclaration *env_find_type(Typer *typer, const Env *env, Path *path) {
    const TypeDeclaration *equation = trie_get(env->equations, (uintptr_t)path);
    if (equation)
        return equation;
    Entry *entry = type_entry(typer, env, path);
    if (!entry)
        return NULL;
    const TypeDeclaration *type = entry_item(typer, entry)->type;
    if (entry->path == path)
        return type;
    entry_details(typer, entry);
    if (!entry->details->via_alias)
        entry->details->via_alias = declaration_strengthen(typer, type, entry->path);
    return entry->details->via_alias;
}

ConstructorVec env_find_constructors(Typer *typer, const Env *env, Path *path) {
    Entry *entry = type_entry(typer, env, path);
    return entry ? entry_details(typer, entry)->constructors : (ConstructorVec){0};
}

LabelVec env_find_labels(Typer *typer, const Env *env, Path *path) {
    Entry *entry = type_entry(typer, env, path);
    return entry ? entry_details(typer, entry)->labels : (LabelVec){0};
}

const ValueDescription *env_find_value(Typer *typer, const Env *env, Path *path) {
    Entry *entry = find_entry(typer, env, SPACE_VALUE, path);
    return entry ? entry_item(typer, entry)->value : NULL;
}

const ModuleType *env_find_module(Typer *typer, const Env *env, Path *path) {
    Entry *entry = env_module_entry(typer, env, path);
    return entry ? entry_item(typer, entry)->module : NULL;
}

const ModuleType *env_find_module_type(Typer *typer, const Env *env, Path *path) {
    Entry *entry = find_entry(typer, env, SPACE_MODULE_TYPE, path);
    return entry ? entry_item(typer, entry)->module_type : NULL;
}

Path *env_normalize_module(Typer *typer, const Env *env, Path *path) {
    Entry *entry = entry_resolve(typer, env, env_module_entry(typer, env, path));
    return entry ? entry->path : path;
}

Path *env_normalize_type(Typer *typer, const Env *env, Path *path) {
    Entry *entry = path->kind == PATH_IDENT ? NULL : type_entry(typer, env, path);
    return entry ? entry->path : path;
}

Path *env_normalize_module_type(Typer *typer, const Env *env, Path *path) {
    Entry *entry = find_entry(typer, env, SPACE_MODULE_TYPE, path);
    if (!entry)
        return path;
    const ModuleType *definition = entry_item(typer, entry)->module_type;
    if (!definition || definition->kind != MODULE_TYPE_NAMED)
        return entry->path;
    begin_resolving(typer, entry);
    path = env_normalize_module_type(typer, env, definition->path);
    entry->is_resolving = false;
    return path;
}

bool env_is_aliasable(const Env *env, const Path *module) {
    const Entry *root = trie_get(env->entries, module->ident->stamp);
    return !path_has_apply(module) && !(root && root->is_parameter);
}

// Addresses

static const Address *address_of(Typer *typer, const Env *env, NameSpace space, Path *path) {
    Address *address = ARENA_NEW(typer->arena, Address);
    address->root = path->ident;
    if (path->kind == PATH_IDENT)
        return address;
    const Entry *entry = find_entry(typer, env, space, path);
    ASSERT(entry);
    address->parent = env_module_address(typer, env, entry->path->parent);
    address->root = address->parent->root;
    address->position = entry->position;
    return address;
}

const Address *env_value_address(Typer *typer, const Env *env, Path *path) {
    return address_of(typer, env, SPACE_VALUE, path);
}

const Address *env_module_address(Typer *typer, const Env *env, Path *path) {
    Entry *entry = env_module_entry(typer, env, path);
    if (entry && entry->item.is_absent)
        return env_module_address(typer, env, entry_item(typer, entry)->module->path);
    return address_of(typer, env, SPACE_MODULE, path);
}

const Address *env_extension_address(Typer *typer, const Env *env, Path *path) {
    return address_of(typer, env, SPACE_CONSTRUCTOR, path);
}

const Address *env_class_address(Typer *typer, const Env *env, Path *path) {
    return address_of(typer, env, SPACE_CLASS, path);
}
