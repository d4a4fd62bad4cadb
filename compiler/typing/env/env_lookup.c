// Finding what a written name stands for, and saying so when it is unbound.
#include "compiler/typing/env/env_tables.h"
#include "compiler/typing/env/knots.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/types/spelling.h"

static const char *const space_texts[SPACE_COUNT] = {
    [SPACE_VALUE] = "value",
    [SPACE_TYPE] = "type constructor",
    [SPACE_CONSTRUCTOR] = "constructor",
    [SPACE_MODULE] = "module",
    [SPACE_MODULE_TYPE] = "module type",
    [SPACE_CLASS] = "class",
    [SPACE_CLASS_TYPE] = "class type",
    [SPACE_LABEL] = "record field",
};

static Entry *lookup_module(Typer *typer, const Env *env, const Longident *name, Span span);

// The latest binding of a plain name. `*source` is the open that gave it, or NULL.
static const Binding *find_plain(Typer *typer, const Env *env, NameSpace space, Name name,
                                 const Opened **source) {
    uint64_t key = binding_key(space, name);
    const Binding *local = trie_get(env->bindings, key);
    bool is_latest = local && (!env->opened || env->opened->time < local->time);
    *source = is_latest ? NULL : opened_with(typer->arena, env->opened, key);
    if (*source && (!local || (*source)->time > local->time))
        return map_get_int(&(*source)->components->bindings, key);
    *source = NULL;
    return local;
}

static const Components *lookup_structure(Typer *typer, const Env *env, const Longident *name,
                                          Span span) {
    const Components *components =
        entry_components(typer, env, lookup_module(typer, env, name, span));
    if (components && components->type->kind == MODULE_TYPE_SIGNATURE)
        return components;
    const char *text = longident_text(typer->arena, name);
    if (!components)
        REJECT(typer, span, "The module %s is an alias for a module that is missing", text);
    if (components->type->kind == MODULE_TYPE_FUNCTOR)
        REJECT(typer, span, "The module %s is a functor, it cannot have any components", text);
    REJECT(typer, span, "The module %s is abstract, it cannot have any components", text);
}

static const Binding *find_named(Typer *typer, const Env *env, NameSpace space,
                                 const Longident *name, Span span) {
    const Opened *source;
    if (name->kind == LONGIDENT_NAME)
        return find_plain(typer, env, space, name->name, &source);
    if (name->kind == LONGIDENT_APPLY)
        return NULL;
    return map_get_int(&lookup_structure(typer, env, name->prefix, span)->bindings,
                       binding_key(space, name->name));
}

// Unbound names

static void suggest_from_trie(Speller *speller, NameSpace space, const Trie *trie) {
    if (!trie)
        return;
    const Binding *binding = trie->value;
    if (binding->space == space)
        speller_consider(speller, binding->name);
    for (size_t i = 0; i < COUNT_OF(trie->children); i++)
        suggest_from_trie(speller, space, trie->children[i]);
}

static void suggest_from_module(Speller *speller, NameSpace space, const Components *components) {
    MAP_EACH (slot, &components->bindings) {
        const Binding *binding = slot->value;
        if (binding->space == space)
            speller_consider(speller, binding->name);
    }
}

static void suggest(Typer *typer, const Env *env, NameSpace space, const Longident *name,
                    Span span) {
    Speller speller = speller_start(typer, name->name);
    if (name->kind == LONGIDENT_DOT) {
        suggest_from_module(&speller, space, lookup_structure(typer, env, name->prefix, span));
    } else {
        suggest_from_trie(&speller, space, env->bindings);
        for (const Opened *opened = env->opened; opened; opened = opened->earlier)
            suggest_from_module(&speller, space, opened->components);
    }
    speller_hint(&speller);
}

