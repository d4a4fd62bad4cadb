// Declarations of types, extension constructors, exceptions and values.
#include "compiler/syntax/parser.h"

// Parameters

static void parse_variance(Parser *parser, AstTypeParam *param) {
    static const char *const joined[] = {"+!", "-!", "!+", "!-"};
    const Token *start = parser->token;
    param->is_injective = accept(parser, TOKEN_BANG);
    param->is_covariant = accept(parser, TOKEN_PLUS);
    param->is_contravariant = !param->is_covariant && accept(parser, TOKEN_MINUS);
    param->is_injective = param->is_injective || accept(parser, TOKEN_BANG);
    if (parser->token != start || !(at(parser, TOKEN_ADD_OP) || at(parser, TOKEN_PREFIX_OP)))
        return;
    for (size_t i = 0; i < COUNT_OF(joined); i++) {
        if (name_is(start->text, joined[i])) {
            advance(parser);
            param->is_injective = true;
            param->is_covariant = strchr(joined[i], '+') != NULL;
            param->is_contravariant = !param->is_covariant;
        }
    }
}

AstTypeParam parse_type_param(Parser *parser) {
    AstTypeParam param = {0};
    parse_variance(parser, &param);
    const Token *start = parser->token;
    if (accept(parser, TOKEN_UNDERSCORE)) {
        param.type = new_type(parser, AST_TYPE_ANY, start->span);
        return param;
    }
    if (!accept(parser, TOKEN_QUOTE))
        fail_expecting(parser, "a type parameter or a name");
    Name name = parse_any_case(parser).name;
    param.type = new_type(parser, AST_TYPE_VAR, span_from(parser, start));
    param.type->var = name;
    return param;
}

AstTypeParams parse_type_params(Parser *parser) {
    AstTypeParams params = {0};
    if (at(parser, TOKEN_LOWERCASE) || at(parser, TOKEN_UPPERCASE))
        return params;
    const Token *start = parser->token;
    bool is_list = accept(parser, TOKEN_OPEN_PAREN);
    do
        VEC_PUSH(parser->arena, &params, parse_type_param(parser));
    while (is_list && accept(parser, TOKEN_COMMA));
    if (is_list)
        expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    return params;
}

// Records and constructors

static AstLabelDecls parse_labels(Parser *parser) {
    const Token *opening = advance(parser);
    AstLabelDecls labels = {0};
    bool has_semi;
    do {
        const Token *start = parser->token;
        AstLabelDecl label = {.is_mutable = accept(parser, TOKEN_MUTABLE)};
        label.name = parse_lowercase(parser);
        expect(parser, TOKEN_COLON);
        label.type = parse_poly_type(parser, parse_bare_type);
        parse_attributes(parser, &label.attributes);
        has_semi = accept(parser, TOKEN_SEMI);
        parse_attributes(parser, &label.attributes);
        label.span = span_from(parser, start);
        VEC_PUSH(parser->arena, &labels, label);
    } while (has_semi && !at(parser, TOKEN_CLOSE_BRACE));
    expect_closing(parser, TOKEN_CLOSE_BRACE, opening);
    return labels;
}

static void parse_constructor_arguments(Parser *parser, AstConstructorDecl *constructor) {
    if (at(parser, TOKEN_OPEN_BRACE)) {
        constructor->record = parse_labels(parser);
        return;
    }
    do
        VEC_PUSH(parser->arena, &constructor->arguments, parse_atomic_type(parser));
    while (accept(parser, TOKEN_STAR));
}

// After the colon of `C : 'a. t1 * t2 -> result`.
static void parse_constructor_signature(Parser *parser, AstConstructorDecl *constructor) {
    constructor->vars = parse_quantifiers(parser);
    parse_constructor_arguments(parser, constructor);
    if (constructor->arguments.count == 1 && !at(parser, TOKEN_ARROW)) {
        constructor->result = VEC_POP(&constructor->arguments);
        return;
    }
    expect(parser, TOKEN_ARROW);
    constructor->result = parse_atomic_type(parser);
}

static AstConstructorDecl parse_constructor(Parser *parser, const Token *start, bool may_rebind) {
    AstConstructorDecl constructor = {.name = parse_constructor_name(parser)};
    if (accept(parser, TOKEN_OF))
        parse_constructor_arguments(parser, &constructor);
    else if (accept(parser, TOKEN_COLON))
        parse_constructor_signature(parser, &constructor);
    else if (may_rebind && accept(parser, TOKEN_EQUAL))
        constructor.rebind = parse_constructor_path(parser);
    parse_attributes(parser, &constructor.attributes);
    constructor.span = span_from(parser, start);
    return constructor;
}

// A constructor's span starts at its bar.
static AstConstructorDecls parse_constructors(Parser *parser, bool may_rebind) {
    AstConstructorDecls constructors = {0};
    do {
        const Token *start = parser->token;
        accept(parser, TOKEN_BAR);
        VEC_PUSH(parser->arena, &constructors, parse_constructor(parser, start, may_rebind));
    } while (at(parser, TOKEN_BAR));
    return constructors;
}

// Type declarations

static bool at_constructor_name(const Parser *parser) {
    if (!at(parser, TOKEN_UPPERCASE))
        return at_special_constructor(parser);
    return peek(parser, 1) != TOKEN_DOT && peek(parser, 1) != TOKEN_OPEN_PAREN;
}

