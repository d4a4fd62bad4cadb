// The parser's entry points, its errors and its limit on depth.
#include "compiler/syntax/parser.h"

void parser_fail(Parser *parser, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(parser->arena, format, arguments);
    va_end(arguments);
    arena_free(&parser->scratch);
    diagnostics_error(parser->diagnostics, span, "%s", message);
}

void fail_expecting(Parser *parser, const char *what) {
    const Token *token = parser->token;
    if (token->kind == TOKEN_DOT && token > parser->first && token[-1].kind == TOKEN_UPPERCASE) {
        token++; // A path may always go on, so the fault is in what follows its dot.
        what = "a name";
    }
    if (token->kind == TOKEN_ERROR)
        parser_fail(parser, token->span, "%s", token->text->text);
    if (!what)
        parser_fail(parser, token->span, "Syntax error");
    parser_fail(parser, token->span, "Syntax error: %s expected%s", what,
                token->kind == TOKEN_EOF ? " before the end of the file" : "");
}

const Token *expect(Parser *parser, TokenKind kind) {
    if (!at(parser, kind))
        fail_expecting(parser, arena_printf(parser->arena, "'%s'", token_spelling(kind)));
    return advance(parser);
}

void expect_closing(Parser *parser, TokenKind kind, const Token *opening) {
    if (!at(parser, kind) && !at(parser, TOKEN_ERROR))
        diagnostics_note(parser->diagnostics, opening->span, "This '%s' might be unmatched",
                         token_spelling(opening->kind));
    expect(parser, kind);
}

Span span_here(const Parser *parser) {
    uint32_t end = parser->token[-1].span.end;
    return (Span){end, end};
}

void nest_wrap(Parser *parser) {
    if (++parser->deepest > PARSE_MAX_DEPTH)
        parser_fail(parser, parser->token->span,
                    "This phrase is nested too deeply: the limit is %d levels", PARSE_MAX_DEPTH);
}

uint32_t nest_enter(Parser *parser) {
    uint32_t deepest_before = parser->deepest;
    parser->deepest = parser->depth++;
    nest_wrap(parser);
    return deepest_before;
}

void nest_leave(Parser *parser, uint32_t entered) {
    parser->depth--;
    parser->deepest = MAX(parser->deepest, entered);
}

uint32_t nest_enter_module(Parser *parser) {
    if (++parser->module_depth > PARSE_MAX_MODULE_DEPTH)
        parser_fail(parser, parser->token->span,
                    "Modules or classes are nested too deeply: the limit is %d levels",
                    PARSE_MAX_MODULE_DEPTH);
    return nest_enter(parser);
}

void nest_leave_module(Parser *parser, uint32_t entered) {
    parser->module_depth--;
    nest_leave(parser, entered);
}

static void start(Parser *parser, SourceFile *file) {
    Tokens tokens = lex_file(&parser->scratch, parser->names, parser->diagnostics, file);
    parser->token = parser->first = tokens.items;
    parser->last = &VEC_LAST(&tokens);
    parser->indexes_unchecked = file->dialect.indexes_unchecked;
}

static void finish(Parser *parser) {
    if (!at(parser, TOKEN_EOF))
        fail_expecting(parser, NULL);
    arena_free(&parser->scratch);
}

AstStructure parse_implementation(Arena *arena, NameTable *names, Diagnostics *diagnostics,
                                  SourceFile *file) {
    Parser parser = {.arena = arena, .names = names, .diagnostics = diagnostics};
    start(&parser, file);
    AstStructure structure = parse_structure(&parser);
    finish(&parser);
    return structure;
}

static AstStructureItem *parse_directive(Parser *parser) {
    const Token *hash = advance(parser);
    AstName name = parse_any_case(parser);
    name.name = name_printf(parser->names, "#%s", name.name->text);
    AstPayload payload = {AST_PAYLOAD_STRUCTURE};
    AstExpr *argument = new_expr(parser, AST_EXPR_IDENT, parser->token->span);
    if (at_constant(parser)) {
        argument->kind = AST_EXPR_CONSTANT;
        argument->constant = parse_constant(parser);
    } else if (at(parser, TOKEN_TRUE) || at(parser, TOKEN_FALSE)) {
        argument->path = path_of_name(parser, parse_constructor_name(parser));
    } else if (at(parser, TOKEN_LOWERCASE) || at(parser, TOKEN_UPPERCASE)) {
        argument->path = parse_module_type_path(parser);
    } else {
        argument = NULL;
    }
    if (argument)
        payload.structure = structure_of_expr(parser, argument);
    AstStructureItem *item = ARENA_NEW(parser->arena, AstStructureItem);
    *item = (AstStructureItem){AST_STR_EXTENSION, span_from(parser, hash)};
    item->extension = new_extension(parser, name, payload, item->span);
    return item;
}

AstStructure parse_script(Arena *arena, NameTable *names, Diagnostics *diagnostics,
                          SourceFile *file) {
    Parser parser = {.arena = arena, .names = names, .diagnostics = diagnostics};
    start(&parser, file);
    AstStructure script = parse_structure(&parser);
    while (at(&parser, TOKEN_HASH)) {
        VEC_PUSH(arena, &script, parse_directive(&parser));
        AstStructure more = parse_structure(&parser);
        VEC_EACH (item, &more)
            VEC_PUSH(arena, &script, *item);
    }
    finish(&parser);
    return script;
}

AstSignature parse_interface(Arena *arena, NameTable *names, Diagnostics *diagnostics,
                             SourceFile *file) {
    Parser parser = {.arena = arena, .names = names, .diagnostics = diagnostics};
    start(&parser, file);
    AstSignature signature = parse_signature(&parser);
    finish(&parser);
    return signature;
}
