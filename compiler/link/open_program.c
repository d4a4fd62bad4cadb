// A manifest is words that each end with a NUL, as stdlib/extra/dynlink.ml reads them.
#include "compiler/link/open_program.h"

#include "common/abi/plugin.h"
#include "common/abi/program.h"
#include "common/os/installation.h"
#include "compiler/driver/files.h"

#include <inttypes.h>

bool open_program_offers(Name standard_unit) {
    static const char *const others[] = {"Event", "Str", "Thread", "Unix", "UnixLabels"};
    const char *name = standard_unit->text;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i]) == 0)
            return true;
    return strstr(name, "Stdlib") == name || strstr(name, "Camlinternal") == name;
}

static void add_word(const OpenProgram *open, const char *word) {
    buffer_add(&open->build->manifest, word, strlen(word) + 1);
}

static Name manifest_name(const OpenProgram *open, UnitName unit) {
    return unit.is_standard ? name_printf(&open->build->names, "+%s", unit.name->text) : unit.name;
}

static Core *call_runtime(CoreProgram *program, const char *function, CoreVec operands) {
    CoreExternal *external = ARENA_NEW(program->arena, CoreExternal);
    external->name = name_of(program->names, function);
    return core_prim(
        program, (CorePrim){.op = PRIM_C_CALL, .external = external, .operands = operands}, NULL);
}

static CoreVar *bind_module(CoreProgram *program, Name name, Core *bound) {
    CoreVar *var = core_new_var(program, name, REP_VALUE, NULL);
    var->path = name;
    var->type_name = name_of(program->names, STRUCTURE_TYPE); // another global holds what it does
    var->role = ROLE_MODULE;
    VEC_PUSH(program->arena, &program->top, (CoreBinding){var, bound});
    return var;
}

CoreVar *open_program_import(OpenProgram *open, UnitName unit) {
    CoreProgram *program = &open->build->program;
    Name name = manifest_name(open, unit);
    CoreVar *module = map_get(&open->imports, name);
    if (module)
        return module;
    add_word(open, "import");
    add_word(open, name->text);
    Core *index = core_int(program, open->import_indexes.count);
    VEC_PUSH(&open->build->link_arena, &open->import_indexes, index);
    CoreVec operands = CORE_VEC(program, core_string(program, name), index);
    module =
        bind_module(program, unit.name, call_runtime(program, "cria_dynlink_import", operands));
    map_put(&open->build->link_arena, &open->imports, name, module);
    return module;
}

// The runtime holds the module weakly, so a root must hold it too.
void open_program_export(OpenProgram *open, const Implementation *unit) {
    CoreProgram *program = &open->build->program;
    Name name = manifest_name(open, unit->unit);
    add_word(open, "unit");
    add_word(open, name->text);
    open_program_note_interface(open, (UnitImport){unit->unit, unit->digest});
    CorePrim hidden = {PRIM_OPAQUE, .operands = CORE_VEC(program, core_var(program, unit->module))};
    CoreVar *root = bind_module(program, unit->unit.name, core_prim(program, hidden, NULL));
    root->is_root = true;
    CoreVec operands = CORE_VEC(program, core_string(program, name),
                                core_int(program, open->unit_count), core_var(program, root));
    VEC_PUSH(program->arena, &program->top,
             (CoreBinding){NULL, call_runtime(program, "cria_dynlink_export", operands)});
    open->unit_count++;
}

void open_program_note_interface(OpenProgram *open, UnitImport interface) {
    Name name = manifest_name(open, interface.unit);
    if (map_get(&open->interfaces, name))
        return;
    map_put(&open->build->link_arena, &open->interfaces, name, name);
    add_word(open, "interface");
    add_word(open, name->text);
    add_word(open, arena_printf(&open->build->link_arena, "%" PRIx64, interface.digest));
}

void open_program_note_externals(OpenProgram *open, const Implementation *unit) {
    Build *build = open->build;
    if (unit->unit.is_standard)
        return;
    VEC_EACH (name, &unit->externals)
        VEC_PUSH(&build->arena, &build->offered_externals, (*name)->text);
}

static void prepend(CoreProgram *program, CoreBinding binding) {
    CoreBindingVec *top = &program->top;
    VEC_PUSH(program->arena, top, binding);
    memmove(top->items + 1, top->items, (top->count - 1) * sizeof binding);
    top->items[0] = binding;
}

void open_program_finish(OpenProgram *open) {
    Build *build = open->build;
    CoreProgram *program = &build->program;
    program->marshals_closures = true; // the code on the other side may
    if (program->is_plugin) {
        VEC_EACH (index, &open->import_indexes)
            (*index)->integer += open->unit_count;
        if (build->offered_externals.count > 0)
            add_word(open, "unsafe");
        return;
    }
    if (build->request->bytecode) {
        add_word(open, "compiler");
        add_word(open, installation_program(&build->arena));
    }
    Name manifest = name_intern(&build->names, build->manifest.bytes, build->manifest.length);
    CoreVec operands =
        CORE_VEC(program, core_string(program, manifest), core_int(program, open->unit_count));
    prepend(program, (CoreBinding){NULL, call_runtime(program, "cria_dynlink_start", operands)});
}

// One with a raw parameter or result has no closure.
static bool needs_currying(const CoreFunction *function) {
    VEC_EACH (param, &function->params)
        if ((*param)->rep != REP_VALUE)
            return false;
    return function->params.count > PLUGIN_LARGEST_ARITY && function->result == REP_VALUE;
}

static void limit_arities(void *context, Core **slot) {
    CoreProgram *program = context;
    if ((*slot)->kind == CORE_FUNCTION && needs_currying((*slot)->function)) {
        CoreFunction *outer = (*slot)->function;
        CoreFunction *inner = arena_copy(program->arena, outer, sizeof *outer);
        inner->params = (CoreVarVec){outer->params.items + PLUGIN_LARGEST_ARITY,
                                     outer->params.count - PLUGIN_LARGEST_ARITY};
        outer->params = (CoreVarVec){outer->params.items, PLUGIN_LARGEST_ARITY};
        outer->body = core_function(program, inner);
    }
    core_visit_parts(*slot, limit_arities, program);
}

void open_program_limit_arities(CoreProgram *program) {
    VEC_EACH (binding, &program->top)
        limit_arities(program, &binding->bound);
}
