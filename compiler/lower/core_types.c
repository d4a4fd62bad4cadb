// From the checker's types to what Core keeps of them.
#include "common/base/hash.h"
#include "compiler/lower/lowerer.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/value_layout.h"
#include "compiler/typing/types/unit.h"

// Passes walk a CoreType as a tree, so one with more nodes than this loses its last arguments.
enum { MAX_TYPE_SIZE = 48, MAX_ARGUMENTS = 16, MAX_FLAT_FIELDS = 4 };

typedef struct {
    const CoreType *type;
    uint32_t size;
} SizedType;

typedef struct {
    Lowerer *lower;
    const Env *env;
    Map *known; // from a Type to its SizedType
    uint32_t new_nodes;
} Converter;

static SizedType convert(Converter *converter, Type *type);

static SizedType simple(CoreTypeKind kind) {
    return (SizedType){core_simple_type(kind), 1};
}

static void add_global_path(Buffer *out, const Path *path) {
    const Unit *unit = path->ident->unit;
    if (path->parent)
        add_global_path(out, path->parent);
    else
        buffer_add_char(out, unit && unit->is_library ? '+' : '-');
    buffer_add_char(out, (char)('0' + path->kind));
    if (path->argument)
        add_global_path(out, path->argument);
    buffer_add_text(out, path->name ? path->name->text : "");
    buffer_add_char(out, ' ');
}

static uintptr_t path_id(Lowerer *lower, const Path *path) {
    if (!path->global)
        return (uintptr_t)path;
    Name name = map_get(&lower->core_types, path);
    if (!name) {
        Buffer text = {0};
        add_global_path(&text, path);
        name = name_of(lower->program->names, buffer_text(&text));
        buffer_free(&text);
        map_put(lower->scratch, &lower->core_types, path, name);
    }
    return core_type_id_of(name);
}

static bool has_parts(const CoreType *type, CoreTypeKind kind, uintptr_t id,
                      const CoreType *const *arguments, uint32_t count) {
    return type->kind == kind && type->id == id && type->count == count &&
           (count == 0 || memcmp(type->arguments, arguments, count * sizeof *arguments) == 0);
}

// The checker makes equal types again and again. A unit saves each once, and so a link reads less.
static const CoreType *shared_type(Lowerer *lower, CoreTypeKind kind, uintptr_t id,
                                   const CoreType *const *arguments, uint32_t count) {
    uint64_t key = hash_add(hash_scramble(kind), id);
    for (uint32_t i = 0; i < count; i++)
        key = hash_add(key, (uintptr_t)arguments[i]);
    const CoreType *type;
    while ((type = map_get_int(&lower->shared_types, key)) &&
           !has_parts(type, kind, id, arguments, count))
        key++;
    if (!type) {
        type = core_new_type(lower->arena, kind, id, arguments, count);
        map_put_int(lower->scratch, &lower->shared_types, key, type);
    }
    return type;
}

static SizedType compound(Converter *converter, CoreTypeKind kind, uintptr_t id, Type *const *parts,
                          uint32_t count) {
    const CoreType *arguments[MAX_ARGUMENTS];
    if (count > MAX_ARGUMENTS) {
        kind = kind == CORE_TYPE_TUPLE ? CORE_TYPE_DATA : kind;
        count = 0;
    }
    uint32_t size = 1;
    for (uint32_t i = 0; i < count; i++) {
        SizedType argument = convert(converter, parts[i]);
        bool fits = size + argument.size <= MAX_TYPE_SIZE;
        arguments[i] = fits ? argument.type : NULL;
        size += fits ? argument.size : 0;
    }
    return (SizedType){shared_type(converter->lower, kind, id, arguments, count), size};
}

// A record that nothing can tell from a tuple is compared and hashed like one. NULL for any other.
static const CoreType *as_flat_tuple(Converter *converter, const TypeDeclaration *declaration) {
    const CoreType *fields[MAX_FLAT_FIELDS];
    if (!declaration || declaration->kind != DECL_RECORD || declaration->params.count > 0 ||
        declaration->record.kind != RECORD_BOXED || declaration->fields.count > MAX_FLAT_FIELDS)
        return NULL;
    for (uint32_t i = 0; i < declaration->fields.count; i++) {
        const FieldDeclaration *field = &declaration->fields.items[i];
        fields[i] = field->is_mutable ? NULL : convert(converter, field->type).type;
        if (!fields[i] || fields[i]->kind > CORE_TYPE_STRING)
            return NULL;
    }
    return shared_type(converter->lower, CORE_TYPE_TUPLE, 0, fields, declaration->fields.count);
}

