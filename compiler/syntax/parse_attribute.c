// Attributes and extension nodes.
#include "compiler/syntax/parser.h"

static Name parse_word(Parser *parser) {
    if (token_is_keyword(parser->token->kind))
        return advance(parser)->text;
    return parse_any_case(parser).name;
}

// word.word.word
static AstName parse_attribute_name(Parser *parser) {
    const Token *start = parser->token;
    parse_word(parser);
    while (accept(parser, TOKEN_DOT))
        parse_word(parser);
    Buffer text = {0};
    for (const Token *token = start; token < parser->token; token++)
        buffer_add_text(&text, token->text->text);
    Name name = name_of(parser->names, buffer_text(&text));
    buffer_free(&text);
    return (AstName){name, span_from(parser, start)};
}

static bool at_signature_or_end(const Parser *parser) {
    return token_is_keyword(parser->token->kind) || at(parser, TOKEN_CLOSE_BRACKET) ||
           at(parser, TOKEN_SEMI_SEMI) || at(parser, TOKEN_BRACKET_AT_AT_AT) ||
           at(parser, TOKEN_BRACKET_PERCENT_PERCENT);
}

static AstPayload parse_payload(Parser *parser) {
    AstPayload payload = {0};
    if (accept(parser, TOKEN_QUESTION)) {
        payload.kind = AST_PAYLOAD_PATTERN;
        payload.pattern = parse_pattern(parser);
        payload.guard = accept(parser, TOKEN_WHEN) ? parse_sequence(parser) : NULL;
    } else if (!accept(parser, TOKEN_COLON)) {
        payload.kind = AST_PAYLOAD_STRUCTURE;
        payload.structure = parse_structure(parser);
    } else if (at_signature_or_end(parser)) {
        payload.kind = AST_PAYLOAD_SIGNATURE;
        payload.signature = parse_signature(parser);
    } else {
        payload.kind = AST_PAYLOAD_TYPE;
        payload.type = parse_type(parser);
    }
    return payload;
}

AstExtension *new_extension(Parser *parser, AstName name, AstPayload payload, Span span) {
    AstExtension *extension = ARENA_NEW(parser->arena, AstExtension);
    *extension = (AstExtension){name, payload, span};
    return extension;
}

AstAttribute *parse_bracketed(Parser *parser) {
    const Token *start = advance(parser);
    AstName name = parse_attribute_name(parser);
    AstPayload payload = parse_payload(parser);
    expect_closing(parser, TOKEN_CLOSE_BRACKET, start);
    return new_extension(parser, name, payload, span_from(parser, start));
}

void parse_attributes(Parser *parser, AstAttributes *attributes) {
    while (at(parser, TOKEN_BRACKET_AT))
        VEC_PUSH(parser->arena, attributes, *parse_bracketed(parser));
}

void parse_item_attributes(Parser *parser, AstAttributes *attributes) {
    while (at(parser, TOKEN_BRACKET_AT_AT))
        VEC_PUSH(parser->arena, attributes, *parse_bracketed(parser));
}

void add_attributes(Parser *parser, AstAttributes *attributes, AstAttributes more) {
    VEC_EACH (attribute, &more)
        VEC_PUSH(parser->arena, attributes, *attribute);
}

Decorations parse_decorations(Parser *parser) {
    Decorations decorations = {0};
    if (accept(parser, TOKEN_PERCENT))
        decorations.extension = parse_attribute_name(parser);
    parse_attributes(parser, &decorations.attributes);
    return decorations;
}

AstExpr *decorate_expr(Parser *parser, AstExpr *expr, Decorations decorations) {
    add_attributes(parser, &expr->attributes, decorations.attributes);
    if (!decorations.extension.name)
        return expr;
    AstPayload payload = {AST_PAYLOAD_STRUCTURE, .structure = structure_of_expr(parser, expr)};
    AstExpr *wrapper = new_expr(parser, AST_EXPR_EXTENSION, expr->span);
    wrapper->extension = new_extension(parser, decorations.extension, payload, expr->span);
    return wrapper;
}

AstPattern *decorate_pattern(Parser *parser, AstPattern *pattern, Decorations decorations) {
    add_attributes(parser, &pattern->attributes, decorations.attributes);
    if (!decorations.extension.name)
        return pattern;
    AstPayload payload = {AST_PAYLOAD_PATTERN, .pattern = pattern};
    AstPattern *wrapper = new_pattern(parser, AST_PAT_EXTENSION, pattern->span);
    wrapper->extension = new_extension(parser, decorations.extension, payload, pattern->span);
    return wrapper;
}

AstType *decorate_type(Parser *parser, AstType *type, Decorations decorations) {
    add_attributes(parser, &type->attributes, decorations.attributes);
    if (!decorations.extension.name)
        return type;
    AstPayload payload = {AST_PAYLOAD_TYPE, .type = type};
    AstType *wrapper = new_type(parser, AST_TYPE_EXTENSION, type->span);
    wrapper->extension = new_extension(parser, decorations.extension, payload, type->span);
    return wrapper;
}
