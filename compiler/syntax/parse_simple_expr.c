// Simple expressions, the ones that can be arguments: names, literals and bracketed forms, with
// any fields, indexes and methods after them.
#include "compiler/syntax/parser.h"

static AstExpr *parse_primary(Parser *parser);

bool at_simple_expr(const Parser *parser) {
    switch (parser->token->kind) {
    case TOKEN_LOWERCASE:
    case TOKEN_UPPERCASE:
    case TOKEN_INTEGER:
    case TOKEN_FLOAT:
    case TOKEN_CHAR:
    case TOKEN_STRING:
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_OPEN_PAREN:
    case TOKEN_OPEN_BRACKET:
    case TOKEN_OPEN_BRACE:
    case TOKEN_BRACKET_BAR:
    case TOKEN_BRACKET_PERCENT:
    case TOKEN_BRACE_LESS:
    case TOKEN_BACKQUOTE:
    case TOKEN_BANG:
    case TOKEN_PREFIX_OP:
    case TOKEN_BEGIN:
    case TOKEN_NEW:
    case TOKEN_OBJECT:
        return true;
    default:
        return false;
    }
}

static AstExpr *new_constructor(Parser *parser, AstPath path) {
    AstExpr *expr = new_expr(parser, AST_EXPR_CONSTRUCT, path.span);
    expr->construct.path = path;
    return expr;
}

static AstExpr *new_operator(Parser *parser, const Token *op) {
    return new_ident(parser, path_of_name(parser, (AstName){op->text, op->span}));
}

// Bracketed forms

// `e1; e2;` and the closing token.
static AstExprs parse_items(Parser *parser, const Token *opening, TokenKind closing) {
    AstExprs items = {0};
    do
        VEC_PUSH(parser->arena, &items, parse_expr(parser));
    while (accept(parser, TOKEN_SEMI) && at_expr(parser));
    expect_closing(parser, closing, opening);
    return items;
}

static AstExpr *parse_collection(Parser *parser, AstExprKind kind, TokenKind closing) {
    const Token *start = advance(parser);
    AstExpr *expr = new_expr(parser, kind, SPAN_NONE);
    if (!accept(parser, closing))
        expr->items = parse_items(parser, start, closing);
    expr->span = span_from(parser, start);
    return expr;
}

// Whether `M.label` stands here, followed by what only a field can be followed by.
static bool at_record_field(const Parser *parser) {
    ptrdiff_t distance = 0;
    while (peek(parser, distance) == TOKEN_UPPERCASE && peek(parser, distance + 1) == TOKEN_DOT)
        distance += 2;
    TokenKind next = peek(parser, distance + 1);
    return peek(parser, distance) == TOKEN_LOWERCASE &&
           (next == TOKEN_EQUAL || next == TOKEN_SEMI || next == TOKEN_CLOSE_BRACE ||
            next == TOKEN_COLON || next == TOKEN_COLON_GREATER);
}

// label : type = value
static AstExprField parse_record_field(Parser *parser) {
    const Token *start = parser->token;
    AstExprField field = {.label = parse_label_path(parser)};
    const Token *colon = parser->token;
    AstAnnotation annotation = parse_annotation(parser);
    bool is_punned = !accept(parser, TOKEN_EQUAL);
    AstExpr *value = is_punned ? new_ident(parser, path_of_name(parser, last_name(field.label)))
                               : parse_expr(parser);
    field.value =
        annotate_expr(parser, value, annotation, span_from(parser, is_punned ? start : colon));
    return field;
}

static AstExpr *parse_record(Parser *parser) {
    const Token *start = advance(parser);
    AstExpr *expr = new_expr(parser, AST_EXPR_RECORD, SPAN_NONE);
    if (!at_record_field(parser)) {
        expr->record.base = parse_simple_expr(parser);
        if (!accept(parser, TOKEN_WITH))
            fail_expecting(parser, "'=' or 'with'");
    }
    do
        VEC_PUSH(parser->arena, &expr->record.fields, parse_record_field(parser));
    while (accept(parser, TOKEN_SEMI) &&
           (at(parser, TOKEN_LOWERCASE) || at(parser, TOKEN_UPPERCASE)));
    expect_closing(parser, TOKEN_CLOSE_BRACE, start);
    expr->span = span_from(parser, start);
    return expr;
}

