// Names, paths and constants.
#include "compiler/syntax/parser.h"

const Longident *new_longident(Parser *parser, const Longident *prefix, Name name) {
    Longident *ident = ARENA_NEW(parser->arena, Longident);
    *ident = (Longident){
        .kind = prefix ? LONGIDENT_DOT : LONGIDENT_NAME, .name = name, .prefix = prefix};
    return ident;
}

AstPath path_of_name(Parser *parser, AstName name) {
    return (AstPath){new_longident(parser, NULL, name.name), name.span};
}

AstPath path_of_text(Parser *parser, const char *text, Span span) {
    return path_of_name(parser, (AstName){name_of(parser->names, text), span});
}

AstPath extend_path(Parser *parser, AstPath prefix, AstName name) {
    return (AstPath){new_longident(parser, prefix.ident, name.name),
                     span_join(prefix.span, name.span)};
}

AstName last_name(AstPath path) {
    return (AstName){path.ident->name, path.span};
}

static AstName parse_name(Parser *parser, TokenKind kind, const char *what) {
    if (!at(parser, kind))
        fail_expecting(parser, what);
    const Token *token = advance(parser);
    return (AstName){token->text, token->span};
}

AstName parse_lowercase(Parser *parser) {
    return parse_name(parser, TOKEN_LOWERCASE, "a lowercase name");
}

AstName parse_uppercase(Parser *parser) {
    return parse_name(parser, TOKEN_UPPERCASE, "a capitalized name");
}

AstName parse_any_case(Parser *parser) {
    return parse_name(parser, at(parser, TOKEN_UPPERCASE) ? TOKEN_UPPERCASE : TOKEN_LOWERCASE,
                      "a name");
}

AstNames parse_lowercase_list(Parser *parser) {
    AstNames names = {0};
    do {
        nest_wrap(parser); // Each may become a node of its own.
        VEC_PUSH(parser->arena, &names, parse_lowercase(parser));
    } while (at(parser, TOKEN_LOWERCASE));
    return names;
}

AstName parse_module_name(Parser *parser) {
    if (at(parser, TOKEN_UNDERSCORE))
        return (AstName){NULL, advance(parser)->span};
    return parse_uppercase(parser);
}

AstName parse_tag(Parser *parser) {
    const Token *start = expect(parser, TOKEN_BACKQUOTE);
    Name name = parse_any_case(parser).name;
    return (AstName){name, span_from(parser, start)};
}

static bool is_operator(TokenKind kind) {
    switch (kind) {
    case TOKEN_PREFIX_OP:
    case TOKEN_COMPARE_OP:
    case TOKEN_CONCAT_OP:
    case TOKEN_ADD_OP:
    case TOKEN_MULTIPLY_OP:
    case TOKEN_POWER_OP:
    case TOKEN_HASH_OP:
    case TOKEN_LET_OP:
    case TOKEN_AND_OP:
    case TOKEN_BANG:
    case TOKEN_PLUS:
    case TOKEN_PLUS_DOT:
    case TOKEN_PLUS_EQUAL:
    case TOKEN_MINUS:
    case TOKEN_MINUS_DOT:
    case TOKEN_STAR:
    case TOKEN_PERCENT:
    case TOKEN_EQUAL:
    case TOKEN_LESS:
    case TOKEN_GREATER:
    case TOKEN_OR:
    case TOKEN_BAR_BAR:
    case TOKEN_AMPERSAND:
    case TOKEN_AMPERSAND_AMPERSAND:
    case TOKEN_COLON_EQUAL:
        return true;
    default:
        return false;
    }
}

// Whether an expression or a pattern can start with this operator.
static bool is_prefix(TokenKind kind) {
    return kind == TOKEN_PREFIX_OP || kind == TOKEN_BANG || kind == TOKEN_LET_OP ||
           kind == TOKEN_PLUS || kind == TOKEN_PLUS_DOT || kind == TOKEN_MINUS ||
           kind == TOKEN_MINUS_DOT;
}

bool at_value_name(const Parser *parser) {
    if (!at(parser, TOKEN_OPEN_PAREN))
        return at(parser, TOKEN_LOWERCASE);
    TokenKind next = peek(parser, 1);
    return next == TOKEN_DOT_OP ||
           (is_operator(next) && (!is_prefix(next) || peek(parser, 2) == TOKEN_CLOSE_PAREN));
}

TokenKind closing_of(TokenKind opening) {
    return opening == TOKEN_OPEN_PAREN     ? TOKEN_CLOSE_PAREN
           : opening == TOKEN_OPEN_BRACKET ? TOKEN_CLOSE_BRACKET
           : opening == TOKEN_OPEN_BRACE   ? TOKEN_CLOSE_BRACE
                                           : TOKEN_EOF;
}

Name index_operator_name(Parser *parser, Name dot_op, TokenKind opening, bool has_many, bool sets) {
    return name_printf(parser->names, "%s%s%s%s%s", dot_op->text, token_spelling(opening),
                       has_many ? ";.." : "", token_spelling(closing_of(opening)),
                       sets ? "<-" : "");
}

static Name parse_operator(Parser *parser) {
    if (is_operator(parser->token->kind))
        return advance(parser)->text;
    Name dot_op = parse_name(parser, TOKEN_DOT_OP, "an operator").name;
    if (closing_of(parser->token->kind) == TOKEN_EOF)
        fail_expecting(parser, "'(', '[' or '{'");
    const Token *opening = advance(parser);
    bool has_many = accept(parser, TOKEN_SEMI);
    if (has_many)
        expect(parser, TOKEN_DOT_DOT);
    expect_closing(parser, closing_of(opening->kind), opening);
    return index_operator_name(parser, dot_op, opening->kind, has_many,
                               accept(parser, TOKEN_LEFT_ARROW));
}

