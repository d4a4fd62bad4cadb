// Functions, and the expressions that start with `let`.
#include "compiler/syntax/parser.h"

// Parameters

bool at_param(const Parser *parser) {
    return at_simple_pattern(parser) || at(parser, TOKEN_LABEL) || at(parser, TOKEN_TILDE) ||
           at(parser, TOKEN_OPTIONAL_LABEL) || at(parser, TOKEN_QUESTION);
}

// After the pattern of `(pattern : type = default)`, where the pattern began at `start`.
static void parse_param_rest(Parser *parser, AstParam *param, const Token *start) {
    if (accept(parser, TOKEN_COLON)) {
        AstType *type = parse_type(parser);
        param->pattern = constrain_pattern(parser, param->pattern, type, span_from(parser, start));
    }
    if (param->label.kind == LABEL_OPTIONAL && accept(parser, TOKEN_EQUAL))
        param->default_value = parse_sequence(parser);
    expect_closing(parser, TOKEN_CLOSE_PAREN, start - 1);
}

// ~x, ?x, ~(x : type) or ?(x : type = default)
static void parse_punned_param(Parser *parser, AstParam *param) {
    param->label.kind = advance(parser)->kind == TOKEN_TILDE ? LABEL_NAMED : LABEL_OPTIONAL;
    bool has_parentheses = accept(parser, TOKEN_OPEN_PAREN);
    const Token *start = parser->token;
    AstName name = parse_lowercase(parser);
    param->label.name = name.name;
    param->pattern = new_variable_pattern(parser, name);
    if (has_parentheses)
        parse_param_rest(parser, param, start);
}

// ?label:x, ?label:_ or ?label:(pattern : type = default)
static void parse_optional_param(Parser *parser, AstParam *param) {
    param->label = (ArgLabel){LABEL_OPTIONAL, advance(parser)->text};
    if (accept(parser, TOKEN_OPEN_PAREN)) {
        const Token *start = parser->token;
        param->pattern = parse_pattern(parser);
        parse_param_rest(parser, param, start);
    } else if (at(parser, TOKEN_UNDERSCORE)) {
        param->pattern = parse_simple_pattern(parser);
    } else {
        param->pattern = new_variable_pattern(parser, parse_lowercase(parser));
    }
}

AstParam parse_value_param(Parser *parser) {
    const Token *start = parser->token;
    AstParam param = {0};
    if (at(parser, TOKEN_TILDE) || at(parser, TOKEN_QUESTION)) {
        parse_punned_param(parser, &param);
    } else if (at(parser, TOKEN_OPTIONAL_LABEL)) {
        parse_optional_param(parser, &param);
    } else {
        if (at(parser, TOKEN_LABEL))
            param.label = (ArgLabel){LABEL_NAMED, advance(parser)->text};
        param.pattern = parse_simple_pattern(parser);
    }
    param.span = span_from(parser, start);
    return param;
}

// (type a b)
static void parse_type_param_group(Parser *parser, AstParams *params) {
    const Token *start = advance(parser);
    advance(parser);
    AstNames names = parse_lowercase_list(parser);
    expect_closing(parser, TOKEN_CLOSE_PAREN, start);
    VEC_EACH (name, &names)
        VEC_PUSH(parser->arena, params,
                 (AstParam){.new_type = *name, .span = span_from(parser, start)});
}

static AstFunction *parse_params(Parser *parser) {
    AstFunction *function = ARENA_NEW(parser->arena, AstFunction);
    do {
        nest_wrap(parser); // Each is an arrow in the function's type.
        if (at(parser, TOKEN_OPEN_PAREN) && peek(parser, 1) == TOKEN_TYPE)
            parse_type_param_group(parser, &function->params);
        else
            VEC_PUSH(parser->arena, &function->params, parse_value_param(parser));
    } while (at_param(parser));
    return function;
}

// Functions

AstExpr *new_abstract_types(Parser *parser, AstNames names, AstExpr *body, Span span) {
    for (uint32_t i = names.count; i-- > 0;) {
        AstExpr *expr = new_expr(parser, AST_EXPR_NEW_TYPE, span);
        expr->new_type.name = names.items[i];
        expr->new_type.body = body;
        body = expr;
    }
    return body;
}

static bool takes_a_value(const AstFunction *function) {
    VEC_EACH (param, &function->params)
        if (!param->new_type.name)
            return true;
    return !function->body;
}

static AstExpr *new_function(Parser *parser, AstFunction *function, Span span) {
    if (takes_a_value(function)) {
        AstExpr *expr = new_expr(parser, AST_EXPR_FUNCTION, span);
        expr->function = function;
        return expr;
    }
    AstNames names = {0};
    VEC_EACH (param, &function->params)
        VEC_PUSH(parser->arena, &names, param->new_type);
    AstExpr *body = annotate_expr(parser, function->body, function->result, function->body->span);
    return new_abstract_types(parser, names, body, span);
}

