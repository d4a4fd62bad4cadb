// Types, and the declarations of types and exceptions.
#include "compiler/ppx/codec.h"

static const Constructor type_constructors[] = {
    [AST_TYPE_ANY] = CONSTANT(0),        [AST_TYPE_VAR] = BLOCK(0, 1),
    [AST_TYPE_ARROW] = BLOCK(1, 3),      [AST_TYPE_TUPLE] = BLOCK(2, 1),
    [AST_TYPE_CONSTR] = BLOCK(3, 2),     [AST_TYPE_OBJECT] = BLOCK(4, 2),
    [AST_TYPE_CLASS] = BLOCK(5, 2),      [AST_TYPE_ALIAS] = BLOCK(6, 2),
    [AST_TYPE_VARIANT] = BLOCK(7, 3),    [AST_TYPE_POLY] = BLOCK(8, 2),
    [AST_TYPE_PACKAGE] = BLOCK(9, 1),    [AST_TYPE_OPEN] = BLOCK(10, 2),
    [AST_TYPE_EXTENSION] = BLOCK(11, 1),
};

static void map_object_field(Codec *codec, Datum *datum, AstObjectField *field) {
    static const Constructor constructors[] = {[false] = BLOCK(0, 2), [true] = BLOCK(1, 1)};
    Datum *record = codec_record(codec, datum, 3);
    bool inherits = !field->label.name;
    Datum *fields = CODEC_CASE(codec, &record[0], inherits, constructors);
    if (!inherits)
        codec_name(codec, fields++, &field->label);
    codec_type(codec, fields, &field->type);
    codec_span(codec, &record[1], &field->span);
    codec_attributes(codec, &record[2], &field->attributes);
}

static void map_row_field(Codec *codec, Datum *datum, AstRowField *field) {
    static const Constructor constructors[] = {[false] = BLOCK(0, 3), [true] = BLOCK(1, 1)};
    Datum *record = codec_record(codec, datum, 3);
    bool inherits = field->inherited != NULL;
    Datum *fields = CODEC_CASE(codec, &record[0], inherits, constructors);
    if (inherits) {
        codec_type(codec, &fields[0], &field->inherited);
    } else {
        codec_name(codec, &fields[0], &field->tag);
        codec_flag(codec, &fields[1], &field->is_constant);
        codec_types(codec, &fields[2], &field->arguments);
        field->is_constant |= field->arguments.count == 0;
    }
    codec_span(codec, &record[1], &field->span);
    codec_attributes(codec, &record[2], &field->attributes);
}

static void map_present_tag(Codec *codec, Datum *datum, AstName *tag) {
    codec_text(codec, datum, &tag->name);
    if (codec->reads)
        tag->span = codec->enclosing;
}

static void map_variant_type(Codec *codec, Datum *fields, AstType *type) {
    CODEC_LIST(codec, &fields[0], &type->variant.fields, map_row_field);
    codec_flag(codec, &fields[1], &type->variant.is_open);
    Datum *present = codec_option(codec, &fields[2], type->variant.is_upper_bound);
    type->variant.is_upper_bound = present != NULL;
    if (present)
        CODEC_LIST(codec, present, &type->variant.present, map_present_tag);
}

static void map_package_constraint(Codec *codec, Datum *datum, AstPackageConstraint *constraint) {
    Datum *pair = codec_record(codec, datum, 2);
    codec_simple_path(codec, &pair[0], &constraint->path);
    codec_type(codec, &pair[1], &constraint->type);
}

static void map_package(Codec *codec, Datum *datum, AstPackage *package) {
    Datum *pair = codec_record(codec, datum, 2);
    codec_path(codec, &pair[0], &package->path);
    CODEC_LIST(codec, &pair[1], &package->constraints, map_package_constraint);
}

