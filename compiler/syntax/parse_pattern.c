// Patterns. A pattern's span includes its parentheses.
#include "compiler/syntax/parser.h"

// From the loosest to the tightest.
typedef enum {
    LEVEL_NONE,
    LEVEL_ALIAS,
    LEVEL_OR,
    LEVEL_TUPLE,
    LEVEL_ATTRIBUTE,
    LEVEL_CONS,
    LEVEL_APPLICATION,
} Level;

static AstPattern *parse_pattern_above(Parser *parser, Level lowest);

AstPattern *new_pattern(Parser *parser, AstPatternKind kind, Span span) {
    AstPattern *pattern = ARENA_NEW(parser->arena, AstPattern);
    pattern->kind = kind;
    pattern->span = span;
    return pattern;
}

AstPattern *new_variable_pattern(Parser *parser, AstName name) {
    AstPattern *pattern = new_pattern(parser, AST_PAT_VAR, name.span);
    pattern->var = name;
    return pattern;
}

AstPattern *constrain_pattern(Parser *parser, AstPattern *pattern, AstType *type, Span span) {
    AstPattern *constrained = new_pattern(parser, AST_PAT_CONSTRAINT, span);
    constrained->constraint.pattern = pattern;
    constrained->constraint.type = type;
    return constrained;
}

static AstPattern *new_constructor_pattern(Parser *parser, AstPath path) {
    AstPattern *pattern = new_pattern(parser, AST_PAT_CONSTRUCT, path.span);
    pattern->construct.path = path;
    return pattern;
}

// Simple patterns

bool at_simple_pattern(const Parser *parser) {
    switch (parser->token->kind) {
    case TOKEN_LOWERCASE:
    case TOKEN_UPPERCASE:
    case TOKEN_UNDERSCORE:
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_OPEN_PAREN:
    case TOKEN_OPEN_BRACKET:
    case TOKEN_OPEN_BRACE:
    case TOKEN_BRACKET_BAR:
    case TOKEN_BRACKET_PERCENT:
    case TOKEN_BACKQUOTE:
    case TOKEN_HASH:
    case TOKEN_MINUS:
    case TOKEN_PLUS:
        return true;
    default:
        return at_constant(parser);
    }
}

static AstConstant parse_signed_constant(Parser *parser) {
    bool is_negative = accept(parser, TOKEN_MINUS);
    bool is_signed = is_negative || accept(parser, TOKEN_PLUS);
    if (is_signed && !at(parser, TOKEN_INTEGER) && !at(parser, TOKEN_FLOAT))
        fail_expecting(parser, "a number");
    AstConstant constant = parse_constant(parser);
    if (is_negative)
        negate_constant(parser, &constant);
    return constant;
}

static AstPattern *parse_constant_pattern(Parser *parser) {
    const Token *start = parser->token;
    AstConstant constant = parse_signed_constant(parser);
    AstPattern *pattern = new_pattern(parser, AST_PAT_CONSTANT, SPAN_NONE);
    if (accept(parser, TOKEN_DOT_DOT)) {
        pattern->kind = AST_PAT_INTERVAL;
        pattern->interval.low = constant;
        pattern->interval.high = parse_signed_constant(parser);
    } else {
        pattern->constant = constant;
    }
    pattern->span = span_from(parser, start);
    return pattern;
}

static AstPattern *parse_items_pattern(Parser *parser, AstPatternKind kind, TokenKind closing) {
    const Token *start = advance(parser);
    AstPattern *pattern = new_pattern(parser, kind, SPAN_NONE);
    while (!at(parser, closing)) {
        VEC_PUSH(parser->arena, &pattern->items, parse_pattern(parser));
        if (!accept(parser, TOKEN_SEMI))
            break;
    }
    expect_closing(parser, closing, start);
    pattern->span = span_from(parser, start);
    return pattern;
}

// label : type = pattern
static AstPatternField parse_pattern_field(Parser *parser) {
    const Token *start = parser->token;
    AstPatternField field = {.label = parse_label_path(parser)};
    const Token *colon = parser->token;
    AstType *type = accept(parser, TOKEN_COLON) ? parse_type(parser) : NULL;
    bool is_punned = !accept(parser, TOKEN_EQUAL);
    field.pattern =
        is_punned ? new_variable_pattern(parser, last_name(field.label)) : parse_pattern(parser);
    if (type)
        field.pattern = constrain_pattern(parser, field.pattern, type,
                                          span_from(parser, is_punned ? start : colon));
    return field;
}

static AstPattern *parse_record_pattern(Parser *parser) {
    const Token *start = advance(parser);
    AstPattern *pattern = new_pattern(parser, AST_PAT_RECORD, SPAN_NONE);
    do {
        pattern->record.is_open =
            pattern->record.fields.count > 0 && accept(parser, TOKEN_UNDERSCORE);
        if (!pattern->record.is_open)
            VEC_PUSH(parser->arena, &pattern->record.fields, parse_pattern_field(parser));
    } while (accept(parser, TOKEN_SEMI) && !pattern->record.is_open &&
             !at(parser, TOKEN_CLOSE_BRACE));
    expect_closing(parser, TOKEN_CLOSE_BRACE, start);
    pattern->span = span_from(parser, start);
    return pattern;
}

