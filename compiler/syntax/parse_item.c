// The items of structures and signatures.
#include "compiler/syntax/parser.h"

// The keywords that start an item, and what follows them: `module type%name[@attribute]`.
typedef struct {
    const Token *start;
    bool has_type; // `module type` or `class type`
    bool is_override;
    Decorations decorations;
} ItemHead;

static ItemHead parse_item_head(Parser *parser) {
    ItemHead head = {.start = advance(parser)};
    TokenKind keyword = head.start->kind;
    head.has_type =
        (keyword == TOKEN_MODULE || keyword == TOKEN_CLASS) && accept(parser, TOKEN_TYPE);
    head.is_override = keyword == TOKEN_OPEN && accept(parser, TOKEN_BANG);
    head.decorations = parse_decorations(parser);
    return head;
}

// The head of the next part of a recursive definition, if an `and` stands here.
static bool accept_and(Parser *parser, ItemHead *head) {
    if (!at(parser, TOKEN_AND))
        return false;
    *head = (ItemHead){.start = advance(parser)};
    parse_attributes(parser, &head->decorations.attributes);
    return true;
}

static bool at_item_keyword(const Parser *parser) {
    switch (parser->token->kind) {
    case TOKEN_VAL:
    case TOKEN_EXTERNAL:
    case TOKEN_TYPE:
    case TOKEN_EXCEPTION:
    case TOKEN_MODULE:
    case TOKEN_OPEN:
    case TOKEN_INCLUDE:
    case TOKEN_CLASS:
        return true;
    default:
        return false;
    }
}

// All the attributes of an item, reading those at its end.
static AstAttributes finish_attributes(Parser *parser, ItemHead head) {
    parse_item_attributes(parser, &head.decorations.attributes);
    return head.decorations.attributes;
}

static AstModuleDecl *finish_module_decl(Parser *parser, ItemHead head, AstName name,
                                         AstModuleType *type) {
    AstModuleDecl *decl = ARENA_NEW(parser->arena, AstModuleDecl);
    *decl = (AstModuleDecl){.name = name, .type = type};
    decl->attributes = finish_attributes(parser, head);
    decl->span = span_from(parser, head.start);
    return decl;
}

// Sets `*is_substitution` if it uses `:=`; without that pointer it may not.
static AstModuleDecl *parse_module_type_decl(Parser *parser, ItemHead head, bool *is_substitution) {
    AstName name = parse_any_case(parser);
    bool substitutes = is_substitution && accept(parser, TOKEN_COLON_EQUAL);
    if (substitutes)
        *is_substitution = true;
    bool is_defined = substitutes || accept(parser, TOKEN_EQUAL);
    return finish_module_decl(parser, head, name, is_defined ? parse_module_type(parser) : NULL);
}

static AstOpen *finish_open(Parser *parser, ItemHead head, AstModuleExpr *module) {
    AstAttributes attributes = finish_attributes(parser, head);
    AstOpen *open = new_open(parser, module, head.is_override, span_from(parser, head.start));
    open->attributes = attributes;
    return open;
}

static AstConstructorDecl *parse_exception_item(Parser *parser, ItemHead head, bool may_rebind) {
    AstConstructorDecl *exception =
        parse_exception(parser, head.start, head.decorations.attributes, may_rebind);
    parse_item_attributes(parser, &exception->attributes);
    return exception;
}

// Structures

static AstStructureItem *new_structure_item(Parser *parser, AstStructureItemKind kind, Span span) {
    AstStructureItem *item = ARENA_NEW(parser->arena, AstStructureItem);
    item->kind = kind;
    item->span = span;
    return item;
}

AstStructure structure_of_expr(Parser *parser, AstExpr *expr) {
    AstStructure structure = {0};
    VEC_PUSH(parser->arena, &structure, new_structure_item(parser, AST_STR_EVAL, expr->span));
    structure.items[0]->expr = expr;
    return structure;
}

