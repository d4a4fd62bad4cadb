#include "compiler/typing/checks/variance.h"

#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/unify.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/rows.h"

enum {
    MAY_POS = VARIANCE_MAY_POS,
    MAY_NEG = VARIANCE_MAY_NEG,
    MAY_EITHER = MAY_POS | MAY_NEG,
    MAY_WEAK = VARIANCE_MAY_WEAK,
    INJECTIVE = VARIANCE_INJECTIVE,
    SURELY_BOTH = VARIANCE_POS | VARIANCE_NEG,
};

// The signs of a product, for one pair of bits: the bounds MAY_POS and MAY_NEG, or POS and NEG.
static Variance multiply_signs(Variance outer, Variance inner, Variance pos, Variance neg) {
    bool same = outer & inner & (pos | neg);
    bool opposite = ((outer & pos) && (inner & neg)) || ((outer & neg) && (inner & pos));
    return (same ? pos : 0) | (opposite ? neg : 0);
}

// The variance of a place that is `inner` within a type that is `outer`.
static Variance compose(Variance outer, Variance inner) {
    if ((outer & SURELY_BOTH) == SURELY_BOTH && (inner & INJECTIVE))
        return VARIANCE_FULL;
    Variance result = multiply_signs(outer, inner, MAY_POS, MAY_NEG) |
                      multiply_signs(outer, inner, VARIANCE_POS, VARIANCE_NEG) |
                      (outer & inner & INJECTIVE);
    bool weak = (result & MAY_NEG) || (outer && inner && ((outer | inner) & MAY_WEAK));
    return result | (weak ? MAY_WEAK : 0);
}

// What the marks on a parameter allow and demand: MAY_POS, MAY_NEG and INJECTIVE.
static Variance written_variance(const AstTypeParam *param) {
    Variance signs = param->is_covariant ? MAY_POS : param->is_contravariant ? MAY_NEG : MAY_EITHER;
    return signs | (param->is_injective ? INJECTIVE : 0);
}

static Variance with_weakness(Variance variance) {
    return variance & MAY_NEG ? variance | MAY_WEAK : variance;
}

// The variance of a place that surely has the signs that `allowed` allows.
static Variance exactly(Variance allowed) {
    if ((allowed & MAY_EITHER) == MAY_EITHER)
        return VARIANCE_FULL;
    return allowed & MAY_POS ? VARIANCE_COVARIANT : VARIANCE_CONTRAVARIANT;
}

// Occurrences: the variance at which each node of some types is reached.

typedef struct {
    Typer *typer;
    const Env *env;
    Map reached; // from a node to its Variance
} Occurrences;

static Variance reached(const Occurrences *occurrences, Type *type) {
    const Variance *variance = map_get(&occurrences->reached, type_repr(type));
    return variance ? *variance : 0;
}

static void reach(Occurrences *occurrences, Type *type, Variance variance);

static void reach_arguments(Occurrences *occurrences, Type *type, Variance variance) {
    TypeVec arguments = type->constr.arguments;
    if (arguments.count == 0)
        return;
    const TypeDeclaration *declaration =
        env_find_type(occurrences->typer, occurrences->env, type->constr.path);
    for (uint32_t i = 0; i < arguments.count; i++)
        reach(occurrences, arguments.items[i],
              declaration ? compose(variance, declaration->variance[i]) : VARIANCE_UNKNOWN);
}

static void reach_row(Occurrences *occurrences, Type *type, Variance variance) {
    Row row = row_of(occurrences->typer, type);
    VEC_EACH (tag, &row.tags) {
        // A tag that may be dropped gives no lower bound.
        Variance inner = tag->field->kind == TAG_PRESENT ? variance : variance & VARIANCE_UNKNOWN;
        VEC_EACH (argument, &tag->field->types)
            reach(occurrences, *argument, inner);
    }
    reach(occurrences, row.more, variance);
}

