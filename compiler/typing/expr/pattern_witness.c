// A search with backtracking: the parts of the witness are a list of tasks, and each alternative
// of an or-pattern is tried with all the tasks that remain.
#include "compiler/typing/expr/pattern_witness.h"

#include "compiler/typing/env/existentials.h"
#include "compiler/typing/expr/disambiguate.h"
#include "compiler/typing/expr/pattern.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/trail.h"

typedef struct Task {
    TypedPattern *pattern; // NULL is a wildcard
    Type *type;
    int fuel;
    TypedPattern **result;
    const struct Task *next;
} Task;

typedef struct {
    Typer *typer;
    int scope;
} Search;

// Splitting a wildcard in several costs as much fuel as this many levels of a single shape.
enum { SPLIT_COST = 5 };

static bool solve(const Search *search, const Env *env, const Task *task);

static TypedPattern *start_result(const Search *search, const Env *env, const Task *task,
                                  TypedPattern model) {
    model.type = task->type;
    model.env = env;
    return *task->result = arena_copy(search->typer->arena, &model, sizeof model);
}

// Gives `result` children of the given types, from those of the task's pattern, and goes on.
static bool solve_children(const Search *search, const Env *env, const Task *task,
                           TypedPattern *result, TypeVec types) {
    Task *children = ARENA_ARRAY(search->typer->arena, Task, types.count);
    for (uint32_t i = 0; i < types.count; i++)
        children[i] = (Task){task->pattern ? *pattern_child(task->pattern, i) : NULL,
                             types.items[i], task->fuel, pattern_child(result, i),
                             i + 1 < types.count ? &children[i + 1] : task->next};
    return solve(search, env, types.count > 0 ? children : task->next);
}

// A cyclic type is no contradiction: an abstract type may hide one.
static bool refine(const Search *search, const Env **env, Type *own, Type *expected) {
    TypeMismatch mismatch;
    return type_unify_gadt(search->typer, env, search->scope, own, expected, &mismatch) ||
           mismatch.kind == MISMATCH_OCCURS;
}

static TypeVec new_variables(Typer *typer, uint32_t count) {
    TypeVec types;
    VEC_ALLOC(typer->arena, &types, count);
    VEC_EACH (type, &types)
        *type = type_new_var(typer);
    return types;
}

static bool solve_construct(const Search *search, const Env *env, const Task *task,
                            const ConstructorDescription *constructor) {
    Typer *typer = search->typer;
    TypeVec existentials = {0};
    for (uint32_t i = 0; i < constructor->existentials.count; i++)
        VEC_PUSH(typer->arena, &existentials,
                 existential_new(typer, &env, typer_name(typer, "$"), search->scope));
    TypeCopier copier = copier_start(typer);
    for (uint32_t i = 0; i < existentials.count; i++)
        copier_bind(&copier, constructor->existentials.items[i], existentials.items[i]);
    Type *own;
    TypeVec arguments = constructor_instance(&copier, constructor, &own);
    if (!refine(search, &env, own, task->type))
        return false;
    TypedPattern *result = start_result(search, env, task, (TypedPattern){TPAT_CONSTRUCT});
    result->construct.constructor = constructor;
    VEC_ALLOC(typer->arena, &result->construct.arguments, arguments.count);
    return solve_children(search, env, task, result, arguments);
}

static bool solve_record(const Search *search, const Env *env, const Task *task, LabelVec labels) {
    Typer *typer = search->typer;
    TypedPattern *result = start_result(search, env, task, (TypedPattern){TPAT_RECORD});
    TypeVec types = {0};
    VEC_EACH (label, &labels) {
        Type *own;
        VEC_PUSH(typer->arena, &types, label_instance(typer, *label, false, NULL, &own));
        VEC_PUSH(typer->arena, &result->fields, (TypedFieldPattern){*label, NULL});
        if (!refine(search, &env, own, task->type))
            return false;
    }
    return solve_children(search, env, task, result, types);
}

// A tuple, an array or a lazy pattern.
static bool solve_container(const Search *search, const Env *env, const Task *task,
                            TypedPatternKind kind, uint32_t count) {
    Typer *typer = search->typer;
    TypeVec types = new_variables(typer, count);
    Type *own = type_new_tuple(typer, types);
    if (kind != TPAT_TUPLE) {
        Type *content = type_new_var(typer);
        VEC_EACH (type, &types)
            *type = content;
        own = predef_type_of(typer, kind == TPAT_ARRAY ? PREDEF_ARRAY : PREDEF_LAZY, content);
    }
    if (!refine(search, &env, own, task->type))
        return false;
    TypedPattern *result = start_result(search, env, task, (TypedPattern){kind});
    Task parts = *task;
    if (kind == TPAT_LAZY)
        parts.fuel = 0; // a lazy value of an empty type exists: forcing it never returns
    else
        VEC_ALLOC(typer->arena, &result->items, count);
    return solve_children(search, env, &parts, result, types);
}

