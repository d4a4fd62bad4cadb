// Module expressions and module types. Plain parentheses are not part of their spans.
#include "compiler/syntax/parser.h"

static AstModuleExpr *new_module(Parser *parser, AstModuleExprKind kind, Span span) {
    AstModuleExpr *module = ARENA_NEW(parser->arena, AstModuleExpr);
    module->kind = kind;
    module->span = span;
    return module;
}

static AstModuleType *new_module_type(Parser *parser, AstModuleTypeKind kind, Span span) {
    AstModuleType *type = ARENA_NEW(parser->arena, AstModuleType);
    type->kind = kind;
    type->span = span;
    return type;
}

AstModuleExpr *new_module_ident(Parser *parser, AstPath path) {
    AstModuleExpr *module = new_module(parser, AST_MOD_IDENT, path.span);
    module->path = path;
    return module;
}

AstModuleType *new_module_alias(Parser *parser, AstPath path) {
    AstModuleType *type = new_module_type(parser, AST_MTY_ALIAS, path.span);
    type->path = path;
    return type;
}

AstOpen *new_open(Parser *parser, AstModuleExpr *module, bool is_override, Span span) {
    AstOpen *open = ARENA_NEW(parser->arena, AstOpen);
    *open = (AstOpen){.module = module, .is_override = is_override, .span = span};
    return open;
}

// () or (M : S)
static AstFunctorParam parse_functor_param(Parser *parser) {
    const Token *start = expect(parser, TOKEN_OPEN_PAREN);
    AstFunctorParam param = {0};
    if (!at(parser, TOKEN_CLOSE_PAREN)) {
        param.name = parse_module_name(parser);
        expect(parser, TOKEN_COLON);
        param.type = parse_module_type(parser);
    }
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    if (!param.type)
        param.name.span = span_from(parser, start);
    return param;
}

// Module expressions

static AstModuleExpr *constrain_module(Parser *parser, AstModuleExpr *inner, AstModuleType *type,
                                       const Token *start) {
    AstModuleExpr *module = new_module(parser, AST_MOD_CONSTRAINT, span_from(parser, start));
    module->constraint.module = inner;
    module->constraint.type = type;
    return module;
}

// `params -> body` if `separator` is the arrow, or `params : type = body`.
static AstModuleExpr *parse_functor(Parser *parser, TokenKind separator) {
    const Token *start = parser->token;
    if (!at(parser, TOKEN_OPEN_PAREN)) {
        bool has_type = separator == TOKEN_EQUAL && accept(parser, TOKEN_COLON);
        AstModuleType *type = has_type ? parse_module_type(parser) : NULL;
        expect(parser, separator);
        AstModuleExpr *body = parse_module_expr(parser);
        return type ? constrain_module(parser, body, type, start) : body;
    }
    uint32_t entered = nest_enter_module(parser);
    AstModuleExpr *module = new_module(parser, AST_MOD_FUNCTOR, SPAN_NONE);
    module->functor.param = parse_functor_param(parser);
    module->functor.body = parse_functor(parser, separator);
    module->span = span_from(parser, start);
    nest_leave_module(parser, entered);
    return module;
}

AstModuleExpr *parse_module_definition(Parser *parser) {
    return parse_functor(parser, TOKEN_EQUAL);
}

// After `(val`.
static AstModuleExpr *parse_unpack(Parser *parser, const Token *opening) {
    AstModuleExpr *module = new_module(parser, AST_MOD_UNPACK, SPAN_NONE);
    parse_attributes(parser, &module->attributes);
    const Token *start = parser->token;
    AstExpr *expr = parse_expr(parser);
    AstAnnotation annotation = {0};
    if (accept(parser, TOKEN_COLON))
        annotation.type = parse_package_type(parser);
    if (accept(parser, TOKEN_COLON_GREATER))
        annotation.coerce_to = parse_package_type(parser);
    module->unpack = annotate_expr(parser, expr, annotation, span_from(parser, start));
    expect_closing(parser, TOKEN_CLOSE_PAREN, opening);
    module->span = span_from(parser, opening);
    return module;
}

static AstModuleExpr *parse_parenthesized_module(Parser *parser) {
    const Token *start = advance(parser);
    if (accept(parser, TOKEN_VAL))
        return parse_unpack(parser, start);
    AstModuleExpr *module = parse_module_expr(parser);
    AstModuleType *type = accept(parser, TOKEN_COLON) ? parse_module_type(parser) : NULL;
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    return type ? constrain_module(parser, module, type, start) : module;
}

