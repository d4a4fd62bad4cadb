// Each item is a scheme of its own: types are numbered within an item, and come back generic.
// Identifiers and paths are shared by the whole interface.
#include "compiler/unit/saved_signature.h"

#include "common/abi/bytecode.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/types/rows.h"

typedef struct {
    Codec base;
    Typer *typer; // NULL when only the summary is read
    UnitResolver resolver;
    Name own_name;
    Numbering types, tag_links;
} SignatureCodec;

static SignatureCodec *state_of(Codec *codec) {
    return (SignatureCodec *)codec;
}

// Paths

static void *code_ident(Codec *codec, void *object) {
    Ident *ident = object;
    Name name = codec_name(codec, ident ? ident->name : NULL);
    return ident ? ident : ident_new(state_of(codec)->typer, name, SCOPE_GLOBAL);
}

// An alias may name a unit that has yet to be compiled. So a name that nothing has settled is
// looked up again by the reader, and cannot be captured by a unit of the standard library.
static bool is_surely_standard(const SignatureCodec *state, const Unit *unit) {
    return unit->is_library && (unit->signature || unit->name == state->own_name ||
                                strstr(unit->name->text, "Stdlib") == unit->name->text);
}

static Path *code_unit_path(Codec *codec, Path *path) {
    const SignatureCodec *state = state_of(codec);
    UnitName unit = {0};
    if (path)
        unit = (UnitName){path->name, is_surely_standard(state, path->ident->unit)};
    codec_unit_name(codec, &unit);
    return path ? path : state->resolver.resolve(state->resolver.context, unit);
}

static Path *code_predefined_path(Codec *codec, Path *path) {
    Name name = codec_name(codec, path ? path->name : NULL);
    for (PredefType type = 0; type < PREDEF_COUNT; type++)
        if (predef_path(state_of(codec)->typer, type)->name == name)
            return predef_path(state_of(codec)->typer, type);
    codec_reject(codec);
}

static Path *code_root(Codec *codec, Path *path) {
    enum { ROOT_BOUND, ROOT_UNIT, ROOT_PREDEFINED };
    Ident *ident = path ? path->ident : NULL;
    unsigned root = !ident || !path->global ? ROOT_BOUND
                    : ident->unit           ? ROOT_UNIT
                                            : ROOT_PREDEFINED;
    root = codec_choice(codec, root, ROOT_PREDEFINED);
    if (root != ROOT_BOUND)
        return (root == ROOT_UNIT ? code_unit_path : code_predefined_path)(codec, path);
    ident = codec_shared(codec, code_ident, ident);
    codec_require(codec, ident);
    return ident->path;
}

static Path *code_path(Codec *codec, Path *path);

// Reading goes through path_dot and its kin, which make equal paths the same again.
static void *code_path_parts(Codec *codec, void *object) {
    Typer *typer = state_of(codec)->typer;
    Path parts = object ? *(Path *)object : (Path){0};
    CODEC_CHOICE(codec, parts.kind, PATH_INLINE);
    if (parts.kind == PATH_IDENT)
        return code_root(codec, object);
    Path *parent = code_path(codec, parts.parent);
    if (parts.kind == PATH_APPLY)
        return path_apply(typer, parent, code_path(codec, parts.argument));
    if (parts.kind == PATH_DOT)
        return path_dot(typer, parent, codec_name(codec, parts.name));
    return path_inline(typer, parent, codec_optional_name(codec, parts.name));
}

static Path *code_path(Codec *codec, Path *path) {
    path = codec_shared(codec, code_path_parts, path);
    codec_require(codec, path);
    return path;
}

// Types

static Type *code_optional_type(Codec *codec, Type *type);

static Type *code_type(Codec *codec, Type *type) {
    type = code_optional_type(codec, type);
    codec_require(codec, type);
    return type;
}

static void code_types(Codec *codec, TypeVec *types) {
    CODEC_EACH (type, codec, types)
        *type = code_type(codec, *type);
}

static void code_label(Codec *codec, ArgLabel *label) {
    CODEC_CHOICE(codec, label->kind, LABEL_OPTIONAL);
    if (label->kind != LABEL_NONE)
        label->name = codec_name(codec, label->name);
}

static const TypeAlias *code_alias(Codec *codec, const TypeAlias *object) {
    if (!codec_has(codec, object))
        return NULL;
    TypeAlias *alias = CODEC_OBJECT(codec, TypeAlias, object);
    alias->path = code_path(codec, alias->path);
    code_types(codec, &alias->arguments);
    return alias;
}

