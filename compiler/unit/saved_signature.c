// Each item is a scheme of its own: types are numbered within an item, and come back generic.
// Identifiers and paths are shared by the whole interface.
#include "compiler/unit/saved_signature.h"

#include "common/abi/bytecode.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/types/rows.h"

typedef struct {
    Wire base;
    Typer *typer; // NULL when only the summary is read
    UnitResolver resolver;
    Name own_name;
    Numbering types, tag_links;
} SignatureWire;

static SignatureWire *state_of(Wire *wire) {
    return (SignatureWire *)wire;
}

// Paths

static void *code_ident(Wire *wire, void *object) {
    Ident *ident = object;
    Name name = wire_name(wire, ident ? ident->name : NULL);
    return ident ? ident : ident_new(state_of(wire)->typer, name, SCOPE_GLOBAL);
}

// An alias may name a unit that has yet to be compiled. So a name that nothing has settled is
// looked up again by the reader, and cannot be captured by a unit of the standard library.
static bool is_surely_standard(const SignatureWire *state, const Unit *unit) {
    return unit->is_library && (unit->signature || unit->name == state->own_name ||
                                strstr(unit->name->text, "Stdlib") == unit->name->text);
}

static Path *code_unit_path(Wire *wire, Path *path) {
    const SignatureWire *state = state_of(wire);
    UnitName unit = {0};
    if (path)
        unit = (UnitName){path->name, is_surely_standard(state, path->ident->unit)};
    wire_unit_name(wire, &unit);
    return path ? path : state->resolver.resolve(state->resolver.context, unit);
}

static Path *code_predefined_path(Wire *wire, Path *path) {
    Name name = wire_name(wire, path ? path->name : NULL);
    for (PredefType type = 0; type < PREDEF_COUNT; type++)
        if (predef_path(state_of(wire)->typer, type)->name == name)
            return predef_path(state_of(wire)->typer, type);
    wire_reject(wire);
}

static Path *code_root(Wire *wire, Path *path) {
    enum { ROOT_BOUND, ROOT_UNIT, ROOT_PREDEFINED };
    Ident *ident = path ? path->ident : NULL;
    unsigned root = !ident || !path->global ? ROOT_BOUND
                    : ident->unit           ? ROOT_UNIT
                                            : ROOT_PREDEFINED;
    root = wire_choice(wire, root, ROOT_PREDEFINED);
    if (root != ROOT_BOUND)
        return (root == ROOT_UNIT ? code_unit_path : code_predefined_path)(wire, path);
    ident = wire_shared(wire, code_ident, ident);
    wire_require(wire, ident);
    return ident->path;
}

static Path *code_path(Wire *wire, Path *path);

// Reading goes through path_dot and its kin, which make equal paths the same again.
static void *code_path_parts(Wire *wire, void *object) {
    Typer *typer = state_of(wire)->typer;
    Path parts = object ? *(Path *)object : (Path){0};
    WIRE_CHOICE(wire, parts.kind, PATH_INLINE);
    if (parts.kind == PATH_IDENT)
        return code_root(wire, object);
    Path *parent = code_path(wire, parts.parent);
    if (parts.kind == PATH_APPLY)
        return path_apply(typer, parent, code_path(wire, parts.argument));
    if (parts.kind == PATH_DOT)
        return path_dot(typer, parent, wire_name(wire, parts.name));
    return path_inline(typer, parent, wire_optional_name(wire, parts.name));
}

static Path *code_path(Wire *wire, Path *path) {
    path = wire_shared(wire, code_path_parts, path);
    wire_require(wire, path);
    return path;
}

// Types

static Type *code_optional_type(Wire *wire, Type *type);

static Type *code_type(Wire *wire, Type *type) {
    type = code_optional_type(wire, type);
    wire_require(wire, type);
    return type;
}

static void code_types(Wire *wire, TypeVec *types) {
    WIRE_EACH (type, wire, types)
        *type = code_type(wire, *type);
}

static void code_label(Wire *wire, ArgLabel *label) {
    WIRE_CHOICE(wire, label->kind, LABEL_OPTIONAL);
    if (label->kind != LABEL_NONE)
        label->name = wire_name(wire, label->name);
}

static const TypeAlias *code_alias(Wire *wire, const TypeAlias *object) {
    if (!wire_has(wire, object))
        return NULL;
    TypeAlias *alias = WIRE_OBJECT(wire, TypeAlias, object);
    alias->path = code_path(wire, alias->path);
    code_types(wire, &alias->arguments);
    return alias;
}

