// Expressions. Cria keeps sequences and list literals as arrays, and Parsetree as chains.
#include "compiler/ppx/codec.h"

// The fields of an expression's record.
enum { PARTS, LOCATION, INNER_LOCATIONS, ATTRIBUTES, EXPR_SIZE };

static const Constructor constructors[] = {
    [AST_EXPR_IDENT] = BLOCK(0, 1),         [AST_EXPR_CONSTANT] = BLOCK(1, 1),
    [AST_EXPR_LET] = BLOCK(2, 3),           [AST_EXPR_FUNCTION] = BLOCK(3, 3),
    [AST_EXPR_APPLY] = BLOCK(4, 2),         [AST_EXPR_MATCH] = BLOCK(5, 2),
    [AST_EXPR_TRY] = BLOCK(6, 2),           [AST_EXPR_TUPLE] = BLOCK(7, 1),
    [AST_EXPR_CONSTRUCT] = BLOCK(8, 2),     [AST_EXPR_VARIANT] = BLOCK(9, 2),
    [AST_EXPR_RECORD] = BLOCK(10, 2),       [AST_EXPR_FIELD] = BLOCK(11, 2),
    [AST_EXPR_SET_FIELD] = BLOCK(12, 3),    [AST_EXPR_ARRAY] = BLOCK(13, 1),
    [AST_EXPR_IF] = BLOCK(14, 3),           [AST_EXPR_SEQUENCE] = BLOCK(15, 2),
    [AST_EXPR_WHILE] = BLOCK(16, 2),        [AST_EXPR_FOR] = BLOCK(17, 5),
    [AST_EXPR_CONSTRAINT] = BLOCK(18, 2),   [AST_EXPR_COERCE] = BLOCK(19, 3),
    [AST_EXPR_SEND] = BLOCK(20, 2),         [AST_EXPR_NEW] = BLOCK(21, 1),
    [AST_EXPR_SET_VARIABLE] = BLOCK(22, 2), [AST_EXPR_OVERRIDE] = BLOCK(23, 1),
    [AST_EXPR_LET_MODULE] = BLOCK(24, 3),   [AST_EXPR_LET_EXCEPTION] = BLOCK(25, 2),
    [AST_EXPR_ASSERT] = BLOCK(26, 1),       [AST_EXPR_LAZY] = BLOCK(27, 1),
    [AST_EXPR_POLY] = BLOCK(28, 2),         [AST_EXPR_OBJECT] = BLOCK(29, 1),
    [AST_EXPR_NEW_TYPE] = BLOCK(30, 2),     [AST_EXPR_PACK] = BLOCK(31, 1),
    [AST_EXPR_OPEN] = BLOCK(32, 2),         [AST_EXPR_LET_OP] = BLOCK(33, 1),
    [AST_EXPR_EXTENSION] = BLOCK(34, 1),    [AST_EXPR_UNREACHABLE] = CONSTANT(0),
};

// The parts of an expression of this kind that has no attributes; otherwise NULL.
static Datum *plain_parts(const Datum *expr, AstExprKind kind) {
    if (!datum_is_block(expr, 0, EXPR_SIZE) || expr->fields[ATTRIBUTES].kind != DATUM_INTEGER ||
        !datum_is_block(&expr->fields[PARTS], constructors[kind].tag, constructors[kind].size))
        return NULL;
    return expr->fields[PARTS].fields;
}

// Sequences

static void map_sequence(Codec *codec, Datum *fields, AstExpr *sequence) {
    AstExprs *items = &sequence->items;
    for (uint32_t i = 0;; i++) {
        if (codec->reads)
            VEC_PUSH(codec->arena, items, NULL);
        codec_expr(codec, &fields[0], &items->items[i]);
        Datum *rest = NULL;
        if (codec->reads) {
            rest = plain_parts(&fields[1], AST_EXPR_SEQUENCE);
        } else if (i + 2 < items->count) {
            Datum *record = codec_record(codec, &fields[1], EXPR_SIZE);
            Span span = span_join(items->items[i + 1]->span, VEC_LAST(items)->span);
            codec_span(codec, &record[LOCATION], &span);
            rest = CODEC_CASE(codec, &record[PARTS], sequence->kind, constructors);
        }
        if (!rest)
            break;
        fields = rest;
    }
    if (codec->reads)
        VEC_PUSH(codec->arena, items, NULL);
    codec_expr(codec, &fields[1], &VEC_LAST(items));
}