static AstExpr *parse_override(Parser *parser) {
    const Token *start = advance(parser);
    AstExpr *expr = new_expr(parser, AST_EXPR_OVERRIDE, SPAN_NONE);
    while (at(parser, TOKEN_LOWERCASE)) {
        AstName name = parse_lowercase(parser);
        AstExpr *value = accept(parser, TOKEN_EQUAL)
                             ? parse_expr(parser)
                             : new_ident(parser, path_of_name(parser, name));
        VEC_PUSH(parser->arena, &expr->overrides, (AstOverride){name, value});
        if (!accept(parser, TOKEN_SEMI))
            break;
    }
    expect_closing(parser, TOKEN_GREATER_BRACE, start);
    expr->span = span_from(parser, start);
    return expr;
}

// After `(module`.
static AstExpr *parse_pack(Parser *parser, const Token *start) {
    Decorations decorations = parse_decorations(parser);
    AstModuleExpr *module = parse_module_expr(parser);
    AstType *type = accept(parser, TOKEN_COLON) ? parse_package_type(parser) : NULL;
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    AstExpr *expr = new_expr(parser, AST_EXPR_PACK, span_from(parser, start));
    expr->pack = module;
    expr = annotate_expr(parser, expr, (AstAnnotation){.type = type}, expr->span);
    return decorate_expr(parser, expr, decorations);
}

static AstExpr *parse_parenthesized(Parser *parser) {
    const Token *start = advance(parser);
    if (accept(parser, TOKEN_MODULE))
        return parse_pack(parser, start);
    AstExpr *expr = parse_sequence(parser);
    expr = annotate_expr(parser, expr, parse_annotation(parser), SPAN_NONE);
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    expr->span = span_from(parser, start);
    return expr;
}

// begin ... end, object ... end or new path
static AstExpr *parse_keyword_form(Parser *parser) {
    const Token *start = advance(parser);
    Decorations decorations = parse_decorations(parser);
    AstExpr *expr;
    if (start->kind == TOKEN_NEW) {
        expr = new_expr(parser, AST_EXPR_NEW, SPAN_NONE);
        expr->path = parse_label_path(parser);
    } else if (start->kind == TOKEN_OBJECT) {
        expr = new_expr(parser, AST_EXPR_OBJECT, SPAN_NONE);
        expr->object = parse_class_structure(parser);
    } else if (at(parser, TOKEN_END)) {
        Span span = span_join(start->span, parser->token->span);
        expr = new_constructor(parser, path_of_text(parser, "()", span));
    } else {
        expr = parse_sequence(parser);
    }
    if (start->kind != TOKEN_NEW)
        expect_closing(parser, TOKEN_END, start);
    expr->span = span_from(parser, start);
    return decorate_expr(parser, expr, decorations);
}

// Qualified forms

// After the dot of M.(expr), M.[...], M.[|...|], M.{...} or M.{<...>}.
static AstExpr *parse_opened(Parser *parser) {
    const Token *opening = parser->token;
    if (at_special_constructor(parser) && opening->kind != TOKEN_TRUE &&
        opening->kind != TOKEN_FALSE)
        return parse_primary(parser);
    if (at(parser, TOKEN_OPEN_PAREN) && peek(parser, 1) != TOKEN_MODULE) {
        advance(parser);
        AstExpr *body = parse_sequence(parser);
        expect_closing(parser, TOKEN_CLOSE_PAREN, opening);
        return body;
    }
    if (closing_of(opening->kind) == TOKEN_EOF && !at(parser, TOKEN_BRACKET_BAR) &&
        !at(parser, TOKEN_BRACE_LESS))
        fail_expecting(parser, "a name or a bracketed expression");
    return parse_primary(parser);
}

static AstExpr *parse_qualified(Parser *parser) {
    const Token *start = parser->token;
    AstPath path = parse_constructor_path(parser);
    if (!accept_dot_after_module(parser))
        return new_constructor(parser, path);
    if (at_value_name(parser))
        return new_ident(parser, extend_path(parser, path, parse_value_name(parser)));
    AstExpr *body = parse_opened(parser);
    AstExpr *expr = new_expr(parser, AST_EXPR_OPEN, span_from(parser, start));
    expr->open.open = new_open(parser, new_module_ident(parser, path), false, path.span);
    expr->open.body = body;
    return expr;
}

static AstExpr *parse_prefixed(Parser *parser) {
    uint32_t entered = nest_enter(parser);
    const Token *op = advance(parser);
    AstExpr *operand = parse_primary(parser);
    nest_leave(parser, entered);
    return new_call(parser, new_operator(parser, op), &operand, 1, span_from(parser, op));
}

