// Expressions: sequences, operators, applications and control structures. An expression's span
// includes its parentheses.
#include "compiler/syntax/parser.h"

// From the loosest to the tightest.
typedef enum {
    LEVEL_NONE,
    LEVEL_ASSIGN,
    LEVEL_TUPLE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_COMPARE,
    LEVEL_CONCAT,
    LEVEL_ATTRIBUTE,
    LEVEL_CONS,
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_POWER,
    LEVEL_UNARY,
} Level;

static const Level levels[TOKEN_KIND_COUNT] = {
    [TOKEN_COLON_EQUAL] = LEVEL_ASSIGN,
    [TOKEN_COMMA] = LEVEL_TUPLE,
    [TOKEN_OR] = LEVEL_OR,
    [TOKEN_BAR_BAR] = LEVEL_OR,
    [TOKEN_AMPERSAND] = LEVEL_AND,
    [TOKEN_AMPERSAND_AMPERSAND] = LEVEL_AND,
    [TOKEN_COMPARE_OP] = LEVEL_COMPARE,
    [TOKEN_EQUAL] = LEVEL_COMPARE,
    [TOKEN_LESS] = LEVEL_COMPARE,
    [TOKEN_GREATER] = LEVEL_COMPARE,
    [TOKEN_CONCAT_OP] = LEVEL_CONCAT,
    [TOKEN_BRACKET_AT] = LEVEL_ATTRIBUTE,
    [TOKEN_COLON_COLON] = LEVEL_CONS,
    [TOKEN_ADD_OP] = LEVEL_ADD,
    [TOKEN_PLUS] = LEVEL_ADD,
    [TOKEN_PLUS_DOT] = LEVEL_ADD,
    [TOKEN_PLUS_EQUAL] = LEVEL_ADD,
    [TOKEN_MINUS] = LEVEL_ADD,
    [TOKEN_MINUS_DOT] = LEVEL_ADD,
    [TOKEN_MULTIPLY_OP] = LEVEL_MULTIPLY,
    [TOKEN_STAR] = LEVEL_MULTIPLY,
    [TOKEN_PERCENT] = LEVEL_MULTIPLY,
    [TOKEN_POWER_OP] = LEVEL_POWER,
};

static AstExpr *parse_expr_above(Parser *parser, Level lowest);

AstExpr *new_expr(Parser *parser, AstExprKind kind, Span span) {
    AstExpr *expr = ARENA_NEW(parser->arena, AstExpr);
    expr->kind = kind;
    expr->span = span;
    return expr;
}

AstExpr *new_ident(Parser *parser, AstPath path) {
    AstExpr *expr = new_expr(parser, AST_EXPR_IDENT, path.span);
    expr->path = path;
    return expr;
}

AstExpr *new_call(Parser *parser, AstExpr *function, AstExpr *const *arguments, uint32_t count,
                  Span span) {
    AstExpr *expr = new_expr(parser, AST_EXPR_APPLY, span);
    expr->apply.function = function;
    VEC_ALLOC(parser->arena, &expr->apply.arguments, count);
    for (uint32_t i = 0; i < count; i++)
        expr->apply.arguments.items[i].value = arguments[i];
    return expr;
}

AstExpr *annotate_expr(Parser *parser, AstExpr *expr, AstAnnotation annotation, Span span) {
    if (!annotation.type && !annotation.coerce_to)
        return expr;
    AstExpr *annotated =
        new_expr(parser, annotation.coerce_to ? AST_EXPR_COERCE : AST_EXPR_CONSTRAINT, span);
    annotated->constraint.expr = expr;
    annotated->constraint.type = annotation.type;
    annotated->constraint.coerce_to = annotation.coerce_to;
    return annotated;
}

// Applications

bool at_argument(const Parser *parser) {
    return at_simple_expr(parser) || at(parser, TOKEN_LABEL) || at(parser, TOKEN_OPTIONAL_LABEL) ||
           at(parser, TOKEN_TILDE) || at(parser, TOKEN_QUESTION);
}

