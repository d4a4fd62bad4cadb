#include "compiler/typing/units.h"

#include "compiler/typing/env/env_tables.h"
#include "compiler/typing/env/knots.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/signature_print.h"
#include "compiler/typing/expr/expr.h"
#include "compiler/typing/expr/pattern_witness.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/relate/unify.h"

static bool unify_quietly(Typer *typer, const Env *env, Type *left, Type *right) {
    return type_unify(typer, env, left, right, NULL);
}

static const Knots knots = {unify_quietly, include_module_path, check_instance_cycles,
                            pattern_find_witness};

Typer *typer_create(Arena *arena, NameTable *names, Diagnostics *diagnostics, UnitLoader loader) {
    Typer *typer = ARENA_NEW(arena, Typer);
    typer->arena = arena;
    typer->names = names;
    typer->diagnostics = diagnostics;
    typer->knots = &knots;
    typer->modules = ARENA_NEW(arena, ModuleState);
    typer->modules->loader = loader;
    predef_init(typer);
    return typer;
}

// What the unit that is being interrupted will need again.
typedef struct {
    SuspendedUnit core;
    ModuleState modules;
    Dialect dialect;
} Interruption;

static Interruption begin_unit(Typer *typer, Dialect dialect) {
    Interruption outer = {typer_begin_unit(typer), *typer->modules, typer->dialect};
    typer->dialect = dialect;
    typer->has_recursive_types |= dialect.recursive_types;
    typer->modules->is_sketching = false;
    typer->modules->is_unevaluated = false;
    typer->modules->coercions = NULL;
    type_variables_reset(typer);
    return outer;
}

static void end_unit(Typer *typer, Interruption outer) {
    typer_end_unit(typer, outer.core);
    *typer->modules = outer.modules;
    typer->dialect = outer.dialect;
}

static const Longident *parse_dotted(Typer *typer, const char *text, size_t length) {
    size_t start = length;
    while (start > 0 && text[start - 1] != '.')
        start--;
    Longident *name = ARENA_NEW(typer->arena, Longident);
    name->kind = start ? LONGIDENT_DOT : LONGIDENT_NAME;
    name->name = name_intern(typer->names, text + start, length - start);
    name->prefix = start ? parse_dotted(typer, text, start - 1) : NULL;
    return name;
}

static const Env *initial_env(Typer *typer, const Unit *unit, const UnitOptions *options) {
    const Env *env = env_for_unit(typer, unit);
    if (options->open_stdlib)
        env = env_open_stdlib(typer, env, SPAN_NONE);
    VEC_EACH (name, &options->opens) {
        AstPath path = {parse_dotted(typer, (*name)->text, (*name)->length), SPAN_NONE};
        env = env_open(typer, env, path, NULL);
    }
    return env;
}

void unit_check_interface(Typer *typer, Unit *unit, const AstSignature *syntax,
                          const UnitOptions *options) {
    Interruption outer = begin_unit(typer, options->dialect);
    unit_ident(typer, unit);
    unit->signature = signature_from_syntax(typer, initial_env(typer, unit, options), syntax);
    unit->has_interface = true;
    end_unit(typer, outer);
}

static TypedUnit *export_structure(Typer *typer, Unit *unit, StructureResult result, Span file) {
    TypedUnit *typed = ARENA_NEW(typer->arena, TypedUnit);
    *typed = (TypedUnit){unit, result.structure, .signature = result.signature};

    Signature *exported = unit->has_interface ? unit->signature : result.signature;
    const ModuleType *type = module_type_signature(typer, exported);
    if (!unit->has_interface)
        module_type_check_general(typer, result.env, type);
    if (exported != result.layout)
        typed->coercion = include_module_type(
            typer, result.env, module_type_signature(typer, result.layout), type, file,
            arena_printf(typer->arena, "The implementation of %s does not match its interface:",
                         path_text(typer, unit->ident->path)));
    unit->signature = exported;
    return typed;
}

TypedUnit *unit_check_implementation(Typer *typer, Unit *unit, const AstStructure *syntax,
                                     const UnitOptions *options, Span file) {
    Interruption outer = begin_unit(typer, options->dialect);
    unit_ident(typer, unit);
    StructureResult result =
        infer_structure(typer, initial_env(typer, unit, options), syntax, (ModulePlace){0});
    TypedUnit shown = {unit, .signature = result.signature};
    TypedUnit *typed = options->is_only_shown ? arena_copy(typer->arena, &shown, sizeof shown)
                                              : export_structure(typer, unit, result, file);
    end_unit(typer, outer);
    return typed;
}

void unit_print_signature(Typer *typer, const TypedUnit *typed, const UnitOptions *options,
                          Buffer *out) {
    signature_print(typer, initial_env(typer, typed->unit, options), typed->signature, out);
}

TypedUnit *unit_check_pack(Typer *typer, Unit *pack, const UnitPackMember *members, size_t count) {
    Interruption outer = begin_unit(typer, (Dialect){0});
    unit_ident(typer, pack);
    const Env *env = env_for_unit(typer, pack);
    StructureResult result = {0};
    SignatureItemVec items = {0};
    for (const UnitPackMember *member = members; member < members + count; member++) {
        TypedModuleKind kind = member->unit ? TYPED_MODULE_PATH : TYPED_MODULE_STRUCTURE;
        TypedModule *module = module_new(typer, kind, env, SPAN_NONE);
        module->type = module_type_signature(typer, member->signature);
        if (member->unit)
            module->path = unit_ident(typer, member->unit)->path;
        VEC_PUSH(typer->arena, &items, module_item(member->ident, module->type, SPAN_NONE));
        VEC_PUSH(typer->arena, &result.structure.fields, member->ident);
        VEC_PUSH(typer->arena, &result.structure.items,
                 (TypedItem){TYPED_ITEM_MODULE, .module = {member->ident, module}});
    }
    result.env = env_add_items(typer, env, &items);
    result.signature = result.layout = signature_new(typer, items);
    TypedUnit *typed = export_structure(typer, pack, result, SPAN_NONE);
    end_unit(typer, outer);
    return typed;
}
