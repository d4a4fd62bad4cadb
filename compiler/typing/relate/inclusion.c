// Inclusion of module types, and the coercions that it gives.
#include "compiler/typing/relate/inclusion.h"

#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/env/signature_print.h"
#include "compiler/typing/env/type_levels.h"
#include "compiler/typing/types/subst.h"

typedef struct {
    Typer *typer;
    const char *problem;     // set by the first failure, and extended on the way out
    Span provided, expected; // the declarations at fault
    bool both_ways;          // an enclosing comparison is also made in the other direction
    bool is_argument;        // of a functor
} Inclusion;

static const Coercion *include_types(Inclusion *check, const Env *env, const ModuleType *provided,
                                     const ModuleType *expected);

PRINTF_LIKE(2, 3) static const Coercion *fail(Inclusion *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    check->problem = arena_vprintf(check->typer->arena, format, arguments);
    va_end(arguments);
    return NULL;
}

static const Coercion *new_coercion(Inclusion *check, Coercion coercion) {
    return arena_copy(check->typer->arena, &coercion, sizeof coercion);
}

// Whether `a` is the module type that `b` names, perhaps strengthened.
static bool same_name(Typer *typer, const Env *env, const ModuleType *a, const ModuleType *b) {
    a = a->weaker ? a->weaker : a;
    return a->kind == MODULE_TYPE_NAMED && b->kind == MODULE_TYPE_NAMED &&
           env_normalize_module_type(typer, env, a->path) ==
               env_normalize_module_type(typer, env, b->path);
}

// `provided` is the type of the module at `path`.
static const Coercion *include_named(Inclusion *check, const Env *env, Path *path,
                                     const ModuleType *provided, const ModuleType *expected) {
    Typer *typer = check->typer;
    if (same_name(typer, env, provided, expected))
        return NULL;
    if (expected->kind == MODULE_TYPE_ALIAS && provided->kind != MODULE_TYPE_ALIAS)
        return fail(check, "It is not an alias of %s", path_text(typer, expected->path));
    provided = module_type_strengthen(typer, env, provided, path, !path_has_apply(path));
    return include_types(check, env, provided, expected);
}

// Items

static void check_equivalent(Inclusion *check, const Env *env, const ModuleType *a,
                             const ModuleType *b) {
    bool is_nested = check->both_ways;
    check->both_ways = true;
    const Coercion *forward = include_types(check, env, a, b);
    const Coercion *backward = check->problem || is_nested ? NULL : include_types(check, env, b, a);
    check->both_ways = is_nested;
    if (!check->problem && (forward || backward))
        fail(check, "The two have the same items, but in another order or of another kind.");
}

static const char *core_mismatch(Typer *typer, const Env *env, const SignatureItem *provided,
                                 const SignatureItem *expected) {
    switch (expected->kind) {
    case ITEM_VALUE:
        return value_mismatch(typer, env, provided->value, expected->value);
    case ITEM_TYPE:
        return type_declaration_mismatch(typer, env, provided->ident->path, provided->type,
                                         expected->type);
    case ITEM_EXTENSION:
        return extension_mismatch(typer, env, provided->extension, expected->extension);
    case ITEM_CLASS:
    case ITEM_CLASS_TYPE:
        return class_mismatch(typer, env, provided->class, expected->class);
    case ITEM_MODULE:
    case ITEM_MODULE_TYPE:
        break;
    }
    UNREACHABLE();
}

// As `let compare = compare` is, in the argument of Map.Make. The optimiser gains by knowing.
static bool is_narrowed_function(Typer *typer, Type *provided, Type *expected) {
    return type_repr(expected)->kind == TYPE_ARROW &&
           type_free_variables(typer, NULL, provided).count > 0 &&
           type_free_variables(typer, NULL, expected).count == 0;
}

static const Coercion *include_core_item(Inclusion *check, const Env *env,
                                         const SignatureItem *provided,
                                         const SignatureItem *expected) {
    static const char *const plurals[] = {[ITEM_VALUE] = "Values",
                                          [ITEM_TYPE] = "Type declarations",
                                          [ITEM_EXTENSION] = "Extension declarations",
                                          [ITEM_CLASS] = "Class declarations",
                                          [ITEM_CLASS_TYPE] = "Class type declarations"};
    Typer *typer = check->typer;
    const char *reason = core_mismatch(typer, env, provided, expected);
    if (reason) {
        check->provided = provided->span;
        check->expected = expected->span;
        return fail(check, "%s do not match:\n  %s\nis not included in\n  %s\n%s",
                    plurals[expected->kind], signature_item_text(typer, provided),
                    signature_item_text(typer, expected), reason);
    }
    if (expected->kind != ITEM_VALUE || !item_has_field(expected))
        return NULL;
    Type *type = expected->value->type;
    CoercionKind kind = item_has_field(provided) ? COERCE_INSTANCE : COERCE_PRIMITIVE;
    if (kind == COERCE_INSTANCE &&
        !(check->is_argument && is_narrowed_function(typer, provided->value->type, type)))
        return NULL;
    return new_coercion(check, (Coercion){kind, .primitive = {provided->value, type, env}});
}

