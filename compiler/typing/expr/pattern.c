#include "compiler/typing/expr/pattern.h"

#include "compiler/typing/env/existentials.h"
#include "compiler/typing/modules/modules.h"

typedef struct Alternative {
    PatternVariableVec variables;
    const struct Alternative *outer;
} Alternative;

TypedPattern *pattern_new(const PatternScope *scope, TypedPatternKind kind, Span span, Type *type) {
    TypedPattern *pattern = ARENA_NEW(scope->typer->arena, TypedPattern);
    pattern->kind = kind;
    pattern->span = span;
    pattern->type = type;
    pattern->env = scope->env;
    return pattern;
}

void pattern_unify(const PatternScope *scope, Span span, Type *found, Type *expected) {
    TypeMismatch mismatch;
    if (!type_unify(scope->typer, scope->env, found, expected, &mismatch))
        REJECT(scope->typer, span, "%s",
               type_mismatch_text(scope->typer, scope->env, &mismatch,
                                  "This pattern matches values of type",
                                  "but the value matched has type"));
}

// ---- Variables

// Most patterns have few variables, which are searched without the map.
enum { FEW_VARIABLES = 8 };

static PatternVariable *find_variable(PatternVariableVec variables, Name name) {
    VEC_EACH (variable, &variables)
        if (variable->ident->name == name)
            return variable;
    return NULL;
}

static bool is_bound(const PatternScope *scope, Name name) {
    PatternVariableVec first = scope->variables;
    first.count = MIN(first.count, FEW_VARIABLES);
    uintptr_t position = (uintptr_t)map_get(&scope->positions, name);
    return find_variable(first, name) || (position > 0 && position <= scope->variables.count &&
                                          scope->variables.items[position - 1].ident->name == name);
}

static void push_variable(PatternScope *scope, PatternVariable variable) {
    VEC_PUSH(scope->typer->arena, &scope->variables, variable);
    uintptr_t position = scope->variables.count;
    if (position > FEW_VARIABLES) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        map_put(scope->typer->arena, &scope->positions, variable.ident->name, (void *)position);
}

static Ident *add_variable(PatternScope *scope, AstName name, PatternVariable variable) {
    if (is_bound(scope, name.name))
        REJECT(scope->typer, name.span, "Variable %s is bound several times in this matching",
               name.name->text);
    for (const Alternative *side = scope->alternative; side && !variable.ident;
         side = side->outer) {
        const PatternVariable *same = find_variable(side->variables, name.name);
        variable.ident = same ? same->ident : NULL;
    }
    if (!variable.ident)
        variable.ident = ident_new(scope->typer, name.name,
                                   variable.is_module ? scope->equation_scope : SCOPE_GLOBAL);
    variable.span = name.span;
    push_variable(scope, variable);
    return variable.ident;
}

const Env *pattern_bind_variables(const PatternScope *scope, const Env *env, BoundValueVec *bound) {
    Typer *typer = scope->typer;
    VEC_EACH (variable, &scope->variables) {
        if (variable->is_module) {
            env = env_add_unpacked(typer, env, variable->ident,
                                   type_instance(typer, variable->type), variable->span);
            continue;
        }
        ValueDescription *value = ARENA_NEW(typer->arena, ValueDescription);
        value->type = variable->type;
        value->span = variable->span;
        env = env_add_value(typer, env, variable->ident, value);
        if (bound)
            VEC_PUSH(typer->arena, bound, (BoundValue){variable->ident, value});
    }
    return env;
}

static TypedPattern *infer_variable(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    bool named = syntax->kind != AST_PAT_ANY && syntax->var.name;
    TypedPattern *pattern = pattern_new(scope, named ? TPAT_VAR : TPAT_ANY, syntax->span,
                                        type_instance(scope->typer, expected));
    bool is_module = syntax->kind == AST_PAT_UNPACK;
    if (is_module && named && scope->equation_scope == 0)
        REJECT(scope->typer, syntax->span, "Modules are not allowed in this pattern");
    if (named)
        pattern->var = add_variable(
            scope, syntax->var, (PatternVariable){.type = pattern->type, .is_module = is_module});
    return pattern;
}

TypedPattern *infer_polymorphic_variable(PatternScope *scope, AstName name, Span span, Type *poly) {
    TypeCopier copier = copier_start(scope->typer);
    copier.level = LEVEL_GENERIC;
    Type *scheme = copier_instance_poly(&copier, poly, false, NULL);
    TypedPattern *pattern = pattern_new(scope, TPAT_VAR, span, scheme);
    pattern->var = add_variable(scope, name, (PatternVariable){.type = scheme});
    return pattern;
}