static void reach(Occurrences *occurrences, Type *type, Variance variance) {
    type = type_repr(type);
    Variance known = reached(occurrences, type);
    if ((variance & ~known) == 0)
        return;
    variance |= known;
    Arena *arena = occurrences->typer->arena;
    map_put(arena, &occurrences->reached, type, arena_copy(arena, &variance, sizeof variance));
    switch (type->kind) {
    case TYPE_ARROW:
        reach(occurrences, type->arrow.parameter, compose(variance, VARIANCE_CONTRAVARIANT));
        reach(occurrences, type->arrow.result, variance);
        return;
    case TYPE_TUPLE:
        VEC_EACH (component, &type->tuple)
            reach(occurrences, *component, variance);
        return;
    case TYPE_CONSTR:
        reach_arguments(occurrences, type, variance);
        return;
    case TYPE_OBJECT:
        reach(occurrences, type->object.fields, variance);
        return;
    case TYPE_FIELD:
        reach(occurrences, type->field.type, variance);
        reach(occurrences, type->field.rest, variance);
        return;
    case TYPE_VARIANT:
        reach_row(occurrences, type, variance);
        return;
    case TYPE_POLY:
        reach(occurrences, type->poly.body, variance);
        return;
    case TYPE_PACKAGE:
        VEC_EACH (constraint, &type->package.constraints)
            reach(occurrences, constraint->type, compose(variance, VARIANCE_FULL));
        return;
    case TYPE_VAR:
    case TYPE_UNIVAR:
    case TYPE_NIL:
    case TYPE_LINK:
        return;
    }
}

// Definitions

// A whole definition, or one GADT constructor with the arguments of its result as parameters.
typedef struct {
    Occurrences uses;
    TypeVec params;
    const Variance *written; // for each parameter
    TypeVec parts;
    bool is_abstract;
    bool keeps_marks; // the written marks hold even where the definition would allow better
    Span span;
} Definition;

static void add_part(Definition *definition, Type *type, bool is_mutable) {
    VEC_PUSH(definition->uses.typer->arena, &definition->parts, type);
    reach(&definition->uses, type, is_mutable ? VARIANCE_FULL : VARIANCE_COVARIANT);
}

static void add_fields(Definition *definition, FieldDeclarationVec fields) {
    VEC_EACH (field, &fields)
        add_part(definition, field->type, field->is_mutable);
}

static void add_constructor(Definition *definition, const ConstructorDeclaration *constructor) {
    VEC_EACH (argument, &constructor->arguments)
        add_part(definition, *argument, false);
    add_fields(definition, constructor->fields);
}

typedef struct {
    const Occurrences *uses;
    Map seen;
    bool is_determined;
} Determination;

static void determine(void *context, Type *type) {
    Determination *run = context;
    Typer *typer = run->uses->typer;
    type = type_repr(type);
    if (!run->is_determined || map_get(&run->seen, type) || (reached(run->uses, type) & INJECTIVE))
        return;
    run->is_determined = type->kind != TYPE_VAR;
    map_put(typer->arena, &run->seen, type, type);
    type_each_child(type, determine, run);
    if (run->is_determined)
        return;
    map_put(typer->arena, &run->seen, type, NULL);
    Type *expansion = type_expand_once_private(typer, run->uses->env, type);
    if (expansion) {
        run->is_determined = true;
        determine(run, expansion);
    }
}

// A constrained parameter is determined by the type when all its parts are.
static void deduce_injectivity(Definition *definition) {
    VEC_EACH (param, &definition->params) {
        Determination run = {&definition->uses, .is_determined = true};
        determine(&run, *param);
        if (run.is_determined)
            reach(&definition->uses, *param, INJECTIVE);
    }
}

static const char *variance_text(Variance variance) {
    static const char *const texts[2][4] = {
        {"unrestricted", "covariant", "contravariant", "invariant"},
        {"injective", "injective covariant", "injective contravariant", "injective invariant"}};
    return texts[(variance & INJECTIVE) != 0][variance & MAY_EITHER];
}

