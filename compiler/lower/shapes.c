// Shapes: what a block's header tells a profile of its type and its fields.
#include "compiler/lower/lowerer.h"
#include "compiler/typing/units.h"

enum { MAX_SHAPES = 1 << HEADER_SHAPE_BITS(8) };

static unsigned find_shape(const Lowerer *lower, const void *key) {
    const unsigned *shape = map_get(&lower->shapes, key);
    return shape ? *shape : 0;
}

static unsigned remember_shape(Lowerer *lower, const void *key, unsigned shape) {
    map_put(lower->scratch, &lower->shapes, key, arena_copy(lower->scratch, &shape, sizeof shape));
    return shape;
}

// Its fields may be in the scratch arena.
static unsigned number_shape(Lowerer *lower, CoreShape shape) {
    CoreProgram *program = lower->program;
    Name key = core_shape_key(program->names, &shape);
    unsigned number = find_shape(lower, key);
    if (number || program->shapes.count == MAX_SHAPES)
        return number;
    shape.fields.capacity = shape.fields.count;
    shape.fields.items =
        arena_copy(lower->arena, shape.fields.items, shape.fields.count * sizeof(CoreField));
    VEC_PUSH(lower->arena, &program->shapes, shape);
    return remember_shape(lower, key, program->shapes.count - 1);
}

static void add_field(Lowerer *lower, CoreShape *shape, Name name, Type *type) {
    VEC_PUSH(lower->scratch, &shape->fields, (CoreField){name, lower_type_name(lower, type)});
}

unsigned lower_shape(Lowerer *lower, const Name *fields, uint32_t count) {
    CoreShape shape = {0};
    for (uint32_t i = 0; i < count; i++)
        add_field(lower, &shape, fields[i], NULL);
    return number_shape(lower, shape);
}

unsigned lower_cell_shape(Lowerer *lower, const char *type, const char *field, HolderKind kind) {
    CoreShape shape = {
        .type = name_of(lower->program->names, type), .is_mutable = true, .kind = kind};
    add_field(lower, &shape, name_of(lower->program->names, field), NULL);
    return number_shape(lower, shape);
}

static CoreShape begin_shape(Lowerer *lower, Path *type, uint32_t tag) {
    return (CoreShape){.type = lower_constructor_name(lower, type),
                       .tag = (uint8_t)tag,
                       .kind = lower_holder_kind(lower, type)};
}

// "Main.Node", in the module of its type. Some and the like have none.
static Name constructor_path(Lowerer *lower, const CoreShape *shape, Name constructor) {
    const char *type = shape->type->text;
    const char *dot = strrchr(type, '.');
    return dot ? name_printf(lower->program->names, "%.*s.%s", (int)(dot - type), type,
                             constructor->text)
               : constructor;
}

// The names of the fields start with the record's type, or with its constructor if it is inline.
unsigned lower_record_shape(Lowerer *lower, const LabelDescription *label) {
    unsigned known = find_shape(lower, label);
    if (known)
        return known;
    NameTable *names = lower->program->names;
    const Path *path = label->type_path;
    RecordRepr repr = label->repr;
    CoreShape shape = begin_shape(lower, label->type_path,
                                  repr.kind == RECORD_INLINE  ? repr.tag
                                  : repr.kind == RECORD_FLOAT ? TAG_FLOAT_ARRAY
                                                              : 0);
    Name owner = path->kind != PATH_INLINE ? shape.type
                 : path->name              ? constructor_path(lower, &shape, path->name)
                                           : path->parent->name;
    if (repr.kind == RECORD_EXTENSION)
        add_field(lower, &shape, owner, NULL);
    VEC_EACH (field, &label->all)
        add_field(lower, &shape, name_printf(names, "%s.%s", owner->text, (*field)->name->text),
                  (*field)->type);
    VEC_EACH (field, &label->all)
        shape.is_mutable |= (*field)->is_mutable;
    return remember_shape(lower, label, number_shape(lower, shape));
}

unsigned lower_constructor_shape(Lowerer *lower, const ConstructorDescription *constructor) {
    unsigned known = find_shape(lower, constructor);
    if (known)
        return known;
    NameTable *names = lower->program->names;
    Name name = constructor->name;
    TypeVec arguments = constructor->arguments;
    bool is_extension = constructor->kind == CONSTRUCTOR_EXTENSION;
    CoreShape shape =
        begin_shape(lower, constructor->type_path, is_extension ? 0 : constructor->tag);
    if (is_extension)
        add_field(lower, &shape, name, NULL);
    bool is_cons = name_is(name, "::") && arguments.count == 2;
    if (!is_extension)
        name = constructor_path(lower, &shape, name);
    for (uint32_t i = 0; i < arguments.count; i++)
        add_field(lower, &shape,
                  is_cons                ? name_of(names, i ? "list.tail" : "list.head")
                  : arguments.count == 1 ? name
                                         : name_printf(names, "%s.%u", name->text, i),
                  arguments.items[i]);
    return remember_shape(lower, constructor, number_shape(lower, shape));
}
