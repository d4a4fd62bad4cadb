// Compiled files: an interface, a module or an archive, read to its last function. Checksums are
// mended first, or few inputs would get past them.
#include "compiler/typing/units.h"
#include "compiler/unit/archive.h"
#include "compiler/unit/saved_core.h"
#include "compiler/unit/saved_signature.h"
#include "testsuite/fuzz/fuzz.h"

#include <stdlib.h>

typedef struct {
    Arena arena;
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    UnitStore store;
    Typer *typer;
    Part input;
} Reading;

static Path *resolve(void *context, UnitName name) {
    Reading *reading = context;
    Unit *unit = ARENA_NEW(&reading->arena, Unit);
    unit->name = name.name;
    return unit_ident(reading->typer, unit)->path;
}

static void read_module_type(Typer *typer, const ModuleType *type) {
    if (type && type->kind == MODULE_TYPE_FUNCTOR) {
        read_module_type(typer, type->parameter_type);
        read_module_type(typer, type->result);
    }
    if (!type || type->kind != MODULE_TYPE_SIGNATURE || !type->signature->read_items)
        return;
    const SignatureItemVec *items = signature_items(typer, type->signature);
    VEC_EACH (item, items)
        if (item->kind == ITEM_MODULE || item->kind == ITEM_MODULE_TYPE)
            read_module_type(typer, item->module);
}

static void read_implementation(Reading *reading, Part part) {
    Implementation *unit = implementation_read(&reading->store, &reading->arena, part);
    VEC_EACH (member, &unit->members)
        if (member->implementation.length > 0)
            read_implementation(reading, member->implementation);
    CoreProgram program;
    core_program_init(&program, &reading->arena, &reading->names, 8);
    VEC_EACH (need, &unit->needs)
        need->module = core_new_var(&program, need->unit.name, REP_VALUE, NULL);
    implementation_read_core(unit, &(CoreDestination){&program, program.arena}, false, NULL);
    VEC_EACH (binding, &unit->bindings)
        if (binding->bound->kind == CORE_FUNCTION)
            core_function_body(binding->bound->function);
}

static void read_part(Reading *reading, Part part) {
    Typer *typer = reading->typer;
    if (part_kind(&reading->store, part) != PART_INTERFACE) {
        read_implementation(reading, part);
        return;
    }
    Interface interface =
        interface_read(&reading->store, typer, part, (UnitResolver){reading, resolve});
    read_module_type(typer, module_type_signature(typer, interface.signature));
}

static void read_input(void *context) {
    Reading *reading = context;
    if (!part_is_archive(reading->input)) {
        read_part(reading, reading->input);
        return;
    }
    Archive archive = archive_read(&reading->store, reading->input);
    VEC_EACH (member, &archive.members)
        read_part(reading, member->part);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Reading reading = {0};
    uint8_t *bytes = arena_copy(&reading.arena, data, size);
    part_reseal(bytes, size);
    reading.input = (Part){bytes, size, "input"};
    diagnostics_init(&reading.diagnostics, &reading.sources);
    reading.diagnostics.output = fuzz_sink();
    reading.store = (UnitStore){&reading.arena, &reading.names, &reading.diagnostics, ""};
    reading.typer =
        typer_create(&reading.arena, &reading.names, &reading.diagnostics, (UnitLoader){0});
    diagnostics_try(&reading.diagnostics, read_input, &reading);
    source_set_free(&reading.sources);
    name_table_free(&reading.names);
    arena_free(&reading.arena);
    return 0;
}