// A `function` that is the whole body adds one more parameter to the same function.
static void parse_function_body(Parser *parser, AstFunction *function) {
    if (!at(parser, TOKEN_FUNCTION) || peek(parser, 1) == TOKEN_PERCENT) {
        function->body = parse_sequence(parser);
        return;
    }
    const Token *start = advance(parser);
    parse_attributes(parser, &function->cases_attributes);
    function->cases = parse_cases(parser);
    function->cases_span = span_from(parser, start);
}

AstExpr *parse_fun(Parser *parser) {
    const Token *start = advance(parser);
    Decorations decorations = parse_decorations(parser);
    AstFunction *function = parse_params(parser);
    if (accept(parser, TOKEN_COLON))
        function->result.type = parse_atomic_type(parser);
    expect(parser, TOKEN_ARROW);
    parse_function_body(parser, function);
    return decorate_expr(parser, new_function(parser, function, span_from(parser, start)),
                         decorations);
}

AstExpr *parse_function(Parser *parser) {
    const Token *start = advance(parser);
    Decorations decorations = parse_decorations(parser);
    AstFunction *function = ARENA_NEW(parser->arena, AstFunction);
    function->cases = parse_cases(parser);
    function->cases_span = span_from(parser, start);
    return decorate_expr(parser, new_function(parser, function, function->cases_span), decorations);
}

AstExpr *parse_definition(Parser *parser) {
    if (!at_param(parser)) {
        expect(parser, TOKEN_EQUAL);
        return parse_sequence(parser);
    }
    uint32_t entered = nest_enter(parser);
    const Token *start = parser->token;
    AstFunction *function = parse_params(parser);
    function->result = parse_annotation(parser);
    expect(parser, TOKEN_EQUAL);
    parse_function_body(parser, function);
    nest_leave(parser, entered);
    return new_function(parser, function, span_from(parser, start));
}

// Bindings

// Reads the name being defined, unless it only starts a larger pattern.
static bool accept_defined_name(Parser *parser, AstName *name) {
    if (!at_value_name(parser))
        return false;
    const Token *start = parser->token;
    *name = parse_value_name(parser);
    if (!at(parser, TOKEN_AS) && !at(parser, TOKEN_COMMA) && !at(parser, TOKEN_BAR) &&
        !at(parser, TOKEN_COLON_COLON) && !at(parser, TOKEN_BRACKET_AT))
        return true;
    parser->token = start;
    return false;
}

// What `let x` stands for in `let* x in` and `let%name x in`.
static bool at_end_of_pun(const Parser *parser) {
    return !at_param(parser) && !at(parser, TOKEN_EQUAL) && !at(parser, TOKEN_COLON) &&
           !at(parser, TOKEN_COLON_GREATER);
}

static void parse_name_annotation(Parser *parser, AstBinding *binding) {
    if (accept(parser, TOKEN_COLON)) {
        if (accept(parser, TOKEN_TYPE)) {
            binding->abstract_types = parse_lowercase_list(parser);
            expect(parser, TOKEN_DOT);
            binding->annotation.type = parse_type(parser);
            return;
        }
        binding->annotation.type = parse_poly_type(parser, parse_type);
        if (binding->annotation.type->kind == AST_TYPE_POLY)
            return;
    }
    if (accept(parser, TOKEN_COLON_GREATER))
        binding->annotation.coerce_to = parse_type(parser);
}

// The pattern of a binding that defines no single name. Only a simple one may have a type.
static AstPattern *parse_bound_pattern(Parser *parser, AstType **type) {
    const Token *start = parser->token;
    if (at(parser, TOKEN_EXCEPTION))
        fail_expecting(parser, "a pattern");
    AstPattern *pattern = parse_pattern(parser);
    bool is_bare_compound =
        (pattern->kind == AST_PAT_TUPLE &&
         pattern->items.items[0]->span.start == start->span.start) ||
        (pattern->kind == AST_PAT_ALIAS && pattern->alias.name.span.end == pattern->span.end);
    if (!is_bare_compound && accept(parser, TOKEN_COLON))
        *type = parse_type(parser);
    return pattern;
}

static void parse_binding(Parser *parser, AstBinding *binding, bool may_pun) {
    AstName name;
    if (accept_defined_name(parser, &name)) {
        binding->pattern = new_variable_pattern(parser, name);
        if (may_pun && at_end_of_pun(parser)) {
            binding->expr = new_ident(parser, path_of_name(parser, name));
            return;
        }
        if (at_param(parser)) {
            binding->expr = parse_definition(parser);
            return;
        }
        parse_name_annotation(parser, binding);
    } else {
        binding->pattern = parse_bound_pattern(parser, &binding->annotation.type);
    }
    expect(parser, TOKEN_EQUAL);
    binding->expr = parse_sequence(parser);
}