static TagField *code_tag_field(Wire *wire, TagField *object) {
    Numbering *links = &state_of(wire)->tag_links;
    TagField *field = WIRE_OBJECT(wire, TagField, object);
    WIRE_CHOICE(wire, field->kind, TAG_ABSENT);
    WIRE_FLAGS(wire, &field->constant, &field->matched);
    code_types(wire, &field->types);
    if (field->kind != TAG_EITHER)
        return field;
    void *link = field->link;
    if (wire_mention(wire, links, &link)) {
        link = WIRE_OBJECT(wire, TagLink, link);
        wire_introduce(wire, links, link);
    }
    wire_require(wire, link);
    field->link = link;
    return field;
}

static void code_variant(Wire *wire, Type *type) {
    Row row = wire->is_reading ? (Row){0} : row_of(state_of(wire)->typer, type);
    WIRE_EACH (tag, wire, &row.tags) {
        tag->name = wire_name(wire, tag->name);
        tag->field = code_tag_field(wire, tag->field);
    }
    row.more = code_type(wire, row.more);
    WIRE_FLAGS(wire, &row.closed);
    WIRE_CHOICE(wire, row.fixity, ROW_REIFIED);
    row.alias = code_alias(wire, row.alias);
    if (wire->is_reading)
        type->row = arena_copy(wire->results, &row, sizeof row);
}

static void code_package(Wire *wire, Type *type) {
    type->package.path = code_path(wire, type->package.path);
    WIRE_EACH (constraint, wire, &type->package.constraints) {
        constraint->name = wire_name(wire, constraint->name);
        constraint->type = code_type(wire, constraint->type);
    }
}