static _Noreturn void report_unbound(Typer *typer, const Env *env, NameSpace space,
                                     const Longident *name, Span span) {
    const char *text = longident_text(typer->arena, name);
    if (space == SPACE_MODULE && find_named(typer, env, SPACE_MODULE_TYPE, name, span))
        diagnostics_note(typer->diagnostics, SPAN_NONE,
                         "Hint: %s is a module type, and a module is needed here.", text);
    else if (space == SPACE_MODULE_TYPE && find_named(typer, env, SPACE_MODULE, name, span))
        diagnostics_note(typer->diagnostics, SPAN_NONE,
                         "Hint: %s is a module, and a module type is needed here.", text);
    else if (name->kind != LONGIDENT_APPLY)
        suggest(typer, env, space, name, span);
    REJECT(typer, span, "Unbound %s %s", space_texts[space], text);
}

void env_unbound_constructor(Typer *typer, const Env *env, AstPath name) {
    report_unbound(typer, env, SPACE_CONSTRUCTOR, name.ident, name.span);
}

void env_unbound_label(Typer *typer, const Env *env, AstPath name) {
    report_unbound(typer, env, SPACE_LABEL, name.ident, name.span);
}

// Modules

static Entry *unit_entry(Typer *typer, const Env *env, Unit *unit) {
    return env_module_entry(typer, env, unit_ident(typer, unit)->path);
}

// A user's unit hides a module of Stdlib, which hides a library unit. No unit sees itself.
static Entry *find_plain_module(Typer *typer, const Env *env, Name name) {
    const Opened *source;
    const Binding *binding = find_plain(typer, env, SPACE_MODULE, name, &source);
    if (binding && !(source && source->manner == OPENED_IMPLICITLY))
        return binding->entry;
    const UnitLoader *loader = &typer->modules->loader;
    Unit *unit = loader->find(loader->context, name, env->unit);
    if (unit && unit == env->unit)
        unit = unit->is_library ? NULL : loader->find(loader->context, name, NULL);
    if (unit && !(binding && unit->is_library))
        return unit_entry(typer, env, unit);
    return binding ? binding->entry : NULL;
}

static Entry *lookup_application(Typer *typer, const Env *env, const Longident *name, Span span) {
    Entry *functor = lookup_module(typer, env, name->prefix, span);
    Entry *argument = lookup_module(typer, env, name->argument, span);
    const Components *components = entry_components(typer, env, functor);
    if (!components || !components->type->parameter_type)
        REJECT(typer, span,
               components && components->type->kind == MODULE_TYPE_FUNCTOR
                   ? "The functor %s is generative, it cannot be applied in type expressions"
                   : "The module %s is not a functor, it cannot be applied",
               longident_text(typer->arena, name->prefix));
    // While recursive modules are only sketched, their types are not known well enough.
    if (!typer->modules->is_sketching)
        typer->knots->include_module_path(typer, env, argument->path,
                                          components->type->parameter_type, span,
                                          "This functor application is ill-typed:");
    Entry *result = entry_apply(typer, env, functor, argument->path);
    typer->knots->check_instance_cycles(typer, env, entry_item(typer, result)->module, span);
    return result;
}

static Entry *lookup_module(Typer *typer, const Env *env, const Longident *name, Span span) {
    typer->modules->last_lookup = span;
    if (name->kind == LONGIDENT_APPLY)
        return lookup_application(typer, env, name, span);
    Entry *entry;
    if (name->kind == LONGIDENT_NAME) {
        entry = find_plain_module(typer, env, name->name);
    } else {
        const Binding *binding = find_named(typer, env, SPACE_MODULE, name, span);
        entry = binding ? binding->entry : NULL;
    }
    if (!entry)
        report_unbound(typer, env, SPACE_MODULE, name, span);
    if (entry->item.module == &forbidden_module_type)
        REJECT(typer, span, "Illegal recursive module reference: %s is not defined yet",
               longident_text(typer->arena, name));
    return entry;
}

FoundModule env_lookup_module(Typer *typer, const Env *env, AstPath name) {
    Entry *entry = lookup_module(typer, env, name.ident, name.span);
    return (FoundModule){entry->path, entry_item(typer, entry)->module};
}

