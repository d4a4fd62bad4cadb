// From patterns to rows of tests, and the code that reads the parts of a value.
#include "compiler/lower/match_matrix.h"

// ---- Occurrences

Occurrence *occurrence_of(Lowerer *lower, CoreVar *var) {
    Occurrence *at = ARENA_NEW(lower->scratch, Occurrence);
    *at = (Occurrence){.access = ACCESS_VARIABLE, .type = var->type, .var = var};
    return at;
}

// Rows that reach a part in the same way get the same occurrence, and so share their tests.
static Occurrence *child_of(Lowerer *lower, Occurrence *parent, Access access, uint32_t index,
                            const TypedPattern *pattern) {
    while (parent->children.count <= index)
        VEC_PUSH(lower->scratch, &parent->children, NULL);
    Occurrence *child = parent->children.items[index];
    if (child && (child->access == access || parent->access == ACCESS_UNBUILT_TUPLE))
        return child;
    child = ARENA_NEW(lower->scratch, Occurrence);
    *child =
        (Occurrence){.access = access, .parent = parent, .index = index, .span = pattern->span};
    // The equations of one row need not hold for the others.
    if (!env_has_equations(pattern->env))
        child->type = lower_type(lower, pattern->env, pattern->type);
    parent->children.items[index] = child;
    return child;
}

static Core *build_tuple(Lowerer *lower, const Occurrence *tuple) {
    CorePrim make = {.op = PRIM_MAKE_BLOCK};
    VEC_EACH (child, &tuple->children)
        VEC_PUSH(lower->arena, &make.operands, emit_var(lower, (*child)->var));
    return core_prim(lower->program, make, tuple->site);
}

static Core *read_part(Lowerer *lower, const Occurrence *at, Core *parent) {
    if (at->access == ACCESS_FIELD)
        return emit_field(lower, parent, at->index);
    if (at->access == ACCESS_MUTABLE_FIELD)
        return emit_mutable_field(lower, parent, at->index);
    if (at->access == ACCESS_ELEMENT)
        return emit_array_get(lower, parent, emit_int(lower, at->index), at->type, at->span);
    bool is_mutable = at->access == ACCESS_MUTABLE_FLOAT_FIELD;
    return emit_box(lower, emit_float_field(lower, parent, at->index, is_mutable), at->span);
}

Core *occurrence_read(Matcher *matcher, Block *block, Occurrence *at) {
    Lowerer *lower = matcher->lower;
    if (at->var)
        return emit_var(lower, at->var);
    Core *code = NULL;
    if (at->access == ACCESS_UNBUILT_TUPLE)
        code = build_tuple(lower, at);
    else
        code = read_part(lower, at, emit_var(lower, occurrence_load(matcher, block, at->parent)));
    code->type = at->type;
    return code;
}

CoreVar *occurrence_load(Matcher *matcher, Block *block, Occurrence *at) {
    if (!at->var) {
        at->var = block_name(matcher->lower, block, occurrence_read(matcher, block, at));
        VEC_PUSH(matcher->lower->scratch, &matcher->loaded, at);
    }
    return at->var;
}

void occurrence_unload(Matcher *matcher, uint32_t count) {
    while (matcher->loaded.count > count)
        VEC_POP(&matcher->loaded)->var = NULL;
}

// ---- Arms

typedef struct {
    Lowerer *lower;
    Arm *arm;
    const Env *env; // inside an or-pattern, the one around it: its sides have their own equations
} Binder;

static void bind_ident(const Binder *binder, Ident *ident, const TypedPattern *pattern) {
    Lowerer *lower = binder->lower;
    const CoreType *type =
        lower_type(lower, binder->env ? binder->env : pattern->env, pattern->type);
    VEC_PUSH(lower->scratch, &binder->arm->idents, ident);
    VEC_PUSH(lower->arena, &binder->arm->exit->join->params, lower_bind(lower, ident, type));
}

static void bind_variables(void *context, const TypedPattern *pattern) {
    Binder binder = *(Binder *)context;
    if (pattern->kind == TPAT_OR) {
        binder.env = binder.env ? binder.env : pattern->env;
        bind_variables(&binder, pattern->either.left);
        return;
    }
    if (pattern->kind == TPAT_VAR)
        bind_ident(&binder, pattern->var, pattern);
    else if (pattern->kind == TPAT_ALIAS)
        bind_ident(&binder, pattern->alias.ident, pattern);
    pattern_each_part(pattern, bind_variables, &binder);
}

Arm *arm_new(Lowerer *lower, const TypedPattern *pattern) {
    Arm *arm = ARENA_NEW(lower->scratch, Arm);
    arm->exit = exit_new(lower);
    bind_variables(&(Binder){lower, arm, NULL}, pattern);
    return arm;
}

// ---- Rows

typedef struct {
    Lowerer *lower;
    MatchRow row;
    const Test **end; // of the tests so far
} RowBuilder;

static bool are_wildcards(TypedPatternVec patterns) {
    VEC_EACH (pattern, &patterns)
        if ((*pattern)->kind != TPAT_ANY)
            return false;
    return true;
}

static bool is_shallow(const TypedPattern *pattern) {
    if (pattern->kind == TPAT_OR)
        return is_shallow(pattern->either.right) && is_shallow(pattern->either.left);
    if (pattern->kind == TPAT_VARIANT)
        return !pattern->variant.argument || pattern->variant.argument->kind == TPAT_ANY;
    if (pattern->kind == TPAT_CONSTRUCT)
        return pattern->construct.constructor->all.count > 1 &&
               are_wildcards(pattern->construct.arguments);
    return pattern->kind == TPAT_LITERAL || pattern->kind == TPAT_RANGE;
}