static SizedType convert_named(Converter *converter, Type *head, Holding holding) {
    static const struct {
        PredefType name;
        CoreTypeKind kind;
    } simple_types[] = {{PREDEF_STRING, CORE_TYPE_STRING},
                        {PREDEF_BYTES, CORE_TYPE_STRING},
                        {PREDEF_INT32, CORE_TYPE_INT32},
                        {PREDEF_INT64, CORE_TYPE_INT64},
                        {PREDEF_NATIVEINT, CORE_TYPE_NATIVEINT}};
    Typer *typer = converter->lower->typer;
    Path *path = head->constr.path;
    TypeVec arguments = head->constr.arguments;
    for (size_t i = 0; i < COUNT_OF(simple_types); i++)
        if (path == predef_path(typer, simple_types[i].name))
            return simple(simple_types[i].kind);
    if (path == predef_path(typer, PREDEF_ARRAY))
        return compound(converter, CORE_TYPE_ARRAY, 0, arguments.items, 1);
    const TypeDeclaration *declaration = env_find_type(typer, converter->env, path);
    const CoreType *tuple = as_flat_tuple(converter, declaration);
    if (tuple)
        return (SizedType){tuple, 1 + tuple->count};
    uintptr_t id = path_id(converter->lower, path);
    if (holding != HELD_UNKNOWN && holding != HELD_LAZY) // a lazy value may turn into its content
        return compound(converter, CORE_TYPE_DATA, id, arguments.items, arguments.count);

    // Inside its function, a locally abstract type plays the part of a variable.
    if (declaration && declaration->is_newtype && arguments.count == 0)
        return compound(converter, CORE_TYPE_VARIABLE, id, NULL, 0);
    return compound(converter, CORE_TYPE_ABSTRACT, id, arguments.items, arguments.count);
}

static SizedType convert_head(Converter *converter, Type *type) {
    Type *head = type;
    Holding holding = type_holding(converter->lower->typer, converter->env, type, &head);
    if (holding == HELD_IMMEDIATE)
        return simple(CORE_TYPE_INT);
    if (holding == HELD_FLOAT)
        return simple(CORE_TYPE_FLOAT);
    if (head->kind == TYPE_CONSTR)
        return convert_named(converter, head, holding);
    if (head->kind == TYPE_TUPLE)
        return compound(converter, CORE_TYPE_TUPLE, 0, head->tuple.items, head->tuple.count);
    if (head->kind == TYPE_ARROW) {
        Type *parts[] = {head->arrow.parameter, head->arrow.result};
        return compound(converter, CORE_TYPE_ARROW, 0, parts, 2);
    }
    if (head->kind == TYPE_VAR && head->level == LEVEL_GENERIC)
        return compound(converter, CORE_TYPE_VARIABLE, (uintptr_t)head, NULL, 0);
    if (holding == HELD_OTHER)
        return compound(converter, CORE_TYPE_DATA, 0, NULL, 0);
    return (SizedType){0};
}

static SizedType convert(Converter *converter, Type *type) {
    type = type_repr(type);
    SizedType *known = map_get(converter->known, type);
    if (!known) {
        // Expanding a recursive abbreviation or unboxed type may give new nodes for ever.
        if (++converter->new_nodes > 2 * MAX_TYPE_SIZE)
            return (SizedType){0};
        // It is entered as unknown first, which cuts cycles.
        Arena *scratch = converter->lower->scratch;
        known = ARENA_NEW(scratch, SizedType);
        map_put(scratch, converter->known, type, known);
        *known = convert_head(converter, type);
    }
    return *known;
}

const CoreType *lower_type(Lowerer *lower, const Env *env, Type *type) {
    if (!type)
        return NULL;
    Map local = {0};
    Converter converter = {lower, env, env_has_equations(env) ? &local : &lower->core_types};
    return convert(&converter, type).type;
}

const CoreType *lower_element_type(const CoreType *array) {
    return array && array->kind == CORE_TYPE_ARRAY ? array->arguments[0] : NULL;
}
