#include "compiler/typing/expr/expr_approximation.h"

#include "compiler/typing/expr/pattern.h"

static Type *sketch_written(Typer *typer, const Env *env, const AstType *syntax);

static TypeVec sketch_all_written(Typer *typer, const Env *env, AstTypes syntax) {
    TypeVec types = {0};
    VEC_EACH (item, &syntax)
        VEC_PUSH(typer->arena, &types, sketch_written(typer, env, *item));
    return types;
}

static Type *sketch_arrow(Typer *typer, ArgLabel label, Type *result) {
    Type *parameter = type_new_var(typer);
    if (label.kind == LABEL_OPTIONAL)
        parameter = predef_type_of(typer, PREDEF_OPTION, parameter);
    return type_new_arrow(typer, label, parameter, result);
}

static Type *sketch_written(Typer *typer, const Env *env, const AstType *syntax) {
    switch (syntax->kind) {
    case AST_TYPE_ARROW:
        return sketch_arrow(typer, syntax->arrow.label,
                            sketch_written(typer, env, syntax->arrow.range));
    case AST_TYPE_TUPLE:
        return type_new_tuple(typer, sketch_all_written(typer, env, syntax->tuple));
    case AST_TYPE_POLY:
        return sketch_written(typer, env, syntax->poly.body);
    case AST_TYPE_CONSTR: {
        // A name that a parameter or a local module binds is not visible yet.
        const Longident *name = syntax->constr.path.ident, *root = name;
        while (root->kind == LONGIDENT_DOT)
            root = root->prefix;
        FoundType found = name == root ? env_try_type(typer, env, name->name)
                                       : env_lookup_type(typer, env, syntax->constr.path);
        if (!found.path || found.type->params.count != syntax->constr.arguments.count)
            return type_new_var(typer);
        return type_new_constr(typer, found.path,
                               sketch_all_written(typer, env, syntax->constr.arguments));
    }
    default:
        return type_new_var(typer);
    }
}

static Type *sketch_annotated(Typer *typer, const Env *env, Type *type, AstAnnotation annotation) {
    if (annotation.coerce_to)
        return sketch_written(typer, env, annotation.coerce_to);
    if (!annotation.type)
        return type;
    Type *written = sketch_written(typer, env, annotation.type);
    type_try_unify(typer, env, type, written);
    return written;
}

static bool binds_module(const AstPattern *pattern) {
    PatternFeatures features = {0};
    pattern_add_features(pattern, &features);
    return features.modules;
}

static Type *sketch_parameter(Typer *typer, const Env *env, const AstParam *param, Type *result) {
    Type *arrow = sketch_arrow(typer, param->label, result);
    if (param->pattern->kind != AST_PAT_CONSTRAINT)
        return arrow;
    Type *written = sketch_written(typer, env, param->pattern->constraint.type);
    if (param->default_value)
        written = predef_type_of(typer, PREDEF_OPTION, written);
    type_try_unify(typer, env, arrow->arrow.parameter, written);
    return arrow;
}

static Type *sketch_function(Typer *typer, const Env *env, const AstFunction *syntax,
                             uint32_t index) {
    if (index < syntax->params.count) {
        const AstParam *param = &syntax->params.items[index];
        if (param->new_type.name)
            return type_new_var(typer);
        return sketch_parameter(typer, env, param,
                                binds_module(param->pattern)
                                    ? type_new_var(typer)
                                    : sketch_function(typer, env, syntax, index + 1));
    }
    Type *body = syntax->body
                     ? expr_sketch_type(typer, env, syntax->body)
                     : sketch_arrow(typer, (ArgLabel){0},
                                    expr_sketch_type(typer, env, syntax->cases.items[0].body));
    return sketch_annotated(typer, env, body, syntax->result);
}

Type *expr_sketch_type(Typer *typer, const Env *env, const AstExpr *syntax) {
    switch (syntax->kind) {
    case AST_EXPR_LET:
        return expr_sketch_type(typer, env, syntax->let.body);
    case AST_EXPR_FUNCTION:
        return sketch_function(typer, env, syntax->function, 0);
    case AST_EXPR_MATCH:
        return expr_sketch_type(typer, env, syntax->match.cases.items[0].body);
    case AST_EXPR_TRY:
        return expr_sketch_type(typer, env, syntax->match.subject);
    case AST_EXPR_TUPLE: {
        TypeVec components = {0};
        VEC_EACH (item, &syntax->items)
            VEC_PUSH(typer->arena, &components, expr_sketch_type(typer, env, *item));
        return type_new_tuple(typer, components);
    }
    case AST_EXPR_IF:
        return expr_sketch_type(typer, env, syntax->branch.if_true);
    case AST_EXPR_SEQUENCE:
        return expr_sketch_type(typer, env, VEC_LAST(&syntax->items));
    case AST_EXPR_CONSTRAINT:
    case AST_EXPR_COERCE:
        return sketch_annotated(
            typer, env, expr_sketch_type(typer, env, syntax->constraint.expr),
            (AstAnnotation){syntax->constraint.type, syntax->constraint.coerce_to});
    default:
        return type_new_var(typer);
    }
}