static AstExpr *parse_primary(Parser *parser) {
    if (at_value_name(parser))
        return new_ident(parser, path_of_name(parser, parse_value_name(parser)));
    if (at(parser, TOKEN_UPPERCASE) || at_special_constructor(parser))
        return parse_qualified(parser);
    AstExpr *expr;
    const Token *start = parser->token;
    switch (start->kind) {
    case TOKEN_OPEN_PAREN:
        return parse_parenthesized(parser);
    case TOKEN_OPEN_BRACKET:
        return parse_collection(parser, AST_EXPR_LIST, TOKEN_CLOSE_BRACKET);
    case TOKEN_BRACKET_BAR:
        return parse_collection(parser, AST_EXPR_ARRAY, TOKEN_BAR_BRACKET);
    case TOKEN_OPEN_BRACE:
        return parse_record(parser);
    case TOKEN_BRACE_LESS:
        return parse_override(parser);
    case TOKEN_BANG:
    case TOKEN_PREFIX_OP:
        return parse_prefixed(parser);
    case TOKEN_BEGIN:
    case TOKEN_OBJECT:
    case TOKEN_NEW:
        return parse_keyword_form(parser);
    case TOKEN_BACKQUOTE:
        expr = new_expr(parser, AST_EXPR_VARIANT, SPAN_NONE);
        expr->variant.tag = parse_tag(parser).name;
        break;
    case TOKEN_BRACKET_PERCENT:
        expr = new_expr(parser, AST_EXPR_EXTENSION, SPAN_NONE);
        expr->extension = parse_bracketed(parser);
        break;
    default:
        if (!at_constant(parser))
            fail_expecting(parser, "an expression");
        expr = new_expr(parser, AST_EXPR_CONSTANT, SPAN_NONE);
        expr->constant = parse_constant(parser);
    }
    expr->span = span_from(parser, start);
    return expr;
}

// Fields and indexes

// A simple expression that is growing by its suffixes.
typedef struct {
    const Token *start;
    AstExpr *expr;
    bool may_assign, is_assignment;
} Chain;

// The value after `<-`, or NULL.
static AstExpr *parse_assigned(Parser *parser, Chain *chain) {
    chain->is_assignment = chain->may_assign && accept(parser, TOKEN_LEFT_ARROW);
    return chain->is_assignment ? parse_expr(parser) : NULL;
}

static AstExpr *new_array(Parser *parser, AstExprs items, Span span) {
    AstExpr *array = new_expr(parser, AST_EXPR_ARRAY, span);
    array->items = items;
    return array;
}

enum { MAX_INDEXES = 3 };

// Calls `function` with the chain so far, the indexes and any value.
static void call_indexer(Parser *parser, Chain *chain, const Longident *function, AstExprs indexes,
                         AstExpr *value) {
    AstExpr *arguments[MAX_INDEXES + 2] = {chain->expr};
    uint32_t count = 1;
    VEC_EACH (index, &indexes)
        arguments[count++] = *index;
    if (value)
        arguments[count++] = value;
    Span span = span_from(parser, chain->start);
    chain->expr =
        new_call(parser, new_ident(parser, (AstPath){function, span}), arguments, count, span);
}

static const Longident *qualify(Parser *parser, const Longident *prefix, const char *name) {
    return new_longident(parser, prefix, name_of(parser->names, name));
}

// .(index), .[index] or .{indexes}, from the bracket.
static void parse_builtin_index(Parser *parser, Chain *chain) {
    static const char *const by_rank[MAX_INDEXES + 1] = {"Genarray", "Array1", "Array2", "Array3"};
    const Token *opening = advance(parser);
    AstExpr *index = parse_sequence(parser);
    expect_closing(parser, closing_of(opening->kind), opening);
    AstExpr *value = parse_assigned(parser, chain);
    if (value && opening->kind == TOKEN_OPEN_BRACKET)
        parser_fail(parser, span_from(parser, chain->start),
                    "Syntax error: a string cannot be changed. For bytes, use Bytes.set.");
    AstExprs indexes = {&index, 1, 1};
    const Longident *module;
    if (opening->kind == TOKEN_OPEN_BRACE) {
        uint32_t rank = index->kind == AST_EXPR_TUPLE ? index->items.count : 1;
        if (rank > MAX_INDEXES)
            index = new_array(parser, index->items, span_from(parser, chain->start));
        else if (rank > 1)
            indexes = index->items;
        module = qualify(parser, qualify(parser, NULL, "Bigarray"),
                         by_rank[rank > MAX_INDEXES ? 0 : rank]);
    } else {
        module = qualify(parser, NULL, opening->kind == TOKEN_OPEN_PAREN ? "Array" : "String");
    }
    static const char *const functions[2][2] = {{"get", "set"}, {"unsafe_get", "unsafe_set"}};
    bool is_unchecked = parser->indexes_unchecked && !name_is(module->name, by_rank[0]);
    call_indexer(parser, chain, qualify(parser, module, functions[is_unchecked][value != NULL]),
                 indexes, value);
}

