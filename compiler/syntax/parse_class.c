// Classes, class types and the insides of objects.
#include "compiler/syntax/parser.h"

static AstClassExpr *parse_class_expr(Parser *parser);
static AstClassType *parse_class_signature(Parser *parser);

// [t1, t2], or nothing.
static AstTypes parse_class_arguments(Parser *parser) {
    AstTypes arguments = {0};
    const Token *start = parser->token;
    if (!accept(parser, TOKEN_OPEN_BRACKET))
        return arguments;
    do
        VEC_PUSH(parser->arena, &arguments, parse_type(parser));
    while (accept(parser, TOKEN_COMMA));
    expect_closing(parser, TOKEN_CLOSE_BRACKET, start);
    return arguments;
}

// let open M in
static AstOpen *parse_class_open(Parser *parser, AstAttributes *attributes) {
    advance(parser);
    const Token *start = expect(parser, TOKEN_OPEN);
    bool is_override = accept(parser, TOKEN_BANG);
    parse_attributes(parser, attributes);
    AstModuleExpr *module = new_module_ident(parser, parse_module_path(parser));
    AstOpen *open = new_open(parser, module, is_override, span_from(parser, start));
    expect(parser, TOKEN_IN);
    return open;
}

// Fields

// `virtual`, and `mutable` or `private`, in either order; then the name.
static void parse_member_name(Parser *parser, AstClassField *field) {
    bool is_method = field->kind == AST_FIELD_METHOD;
    field->is_virtual = !field->is_override && accept(parser, TOKEN_VIRTUAL);
    field->is_private = is_method && accept(parser, TOKEN_PRIVATE);
    field->is_mutable = !is_method && accept(parser, TOKEN_MUTABLE);
    field->is_virtual = field->is_virtual || (!field->is_override && accept(parser, TOKEN_VIRTUAL));
    field->name = parse_lowercase(parser);
}

static void parse_member_type(Parser *parser, AstClassField *field) {
    expect(parser, TOKEN_COLON);
    field->type =
        field->kind == AST_FIELD_METHOD ? parse_poly_type(parser, parse_type) : parse_type(parser);
}

// `method m : type a. t = e` means `method m : 'a. t' = fun (type a) -> (e : t)`, where t' is t
// with 'a for a. So the type is read twice. This starts after `type`, and fills in `method`.
static void parse_method_annotation(Parser *parser, AstExpr *method, const Token *start) {
    AstNames names = parse_lowercase_list(parser);
    expect(parser, TOKEN_DOT);
    const Token *type_start = parser->token;
    AstAnnotation annotation = {.type = parse_type(parser)};
    if (parser->variables.count > 0)
        parser_fail(parser, start->span, "This method cannot stand inside the type of another");
    parser->token = type_start;
    parser->variables = names;
    AstType *general = parse_type(parser);
    parser->variables = (AstNames){0};
    expect(parser, TOKEN_EQUAL);
    AstExpr *body = parse_sequence(parser);
    Span span = span_from(parser, start);
    body = annotate_expr(parser, body, annotation, span);
    method->constraint.expr = new_abstract_types(parser, names, body, span);
    method->constraint.type = new_type(parser, AST_TYPE_POLY, span);
    method->constraint.type->poly.vars = names;
    method->constraint.type->poly.body = general;
}

static AstExpr *parse_method_body(Parser *parser, const Token *start) {
    AstExpr *method = new_expr(parser, AST_EXPR_POLY, SPAN_NONE);
    if (!accept(parser, TOKEN_COLON)) {
        method->constraint.expr = parse_definition(parser);
        method->span = method->constraint.expr->span;
        return method;
    }
    bool has_abstract_types = accept(parser, TOKEN_TYPE);
    const Token *first = parser->token;
    if (has_abstract_types) {
        parse_method_annotation(parser, method, start);
    } else {
        method->constraint.type = parse_poly_type(parser, parse_type);
        expect(parser, TOKEN_EQUAL);
        method->constraint.expr = parse_sequence(parser);
    }
    method->span = span_from(parser, first);
    return method;
}

static void parse_member(Parser *parser, AstClassField *field, const Token *start, bool in_type) {
    parse_member_name(parser, field);
    if (in_type || field->is_virtual) {
        parse_member_type(parser, field);
    } else if (field->kind == AST_FIELD_METHOD) {
        field->expr = parse_method_body(parser, start);
    } else {
        AstAnnotation annotation = parse_annotation(parser);
        expect(parser, TOKEN_EQUAL);
        AstExpr *value = parse_sequence(parser);
        field->expr = annotate_expr(parser, value, annotation, span_from(parser, start));
    }
}