static void add_test(RowBuilder *builder, Test test) {
    Test *copy = arena_copy(builder->lower->scratch, &test, sizeof test);
    copy->next = NULL;
    *builder->end = copy;
    builder->end = &copy->next;
}

static void add_bound(RowBuilder *builder, const Ident *ident, Occurrence *at) {
    Bound bound = {ident, at, builder->row.bound};
    builder->row.bound = arena_copy(builder->lower->scratch, &bound, sizeof bound);
}

static void add_pattern(RowBuilder *builder, Occurrence *at, const TypedPattern *pattern);

static void add_part(RowBuilder *builder, Occurrence *whole, Access access, uint32_t index,
                     const TypedPattern *pattern) {
    if (pattern->kind != TPAT_ANY)
        add_pattern(builder, child_of(builder->lower, whole, access, index, pattern), pattern);
}

static void add_parts(RowBuilder *builder, Occurrence *whole, Access access, uint32_t first,
                      TypedPatternVec parts) {
    for (uint32_t i = 0; i < parts.count; i++)
        add_part(builder, whole, access, first + i, parts.items[i]);
}

static void add_field(RowBuilder *builder, Occurrence *record, const TypedFieldPattern *field) {
    const LabelDescription *label = field->label;
    if (label->repr.kind == RECORD_UNBOXED) {
        add_pattern(builder, record, field->pattern);
        return;
    }
    Access access = label->is_mutable ? ACCESS_MUTABLE_FIELD : ACCESS_FIELD;
    if (label->repr.kind == RECORD_FLOAT)
        access = label->is_mutable ? ACCESS_MUTABLE_FLOAT_FIELD : ACCESS_FLOAT_FIELD;
    add_part(builder, record, access, label->position + (label->repr.kind == RECORD_EXTENSION),
             field->pattern);
}

// Adds what lies under the head of a constructor, a tag or an array.
static void add_arguments(RowBuilder *builder, Occurrence *at, const TypedPattern *pattern) {
    if (pattern->kind == TPAT_ARRAY) {
        add_parts(builder, at, ACCESS_ELEMENT, 0, pattern->items);
    } else if (pattern->kind == TPAT_VARIANT) {
        add_part(builder, at, ACCESS_FIELD, 1, pattern->variant.argument);
    } else {
        const ConstructorDescription *constructor = pattern->construct.constructor;
        TypedPatternVec arguments = pattern->construct.arguments;
        if (constructor->inline_record || constructor->kind == CONSTRUCTOR_UNBOXED)
            add_pattern(builder, at, arguments.items[0]);
        else
            add_parts(builder, at, ACCESS_FIELD, constructor->kind == CONSTRUCTOR_EXTENSION,
                      arguments);
    }
}

static void add_pattern(RowBuilder *builder, Occurrence *at, const TypedPattern *pattern) {
    if (pattern->kind == TPAT_VAR) {
        add_bound(builder, pattern->var, at);
    } else if (pattern->kind == TPAT_ALIAS) {
        add_bound(builder, pattern->alias.ident, at);
        add_pattern(builder, at, pattern->alias.pattern);
    } else if (pattern->kind == TPAT_TUPLE) {
        add_parts(builder, at, ACCESS_FIELD, 0, pattern->items);
    } else if (pattern->kind == TPAT_RECORD) {
        VEC_EACH (field, &pattern->fields)
            add_field(builder, at, field);
    } else if (pattern->kind == TPAT_CONSTRUCT && pattern->construct.constructor->all.count == 1) {
        add_arguments(builder, at, pattern);
    } else if (pattern->kind != TPAT_ANY) {
        add_test(builder, (Test){at, pattern, is_shallow(pattern), NULL});
    }
}

// Starts a copy of `row` with the tests before `test`.
static void begin_row(RowBuilder *builder, Lowerer *lower, MatchRow row, const Test *test) {
    *builder = (RowBuilder){lower, row, &builder->row.tests};
    builder->row.tests = NULL;
    for (const Test *before = row.tests; before != test; before = before->next)
        add_test(builder, *before);
}

MatchRow row_new(Lowerer *lower, Arm *arm, Occurrence *at, const TypedPattern *pattern) {
    RowBuilder builder;
    begin_row(&builder, lower, (MatchRow){.arm = arm}, NULL);
    add_pattern(&builder, at, pattern);
    return builder.row;
}

MatchRow row_replace(Lowerer *lower, MatchRow row, const Test *test, Occurrence *at,
                     const TypedPattern *pattern) {
    RowBuilder builder;
    begin_row(&builder, lower, row, test);
    if (pattern)
        add_pattern(&builder, at, pattern);
    *builder.end = test->next;
    return builder.row;
}

MatchRow row_descend(Lowerer *lower, MatchRow row, const Test *test, Occurrence *block) {
    RowBuilder builder;
    begin_row(&builder, lower, row, test);
    if (!test->is_shallow)
        add_arguments(&builder, block, test->pattern);
    *builder.end = test->next;
    return builder.row;
}

const Test *row_test_at(const MatchRow *row, const Occurrence *at) {
    const Test *test = row->tests;
    while (test && test->at != at)
        test = test->next;
    return test;
}

Map row_occurrences(Lowerer *lower, const MatchRow *row) {
    Map occurrences = {0};
    for (const Bound *bound = row->bound; bound; bound = bound->next)
        if (!map_get(&occurrences, bound->ident))
            map_put(lower->scratch, &occurrences, bound->ident, bound->at);
    return occurrences;
}