// After `(module`.
static AstPattern *parse_unpack_pattern(Parser *parser, const Token *start) {
    Decorations decorations = parse_decorations(parser);
    AstName name = parse_module_name(parser);
    AstPattern *pattern = new_pattern(parser, AST_PAT_UNPACK, name.span);
    pattern->var = name;
    if (accept(parser, TOKEN_COLON))
        pattern = constrain_pattern(parser, pattern, parse_package_type(parser), SPAN_NONE);
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    pattern->span = span_from(parser, start);
    return decorate_pattern(parser, pattern, decorations);
}

static AstPattern *parse_parenthesized_pattern(Parser *parser) {
    const Token *start = advance(parser);
    if (accept(parser, TOKEN_MODULE))
        return parse_unpack_pattern(parser, start);
    AstPattern *pattern = parse_pattern(parser);
    if (accept(parser, TOKEN_COLON))
        pattern = constrain_pattern(parser, pattern, parse_type(parser), SPAN_NONE);
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    pattern->span = span_from(parser, start);
    return pattern;
}

// After the dot of M.(pattern), M.[...], M.[|...|] or M.{...}.
static AstPattern *parse_opened_pattern(Parser *parser) {
    const Token *start = parser->token;
    if (at(parser, TOKEN_OPEN_PAREN) && !at_special_constructor(parser)) {
        advance(parser);
        AstPattern *pattern = parse_pattern(parser);
        expect_closing(parser, TOKEN_CLOSE_PAREN, start);
        return pattern;
    }
    if (closing_of(start->kind) == TOKEN_EOF && !at(parser, TOKEN_BRACKET_BAR))
        fail_expecting(parser, "a constructor or a bracketed pattern");
    return parse_simple_pattern(parser);
}

static AstPattern *parse_constructor_or_open(Parser *parser) {
    const Token *start = parser->token;
    AstPath path = parse_constructor_path(parser);
    if (!accept_dot_after_module(parser))
        return new_constructor_pattern(parser, path);
    bool is_empty = at_special_constructor(parser);
    AstPattern *inner = parse_opened_pattern(parser);
    AstPattern *pattern = new_pattern(parser, AST_PAT_OPEN, span_from(parser, start));
    if (is_empty)
        inner->span = pattern->span;
    pattern->open.path = path;
    pattern->open.pattern = inner;
    return pattern;
}

AstPattern *parse_simple_pattern(Parser *parser) {
    if (at_value_name(parser))
        return new_variable_pattern(parser, parse_value_name(parser));
    if (at(parser, TOKEN_UPPERCASE) || at_special_constructor(parser))
        return parse_constructor_or_open(parser);
    AstPattern *pattern;
    const Token *start = parser->token;
    switch (start->kind) {
    case TOKEN_UNDERSCORE:
        return new_pattern(parser, AST_PAT_ANY, advance(parser)->span);
    case TOKEN_OPEN_PAREN:
        return parse_parenthesized_pattern(parser);
    case TOKEN_OPEN_BRACKET:
        return parse_items_pattern(parser, AST_PAT_LIST, TOKEN_CLOSE_BRACKET);
    case TOKEN_BRACKET_BAR:
        return parse_items_pattern(parser, AST_PAT_ARRAY, TOKEN_BAR_BRACKET);
    case TOKEN_OPEN_BRACE:
        return parse_record_pattern(parser);
    case TOKEN_BACKQUOTE:
        pattern = new_pattern(parser, AST_PAT_VARIANT, SPAN_NONE);
        pattern->variant.tag = parse_tag(parser).name;
        break;
    case TOKEN_HASH:
        advance(parser);
        pattern = new_pattern(parser, AST_PAT_TYPE, SPAN_NONE);
        pattern->path = parse_type_path(parser);
        break;
    case TOKEN_BRACKET_PERCENT:
        pattern = new_pattern(parser, AST_PAT_EXTENSION, SPAN_NONE);
        pattern->extension = parse_bracketed(parser);
        break;
    default:
        if (!at_simple_pattern(parser))
            fail_expecting(parser, "a pattern");
        return parse_constant_pattern(parser);
    }
    pattern->span = span_from(parser, start);
    return pattern;
}

// Applications

static bool at_pattern(const Parser *parser) {
    return at_simple_pattern(parser) || at(parser, TOKEN_LAZY) || at(parser, TOKEN_EXCEPTION) ||
           at(parser, TOKEN_EFFECT);
}