// After the `~` or `?` of ~x, ?x or ~(x : type).
static AstArgument parse_punned_argument(Parser *parser, LabelKind kind) {
    const Token *start = parser->token;
    bool is_annotated = kind == LABEL_NAMED && accept(parser, TOKEN_OPEN_PAREN);
    AstName name = parse_lowercase(parser);
    AstExpr *value = new_ident(parser, path_of_name(parser, name));
    if (is_annotated) {
        if (!at(parser, TOKEN_COLON_GREATER) && !at(parser, TOKEN_COLON))
            expect(parser, TOKEN_COLON);
        AstAnnotation annotation = parse_annotation(parser);
        expect_closing(parser, TOKEN_CLOSE_PAREN, start);
        value = annotate_expr(parser, value, annotation, span_from(parser, start));
    }
    return (AstArgument){{kind, name.name}, value};
}

static AstArgument parse_argument(Parser *parser) {
    if (accept(parser, TOKEN_TILDE))
        return parse_punned_argument(parser, LABEL_NAMED);
    if (accept(parser, TOKEN_QUESTION))
        return parse_punned_argument(parser, LABEL_OPTIONAL);
    ArgLabel label = {LABEL_NONE, NULL};
    if (at(parser, TOKEN_LABEL) || at(parser, TOKEN_OPTIONAL_LABEL)) {
        const Token *token = advance(parser);
        label = (ArgLabel){token->kind == TOKEN_LABEL ? LABEL_NAMED : LABEL_OPTIONAL, token->text};
    }
    return (AstArgument){label, parse_simple_expr(parser)};
}

AstArguments parse_arguments(Parser *parser) {
    AstArguments arguments = {0};
    while (at_argument(parser))
        VEC_PUSH(parser->arena, &arguments, parse_argument(parser));
    return arguments;
}

// A constructor takes one argument, and only if it is not in parentheses.
static AstExpr *parse_application(Parser *parser) {
    const Token *start = parser->token;
    bool is_constructor = at(parser, TOKEN_UPPERCASE) || at_special_constructor(parser);
    bool is_assignment = false;
    AstExpr *head = parse_simple_or_assignment(parser, &is_assignment);
    if (is_assignment || !at_argument(parser))
        return head;
    AstExpr *expr = head;
    if (is_constructor && head->kind == AST_EXPR_CONSTRUCT && at_simple_expr(parser)) {
        expr->construct.argument = parse_simple_expr(parser);
    } else if (start->kind == TOKEN_BACKQUOTE && head->kind == AST_EXPR_VARIANT &&
               at_simple_expr(parser)) {
        expr->variant.argument = parse_simple_expr(parser);
    } else {
        expr = new_expr(parser, AST_EXPR_APPLY, SPAN_NONE);
        expr->apply.function = head;
        expr->apply.arguments = parse_arguments(parser);
    }
    expr->span = span_from(parser, start);
    return expr;
}

// A sign before a number is part of the literal.
static AstExpr *parse_signed(Parser *parser) {
    const Token *sign = advance(parser);
    AstExpr *operand = parse_expr_above(parser, LEVEL_UNARY);
    bool takes_integers = sign->kind == TOKEN_MINUS || sign->kind == TOKEN_PLUS;
    if (operand->kind == AST_EXPR_CONSTANT && operand->attributes.count == 0 &&
        (operand->constant.kind == AST_CONST_FLOAT ||
         (operand->constant.kind == AST_CONST_INTEGER && takes_integers))) {
        if (sign->kind == TOKEN_MINUS || sign->kind == TOKEN_MINUS_DOT)
            negate_constant(parser, &operand->constant);
        operand->span = span_from(parser, sign);
        return operand;
    }
    AstName name = {name_printf(parser->names, "~%s", sign->text->text), sign->span};
    return new_call(parser, new_ident(parser, path_of_name(parser, name)), &operand, 1,
                    span_from(parser, sign));
}

// Control structures

AstCases parse_cases(Parser *parser) {
    AstCases cases = {0};
    accept(parser, TOKEN_BAR);
    do {
        AstCase next = {.pattern = parse_pattern(parser)};
        if (accept(parser, TOKEN_WHEN))
            next.guard = parse_sequence(parser);
        expect(parser, TOKEN_ARROW);
        next.body = at(parser, TOKEN_DOT) && !next.guard
                        ? new_expr(parser, AST_EXPR_UNREACHABLE, advance(parser)->span)
                        : parse_sequence(parser);
        VEC_PUSH(parser->arena, &cases, next);
    } while (accept(parser, TOKEN_BAR));
    return cases;
}