static TagField *code_tag_field(Codec *codec, TagField *object) {
    Numbering *links = &state_of(codec)->tag_links;
    TagField *field = CODEC_OBJECT(codec, TagField, object);
    CODEC_CHOICE(codec, field->kind, TAG_ABSENT);
    CODEC_FLAGS(codec, &field->constant, &field->matched);
    code_types(codec, &field->types);
    if (field->kind != TAG_EITHER)
        return field;
    void *link = field->link;
    if (codec_mention(codec, links, &link)) {
        link = CODEC_OBJECT(codec, TagLink, link);
        codec_introduce(codec, links, link);
    }
    codec_require(codec, link);
    field->link = link;
    return field;
}

static void code_variant(Codec *codec, Type *type) {
    Row row = codec->is_reading ? (Row){0} : row_of(state_of(codec)->typer, type);
    CODEC_EACH (tag, codec, &row.tags) {
        tag->name = codec_name(codec, tag->name);
        tag->field = code_tag_field(codec, tag->field);
    }
    row.more = code_type(codec, row.more);
    CODEC_FLAGS(codec, &row.closed);
    CODEC_CHOICE(codec, row.fixity, ROW_REIFIED);
    row.alias = code_alias(codec, row.alias);
    if (codec->is_reading)
        type->row = arena_copy(codec->results, &row, sizeof row);
}

static void code_package(Codec *codec, Type *type) {
    type->package.path = code_path(codec, type->package.path);
    CODEC_EACH (constraint, codec, &type->package.constraints) {
        constraint->name = codec_name(codec, constraint->name);
        constraint->type = code_type(codec, constraint->type);
    }
}

