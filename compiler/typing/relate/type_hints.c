#include "compiler/typing/relate/type_hints.h"

#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/unify.h"
#include "compiler/typing/types/type_copy.h"

#define HINT(typer, ...) diagnostics_note((typer)->diagnostics, SPAN_NONE, "Hint: " __VA_ARGS__)

static bool is_predef(Typer *typer, Type *type, PredefType predef) {
    return type_is_constr(type, predef_path(typer, predef));
}

static bool hint_literal(Typer *typer, const AstConstant *constant, Type *expected) {
    static const struct {
        PredefType type;
        const char *suffix;
    } spellings[] = {{PREDEF_INT, ""},
                     {PREDEF_INT32, "l"},
                     {PREDEF_INT64, "L"},
                     {PREDEF_NATIVEINT, "n"},
                     {PREDEF_FLOAT, "."}};
    for (size_t i = 0; constant->kind == AST_CONST_INTEGER && i < COUNT_OF(spellings); i++)
        if (is_predef(typer, expected, spellings[i].type)) {
            HINT(typer, "Write %s%s for that type.", constant->text->text, spellings[i].suffix);
            return true;
        }
    return false;
}

static bool is_reference_to(Typer *typer, const Env *env, Type *type, Type *content) {
    return type->kind == TYPE_CONSTR && name_is(type->constr.path->name, "ref") &&
           type->constr.arguments.count == 1 &&
           type_unifiable(typer, env, type->constr.arguments.items[0], content);
}

// `function` would do if it were given its remaining arguments.
static bool lacks_arguments(Typer *typer, const Env *env, Type *function, Type *expected) {
    if (function->kind != TYPE_ARROW || expected->kind == TYPE_ARROW || expected->kind == TYPE_VAR)
        return false;
    for (int depth = 0; function->kind == TYPE_ARROW && depth < 100; depth++)
        function = type_peek_head(typer, env, function->arrow.result);
    return type_unifiable(typer, env, function, expected);
}

static bool takes_unit(Typer *typer, const Env *env, Type *function, Type *result) {
    return function->kind == TYPE_ARROW &&
           is_predef(typer, type_peek_head(typer, env, function->arrow.parameter), PREDEF_UNIT) &&
           type_unifiable(typer, env, function->arrow.result, result);
}

void hint_at_clash(Typer *typer, const Env *env, const AstExpr *syntax, Type *found,
                   Type *expected) {
    found = type_peek_head(typer, env, found);
    expected = type_peek_head(typer, env, expected);
    if (syntax->kind == AST_EXPR_CONSTANT && hint_literal(typer, &syntax->constant, expected))
        return;
    if (found->kind == TYPE_VAR || expected->kind == TYPE_VAR)
        return;
    if (takes_unit(typer, env, found, expected))
        HINT(typer, "Did you forget to apply it to ()?");
    else if (takes_unit(typer, env, expected, found))
        HINT(typer, "Did you forget to put fun () -> before it?");
    else if (lacks_arguments(typer, env, found, expected))
        HINT(typer, "This is a function: some of its arguments may be missing.");
    else if (is_reference_to(typer, env, found, expected))
        HINT(typer, "This is a reference. To read it, put ! before it.");
}