// List literals

static AstExpr *new_constructor(Codec *codec, const char *name, AstExpr *argument, Span span) {
    Longident ident = {LONGIDENT_NAME, name_of(codec->names, name)};
    AstPath path = {arena_copy(&codec->scratch, &ident, sizeof ident), span};
    AstExpr expr = {AST_EXPR_CONSTRUCT, span, .construct = {path, argument}};
    return arena_copy(&codec->scratch, &expr, sizeof expr);
}

static AstExpr *cells_of_list(Codec *codec, const AstExpr *list) {
    AstExpr *rest = new_constructor(codec, "[]", NULL, (Span){list->span.end - 1, list->span.end});
    for (uint32_t i = list->items.count; i-- > 0;) {
        AstExpr *pair = ARENA_NEW(&codec->scratch, AstExpr);
        *pair = (AstExpr){AST_EXPR_TUPLE, span_join(list->items.items[i]->span, list->span)};
        VEC_PUSH(&codec->scratch, &pair->items, list->items.items[i]);
        VEC_PUSH(&codec->scratch, &pair->items, rest);
        rest = new_constructor(codec, "::", pair, i == 0 ? list->span : pair->span);
    }
    rest->attributes = list->attributes;
    return rest;
}

// Whether the parts of a construction name this constructor, with no module.
static bool constructs(const Datum *parts, const char name[2]) {
    if (!parts || !datum_is_block(&parts[0], 0, 2) || !datum_is_block(&parts[0].fields[0], 0, 1))
        return false;
    const Datum *text = parts[0].fields[0].fields;
    return text->kind == DATUM_STRING && text->size == 2 && memcmp(text->bytes, name, 2) == 0;
}

// If the parts are those of `head :: tail`, gives the head and moves them to the tail's.
static Datum *next_item(Datum **parts) {
    if (!constructs(*parts, "::") || !datum_is_block(&(*parts)[1], 0, 1))
        return NULL;
    Datum *pair = plain_parts((*parts)[1].fields, AST_EXPR_TUPLE);
    if (!pair || !datum_is_block(pair, 0, 2))
        return NULL;
    Datum *second = &pair->fields[1];
    if (!datum_is_block(second, 0, 2) || second->fields[1].kind != DATUM_INTEGER)
        return NULL;
    *parts = plain_parts(&second->fields[0], AST_EXPR_CONSTRUCT);
    return &pair->fields[0];
}

// Returns false, having read nothing, unless the construction is a chain of `::` that ends in [].
static bool read_list(Codec *codec, Datum *parts, AstExpr *list) {
    if (map_get(&codec->open_chains, parts))
        return false;
    uint32_t count = 0;
    Datum *rest = parts;
    for (; next_item(&rest); count++)
        codec_spend(codec);
    if (count == 0 || !constructs(rest, "[]") || rest[1].kind != DATUM_INTEGER) {
        while (next_item(&parts) && parts)
            map_put(&codec->scratch, &codec->open_chains, parts, parts);
        return false;
    }
    list->kind = AST_EXPR_LIST;
    VEC_ALLOC(codec->arena, &list->items, count);
    VEC_EACH (item, &list->items)
        codec_expr(codec, next_item(&parts), item);
    return true;
}

static void map_construct(Codec *codec, Datum *fields, AstExpr *expr) {
    if (codec->reads && read_list(codec, fields, expr))
        return;
    codec_simple_path(codec, &fields[0], &expr->construct.path);
    Datum *some = codec_option(codec, &fields[1], expr->construct.argument != NULL);
    if (some)
        codec_expr(codec, codec_skip_single_tuple(codec, some, constructors[AST_EXPR_TUPLE]),
                   &expr->construct.argument);
}

// Bindings and functions