Path *env_lookup_module_path(Typer *typer, const Env *env, AstPath name) {
    return lookup_module(typer, env, name.ident, name.span)->path;
}

Path *env_lookup_alias_target(Typer *typer, const Env *env, AstPath name) {
    const UnitLoader *loader = &typer->modules->loader;
    if (!typer->dialect.lazy_aliases || name.ident->kind != LONGIDENT_NAME ||
        find_plain_module(typer, env, name.ident->name))
        return env_lookup_module_path(typer, env, name);
    diagnostics_warn(typer->diagnostics, name.span, WARNING_NO_CMI_FILE,
                     "No compiled interface was found for the module %s.", name.ident->name->text);
    return unit_ident(typer, loader->expect(loader->context, name.ident->name))->path;
}

bool env_passes_through_alias(Typer *typer, const Env *env, AstPath name) {
    const Entry *entry = lookup_module(typer, env, name.ident, name.span);
    if (entry->path->kind == PATH_IDENT && entry->path->ident->unit)
        return false;
    if (entry->item.module->kind == MODULE_TYPE_ALIAS)
        return true;
    if (name.ident->kind == LONGIDENT_DOT)
        return env_passes_through_alias(typer, env, (AstPath){name.ident->prefix, name.span});
    const Opened *source = NULL;
    if (name.ident->kind == LONGIDENT_NAME)
        find_plain(typer, env, SPACE_MODULE, name.ident->name, &source);
    return source && source->manner == OPENED_THROUGH_ALIAS;
}

const Env *env_open(Typer *typer, const Env *env, AstPath name, Path **path) {
    if (path)
        *path = env_lookup_module_path(typer, env, name);
    const Components *components = lookup_structure(typer, env, name.ident, name.span);
    bool through_alias = env_passes_through_alias(typer, env, name);
    return env_open_components(typer, env, components,
                               through_alias ? OPENED_THROUGH_ALIAS : OPENED_DIRECTLY);
}

Path *env_library_unit(Typer *typer, const char *unit, Span span) {
    const UnitLoader *loader = &typer->modules->loader;
    Unit *found = loader->find(loader->context, typer_name(typer, unit), NULL);
    if (!found)
        REJECT(typer, span, "The standard library has no module %s", unit);
    typer->modules->last_lookup = span;
    return unit_ident(typer, found)->path;
}

const Env *env_open_stdlib(Typer *typer, const Env *env, Span span) {
    Entry *stdlib = env_module_entry(typer, env, env_library_unit(typer, "Stdlib", span));
    return env_open_components(typer, env, entry_components(typer, env, stdlib), OPENED_IMPLICITLY);
}

// Everything else

static Entry *lookup(Typer *typer, const Env *env, NameSpace space, AstPath name) {
    const Binding *binding = find_named(typer, env, space, name.ident, name.span);
    if (!binding)
        report_unbound(typer, env, space, name.ident, name.span);
    entry_item(typer, binding->entry);
    return binding->entry;
}

// A signature may open `F (X)`, whose values exist nowhere.
static bool lacks_value(const Typer *typer, const Entry *entry) {
    return path_has_apply(entry->path) && !typer->modules->is_unevaluated;
}

// As `lookup`, for what exists at run time.
static Entry *lookup_dynamic(Typer *typer, const Env *env, NameSpace space, AstPath name) {
    Entry *entry = lookup(typer, env, space, name);
    if (lacks_value(typer, entry))
        REJECT(typer, name.span,
               "The %s %s belongs to a functor application, which is not evaluated",
               space_texts[space], path_text(typer, entry->path));
    entry->path->ident->uses++;
    return entry;
}

FoundValue env_lookup_value(Typer *typer, const Env *env, AstPath name) {
    const Entry *entry = lookup_dynamic(typer, env, SPACE_VALUE, name);
    const External *primitive = entry->item.value->primitive;
    if (primitive && primitive->name->text[0] != '%' && entry->path->ident->unit)
        entry->path->ident->unit->is_wanted = true; // it may register what the C function needs
    return (FoundValue){entry->path, entry->item.value};
}

