#include "compiler/typing/env/predef.h"

#include "compiler/typing/env/env_tables.h"
#include "compiler/typing/types/declaration_map.h"

struct Predefined {
    Path *paths[PREDEF_COUNT];
    const Env *env;
};

static const struct {
    const char *name;
    DeclKind kind;
    Immediacy immediacy;
    Variance variance[2]; // one for each parameter
} types[PREDEF_COUNT] = {
    [PREDEF_INT] = {"int", .immediacy = IMMEDIATE_ALWAYS},
    [PREDEF_CHAR] = {"char", .immediacy = IMMEDIATE_ALWAYS},
    [PREDEF_STRING] = {.name = "string"},
    [PREDEF_BYTES] = {.name = "bytes"},
    [PREDEF_FLOAT] = {.name = "float"},
    [PREDEF_BOOL] = {"bool", DECL_VARIANT, .immediacy = IMMEDIATE_ALWAYS},
    [PREDEF_UNIT] = {"unit", DECL_VARIANT, .immediacy = IMMEDIATE_ALWAYS},
    [PREDEF_EXN] = {"exn", .kind = DECL_OPEN},
    [PREDEF_NATIVEINT] = {.name = "nativeint"},
    [PREDEF_INT32] = {.name = "int32"},
    [PREDEF_INT64] = {.name = "int64"},
    [PREDEF_EXTENSION_CONSTRUCTOR] = {.name = "extension_constructor"},
    [PREDEF_FLOATARRAY] = {.name = "floatarray"},
    [PREDEF_ARRAY] = {"array", .variance = {VARIANCE_FULL}},
    [PREDEF_LIST] = {"list", DECL_VARIANT, .variance = {VARIANCE_COVARIANT}},
    [PREDEF_OPTION] = {"option", DECL_VARIANT, .variance = {VARIANCE_COVARIANT}},
    [PREDEF_LAZY] = {"lazy_t", .variance = {VARIANCE_COVARIANT}},
    [PREDEF_EFF] = {"eff", DECL_OPEN, .variance = {VARIANCE_FULL}},
    [PREDEF_CONTINUATION] = {"continuation",
                             .variance = {VARIANCE_CONTRAVARIANT, VARIANCE_COVARIANT}},
};

Path *predef_path(const Typer *typer, PredefType type) {
    return typer->predefined->paths[type];
}

const Env *predef_env(const Typer *typer) {
    return typer->predefined->env;
}

static Ident *predefined_ident(Typer *typer, const char *name) {
    Ident *ident = ident_new(typer, typer_name(typer, name), SCOPE_GLOBAL);
    ident->predefined = true;
    ident->path->global = true;
    return ident;
}

static void add_constructor(Typer *typer, TypeDeclaration *type, const char *name,
                            TypeVec arguments) {
    VEC_PUSH(typer->arena, &type->constructors,
             (ConstructorDeclaration){.name = typer_name(typer, name), .arguments = arguments});
}

static void add_constructors(Typer *typer, PredefType which, TypeDeclaration *type) {
    TypeVec none = {0};
    if (which == PREDEF_BOOL) {
        add_constructor(typer, type, "false", none);
        add_constructor(typer, type, "true", none);
    } else if (which == PREDEF_UNIT) {
        add_constructor(typer, type, "()", none);
    } else if (which == PREDEF_OPTION) {
        add_constructor(typer, type, "None", none);
        add_constructor(typer, type, "Some", type->params);
    } else if (which == PREDEF_LIST) {
        Type *tail = generic_constr(typer, predef_path(typer, which), type->params);
        add_constructor(typer, type, "[]", none);
        add_constructor(typer, type,
                        "::", types_append(typer, type->params, type_vec_of(typer, tail)));
    }
}

static void add_type(Typer *typer, PredefType which) {
    Predefined *predefined = typer->predefined;
    const Variance *variance = types[which].variance;
    uint32_t arity = (variance[0] != 0) + (variance[1] != 0);
    Ident *ident = predefined_ident(typer, types[which].name);
    predefined->paths[which] = ident->path;

    TypeDeclaration *type = abstract_declaration(typer, arity, SPAN_NONE);
    type->kind = types[which].kind;
    type->immediacy = types[which].immediacy;
    memcpy(type->variance, variance, arity * sizeof *variance);
    add_constructors(typer, which, type);
    predefined->env = env_add_type(typer, predefined->env, ident, type);
}

static void add_exception(Typer *typer, const char *name, Type *argument) {
    Ident *ident = predefined_ident(typer, name);
    ExtensionDeclaration *exception = ARENA_NEW(typer->arena, ExtensionDeclaration);
    exception->type_path = predef_path(typer, PREDEF_EXN);
    exception->constructor.name = ident->name;
    if (argument)
        exception->constructor.arguments = type_vec_of(typer, argument);
    SignatureItem item = {ITEM_EXTENSION, .ident = ident, .extension = exception};
    typer->predefined->env = env_add_item(typer, typer->predefined->env, &item);
}

static void add_exceptions(Typer *typer) {
    Type *string = generic_constr(typer, predef_path(typer, PREDEF_STRING), (TypeVec){0});
    Type *integer = generic_constr(typer, predef_path(typer, PREDEF_INT), (TypeVec){0});
    TypeVec parts = type_vec_of(typer, string);
    VEC_PUSH(typer->arena, &parts, integer);
    VEC_PUSH(typer->arena, &parts, integer);
    Type *place = type_new_tuple(typer, parts);
    place->level = LEVEL_GENERIC;

    add_exception(typer, "Match_failure", place);
    add_exception(typer, "Assert_failure", place);
    add_exception(typer, "Undefined_recursive_module", place);
    add_exception(typer, "Invalid_argument", string);
    add_exception(typer, "Failure", string);
    add_exception(typer, "Sys_error", string);
    add_exception(typer, "Out_of_memory", NULL);
    add_exception(typer, "Not_found", NULL);
    add_exception(typer, "End_of_file", NULL);
    add_exception(typer, "Division_by_zero", NULL);
    add_exception(typer, "Stack_overflow", NULL);
    add_exception(typer, "Sys_blocked_io", NULL);
}

void predef_init(Typer *typer) {
    typer->predefined = ARENA_NEW(typer->arena, Predefined);
    typer->predefined->env = ARENA_NEW(typer->arena, Env);
    for (PredefType which = 0; which < PREDEF_COUNT; which++)
        add_type(typer, which);
    add_exceptions(typer);
}
