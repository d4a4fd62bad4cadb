// Classes and class types.
#include "compiler/ppx/codec.h"

static void map_class_type(Codec *codec, Datum *datum, AstClassType **slot);
static void map_class(Codec *codec, Datum *datum, AstClassExpr **slot);

// Fields

static void map_member_name(Codec *codec, Datum *fields, AstClassField *field) {
    codec_name(codec, &fields[0], &field->name);
    if (field->kind == AST_FIELD_VAL)
        codec_flag(codec, &fields[1], &field->is_mutable);
    else
        codec_inverse_flag(codec, &fields[1], &field->is_private);
}

static void map_member_type(Codec *codec, Datum *datum, AstClassField *field) {
    Datum *fields = codec_record(codec, datum, 4);
    map_member_name(codec, fields, field);
    codec_inverse_flag(codec, &fields[2], &field->is_virtual);
    codec_type(codec, &fields[3], &field->type);
}

static void map_method_body(Codec *codec, Datum *datum, AstExpr **slot) {
    codec_method_body(codec, datum, slot);
    if ((*slot)->kind == AST_EXPR_POLY)
        return;
    AstExpr body = {AST_EXPR_POLY, (*slot)->span, .constraint.expr = *slot};
    *slot = arena_copy(codec->arena, &body, sizeof body);
}

static void map_member(Codec *codec, Datum *datum, AstClassField *field) {
    static const Constructor kinds[] = {[true] = BLOCK(0, 1), [false] = BLOCK(1, 2)};
    Datum *triple = codec_record(codec, datum, 3);
    map_member_name(codec, triple, field);
    Datum *fields = CODEC_CASE(codec, &triple[2], field->is_virtual, kinds);
    if (field->is_virtual) {
        codec_type(codec, &fields[0], &field->type);
        return;
    }
    codec_inverse_flag(codec, &fields[0], &field->is_override);
    if (field->kind == AST_FIELD_METHOD)
        map_method_body(codec, &fields[1], &field->expr);
    else
        codec_expr(codec, &fields[1], &field->expr);
}

static void map_inherit(Codec *codec, Datum *fields, AstClassField *field) {
    codec_inverse_flag(codec, &fields[0], &field->is_override);
    map_class(codec, &fields[1], &field->parent);
    Datum *name = codec_option(codec, &fields[2], field->name.name != NULL);
    if (name)
        codec_name(codec, name, &field->name);
}

static void map_constraint(Codec *codec, Datum *datum, AstClassField *field) {
    Datum *pair = codec_record(codec, datum, 2);
    codec_type(codec, &pair[0], &field->constraint.left);
    codec_type(codec, &pair[1], &field->constraint.right);
    field->constraint.span = field->span;
}

static void map_any_field(Codec *codec, Datum *datum, AstClassField *field, bool in_type) {
    static const Constructor in_classes[] = {
        [AST_FIELD_INHERIT] = BLOCK(0, 3),     [AST_FIELD_VAL] = BLOCK(1, 1),
        [AST_FIELD_METHOD] = BLOCK(2, 1),      [AST_FIELD_CONSTRAINT] = BLOCK(3, 1),
        [AST_FIELD_INITIALIZER] = BLOCK(4, 1), [AST_FIELD_ATTRIBUTE] = BLOCK(5, 1),
        [AST_FIELD_EXTENSION] = BLOCK(6, 1)};
    static const Constructor in_types[] = {
        [AST_FIELD_INHERIT] = BLOCK(0, 1),   [AST_FIELD_VAL] = BLOCK(1, 1),
        [AST_FIELD_METHOD] = BLOCK(2, 1),    [AST_FIELD_CONSTRAINT] = BLOCK(3, 1),
        [AST_FIELD_ATTRIBUTE] = BLOCK(4, 1), [AST_FIELD_EXTENSION] = BLOCK(5, 1)};
    Datum *record = codec_record(codec, datum, 3);
    Span outer = codec_enter(codec, &record[1], &field->span);
    Datum *fields = in_type ? CODEC_CASE(codec, &record[0], field->kind, in_types)
                            : CODEC_CASE(codec, &record[0], field->kind, in_classes);
    switch (field->kind) {
    case AST_FIELD_INHERIT:
        if (in_type)
            map_class_type(codec, &fields[0], &field->parent_type);
        else
            map_inherit(codec, fields, field);
        break;
    case AST_FIELD_VAL:
    case AST_FIELD_METHOD:
        (in_type ? map_member_type : map_member)(codec, &fields[0], field);
        break;
    case AST_FIELD_CONSTRAINT:
        map_constraint(codec, &fields[0], field);
        break;
    case AST_FIELD_INITIALIZER:
        codec_expr(codec, &fields[0], &field->expr);
        break;
    case AST_FIELD_ATTRIBUTE:
        codec_attribute(codec, &fields[0], &field->attribute);
        break;
    case AST_FIELD_EXTENSION:
        codec_extension(codec, &fields[0], &field->extension);
        break;
    }
    codec_documented(codec, &record[2], &field->attributes, field->span, COMMENT_AROUND);
    codec_leave(codec, outer);
}