static void map_case(Codec *codec, Datum *datum, AstCase *branch) {
    Datum *fields = codec_record(codec, datum, 3);
    codec_pattern(codec, &fields[0], &branch->pattern);
    codec_optional_expr(codec, &fields[1], &branch->guard);
    codec_expr(codec, &fields[2], &branch->body);
}

static AstExpr *new_false(Codec *codec) {
    Longident name = {LONGIDENT_NAME, name_of(codec->names, "false")};
    AstExpr *expr = ARENA_NEW(codec->arena, AstExpr);
    *expr = (AstExpr){AST_EXPR_CONSTRUCT, codec->enclosing};
    expr->construct.path = (AstPath){arena_copy(codec->arena, &name, sizeof name), expr->span};
    return expr;
}

// A rewriter may make a match with no case, which no value matches. It is read as
// `_ when false -> assert false`. That pattern has no place, which spares it a warning.
static void map_cases(Codec *codec, Datum *datum, AstCases *cases) {
    CODEC_LIST(codec, datum, cases, map_case);
    if (cases->count > 0)
        return;
    AstCase never = {ARENA_NEW(codec->arena, AstPattern), new_false(codec),
                     ARENA_NEW(codec->arena, AstExpr)};
    *never.pattern = (AstPattern){AST_PAT_ANY, SPAN_NONE};
    *never.body = (AstExpr){AST_EXPR_ASSERT, codec->enclosing,
                            .assertion = {new_false(codec), codec->enclosing}};
    VEC_PUSH(codec->arena, cases, never);
}

static void map_coercion(Codec *codec, Datum *fields, AstType **from, AstType **to) {
    codec_optional_type(codec, &fields[0], from);
    codec_type(codec, &fields[1], to);
}

// Only a binding has `abstract_types`.
static void map_annotation(Codec *codec, Datum *datum, AstAnnotation *annotation,
                           AstNames *abstract_types) {
    const Constructor kinds[] = {[false] = BLOCK(0, abstract_types ? 2 : 1), [true] = BLOCK(1, 2)};
    Datum *some = codec_option(codec, datum, annotation->type || annotation->coerce_to);
    if (!some)
        return;
    bool coerces = annotation->coerce_to != NULL;
    Datum *fields = CODEC_CASE(codec, some, coerces, kinds);
    if (coerces) {
        map_coercion(codec, fields, &annotation->type, &annotation->coerce_to);
        return;
    }
    if (abstract_types)
        codec_names(codec, fields++, abstract_types);
    codec_type(codec, fields, &annotation->type);
}

static void map_binding(Codec *codec, Datum *datum, AstBinding *binding) {
    Datum *fields = codec_record(codec, datum, 5);
    Span outer = codec_enter(codec, &fields[4], &binding->span);
    codec_pattern(codec, &fields[0], &binding->pattern);
    codec_expr(codec, &fields[1], &binding->expr);
    map_annotation(codec, &fields[2], &binding->annotation, &binding->abstract_types);
    codec_attributes(codec, &fields[3], &binding->attributes);
    codec_leave(codec, outer);
    // Rewriters written for OCaml before 5.1 put a polymorphic annotation in the pattern.
    const AstPattern *pattern = binding->pattern;
    if (pattern->kind == AST_PAT_CONSTRAINT && pattern->constraint.type->kind == AST_TYPE_POLY &&
        !binding->annotation.type && !binding->annotation.coerce_to) {
        binding->annotation.type = pattern->constraint.type;
        binding->pattern = pattern->constraint.pattern;
    }
}

void codec_bindings(Codec *codec, Datum *datum, AstBindings *bindings) {
    CODEC_LIST(codec, datum, bindings, map_binding);
    codec_require(codec, bindings->count > 0, "a let needs a binding");
}

void codec_item_bindings(Codec *codec, Datum *datum, AstBindings *bindings) {
    codec_bindings(codec, datum, bindings);
    for (uint32_t i = 0; !codec->reads && i < bindings->count; i++, datum = &datum->fields[1]) {
        AstBinding *binding = &bindings->items[i];
        codec_documented(codec, &datum->fields[0].fields[3], &binding->attributes, binding->span,
                         COMMENT_AROUND);
    }
}

