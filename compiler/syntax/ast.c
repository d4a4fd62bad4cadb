#include "compiler/syntax/ast.h"

#include <stdlib.h>

static void add_longident(Buffer *out, const Longident *path) {
    if (path->kind != LONGIDENT_NAME)
        add_longident(out, path->prefix);
    if (path->kind == LONGIDENT_APPLY) {
        buffer_add_char(out, '(');
        add_longident(out, path->argument);
        buffer_add_char(out, ')');
        return;
    }
    if (path->kind == LONGIDENT_DOT)
        buffer_add_char(out, '.');
    buffer_add_text(out, path->name->text);
}

const char *longident_text(Arena *arena, const Longident *path) {
    Buffer out = {0};
    add_longident(&out, path);
    return buffer_finish(&out, arena);
}

bool ast_attribute_is(const AstAttribute *attribute, const char *name) {
    static const char prefix[] = "ocaml.";
    const char *text = attribute->name.name->text;
    if (strncmp(text, prefix, strlen(prefix)) == 0 && strcmp(text + strlen(prefix), name) == 0)
        return true;
    return strcmp(text, name) == 0;
}

const AstAttribute *ast_find_attribute(const AstAttributes *attributes, const char *name) {
    VEC_EACH (attribute, attributes)
        if (ast_attribute_is(attribute, name))
            return attribute;
    return NULL;
}

const AstExpr *ast_payload_expr(const AstPayload *payload) {
    if (payload->kind != AST_PAYLOAD_STRUCTURE || payload->structure.count != 1)
        return NULL;
    const AstStructureItem *item = payload->structure.items[0];
    return item->kind == AST_STR_EVAL ? item->expr : NULL;
}

Name ast_payload_word(const AstPayload *payload) {
    const AstExpr *expr = ast_payload_expr(payload);
    if (!expr)
        return NULL;
    if (expr->kind == AST_EXPR_CONSTANT && expr->constant.kind == AST_CONST_STRING)
        return expr->constant.text;
    if (expr->kind == AST_EXPR_IDENT && expr->path.ident->kind == LONGIDENT_NAME)
        return expr->path.ident->name;
    return NULL;
}

void ast_apply_warning_attribute(Diagnostics *diagnostics, const AstAttribute *attribute) {
    bool as_errors = ast_attribute_is(attribute, "warnerror");
    if (!as_errors && !ast_attribute_is(attribute, "warning"))
        return;
    Name list = ast_payload_word(&attribute->payload);
    if (!list || !warnings_apply(&diagnostics->warnings, list->text, as_errors))
        diagnostics_warn(diagnostics, attribute->span, WARNING_ATTRIBUTE_PAYLOAD,
                         "illegal payload for attribute '%s'.\nIt takes a string such as \"-8+9\"",
                         attribute->name.name->text);
}

void ast_apply_warning_attributes(Diagnostics *diagnostics, const AstAttributes *attributes) {
    VEC_EACH (attribute, attributes)
        ast_apply_warning_attribute(diagnostics, attribute);
}

void ast_reject_extension(Diagnostics *diagnostics, const AstExtension *extension) {
    Name message = ast_payload_word(&extension->payload);
    if (message && ast_attribute_is(extension, "error"))
        diagnostics_error(diagnostics, extension->name.span, "%s", message->text);
    diagnostics_error(diagnostics, extension->name.span, "Uninterpreted extension '%s'.",
                      extension->name.name->text);
}

static unsigned read_base(const char **text) {
    int letter = (*text)[0] == '0' ? (*text)[1] | 0x20 : 0;
    unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    if (base != 10)
        *text += 2;
    return base;
}

// A decimal literal may be max_int + 1, which wraps to min_int; in the other bases any pattern of
// `bits` bits will do.
bool ast_integer_value(const AstConstant *constant, int bits, int64_t *value) {
    const char *text = constant->text->text;
    bool is_negative = *text == '-';
    text += is_negative;
    unsigned base = read_base(&text);
    uint64_t magnitude = 0, sign_bit = (uint64_t)1 << (bits - 1);
    uint64_t limit = base == 10 ? sign_bit : sign_bit + (sign_bit - 1);
    for (; *text; text++) {
        if (*text == '_')
            continue;
        unsigned digit = (unsigned)(*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10);
        if (magnitude > (limit - digit) / base)
            return false;
        magnitude = magnitude * base + digit;
    }
    uint64_t pattern = is_negative ? 0 - magnitude : magnitude;
    *value = (int64_t)(pattern << (64 - bits)) >> (64 - bits);
    return true;
}

double ast_float_value(const AstConstant *constant) {
    Buffer digits = {0};
    for (const char *at = constant->text->text; *at; at++)
        if (*at != '_')
            buffer_add_char(&digits, *at);
    double value = strtod(buffer_text(&digits), NULL);
    buffer_free(&digits);
    return value;
}
