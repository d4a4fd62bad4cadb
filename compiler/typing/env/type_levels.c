#include "compiler/typing/env/type_levels.h"

#include "compiler/typing/env/env.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/trail.h"

// ---- Generalisation

static bool can_generalize(const Typer *typer, const Type *type) {
    return type->level > typer->level && type->level != LEVEL_GENERIC;
}

static void generalize(void *typer, Type *type) {
    type = type_repr(type);
    if (can_generalize(typer, type)) {
        type_set_level(typer, type, LEVEL_GENERIC);
        type_each_child(type, generalize, typer);
    }
}

void type_generalize(Typer *typer, Type *type) {
    generalize(typer, type);
}

static void generalize_structure(void *context, Type *type) {
    Typer *typer = context;
    type = type_repr(type);
    if (can_generalize(typer, type)) {
        type_set_level(typer, type, type->kind == TYPE_VAR ? typer->level : LEVEL_GENERIC);
        type_each_child(type, generalize_structure, typer);
    }
}

void type_generalize_structure(Typer *typer, Type *type) {
    generalize_structure(typer, type);
}

// The part of a graph that is deeper than the current level, with its edges reversed.
typedef struct {
    Typer *typer;
    Type *variable;
    Type *parent;
    Map parents; // node -> TypeVec *
    TypeVec nodes;
} ReverseGraph;

static void add_to_graph(void *context, Type *type) {
    ReverseGraph *graph = context;
    Arena *arena = graph->typer->arena;
    type = type_repr(type);
    if (type->level <= graph->typer->level && type != graph->variable)
        return;
    TypeVec *parents = map_get(&graph->parents, type);
    Type *parent = graph->parent;
    if (!parents) {
        parents = ARENA_NEW(arena, TypeVec);
        map_put(arena, &graph->parents, type, parents);
        VEC_PUSH(arena, &graph->nodes, type);
        graph->parent = type;
        type_each_child(type, add_to_graph, graph);
        graph->parent = parent;
    }
    if (parent)
        VEC_PUSH(arena, parents, parent);
}

static void generalize_ancestors(ReverseGraph *graph, Type *type, uint32_t stamp) {
    if (!type_mark(type, stamp))
        return;
    type_set_level(graph->typer, type, LEVEL_GENERIC);
    const TypeVec *parents = map_get(&graph->parents, type);
    VEC_EACH (parent, parents)
        generalize_ancestors(graph, *parent, stamp);
    // A generic variant must not share its row variable with its copies.
    if (type->kind == TYPE_VARIANT && row_variable(type)->level > graph->typer->level)
        generalize_ancestors(graph, row_variable(type), stamp);
}

void type_generalize_around(Typer *typer, Type *variable, TypeVec roots) {
    ReverseGraph graph = {.typer = typer, .variable = type_repr(variable)};
    VEC_EACH (root, &roots)
        add_to_graph(&graph, *root);
    uint32_t stamp = type_new_stamp(typer);
    VEC_EACH (node, &graph.nodes)
        if (*node == graph.variable || (*node)->level == LEVEL_GENERIC)
            generalize_ancestors(&graph, *node, stamp);
    VEC_EACH (node, &graph.nodes)
        if ((*node)->level != LEVEL_GENERIC)
            type_set_level(typer, *node, typer->level);
}

// ---- The relaxed value restriction

typedef struct {
    Typer *typer;
    const Env *env;
    uint32_t seen_safe, seen_unsafe;
    bool unsafe; // the position at hand is not covariant
} Restriction;

static void restrict_node(void *context, Type *type);

static void restrict_under(Restriction *restriction, Type *type, bool unsafe) {
    bool outer = restriction->unsafe;
    restriction->unsafe = outer || unsafe;
    restrict_node(restriction, type);
    restriction->unsafe = outer;
}