static void map_type_parts(Codec *codec, Datum *fields, AstType *type) {
    switch (type->kind) {
    case AST_TYPE_ANY:
        break;
    case AST_TYPE_VAR:
        codec_text(codec, &fields[0], &type->var);
        break;
    case AST_TYPE_ARROW:
        codec_label(codec, &fields[0], &type->arrow.label);
        codec_type(codec, &fields[1], &type->arrow.domain);
        codec_type(codec, &fields[2], &type->arrow.range);
        break;
    case AST_TYPE_TUPLE:
        codec_types(codec, &fields[0], &type->tuple);
        codec_require(codec, type->tuple.count >= 2, "a tuple needs two parts");
        break;
    case AST_TYPE_CONSTR:
    case AST_TYPE_CLASS:
        codec_path(codec, &fields[0], &type->constr.path);
        codec_require(codec, type->constr.path.ident->name != NULL, "a type needs a name");
        codec_types(codec, &fields[1], &type->constr.arguments);
        break;
    case AST_TYPE_OBJECT:
        CODEC_LIST(codec, &fields[0], &type->object.fields, map_object_field);
        codec_flag(codec, &fields[1], &type->object.is_open);
        break;
    case AST_TYPE_ALIAS:
        codec_type(codec, &fields[0], &type->alias.type);
        codec_name(codec, &fields[1], &type->alias.name);
        break;
    case AST_TYPE_VARIANT:
        map_variant_type(codec, fields, type);
        break;
    case AST_TYPE_POLY:
        codec_names(codec, &fields[0], &type->poly.vars);
        codec_type(codec, &fields[1], &type->poly.body);
        break;
    case AST_TYPE_PACKAGE:
        map_package(codec, &fields[0], &type->package);
        break;
    case AST_TYPE_OPEN:
        codec_path(codec, &fields[0], &type->open.path);
        codec_type(codec, &fields[1], &type->open.body);
        break;
    case AST_TYPE_EXTENSION:
        codec_extension(codec, &fields[0], &type->extension);
        break;
    }
}

void codec_type(Codec *codec, Datum *datum, AstType **slot) {
    AstType *type = CODEC_NODE(codec, slot);
    Datum *record = codec_record(codec, datum, 4);
    Span outer = codec_enter(codec, &record[1], &type->span);
    map_type_parts(codec, CODEC_CASE(codec, &record[0], type->kind, type_constructors), type);
    codec_attributes(codec, &record[3], &type->attributes);
    codec_leave(codec, outer);
    if (type->kind == AST_TYPE_POLY && type->poly.vars.count == 0)
        *slot = type->poly.body;
}

void codec_optional_type(Codec *codec, Datum *datum, AstType **slot) {
    Datum *some = codec_option(codec, datum, *slot != NULL);
    if (some)
        codec_type(codec, some, slot);
}

void codec_types(Codec *codec, Datum *datum, AstTypes *types) {
    CODEC_LIST(codec, datum, types, codec_type);
}

// Declarations

static void map_type_param(Codec *codec, Datum *datum, AstTypeParam *param) {
    enum { COVARIANT, CONTRAVARIANT, INVARIANT, VARIANCE_COUNT };
    Datum *pair = codec_record(codec, datum, 2), *marks = codec_record(codec, &pair[1], 2);
    codec_type(codec, &pair[0], &param->type);
    codec_require(codec, param->type->kind == AST_TYPE_VAR || param->type->kind == AST_TYPE_ANY,
                  "a type's parameter must be a variable");
    unsigned variance = param->is_covariant       ? COVARIANT
                        : param->is_contravariant ? CONTRAVARIANT
                                                  : INVARIANT;
    variance = codec_number(codec, &marks[0], variance, VARIANCE_COUNT);
    param->is_covariant = variance == COVARIANT;
    param->is_contravariant = variance == CONTRAVARIANT;
    codec_inverse_flag(codec, &marks[1], &param->is_injective);
}

void codec_type_params(Codec *codec, Datum *datum, AstTypeParams *params) {
    CODEC_LIST(codec, datum, params, map_type_param);
}

static void map_label_decl(Codec *codec, Datum *datum, AstLabelDecl *label) {
    Datum *fields = codec_record(codec, datum, 5);
    codec_name(codec, &fields[0], &label->name);
    codec_flag(codec, &fields[1], &label->is_mutable);
    codec_type(codec, &fields[2], &label->type);
    codec_span(codec, &fields[3], &label->span);
    codec_documented(codec, &fields[4], &label->attributes, label->span, COMMENT_AFTER);
}

static void map_label_decls(Codec *codec, Datum *datum, AstLabelDecls *labels) {
    CODEC_LIST(codec, datum, labels, map_label_decl);
    codec_require(codec, labels->count > 0, "a record needs a field");
}

// Three fields: the variables, the arguments and the result.
static void map_constructor_type(Codec *codec, Datum *fields, AstConstructorDecl *constructor) {
    static const Constructor constructors[] = {[false] = BLOCK(0, 1), [true] = BLOCK(1, 1)};
    codec_names(codec, &fields[0], &constructor->vars);
    bool is_record = constructor->record.count > 0;
    Datum *arguments = CODEC_CASE(codec, &fields[1], is_record, constructors);
    if (is_record)
        map_label_decls(codec, arguments, &constructor->record);
    else
        codec_types(codec, arguments, &constructor->arguments);
    codec_optional_type(codec, &fields[2], &constructor->result);
}