static void map_field(Codec *codec, Datum *datum, AstClassField *field) {
    map_any_field(codec, datum, field, false);
}

static void map_type_field(Codec *codec, Datum *datum, AstClassField *field) {
    map_any_field(codec, datum, field, true);
}

void codec_class_structure(Codec *codec, Datum *datum, AstClassStructure **slot) {
    AstClassStructure *structure = CODEC_NODE(codec, slot);
    Datum *fields = codec_record(codec, datum, 2);
    codec_pattern(codec, &fields[0], &structure->self);
    CODEC_LIST(codec, &fields[1], &structure->fields, map_field);
}

// Class types and classes

static void map_class_type(Codec *codec, Datum *datum, AstClassType **slot) {
    static const Constructor constructors[] = {[AST_CLASS_TYPE_CONSTR] = BLOCK(0, 2),
                                               [AST_CLASS_TYPE_SIGNATURE] = BLOCK(1, 1),
                                               [AST_CLASS_TYPE_ARROW] = BLOCK(2, 3),
                                               [AST_CLASS_TYPE_EXTENSION] = BLOCK(3, 1),
                                               [AST_CLASS_TYPE_OPEN] = BLOCK(4, 2)};
    AstClassType *type = CODEC_NODE(codec, slot);
    Datum *record = codec_record(codec, datum, 3);
    Span outer = codec_enter_module(codec, &record[1], &type->span);
    Datum *fields = CODEC_CASE(codec, &record[0], type->kind, constructors);
    switch (type->kind) {
    case AST_CLASS_TYPE_CONSTR:
        codec_path(codec, &fields[0], &type->constr.path);
        codec_require(codec, type->constr.path.ident->name != NULL, "a class type needs a name");
        codec_types(codec, &fields[1], &type->constr.arguments);
        break;
    case AST_CLASS_TYPE_SIGNATURE:
        fields = codec_record(codec, &fields[0], 2);
        codec_type(codec, &fields[0], &type->signature.self);
        CODEC_LIST(codec, &fields[1], &type->signature.fields, map_type_field);
        break;
    case AST_CLASS_TYPE_ARROW:
        codec_label(codec, &fields[0], &type->arrow.label);
        codec_type(codec, &fields[1], &type->arrow.domain);
        map_class_type(codec, &fields[2], &type->arrow.range);
        break;
    case AST_CLASS_TYPE_OPEN:
        codec_open_path(codec, &fields[0], &type->open.open);
        map_class_type(codec, &fields[1], &type->open.body);
        break;
    case AST_CLASS_TYPE_EXTENSION:
        codec_extension(codec, &fields[0], &type->extension);
        break;
    }
    codec_attributes(codec, &record[2], &type->attributes);
    codec_leave_module(codec, outer);
}

static void map_class_function(Codec *codec, Datum *fields, AstClassExpr *expr) {
    AstParam *param = &expr->fun.param;
    codec_label(codec, &fields[0], &param->label);
    codec_optional_expr(codec, &fields[1], &param->default_value);
    codec_pattern(codec, &fields[2], &param->pattern);
    codec_require(codec, !param->default_value || param->label.kind == LABEL_OPTIONAL,
                  "only an optional parameter has a default");
    if (codec->reads)
        param->span = param->pattern->span;
    map_class(codec, &fields[3], &expr->fun.body);
}

