// Type expressions. Parentheses are not part of a type's span.
#include "compiler/syntax/parser.h"

AstType *new_type(Parser *parser, AstTypeKind kind, Span span) {
    AstType *type = ARENA_NEW(parser->arena, AstType);
    type->kind = kind;
    type->span = span;
    return type;
}

static AstName parse_type_variable(Parser *parser) {
    const Token *start = expect(parser, TOKEN_QUOTE);
    Name name = parse_any_case(parser).name;
    return (AstName){name, span_from(parser, start)};
}

// Variant types

static AstRowField parse_row_field(Parser *parser) {
    const Token *start = parser->token;
    AstRowField field = {0};
    if (at(parser, TOKEN_BACKQUOTE)) {
        field.tag = parse_tag(parser);
        field.is_constant = true;
        if (accept(parser, TOKEN_OF)) {
            field.is_constant = accept(parser, TOKEN_AMPERSAND);
            do
                VEC_PUSH(parser->arena, &field.arguments, parse_bare_type(parser));
            while (accept(parser, TOKEN_AMPERSAND));
        }
        parse_attributes(parser, &field.attributes);
    } else {
        field.inherited = parse_type(parser);
    }
    field.span = span_from(parser, start);
    return field;
}

static AstType *parse_variant_type(Parser *parser) {
    const Token *start = advance(parser);
    AstType *type = new_type(parser, AST_TYPE_VARIANT, SPAN_NONE);
    type->variant.is_open = start->kind == TOKEN_BRACKET_GREATER;
    type->variant.is_upper_bound = start->kind == TOKEN_BRACKET_LESS;
    if (!type->variant.is_open || !at(parser, TOKEN_CLOSE_BRACKET)) {
        bool has_bar = accept(parser, TOKEN_BAR);
        do
            VEC_PUSH(parser->arena, &type->variant.fields, parse_row_field(parser));
        while (accept(parser, TOKEN_BAR));
        if (start->kind == TOKEN_OPEN_BRACKET && !has_bar && type->variant.fields.count == 1 &&
            type->variant.fields.items[0].inherited)
            expect(parser, TOKEN_BAR);
    }
    if (type->variant.is_upper_bound && accept(parser, TOKEN_GREATER)) {
        do
            VEC_PUSH(parser->arena, &type->variant.present, parse_tag(parser));
        while (at(parser, TOKEN_BACKQUOTE));
    }
    expect_closing(parser, TOKEN_CLOSE_BRACKET, start);
    type->span = span_from(parser, start);
    return type;
}

static bool at_variant_type(const Parser *parser) {
    return at(parser, TOKEN_OPEN_BRACKET) || at(parser, TOKEN_BRACKET_GREATER) ||
           at(parser, TOKEN_BRACKET_LESS);
}

// Object types

static AstObjectField parse_object_field(Parser *parser, bool *has_semi) {
    const Token *start = parser->token;
    AstObjectField field = {0};
    if (at(parser, TOKEN_LOWERCASE) && peek(parser, 1) == TOKEN_COLON) {
        field.label = parse_lowercase(parser);
        advance(parser);
        field.type = parse_poly_type(parser, parse_bare_type);
        parse_attributes(parser, &field.attributes);
    } else {
        field.type = parse_atomic_type(parser);
    }
    *has_semi = accept(parser, TOKEN_SEMI);
    if (field.label.name)
        parse_attributes(parser, &field.attributes);
    field.span = span_from(parser, start);
    return field;
}

static AstType *parse_object_type(Parser *parser) {
    const Token *start = advance(parser);
    AstType *type = new_type(parser, AST_TYPE_OBJECT, SPAN_NONE);
    for (bool goes_on = true; goes_on && !at(parser, TOKEN_GREATER);) {
        type->object.is_open = accept(parser, TOKEN_DOT_DOT);
        if (type->object.is_open)
            break;
        VEC_PUSH(parser->arena, &type->object.fields, parse_object_field(parser, &goes_on));
    }
    expect_closing(parser, TOKEN_GREATER, start);
    type->span = span_from(parser, start);
    return type;
}

// Package types

static AstPackageConstraint package_constraint(Parser *parser, const AstWith *with, Span span) {
    if (with->kind != AST_WITH_TYPE || with->is_substitution)
        parser_fail(parser, span,
                    "Invalid package type: its constraints must be 'with type t = ...'");
    const AstTypeDecl *decl = with->decl;
    if (decl->params.count > 0 || decl->constraints.count > 0 || decl->is_private)
        parser_fail(parser, decl->span,
                    "Invalid package type: this type cannot have parameters or constraints, or be "
                    "private");
    return (AstPackageConstraint){with->path, decl->manifest};
}