static void check_marks(const Definition *definition) {
    for (uint32_t i = 0; i < definition->params.count; i++) {
        Type *param = definition->params.items[i];
        Variance found = reached(&definition->uses, param);
        Variance written = definition->written[i];
        bool wrong_sign = type_is_var(param) && (found & ~written & MAY_EITHER);
        if (wrong_sign || (definition->is_abstract && (written & ~found & INJECTIVE)))
            REJECT(definition->uses.typer, definition->span,
                   "In this definition, expected parameter variances are not satisfied.\n"
                   "Type parameter %u was expected to be %s, but it is %s.",
                   i + 1, variance_text(written), variance_text(found));
    }
}

// Variables that are only parts of parameters must be used as those parameters promise.
typedef struct {
    const Definition *definition;
    Occurrences promised;
    TypeVec hidden;
    Map seen;
} HiddenCheck;

static Variance promised_for(const HiddenCheck *check, Type *type) {
    Variance promised = 0;
    MAP_EACH (entry, &check->promised.reached) {
        Type *part = (Type *)(uintptr_t)entry->key; // NOLINT(performance-no-int-to-ptr)
        if (part == type || (type->kind != TYPE_VAR && part->kind != TYPE_VAR &&
                             type_equal(check->promised.typer, check->promised.env, type, part)))
            promised |= *(const Variance *)entry->value;
    }
    return promised;
}

static void check_hidden(void *context, Type *type) {
    HiddenCheck *check = context;
    Typer *typer = check->promised.typer;
    type = type_repr(type);
    if (map_get(&check->seen, type))
        return;
    map_put(typer->arena, &check->seen, type, type);
    Variance used = reached(&check->definition->uses, type);
    Variance promised = promised_for(check, type);
    if ((!(used & MAY_POS) || (promised & VARIANCE_POS)) &&
        (!(used & MAY_NEG) || (promised & VARIANCE_NEG)))
        return;
    if (type_vec_contains(check->hidden, type))
        REJECT(typer, check->definition->span, "In this definition, the type variable %s\n%s.",
               type_text(typer, type),
               promised & INJECTIVE
                   ? "has a variance that is not reflected by its occurrence in type parameters"
                   : "cannot be deduced from the type parameters");
    type_each_child(type, check_hidden, check);
}

static void check_definition(const Definition *definition) {
    Typer *typer = definition->uses.typer;
    check_marks(definition);
    HiddenCheck check = {definition, .promised = {typer, definition->uses.env, {0}}};
    TypeVec variables = variables_of_types(typer, definition->params);
    VEC_EACH (variable, &variables)
        if (!type_vec_contains(definition->params, *variable))
            VEC_PUSH(typer->arena, &check.hidden, *variable);
    if (check.hidden.count == 0)
        return;
    for (uint32_t i = 0; i < definition->params.count; i++)
        if (!type_is_var(definition->params.items[i]))
            reach(&check.promised, definition->params.items[i], exactly(definition->written[i]));
    VEC_EACH (part, &definition->parts)
        check_hidden(&check, *part);
}

// Adds what the definition says to `result`, or checks it if that is NULL.
static void conclude(Definition *definition, Variance *result) {
    if (definition->is_abstract)
        deduce_injectivity(definition);
    if (!result) {
        check_definition(definition);
        return;
    }
    for (uint32_t i = 0; i < definition->params.count; i++) {
        Type *param = definition->params.items[i];
        Variance written = definition->written[i];
        result[i] |= reached(&definition->uses, param);
        if (definition->keeps_marks || !type_is_var(param))
            result[i] |= with_weakness(written & MAY_EITHER);
        if (!definition->is_abstract)
            result[i] |= type_is_var(param) ? INJECTIVE : exactly(written);
    }
}