static void restrict_constr(Restriction *restriction, Type *type) {
    TypeVec arguments = type->constr.arguments;
    if (arguments.count == 0)
        return;
    const TypeDeclaration *declaration =
        env_find_type(restriction->typer, restriction->env, type->constr.path);
    if (declaration && declaration->kind == DECL_ABSTRACT && declaration->manifest) {
        Type *expansion = type_expand_once(restriction->typer, restriction->env, type);
        if (expansion) {
            restrict_node(restriction, expansion);
            return;
        }
    }
    for (uint32_t i = 0; i < arguments.count; i++) {
        Variance variance =
            declaration && declaration->variance ? declaration->variance[i] : VARIANCE_UNKNOWN;
        if (variance != VARIANCE_UNUSED)
            restrict_under(restriction, arguments.items[i], variance & VARIANCE_MAY_WEAK);
    }
}

static void restrict_node(void *context, Type *type) {
    Restriction *restriction = context;
    Typer *typer = restriction->typer;
    type = type_repr(type);
    if (type->level <= typer->nongen_level || type->mark == restriction->seen_unsafe ||
        !type_mark(type, restriction->unsafe ? restriction->seen_unsafe : restriction->seen_safe))
        return;
    if (type->kind == TYPE_VAR) {
        if (restriction->unsafe)
            type_set_level(typer, type, typer->nongen_level);
    } else if (type->kind == TYPE_CONSTR) {
        restrict_constr(restriction, type);
    } else if (type->kind == TYPE_ARROW) {
        restrict_under(restriction, type->arrow.parameter, true);
        restrict_node(restriction, type->arrow.result);
    } else if (type->kind == TYPE_PACKAGE) {
        VEC_EACH (constraint, &type->package.constraints)
            restrict_under(restriction, constraint->type, true);
    } else {
        type_each_child(type, restrict_node, restriction);
    }
}

void type_lower_contravariant(Typer *typer, const Env *env, Type *type) {
    Restriction restriction = {.typer = typer, .env = env, .seen_safe = type_new_stamp(typer)};
    restriction.seen_unsafe = type_new_stamp(typer);
    restrict_node(&restriction, type);
}

// ---- Variables

typedef struct {
    Typer *typer;
    const Env *env;
    Map seen;
    TypeVec variables;
} Collector;

static bool drops_an_argument(Typer *typer, const Env *env, const Type *type) {
    const TypeDeclaration *declaration = env_find_type(typer, env, type->constr.path);
    if (!declaration || !declaration->manifest || !declaration->variance ||
        declaration->kind != DECL_ABSTRACT)
        return false;
    for (uint32_t i = 0; i < declaration->params.count; i++)
        if (declaration->variance[i] == VARIANCE_UNUSED)
            return true;
    return false;
}

static void collect_variables(void *context, Type *type) {
    Collector *collector = context;
    Typer *typer = collector->typer;
    type = type_repr(type);
    if (type->kind == TYPE_CONSTR && type->constr.arguments.count == 0)
        return;
    if (map_get(&collector->seen, type))
        return;
    map_put(typer->arena, &collector->seen, type, type);
    Type *expansion = NULL;
    if (type->kind == TYPE_VAR) {
        VEC_PUSH(typer->arena, &collector->variables, type);
    } else if (type->kind == TYPE_OBJECT) {
        collect_variables(collector, type->object.fields);
    } else if (type->kind == TYPE_VARIANT) {
        Row row = row_of(typer, type);
        VEC_EACH (tag, &row.tags)
            VEC_EACH (argument, &tag->field->types)
                collect_variables(collector, *argument);
        if (!row_is_static(&row))
            collect_variables(collector, row.more);
    } else if (type->kind == TYPE_CONSTR && collector->env &&
               drops_an_argument(typer, collector->env, type) &&
               (expansion = type_expand_once(typer, collector->env, type))) {
        collect_variables(collector, expansion);
    } else {
        type_each_child(type, collect_variables, collector);
    }
}

TypeVec type_free_variables(Typer *typer, const Env *env, Type *type) {
    Collector collector = {.typer = typer, .env = env};
    collect_variables(&collector, type);
    return collector.variables;
}

Type *type_find_weak_variable(Typer *typer, const Env *env, Type *type) {
    TypeVec variables = type_free_variables(typer, env, type);
    VEC_EACH (variable, &variables)
        if ((*variable)->level != LEVEL_GENERIC)
            return *variable;
    return NULL;
}

// ---- Scopes

typedef struct {
    Typer *typer;
    const Env *env;
    int level;
    Escape escape;
} Lowering;