AstType *parse_package_type(Parser *parser) {
    const Token *start = parser->token;
    const AstModuleType *written = parse_module_type(parser);
    const AstModuleType *base = written->kind == AST_MTY_WITH ? written->with.type : written;
    if (base->kind != AST_MTY_IDENT)
        parser_fail(parser, written->span,
                    "Invalid package type: it must be the name of a module type, with any "
                    "'with type' constraints");
    AstType *type = new_type(parser, AST_TYPE_PACKAGE, span_from(parser, start));
    type->attributes = written->attributes;
    type->package.path = base->path;
    if (written != base)
        VEC_EACH (with, &written->with.constraints)
            VEC_PUSH(parser->arena, &type->package.constraints,
                     package_constraint(parser, with, written->span));
    return type;
}

// Applications of type constructors

static bool is_read_as_variable(const Parser *parser, const Longident *ident) {
    VEC_EACH (variable, &parser->variables)
        if (ident->kind == LONGIDENT_NAME && ident->name == variable->name)
            return true;
    return false;
}

static AstType *new_constr_type(Parser *parser, AstTypeKind kind, const Token *start, AstPath path,
                                AstTypes arguments) {
    AstType *type = new_type(parser, kind, span_from(parser, start));
    if (kind == AST_TYPE_CONSTR && arguments.count == 0 &&
        is_read_as_variable(parser, path.ident)) {
        type->kind = AST_TYPE_VAR;
        type->var = path.ident->name;
    } else {
        type->constr.path = path;
        type->constr.arguments = arguments;
    }
    return type;
}

static bool at_type_constructor(const Parser *parser) {
    return at(parser, TOKEN_LOWERCASE) || at(parser, TOKEN_UPPERCASE) || at(parser, TOKEN_HASH);
}

// `path` or `#path`, after its arguments.
static AstType *parse_type_constructor(Parser *parser, const Token *start, AstTypes arguments) {
    AstTypeKind kind = accept(parser, TOKEN_HASH) ? AST_TYPE_CLASS : AST_TYPE_CONSTR;
    AstPath path = parse_type_path(parser);
    return new_constr_type(parser, kind, start, path, arguments);
}

// (type), (module S), or if `may_apply`, (t1, t2) path
static AstType *parse_parenthesized_type(Parser *parser, bool may_apply) {
    const Token *start = advance(parser);
    if (accept(parser, TOKEN_MODULE)) {
        Decorations decorations = parse_decorations(parser);
        AstType *package = parse_package_type(parser);
        expect_closing(parser, TOKEN_CLOSE_PAREN, start);
        package->span = span_from(parser, start);
        return decorate_type(parser, package, decorations);
    }
    AstTypes arguments = {0};
    do
        VEC_PUSH(parser->arena, &arguments, parse_type(parser));
    while (may_apply && accept(parser, TOKEN_COMMA));
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    return arguments.count == 1 ? arguments.items[0]
                                : parse_type_constructor(parser, start, arguments);
}

// M.t, M.(type) or M.[ ... ]
static AstType *parse_qualified_type(Parser *parser) {
    const Token *start = parser->token;
    AstPath module = parse_applied_module_path(parser);
    expect(parser, TOKEN_DOT);
    if (!at(parser, TOKEN_OPEN_PAREN) && !at_variant_type(parser)) {
        AstPath path = extend_path(parser, module, parse_lowercase(parser));
        return new_constr_type(parser, AST_TYPE_CONSTR, start, path, (AstTypes){0});
    }
    AstType *body = at_variant_type(parser) ? parse_variant_type(parser)
                                            : parse_parenthesized_type(parser, false);
    AstType *type = new_type(parser, AST_TYPE_OPEN, span_from(parser, start));
    type->open.path = module;
    type->open.body = body;
    return type;
}

static AstType *parse_primary_type(Parser *parser) {
    switch (parser->token->kind) {
    case TOKEN_LOWERCASE:
    case TOKEN_HASH:
        return parse_type_constructor(parser, parser->token, (AstTypes){0});
    case TOKEN_UPPERCASE:
        return parse_qualified_type(parser);
    case TOKEN_QUOTE: {
        AstName name = parse_type_variable(parser);
        AstType *type = new_type(parser, AST_TYPE_VAR, name.span);
        type->var = name.name;
        return type;
    }
    case TOKEN_UNDERSCORE:
        return new_type(parser, AST_TYPE_ANY, advance(parser)->span);
    case TOKEN_OPEN_PAREN:
        return parse_parenthesized_type(parser, true);
    case TOKEN_OPEN_BRACKET:
    case TOKEN_BRACKET_GREATER:
    case TOKEN_BRACKET_LESS:
        return parse_variant_type(parser);
    case TOKEN_LESS:
        return parse_object_type(parser);
    case TOKEN_BRACKET_PERCENT: {
        AstExtension *extension = parse_bracketed(parser);
        AstType *type = new_type(parser, AST_TYPE_EXTENSION, extension->span);
        type->extension = extension;
        return type;
    }
    default:
        fail_expecting(parser, "a type");
    }
}