static void parse_inherit(Parser *parser, AstClassField *field, bool in_type) {
    if (in_type) {
        field->parent_type = parse_class_signature(parser);
        return;
    }
    field->parent = parse_class_expr(parser);
    if (accept(parser, TOKEN_AS))
        field->name = parse_lowercase(parser);
}

// Returns false if no field starts here.
static bool field_kind_at(const Parser *parser, bool in_type, AstClassFieldKind *kind) {
    static const struct {
        TokenKind token;
        AstClassFieldKind kind;
    } keywords[] = {
        {TOKEN_INHERIT, AST_FIELD_INHERIT},
        {TOKEN_VAL, AST_FIELD_VAL},
        {TOKEN_METHOD, AST_FIELD_METHOD},
        {TOKEN_CONSTRAINT, AST_FIELD_CONSTRAINT},
        {TOKEN_INITIALIZER, AST_FIELD_INITIALIZER},
        {TOKEN_BRACKET_AT_AT_AT, AST_FIELD_ATTRIBUTE},
        {TOKEN_BRACKET_PERCENT_PERCENT, AST_FIELD_EXTENSION},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        *kind = keywords[i].kind;
        if (at(parser, keywords[i].token))
            return !in_type || *kind != AST_FIELD_INITIALIZER;
    }
    return false;
}

static void parse_keyword_field(Parser *parser, AstClassField *field, bool in_type) {
    advance(parser);
    const Token *start = parser->token;
    bool may_override = field->kind != AST_FIELD_CONSTRAINT && field->kind != AST_FIELD_INITIALIZER;
    field->is_override = may_override && !in_type && accept(parser, TOKEN_BANG);
    parse_attributes(parser, &field->attributes);
    if (field->kind == AST_FIELD_INHERIT)
        parse_inherit(parser, field, in_type);
    else if (field->kind == AST_FIELD_CONSTRAINT)
        field->constraint = parse_type_equation(parser);
    else if (field->kind == AST_FIELD_INITIALIZER)
        field->expr = parse_sequence(parser);
    else
        parse_member(parser, field, start, in_type);
}

static AstClassFields parse_fields(Parser *parser, bool in_type) {
    AstClassFields fields = {0};
    for (AstClassFieldKind kind; field_kind_at(parser, in_type, &kind);) {
        const Token *start = parser->token;
        AstClassField field = {.kind = kind};
        if (kind == AST_FIELD_ATTRIBUTE || kind == AST_FIELD_EXTENSION)
            field.attribute = parse_bracketed(parser);
        else
            parse_keyword_field(parser, &field, in_type);
        if (kind != AST_FIELD_ATTRIBUTE)
            parse_item_attributes(parser, &field.attributes);
        field.span = span_from(parser, start);
        VEC_PUSH(parser->arena, &fields, field);
    }
    return fields;
}

AstClassStructure *parse_class_structure(Parser *parser) {
    AstClassStructure *structure = ARENA_NEW(parser->arena, AstClassStructure);
    structure->self = at(parser, TOKEN_OPEN_PAREN)
                          ? parse_simple_pattern(parser)
                          : new_pattern(parser, AST_PAT_ANY, span_here(parser));
    structure->fields = parse_fields(parser, false);
    return structure;
}

// Class types

static void parse_object_signature(Parser *parser, AstClassType *type) {
    const Token *start = advance(parser);
    parse_attributes(parser, &type->attributes);
    const Token *opening = parser->token;
    if (accept(parser, TOKEN_OPEN_PAREN)) {
        type->signature.self = parse_type(parser);
        expect_closing(parser, TOKEN_CLOSE_PAREN, opening);
    } else {
        type->signature.self = new_type(parser, AST_TYPE_ANY, span_here(parser));
    }
    type->signature.fields = parse_fields(parser, true);
    expect_closing(parser, TOKEN_END, start);
}

static AstClassType *parse_class_signature(Parser *parser) {
    uint32_t entered = nest_enter_module(parser);
    const Token *start = parser->token;
    AstClassType *type = ARENA_NEW(parser->arena, AstClassType);
    if (at(parser, TOKEN_OBJECT)) {
        type->kind = AST_CLASS_TYPE_SIGNATURE;
        parse_object_signature(parser, type);
    } else if (at(parser, TOKEN_LET)) {
        type->kind = AST_CLASS_TYPE_OPEN;
        type->open.open = parse_class_open(parser, &type->attributes);
        type->open.body = parse_class_signature(parser);
    } else if (at(parser, TOKEN_BRACKET_PERCENT)) {
        type->kind = AST_CLASS_TYPE_EXTENSION;
        type->extension = parse_bracketed(parser);
    } else {
        type->kind = AST_CLASS_TYPE_CONSTR;
        type->constr.arguments = parse_class_arguments(parser);
        type->constr.path = parse_type_path(parser);
    }
    type->span = span_from(parser, start);
    parse_attributes(parser, &type->attributes);
    nest_leave_module(parser, entered);
    return type;
}