static void parse_constructor_argument(Parser *parser, AstPattern *pattern) {
    if (!at(parser, TOKEN_OPEN_PAREN) || peek(parser, 1) != TOKEN_TYPE) {
        pattern->construct.argument = parse_pattern_above(parser, LEVEL_APPLICATION);
        return;
    }
    const Token *opening = advance(parser);
    advance(parser);
    pattern->construct.existentials = parse_lowercase_list(parser);
    expect_closing(parser, TOKEN_CLOSE_PAREN, opening);
    pattern->construct.argument = parse_simple_pattern(parser);
}

static AstPattern *parse_applied_pattern(Parser *parser) {
    const Token *start = parser->token;
    bool is_constructor = at(parser, TOKEN_UPPERCASE) || at_special_constructor(parser);
    AstPattern *pattern = parse_simple_pattern(parser);
    if (!at_pattern(parser))
        return pattern;
    if (is_constructor && pattern->kind == AST_PAT_CONSTRUCT)
        parse_constructor_argument(parser, pattern);
    else if (start->kind == TOKEN_BACKQUOTE)
        pattern->variant.argument = parse_pattern_above(parser, LEVEL_APPLICATION);
    pattern->span = span_from(parser, start);
    return pattern;
}

static AstPattern *parse_pattern_operand(Parser *parser) {
    const Token *start = parser->token;
    if (accept(parser, TOKEN_EFFECT)) {
        AstPattern *pattern = new_pattern(parser, AST_PAT_EFFECT, SPAN_NONE);
        pattern->effect.pattern = parse_pattern_above(parser, LEVEL_APPLICATION);
        expect(parser, TOKEN_COMMA);
        pattern->effect.continuation = parse_simple_pattern(parser);
        pattern->span = span_from(parser, start);
        return pattern;
    }
    if (!at(parser, TOKEN_LAZY) && !at(parser, TOKEN_EXCEPTION))
        return parse_applied_pattern(parser);
    bool is_lazy = advance(parser)->kind == TOKEN_LAZY;
    Decorations decorations = parse_decorations(parser);
    AstPattern *inner =
        is_lazy ? parse_simple_pattern(parser) : parse_pattern_above(parser, LEVEL_APPLICATION);
    AstPattern *pattern =
        new_pattern(parser, is_lazy ? AST_PAT_LAZY : AST_PAT_EXCEPTION, span_from(parser, start));
    pattern->inner = inner;
    return decorate_pattern(parser, pattern, decorations);
}

// Operators

static Level level_of(TokenKind kind) {
    switch (kind) {
    case TOKEN_AS:
        return LEVEL_ALIAS;
    case TOKEN_BAR:
        return LEVEL_OR;
    case TOKEN_COMMA:
        return LEVEL_TUPLE;
    case TOKEN_BRACKET_AT:
        return LEVEL_ATTRIBUTE;
    case TOKEN_COLON_COLON:
        return LEVEL_CONS;
    default:
        return LEVEL_NONE;
    }
}

// The operator here and what follows it, where `left` began at `start`.
static AstPattern *parse_pattern_operator(Parser *parser, const Token *start, AstPattern *left) {
    const Token *op = advance(parser);
    AstPattern *pattern = new_pattern(parser, AST_PAT_TUPLE, SPAN_NONE);
    if (op->kind == TOKEN_AS) {
        pattern->kind = AST_PAT_ALIAS;
        pattern->alias.pattern = left;
        pattern->alias.name = parse_value_name(parser);
    } else if (op->kind == TOKEN_BAR) {
        pattern->kind = AST_PAT_OR;
        pattern->either.left = left;
        pattern->either.right = parse_pattern_above(parser, LEVEL_TUPLE);
    } else {
        Level level = op->kind == TOKEN_COMMA ? LEVEL_ATTRIBUTE : LEVEL_CONS;
        VEC_PUSH(parser->arena, &pattern->items, left);
        do
            VEC_PUSH(parser->arena, &pattern->items, parse_pattern_above(parser, level));
        while (op->kind == TOKEN_COMMA && accept(parser, TOKEN_COMMA));
    }
    pattern->span = span_from(parser, start);
    if (op->kind != TOKEN_COLON_COLON)
        return pattern;
    AstPattern *cons = new_constructor_pattern(parser, path_of_text(parser, "::", op->span));
    cons->construct.argument = pattern;
    cons->span = pattern->span;
    return cons;
}

static AstPattern *parse_pattern_above(Parser *parser, Level lowest) {
    uint32_t entered = nest_enter(parser);
    const Token *start = parser->token;
    AstPattern *pattern = parse_pattern_operand(parser);
    while (level_of(parser->token->kind) >= lowest) {
        if (at(parser, TOKEN_BRACKET_AT)) {
            parse_attributes(parser, &pattern->attributes);
        } else {
            nest_wrap(parser);
            pattern = parse_pattern_operator(parser, start, pattern);
        }
    }
    nest_leave(parser, entered);
    return pattern;
}

AstPattern *parse_pattern(Parser *parser) {
    return parse_pattern_above(parser, LEVEL_ALIAS);
}