static TypedPattern *infer_alias(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    Typer *typer = scope->typer;
    TypedPattern *inner = infer_pattern(scope, syntax->alias.pattern, expected);
    SavedLevel outer = typer_enter_level(typer);
    Type *type = pattern_alias_type(scope, inner);
    typer_restore_level(typer, outer);
    type_generalize(typer, type);
    TypedPattern *pattern = pattern_new(scope, TPAT_ALIAS, syntax->span, inner->type);
    pattern->alias.pattern = inner;
    pattern->alias.ident =
        add_variable(scope, syntax->alias.name, (PatternVariable){.type = type, .is_alias = true});
    return pattern;
}

// ---- Or-patterns

static void flatten_alternatives(Arena *arena, const AstPattern *syntax, AstPatterns *sides) {
    if (syntax->kind == AST_PAT_OR) {
        flatten_alternatives(arena, syntax->either.left, sides);
        flatten_alternatives(arena, syntax->either.right, sides);
    } else {
        VEC_PUSH(arena, sides, (AstPattern *)syntax);
    }
}

// Types one side, and takes its variables out of the scope. Its equations hold only inside it.
static TypedPattern *infer_side(PatternScope *scope, const AstPattern *syntax, Type *expected,
                                PatternVariableVec *variables) {
    Typer *typer = scope->typer;
    const Env *env = scope->env;
    int equation_scope = scope->equation_scope;
    uint32_t known = scope->variables.count;
    SavedLevel outer = typer_enter_level(typer);
    if (equation_scope > 0)
        scope->equation_scope = typer->level;
    TypedPattern *pattern = infer_pattern(scope, syntax, expected);
    typer_restore_level(typer, outer);
    for (uint32_t i = known; i < scope->variables.count; i++) {
        PatternVariable *variable = &scope->variables.items[i];
        variable->type = type_instance(typer, variable->type);
        Escape escape = type_lower_level(typer, scope->env, variable->type, typer->level);
        if (escape.kind != ESCAPE_NONE)
            REJECT(typer, variable->span, "This variable has type %s\n%s",
                   type_text(typer, variable->type), type_escape_text(typer, escape));
        VEC_PUSH(typer->arena, variables, *variable);
    }
    scope->variables.count = known;
    scope->env = env;
    scope->equation_scope = equation_scope;
    return pattern;
}

static void require_variables(Typer *typer, Span span, PatternVariableVec wanted,
                              PatternVariableVec present) {
    VEC_EACH (variable, &wanted)
        if (!find_variable(present, variable->ident->name))
            REJECT(typer, span, "Variable %s must occur on both sides of this | pattern",
                   variable->ident->name->text);
}

static void unify_sides(const PatternScope *scope, Span span, PatternVariableVec first,
                        PatternVariableVec other) {
    Typer *typer = scope->typer;
    require_variables(typer, span, first, other);
    require_variables(typer, span, other, first);
    VEC_EACH (variable, &first) {
        Name name = variable->ident->name;
        TypeMismatch mismatch;
        if (!type_unify(typer, scope->env, variable->type, find_variable(other, name)->type,
                        &mismatch))
            REJECT(typer, span, "%s",
                   type_mismatch_text(typer, scope->env, &mismatch,
                                      arena_printf(typer->arena,
                                                   "On the left of this | pattern, %s has type",
                                                   name->text),
                                      "but on the right it has type"));
    }
}

static void join_side(const PatternScope *scope, TypedPattern **whole, TypedPattern *side,
                      Type *expected) {
    if (*whole) {
        TypedPattern *both = pattern_new(scope, TPAT_OR, span_join((*whole)->span, side->span),
                                         type_instance(scope->typer, expected));
        both->either.left = *whole;
        both->either.right = side;
        side = both;
    }
    *whole = side;
}

// With `exceptions`, the sides marked `exception` are gathered there.
static TypedPattern *infer_alternatives(PatternScope *scope, const AstPattern *syntax,
                                        Type *expected, TypedPattern **exceptions) {
    Typer *typer = scope->typer;
    AstPatterns sides = {0};
    flatten_alternatives(typer->arena, syntax, &sides);
    Alternative first = {.outer = scope->alternative};
    TypedPattern *values = NULL;
    for (uint32_t i = 0; i < sides.count; i++) {
        const AstPattern *side = sides.items[i];
        bool is_exception = exceptions && side->kind == AST_PAT_EXCEPTION;
        Type *type = is_exception ? predef_type(typer, PREDEF_EXN) : expected;
        PatternVariableVec variables = {0};
        TypedPattern *typed =
            infer_side(scope, is_exception ? side->inner : side, type, &variables);
        if (i == 0)
            first.variables = variables;
        else
            unify_sides(scope, span_join(sides.items[0]->span, side->span), first.variables,
                        variables);
        scope->alternative = &first;
        join_side(scope, is_exception ? exceptions : &values, typed, type);
    }
    scope->alternative = first.outer;
    VEC_EACH (variable, &first.variables)
        push_variable(scope, *variable);
    if (!exceptions || !*exceptions)
        values->span = syntax->span; // with its parentheses
    return values;
}