static bool accept_empty_variant(Parser *parser) {
    const Token *start = parser->token;
    if (accept(parser, TOKEN_BAR) && !at(parser, TOKEN_UPPERCASE) &&
        !at_special_constructor(parser))
        return true;
    parser->token = start;
    return false;
}

// Returns false, having read nothing, if no constructors, labels or `..` stand here.
static bool parse_representation(Parser *parser, AstTypeDecl *decl) {
    if (accept(parser, TOKEN_DOT_DOT)) {
        decl->kind = AST_DECL_OPEN;
    } else if (at(parser, TOKEN_OPEN_BRACE)) {
        decl->kind = AST_DECL_RECORD;
        decl->labels = parse_labels(parser);
    } else if (at(parser, TOKEN_BAR) || at_constructor_name(parser)) {
        decl->kind = AST_DECL_VARIANT;
        if (!accept_empty_variant(parser))
            decl->constructors = parse_constructors(parser, false);
    }
    return decl->kind != AST_DECL_ABSTRACT;
}

// After the `=`.
static void parse_type_definition(Parser *parser, AstTypeDecl *decl) {
    decl->is_private = accept(parser, TOKEN_PRIVATE);
    if (parse_representation(parser, decl))
        return;
    decl->manifest = parse_type(parser);
    if (decl->is_private || !accept(parser, TOKEN_EQUAL))
        return;
    decl->is_private = accept(parser, TOKEN_PRIVATE);
    if (!parse_representation(parser, decl))
        fail_expecting(parser, "a variant or a record");
}

AstTypeConstraint parse_type_equation(Parser *parser) {
    const Token *start = parser->token;
    AstTypeConstraint constraint = {.left = parse_type(parser)};
    expect(parser, TOKEN_EQUAL);
    constraint.right = parse_type(parser);
    constraint.span = span_from(parser, start);
    return constraint;
}

void parse_type_constraints(Parser *parser, AstTypeDecl *decl) {
    while (accept(parser, TOKEN_CONSTRAINT))
        VEC_PUSH(parser->arena, &decl->constraints, parse_type_equation(parser));
}

AstTypeGroup parse_type_group(Parser *parser, const Token *start, AstAttributes attributes,
                              bool *is_substitution) {
    AstTypeGroup group = {.is_recursive = !accept(parser, TOKEN_NONREC)};
    bool substitutes = false;
    for (;;) {
        AstTypeDecl *decl = ARENA_NEW(parser->arena, AstTypeDecl);
        decl->attributes = attributes;
        decl->params = parse_type_params(parser);
        decl->name = parse_lowercase(parser);
        if (group.decls.count == 0 && is_substitution && group.is_recursive)
            substitutes = *is_substitution = at(parser, TOKEN_COLON_EQUAL);
        if (substitutes)
            expect(parser, TOKEN_COLON_EQUAL);
        if (substitutes || accept(parser, TOKEN_EQUAL))
            parse_type_definition(parser, decl);
        parse_type_constraints(parser, decl);
        parse_item_attributes(parser, &decl->attributes);
        decl->span = span_from(parser, start);
        VEC_PUSH(parser->arena, &group.decls, decl);
        if (!at(parser, TOKEN_AND))
            return group;
        start = advance(parser);
        attributes = (AstAttributes){0};
        parse_attributes(parser, &attributes);
    }
}

// Extensions, exceptions and values

bool at_type_extension(Parser *parser) {
    if (at(parser, TOKEN_NONREC))
        return false;
    const Token *start = parser->token;
    parse_type_params(parser);
    bool is_extension = at(parser, TOKEN_UPPERCASE) || peek(parser, 1) == TOKEN_PLUS_EQUAL;
    parser->token = start;
    return is_extension;
}

AstTypeExtension *parse_type_extension(Parser *parser, const Token *start, AstAttributes attributes,
                                       bool may_rebind) {
    AstTypeExtension *extension = ARENA_NEW(parser->arena, AstTypeExtension);
    extension->attributes = attributes;
    extension->params = parse_type_params(parser);
    extension->path = parse_type_path(parser);
    expect(parser, TOKEN_PLUS_EQUAL);
    extension->is_private = accept(parser, TOKEN_PRIVATE);
    extension->constructors = parse_constructors(parser, may_rebind);
    parse_item_attributes(parser, &extension->attributes);
    extension->span = span_from(parser, start);
    return extension;
}

AstConstructorDecl *parse_exception(Parser *parser, const Token *start, AstAttributes attributes,
                                    bool may_rebind) {
    AstConstructorDecl *exception = ARENA_NEW(parser->arena, AstConstructorDecl);
    *exception = parse_constructor(parser, start, may_rebind);
    add_attributes(parser, &exception->attributes, attributes);
    return exception;
}

AstValueDecl *parse_value_decl(Parser *parser, const Token *start, AstAttributes attributes) {
    AstValueDecl *decl = ARENA_NEW(parser->arena, AstValueDecl);
    decl->attributes = attributes;
    decl->name = parse_value_name(parser);
    expect(parser, TOKEN_COLON);
    decl->type = parse_poly_type(parser, parse_type);
    if (start->kind == TOKEN_EXTERNAL) {
        expect(parser, TOKEN_EQUAL);
        if (!at(parser, TOKEN_STRING))
            fail_expecting(parser, "the name of a primitive, in quotes,");
        while (at(parser, TOKEN_STRING))
            VEC_PUSH(parser->arena, &decl->primitives, advance(parser)->text);
    }
    parse_item_attributes(parser, &decl->attributes);
    decl->span = span_from(parser, start);
    return decl;
}