static AstStructureItem *extend_structure_item(Parser *parser, AstStructureItem *item,
                                               AstName extension) {
    if (!extension.name)
        return item;
    AstPayload payload = {.kind = AST_PAYLOAD_STRUCTURE};
    VEC_PUSH(parser->arena, &payload.structure, item);
    AstStructureItem *wrapper = new_structure_item(parser, AST_STR_EXTENSION, item->span);
    wrapper->extension = new_extension(parser, extension, payload, item->span);
    return wrapper;
}

static AstModuleBinding *parse_module_binding(Parser *parser, ItemHead head) {
    AstModuleBinding *binding = ARENA_NEW(parser->arena, AstModuleBinding);
    binding->name = parse_module_name(parser);
    binding->module = parse_module_definition(parser);
    binding->attributes = finish_attributes(parser, head);
    binding->span = span_from(parser, head.start);
    return binding;
}

static void parse_module_item(Parser *parser, AstStructureItem *item, ItemHead head) {
    if (head.has_type) {
        item->kind = AST_STR_MODULE_TYPE;
        item->module_type = parse_module_type_decl(parser, head, NULL);
    } else if (accept(parser, TOKEN_REC)) {
        item->kind = AST_STR_REC_MODULES;
        do
            VEC_PUSH(parser->arena, &item->rec_modules, parse_module_binding(parser, head));
        while (accept_and(parser, &head));
    } else {
        item->kind = AST_STR_MODULE;
        item->module = parse_module_binding(parser, head);
    }
}

static AstStructureItem *parse_keyword_item(Parser *parser) {
    ItemHead head = parse_item_head(parser);
    AstAttributes attributes = head.decorations.attributes;
    AstStructureItem *item = ARENA_NEW(parser->arena, AstStructureItem);
    switch (head.start->kind) {
    case TOKEN_VAL:
        parser_fail(parser, head.start->span,
                    "Syntax error: 'val' belongs in a signature; a structure uses 'let'");
    case TOKEN_EXTERNAL:
        item->kind = AST_STR_EXTERNAL;
        item->value = parse_value_decl(parser, head.start, attributes);
        break;
    case TOKEN_TYPE:
        item->kind = at_type_extension(parser) ? AST_STR_TYPE_EXTENSION : AST_STR_TYPE;
        if (item->kind == AST_STR_TYPE)
            item->types = parse_type_group(parser, head.start, attributes, NULL);
        else
            item->type_extension = parse_type_extension(parser, head.start, attributes, true);
        break;
    case TOKEN_EXCEPTION:
        item->kind = AST_STR_EXCEPTION;
        item->exception = parse_exception_item(parser, head, true);
        break;
    case TOKEN_MODULE:
        parse_module_item(parser, item, head);
        break;
    case TOKEN_OPEN:
        item->kind = AST_STR_OPEN;
        item->open = finish_open(parser, head, parse_module_expr(parser));
        break;
    case TOKEN_INCLUDE:
        item->kind = AST_STR_INCLUDE;
        item->include = parse_module_expr(parser);
        item->attributes = finish_attributes(parser, head);
        break;
    default:
        item->kind = head.has_type ? AST_STR_CLASS_TYPE : AST_STR_CLASS;
        item->classes = parse_class_decls(parser, head.start, attributes,
                                          head.has_type ? CLASS_TYPE_DEFINITION : CLASS_DEFINITION);
    }
    item->span = span_from(parser, head.start);
    return extend_structure_item(parser, item, head.decorations.extension);
}

static AstStructureItem *finish_expr_item(Parser *parser, AstExpr *expr) {
    AstStructureItem *item = structure_of_expr(parser, expr).items[0];
    parse_item_attributes(parser, &item->attributes);
    return item;
}