static void parse_match(Parser *parser, AstExpr *expr) {
    expr->match.subject = parse_sequence(parser);
    expect(parser, TOKEN_WITH);
    expr->match.cases = parse_cases(parser);
}

static void parse_if(Parser *parser, AstExpr *expr) {
    expr->branch.test = parse_sequence(parser);
    expect(parser, TOKEN_THEN);
    expr->branch.if_true = parse_expr(parser);
    if (accept(parser, TOKEN_ELSE))
        expr->branch.if_false = parse_expr(parser);
}

static AstExpr *parse_loop_body(Parser *parser) {
    const Token *opening = expect(parser, TOKEN_DO);
    AstExpr *body = parse_sequence(parser);
    expect_closing(parser, TOKEN_DONE, opening);
    return body;
}

static void parse_while(Parser *parser, AstExpr *expr) {
    expr->while_loop.test = parse_sequence(parser);
    expr->while_loop.body = parse_loop_body(parser);
}

static void parse_for(Parser *parser, AstExpr *expr) {
    expr->for_loop.index = parse_pattern(parser);
    expect(parser, TOKEN_EQUAL);
    expr->for_loop.first = parse_sequence(parser);
    expr->for_loop.is_downto = accept(parser, TOKEN_DOWNTO);
    if (!expr->for_loop.is_downto)
        expect(parser, TOKEN_TO);
    expr->for_loop.last = parse_sequence(parser);
    expr->for_loop.body = parse_loop_body(parser);
}

static void parse_assertion(Parser *parser, AstExpr *expr) {
    expr->assertion.test = parse_simple_expr(parser);
}

static void parse_inner(Parser *parser, AstExpr *expr) {
    expr->inner = parse_simple_expr(parser);
}

// A keyword, its decorations, and what `parse_rest` reads.
static AstExpr *parse_keyword_expr(Parser *parser, AstExprKind kind,
                                   void (*parse_rest)(Parser *, AstExpr *)) {
    const Token *start = advance(parser);
    Decorations decorations = parse_decorations(parser);
    AstExpr *expr = new_expr(parser, kind, SPAN_NONE);
    parse_rest(parser, expr);
    expr->span = span_from(parser, start);
    if (kind == AST_EXPR_ASSERT)
        expr->assertion.span = expr->span;
    return decorate_expr(parser, expr, decorations);
}

bool at_expr(const Parser *parser) {
    switch (parser->token->kind) {
    case TOKEN_LET:
    case TOKEN_LET_OP:
    case TOKEN_FUN:
    case TOKEN_FUNCTION:
    case TOKEN_MATCH:
    case TOKEN_TRY:
    case TOKEN_IF:
    case TOKEN_WHILE:
    case TOKEN_FOR:
    case TOKEN_ASSERT:
    case TOKEN_LAZY:
    case TOKEN_MINUS:
    case TOKEN_MINUS_DOT:
    case TOKEN_PLUS:
    case TOKEN_PLUS_DOT:
        return true;
    default:
        return at_simple_expr(parser);
    }
}

// The forms that end in an expression take in as much as they can, whatever operator came before.
static AstExpr *parse_operand(Parser *parser) {
    switch (parser->token->kind) {
    case TOKEN_LET:
        return parse_let(parser);
    case TOKEN_LET_OP:
        return parse_let_operator(parser);
    case TOKEN_FUN:
        return parse_fun(parser);
    case TOKEN_FUNCTION:
        return parse_function(parser);
    case TOKEN_MATCH:
        return parse_keyword_expr(parser, AST_EXPR_MATCH, parse_match);
    case TOKEN_TRY:
        return parse_keyword_expr(parser, AST_EXPR_TRY, parse_match);
    case TOKEN_IF:
        return parse_keyword_expr(parser, AST_EXPR_IF, parse_if);
    case TOKEN_WHILE:
        return parse_keyword_expr(parser, AST_EXPR_WHILE, parse_while);
    case TOKEN_FOR:
        return parse_keyword_expr(parser, AST_EXPR_FOR, parse_for);
    case TOKEN_ASSERT:
        return parse_keyword_expr(parser, AST_EXPR_ASSERT, parse_assertion);
    case TOKEN_LAZY:
        return parse_keyword_expr(parser, AST_EXPR_LAZY, parse_inner);
    case TOKEN_MINUS:
    case TOKEN_MINUS_DOT:
    case TOKEN_PLUS:
    case TOKEN_PLUS_DOT:
        return parse_signed(parser);
    default:
        return parse_application(parser);
    }
}

