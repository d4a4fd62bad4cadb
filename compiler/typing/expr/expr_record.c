// Records: building, reading and writing them.
#include "compiler/typing/checks/nonexpansive.h"
#include "compiler/typing/expr/disambiguate.h"

// Types the value given to a field of `record`. A polymorphic field is a small `let`.
static TypedExpr *infer_field_value(const Goal *goal, const LabelDescription *label, AstPath name,
                                    const AstExpr *syntax, Type *record) {
    Typer *typer = goal->typer;
    bool polymorphic = type_repr(label->type)->kind == TYPE_POLY;
    bool keep_shape = env_has_equations(goal->env);
    SavedLevel outer = polymorphic ? typer_enter_level(typer) : typer_save_level(typer);
    SavedLevel around_shape = keep_shape ? typer_enter_level(typer) : typer_save_level(typer);
    TypeVec variables = {0};
    Type *own, *type = label_instance(typer, label, true, &variables, &own);
    label_unify_record(typer, goal->env, name, own, type_instance(typer, record));
    typer_restore_level(typer, around_shape);
    type_generalize_structure(typer, type);
    TypedExpr *value = infer_argument(&(Goal){typer, goal->env, syntax, type});
    typer_restore_level(typer, outer);
    if (polymorphic) {
        if (!expr_is_nonexpansive(value))
            type_lower_contravariant(typer, goal->env, value->type);
        expr_check_universal(typer, goal->env, value, "field's value", label->type, variables);
    }
    return value;
}

// The type that the labels are to be found in: the expected one, or else the base's with fresh
// parameters. `*path` is NULL if neither is known.
static Type *record_to_build(const Goal *goal, const TypedExpr *base, Path **path) {
    Typer *typer = goal->typer;
    *path = known_record(typer, goal->env, goal->expected);
    if (*path)
        return goal->expected;
    *path = base ? known_record(typer, goal->env, base->type) : NULL;
    if (!*path)
        return type_new_var(typer);
    TypeVec parameters = env_find_type(typer, goal->env, *path)->params;
    TypeCopier copier = copier_start(typer);
    return type_made_generic(type_new_constr(typer, *path, copier_instances(&copier, parameters)));
}

static void require_all_fields(const Goal *goal, const TypedExpr *expr) {
    Buffer missing = {0};
    VEC_EACH (field, &expr->record.fields)
        if (!field->value)
            buffer_printf(&missing, " %s", field->label->name->text);
    if (missing.length > 0)
        REJECT(goal->typer, expr->span, "Some record fields are undefined:%s",
               buffer_finish(&missing, goal->typer->arena));
}

// A field that is kept has one type in both records; the others may change theirs.
static void relate_to_base(const Goal *goal, TypedExpr *expr) {
    Typer *typer = goal->typer;
    const TypedExpr *base = expr->record.base;
    bool keeps_some = false;
    VEC_EACH (field, &expr->record.fields) {
        Type *old_record, *old_type = label_instance(typer, field->label, false, NULL, &old_record);
        expr_unify(typer, goal->env, base->span, base->type, old_record);
        if (field->value)
            continue;
        Type *new_record;
        field->type = label_instance(typer, field->label, false, NULL, &new_record);
        expr_unify(typer, goal->env, expr->span, old_type, field->type);
        goal_unify(goal, new_record);
        keeps_some = true;
    }
    if (!keeps_some)
        diagnostics_warn(typer->diagnostics, expr->span, WARNING_USELESS_RECORD_WITH,
                         "every field is given here, so the record before `with` is not needed.");
}

TypedExpr *infer_record(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *syntax = goal->syntax;
    TypedExpr *expr = goal_expr(goal, TEXP_RECORD, NULL);
    if (syntax->record.base)
        expr->record.base = goal_solve(&(Goal){typer, goal->env, syntax->record.base,
                                               type_new_var(typer), NULL, goal->inline_record});
    Path *path;
    Type *record = record_to_build(goal, expr->record.base, &path);
    AstPaths names = {0};
    VEC_EACH (field, &syntax->record.fields)
        VEC_PUSH(typer->arena, &names, field->label);
    LabelVec labels = choose_labels(typer, goal->env, names, path, !syntax->record.base);
    const uint32_t *order = labels_in_order(typer, labels);
    LabelVec all = labels.items[order[0]]->all;
    if (all.items[0]->is_private)
        REJECT(typer, syntax->span, "Cannot create values of the private type %s",
               path_text(typer, all.items[0]->type_path));
    VEC_ALLOC(typer->arena, &expr->record.fields, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        expr->record.fields.items[i].label = all.items[i];
    for (uint32_t i = 0; i < labels.count; i++) {
        const AstExprField *field = &syntax->record.fields.items[order[i]];
        const LabelDescription *label = labels.items[order[i]];
        TypedExpr *value = infer_field_value(goal, label, field->label, field->value, record);
        expr->record.fields.items[label->position].value = value;
        expr->record.fields.items[label->position].type = value->type;
    }
    expr->type = type_instance(typer, record);
    goal_unify(goal, expr->type);
    if (expr->record.base)
        relate_to_base(goal, expr);
    else
        require_all_fields(goal, expr);
    return expr;
}

static TypedExpr *start_access(const Goal *goal, TypedExprKind kind) {
    Typer *typer = goal->typer;
    AstPath name = goal->syntax->field.label;
    TypedExpr *record = goal_solve(&(Goal){typer, goal->env, goal->syntax->field.record,
                                           type_new_var(typer), NULL, INLINE_RECORD_ALLOWED});
    Path *path = known_record(typer, goal->env, record->type);
    TypedExpr *expr = goal_expr(goal, kind, NULL);
    expr->field.record = record;
    expr->field.label =
        choose_labels(typer, goal->env, (AstPaths){&name, 1, 1}, path, false).items[0];
    Type *own;
    expr->type = label_instance(typer, expr->field.label, false, NULL, &own);
    expr_unify(typer, goal->env, record->span, record->type, own);
    return expr;
}

TypedExpr *infer_field(const Goal *goal) {
    return goal_conclude(goal, start_access(goal, TEXP_FIELD));
}

TypedExpr *infer_set_field(const Goal *goal) {
    Typer *typer = goal->typer;
    TypedExpr *expr = start_access(goal, TEXP_SET_FIELD);
    const LabelDescription *label = expr->field.label;
    if (label->is_private)
        REJECT(typer, expr->span, "Cannot assign the field %s of the private type %s",
               label->name->text, path_text(typer, label->type_path));
    if (!label->is_mutable)
        REJECT(typer, expr->span, "The record field %s is not mutable", label->name->text);
    expr->field.value = infer_field_value(goal, label, goal->syntax->field.label,
                                          goal->syntax->field.value, expr->field.record->type);
    expr->type = predef_type(typer, PREDEF_UNIT);
    return goal_conclude(goal, expr);
}
