// What a profile needs to know of the source: function names, sites and the names of fields.
#include "compiler/lower/lowerer.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/units.h"

#include <ctype.h>

enum { MAX_SHAPES = 1 << HEADER_SHAPE_BITS(8) };

Scope lower_enter_scope(Lowerer *lower, Name name) {
    Scope outer = lower->scope;
    unsigned char first = name->text[0];
    bool is_operator = !isalnum(first) && first != '_' && first < 0x80;
    lower->scope =
        (Scope){.name = name_printf(lower->program->names, is_operator ? "%s.(%s)" : "%s.%s",
                                    outer.name->text, name->text)};
    return outer;
}

Scope lower_enter_anonymous(Lowerer *lower) {
    Scope outer = lower->scope;
    if (!outer.is_anonymous)
        lower->scope =
            (Scope){name_printf(lower->program->names, "%s.(fun)", outer.name->text), true};
    return outer;
}

const CorePlace *lower_named_site(Lowerer *lower, Span span, const char *type) {
    CorePlace *place = ARENA_NEW(lower->arena, CorePlace);
    *place = (CorePlace){.span = span,
                         .function = lower->scope.name,
                         .type = type,
                         .in_library = lower->unit->is_library};
    return place;
}

const CorePlace *lower_place(Lowerer *lower, Span span) {
    return lower_named_site(lower, span, NULL);
}

static bool is_declared_here(const Lowerer *lower, Type *type) {
    if (type->kind != TYPE_CONSTR || type->constr.path->kind != PATH_IDENT)
        return false;
    for (PredefType predefined = 0; predefined < PREDEF_COUNT; predefined++)
        if (type_is_constr(type, predef_path(lower->typer, predefined)))
            return false;
    return true;
}

// The library's `t` or `tree` tells the user nothing without its module.
static Name site_type_text(Lowerer *lower, Type *type) {
    static const char *const aliases[][2] = {
        {"List.t", "list"}, {"Array.t", "array"}, {"Option.t", "option"}};
    NameTable *names = lower->program->names;
    const char *text = type_text(lower->typer, type);
    const Unit *unit = lower->unit;
    if (!unit->is_library || name_is(unit->name, "Stdlib") || !is_declared_here(lower, type))
        return name_of(names, text);
    const char *space = strrchr(text, ' ');
    int start = space ? (int)(space + 1 - text) : 0;
    const char *constructor =
        arena_printf(lower->scratch, "%s.%s", lower_public_name(unit->name), text + start);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(constructor, aliases[i][0]) == 0)
            constructor = aliases[i][1];
    return name_printf(names, "%.*s%s", start, text, constructor);
}

const CorePlace *lower_site(Lowerer *lower, Span span, Type *type) {
    if (!type || type_is_var(type))
        return lower_place(lower, span);
    type = type_repr(type);
    Name text = map_get(&lower->type_texts, type);
    if (!text) {
        text = site_type_text(lower, type);
        map_put(lower->scratch, &lower->type_texts, type, text);
    }
    return lower_named_site(lower, span, text->text);
}

const char *lower_public_name(Name name) {
    static const char prefix[] = "Stdlib__";
    size_t length = sizeof prefix - 1;
    return strncmp(name->text, prefix, length) == 0 ? name->text + length : name->text;
}

static unsigned find_shape(const Lowerer *lower, const void *key) {
    const unsigned *shape = map_get(&lower->shapes, key);
    return shape ? *shape : 0;
}

static unsigned remember_shape(Lowerer *lower, const void *key, unsigned shape) {
    map_put(lower->scratch, &lower->shapes, key, arena_copy(lower->scratch, &shape, sizeof shape));
    return shape;
}

unsigned lower_shape(Lowerer *lower, const Name *fields, uint32_t count) {
    CoreProgram *program = lower->program;
    Buffer text = {0};
    for (uint32_t i = 0; i < count; i++)
        buffer_printf(&text, "%s ", fields[i]->text);
    Name key = name_of(program->names, buffer_text(&text));
    buffer_free(&text);

    unsigned shape = find_shape(lower, key);
    if (shape || program->shapes.count == MAX_SHAPES)
        return shape;
    Name *copy = arena_copy(lower->arena, (const void *)fields, count * sizeof(Name));
    VEC_PUSH(lower->arena, &program->shapes, (CoreShape){.fields = {copy, count, count}});
    return remember_shape(lower, key, program->shapes.count - 1);
}

// What the names of a record's fields start with: its type, or its constructor if it is inline.
static const char *record_owner(Lowerer *lower, const Path *type) {
    if (type->kind == PATH_INLINE)
        return (type->name ? type->name : type->parent->name)->text;
    const char *text = path_text(lower->typer, type);
    if (type->kind != PATH_IDENT || name_is(lower->unit->name, "Stdlib"))
        return text;
    return arena_printf(lower->scratch, "%s.%s", lower_public_name(lower->unit->name), text);
}

unsigned lower_record_shape(Lowerer *lower, const LabelDescription *label) {
    unsigned shape = find_shape(lower, label);
    if (shape)
        return shape;
    NameTable *names = lower->program->names;
    const char *owner = record_owner(lower, label->type_path);
    VEC(Name) fields = {0};
    if (label->repr.kind == RECORD_EXTENSION)
        VEC_PUSH(lower->scratch, &fields, name_of(names, owner));
    VEC_EACH (field, &label->all)
        VEC_PUSH(lower->scratch, &fields, name_printf(names, "%s.%s", owner, (*field)->name->text));
    return remember_shape(lower, label, lower_shape(lower, fields.items, fields.count));
}

unsigned lower_constructor_shape(Lowerer *lower, const ConstructorDescription *constructor) {
    unsigned shape = find_shape(lower, constructor);
    if (shape)
        return shape;
    NameTable *names = lower->program->names;
    Name name = constructor->name;
    uint32_t count = constructor->arguments.count;
    VEC(Name) fields = {0};
    if (constructor->kind == CONSTRUCTOR_EXTENSION)
        VEC_PUSH(lower->scratch, &fields, name);
    if (name_is(name, "::") && count == 2) {
        VEC_PUSH(lower->scratch, &fields, name_of(names, "list.head"));
        VEC_PUSH(lower->scratch, &fields, name_of(names, "list.tail"));
    } else {
        for (uint32_t i = 0; i < count; i++)
            VEC_PUSH(lower->scratch, &fields,
                     count == 1 ? name : name_printf(names, "%s.%u", name->text, i));
    }
    return remember_shape(lower, constructor, lower_shape(lower, fields.items, fields.count));
}