static AstPattern *copy_syntax(Arena *arena, const AstPattern *syntax) {
    return arena_copy(arena, syntax, sizeof *syntax);
}

static AstPattern **wrapped_pattern(AstPattern *wrapper) {
    return wrapper->kind == AST_PAT_OPEN ? &wrapper->open.pattern : &wrapper->constraint.pattern;
}

// Puts an open or an annotation around each side of `inner`. The type that annotates a case is
// that of its values, and says nothing of an exception.
static AstPattern *wrap_sides(Arena *arena, const AstPattern *wrapper, const AstPattern *inner) {
    AstPattern *copy = copy_syntax(arena, inner);
    if (inner->kind == AST_PAT_OR) {
        copy->either.left = wrap_sides(arena, wrapper, inner->either.left);
        copy->either.right = wrap_sides(arena, wrapper, inner->either.right);
    } else if (inner->kind != AST_PAT_EXCEPTION) {
        AstPattern *wrapped = copy_syntax(arena, wrapper);
        *wrapped_pattern(wrapped) = copy;
        return wrapped;
    } else if (wrapper->kind == AST_PAT_OPEN) {
        copy->inner = wrap_sides(arena, wrapper, inner->inner);
    }
    return copy;
}

// The same pattern with nothing but `|` above its `exception` sides, or NULL if it has none.
static AstPattern *raise_exceptions(Arena *arena, AstPattern *syntax) {
    if (syntax->kind == AST_PAT_OPEN || syntax->kind == AST_PAT_CONSTRAINT) {
        const AstPattern *inner = raise_exceptions(arena, *wrapped_pattern(syntax));
        return inner ? wrap_sides(arena, syntax, inner) : NULL;
    }
    if (syntax->kind != AST_PAT_OR)
        return syntax->kind == AST_PAT_EXCEPTION ? syntax : NULL;
    AstPattern *left = raise_exceptions(arena, syntax->either.left);
    AstPattern *right = raise_exceptions(arena, syntax->either.right);
    if (!left && !right)
        return NULL;
    AstPattern *copy = copy_syntax(arena, syntax);
    copy->either.left = left ? left : syntax->either.left;
    copy->either.right = right ? right : syntax->either.right;
    return copy;
}

void infer_case_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected,
                        TypedCase *typed) {
    const AstPattern *raised = raise_exceptions(scope->typer->arena, (AstPattern *)syntax);
    syntax = raised ? raised : syntax;
    if (syntax->kind == AST_PAT_EXCEPTION)
        typed->exception =
            infer_pattern(scope, syntax->inner, predef_type(scope->typer, PREDEF_EXN));
    else if (syntax->kind == AST_PAT_OR)
        typed->pattern = infer_alternatives(scope, syntax, expected, &typed->exception);
    else
        typed->pattern = infer_pattern(scope, syntax, expected);
}

// ---- The other forms

static TypedPattern *infer_literal(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    Literal literal = literal_from_syntax(scope->typer, &syntax->constant, syntax->span);
    TypedPattern *pattern =
        pattern_new(scope, TPAT_LITERAL, syntax->span, literal_type(scope->typer, literal.kind));
    pattern->literal = literal;
    pattern_unify(scope, syntax->span, pattern->type, type_instance(scope->typer, expected));
    return pattern;
}

static TypedPattern *infer_interval(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    const AstConstant *low = &syntax->interval.low, *high = &syntax->interval.high;
    if (low->kind != AST_CONST_CHAR || high->kind != AST_CONST_CHAR)
        REJECT(scope->typer, syntax->span, "Only characters can bound an interval in a pattern");
    TypedPattern *pattern =
        pattern_new(scope, TPAT_RANGE, syntax->span, predef_type(scope->typer, PREDEF_CHAR));
    pattern->range.first = MIN(low->character, high->character);
    pattern->range.last = MAX(low->character, high->character);
    pattern_unify(scope, syntax->span, pattern->type, type_instance(scope->typer, expected));
    return pattern;
}