static int bracket_change(TokenKind kind) {
    switch (kind) {
    case TOKEN_OPEN_BRACKET:
    case TOKEN_BRACKET_AT:
    case TOKEN_BRACKET_AT_AT:
    case TOKEN_BRACKET_AT_AT_AT:
    case TOKEN_BRACKET_GREATER:
    case TOKEN_BRACKET_LESS:
    case TOKEN_BRACKET_PERCENT:
    case TOKEN_BRACKET_PERCENT_PERCENT:
    case TOKEN_OPEN_PAREN:
        return 1;
    case TOKEN_CLOSE_BRACKET:
    case TOKEN_CLOSE_PAREN:
        return -1;
    default:
        return 0;
    }
}

// The type of a parameter and a class signature can start alike. It is a parameter if an arrow
// comes, outside brackets and object types, before anything that no type holds.
static bool at_class_parameter(const Parser *parser) {
    int brackets = 0, objects = 0;
    for (const Token *token = parser->token; token < parser->last; token++) {
        brackets += bracket_change(token->kind);
        if (brackets < 0)
            return false;
        if (brackets > 0)
            continue;
        objects += (token->kind == TOKEN_LESS) - (token->kind == TOKEN_GREATER);
        if (objects > 0)
            continue;
        if (token->kind == TOKEN_ARROW)
            return true;
        if (token_is_keyword(token->kind) || token->kind == TOKEN_EQUAL)
            return false;
    }
    return false;
}

static AstClassType *parse_class_type(Parser *parser) {
    if (!at_class_parameter(parser))
        return parse_class_signature(parser);
    uint32_t entered = nest_enter_module(parser);
    const Token *start = parser->token;
    AstClassType *type = ARENA_NEW(parser->arena, AstClassType);
    type->kind = AST_CLASS_TYPE_ARROW;
    type->arrow.label = parse_arrow_label(parser);
    type->arrow.domain = parse_tuple_type(parser);
    expect(parser, TOKEN_ARROW);
    type->arrow.range = parse_class_type(parser);
    type->span = span_from(parser, start);
    nest_leave_module(parser, entered);
    return type;
}

// Class expressions

static AstClassExpr *new_class_expr(Parser *parser, AstClassExprKind kind) {
    AstClassExpr *expr = ARENA_NEW(parser->arena, AstClassExpr);
    expr->kind = kind;
    return expr;
}

static AstClassExpr *constrain_class(Parser *parser, AstClassExpr *inner, AstClassType *type,
                                     const Token *start) {
    AstClassExpr *expr = new_class_expr(parser, AST_CLASS_CONSTRAINT);
    expr->constraint.expr = inner;
    expr->constraint.type = type;
    expr->span = span_from(parser, start);
    return expr;
}

// `params -> body` if `separator` is the arrow, or `params : type = body`.
static AstClassExpr *parse_class_function(Parser *parser, TokenKind separator) {
    const Token *start = parser->token;
    if (!at_param(parser)) {
        bool has_type = separator == TOKEN_EQUAL && accept(parser, TOKEN_COLON);
        AstClassType *type = has_type ? parse_class_type(parser) : NULL;
        expect(parser, separator);
        AstClassExpr *body = parse_class_expr(parser);
        return type ? constrain_class(parser, body, type, start) : body;
    }
    uint32_t entered = nest_enter_module(parser);
    AstClassExpr *expr = new_class_expr(parser, AST_CLASS_FUN);
    expr->fun.param = parse_value_param(parser);
    expr->fun.body = parse_class_function(parser, separator);
    expr->span = span_from(parser, start);
    nest_leave_module(parser, entered);
    return expr;
}