static void map_param(Codec *codec, Datum *datum, AstParam *param) {
    static const Constructor kinds[] = {[false] = BLOCK(0, 3), [true] = BLOCK(1, 1)};
    Datum *record = codec_record(codec, datum, 2);
    codec_span(codec, &record[0], &param->span);
    bool is_type = param->new_type.name != NULL;
    Datum *fields = CODEC_CASE(codec, &record[1], is_type, kinds);
    if (is_type) {
        codec_name(codec, &fields[0], &param->new_type);
        return;
    }
    codec_label(codec, &fields[0], &param->label);
    codec_optional_expr(codec, &fields[1], &param->default_value);
    codec_pattern(codec, &fields[2], &param->pattern);
    codec_require(codec, !param->default_value || param->label.kind == LABEL_OPTIONAL,
                  "only an optional parameter has a default");
}

static void map_function(Codec *codec, Datum *fields, AstFunction *function) {
    static const Constructor kinds[] = {[false] = BLOCK(0, 1), [true] = BLOCK(1, 3)};
    CODEC_LIST(codec, &fields[0], &function->params, map_param);
    map_annotation(codec, &fields[1], &function->result, NULL);
    bool has_cases = !function->body;
    Datum *body = CODEC_CASE(codec, &fields[2], has_cases, kinds);
    if (has_cases) {
        map_cases(codec, &body[0], &function->cases);
        codec_span(codec, &body[1], &function->cases_span);
        codec_attributes(codec, &body[2], &function->cases_attributes);
        return;
    }
    codec_expr(codec, &body[0], &function->body);
    VEC_EACH (param, &function->params)
        if (param->pattern)
            return;
    codec_fail(codec, "a function needs a parameter");
}

static void map_argument(Codec *codec, Datum *datum, AstArgument *argument) {
    Datum *pair = codec_record(codec, datum, 2);
    codec_label(codec, &pair[0], &argument->label);
    codec_expr(codec, &pair[1], &argument->value);
}

void codec_arguments(Codec *codec, Datum *datum, AstArguments *arguments) {
    CODEC_LIST(codec, datum, arguments, map_argument);
    codec_require(codec, arguments->count > 0, "an application needs an argument");
}

static void map_binding_op(Codec *codec, Datum *datum, AstBindingOp *binding) {
    Datum *fields = codec_record(codec, datum, 4);
    codec_name(codec, &fields[0], &binding->op);
    codec_pattern(codec, &fields[1], &binding->pattern);
    codec_expr(codec, &fields[2], &binding->expr);
    codec_span(codec, &fields[3], &binding->span);
}

// The record begins like a list cell: the `let`, then the list of each `and`.
static void map_let_op(Codec *codec, Datum *datum, AstExpr *expr) {
    Datum *fields = codec_record(codec, datum, 3);
    Datum list = {DATUM_BLOCK, 0, 2, .fields = fields};
    CODEC_LIST(codec, &list, &expr->let_op.bindings, map_binding_op);
    memmove(fields, list.fields, 2 * sizeof *fields);
    codec_expr(codec, &fields[2], &expr->let_op.body);
}

// The rest

static void map_field(Codec *codec, Datum *datum, AstExprField *field) {
    Datum *pair = codec_record(codec, datum, 2);
    codec_simple_path(codec, &pair[0], &field->label);
    codec_expr(codec, &pair[1], &field->value);
}

static void map_record(Codec *codec, Datum *fields, AstExpr *expr) {
    CODEC_LIST(codec, &fields[0], &expr->record.fields, map_field);
    codec_require(codec, expr->record.fields.count > 0, "a record needs a field");
    codec_optional_expr(codec, &fields[1], &expr->record.base);
}

static void map_access(Codec *codec, Datum *fields, AstExpr *expr) {
    codec_expr(codec, &fields[0], &expr->field.record);
    codec_simple_path(codec, &fields[1], &expr->field.label);
    if (expr->kind == AST_EXPR_SET_FIELD)
        codec_expr(codec, &fields[2], &expr->field.value);
}