AstType *parse_atomic_type(Parser *parser) {
    uint32_t entered = nest_enter(parser);
    const Token *start = parser->token;
    AstType *type = parse_primary_type(parser);
    while (at_type_constructor(parser)) {
        nest_wrap(parser);
        AstTypes arguments;
        VEC_ALLOC(parser->arena, &arguments, 1);
        arguments.items[0] = type;
        type = parse_type_constructor(parser, start, arguments);
    }
    nest_leave(parser, entered);
    return type;
}

// Tuples, arrows and aliases

AstType *parse_tuple_type(Parser *parser) {
    const Token *start = parser->token;
    AstType *first = parse_atomic_type(parser);
    if (!at(parser, TOKEN_STAR))
        return first;
    AstType *type = new_type(parser, AST_TYPE_TUPLE, SPAN_NONE);
    VEC_PUSH(parser->arena, &type->tuple, first);
    while (accept(parser, TOKEN_STAR))
        VEC_PUSH(parser->arena, &type->tuple, parse_atomic_type(parser));
    type->span = span_from(parser, start);
    return type;
}

ArgLabel parse_arrow_label(Parser *parser) {
    if (at(parser, TOKEN_OPTIONAL_LABEL))
        return (ArgLabel){LABEL_OPTIONAL, advance(parser)->text};
    bool is_optional = accept(parser, TOKEN_QUESTION);
    if (!is_optional && !(at(parser, TOKEN_LOWERCASE) && peek(parser, 1) == TOKEN_COLON))
        return (ArgLabel){LABEL_NONE, NULL};
    Name name = parse_lowercase(parser).name;
    expect(parser, TOKEN_COLON);
    return (ArgLabel){is_optional ? LABEL_OPTIONAL : LABEL_NAMED, name};
}

static AstType *parse_function_type(Parser *parser) {
    const Token *start = parser->token;
    ArgLabel label = parse_arrow_label(parser);
    AstType *domain = parse_tuple_type(parser);
    if (label.kind == LABEL_NONE && !at(parser, TOKEN_ARROW))
        return domain;
    expect(parser, TOKEN_ARROW);
    uint32_t entered = nest_enter(parser);
    AstType *range = parse_function_type(parser);
    nest_leave(parser, entered);
    AstType *type = new_type(parser, AST_TYPE_ARROW, span_from(parser, start));
    type->arrow.label = label;
    type->arrow.domain = domain;
    type->arrow.range = range;
    return type;
}

AstType *parse_bare_type(Parser *parser) {
    const Token *start = parser->token;
    AstType *type = parse_function_type(parser);
    while (accept(parser, TOKEN_AS)) {
        nest_wrap(parser);
        AstName name = parse_type_variable(parser);
        AstType *alias = new_type(parser, AST_TYPE_ALIAS, span_from(parser, start));
        alias->alias.type = type;
        alias->alias.name = name;
        type = alias;
    }
    return type;
}

AstType *parse_type(Parser *parser) {
    AstType *type = parse_bare_type(parser);
    parse_attributes(parser, &type->attributes);
    return type;
}

AstNames parse_quantifiers(Parser *parser) {
    AstNames vars = {0};
    if (!at(parser, TOKEN_QUOTE) ||
        (peek(parser, 2) != TOKEN_QUOTE && peek(parser, 2) != TOKEN_DOT))
        return vars;
    while (at(parser, TOKEN_QUOTE))
        VEC_PUSH(parser->arena, &vars, parse_type_variable(parser));
    expect(parser, TOKEN_DOT);
    return vars;
}

AstType *parse_poly_type(Parser *parser, AstType *(*parse_body)(Parser *)) {
    const Token *start = parser->token;
    AstNames vars = parse_quantifiers(parser);
    AstType *body = parse_body(parser);
    if (vars.count == 0)
        return body;
    AstType *type = new_type(parser, AST_TYPE_POLY, span_from(parser, start));
    type->poly.vars = vars;
    type->poly.body = body;
    return type;
}

AstAnnotation parse_annotation(Parser *parser) {
    AstAnnotation annotation = {0};
    if (accept(parser, TOKEN_COLON))
        annotation.type = parse_type(parser);
    if (accept(parser, TOKEN_COLON_GREATER))
        annotation.coerce_to = parse_type(parser);
    return annotation;
}