static void map_constructor(Codec *codec, Datum *datum, AstConstructorDecl *constructor) {
    Datum *fields = codec_record(codec, datum, 6);
    codec_name(codec, &fields[0], &constructor->name);
    map_constructor_type(codec, &fields[1], constructor);
    codec_span(codec, &fields[4], &constructor->span);
    codec_documented(codec, &fields[5], &constructor->attributes, constructor->span, COMMENT_AFTER);
}

static void map_type_constraint(Codec *codec, Datum *datum, AstTypeConstraint *constraint) {
    Datum *fields = codec_record(codec, datum, 3);
    codec_type(codec, &fields[0], &constraint->left);
    codec_type(codec, &fields[1], &constraint->right);
    codec_span(codec, &fields[2], &constraint->span);
}

void codec_type_decl(Codec *codec, Datum *datum, AstTypeDecl **slot) {
    static const Constructor constructors[] = {[AST_DECL_ABSTRACT] = CONSTANT(0),
                                               [AST_DECL_VARIANT] = BLOCK(0, 1),
                                               [AST_DECL_RECORD] = BLOCK(1, 1),
                                               [AST_DECL_OPEN] = CONSTANT(1)};
    AstTypeDecl *decl = CODEC_NODE(codec, slot);
    Datum *fields = codec_record(codec, datum, 8);
    Span outer = codec_enter(codec, &fields[7], &decl->span);
    codec_name(codec, &fields[0], &decl->name);
    codec_type_params(codec, &fields[1], &decl->params);
    CODEC_LIST(codec, &fields[2], &decl->constraints, map_type_constraint);
    Datum *members = CODEC_CASE(codec, &fields[3], decl->kind, constructors);
    if (decl->kind == AST_DECL_VARIANT)
        CODEC_LIST(codec, members, &decl->constructors, map_constructor);
    else if (decl->kind == AST_DECL_RECORD)
        map_label_decls(codec, members, &decl->labels);
    codec_inverse_flag(codec, &fields[4], &decl->is_private);
    codec_optional_type(codec, &fields[5], &decl->manifest);
    codec_documented(codec, &fields[6], &decl->attributes, decl->span, COMMENT_AROUND);
    codec_leave(codec, outer);
}

void codec_extension_constructor(Codec *codec, Datum *datum, AstConstructorDecl *constructor) {
    static const Constructor constructors[] = {[false] = BLOCK(0, 3), [true] = BLOCK(1, 1)};
    Datum *record = codec_record(codec, datum, 4);
    codec_name(codec, &record[0], &constructor->name);
    bool rebinds = constructor->rebind.ident != NULL;
    Datum *fields = CODEC_CASE(codec, &record[1], rebinds, constructors);
    if (rebinds)
        codec_simple_path(codec, &fields[0], &constructor->rebind);
    else
        map_constructor_type(codec, fields, constructor);
    codec_span(codec, &record[2], &constructor->span);
    codec_documented(codec, &record[3], &constructor->attributes, constructor->span, COMMENT_AFTER);
}

void codec_type_extension(Codec *codec, Datum *datum, AstTypeExtension **slot) {
    AstTypeExtension *extension = CODEC_NODE(codec, slot);
    Datum *fields = codec_record(codec, datum, 6);
    codec_path(codec, &fields[0], &extension->path);
    codec_require(codec, extension->path.ident->name != NULL, "a type needs a name");
    codec_type_params(codec, &fields[1], &extension->params);
    CODEC_LIST(codec, &fields[2], &extension->constructors, codec_extension_constructor);
    codec_inverse_flag(codec, &fields[3], &extension->is_private);
    codec_span(codec, &fields[4], &extension->span);
    codec_attributes(codec, &fields[5], &extension->attributes);
}

// Parsetree keeps an exception's [@@attributes] apart from its constructor's [@attributes].
void codec_exception(Codec *codec, Datum *datum, AstConstructorDecl **slot) {
    AstConstructorDecl *exception = CODEC_NODE(codec, slot), constructor = *exception;
    AstAttributes of_item = {0};
    constructor.attributes = (AstAttributes){0};
    VEC_EACH (attribute, &exception->attributes) {
        bool is_of_item = strncmp(codec_source_at(codec, attribute->span), "[@@", 3) == 0;
        AstAttributes *owner = is_of_item ? &of_item : &constructor.attributes;
        VEC_PUSH(&codec->scratch, owner, *attribute);
    }
    Datum *fields = codec_record(codec, datum, 3);
    codec_extension_constructor(codec, &fields[0], &constructor);
    codec_span(codec, &fields[1], &exception->span);
    codec_attributes(codec, &fields[2], &of_item);
    if (!codec->reads)
        return;
    *exception = constructor;
    VEC_EACH (attribute, &of_item)
        VEC_PUSH(codec->arena, &exception->attributes, *attribute);
}