static AstStructureItem *parse_let_item(Parser *parser, bool may_be_expr) {
    if (may_be_expr && at_local_declaration(parser))
        return finish_expr_item(parser, parse_sequence(parser));
    LetHead head = parse_let_head(parser);
    if (at(parser, TOKEN_IN) && may_be_expr)
        return finish_expr_item(parser, parse_let_body(parser, head));
    if (at(parser, TOKEN_IN))
        diagnostics_note(parser->diagnostics, head.start->span,
                         "This 'let' is a definition, which takes no 'in'. To make it an "
                         "expression,\nput 'let () =' or ';;' before it.");
    AstStructureItem *item = new_structure_item(parser, AST_STR_LET, span_from(parser, head.start));
    item->let.is_recursive = head.is_recursive;
    item->let.bindings = head.bindings;
    return extend_structure_item(parser, item, head.extension);
}

// NULL if no item starts here.
static AstStructureItem *parse_structure_item(Parser *parser, bool may_be_expr) {
    const Token *start = parser->token;
    if (at(parser, TOKEN_LET))
        return parse_let_item(parser, may_be_expr);
    if (at_item_keyword(parser))
        return parse_keyword_item(parser);
    if (may_be_expr && at_expr(parser))
        return finish_expr_item(parser, parse_sequence(parser));
    bool is_attribute = at(parser, TOKEN_BRACKET_AT_AT_AT);
    if (!is_attribute && !at(parser, TOKEN_BRACKET_PERCENT_PERCENT))
        return NULL;
    AstStructureItem *item =
        new_structure_item(parser, is_attribute ? AST_STR_ATTRIBUTE : AST_STR_EXTENSION, SPAN_NONE);
    item->attribute = parse_bracketed(parser);
    if (!is_attribute)
        parse_item_attributes(parser, &item->attributes);
    item->span = span_from(parser, start);
    return item;
}

// A bare expression may stand first, or after `;;`.
AstStructure parse_structure(Parser *parser) {
    uint32_t entered = nest_enter(parser);
    AstStructure structure = {0};
    for (bool may_be_expr = true;; may_be_expr = false) {
        while (accept(parser, TOKEN_SEMI_SEMI))
            may_be_expr = true;
        AstStructureItem *item = parse_structure_item(parser, may_be_expr);
        if (!item)
            break;
        VEC_PUSH(parser->arena, &structure, item);
    }
    nest_leave(parser, entered);
    return structure;
}

// Signatures

static AstSignatureItem *extend_signature_item(Parser *parser, AstSignatureItem *item,
                                               AstName extension) {
    if (!extension.name)
        return item;
    AstPayload payload = {.kind = AST_PAYLOAD_SIGNATURE};
    VEC_PUSH(parser->arena, &payload.signature, item);
    AstSignatureItem *wrapper = ARENA_NEW(parser->arena, AstSignatureItem);
    *wrapper = (AstSignatureItem){.kind = AST_SIG_EXTENSION, .span = item->span};
    wrapper->extension = new_extension(parser, extension, payload, item->span);
    return wrapper;
}

static AstModuleDecl *parse_rec_module_decl(Parser *parser, ItemHead head) {
    AstName name = parse_module_name(parser);
    expect(parser, TOKEN_COLON);
    return finish_module_decl(parser, head, name, parse_module_type(parser));
}

static void parse_module_specification(Parser *parser, AstSignatureItem *item, ItemHead head) {
    if (head.has_type) {
        bool is_substitution = false;
        item->module_type = parse_module_type_decl(parser, head, &is_substitution);
        item->kind = is_substitution ? AST_SIG_MODULE_TYPE_SUBST : AST_SIG_MODULE_TYPE;
        return;
    }
    if (accept(parser, TOKEN_REC)) {
        item->kind = AST_SIG_REC_MODULES;
        do
            VEC_PUSH(parser->arena, &item->rec_modules, parse_rec_module_decl(parser, head));
        while (accept_and(parser, &head));
        return;
    }
    AstName name = parse_module_name(parser);
    AstModuleType *type;
    item->kind = AST_SIG_MODULE;
    if (name.name && accept(parser, TOKEN_COLON_EQUAL)) {
        item->kind = AST_SIG_MODULE_SUBST;
        type = new_module_alias(parser, parse_applied_module_path(parser));
    } else if (accept(parser, TOKEN_EQUAL)) {
        type = new_module_alias(parser, parse_module_path(parser));
    } else {
        type = parse_module_declaration(parser);
    }
    item->module = finish_module_decl(parser, head, name, type);
}