LetHead parse_let_head(Parser *parser) {
    LetHead head = {.start = advance(parser)};
    Decorations decorations = parse_decorations(parser);
    head.extension = decorations.extension;
    head.is_recursive = accept(parser, TOKEN_REC);
    AstBinding binding = {.attributes = decorations.attributes};
    for (const Token *start = head.start;;) {
        parse_binding(parser, &binding, head.extension.name != NULL);
        parse_item_attributes(parser, &binding.attributes);
        binding.span = span_from(parser, start);
        if (head.bindings.count == 0 && !at(parser, TOKEN_AND)) {
            // Most have one binding, and a vector that grows starts with room for several.
            head.bindings =
                (AstBindings){arena_copy(parser->arena, &binding, sizeof binding), 1, 1};
            return head;
        }
        VEC_PUSH(parser->arena, &head.bindings, binding);
        if (!at(parser, TOKEN_AND))
            return head;
        start = advance(parser);
        binding = (AstBinding){0};
        parse_attributes(parser, &binding.attributes);
    }
}

static AstExpr *parse_in(Parser *parser, const Token *let) {
    if (!at(parser, TOKEN_IN) && !at(parser, TOKEN_ERROR))
        diagnostics_note(parser->diagnostics, let->span, "This '%s' is local, so it needs an 'in'",
                         let->text->text);
    expect(parser, TOKEN_IN);
    return parse_sequence(parser);
}

AstExpr *parse_let_body(Parser *parser, LetHead head) {
    AstExpr *expr = new_expr(parser, AST_EXPR_LET, SPAN_NONE);
    expr->let.is_recursive = head.is_recursive;
    expr->let.bindings = head.bindings;
    expr->let.body = parse_in(parser, head.start);
    expr->span = span_from(parser, head.start);
    return decorate_expr(parser, expr, (Decorations){.extension = head.extension});
}

bool at_local_declaration(const Parser *parser) {
    TokenKind next = peek(parser, 1);
    return next == TOKEN_OPEN || next == TOKEN_MODULE || next == TOKEN_EXCEPTION;
}

static AstExpr *parse_local_declaration(Parser *parser) {
    const Token *start = advance(parser), *keyword = advance(parser);
    bool is_override = keyword->kind == TOKEN_OPEN && accept(parser, TOKEN_BANG);
    Decorations decorations = parse_decorations(parser);
    AstExpr *expr;
    if (keyword->kind == TOKEN_OPEN) {
        expr = new_expr(parser, AST_EXPR_OPEN, SPAN_NONE);
        AstModuleExpr *module = parse_module_expr(parser);
        expr->open.open = new_open(parser, module, is_override, span_from(parser, keyword));
        expr->open.body = parse_in(parser, start);
    } else if (keyword->kind == TOKEN_MODULE) {
        expr = new_expr(parser, AST_EXPR_LET_MODULE, SPAN_NONE);
        expr->let_module.name = parse_module_name(parser);
        expr->let_module.module = parse_module_definition(parser);
        expr->let_module.body = parse_in(parser, start);
    } else {
        expr = new_expr(parser, AST_EXPR_LET_EXCEPTION, SPAN_NONE);
        expr->let_exception.constructor =
            parse_exception(parser, parser->token, (AstAttributes){0}, false);
        expr->let_exception.body = parse_in(parser, start);
    }
    expr->span = span_from(parser, start);
    return decorate_expr(parser, expr, decorations);
}

AstExpr *parse_let(Parser *parser) {
    if (at_local_declaration(parser))
        return parse_local_declaration(parser);
    return parse_let_body(parser, parse_let_head(parser));
}

// Binding operators

static AstBindingOp parse_binding_op(Parser *parser) {
    const Token *op = advance(parser), *start = parser->token;
    AstBindingOp binding = {.op = {op->text, op->span}};
    AstName name;
    if (accept_defined_name(parser, &name) && !at(parser, TOKEN_COLON)) {
        binding.pattern = new_variable_pattern(parser, name);
        binding.expr = at_end_of_pun(parser) ? new_ident(parser, path_of_name(parser, name))
                                             : parse_definition(parser);
    } else {
        parser->token = start;
        AstType *type = NULL;
        binding.pattern = parse_bound_pattern(parser, &type);
        if (type)
            binding.pattern =
                constrain_pattern(parser, binding.pattern, type, span_from(parser, start));
        expect(parser, TOKEN_EQUAL);
        binding.expr = parse_sequence(parser);
    }
    binding.span = span_from(parser, op);
    return binding;
}

AstExpr *parse_let_operator(Parser *parser) {
    const Token *start = parser->token;
    AstExpr *expr = new_expr(parser, AST_EXPR_LET_OP, SPAN_NONE);
    do {
        nest_wrap(parser);
        VEC_PUSH(parser->arena, &expr->let_op.bindings, parse_binding_op(parser));
    } while (at(parser, TOKEN_AND_OP));
    expr->let_op.body = parse_in(parser, start);
    expr->span = span_from(parser, start);
    expr->let_op.bindings.items[0].span = expr->span;
    return expr;
}