static void map_items(Codec *codec, Datum *fields, AstExpr *expr) {
    CODEC_LIST(codec, &fields[0], &expr->items, codec_expr);
    codec_require(codec, expr->kind == AST_EXPR_ARRAY || expr->items.count >= 2,
                  "a tuple needs two parts");
}

static void map_branch(Codec *codec, Datum *fields, AstExpr *expr) {
    codec_expr(codec, &fields[0], &expr->branch.test);
    codec_expr(codec, &fields[1], &expr->branch.if_true);
    codec_optional_expr(codec, &fields[2], &expr->branch.if_false);
}

static void map_for_loop(Codec *codec, Datum *fields, AstExpr *expr) {
    codec_pattern(codec, &fields[0], &expr->for_loop.index);
    codec_expr(codec, &fields[1], &expr->for_loop.first);
    codec_expr(codec, &fields[2], &expr->for_loop.last);
    codec_flag(codec, &fields[3], &expr->for_loop.is_downto);
    codec_expr(codec, &fields[4], &expr->for_loop.body);
}

static void map_assignment(Codec *codec, Datum *fields, AstOverride *assignment) {
    codec_name(codec, &fields[0], &assignment->name);
    codec_expr(codec, &fields[1], &assignment->value);
}

static void map_override(Codec *codec, Datum *datum, AstOverride *override) {
    map_assignment(codec, codec_record(codec, datum, 2), override);
}

// Assert_failure has the innermost location: the last of those that parentheses replaced.
static void map_assertion_span(Codec *codec, Datum *list, AstExpr *expr) {
    if (codec->reads)
        expr->assertion.span = expr->span;
    uint32_t count = codec_list(codec, list, expr->assertion.span.start != expr->span.start);
    for (; count-- > 0; list = &list->fields[1])
        codec_span(codec, &list->fields[0], &expr->assertion.span);
}

