#include "compiler/driver/save.h"

#include "compiler/driver/check.h"
#include "compiler/driver/files.h"

// Each unit's Core lies in `link_arena`, only until it is written.
static CoreProgram new_program(Build *build) {
    CoreProgram program;
    core_program_init(&program, &build->link_arena, &build->names, build->machine->word_bytes);
    return program;
}

static Part write_unit(Build *build, CoreProgram *program, LoweredUnit lowered,
                       Implementation *unit) {
    unit->word_bytes = program->word_bytes;
    unit->uses_memtrace = program->uses_memtrace;
    unit->uses_malloc = program->uses_malloc;
    unit->marshals_closures = program->marshals_closures;
    unit->bindings = lowered.bindings;
    unit->module = lowered.module;
    VEC_EACH (need, &lowered.needs)
        VEC_PUSH(program->arena, &unit->needs,
                 (SavedNeed){{need->unit->name, need->unit->is_library}, .module = need->module});
    Buffer bytes = {0};
    implementation_write(&build->store, program, unit, &bytes);
    arena_free(&build->link_arena);
    size_t length = bytes.length;
    return (Part){(const uint8_t *)buffer_finish(&bytes, &build->arena), length};
}

// The mark serves one unit, so it is cleared again.
static void add_wanted_units(Build *build, Implementation *unit) {
    VEC_EACH (known, &build->known_units) {
        Unit *other = &(*known)->unit;
        if (other->is_wanted && (*known)->files.compiled_interface)
            VEC_PUSH(&build->arena, &unit->needs, (SavedNeed){{other->name}, .is_optional = true});
        other->is_wanted = false;
    }
}

void save_implementation(Build *build, SourceUnit *source, const Implementation *pack) {
    const BuildRequest *request = build->request;
    CoreProgram program = new_program(build);
    LowerOptions options = {request->for_pack, request->omits_assertions, request->safer_matching};
    LoweredUnit lowered = lower_unit(&program, build->typer, source->typed, options);
    Implementation unit = pack ? *pack : (Implementation){0};
    unit.unit = (UnitName){source->unit.name, source->unit.is_library};
    unit.digest = source->digest;
    unit.link_all |= request->link_all;
    unit.is_vendored |= build->job && build->job->is_vendored;
    unit.imports = check_imports(build, source);
    add_wanted_units(build, &unit);
    VEC_EACH (name, &build->typer->externals)
        VEC_PUSH(&build->arena, &unit.externals, *name);
    build->typer->externals.count = 0;
    source->needs = lowered.needs;
    source->implementation = write_unit(build, &program, lowered, &unit);
    source->implementation.path = source->files.implementation;
}

Part save_exit(Build *build, Name name) {
    CoreProgram program = new_program(build);
    LoweredUnit lowered = lower_exit(&program, build->typer);
    return write_unit(build, &program, lowered, &(Implementation){{name, true}});
}

void save_archive(Build *build, const Archive *archive, const char *path) {
    Buffer bytes = {0};
    archive_write(&build->store, archive, &bytes);
    file_replace(build, path, bytes.bytes, bytes.length);
    buffer_free(&bytes);
}
