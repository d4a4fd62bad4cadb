#include "compiler/typing/tree/pattern_print.h"
#include "compiler/typing/tree/pattern_parts.h"

#include <inttypes.h>

static bool is_cons(const TypedPattern *pattern) {
    return pattern->kind == TPAT_CONSTRUCT && pattern->construct.arguments.count == 2 &&
           name_is(pattern->construct.constructor->name, "::");
}

static void print_char(Buffer *out, uint8_t byte, uint8_t quote) {
    if (byte == quote || byte == '\\')
        buffer_printf(out, "\\%c", byte);
    else
        buffer_printf(out, byte < ' ' || byte > '~' ? "\\%03d" : "%c", byte);
}

static void print_literal(Buffer *out, Literal literal) {
    static const char *const suffixes[] = {[LITERAL_INT] = "",
                                           [LITERAL_INT32] = "l",
                                           [LITERAL_INT64] = "L",
                                           [LITERAL_NATIVEINT] = "n"};
    if (literal.kind == LITERAL_CHAR) {
        buffer_add_char(out, '\'');
        print_char(out, literal.integer, '\'');
        buffer_add_char(out, '\'');
    } else if (literal.kind == LITERAL_STRING) {
        buffer_add_char(out, '"');
        for (uint32_t i = 0; i < literal.string->length; i++)
            print_char(out, literal.string->text[i], '"');
        buffer_add_char(out, '"');
    } else if (literal.kind == LITERAL_FLOAT) {
        size_t start = out->length;
        buffer_printf(out, "%.12g", literal.real);
        if (!strpbrk(out->bytes + start, ".en"))
            buffer_add_char(out, '.');
    } else {
        buffer_printf(out, "%" PRId64 "%s", literal.integer, suffixes[literal.kind]);
    }
}

static void print_in_parentheses(Buffer *out, const TypedPattern *pattern, bool are_needed) {
    buffer_add_text(out, are_needed ? "(" : "");
    pattern_print(out, pattern);
    buffer_add_text(out, are_needed ? ")" : "");
}

static void print_argument(Buffer *out, const TypedPattern *pattern) {
    bool is_applied = pattern->kind == TPAT_CONSTRUCT || pattern->kind == TPAT_VARIANT ||
                      pattern->kind == TPAT_LAZY;
    buffer_add_char(out, ' ');
    print_in_parentheses(out, pattern, is_applied && pattern_arity(pattern) > 0);
}

static void print_list(Buffer *out, TypedPatternVec items, const char *open, const char *between,
                       const char *close) {
    buffer_add_text(out, open);
    for (uint32_t i = 0; i < items.count; i++) {
        buffer_add_text(out, i > 0 ? between : "");
        pattern_print(out, items.items[i]);
    }
    buffer_add_text(out, close);
}

static void print_construct(Buffer *out, const TypedPattern *pattern) {
    TypedPatternVec arguments = pattern->construct.arguments;
    if (is_cons(pattern)) {
        print_in_parentheses(out, arguments.items[0], is_cons(arguments.items[0]));
        buffer_add_text(out, "::");
        pattern_print(out, arguments.items[1]);
        return;
    }
    buffer_add_text(out, pattern->construct.constructor->name->text);
    if (arguments.count == 1)
        print_argument(out, arguments.items[0]);
    else if (arguments.count > 1)
        print_list(out, arguments, " (", ", ", ")");
}

static void print_record(Buffer *out, const TypedPattern *pattern) {
    uint32_t shown = 0;
    VEC_EACH (field, &pattern->fields) {
        if (field->pattern->kind == TPAT_ANY)
            continue;
        buffer_printf(out, "%s%s=", shown++ ? "; " : "{", field->label->name->text);
        pattern_print(out, field->pattern);
    }
    buffer_add_text(out, shown == 0 ? "_" : shown < pattern_arity(pattern) ? "; _ }" : "}");
}

static void print_alternatives(Buffer *out, const TypedPattern *pattern) {
    if (pattern->kind != TPAT_OR) {
        pattern_print(out, pattern);
        return;
    }
    print_alternatives(out, pattern->either.left);
    buffer_add_char(out, '|');
    print_alternatives(out, pattern->either.right);
}

void pattern_print(Buffer *out, const TypedPattern *pattern) {
    switch (pattern->kind) {
    case TPAT_ANY:
        buffer_add_char(out, '_');
        return;
    case TPAT_VAR:
        buffer_add_text(out, pattern->var    ? pattern->var->name->text
                             : pattern->type ? "`AnyOtherTag"
                                             : "*extension*");
        return;
    case TPAT_ALIAS:
        pattern_print(out, pattern->alias.pattern);
        return;
    case TPAT_LITERAL:
        print_literal(out, pattern->literal);
        return;
    case TPAT_RANGE:
        print_literal(out, (Literal){.kind = LITERAL_CHAR, .integer = pattern->range.first});
        return;
    case TPAT_TUPLE:
        print_list(out, pattern->items, "(", ", ", ")");
        return;
    case TPAT_CONSTRUCT:
        print_construct(out, pattern);
        return;
    case TPAT_VARIANT:
        buffer_printf(out, "`%s", pattern->variant.tag->text);
        if (pattern->variant.argument)
            print_argument(out, pattern->variant.argument);
        return;
    case TPAT_RECORD:
        print_record(out, pattern);
        return;
    case TPAT_ARRAY:
        print_list(out, pattern->items, "[| ", " ; ", " |]");
        return;
    case TPAT_LAZY:
        buffer_add_text(out, "lazy");
        print_argument(out, pattern->lazy);
        return;
    case TPAT_OR:
        buffer_add_char(out, '(');
        print_alternatives(out, pattern);
        buffer_add_char(out, ')');
        return;
    }
}