static void map_parts(Codec *codec, Datum *fields, AstExpr *expr) {
    switch (expr->kind) {
    case AST_EXPR_UNREACHABLE:
    case AST_EXPR_LIST:
        break;
    case AST_EXPR_IDENT:
    case AST_EXPR_NEW:
        codec_simple_path(codec, &fields[0], &expr->path);
        break;
    case AST_EXPR_CONSTANT:
        codec_constant(codec, &fields[0], &expr->constant);
        break;
    case AST_EXPR_LET:
        codec_flag(codec, &fields[0], &expr->let.is_recursive);
        codec_bindings(codec, &fields[1], &expr->let.bindings);
        codec_expr(codec, &fields[2], &expr->let.body);
        break;
    case AST_EXPR_FUNCTION:
        map_function(codec, fields, CODEC_NODE(codec, &expr->function));
        break;
    case AST_EXPR_APPLY:
        codec_expr(codec, &fields[0], &expr->apply.function);
        codec_arguments(codec, &fields[1], &expr->apply.arguments);
        break;
    case AST_EXPR_MATCH:
    case AST_EXPR_TRY:
        codec_expr(codec, &fields[0], &expr->match.subject);
        map_cases(codec, &fields[1], &expr->match.cases);
        break;
    case AST_EXPR_TUPLE:
    case AST_EXPR_ARRAY:
        map_items(codec, fields, expr);
        break;
    case AST_EXPR_CONSTRUCT:
        map_construct(codec, fields, expr);
        break;
    case AST_EXPR_VARIANT:
        codec_text(codec, &fields[0], &expr->variant.tag);
        codec_optional_expr(codec, &fields[1], &expr->variant.argument);
        break;
    case AST_EXPR_RECORD:
        map_record(codec, fields, expr);
        break;
    case AST_EXPR_FIELD:
    case AST_EXPR_SET_FIELD:
        map_access(codec, fields, expr);
        break;
    case AST_EXPR_IF:
        map_branch(codec, fields, expr);
        break;
    case AST_EXPR_SEQUENCE:
        map_sequence(codec, fields, expr);
        break;
    case AST_EXPR_WHILE:
        codec_expr(codec, &fields[0], &expr->while_loop.test);
        codec_expr(codec, &fields[1], &expr->while_loop.body);
        break;
    case AST_EXPR_FOR:
        map_for_loop(codec, fields, expr);
        break;
    case AST_EXPR_CONSTRAINT:
        codec_expr(codec, &fields[0], &expr->constraint.expr);
        codec_type(codec, &fields[1], &expr->constraint.type);
        break;
    case AST_EXPR_COERCE:
        codec_expr(codec, &fields[0], &expr->constraint.expr);
        map_coercion(codec, &fields[1], &expr->constraint.type, &expr->constraint.coerce_to);
        break;
    case AST_EXPR_POLY:
        codec_expr(codec, &fields[0], &expr->constraint.expr);
        codec_optional_type(codec, &fields[1], &expr->constraint.type);
        break;
    case AST_EXPR_SEND:
        codec_expr(codec, &fields[0], &expr->send.object);
        codec_name(codec, &fields[1], &expr->send.method);
        break;
    case AST_EXPR_SET_VARIABLE:
        map_assignment(codec, fields, &expr->set_variable);
        break;
    case AST_EXPR_OVERRIDE:
        CODEC_LIST(codec, &fields[0], &expr->overrides, map_override);
        break;
    case AST_EXPR_LET_MODULE:
        codec_module_name(codec, &fields[0], &expr->let_module.name);
        codec_module(codec, &fields[1], &expr->let_module.module);
        codec_expr(codec, &fields[2], &expr->let_module.body);
        break;
    case AST_EXPR_LET_EXCEPTION:
        codec_extension_constructor(codec, &fields[0],
                                    CODEC_NODE(codec, &expr->let_exception.constructor));
        codec_expr(codec, &fields[1], &expr->let_exception.body);
        break;
    case AST_EXPR_ASSERT:
        codec_expr(codec, &fields[0], &expr->assertion.test);
        break;
    case AST_EXPR_LAZY:
        codec_expr(codec, &fields[0], &expr->inner);
        break;
    case AST_EXPR_OBJECT:
        codec_class_structure(codec, &fields[0], &expr->object);
        break;
    case AST_EXPR_NEW_TYPE:
        codec_name(codec, &fields[0], &expr->new_type.name);
        codec_expr(codec, &fields[1], &expr->new_type.body);
        break;
    case AST_EXPR_PACK:
        codec_module(codec, &fields[0], &expr->pack);
        break;
    case AST_EXPR_OPEN:
        codec_open(codec, &fields[0], &expr->open.open);
        codec_expr(codec, &fields[1], &expr->open.body);
        break;
    case AST_EXPR_LET_OP:
        map_let_op(codec, &fields[0], expr);
        break;
    case AST_EXPR_EXTENSION:
        codec_extension(codec, &fields[0], &expr->extension);
        break;
    }
}

void codec_method_body(Codec *codec, Datum *datum, AstExpr **slot) {
    AstExpr *expr = CODEC_NODE(codec, slot);
    if (expr->kind == AST_EXPR_LIST)
        expr = cells_of_list(codec, expr);
    Datum *record = codec_record(codec, datum, EXPR_SIZE);
    Span outer = codec_enter(codec, &record[LOCATION], &expr->span);
    map_parts(codec, CODEC_CASE(codec, &record[PARTS], expr->kind, constructors), expr);
    if (expr->kind == AST_EXPR_ASSERT)
        map_assertion_span(codec, &record[INNER_LOCATIONS], expr);
    codec_attributes(codec, &record[ATTRIBUTES], &expr->attributes);
    codec_leave(codec, outer);
}

void codec_expr(Codec *codec, Datum *datum, AstExpr **slot) {
    codec_method_body(codec, datum, slot);
    codec_require(codec, (*slot)->kind != AST_EXPR_POLY, "a method's body stands outside a method");
}

void codec_optional_expr(Codec *codec, Datum *datum, AstExpr **slot) {
    Datum *some = codec_option(codec, datum, *slot != NULL);
    if (some)
        codec_expr(codec, some, slot);
}