static void map_class_parts(Codec *codec, Datum *fields, AstClassExpr *expr) {
    switch (expr->kind) {
    case AST_CLASS_CONSTR:
        codec_simple_path(codec, &fields[0], &expr->constr.path);
        codec_types(codec, &fields[1], &expr->constr.arguments);
        break;
    case AST_CLASS_STRUCTURE:
        codec_class_structure(codec, &fields[0], &expr->structure);
        break;
    case AST_CLASS_FUN:
        map_class_function(codec, fields, expr);
        break;
    case AST_CLASS_APPLY:
        map_class(codec, &fields[0], &expr->apply.function);
        codec_arguments(codec, &fields[1], &expr->apply.arguments);
        break;
    case AST_CLASS_LET:
        codec_flag(codec, &fields[0], &expr->let.is_recursive);
        codec_bindings(codec, &fields[1], &expr->let.bindings);
        map_class(codec, &fields[2], &expr->let.body);
        break;
    case AST_CLASS_CONSTRAINT:
        map_class(codec, &fields[0], &expr->constraint.expr);
        map_class_type(codec, &fields[1], &expr->constraint.type);
        break;
    case AST_CLASS_OPEN:
        codec_open_path(codec, &fields[0], &expr->open.open);
        map_class(codec, &fields[1], &expr->open.body);
        break;
    case AST_CLASS_EXTENSION:
        codec_extension(codec, &fields[0], &expr->extension);
        break;
    }
}

static void map_class(Codec *codec, Datum *datum, AstClassExpr **slot) {
    static const Constructor constructors[] = {
        [AST_CLASS_CONSTR] = BLOCK(0, 2),    [AST_CLASS_STRUCTURE] = BLOCK(1, 1),
        [AST_CLASS_FUN] = BLOCK(2, 4),       [AST_CLASS_APPLY] = BLOCK(3, 2),
        [AST_CLASS_LET] = BLOCK(4, 3),       [AST_CLASS_CONSTRAINT] = BLOCK(5, 2),
        [AST_CLASS_EXTENSION] = BLOCK(6, 1), [AST_CLASS_OPEN] = BLOCK(7, 2)};
    AstClassExpr *expr = CODEC_NODE(codec, slot);
    Datum *record = codec_record(codec, datum, 3);
    Span outer = codec_enter_module(codec, &record[1], &expr->span);
    map_class_parts(codec, CODEC_CASE(codec, &record[0], expr->kind, constructors), expr);
    codec_attributes(codec, &record[2], &expr->attributes);
    codec_leave_module(codec, outer);
}

// Declarations

// Maps all but the class or its type, which it gives.
static Datum *map_heading(Codec *codec, Datum *datum, AstClassDecl *decl) {
    Datum *fields = codec_record(codec, datum, 6);
    codec_inverse_flag(codec, &fields[0], &decl->is_virtual);
    codec_type_params(codec, &fields[1], &decl->params);
    codec_name(codec, &fields[2], &decl->name);
    codec_span(codec, &fields[4], &decl->span);
    codec_documented(codec, &fields[5], &decl->attributes, decl->span, COMMENT_AROUND);
    return &fields[3];
}

static void map_class_decl(Codec *codec, Datum *datum, AstClassDecl *decl) {
    map_class(codec, map_heading(codec, datum, decl), &decl->expr);
}

static void map_class_type_decl(Codec *codec, Datum *datum, AstClassDecl *decl) {
    map_class_type(codec, map_heading(codec, datum, decl), &decl->type);
}

void codec_classes(Codec *codec, Datum *datum, AstClassDecls *decls) {
    CODEC_LIST(codec, datum, decls, map_class_decl);
}

void codec_class_types(Codec *codec, Datum *datum, AstClassDecls *decls) {
    CODEC_LIST(codec, datum, decls, map_class_type_decl);
}