static const Coercion *include_items(Inclusion *check, const Env *env,
                                     const SignatureItem *provided, const SignatureItem *expected) {
    const Coercion *coercion = NULL;
    Path *path = provided->ident->path;
    if (expected->kind == ITEM_MODULE) {
        coercion = include_named(check, env, path, provided->module, expected->module);
        if (provided->is_absent)
            coercion = new_coercion(
                check, (Coercion){COERCE_ALIAS, .alias = {provided->module->path, env, coercion}});
    } else if (expected->kind != ITEM_MODULE_TYPE) {
        return include_core_item(check, env, provided, expected);
    } else if (expected->module_type) {
        check_equivalent(check, env, module_type_named(check->typer, path), expected->module_type);
    }
    if (check->problem)
        fail(check, "In %s %s:\n%s", item_kind_text(expected->kind), path->name->text,
             check->problem);
    return coercion;
}

// Signatures

typedef struct {
    const SignatureItem *item;
    uint32_t position;
} Provided;

static uint64_t item_key(ItemKind kind, Name name) {
    return ((uint64_t)name->id * (ITEM_CLASS_TYPE + 1)) + kind;
}

// Indexes the items by kind and name, and starts the coercion. Returns the number of fields.
static uint32_t index_items(Typer *typer, const SignatureItemVec *items, Map *index,
                            Coercion *coercion) {
    uint32_t position = 0;
    VEC_EACH (item, items) {
        Provided entry = {item, position};
        map_put_int(typer->arena, index, item_key(item->kind, item->ident->name),
                    arena_copy(typer->arena, &entry, sizeof entry));
        if (item->kind == ITEM_MODULE && !item->is_absent)
            VEC_PUSH(typer->arena, &coercion->structure.modules,
                     (SourceModule){item->ident, position});
        position += item_has_field(item);
    }
    return position;
}

// The row `t#row` of an expected private row type is provided by the type `t` itself.
static const Provided *find_provided(Typer *typer, const Map *index, const SignatureItem *wanted) {
    Name name = wanted->ident->name;
    if (item_is_row_type(wanted))
        name = name_intern(typer->names, name->text, name->length - strlen("#row"));
    return map_get_int(index, item_key(wanted->kind, name));
}

// Maps each expected identifier to the provided one, and fails if some are missing.
static Subst *pair_items(Inclusion *check, const Map *index, const SignatureItemVec *expected) {
    Typer *typer = check->typer;
    Subst *subst = subst_new(typer, KEEP_SCOPE);
    Buffer missing = {0};
    VEC_EACH (item, expected) {
        const Provided *match = find_provided(typer, index, item);
        if (match) {
            subst_add(typer, subst, item->kind, item->ident->path, match->item->ident->path);
        } else if (!item_is_row_type(item)) {
            if (!missing.length)
                check->expected = item->span;
            buffer_printf(&missing, "%sThe %s %s is required but not provided",
                          missing.length ? "\n" : "", item_kind_text(item->kind),
                          item->ident->name->text);
        }
    }
    if (missing.length)
        check->problem = buffer_finish(&missing, typer->arena);
    return subst;
}

static const Coercion *include_signatures(Inclusion *check, const Env *env, Signature *source,
                                          Signature *target) {
    Typer *typer = check->typer;
    const SignatureItemVec *provided = signature_items(typer, source);
    const SignatureItemVec *expected = signature_items(typer, target);
    Coercion coercion = {.kind = COERCE_STRUCTURE};
    Map index = {0};
    uint32_t size = index_items(typer, provided, &index, &coercion);
    const Subst *subst = pair_items(check, &index, expected);
    env = env_declare_items(typer, env, provided);

    bool is_identity = true;
    for (uint32_t i = 0; i < expected->count && !check->problem; i++) {
        if (item_is_row_type(&expected->items[i]))
            continue;
        const Provided *match = find_provided(typer, &index, &expected->items[i]);
        SignatureItem item = subst_item(typer, subst, expected->items[i]);
        CoercedField field = {match->position, include_items(check, env, match->item, &item)};
        if (!item_has_field(&item))
            continue;
        is_identity &= !field.coercion && field.position == coercion.structure.fields.count;
        VEC_PUSH(typer->arena, &coercion.structure.fields, field);
    }
    if (is_identity && size == coercion.structure.fields.count)
        return NULL;
    return new_coercion(check, coercion);
}

// Module types