// .%(i; j), from the operator. `module` may be NULL.
static void parse_user_index(Parser *parser, Chain *chain, const Longident *module) {
    Name dot_op = advance(parser)->text;
    if (closing_of(parser->token->kind) == TOKEN_EOF)
        fail_expecting(parser, "'(', '[' or '{'");
    const Token *opening = advance(parser);
    AstExprs items = parse_items(parser, opening, closing_of(opening->kind));
    AstExpr *value = parse_assigned(parser, chain);
    bool has_many = items.count > 1;
    AstExpr *index =
        has_many ? new_array(parser, items, span_from(parser, chain->start)) : items.items[0];
    Name name = index_operator_name(parser, dot_op, opening->kind, has_many, value != NULL);
    call_indexer(parser, chain, new_longident(parser, module, name), (AstExprs){&index, 1, 1},
                 value);
}

static void parse_field(Parser *parser, Chain *chain, AstPath label) {
    AstExpr *value = parse_assigned(parser, chain);
    AstExpr *expr = new_expr(parser, value ? AST_EXPR_SET_FIELD : AST_EXPR_FIELD,
                             span_from(parser, chain->start));
    expr->field.record = chain->expr;
    expr->field.label = label;
    expr->field.value = value;
    chain->expr = expr;
}

static void parse_after_dot(Parser *parser, Chain *chain) {
    if (closing_of(parser->token->kind) != TOKEN_EOF) {
        parse_builtin_index(parser, chain);
    } else if (!at(parser, TOKEN_UPPERCASE)) {
        parse_field(parser, chain, parse_label_path(parser));
    } else {
        AstPath module = parse_module_path(parser);
        if (at(parser, TOKEN_DOT_OP)) {
            parse_user_index(parser, chain, module.ident);
            return;
        }
        expect(parser, TOKEN_DOT);
        parse_field(parser, chain, extend_path(parser, module, parse_lowercase(parser)));
    }
}

static void parse_dots(Parser *parser, Chain *chain) {
    while (!chain->is_assignment && (at(parser, TOKEN_DOT) || at(parser, TOKEN_DOT_OP))) {
        nest_wrap(parser);
        if (accept(parser, TOKEN_DOT))
            parse_after_dot(parser, chain);
        else
            parse_user_index(parser, chain, NULL);
    }
}

// `#method`, or `## operand`.
static void parse_hash(Parser *parser, Chain *chain) {
    nest_wrap(parser);
    const Token *op = advance(parser);
    if (op->kind == TOKEN_HASH) {
        AstName method = parse_lowercase(parser);
        AstExpr *send = new_expr(parser, AST_EXPR_SEND, span_from(parser, chain->start));
        send->send.object = chain->expr;
        send->send.method = method;
        chain->expr = send;
        return;
    }
    Chain right = {.start = parser->token};
    right.expr = parse_primary(parser);
    parse_dots(parser, &right);
    AstExpr *operands[] = {chain->expr, right.expr};
    chain->expr =
        new_call(parser, new_operator(parser, op), operands, 2, span_from(parser, chain->start));
}

static void parse_chain(Parser *parser, Chain *chain) {
    chain->start = parser->token;
    chain->expr = parse_primary(parser);
    parse_dots(parser, chain);
    while (!chain->is_assignment && (at(parser, TOKEN_HASH) || at(parser, TOKEN_HASH_OP))) {
        parse_hash(parser, chain);
        parse_dots(parser, chain);
    }
}

AstExpr *parse_simple_expr(Parser *parser) {
    uint32_t entered = nest_enter(parser);
    Chain chain = {0};
    parse_chain(parser, &chain);
    nest_leave(parser, entered);
    return chain.expr;
}

AstExpr *parse_simple_or_assignment(Parser *parser, bool *is_assignment) {
    if (at(parser, TOKEN_LOWERCASE) && peek(parser, 1) == TOKEN_LEFT_ARROW) {
        const Token *start = parser->token;
        AstExpr *expr = new_expr(parser, AST_EXPR_SET_VARIABLE, SPAN_NONE);
        expr->set_variable.name = parse_lowercase(parser);
        advance(parser);
        expr->set_variable.value = parse_expr(parser);
        expr->span = span_from(parser, start);
        *is_assignment = true;
        return expr;
    }
    Chain chain = {.may_assign = true};
    parse_chain(parser, &chain);
    *is_assignment = chain.is_assignment;
    return chain.expr;
}