static void parse_type_specification(Parser *parser, AstSignatureItem *item, ItemHead head) {
    AstAttributes attributes = head.decorations.attributes;
    if (at_type_extension(parser)) {
        item->kind = AST_SIG_TYPE_EXTENSION;
        item->type_extension = parse_type_extension(parser, head.start, attributes, false);
        return;
    }
    bool is_substitution = false;
    item->types = parse_type_group(parser, head.start, attributes, &is_substitution);
    item->kind = is_substitution ? AST_SIG_TYPE_SUBST : AST_SIG_TYPE;
}

static AstSignatureItem *parse_specification(Parser *parser) {
    ItemHead head = parse_item_head(parser);
    AstAttributes attributes = head.decorations.attributes;
    AstSignatureItem *item = ARENA_NEW(parser->arena, AstSignatureItem);
    switch (head.start->kind) {
    case TOKEN_VAL:
    case TOKEN_EXTERNAL:
        item->kind = AST_SIG_VALUE;
        item->value = parse_value_decl(parser, head.start, attributes);
        break;
    case TOKEN_TYPE:
        parse_type_specification(parser, item, head);
        break;
    case TOKEN_EXCEPTION:
        item->kind = AST_SIG_EXCEPTION;
        item->exception = parse_exception_item(parser, head, false);
        break;
    case TOKEN_MODULE:
        parse_module_specification(parser, item, head);
        break;
    case TOKEN_OPEN:
        item->kind = AST_SIG_OPEN;
        item->open =
            finish_open(parser, head, new_module_ident(parser, parse_applied_module_path(parser)));
        break;
    case TOKEN_INCLUDE:
        item->kind = AST_SIG_INCLUDE;
        item->include = parse_module_type(parser);
        item->attributes = finish_attributes(parser, head);
        break;
    default:
        item->kind = head.has_type ? AST_SIG_CLASS_TYPE : AST_SIG_CLASS;
        item->classes =
            parse_class_decls(parser, head.start, attributes,
                              head.has_type ? CLASS_TYPE_DEFINITION : CLASS_DESCRIPTION);
    }
    item->span = span_from(parser, head.start);
    return extend_signature_item(parser, item, head.decorations.extension);
}

// NULL if no item starts here.
static AstSignatureItem *parse_signature_item(Parser *parser) {
    const Token *start = parser->token;
    if (at_item_keyword(parser))
        return parse_specification(parser);
    bool is_attribute = at(parser, TOKEN_BRACKET_AT_AT_AT);
    if (!is_attribute && !at(parser, TOKEN_BRACKET_PERCENT_PERCENT))
        return NULL;
    AstSignatureItem *item = ARENA_NEW(parser->arena, AstSignatureItem);
    item->kind = is_attribute ? AST_SIG_ATTRIBUTE : AST_SIG_EXTENSION;
    item->attribute = parse_bracketed(parser);
    if (!is_attribute)
        parse_item_attributes(parser, &item->attributes);
    item->span = span_from(parser, start);
    return item;
}

AstSignature parse_signature(Parser *parser) {
    uint32_t entered = nest_enter(parser);
    AstSignature signature = {0};
    for (;;) {
        if (accept(parser, TOKEN_SEMI_SEMI))
            continue;
        AstSignatureItem *item = parse_signature_item(parser);
        if (!item)
            break;
        VEC_PUSH(parser->arena, &signature, item);
    }
    nest_leave(parser, entered);
    return signature;
}
