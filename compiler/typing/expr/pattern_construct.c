// Patterns of constructors, with their GADT equations and existential types, and of records.
#include "compiler/typing/env/existentials.h"
#include "compiler/typing/expr/disambiguate.h"
#include "compiler/typing/expr/pattern.h"

typedef struct {
    const ConstructorDescription *constructor;
    Span span;
    AstNames names;            // C (type a b)
    const AstType *annotation; // of all the arguments together, or NULL
} ConstructorUse;

// A GADT teaches nothing unless the value is known to be of that type at all.
static void unify_head(PatternScope *scope, const ConstructorUse *use, Type *expected) {
    Typer *typer = scope->typer;
    Type *result = type_repr(use->constructor->result);
    TypeVec unknown;
    VEC_ALLOC(typer->arena, &unknown, result->constr.arguments.count);
    VEC_EACH (argument, &unknown)
        *argument = type_new_var(typer);
    pattern_unify(scope, use->span, type_new_constr(typer, result->constr.path, unknown),
                  type_instance(typer, expected));
}

static TypeVec make_existentials(PatternScope *scope, const ConstructorUse *use) {
    Typer *typer = scope->typer;
    TypeVec types = {0};
    VEC_EACH (variable, &use->constructor->existentials) {
        Name written = type_repr(*variable)->name;
        Name name = name_printf(typer->names, "$%s",
                                written ? written->text : use->constructor->name->text);
        Type *type = use->names.count > 0
                         ? type_new_var(typer)
                         : existential_new(typer, &scope->env, name, scope->equation_scope);
        VEC_PUSH(typer->arena, &types, type);
    }
    return types;
}

// Returns the types of the arguments as annotated.
static TypeVec apply_annotation(PatternScope *scope, const ConstructorUse *use, TypeVec arguments,
                                TypeVec existentials) {
    Typer *typer = scope->typer;
    Span span = use->annotation->span;
    Map named = {0};
    VEC_EACH (name, &use->names) {
        Type *type = abstract_type_enter(typer, &scope->env, name->name, scope->equation_scope);
        map_put(typer->arena, &named, type->constr.path, type);
        VEC_PUSH(typer->arena, &scope->type_names, type->constr.path->ident);
    }
    Type *type = type_instance(
        typer, type_from_syntax_delayed(typer, scope->env, use->annotation, &scope->delayed));
    pattern_unify(scope, span, type,
                  arguments.count == 1 ? arguments.items[0] : type_new_tuple(typer, arguments));
    for (uint32_t i = 0; use->names.count > 0 && i < existentials.count; i++) {
        Type *existential = type_repr(existentials.items[i]);
        if (existential->kind != TYPE_CONSTR || !map_get(&named, existential->constr.path))
            REJECT(typer, span,
                   "The type %s does not give each existential type of %s a name of its own",
                   type_text(typer, type), use->constructor->name->text);
        map_put(typer->arena, &named, existential->constr.path, NULL);
    }
    return arguments;
}

// Variables of the subject that plain unification can decide need not become existential.
static bool decides_variables(const PatternScope *scope, Type *result, Type *expected) {
    return type_free_variables(scope->typer, NULL, expected).count > 0 &&
           type_try_unify(scope->typer, scope->env, result, expected);
}

static void unify_result(PatternScope *scope, const ConstructorUse *use, Type *result,
                         Type *expected) {
    Typer *typer = scope->typer;
    TypeMismatch mismatch;
    if (!use->constructor->is_generalized || scope->no_existentials)
        pattern_unify(scope, use->span, result, expected);
    else if (!decides_variables(scope, result, expected) &&
             !type_unify_gadt(typer, &scope->env, scope->equation_scope, result, expected,
                              &mismatch))
        REJECT(typer, use->span, "%s",
               type_mismatch_text(typer, scope->env, &mismatch,
                                  "This pattern matches values of type",
                                  "but the value matched has type"));
}

// Each instance of a polymorphic value may hide other types, so a pattern opens only one.
static void keep_monomorphic(const PatternScope *scope, Type *type) {
    TypeVec variables = type_free_variables(scope->typer, NULL, type);
    VEC_EACH (variable, &variables)
        if ((*variable)->level > scope->equation_scope)
            type_lower_level(scope->typer, scope->env, *variable, scope->equation_scope);
}

// Returns what is expected of the arguments.
static TypeVec solve_constructor(PatternScope *scope, const ConstructorUse *use, Type *expected) {
    Typer *typer = scope->typer;
    const ConstructorDescription *constructor = use->constructor;
    if (scope->no_existentials && (constructor->existentials.count > 0 || use->names.count > 0))
        REJECT(typer, use->span,
               "The constructor %s has existential types, which are not allowed %s",
               constructor->name->text, scope->no_existentials);
    if (constructor->is_generalized) {
        scope->has_gadt = true;
        unify_head(scope, use, expected);
    }
    SavedLevel outer = typer_enter_level(typer);
    expected = type_instance(typer, expected);
    TypeVec existentials = make_existentials(scope, use);
    TypeCopier copier = copier_start(typer);
    for (uint32_t i = 0; i < existentials.count; i++)
        copier_bind(&copier, constructor->existentials.items[i], existentials.items[i]);
    Type *result;
    TypeVec arguments = constructor_instance(&copier, constructor, &result);
    if (use->annotation)
        arguments = apply_annotation(scope, use, arguments, existentials);
    unify_result(scope, use, result, expected);
    if (existentials.count > 0)
        keep_monomorphic(scope, result);
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, result);
    VEC_EACH (argument, &arguments)
        type_generalize_structure(typer, *argument);
    return arguments;
}