static void code_type_parts(Wire *wire, Type *type) {
    switch (WIRE_CHOICE(wire, type->kind, TYPE_PACKAGE)) {
    case TYPE_VAR:
    case TYPE_UNIVAR:
        type->name = wire_optional_name(wire, type->name);
        return;
    case TYPE_ARROW:
        code_label(wire, &type->arrow.label);
        WIRE_FLAGS(wire, &type->arrow.guessed);
        type->arrow.parameter = code_type(wire, type->arrow.parameter);
        type->arrow.result = code_type(wire, type->arrow.result);
        return;
    case TYPE_TUPLE:
        code_types(wire, &type->tuple);
        return;
    case TYPE_CONSTR:
        type->constr.path = code_path(wire, type->constr.path);
        code_types(wire, &type->constr.arguments);
        return;
    case TYPE_OBJECT:
        type->object.fields = code_type(wire, type->object.fields);
        type->object.alias = code_alias(wire, type->object.alias);
        return;
    case TYPE_FIELD:
        type->field.name = wire_name(wire, type->field.name);
        type->field.type = code_type(wire, type->field.type);
        type->field.rest = code_type(wire, type->field.rest);
        return;
    case TYPE_NIL:
        return;
    case TYPE_VARIANT:
        code_variant(wire, type);
        return;
    case TYPE_POLY:
        type->poly.body = code_type(wire, type->poly.body);
        code_types(wire, &type->poly.variables);
        return;
    case TYPE_PACKAGE:
        code_package(wire, type);
        return;
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

static Type *code_optional_type(Wire *wire, Type *type) {
    SignatureWire *state = state_of(wire);
    void *node = type ? type_repr(type) : NULL;
    if (wire_mention(wire, &state->types, &node)) {
        node = node ? node : type_new(state->typer, TYPE_VAR, LEVEL_GENERIC);
        wire_introduce(wire, &state->types, node);
        code_type_parts(wire, node);
    }
    return type ? type : node;
}

// Declarations

static const External *code_external(Wire *wire, const External *object) {
    External *external = WIRE_OBJECT(wire, External, object);
    external->name = wire_name(wire, external->name);
    external->native_name = wire_name(wire, external->native_name);
    WIRE_FLAGS(wire, &external->noalloc, &external->is_pure, &external->takes_array);
    external->arity = wire_count(wire, external->arity);
    external->arguments =
        wire_object(wire, external->arguments, external->arity * sizeof(NativeRepr));
    for (uint32_t i = 0; i < external->arity; i++)
        WIRE_CHOICE(wire, external->arguments[i], NATIVE_UNTAGGED);
    WIRE_CHOICE(wire, external->result, NATIVE_UNTAGGED);
    external->span = wire_span(wire, external->span);
    return external;
}

static const ValueDescription *code_value(Wire *wire, const ValueDescription *object) {
    ValueDescription *value = WIRE_OBJECT(wire, ValueDescription, object);
    if (WIRE_CHOICE(wire, value->kind, VALUE_PRIMITIVE) == VALUE_PRIMITIVE)
        value->primitive = code_external(wire, value->primitive);
    WIRE_FLAGS(wire, &value->needs_memtrace, &value->needs_malloc);
    value->type = code_type(wire, value->type);
    value->span = wire_span(wire, value->span);
    return value;
}

static void code_fields(Wire *wire, FieldDeclarationVec *fields) {
    WIRE_EACH (field, wire, fields) {
        field->name = wire_name(wire, field->name);
        WIRE_FLAGS(wire, &field->is_mutable);
        field->type = code_type(wire, field->type);
        field->span = wire_span(wire, field->span);
    }
}

static void code_constructor(Wire *wire, ConstructorDeclaration *constructor) {
    constructor->name = wire_name(wire, constructor->name);
    code_types(wire, &constructor->arguments);
    code_fields(wire, &constructor->fields);
    constructor->result = code_optional_type(wire, constructor->result);
    constructor->span = wire_span(wire, constructor->span);
}

static Variance *code_parameters(Wire *wire, TypeVec *params, Variance *variance) {
    code_types(wire, params);
    variance = wire_object(wire, variance, params->count * sizeof *variance);
    for (uint32_t i = 0; i < params->count; i++)
        WIRE_CHOICE(wire, variance[i], VARIANCE_FULL);
    return variance;
}

static const TypeDeclaration *code_declaration(Wire *wire, const TypeDeclaration *object) {
    TypeDeclaration *type = WIRE_OBJECT(wire, TypeDeclaration, object);
    WIRE_CHOICE(wire, type->kind, DECL_OPEN);
    type->variance = code_parameters(wire, &type->params, type->variance);
    if (wire_has(wire, type->needs)) {
        type->needs = wire_object(wire, type->needs, type->params.count * sizeof *type->needs);
        for (uint32_t i = 0; i < type->params.count; i++)
            WIRE_CHOICE(wire, type->needs[i], NEEDS_DEEPLY_SEPARABLE);
    }
    type->manifest = code_optional_type(wire, type->manifest);
    code_fields(wire, &type->fields);
    WIRE_CHOICE(wire, type->record.kind, RECORD_UNBOXED); // an inline record is no item
    WIRE_EACH (constructor, wire, &type->constructors)
        code_constructor(wire, constructor);
    WIRE_FLAGS(wire, &type->is_private, &type->is_unboxed);
    WIRE_CHOICE(wire, type->immediacy, IMMEDIATE_ALWAYS);
    type->span = wire_span(wire, type->span);
    return type;
}

static const ExtensionDeclaration *code_extension(Wire *wire, const ExtensionDeclaration *object) {
    ExtensionDeclaration *extension = WIRE_OBJECT(wire, ExtensionDeclaration, object);
    extension->type_path = code_path(wire, extension->type_path);
    code_types(wire, &extension->type_params);
    code_constructor(wire, &extension->constructor);
    WIRE_FLAGS(wire, &extension->is_private);
    return extension;
}

static void code_members(Wire *wire, ClassMemberVec *members) {
    WIRE_EACH (member, wire, members) {
        member->name = wire_name(wire, member->name);
        member->type = code_type(wire, member->type);
        WIRE_FLAGS(wire, &member->is_mutable, &member->is_private, &member->is_virtual);
    }
}

static const ClassDeclaration *code_class(Wire *wire, const ClassDeclaration *object) {
    ClassDeclaration *class = WIRE_OBJECT(wire, ClassDeclaration, object);
    class->variance = code_parameters(wire, &class->params, class->variance);
    WIRE_EACH (parameter, wire, &class->type.parameters) {
        code_label(wire, &parameter->label);
        parameter->type = code_type(wire, parameter->type);
    }
    class->type.self = code_type(wire, class->type.self);
    code_members(wire, &class->type.variables);
    code_members(wire, &class->type.methods);
    class->object_path = code_path(wire, class->object_path);
    class->constructor = code_optional_type(wire, class->constructor);
    WIRE_FLAGS(wire, &class->is_virtual);
    class->span = wire_span(wire, class->span);
    return class;
}

// Modules

static void *code_signature(Wire *wire, void *object);

static const ModuleType *code_module_type(Wire *wire, const ModuleType *object) {
    ModuleType *type = WIRE_OBJECT(wire, ModuleType, object);
    WIRE_CHOICE(wire, type->kind, MODULE_TYPE_ALIAS);
    if (type->kind == MODULE_TYPE_SIGNATURE) {
        type->signature = wire_shared(wire, code_signature, type->signature);
        wire_require(wire, type->signature);
    } else if (type->kind == MODULE_TYPE_FUNCTOR) {
        type->parameter = wire_shared(wire, code_ident, type->parameter);
        if (wire_has(wire, type->parameter_type))
            type->parameter_type = code_module_type(wire, type->parameter_type);
        type->result = code_module_type(wire, type->result);
    } else {
        type->path = code_path(wire, type->path);
    }
    return type;
}

static void code_item(Wire *wire, SignatureItem *item) {
    numbering_restart(&state_of(wire)->types);
    numbering_restart(&state_of(wire)->tag_links);
    WIRE_CHOICE(wire, item->place, GROUP_NEXT);
    WIRE_FLAGS(wire, &item->is_absent);
    item->ident = wire_shared(wire, code_ident, item->ident);
    wire_require(wire, item->ident);
    item->span = wire_span(wire, item->span);
    switch (WIRE_CHOICE(wire, item->kind, ITEM_CLASS_TYPE)) {
    case ITEM_VALUE:
        item->value = code_value(wire, item->value);
        return;
    case ITEM_TYPE:
        item->type = code_declaration(wire, item->type);
        return;
    case ITEM_EXTENSION:
        item->extension = code_extension(wire, item->extension);
        return;
    case ITEM_MODULE:
        item->module = code_module_type(wire, item->module);
        return;
    case ITEM_MODULE_TYPE:
        if (wire_has(wire, item->module_type))
            item->module_type = code_module_type(wire, item->module_type);
        return;
    case ITEM_CLASS:
    case ITEM_CLASS_TYPE:
        item->class = code_class(wire, item->class);
        return;
    }
    UNREACHABLE();
}

static void *code_items(Wire *wire, void *object) {
    Signature *signature = object;
    if (!wire->is_reading)
        signature_items(state_of(wire)->typer, signature);
    WIRE_EACH (item, wire, &signature->items)
        code_item(wire, item);
    return signature;
}

typedef struct {
    Signature signature;
    Wire *wire;
    uint32_t items;
} UnreadSignature;

static void read_items(Signature *signature) {
    const UnreadSignature *unread = (UnreadSignature *)signature;
    wire_read_later(unread->wire, unread->items, code_items, signature);
}

static void *code_signature(Wire *wire, void *object) {
    uint32_t items = wire_deferred(wire, code_items, object);
    if (object)
        return object;
    UnreadSignature unread = {{.read_items = read_items}, wire, items};
    return arena_copy(wire->results, &unread, sizeof unread);
}

// Interfaces

static void *code_interface(Wire *wire, void *object) {
    Interface *interface = object;
    wire_unit_name(wire, &interface->unit);
    WIRE_NUMBER(wire, interface->digest);
    WIRE_FLAGS(wire, &interface->has_recursive_types);
    wire_imports(wire, &interface->imports);
    if (state_of(wire)->typer)
        interface->signature = code_signature(wire, interface->signature);
    return interface;
}

static void write_part(UnitStore *store, Typer *typer, const Interface *interface, bool omits_spans,
                       Buffer *out) {
    Arena scratch = {0};
    SignatureWire state = {wire_writer(store, &scratch), typer, .own_name = interface->unit.name};
    state.base.omits_spans = omits_spans;
    wire_write_part(&state.base, PART_INTERFACE, code_interface, interface, out);
    arena_free(&scratch);
}

void interface_write(UnitStore *store, Typer *typer, Interface *interface, Buffer *out) {
    Buffer bare = {0};
    write_part(store, typer, &(Interface){interface->unit, .signature = interface->signature}, true,
               &bare);
    interface->digest = bytecode_checksum(bare.bytes, bare.length);
    buffer_free(&bare);
    write_part(store, typer, interface, false, out);
}

Interface interface_read(UnitStore *store, Typer *typer, Part part, UnitResolver resolver) {
    SignatureWire *state = ARENA_NEW(typer->arena, SignatureWire);
    *state = (SignatureWire){wire_reader(store, typer->arena, typer->arena), typer, resolver};
    Interface interface = {0};
    wire_read_part(&state->base, part, PART_INTERFACE, code_interface, &interface);
    return interface;
}

Interface interface_read_summary(UnitStore *store, Part part) {
    SignatureWire state = {wire_reader(store, store->arena, store->arena)};
    Interface interface = {0};
    wire_read_part(&state.base, part, PART_INTERFACE, code_interface, &interface);
    return interface;
}