static const Coercion *include_functors(Inclusion *check, const Env *env,
                                        const ModuleType *provided, const ModuleType *expected) {
    Typer *typer = check->typer;
    if (!provided->parameter_type != !expected->parameter_type)
        return fail(check, "One functor takes a module, and the other takes ().");
    const Coercion *argument = NULL;
    const ModuleType *results[] = {provided->result, expected->result};
    if (provided->parameter_type) {
        argument = include_types(check, env, expected->parameter_type, provided->parameter_type);
        if (check->problem)
            return fail(check, "In the parameter of the functor, which must ask no more:\n%s",
                        check->problem);
        // Both results are read with one parameter, of the expected type.
        Ident *parameters[] = {provided->parameter, expected->parameter};
        Ident *model = parameters[0] ? parameters[0] : parameters[1];
        Ident *shared = model ? ident_new(typer, model->name, model->scope) : NULL;
        if (shared)
            env = env_add_parameter(typer, env, shared, expected->parameter_type);
        for (size_t i = 0; i < COUNT_OF(results); i++) {
            if (!parameters[i])
                continue;
            Subst *subst = subst_new(typer, KEEP_SCOPE);
            subst_add(typer, subst, ITEM_MODULE, parameters[i]->path, shared->path);
            results[i] = subst_module_type(typer, subst, results[i]);
        }
    }
    const Coercion *result = include_types(check, env, results[0], results[1]);
    if (!argument && !result)
        return NULL;
    return new_coercion(check, (Coercion){COERCE_FUNCTOR, .functor = {argument, result}});
}

static const Coercion *include_alias(Inclusion *check, const Env *env, Path *provided,
                                     const ModuleType *expected) {
    Typer *typer = check->typer;
    if (expected->kind == MODULE_TYPE_ALIAS && expected->path == provided)
        return NULL;
    provided = env_normalize_module(typer, env, provided);
    if (expected->kind == MODULE_TYPE_ALIAS) {
        if (provided == env_normalize_module(typer, env, expected->path))
            return NULL;
        return fail(check, "It is an alias of %s, and not of %s", path_text(typer, provided),
                    path_text(typer, expected->path));
    }
    const ModuleType *type = env_find_module(typer, env, provided);
    if (!type || type->kind == MODULE_TYPE_ALIAS)
        return fail(check, "The module %s is missing", path_text(typer, provided));
    return include_named(check, env, provided, type, expected);
}

static const Coercion *include_types(Inclusion *check, const Env *env, const ModuleType *provided,
                                     const ModuleType *expected) {
    Typer *typer = check->typer;
    if (same_name(typer, env, provided, expected))
        return NULL;
    provided = module_type_expand(typer, env, provided);
    if (provided->kind == MODULE_TYPE_ALIAS)
        return include_alias(check, env, provided->path, expected);
    expected = module_type_expand(typer, env, expected);
    if (provided->kind == MODULE_TYPE_SIGNATURE && expected->kind == MODULE_TYPE_SIGNATURE)
        return include_signatures(check, env, provided->signature, expected->signature);
    if (provided->kind == MODULE_TYPE_FUNCTOR && expected->kind == MODULE_TYPE_FUNCTOR)
        return include_functors(check, env, provided, expected);
    return fail(check, "Modules do not match:\n  %s\nis not included in\n  %s",
                module_type_summary(typer, provided), module_type_summary(typer, expected));
}

static void report_failure(const Inclusion *check, Span span, const char *heading) {
    Typer *typer = check->typer;
    if (!check->problem)
        return;
    if (!span_is_none(check->expected))
        diagnostics_note(typer->diagnostics, check->expected, "Expected declaration");
    if (!span_is_none(check->provided))
        diagnostics_note(typer->diagnostics, check->provided, "Actual declaration");
    REJECT(typer, span, "%s\n%s", heading, check->problem);
}

const Coercion *include_module_type(Typer *typer, const Env *env, const ModuleType *provided,
                                    const ModuleType *expected, Span span, const char *heading) {
    Inclusion check = {.typer = typer};
    const Coercion *coercion = include_types(&check, env, provided, expected);
    report_failure(&check, span, heading);
    return coercion;
}

const Coercion *include_argument(Typer *typer, const Env *env, const ModuleType *provided,
                                 const ModuleType *expected, Span span) {
    Inclusion check = {.typer = typer, .is_argument = true};
    const Coercion *coercion = include_types(&check, env, provided, expected);
    report_failure(&check, span, "The argument does not match the parameter of the functor:");
    return coercion;
}

void include_module_path(Typer *typer, const Env *env, Path *provided, const ModuleType *expected,
                         Span span, const char *heading) {
    include_module_type(typer, env, module_type_alias(typer, provided), expected, span, heading);
}

bool module_type_fits_as_is(Typer *typer, const Env *env, const ModuleType *provided,
                            const ModuleType *expected) {
    Inclusion check = {.typer = typer};
    return !include_types(&check, env, provided, expected) && !check.problem;
}

void include_item(Typer *typer, const Env *env, const SignatureItem *provided,
                  const SignatureItem *expected, Span span, const char *heading) {
    Inclusion check = {.typer = typer};
    include_items(&check, env, provided, expected);
    report_failure(&check, span, heading);
}
