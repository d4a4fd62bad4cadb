// Explaining why two types differ.
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/unify.h"

enum { MESSAGE_WIDTH = 72 };

const char *type_escape_text(Typer *typer, Escape escape) {
    Arena *arena = typer->arena;
    switch (escape.kind) {
    case ESCAPE_CONSTRUCTOR:
        return arena_printf(arena, "The type constructor %s would escape its scope",
                            path_text(typer, escape.path));
    case ESCAPE_MODULE_TYPE:
        return arena_printf(arena, "The module type %s would escape its scope",
                            path_text(typer, escape.path));
    case ESCAPE_UNIVAR:
        return arena_printf(arena, "The universal variable %s would escape its scope",
                            type_text(typer, escape.type));
    case ESCAPE_EQUATION:
        return arena_printf(
            arena,
            "This use of %s is ambiguous: it relies on a GADT equation, and would be seen\n"
            "outside the case that has it. Add a type annotation.",
            type_text(typer, escape.type));
    case ESCAPE_NONE:
        break;
    }
    UNREACHABLE();
}

// "t", or "t = int list" for an abbreviation.
static const char *with_expansion(Typer *typer, const Env *env, TypePrinter *printer, Type *type) {
    const char *text = type_printer_text(printer, type);
    Type *head = type_peek_head(typer, env, type);
    if (head == type_repr(type))
        return text;
    const char *expansion = type_printer_text(printer, head);
    return strcmp(text, expansion) == 0 ? text
                                        : arena_printf(typer->arena, "%s = %s", text, expansion);
}

static void explain(Buffer *out, Typer *typer, TypePrinter *printer, const TypeMismatch *mismatch) {
    const char *side = mismatch->on_left ? "first" : "second";
    const char *name = mismatch->name ? mismatch->name->text : NULL;
    switch (mismatch->kind) {
    case MISMATCH_CLASH:
        return;
    case MISMATCH_OCCURS:
        buffer_printf(out, "\nThe type variable %s",
                      type_printer_text(printer, mismatch->variable));
        buffer_printf(out, " occurs inside %s", type_printer_text(printer, mismatch->type));
        return;
    case MISMATCH_ESCAPE:
        buffer_printf(out, "\n%s", type_escape_text(typer, mismatch->escape));
        return;
    case MISMATCH_MISSING_TAG:
        buffer_printf(out, "\nThe %s variant type does not allow the tag `%s", side, name);
        return;
    case MISMATCH_TAG_ARGUMENTS:
        buffer_printf(out, "\nThey differ in the argument of the tag `%s", name);
        return;
    case MISMATCH_TAG_HASH:
        buffer_printf(out, "\nThe tag `%s has the same hash as another: rename one of them", name);
        return;
    case MISMATCH_NO_COMMON_TAG:
        buffer_add_text(out, "\nThese two variant types have no tag in common");
        return;
    case MISMATCH_FIXED_ROW:
        buffer_printf(
            out, "\nThe %s variant type is private or universal, so its tags cannot change", side);
        if (name)
            buffer_printf(out, " for `%s", name);
        return;
    case MISMATCH_OPENNESS:
        buffer_printf(out, "\nThe %s variant type is open, and the other is not", side);
        return;
    case MISMATCH_MISSING_METHOD:
        buffer_printf(out, "\nThe %s object type has no method %s", side, name);
        return;
    case MISMATCH_METHOD_TYPES:
        buffer_printf(out, "\nThey differ in the type of the method %s", name);
        return;
    }
}

static bool innermost_pair_helps(const TypeMismatch *mismatch) {
    MismatchKind kind = mismatch->kind;
    return mismatch->trace.count > 1 && kind != MISMATCH_OCCURS && kind != MISMATCH_ESCAPE;
}

const char *type_mismatch_text(Typer *typer, const Env *env, const TypeMismatch *mismatch,
                               const char *left_intro, const char *right_intro) {
    TypePrinter *printer = type_printer_new(typer);
    Buffer out = {0};
    if (mismatch->trace.count == 0)
        return "The types differ";
    TypePair whole = VEC_LAST(&mismatch->trace), part = mismatch->trace.items[0];
    const char *left = with_expansion(typer, env, printer, whole.left);
    const char *right = with_expansion(typer, env, printer, whole.right);
    size_t length = strlen(left_intro) + strlen(left) + strlen(right_intro) + strlen(right);
    buffer_printf(&out, "%s %s%c%s %s", left_intro, left, length > MESSAGE_WIDTH ? '\n' : ' ',
                  right_intro, right);
    if (innermost_pair_helps(mismatch)) {
        const char *left_part = with_expansion(typer, env, printer, part.left);
        const char *right_part = with_expansion(typer, env, printer, part.right);
        if (strcmp(left_part, left) != 0 || strcmp(right_part, right) != 0)
            buffer_printf(&out, "\nType %s is not compatible with type %s", left_part, right_part);
    }
    explain(&out, typer, printer, mismatch);
    return buffer_finish(&out, typer->arena);
}