static bool solve_variant(const Search *search, const Env *env, const Task *task) {
    Typer *typer = search->typer;
    Type *type = type_peek_head(typer, env, task->type);
    Row end;
    const TagField *field = type->kind == TYPE_VARIANT
                                ? row_lookup(typer, type, task->pattern->variant.tag, &end)
                                : NULL;
    if (field && field->kind == TAG_ABSENT)
        return false;
    TypeVec types = new_variables(typer, task->pattern->variant.argument != NULL);
    if (types.count > 0 && field && field->types.count > 0)
        types.items[0] = field->types.items[0];
    return solve_children(search, env, task, start_result(search, env, task, *task->pattern),
                          types);
}

static bool all_generalized(ConstructorVec constructors) {
    VEC_EACH (constructor, &constructors)
        if (!(*constructor)->is_generalized)
            return false;
    return true;
}

static bool solve_each_constructor(const Search *search, const Env *env, const Task *task,
                                   ConstructorVec constructors) {
    VEC_EACH (constructor, &constructors) {
        Snapshot snapshot = trail_snapshot(search->typer);
        bool found = solve_construct(search, env, task, *constructor);
        trail_undo(search->typer, snapshot);
        if (found)
            return true;
    }
    return false;
}

static bool solve_wildcard(const Search *search, const Env *env, const Task *task) {
    Typer *typer = search->typer;
    Task split = {NULL, task->type, task->fuel - 1, task->result, task->next};
    Type *head = task->type;
    const TypeDeclaration *declaration =
        task->fuel > 0 ? type_concrete_declaration(typer, env, task->type, &head) : NULL;
    if (task->fuel > 0 && head->kind == TYPE_TUPLE)
        return solve_container(search, env, &split, TPAT_TUPLE, head->tuple.count);
    if (declaration && declaration->kind == DECL_RECORD)
        return solve_record(search, env, &split, env_find_labels(typer, env, head->constr.path));
    if (declaration && declaration->kind == DECL_VARIANT) {
        ConstructorVec constructors = env_find_constructors(typer, env, head->constr.path);
        if (constructors.count > 1)
            split.fuel = task->fuel - SPLIT_COST;
        if (constructors.count <= 1 || all_generalized(constructors))
            return solve_each_constructor(search, env, &split, constructors);
    }
    start_result(search, env, task, (TypedPattern){TPAT_ANY});
    return solve(search, env, task->next);
}

static bool solve_as(const Search *search, const Env *env, const Task *task,
                     TypedPattern *pattern) {
    Task same = *task;
    same.pattern = pattern;
    Snapshot snapshot = trail_snapshot(search->typer);
    bool found = solve(search, env, &same);
    trail_undo(search->typer, snapshot);
    return found;
}

static bool solve(const Search *search, const Env *env, const Task *task) {
    if (!task)
        return true;
    TypedPattern *pattern = task->pattern;
    switch (pattern ? pattern->kind : TPAT_ANY) {
    case TPAT_ANY:
    case TPAT_VAR:
        return solve_wildcard(search, env, task);
    case TPAT_ALIAS:
        return solve_as(search, env, task, pattern->alias.pattern);
    case TPAT_OR:
        return solve_as(search, env, task, pattern->either.left) ||
               solve_as(search, env, task, pattern->either.right);
    case TPAT_LITERAL:
    case TPAT_RANGE: {
        LiteralKind kind = pattern->kind == TPAT_RANGE ? LITERAL_CHAR : pattern->literal.kind;
        start_result(search, env, task, *pattern);
        return refine(search, &env, literal_type(search->typer, kind), task->type) &&
               solve(search, env, task->next);
    }
    case TPAT_TUPLE:
    case TPAT_ARRAY:
    case TPAT_LAZY:
        return solve_container(search, env, task, pattern->kind, pattern_child_count(pattern));
    case TPAT_CONSTRUCT:
        if (pattern->construct.constructor->result)
            return solve_construct(search, env, task, pattern->construct.constructor);
        start_result(search, env, task, *pattern); // stands for any other extension
        return solve(search, env, task->next);
    case TPAT_VARIANT:
        return solve_variant(search, env, task);
    case TPAT_RECORD: {
        LabelVec labels = {0};
        VEC_EACH (field, &pattern->fields)
            VEC_PUSH(search->typer->arena, &labels, field->label);
        return solve_record(search, env, task, labels);
    }
    }
    UNREACHABLE();
}

TypedPattern *pattern_find_witness(Typer *typer, MatchSubject subject, TypedPattern *witness,
                                   int fuel) {
    Snapshot snapshot = trail_snapshot(typer);
    SavedLevel outer = typer_enter_level(typer);
    // The subject's variables may yet become anything, so the search has its own.
    TypeVec variables = type_free_variables(typer, NULL, subject.type);
    VEC_EACH (variable, &variables)
        type_set_level(typer, *variable, LEVEL_GENERIC);
    Type *type = type_instance(typer, type_duplicate(typer, subject.type));
    TypedPattern *result = NULL;
    bool found = solve(&(Search){typer, typer->level}, subject.env,
                       &(Task){witness, type, fuel, &result, NULL});
    typer_restore_level(typer, outer);
    trail_undo(typer, snapshot);
    return found ? result : NULL;
}