static void parse_functor_keyword(Parser *parser, AstAttributes *attributes) {
    advance(parser);
    parse_attributes(parser, attributes);
    if (!at(parser, TOKEN_OPEN_PAREN))
        fail_expecting(parser, "a parameter");
}

static AstModuleExpr *parse_primary_module(Parser *parser) {
    const Token *start = parser->token;
    AstAttributes attributes = {0};
    AstModuleExpr *module;
    switch (start->kind) {
    case TOKEN_UPPERCASE:
        return new_module_ident(parser, parse_module_path(parser));
    case TOKEN_OPEN_PAREN:
        return parse_parenthesized_module(parser);
    case TOKEN_STRUCT:
        advance(parser);
        parse_attributes(parser, &attributes);
        module = new_module(parser, AST_MOD_STRUCTURE, SPAN_NONE);
        module->structure = parse_structure(parser);
        expect_closing(parser, TOKEN_END, start);
        break;
    case TOKEN_FUNCTOR:
        parse_functor_keyword(parser, &attributes);
        module = parse_functor(parser, TOKEN_ARROW);
        break;
    case TOKEN_BRACKET_PERCENT:
        module = new_module(parser, AST_MOD_EXTENSION, SPAN_NONE);
        module->extension = parse_bracketed(parser);
        break;
    default:
        fail_expecting(parser, "a module");
    }
    module->attributes = attributes;
    module->span = span_from(parser, start);
    return module;
}

AstModuleExpr *parse_module_expr(Parser *parser) {
    uint32_t entered = nest_enter_module(parser);
    const Token *start = parser->token;
    AstModuleExpr *module = parse_primary_module(parser);
    parse_attributes(parser, &module->attributes);
    while (at(parser, TOKEN_OPEN_PAREN)) {
        nest_wrap(parser);
        AstModuleExpr *applied = new_module(parser, AST_MOD_APPLY, SPAN_NONE);
        applied->apply.functor = module;
        if (peek(parser, 1) == TOKEN_CLOSE_PAREN)
            parser->token += 2;
        else
            applied->apply.argument = parse_parenthesized_module(parser);
        applied->span = span_from(parser, start);
        module = applied;
        parse_attributes(parser, &module->attributes);
    }
    nest_leave_module(parser, entered);
    return module;
}

// Module types

// `params`, then the separator and a module type.
static AstModuleType *parse_functor_type(Parser *parser, TokenKind separator) {
    if (!at(parser, TOKEN_OPEN_PAREN)) {
        expect(parser, separator);
        return parse_module_type(parser);
    }
    uint32_t entered = nest_enter_module(parser);
    const Token *start = parser->token;
    AstModuleType *type = new_module_type(parser, AST_MTY_FUNCTOR, SPAN_NONE);
    type->functor.param = parse_functor_param(parser);
    type->functor.result = parse_functor_type(parser, separator);
    type->span = span_from(parser, start);
    nest_leave_module(parser, entered);
    return type;
}

AstModuleType *parse_module_declaration(Parser *parser) {
    return parse_functor_type(parser, TOKEN_COLON);
}

static AstModuleType *parse_parenthesized_module_type(Parser *parser) {
    if (peek(parser, 1) == TOKEN_CLOSE_PAREN || peek(parser, 1) == TOKEN_UNDERSCORE ||
        (peek(parser, 1) == TOKEN_UPPERCASE && peek(parser, 2) == TOKEN_COLON))
        return parse_functor_type(parser, TOKEN_ARROW);
    const Token *start = advance(parser);
    AstModuleType *type = parse_module_type(parser);
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    return type;
}