// A parameter marked + or - must be a variable of its own in the result of every constructor.
static void check_indices(const Definition *definition) {
    Typer *typer = definition->uses.typer;
    TypeVec params = definition->params;
    for (uint32_t i = 0; i < params.count; i++) {
        if ((definition->written[i] & MAY_EITHER) == MAY_EITHER)
            continue;
        bool is_free = type_is_var(params.items[i]);
        for (uint32_t j = 0; j < params.count && is_free; j++)
            is_free = i == j || !type_contains(typer, params.items[j], type_repr(params.items[i]));
        if (!is_free)
            REJECT(typer, definition->span,
                   "In this GADT definition, the variance of some parameter cannot be checked");
    }
}

// `blank` has no part yet.
static void conclude_constructor(Definition blank, const ConstructorDeclaration *constructor,
                                 Variance *result) {
    blank.keeps_marks = true;
    if (constructor->result) {
        blank.params = type_repr(constructor->result)->constr.arguments;
        check_indices(&blank);
    }
    add_constructor(&blank, constructor);
    conclude(&blank, result);
}

static bool is_gadt(const TypeDeclaration *type) {
    VEC_EACH (constructor, &type->constructors)
        if (constructor->result)
            return true;
    return false;
}

static void analyze(Typer *typer, const Env *env, const DeclaredType *declared, Variance *result) {
    const TypeDeclaration *type = declared->type;
    Variance *written = ARENA_ARRAY(typer->arena, Variance, type->params.count);
    for (uint32_t i = 0; i < type->params.count; i++)
        written[i] = written_variance(&declared->params.items[i]);
    if (!type->manifest && (type->kind == DECL_ABSTRACT || type->kind == DECL_OPEN)) {
        for (uint32_t i = 0; result && i < type->params.count; i++)
            result[i] = with_weakness(written[i]) | (type->kind == DECL_OPEN ? INJECTIVE : 0);
        return;
    }
    Definition whole = {{typer, env, {0}},
                        type->params,
                        written,
                        .is_abstract = type->kind == DECL_ABSTRACT,
                        .keeps_marks = type->is_private,
                        .span = type->span};
    bool one_by_one = is_gadt(type);
    VEC_EACH (constructor, &type->constructors) {
        if (one_by_one)
            conclude_constructor(whole, constructor, result);
        else
            add_constructor(&whole, constructor);
    }
    if (type->manifest)
        add_part(&whole, type->manifest, false);
    add_fields(&whole, type->fields);
    if (!one_by_one || type->manifest)
        conclude(&whole, result);
    // Only an abbreviation can hide a negative place under a positive variance.
    for (uint32_t i = 0; result && !whole.is_abstract && i < type->params.count; i++)
        if (!(result[i] & MAY_NEG))
            result[i] &= ~MAY_WEAK;
}

// Returns whether any variance grew.
static bool refine(Typer *typer, const Env *env, const DeclaredType *declared) {
    TypeDeclaration *type = declared->type;
    Variance *found = ARENA_ARRAY(typer->arena, Variance, type->params.count);
    analyze(typer, env, declared, found);
    bool changed = false;
    for (uint32_t i = 0; i < type->params.count; i++) {
        changed |= (found[i] & ~type->variance[i]) != 0;
        type->variance[i] |= found[i];
    }
    return changed;
}

void infer_variances(Typer *typer, const Env *env, DeclaredTypeVec group) {
    VEC_EACH (member, &group)
        memset(member->type->variance, 0, member->type->params.count);
    // Sweeping both ways settles a chain of types at once, whichever way it runs.
    for (bool changed = true, backward = true; changed; backward = !backward) {
        changed = false;
        for (uint32_t i = 0; i < group.count; i++) {
            const DeclaredType *member = &group.items[backward ? group.count - 1 - i : i];
            changed |= member->params.count && refine(typer, env, member);
        }
    }
    VEC_EACH (member, &group)
        if (member->params.count)
            analyze(typer, env, member, NULL);
}

void check_extension_variance(Typer *typer, const Env *env, const TypeDeclaration *type,
                              const ExtensionDeclaration *extension) {
    Definition blank = {{typer, env, {0}},
                        extension->type_params,
                        type->variance,
                        .span = extension->constructor.span};
    conclude_constructor(blank, &extension->constructor, NULL);
}