static AstClassExpr *parse_simple_class(Parser *parser) {
    const Token *start = parser->token;
    AstClassExpr *expr;
    if (accept(parser, TOKEN_OPEN_PAREN)) {
        expr = parse_class_expr(parser);
        AstClassType *type = accept(parser, TOKEN_COLON) ? parse_class_type(parser) : NULL;
        expect_closing(parser, TOKEN_CLOSE_PAREN, start);
        return type ? constrain_class(parser, expr, type, start) : expr;
    }
    if (accept(parser, TOKEN_OBJECT)) {
        expr = new_class_expr(parser, AST_CLASS_STRUCTURE);
        parse_attributes(parser, &expr->attributes);
        expr->structure = parse_class_structure(parser);
        expect_closing(parser, TOKEN_END, start);
    } else {
        expr = new_class_expr(parser, AST_CLASS_CONSTR);
        expr->constr.arguments = parse_class_arguments(parser);
        expr->constr.path = parse_label_path(parser);
    }
    expr->span = span_from(parser, start);
    return expr;
}

static AstClassExpr *parse_class_let(Parser *parser) {
    if (peek(parser, 1) == TOKEN_OPEN) {
        AstClassExpr *expr = new_class_expr(parser, AST_CLASS_OPEN);
        expr->open.open = parse_class_open(parser, &expr->attributes);
        expr->open.body = parse_class_expr(parser);
        return expr;
    }
    LetHead head = parse_let_head(parser);
    if (head.extension.name)
        parser_fail(parser, head.extension.span,
                    "Syntax error: a class's 'let' takes no extension");
    expect(parser, TOKEN_IN);
    AstClassExpr *expr = new_class_expr(parser, AST_CLASS_LET);
    expr->let.is_recursive = head.is_recursive;
    expr->let.bindings = head.bindings;
    expr->let.body = parse_class_expr(parser);
    return expr;
}

static AstClassExpr *parse_bare_class_expr(Parser *parser) {
    const Token *start = parser->token;
    AstClassExpr *expr;
    if (accept(parser, TOKEN_FUN)) {
        AstAttributes attributes = {0};
        parse_attributes(parser, &attributes);
        if (!at_param(parser))
            fail_expecting(parser, "a parameter");
        expr = parse_class_function(parser, TOKEN_ARROW);
        expr->attributes = attributes;
    } else if (at(parser, TOKEN_LET)) {
        expr = parse_class_let(parser);
    } else if (at(parser, TOKEN_BRACKET_PERCENT)) {
        expr = new_class_expr(parser, AST_CLASS_EXTENSION);
        expr->extension = parse_bracketed(parser);
    } else {
        AstClassExpr *function = parse_simple_class(parser);
        if (!at_argument(parser))
            return function;
        expr = new_class_expr(parser, AST_CLASS_APPLY);
        expr->apply.function = function;
        expr->apply.arguments = parse_arguments(parser);
    }
    expr->span = span_from(parser, start);
    return expr;
}

static AstClassExpr *parse_class_expr(Parser *parser) {
    uint32_t entered = nest_enter_module(parser);
    AstClassExpr *expr = parse_bare_class_expr(parser);
    parse_attributes(parser, &expr->attributes);
    nest_leave_module(parser, entered);
    return expr;
}

// Declarations

static void parse_class_decl(Parser *parser, AstClassDecl *decl, ClassDeclKind kind) {
    decl->is_virtual = accept(parser, TOKEN_VIRTUAL);
    const Token *opening = parser->token;
    if (accept(parser, TOKEN_OPEN_BRACKET)) {
        do
            VEC_PUSH(parser->arena, &decl->params, parse_type_param(parser));
        while (accept(parser, TOKEN_COMMA));
        expect_closing(parser, TOKEN_CLOSE_BRACKET, opening);
    }
    decl->name = parse_lowercase(parser);
    switch (kind) {
    case CLASS_DEFINITION:
        decl->expr = parse_class_function(parser, TOKEN_EQUAL);
        break;
    case CLASS_DESCRIPTION:
        expect(parser, TOKEN_COLON);
        decl->type = parse_class_type(parser);
        break;
    case CLASS_TYPE_DEFINITION:
        expect(parser, TOKEN_EQUAL);
        decl->type = parse_class_signature(parser);
        break;
    }
    parse_item_attributes(parser, &decl->attributes);
}

AstClassDecls parse_class_decls(Parser *parser, const Token *start, AstAttributes attributes,
                                ClassDeclKind kind) {
    AstClassDecls decls = {0};
    for (AstClassDecl decl = {.attributes = attributes};;) {
        parse_class_decl(parser, &decl, kind);
        decl.span = span_from(parser, start);
        VEC_PUSH(parser->arena, &decls, decl);
        if (!at(parser, TOKEN_AND))
            return decls;
        start = advance(parser);
        decl = (AstClassDecl){0};
        parse_attributes(parser, &decl.attributes);
    }
}