AstName parse_value_name(Parser *parser) {
    const Token *start = parser->token;
    if (!accept(parser, TOKEN_OPEN_PAREN))
        return parse_lowercase(parser);
    Name name = parse_operator(parser);
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    return (AstName){name, span_from(parser, start)};
}

bool at_special_constructor(const Parser *parser) {
    if (at(parser, TOKEN_OPEN_PAREN))
        return peek(parser, 1) == TOKEN_CLOSE_PAREN || peek(parser, 1) == TOKEN_COLON_COLON;
    if (at(parser, TOKEN_OPEN_BRACKET))
        return peek(parser, 1) == TOKEN_CLOSE_BRACKET;
    return at(parser, TOKEN_TRUE) || at(parser, TOKEN_FALSE);
}

AstName parse_constructor_name(Parser *parser) {
    if (!at_special_constructor(parser))
        return parse_name(parser, TOKEN_UPPERCASE, "a constructor");
    const Token *start = advance(parser);
    Name name = start->text;
    if (closing_of(start->kind) != TOKEN_EOF) {
        const char *empty = start->kind == TOKEN_OPEN_PAREN ? "()" : "[]";
        name =
            at(parser, TOKEN_COLON_COLON) ? advance(parser)->text : name_of(parser->names, empty);
        expect_closing(parser, closing_of(start->kind), start);
    }
    return (AstName){name, span_from(parser, start)};
}

static bool at_submodule(const Parser *parser) {
    return at(parser, TOKEN_DOT) && peek(parser, 1) == TOKEN_UPPERCASE;
}

static AstPath parse_submodule(Parser *parser, AstPath prefix) {
    nest_wrap(parser);
    advance(parser);
    return extend_path(parser, prefix, parse_uppercase(parser));
}

AstPath parse_module_path(Parser *parser) {
    AstPath path = path_of_name(parser, parse_uppercase(parser));
    while (at_submodule(parser))
        path = parse_submodule(parser, path);
    return path;
}

static AstPath parse_path_argument(Parser *parser, AstPath functor) {
    nest_wrap(parser);
    const Token *opening = advance(parser);
    Longident *ident = ARENA_NEW(parser->arena, Longident);
    *ident = (Longident){.kind = LONGIDENT_APPLY,
                         .prefix = functor.ident,
                         .argument = parse_applied_module_path(parser).ident};
    expect_closing(parser, TOKEN_CLOSE_PAREN, opening);
    return (AstPath){ident, span_join(functor.span, span_here(parser))};
}

AstPath parse_applied_module_path(Parser *parser) {
    uint32_t entered = nest_enter(parser);
    AstPath path = path_of_name(parser, parse_uppercase(parser));
    while (at_submodule(parser) || at(parser, TOKEN_OPEN_PAREN))
        path = at(parser, TOKEN_DOT) ? parse_submodule(parser, path)
                                     : parse_path_argument(parser, path);
    nest_leave(parser, entered);
    return path;
}

static AstPath parse_lowercase_in(Parser *parser, AstPath (*parse_prefix)(Parser *)) {
    if (!at(parser, TOKEN_UPPERCASE))
        return path_of_name(parser, parse_lowercase(parser));
    AstPath prefix = parse_prefix(parser);
    expect(parser, TOKEN_DOT);
    return extend_path(parser, prefix, parse_lowercase(parser));
}

AstPath parse_label_path(Parser *parser) {
    return parse_lowercase_in(parser, parse_module_path);
}

AstPath parse_type_path(Parser *parser) {
    return parse_lowercase_in(parser, parse_applied_module_path);
}

AstPath parse_module_type_path(Parser *parser) {
    if (!at(parser, TOKEN_UPPERCASE))
        return path_of_name(parser, parse_any_case(parser));
    AstPath path = parse_applied_module_path(parser);
    if (path.ident->kind != LONGIDENT_APPLY && !at(parser, TOKEN_DOT))
        return path;
    expect(parser, TOKEN_DOT);
    return extend_path(parser, path, parse_any_case(parser));
}

AstPath parse_constructor_path(Parser *parser) {
    if (!at(parser, TOKEN_UPPERCASE))
        return path_of_name(parser, parse_constructor_name(parser));
    AstPath path = parse_module_path(parser);
    if (!at(parser, TOKEN_DOT) || peek(parser, 1) != TOKEN_OPEN_PAREN ||
        peek(parser, 2) != TOKEN_COLON_COLON)
        return path;
    advance(parser);
    return extend_path(parser, path, parse_constructor_name(parser));
}

bool at_constant(const Parser *parser) {
    return at(parser, TOKEN_INTEGER) || at(parser, TOKEN_FLOAT) || at(parser, TOKEN_CHAR) ||
           at(parser, TOKEN_STRING);
}

AstConstant parse_constant(Parser *parser) {
    if (!at_constant(parser))
        fail_expecting(parser, "a constant");
    const Token *token = advance(parser);
    AstConstantKind kind = token->kind == TOKEN_INTEGER ? AST_CONST_INTEGER
                           : token->kind == TOKEN_FLOAT ? AST_CONST_FLOAT
                           : token->kind == TOKEN_CHAR  ? AST_CONST_CHAR
                                                        : AST_CONST_STRING;
    return (AstConstant){kind, token->suffix, token->character, token->text, token->span};
}

void negate_constant(Parser *parser, AstConstant *number) {
    const char *text = number->text->text;
    number->text =
        *text == '-' ? name_of(parser->names, text + 1) : name_printf(parser->names, "-%s", text);
}

bool accept_dot_after_module(Parser *parser) {
    return parser->token[-1].kind == TOKEN_UPPERCASE && accept(parser, TOKEN_DOT);
}