static void code_type_parts(Codec *codec, Type *type) {
    switch (CODEC_CHOICE(codec, type->kind, TYPE_PACKAGE)) {
    case TYPE_VAR:
    case TYPE_UNIVAR:
        type->name = codec_optional_name(codec, type->name);
        return;
    case TYPE_ARROW:
        code_label(codec, &type->arrow.label);
        CODEC_FLAGS(codec, &type->arrow.guessed);
        type->arrow.parameter = code_type(codec, type->arrow.parameter);
        type->arrow.result = code_type(codec, type->arrow.result);
        return;
    case TYPE_TUPLE:
        code_types(codec, &type->tuple);
        return;
    case TYPE_CONSTR:
        type->constr.path = code_path(codec, type->constr.path);
        code_types(codec, &type->constr.arguments);
        return;
    case TYPE_OBJECT:
        type->object.fields = code_type(codec, type->object.fields);
        type->object.alias = code_alias(codec, type->object.alias);
        return;
    case TYPE_FIELD:
        type->field.name = codec_name(codec, type->field.name);
        type->field.type = code_type(codec, type->field.type);
        type->field.rest = code_type(codec, type->field.rest);
        return;
    case TYPE_NIL:
        return;
    case TYPE_VARIANT:
        code_variant(codec, type);
        return;
    case TYPE_POLY:
        type->poly.body = code_type(codec, type->poly.body);
        code_types(codec, &type->poly.variables);
        return;
    case TYPE_PACKAGE:
        code_package(codec, type);
        return;
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

static Type *code_optional_type(Codec *codec, Type *type) {
    SignatureCodec *state = state_of(codec);
    void *node = type ? type_repr(type) : NULL;
    if (codec_mention(codec, &state->types, &node)) {
        node = node ? node : type_new(state->typer, TYPE_VAR, LEVEL_GENERIC);
        codec_introduce(codec, &state->types, node);
        code_type_parts(codec, node);
    }
    return type ? type : node;
}

// Declarations

static const External *code_external(Codec *codec, const External *object) {
    External *external = CODEC_OBJECT(codec, External, object);
    external->name = codec_name(codec, external->name);
    external->native_name = codec_name(codec, external->native_name);
    CODEC_FLAGS(codec, &external->noalloc, &external->is_pure);
    external->arity = codec_count(codec, external->arity);
    external->arguments =
        codec_object(codec, external->arguments, external->arity * sizeof(NativeRepr));
    for (uint32_t i = 0; i < external->arity; i++)
        CODEC_CHOICE(codec, external->arguments[i], NATIVE_UNTAGGED);
    CODEC_CHOICE(codec, external->result, NATIVE_UNTAGGED);
    external->span = codec_span(codec, external->span);
    return external;
}

static const ValueDescription *code_value(Codec *codec, const ValueDescription *object) {
    ValueDescription *value = CODEC_OBJECT(codec, ValueDescription, object);
    if (CODEC_CHOICE(codec, value->kind, VALUE_PRIMITIVE) == VALUE_PRIMITIVE)
        value->primitive = code_external(codec, value->primitive);
    value->type = code_type(codec, value->type);
    value->span = codec_span(codec, value->span);
    return value;
}

static void code_fields(Codec *codec, FieldDeclarationVec *fields) {
    CODEC_EACH (field, codec, fields) {
        field->name = codec_name(codec, field->name);
        CODEC_FLAGS(codec, &field->is_mutable);
        field->type = code_type(codec, field->type);
        field->span = codec_span(codec, field->span);
    }
}

static void code_constructor(Codec *codec, ConstructorDeclaration *constructor) {
    constructor->name = codec_name(codec, constructor->name);
    code_types(codec, &constructor->arguments);
    code_fields(codec, &constructor->fields);
    constructor->result = code_optional_type(codec, constructor->result);
    constructor->span = codec_span(codec, constructor->span);
}

static Variance *code_parameters(Codec *codec, TypeVec *params, Variance *variance) {
    code_types(codec, params);
    variance = codec_object(codec, variance, params->count * sizeof *variance);
    for (uint32_t i = 0; i < params->count; i++)
        CODEC_CHOICE(codec, variance[i], VARIANCE_FULL);
    return variance;
}

static const TypeDeclaration *code_declaration(Codec *codec, const TypeDeclaration *object) {
    TypeDeclaration *type = CODEC_OBJECT(codec, TypeDeclaration, object);
    CODEC_CHOICE(codec, type->kind, DECL_OPEN);
    type->variance = code_parameters(codec, &type->params, type->variance);
    if (codec_has(codec, type->needs)) {
        type->needs = codec_object(codec, type->needs, type->params.count * sizeof *type->needs);
        for (uint32_t i = 0; i < type->params.count; i++)
            CODEC_CHOICE(codec, type->needs[i], NEEDS_DEEPLY_SEPARABLE);
    }
    type->manifest = code_optional_type(codec, type->manifest);
    code_fields(codec, &type->fields);
    CODEC_CHOICE(codec, type->record.kind, RECORD_UNBOXED); // an inline record is no item
    CODEC_EACH (constructor, codec, &type->constructors)
        code_constructor(codec, constructor);
    CODEC_FLAGS(codec, &type->is_private, &type->is_unboxed);
    CODEC_CHOICE(codec, type->immediacy, IMMEDIATE_ALWAYS);
    type->span = codec_span(codec, type->span);
    return type;
}

static const ExtensionDeclaration *code_extension(Codec *codec,
                                                  const ExtensionDeclaration *object) {
    ExtensionDeclaration *extension = CODEC_OBJECT(codec, ExtensionDeclaration, object);
    extension->type_path = code_path(codec, extension->type_path);
    code_types(codec, &extension->type_params);
    code_constructor(codec, &extension->constructor);
    CODEC_FLAGS(codec, &extension->is_private);
    return extension;
}

static void code_members(Codec *codec, ClassMemberVec *members) {
    CODEC_EACH (member, codec, members) {
        member->name = codec_name(codec, member->name);
        member->type = code_type(codec, member->type);
        CODEC_FLAGS(codec, &member->is_mutable, &member->is_private, &member->is_virtual);
    }
}

static const ClassDeclaration *code_class(Codec *codec, const ClassDeclaration *object) {
    ClassDeclaration *class = CODEC_OBJECT(codec, ClassDeclaration, object);
    class->variance = code_parameters(codec, &class->params, class->variance);
    CODEC_EACH (parameter, codec, &class->type.parameters) {
        code_label(codec, &parameter->label);
        parameter->type = code_type(codec, parameter->type);
    }
    class->type.self = code_type(codec, class->type.self);
    code_members(codec, &class->type.variables);
    code_members(codec, &class->type.methods);
    class->object_path = code_path(codec, class->object_path);
    class->constructor = code_optional_type(codec, class->constructor);
    CODEC_FLAGS(codec, &class->is_virtual);
    class->span = codec_span(codec, class->span);
    return class;
}

// Modules

static void *code_signature(Codec *codec, void *object);

static const ModuleType *code_module_type(Codec *codec, const ModuleType *object) {
    ModuleType *type = CODEC_OBJECT(codec, ModuleType, object);
    CODEC_CHOICE(codec, type->kind, MODULE_TYPE_ALIAS);
    if (type->kind == MODULE_TYPE_SIGNATURE) {
        type->signature = codec_shared(codec, code_signature, type->signature);
        codec_require(codec, type->signature);
    } else if (type->kind == MODULE_TYPE_FUNCTOR) {
        type->parameter = codec_shared(codec, code_ident, type->parameter);
        if (codec_has(codec, type->parameter_type))
            type->parameter_type = code_module_type(codec, type->parameter_type);
        type->result = code_module_type(codec, type->result);
    } else {
        type->path = code_path(codec, type->path);
    }
    return type;
}

static void code_item(Codec *codec, SignatureItem *item) {
    numbering_restart(&state_of(codec)->types);
    numbering_restart(&state_of(codec)->tag_links);
    CODEC_CHOICE(codec, item->place, GROUP_NEXT);
    CODEC_FLAGS(codec, &item->is_absent);
    item->ident = codec_shared(codec, code_ident, item->ident);
    codec_require(codec, item->ident);
    item->span = codec_span(codec, item->span);
    switch (CODEC_CHOICE(codec, item->kind, ITEM_CLASS_TYPE)) {
    case ITEM_VALUE:
        item->value = code_value(codec, item->value);
        return;
    case ITEM_TYPE:
        item->type = code_declaration(codec, item->type);
        return;
    case ITEM_EXTENSION:
        item->extension = code_extension(codec, item->extension);
        return;
    case ITEM_MODULE:
        item->module = code_module_type(codec, item->module);
        return;
    case ITEM_MODULE_TYPE:
        if (codec_has(codec, item->module_type))
            item->module_type = code_module_type(codec, item->module_type);
        return;
    case ITEM_CLASS:
    case ITEM_CLASS_TYPE:
        item->class = code_class(codec, item->class);
        return;
    }
    UNREACHABLE();
}

static void *code_items(Codec *codec, void *object) {
    Signature *signature = object;
    if (!codec->is_reading)
        signature_items(state_of(codec)->typer, signature);
    CODEC_EACH (item, codec, &signature->items)
        code_item(codec, item);
    return signature;
}

typedef struct {
    Signature signature;
    Codec *codec;
    uint32_t items;
} UnreadSignature;

static void read_items(Signature *signature) {
    const UnreadSignature *unread = (UnreadSignature *)signature;
    codec_read_later(unread->codec, unread->items, code_items, signature);
}

static void *code_signature(Codec *codec, void *object) {
    uint32_t items = codec_deferred(codec, code_items, object);
    if (object)
        return object;
    UnreadSignature unread = {{.read_items = read_items}, codec, items};
    return arena_copy(codec->results, &unread, sizeof unread);
}

// Interfaces

static void *code_interface(Codec *codec, void *object) {
    Interface *interface = object;
    codec_unit_name(codec, &interface->unit);
    CODEC_NUMBER(codec, interface->digest);
    CODEC_FLAGS(codec, &interface->has_recursive_types);
    codec_imports(codec, &interface->imports);
    if (state_of(codec)->typer)
        interface->signature = code_signature(codec, interface->signature);
    return interface;
}

static void write_part(UnitStore *store, Typer *typer, const Interface *interface, bool omits_spans,
                       Buffer *out) {
    Arena scratch = {0};
    SignatureCodec state = {codec_writer(store, &scratch), typer, .own_name = interface->unit.name};
    state.base.omits_spans = omits_spans;
    codec_write_part(&state.base, PART_INTERFACE, code_interface, interface, out);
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
    SignatureCodec *state = ARENA_NEW(typer->arena, SignatureCodec);
    *state = (SignatureCodec){codec_reader(store, typer->arena, typer->arena), typer, resolver};
    Interface interface = {0};
    codec_read_part(&state->base, part, PART_INTERFACE, code_interface, &interface);
    return interface;
}

Interface interface_read_summary(UnitStore *store, Part part) {
    SignatureCodec state = {codec_reader(store, store->arena, store->arena)};
    Interface interface = {0};
    codec_read_part(&state.base, part, PART_INTERFACE, code_interface, &interface);
    return interface;
}
