// Extending environments.
#include "common/base/hash.h"
#include "compiler/typing/env/env_tables.h"
#include "compiler/typing/env/predef.h"

enum { TRIE_BITS = 2, TRIE_SHIFT = 64 - TRIE_BITS, SEARCHED_OPENS = 32 };

// Scrambling is a bijection, so two keys part at some depth.
const void *trie_get(const Trie *trie, uint64_t key) {
    for (uint64_t bits = hash_scramble(key); trie; bits <<= TRIE_BITS) {
        if (trie->key == key)
            return trie->value;
        trie = trie->children[bits >> TRIE_SHIFT];
    }
    return NULL;
}

static void trie_put(Arena *arena, const void *maker, Trie **slot, uint64_t key,
                     const void *value) {
    for (uint64_t bits = hash_scramble(key);; bits <<= TRIE_BITS) {
        Trie *node = *slot;
        if (!node || node->maker != maker) {
            node = *slot = arena_copy(arena, node ? node : &(Trie){.key = key}, sizeof *node);
            node->maker = maker;
        }
        if (node->key == key) {
            node->value = value;
            return;
        }
        slot = &node->children[bits >> TRIE_SHIFT];
    }
}

void entry_each_binding(Entry *entry, BindingSink *sink, void *context) {
    static const NameSpace spaces[] = {
        [ITEM_VALUE] = SPACE_VALUE,
        [ITEM_TYPE] = SPACE_TYPE,
        [ITEM_EXTENSION] = SPACE_CONSTRUCTOR,
        [ITEM_MODULE] = SPACE_MODULE,
        [ITEM_MODULE_TYPE] = SPACE_MODULE_TYPE,
        [ITEM_CLASS] = SPACE_CLASS,
        [ITEM_CLASS_TYPE] = SPACE_CLASS_TYPE,
    };
    const SignatureItem *item = &entry->item;
    sink(context, (Binding){item->ident->name, spaces[item->kind], .entry = entry});
    if (item->kind != ITEM_TYPE)
        return;
    const TypeDeclaration *type = item->type;
    for (uint32_t i = 0; i < type->constructors.count; i++)
        sink(context,
             (Binding){type->constructors.items[i].name, SPACE_CONSTRUCTOR, i, .entry = entry});
    for (uint32_t i = 0; i < type->fields.count; i++)
        sink(context, (Binding){type->fields.items[i].name, SPACE_LABEL, i, .entry = entry});
}

// An environment that nobody else has seen yet.
typedef struct {
    Arena *arena;
    Env *env;
} EnvBuilder;

static EnvBuilder extend(Typer *typer, const Env *env) {
    return (EnvBuilder){typer->arena, arena_copy(typer->arena, env, sizeof *env)};
}

static void bind(void *context, Binding binding) {
    EnvBuilder *builder = context;
    uint64_t key = binding_key(binding.space, binding.name);
    binding.time = ++builder->env->clock;
    if (binding.space == SPACE_CONSTRUCTOR || binding.space == SPACE_LABEL)
        binding.shadowed = trie_get(builder->env->bindings, key);
    trie_put(builder->arena, builder->env, &builder->env->bindings, key,
             arena_copy(builder->arena, &binding, sizeof binding));
}

static Entry *add_entry(EnvBuilder *builder, const SignatureItem *item) {
    Entry *entry = ARENA_NEW(builder->arena, Entry);
    entry->path = item->ident->path;
    entry->item = *item;
    entry_each_binding(entry, bind, builder);
    if (item->kind != ITEM_VALUE)
        trie_put(builder->arena, builder->env, &builder->env->entries, item->ident->stamp, entry);
    if (item->ident->predefined)
        entry->path->global_type = entry;
    return entry;
}

const Env *env_add_item(Typer *typer, const Env *env, const SignatureItem *item) {
    EnvBuilder builder = extend(typer, env);
    add_entry(&builder, item);
    return builder.env;
}

const Env *env_add_value(Typer *typer, const Env *env, Ident *ident,
                         const ValueDescription *value) {
    return env_add_item(typer, env, &(SignatureItem){ITEM_VALUE, .ident = ident, .value = value});
}

const Env *env_add_type(Typer *typer, const Env *env, Ident *ident, const TypeDeclaration *type) {
    return env_add_item(typer, env, &(SignatureItem){ITEM_TYPE, .ident = ident, .type = type});
}

const Env *env_add_module(Typer *typer, const Env *env, Ident *ident, const ModuleType *type) {
    return env_add_item(typer, env, &(SignatureItem){ITEM_MODULE, .ident = ident, .module = type});
}

const Env *env_add_parameter(Typer *typer, const Env *env, Ident *ident, const ModuleType *type) {
    EnvBuilder builder = extend(typer, env);
    SignatureItem item = {ITEM_MODULE, .ident = ident, .module = type};
    add_entry(&builder, &item)->is_parameter = true;
    return builder.env;
}

const Env *env_add_items(Typer *typer, const Env *env, const SignatureItemVec *items) {
    EnvBuilder builder = extend(typer, env);
    VEC_EACH (item, items)
        add_entry(&builder, item);
    return builder.env;
}

const Env *env_declare_items(Typer *typer, const Env *env, const SignatureItemVec *items) {
    EnvBuilder builder = extend(typer, env);
    VEC_EACH (item, items) {
        if (item->kind == ITEM_VALUE)
            continue;
        Entry entry = {.path = item->ident->path, .item = *item};
        trie_put(typer->arena, builder.env, &builder.env->entries, item->ident->stamp,
                 arena_copy(typer->arena, &entry, sizeof entry));
    }
    return builder.env;
}

const Env *env_add_equation(Typer *typer, const Env *env, Path *path, const TypeDeclaration *type) {
    Env *extended = extend(typer, env).env;
    trie_put(typer->arena, extended, &extended->equations, (uintptr_t)path, type);
    return extended;
}

bool env_has_equations(const Env *env) {
    return env->equations != NULL;
}

const Env *env_with_equations_of(Typer *typer, const Env *env, const Env *from) {
    Env *extended = extend(typer, env).env;
    extended->equations = from->equations;
    return extended;
}

const Env *env_open_components(Typer *typer, const Env *env, const Components *components,
                               OpenManner manner) {
    Env *extended = extend(typer, env).env;
    Opened opened = {components, ++extended->clock, env->opened ? env->opened->count + 1 : 1,
                     manner, env->opened};
    extended->opened = arena_copy(typer->arena, &opened, sizeof opened);
    return extended;
}

static Trie *opened_index(Arena *arena, Opened *opened) {
    if (!opened || opened->index)
        return opened ? opened->index : NULL;
    opened->index = opened_index(arena, opened->earlier);
    MAP_EACH (slot, &opened->components->bindings)
        trie_put(arena, opened, &opened->index, slot->key, opened);
    return opened->index;
}

// An index costs as much as the modules have names, so the few latest opens are searched instead.
const Opened *opened_with(Arena *arena, Opened *opened, uint64_t key) {
    for (uint32_t searched = 0; opened; opened = opened->earlier, searched++) {
        if (opened->index || (searched >= SEARCHED_OPENS && opened->count % SEARCHED_OPENS == 0))
            return trie_get(opened_index(arena, opened), key);
        if (map_get_int(&opened->components->bindings, key))
            return opened;
    }
    return NULL;
}

const Env *env_for_unit(Typer *typer, const Unit *unit) {
    Env *env = extend(typer, predef_env(typer)).env;
    env->unit = unit;
    return env;
}