FoundType env_lookup_type(Typer *typer, const Env *env, AstPath name) {
    const Entry *entry = lookup(typer, env, SPACE_TYPE, name);
    return (FoundType){entry->path, entry->item.type};
}

FoundModule env_lookup_module_type(Typer *typer, const Env *env, AstPath name) {
    const Entry *entry = lookup(typer, env, SPACE_MODULE_TYPE, name);
    return (FoundModule){entry->path, entry->item.module_type};
}

FoundClass env_lookup_class(Typer *typer, const Env *env, AstPath name) {
    const Entry *entry = lookup_dynamic(typer, env, SPACE_CLASS, name);
    return (FoundClass){entry->path, entry->item.class};
}

FoundClass env_lookup_class_type(Typer *typer, const Env *env, AstPath name) {
    const Entry *entry = lookup(typer, env, SPACE_CLASS_TYPE, name);
    return (FoundClass){entry->path, entry->item.class};
}

FoundValue env_try_value(Typer *typer, const Env *env, Name name) {
    const Opened *source;
    const Binding *binding = find_plain(typer, env, SPACE_VALUE, name, &source);
    if (!binding)
        return (FoundValue){0};
    return (FoundValue){binding->entry->path, entry_item(typer, binding->entry)->value};
}

FoundType env_try_type(Typer *typer, const Env *env, Name name) {
    const Opened *source;
    const Binding *binding = find_plain(typer, env, SPACE_TYPE, name, &source);
    if (!binding)
        return (FoundType){0};
    return (FoundType){binding->entry->path, entry_item(typer, binding->entry)->type};
}

Path *env_try_module(Typer *typer, const Env *env, Name name) {
    const Entry *entry = find_plain_module(typer, env, name);
    return entry ? entry->path : NULL;
}

// Constructors and labels

static Namesakes find_all(Typer *typer, const Env *env, NameSpace space, AstPath name) {
    if (name.ident->kind != LONGIDENT_NAME)
        return (Namesakes){typer,
                           .in_module = find_named(typer, env, space, name.ident, name.span)};
    uint64_t key = binding_key(space, name.ident->name);
    return (Namesakes){typer, key, .local = trie_get(env->bindings, key),
                       .opened = opened_with(typer->arena, env->opened, key)};
}

Namesakes env_lookup_constructors(Typer *typer, const Env *env, AstPath name) {
    return find_all(typer, env, SPACE_CONSTRUCTOR, name);
}

Namesakes env_lookup_labels(Typer *typer, const Env *env, AstPath name) {
    return find_all(typer, env, SPACE_LABEL, name);
}

static const Binding *next_binding(Namesakes *rest) {
    const Opened *opened = rest->opened;
    if (!rest->in_module && opened && (!rest->local || rest->local->time < opened->time)) {
        rest->in_module = map_get_int(&opened->components->bindings, rest->key);
        rest->opened = opened_with(rest->typer->arena, opened->earlier, rest->key);
    }
    const Binding **chain = rest->in_module ? &rest->in_module : &rest->local;
    const Binding *next = *chain;
    if (next)
        *chain = next->shadowed;
    return next;
}

const ConstructorDescription *namesakes_next_constructor(Namesakes *rest) {
    for (const Binding *binding; (binding = next_binding(rest)) != NULL;) {
        Entry *entry = binding->entry;
        if (entry->item.kind == ITEM_EXTENSION) {
            if (lacks_value(rest->typer, entry))
                continue;
            entry->path->ident->uses++;
        }
        return entry_details(rest->typer, entry)->constructors.items[binding->index];
    }
    return NULL;
}

const LabelDescription *namesakes_next_label(Namesakes *rest) {
    const Binding *binding = next_binding(rest);
    return binding ? entry_details(rest->typer, binding->entry)->labels.items[binding->index]
                   : NULL;
}