// Fills the holes of `shape` from the expected type, and starts a pattern of that type.
static TypedPattern *match_shape(PatternScope *scope, TypedPatternKind kind, Span span, Type *shape,
                                 Type *expected) {
    pattern_unify(scope, span, type_made_generic(shape),
                  type_instance_at(scope->typer, expected, LEVEL_GENERIC));
    return pattern_new(scope, kind, span, type_instance(scope->typer, expected));
}

static TypedPattern *infer_items(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    Typer *typer = scope->typer;
    bool is_tuple = syntax->kind == AST_PAT_TUPLE;
    TypeVec holes = generic_holes(typer, is_tuple ? syntax->items.count : 1);
    TypedPattern *pattern =
        match_shape(scope, is_tuple ? TPAT_TUPLE : TPAT_ARRAY, syntax->span,
                    is_tuple ? type_new_tuple(typer, holes)
                             : predef_type_of(typer, PREDEF_ARRAY, holes.items[0]),
                    expected);
    VEC_ALLOC(typer->arena, &pattern->items, syntax->items.count);
    for (uint32_t i = 0; i < syntax->items.count; i++)
        pattern->items.items[i] =
            infer_pattern(scope, syntax->items.items[i], holes.items[is_tuple ? i : 0]);
    return pattern;
}

static TypedPattern *infer_lazy(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    Type *hole = type_new(scope->typer, TYPE_VAR, LEVEL_GENERIC);
    TypedPattern *pattern = match_shape(scope, TPAT_LAZY, syntax->span,
                                        predef_type_of(scope->typer, PREDEF_LAZY, hole), expected);
    pattern->lazy = infer_pattern(scope, syntax->inner, hole);
    return pattern;
}

static TypedPattern *infer_annotated_pattern(PatternScope *scope, const AstPattern *syntax,
                                             Type *expected) {
    Typer *typer = scope->typer;
    SavedLevel outer = typer_enter_level(typer);
    Type *type =
        type_instance(typer, type_from_syntax_delayed(typer, scope->env, syntax->constraint.type,
                                                      &scope->delayed));
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, type);
    Type *instance = type_instance(typer, type);
    pattern_unify(scope, syntax->span, instance, type_instance(typer, expected));
    TypedPattern *pattern = infer_pattern(scope, syntax->constraint.pattern, type);
    pattern->annotation = type;
    return pattern;
}

static TypedPattern *infer_opened(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    const Env *outer = scope->env;
    uint32_t known = scope->type_names.count;
    scope->env = env_open(scope->typer, outer, syntax->open.path, NULL);
    TypedPattern *pattern = infer_pattern(scope, syntax->open.pattern, expected);
    for (uint32_t i = known; i < scope->type_names.count; i++)
        outer = env_add_type(scope->typer, outer, scope->type_names.items[i],
                             local_type_new(scope->typer));
    scope->env = env_with_equations_of(scope->typer, outer, scope->env);
    return pattern;
}

TypedPattern *infer_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    switch (syntax->kind) {
    case AST_PAT_ANY:
    case AST_PAT_VAR:
    case AST_PAT_UNPACK:
        return infer_variable(scope, syntax, expected);
    case AST_PAT_ALIAS:
        return infer_alias(scope, syntax, expected);
    case AST_PAT_CONSTANT:
        return infer_literal(scope, syntax, expected);
    case AST_PAT_INTERVAL:
        return infer_interval(scope, syntax, expected);
    case AST_PAT_TUPLE:
    case AST_PAT_ARRAY:
        return infer_items(scope, syntax, expected);
    case AST_PAT_CONSTRUCT:
        return infer_construct_pattern(scope, syntax, expected);
    case AST_PAT_LIST:
        return infer_list_pattern(scope, syntax, expected);
    case AST_PAT_VARIANT:
        return infer_variant_pattern(scope, syntax, expected);
    case AST_PAT_RECORD:
        return infer_record_pattern(scope, syntax, expected);
    case AST_PAT_OR:
        return infer_alternatives(scope, syntax, expected, NULL);
    case AST_PAT_CONSTRAINT:
        return infer_annotated_pattern(scope, syntax, expected);
    case AST_PAT_TYPE:
        return infer_tags_pattern(scope, syntax, expected);
    case AST_PAT_LAZY:
        return infer_lazy(scope, syntax, expected);
    case AST_PAT_OPEN:
        return infer_opened(scope, syntax, expected);
    case AST_PAT_EXCEPTION:
        REJECT(scope->typer, syntax->span,
               "An exception pattern must be at the top of a case of a match");
    case AST_PAT_EFFECT:
        REJECT(scope->typer, syntax->span,
               "An effect pattern must be the whole pattern of a case of a match or a try");
    case AST_PAT_EXTENSION:
        ast_reject_extension(scope->typer->diagnostics, syntax->extension);
    }
    UNREACHABLE();
}