static void lower_node(void *context, Type *type);

static bool lower_through_expansion(Lowering *lowering, Type *type) {
    Type *expansion = type_expand_once(lowering->typer, lowering->env, type);
    if (!expansion || type_repr(expansion) == type)
        return false;
    lowering->escape = (Escape){0};
    type_link(lowering->typer, type, expansion);
    lower_node(lowering, expansion);
    return true;
}

static bool has_deeper_argument(const Type *type, int level) {
    VEC_EACH (argument, &type->constr.arguments)
        if (type_repr(*argument)->level > level)
            return true;
    return false;
}

static void lower_children(Lowering *lowering, Type *type) {
    int before = type->level;
    type_set_level(lowering->typer, type, lowering->level);
    type_each_child(type, lower_node, lowering);
    // An enclosing abbreviation may try again, and must not take this node for done.
    if (lowering->escape.kind != ESCAPE_NONE)
        type_set_level(lowering->typer, type, before);
}

static void lower_constr(Lowering *lowering, Type *type) {
    Path *path = type->constr.path;
    if (path->scope > lowering->level) {
        if (!lower_through_expansion(lowering, type))
            lowering->escape = (Escape){ESCAPE_CONSTRUCTOR, path, type};
        return;
    }
    if (has_deeper_argument(type, lowering->level) &&
        drops_an_argument(lowering->typer, lowering->env, type) &&
        lower_through_expansion(lowering, type))
        return;
    lower_children(lowering, type);
    if (lowering->escape.kind != ESCAPE_NONE && type->kind == TYPE_CONSTR)
        lower_through_expansion(lowering, type);
}

static void lower_package_path(Lowering *lowering, Type *type) {
    Path *path = env_normalize_module_type(lowering->typer, lowering->env, type->package.path);
    if (path->scope > lowering->level) {
        lowering->escape = (Escape){ESCAPE_MODULE_TYPE, type->package.path, type};
        return;
    }
    TRAIL_SAVE(lowering->typer, type);
    type->package.path = path;
}

static void drop_hidden_alias(Lowering *lowering, Type *variant) {
    Typer *typer = lowering->typer;
    const Type *last = variant;
    while (type_repr(last->row->more)->kind == TYPE_VARIANT)
        last = type_repr(last->row->more);
    if (!last->row->alias || last->row->alias->path->scope <= lowering->level)
        return;
    Row row = row_of(typer, variant);
    row.alias = NULL;
    type_overwrite(typer, variant, type_new_variant(typer, row));
}

static void lower_node(void *context, Type *type) {
    Lowering *lowering = context;
    int level = lowering->level;
    type = type_repr(type);
    if (type->level <= level || lowering->escape.kind != ESCAPE_NONE)
        return;
    if (type->scope > level) {
        lowering->escape = (Escape){ESCAPE_EQUATION, NULL, type};
        return;
    }
    if (type->kind == TYPE_CONSTR) {
        lower_constr(lowering, type);
        return;
    }
    if (type->kind == TYPE_PACKAGE && type->package.path->scope > level)
        lower_package_path(lowering, type);
    else if (type->kind == TYPE_OBJECT && type->object.alias &&
             type->object.alias->path->scope > level)
        object_set_alias(lowering->typer, type, NULL);
    else if (type->kind == TYPE_VARIANT)
        drop_hidden_alias(lowering, type);
    lower_children(lowering, type);
}

Escape type_lower_level(Typer *typer, const Env *env, Type *type, int level) {
    Lowering lowering = {typer, env, level, {0}};
    lower_node(&lowering, type);
    return lowering.escape;
}

Escape type_raise_scope(Typer *typer, Type *type, int scope) {
    type = type_repr(type);
    if (type->scope < scope) {
        if (type->level < scope)
            return (Escape){ESCAPE_EQUATION, NULL, type};
        type_set_scope(typer, type, scope);
    }
    return (Escape){0};
}

Escape type_check_escape(Typer *typer, const Env *env, Type *type, int level) {
    Snapshot snapshot = trail_snapshot(typer);
    Escape escape = type_lower_level(typer, env, type, level);
    trail_undo(typer, snapshot);
    return escape;
}