static AstModuleType *parse_primary_module_type(Parser *parser) {
    const Token *start = parser->token;
    AstAttributes attributes = {0};
    AstModuleType *type;
    switch (start->kind) {
    case TOKEN_OPEN_PAREN:
        return parse_parenthesized_module_type(parser);
    case TOKEN_UPPERCASE:
    case TOKEN_LOWERCASE:
        type = new_module_type(parser, AST_MTY_IDENT, SPAN_NONE);
        type->path = parse_module_type_path(parser);
        break;
    case TOKEN_SIG:
        advance(parser);
        parse_attributes(parser, &attributes);
        type = new_module_type(parser, AST_MTY_SIGNATURE, SPAN_NONE);
        type->signature = parse_signature(parser);
        expect_closing(parser, TOKEN_END, start);
        break;
    case TOKEN_FUNCTOR:
        parse_functor_keyword(parser, &attributes);
        type = parse_functor_type(parser, TOKEN_ARROW);
        break;
    case TOKEN_MODULE:
        advance(parser);
        expect(parser, TOKEN_TYPE);
        expect(parser, TOKEN_OF);
        parse_attributes(parser, &attributes);
        type = new_module_type(parser, AST_MTY_TYPE_OF, SPAN_NONE);
        type->module = parse_module_expr(parser);
        break;
    case TOKEN_BRACKET_PERCENT:
        type = new_module_type(parser, AST_MTY_EXTENSION, SPAN_NONE);
        type->extension = parse_bracketed(parser);
        break;
    default:
        fail_expecting(parser, "a module type");
    }
    type->attributes = attributes;
    type->span = span_from(parser, start);
    return type;
}

// Reads `=` or `:=`, and says whether it was `:=`.
static bool parse_with_binder(Parser *parser) {
    if (accept(parser, TOKEN_COLON_EQUAL))
        return true;
    expect(parser, TOKEN_EQUAL);
    return false;
}

static AstWith parse_with_type(Parser *parser) {
    const Token *start = expect(parser, TOKEN_TYPE);
    AstTypeDecl *decl = ARENA_NEW(parser->arena, AstTypeDecl);
    decl->params = parse_type_params(parser);
    AstWith with = {.kind = AST_WITH_TYPE, .path = parse_label_path(parser), .decl = decl};
    decl->name = last_name(with.path);
    with.is_substitution = parse_with_binder(parser);
    decl->is_private = !with.is_substitution && accept(parser, TOKEN_PRIVATE);
    decl->manifest = parse_bare_type(parser);
    if (!with.is_substitution)
        parse_type_constraints(parser, decl);
    decl->span = span_from(parser, start);
    return with;
}

static AstModuleType *parse_arrow_type(Parser *parser, const Token *start, AstModuleType *domain) {
    nest_wrap(parser);
    advance(parser);
    AstModuleType *type = new_module_type(parser, AST_MTY_FUNCTOR, SPAN_NONE);
    type->functor.param = (AstFunctorParam){.name.span = domain->span, .type = domain};
    type->functor.result = parse_module_type(parser);
    type->span = span_from(parser, start);
    return type;
}

static AstWith parse_with_constraint(Parser *parser) {
    if (!accept(parser, TOKEN_MODULE))
        return parse_with_type(parser);
    if (!accept(parser, TOKEN_TYPE)) {
        AstWith with = {.kind = AST_WITH_MODULE, .path = parse_module_path(parser)};
        with.is_substitution = parse_with_binder(parser);
        with.module = parse_applied_module_path(parser);
        return with;
    }
    AstWith with = {.kind = AST_WITH_MODULE_TYPE, .path = parse_module_type_path(parser)};
    with.is_substitution = parse_with_binder(parser);
    // A later `with` belongs to the whole, and so does an arrow after `=`, which binds tighter.
    const Token *start = parser->token;
    with.module_type = parse_primary_module_type(parser);
    parse_attributes(parser, &with.module_type->attributes);
    if (with.is_substitution && at(parser, TOKEN_ARROW))
        with.module_type = parse_arrow_type(parser, start, with.module_type);
    return with;
}

static AstModuleType *parse_with(Parser *parser, const Token *start, AstModuleType *base) {
    nest_wrap(parser);
    AstModuleType *type = new_module_type(parser, AST_MTY_WITH, SPAN_NONE);
    type->with.type = base;
    do {
        advance(parser);
        VEC_PUSH(parser->arena, &type->with.constraints, parse_with_constraint(parser));
    } while (at(parser, TOKEN_AND) &&
             (peek(parser, 1) == TOKEN_TYPE || peek(parser, 1) == TOKEN_MODULE));
    type->span = span_from(parser, start);
    return type;
}

AstModuleType *parse_module_type(Parser *parser) {
    uint32_t entered = nest_enter_module(parser);
    const Token *start = parser->token;
    AstModuleType *type = parse_primary_module_type(parser);
    for (;;) {
        parse_attributes(parser, &type->attributes);
        if (at(parser, TOKEN_WITH))
            type = parse_with(parser, start, type);
        else if (at(parser, TOKEN_ARROW))
            type = parse_arrow_type(parser, start, type);
        else
            break;
    }
    nest_leave_module(parser, entered);
    return type;
}
