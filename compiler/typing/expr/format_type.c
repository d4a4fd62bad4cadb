// A string where a format is expected: its type is that of the constructors it is parsed into.
#include "compiler/typing/expr/disambiguate.h"
#include "compiler/typing/format/format_parse.h"
#include "compiler/typing/types/unit.h"

typedef struct {
    const Goal *goal;
    Path *library; // CamlinternalFormatBasics
} FormatTyper;

static const ConstructorDescription *find_constructor(const FormatTyper *format,
                                                      const FormatTerm *term) {
    Typer *typer = format->goal->typer;
    Path *type = path_dot(typer, format->library, typer_name(typer, term->type));
    Name name = typer_name(typer, term->name);
    ConstructorVec constructors = env_find_constructors(typer, format->goal->env, type);
    VEC_EACH (constructor, &constructors)
        if ((*constructor)->name == name)
            return *constructor;
    REJECT(typer, format->goal->syntax->span, "CamlinternalFormatBasics has no constructor %s",
           term->name);
}

static TypedExpr *type_term(const FormatTyper *format, const FormatTerm *term, Type *expected);

static TypedExprVec type_parts(const FormatTyper *format, const FormatTerm *term, TypeVec types) {
    TypedExprVec parts;
    VEC_ALLOC(format->goal->typer->arena, &parts, term->count);
    ASSERT(types.count == term->count);
    for (uint32_t i = 0; i < term->count; i++)
        parts.items[i] = type_term(format, term->arguments[i], types.items[i]);
    return parts;
}

static TypedExpr *type_constructor(const FormatTyper *format, const FormatTerm *term,
                                   Type *expected) {
    const Goal *goal = format->goal;
    TypedExpr *expr = goal_expr(goal, TEXP_CONSTRUCT, NULL);
    expr->construct.constructor = find_constructor(format, term);
    TypeCopier copier = copier_start(goal->typer);
    TypeVec types = constructor_instance(&copier, expr->construct.constructor, &expr->type);
    expr_unify(goal->typer, goal->env, expr->span, expr->type, expected);
    expr->construct.arguments = type_parts(format, term, types);
    return expr;
}

static TypedExpr *type_term(const FormatTyper *format, const FormatTerm *term, Type *expected) {
    const Goal *goal = format->goal;
    Typer *typer = goal->typer;
    TypedExpr *expr;
    switch (term->kind) {
    case TERM_CONSTRUCTOR:
        return type_constructor(format, term, expected);
    case TERM_LITERAL:
        expr = goal_expr(goal, TEXP_LITERAL, expected);
        expr->literal = term->literal;
        return expr;
    case TERM_PAIR:
        expr = goal_expr(goal, TEXP_TUPLE, expected);
        expr->items = type_parts(format, term, type_expand_head(typer, goal->env, expected)->tuple);
        return expr;
    case TERM_OPTION:
        if (term->count == 0)
            return option_none(typer, goal->env, expected, goal->syntax->span);
        return option_some(typer,
                           type_term(format, term->arguments[0], predef_type(typer, PREDEF_INT)));
    }
    UNREACHABLE();
}

static bool is_format_type(const Type *type) {
    const Path *path = type->kind == TYPE_CONSTR ? type->constr.path : NULL;
    const Unit *unit = path && path->kind == PATH_DOT ? path->ident->unit : NULL;
    return unit && name_is(path->name, "format6") &&
           name_is(unit->name, "CamlinternalFormatBasics");
}

TypedExpr *infer_format(const Goal *goal) {
    Typer *typer = goal->typer;
    const Type *expected = type_peek_head(typer, goal->env, goal->expected);
    if (!is_format_type(expected))
        return NULL;
    FormatTyper format = {goal, expected->constr.path->parent};
    const FormatTerm *term = format_parse(typer, goal->syntax->constant.text, goal->syntax->span);
    return goal_conclude(goal, type_term(&format, term, type_new_var(typer)));
}