// Operators

static AstExpr *parse_tuple(Parser *parser, const Token *start, AstExpr *first) {
    AstExpr *tuple = new_expr(parser, AST_EXPR_TUPLE, SPAN_NONE);
    VEC_PUSH(parser->arena, &tuple->items, first);
    while (accept(parser, TOKEN_COMMA))
        VEC_PUSH(parser->arena, &tuple->items, parse_expr_above(parser, LEVEL_OR));
    tuple->span = span_from(parser, start);
    return tuple;
}

static AstExpr *new_cons(Parser *parser, AstPath cons, AstExpr *const *operands, Span span) {
    AstExpr *pair = new_expr(parser, AST_EXPR_TUPLE, span);
    VEC_ALLOC(parser->arena, &pair->items, 2);
    pair->items.items[0] = operands[0];
    pair->items.items[1] = operands[1];
    AstExpr *expr = new_expr(parser, AST_EXPR_CONSTRUCT, span);
    expr->construct.path = cons;
    expr->construct.argument = pair;
    return expr;
}

static AstExpr *parse_infix(Parser *parser, const Token *start, AstExpr *left) {
    const Token *op = advance(parser);
    Level level = levels[op->kind];
    bool groups_left = level == LEVEL_COMPARE || level == LEVEL_ADD || level == LEVEL_MULTIPLY;
    AstExpr *operands[] = {left, parse_expr_above(parser, groups_left ? level + 1 : level)};
    AstPath path = path_of_name(parser, (AstName){op->text, op->span});
    if (level == LEVEL_CONS)
        return new_cons(parser, path, operands, span_from(parser, start));
    return new_call(parser, new_ident(parser, path), operands, 2, span_from(parser, start));
}

static AstExpr *parse_expr_above(Parser *parser, Level lowest) {
    uint32_t entered = nest_enter(parser);
    const Token *start = parser->token;
    AstExpr *expr = parse_operand(parser);
    while (levels[parser->token->kind] >= lowest) {
        if (at(parser, TOKEN_BRACKET_AT)) {
            parse_attributes(parser, &expr->attributes);
            continue;
        }
        nest_wrap(parser);
        expr = at(parser, TOKEN_COMMA) ? parse_tuple(parser, start, expr)
                                       : parse_infix(parser, start, expr);
    }
    nest_leave(parser, entered);
    return expr;
}

AstExpr *parse_expr(Parser *parser) {
    return parse_expr_above(parser, LEVEL_ASSIGN);
}

// Sequences

// `first;%name rest`, from the semicolon.
static AstExpr *parse_extended_sequence(Parser *parser, const Token *start, AstExpr *first) {
    uint32_t entered = nest_enter(parser);
    advance(parser);
    Decorations decorations = parse_decorations(parser);
    AstExpr *sequence = new_expr(parser, AST_EXPR_SEQUENCE, SPAN_NONE);
    VEC_PUSH(parser->arena, &sequence->items, first);
    VEC_PUSH(parser->arena, &sequence->items, parse_sequence(parser));
    sequence->span = span_from(parser, start);
    nest_leave(parser, entered);
    return decorate_expr(parser, sequence, decorations);
}

static AstExpr *parse_statement(Parser *parser) {
    const Token *start = parser->token;
    AstExpr *expr = parse_expr(parser);
    if (at(parser, TOKEN_SEMI) && peek(parser, 1) == TOKEN_PERCENT)
        return parse_extended_sequence(parser, start, expr);
    return expr;
}

AstExpr *parse_sequence(Parser *parser) {
    const Token *start = parser->token;
    AstExpr *first = parse_statement(parser);
    if (!accept(parser, TOKEN_SEMI) || !at_expr(parser))
        return first;
    AstExpr *sequence = new_expr(parser, AST_EXPR_SEQUENCE, SPAN_NONE);
    VEC_PUSH(parser->arena, &sequence->items, first);
    do
        VEC_PUSH(parser->arena, &sequence->items, parse_statement(parser));
    while (accept(parser, TOKEN_SEMI) && at_expr(parser));
    sequence->span = span_from(parser, start);
    return sequence;
}
