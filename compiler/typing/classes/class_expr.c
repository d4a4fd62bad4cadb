// Class expressions. Parameters and arguments are typed by the code for functions.
#include "compiler/typing/classes/class_expr.h"

#include "compiler/typing/classes/class_members.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/expr/arguments.h"

static void infer_class_path(Typer *typer, TypedClassExpr *class, const AstClassExpr *syntax) {
    FoundClass found = env_lookup_class(typer, class->env, syntax->constr.path);
    class->kind = TYPED_CLASS_PATH;
    class->path = found.path;
    class->type = class_instance(typer, class->env, found.class, syntax->constr.path,
                                 syntax->constr.arguments, syntax->span);
}

// Types `fun param -> 0`, and goes on in the environment of that 0.
static void infer_class_function(Typer *typer, TypedClassExpr *class, const AstClassExpr *syntax) {
    AstParam param = syntax->fun.param;
    AstExpr zero = {AST_EXPR_CONSTANT, syntax->span,
                    .constant = {AST_CONST_INTEGER, .text = typer_name(typer, "0")}};
    AstFunction function = {.params = {&param, 1, 1}, .body = &zero};
    WarningSet *warnings = &typer->diagnostics->warnings;
    bool warned = warnings->enabled[WARNING_UNERASABLE_OPTIONAL_ARGUMENT];
    warnings->enabled[WARNING_UNERASABLE_OPTIONAL_ARGUMENT] = false;
    TypedExpr *typed = expr_infer(
        typer, class->env, &(AstExpr){AST_EXPR_FUNCTION, syntax->span, .function = &function});
    warnings->enabled[WARNING_UNERASABLE_OPTIONAL_ARGUMENT] = warned;

    const Env *env = typed->function.body->env;
    if (env_has_equations(env) && !env_has_equations(class->env))
        REJECT(typer, param.span, "Existential types are not allowed in the parameters of a class");
    class->kind = TYPED_CLASS_FUNCTION;
    class->parameter = typed->function.parameters.items[0];
    // Under a parameter, a `let` runs at each instantiation, and so restricts nothing outside.
    SavedLevel outer = typer_save_level(typer);
    typer->nongen_level = typer->level;
    class->inner = infer_class_expr(typer, env, syntax->fun.body);
    typer_restore_level(typer, outer);
    class->type = class->inner->type;
    Type *arrow = type_expand_head(typer, env, type_instance(typer, typed->type));
    class_add_first_parameter(typer, &class->type,
                              (ClassParameter){param.label, arrow->arrow.parameter});
}

// Applies a function that has the parameters of the class.
static void infer_class_application(Typer *typer, TypedClassExpr *class,
                                    const AstClassExpr *syntax) {
    class->kind = TYPED_CLASS_APPLY;
    class->inner = infer_class_expr(typer, class->env, syntax->apply.function);
    const ClassType *applied = &class->inner->type;
    Type *type = applied->self;
    for (uint32_t i = applied->parameters.count; i-- > 0;)
        type = type_new_arrow(typer, applied->parameters.items[i].label,
                              applied->parameters.items[i].type, type);
    class->arguments = infer_arguments(typer, class->env, syntax->span, class->inner->span, type,
                                       syntax->apply.arguments, &type);
    class->type = (ClassType){
        .self = applied->self, .variables = applied->variables, .methods = applied->methods};
    for (type = type_repr(type); type->kind == TYPE_ARROW; type = type_repr(type->arrow.result))
        VEC_PUSH(typer->arena, &class->type.parameters,
                 (ClassParameter){type->arrow.label, type->arrow.parameter});
}

static void infer_class_let(Typer *typer, TypedClassExpr *class, const AstClassExpr *syntax) {
    const Env *env = class->env;
    BoundValueVec bound = {0};
    class->kind = TYPED_CLASS_LET;
    class->bindings =
        infer_toplevel_let(typer, &env, syntax->let.is_recursive, syntax->let.bindings, &bound);
    class->inner = infer_class_expr(typer, env, syntax->let.body);
    class->type = class->inner->type;
}

static void infer_class_constraint(Typer *typer, TypedClassExpr *class,
                                   const AstClassExpr *syntax) {
    class->kind = TYPED_CLASS_CONSTRAINT;
    TypeVariableScope variables = type_variables_enter(typer);
    class->inner = infer_class_expr(typer, class->env, syntax->constraint.expr);
    class_complete(typer, class->env, &class->inner->type, class->inner->span);
    type_variables_leave(typer, variables);
    variables = type_variables_enter(typer);
    class->type = class_type_from_syntax(typer, class->env, syntax->constraint.type);
    type_variables_leave(typer, variables);
    const char *reason =
        class_constraint_mismatch(typer, class->env, &class->inner->type, &class->type);
    if (reason)
        REJECT(typer, class->inner->span, "This class does not match its class type.\n%s", reason);
}

TypedClassExpr *infer_class_expr(Typer *typer, const Env *env, const AstClassExpr *syntax) {
    TypedClassExpr *class = ARENA_NEW(typer->arena, TypedClassExpr);
    class->span = syntax->span;
    class->env = env;
    switch (syntax->kind) {
    case AST_CLASS_CONSTR:
        infer_class_path(typer, class, syntax);
        break;
    case AST_CLASS_STRUCTURE:
        class->kind = TYPED_CLASS_OBJECT;
        class->object = infer_object(typer, env, syntax->structure, syntax->span, false);
        class->type = class->object->scope->type;
        break;
    case AST_CLASS_FUN:
        infer_class_function(typer, class, syntax);
        break;
    case AST_CLASS_APPLY:
        infer_class_application(typer, class, syntax);
        break;
    case AST_CLASS_LET:
        infer_class_let(typer, class, syntax);
        break;
    case AST_CLASS_CONSTRAINT:
        infer_class_constraint(typer, class, syntax);
        break;
    case AST_CLASS_OPEN:
        return infer_class_expr(typer, env_open(typer, env, syntax->open.open->module->path, NULL),
                                syntax->open.body);
    case AST_CLASS_EXTENSION:
        ast_reject_extension(typer->diagnostics, syntax->extension);
    }
    return class;
}