static TypedPattern *start_construct(PatternScope *scope, const ConstructorUse *use, Type *expected,
                                     TypeVec *argument_types) {
    Typer *typer = scope->typer;
    *argument_types = solve_constructor(scope, use, expected);
    TypedPattern *pattern =
        pattern_new(scope, TPAT_CONSTRUCT, use->span, type_instance(typer, expected));
    pattern->construct.constructor = use->constructor;
    VEC_ALLOC(typer->arena, &pattern->construct.arguments, argument_types->count);
    return pattern;
}

static void forbid_inline_record_annotation(Typer *typer, const AstPattern *syntax) {
    if (syntax->kind == AST_PAT_CONSTRAINT)
        REJECT(typer, syntax->span, "An inline record has no type that could be written here");
    if (syntax->kind == AST_PAT_ALIAS)
        forbid_inline_record_annotation(typer, syntax->alias.pattern);
    if (syntax->kind == AST_PAT_OR) {
        forbid_inline_record_annotation(typer, syntax->either.left);
        forbid_inline_record_annotation(typer, syntax->either.right);
    }
}

TypedPattern *infer_construct_pattern(PatternScope *scope, const AstPattern *syntax,
                                      Type *expected) {
    Typer *typer = scope->typer;
    ConstructorUse use = {choose_constructor(typer, scope->env, syntax->construct.path, expected),
                          syntax->span, syntax->construct.existentials, NULL};
    uint32_t arity = use.constructor->arguments.count;
    const AstPattern *argument = syntax->construct.argument;
    if (argument && use.constructor->inline_record)
        forbid_inline_record_annotation(typer, argument);
    if (argument && argument->kind == AST_PAT_CONSTRAINT && (use.names.count > 0 || arity > 1)) {
        use.annotation = argument->constraint.type;
        argument = argument->constraint.pattern;
    } else if (use.names.count > 0) {
        REJECT(typer, syntax->span,
               "To name existential types, annotate the argument: C (type a) (x : a)");
    }
    bool spread = argument && argument->kind == AST_PAT_TUPLE &&
                  (arity > 1 || ast_find_attribute(&syntax->attributes, "explicit_arity"));
    uint32_t given = !argument                       ? 0
                     : spread                        ? argument->items.count
                     : argument->kind == AST_PAT_ANY ? arity
                                                     : 1;
    constructor_check_arity(typer, syntax->span, use.constructor, given);
    if (argument && arity == 0)
        diagnostics_warn(typer->diagnostics, argument->span,
                         WARNING_WILDCARD_ARG_TO_CONSTANT_CONSTR,
                         "this constructor has no argument for _ to match.");
    TypeVec types;
    TypedPattern *pattern = start_construct(scope, &use, expected, &types);
    for (uint32_t i = 0; argument && i < arity; i++)
        pattern->construct.arguments.items[i] =
            infer_pattern(scope, spread ? argument->items.items[i] : argument, types.items[i]);
    return pattern;
}

static TypedPattern *start_list_cell(PatternScope *scope, const char *name, uint32_t arity,
                                     Span span, Type *expected, TypeVec *types) {
    Longident ident = {.name = typer_name(scope->typer, name)};
    ConstructorUse use = {
        choose_constructor(scope->typer, scope->env, (AstPath){&ident, span}, expected), span};
    constructor_check_arity(scope->typer, span, use.constructor, arity);
    return start_construct(scope, &use, expected, types);
}

TypedPattern *infer_list_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    TypedPattern *whole, **next = &whole;
    TypeVec types;
    VEC_EACH (item, &syntax->items) {
        Span span = next == &whole ? syntax->span : span_join((*item)->span, syntax->span);
        TypedPattern *cell = *next = start_list_cell(scope, "::", 2, span, expected, &types);
        cell->construct.arguments.items[0] = infer_pattern(scope, *item, types.items[0]);
        next = &cell->construct.arguments.items[1];
        expected = types.items[1];
    }
    *next = start_list_cell(scope, "[]", 0, syntax->span, expected, &types);
    return whole;
}

static Type *solve_field(PatternScope *scope, const LabelDescription *label, AstPath name,
                         Type *record) {
    Typer *typer = scope->typer;
    SavedLevel outer = typer_enter_level(typer);
    Type *own, *field = label_instance(typer, label, false, NULL, &own);
    label_unify_record(typer, scope->env, name, own, type_instance(typer, record));
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, own);
    type_generalize_structure(typer, field);
    return field;
}

TypedPattern *infer_record_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    Typer *typer = scope->typer;
    AstPaths names = {0};
    VEC_EACH (field, &syntax->record.fields)
        VEC_PUSH(typer->arena, &names, field->label);
    Path *known = known_record(typer, scope->env, expected);
    LabelVec labels = choose_labels(typer, scope->env, names, known, false);
    const uint32_t *order = labels_in_order(typer, labels);
    Type *record = known ? expected : type_new_var(typer);
    TypedPattern *pattern = pattern_new(scope, TPAT_RECORD, syntax->span, NULL);
    VEC_ALLOC(typer->arena, &pattern->fields, labels.count);
    for (uint32_t i = 0; i < labels.count; i++) {
        const AstPatternField *field = &syntax->record.fields.items[order[i]];
        const LabelDescription *label = labels.items[order[i]];
        Type *type = solve_field(scope, label, field->label, record);
        pattern->fields.items[i] =
            (TypedFieldPattern){label, infer_pattern(scope, field->pattern, type)};
    }
    pattern->type = type_instance(typer, record);
    if (!known)
        pattern_unify(scope, syntax->span, pattern->type, type_instance(typer, expected));
    if (!syntax->record.is_open && labels.count < labels.items[0]->all.count)
        diagnostics_warn(typer->diagnostics, syntax->span, WARNING_MISSING_RECORD_FIELD_PATTERN,
                         "this pattern leaves out some fields: name them, or end it with ; _");
    return pattern;
}
