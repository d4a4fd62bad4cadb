#include "compiler/driver/check.h"

#include "compiler/driver/digests.h"
#include "compiler/driver/files.h"
#include "compiler/driver/generate.h"
#include "compiler/driver/input.h"
#include "compiler/driver/library.h"
#include "compiler/driver/search.h"
#include "compiler/driver/sources.h"
#include "compiler/syntax/depend.h"

// Finding units

// NULL if `name` means none of the sources there. A unit cannot name itself, so in a user's
// list.ml, List is still the library's.
static SourceUnit *find_source(Build *build, const SourceUnit *asker, Name name) {
    SourceUnit *source = map_get(&build->user_units_by_name, name);
    return source == asker ? NULL : source;
}

// A file that nobody named hides no standard module: a folder of programs may well have a list.ml.
// Under ocamlc, the build system says what there is.
static SourceUnit *find_sibling(Build *build, SourceUnit *asker, Name name) {
    if (build->request->tool ||
        library_unit(build, name_printf(&build->names, "Stdlib__%s", name->text)))
        return NULL;
    SourceUnit *sibling = sources_add_sibling(build, asker, name);
    if (sibling)
        VEC_PUSH(&build->arena, &asker->mentions, sibling);
    return sibling;
}

static Unit *find_unit(void *context, Name name, const Unit *asker) {
    Build *build = context;
    SourceUnit *source = NULL;
    if (asker && !asker->is_library) {
        source = find_source(build, asker->owner, name);
        source = source ? source : search_unit(build, name, SEARCH_VISIBLE);
    }
    source = source ? source : library_unit(build, name);
    if (!source && asker && !asker->is_library)
        source = find_sibling(build, asker->owner, name);
    return source ? &source->unit : NULL;
}

Unit *check_resolve(Build *build, UnitName name) {
    SourceUnit *source = name.is_standard ? NULL : search_unit(build, name.name, SEARCH_HIDDEN_TOO);
    source = source ? source : library_unit(build, name.name);
    return &(source ? source : search_missing_unit(build, name.name))->unit;
}

static Unit *expect_unit(void *context, Name name) {
    return check_resolve(context, (UnitName){name});
}

static Path *resolve_for_compiled(void *context, UnitName name) {
    return unit_ident(((Build *)context)->typer, check_resolve(context, name))->path;
}

static Path *resolve_for_source(void *context, UnitName name) {
    Build *build = context;
    SourceUnit *source = name.is_standard ? NULL : find_source(build, NULL, name.name);
    return source ? unit_ident(build->typer, &source->unit)->path
                  : resolve_for_compiled(build, name);
}

// Saved interfaces

UnitImportVec check_imports(Build *build, const SourceUnit *importer) {
    UnitImportVec imports = {0};
    VEC_EACH (known, &build->known_units) {
        const SourceUnit *source = *known;
        bool is_compiled = !source->files.interface && !source->files.implementation;
        if (source != importer && is_compiled && source->signature_state == STEP_DONE)
            VEC_PUSH(&build->arena, &imports,
                     (UnitImport){{source->unit.name, source->unit.is_library}, source->digest});
    }
    return imports;
}

void check_save_interface(Build *build, SourceUnit *source) {
    const Unit *unit = &source->unit;
    Interface interface = {{unit->name, unit->is_library},
                           .has_recursive_types = build->typer->has_recursive_types,
                           .imports = check_imports(build, source),
                           .signature = unit->signature};
    Buffer bytes = {0};
    interface_write(&build->store, build->typer, &interface, &bytes);
    size_t length = bytes.length;
    source->interface =
        (Part){(const uint8_t *)buffer_finish(&bytes, &build->arena), length,
               source->files.interface ? source->files.interface : source->files.implementation};
    source->digest = interface.digest;
}

void check_read_interface(Build *build, SourceUnit *source, const UnitResolver *resolver) {
    const char *path = source->files.compiled_interface;
    if (path)
        source->interface = file_map(build, path);
    UnitResolver usual = {build, path ? resolve_for_compiled : resolve_for_source};
    Interface interface = interface_read(&build->store, build->typer, source->interface,
                                         resolver ? *resolver : usual);
    if (interface.unit.name != source->unit.name)
        BUILD_FAIL(build,
                   "The file %s holds the interface of %s, not that of %s.\nCompile it again under "
                   "its own name.",
                   source->interface.path, interface.unit.name->text, source->unit.name->text);
    if (path) {
        digests_check(build, (UnitImport){interface.unit, interface.digest}, path);
        VEC_EACH (import, &interface.imports)
            digests_check(build, *import, path);
    }
    build->typer->has_recursive_types |= interface.has_recursive_types;
    source->digest = interface.digest;
    source->unit.signature = interface.signature;
}

// Checking sources

static void note_mentions(Build *build, SourceUnit *source, Dependencies dependencies) {
    VEC_EACH (dependency, &dependencies) {
        SourceUnit *other = find_source(build, source, dependency->name);
        if (other && !dependency->is_alias_only)
            VEC_PUSH(&build->arena, &source->mentions, other);
    }
}

// Returns the warnings of the file that this one interrupts.
static WarningSet start_warnings(Build *build) {
    WarningSet interrupted = build->diagnostics.warnings;
    build->diagnostics.warnings = build->warnings;
    return interrupted;
}

static void check_interface(Build *build, SourceUnit *source) {
    WarningSet interrupted = start_warnings(build);
    const AstSignature *syntax = &input_parse(build, source, true)->signature;
    if (build->user_units.count > 1)
        note_mentions(build, source, depend_on_interface(&build->front_arena, syntax));
    unit_check_interface(build->typer, &source->unit, syntax, &source->options);
    build->diagnostics.warnings = interrupted;
}

static void check_implementation(Build *build, SourceUnit *source) {
    WarningSet interrupted = start_warnings(build);
    const SyntaxTree *tree = input_parse(build, source, false);
    const AstStructure *syntax = &tree->structure;
    if (build->user_units.count > 1)
        note_mentions(build, source, depend_on_implementation(&build->front_arena, syntax));
    source->typed = unit_check_implementation(build->typer, &source->unit, syntax, &source->options,
                                              tree->start);
    build->diagnostics.warnings = interrupted;
}

void check_report_cycle(Build *build, const SourceUnitVec *units, const SourceUnit *first,
                        Span use) {
    Buffer names = {0};
    VEC_EACH (source, units)
        if (*source == first || names.length > 0)
            buffer_printf(&names, "%s -> ", (*source)->unit.name->text);
    diagnostics_error(&build->diagnostics, use, "These modules form a dependency cycle: %s%s",
                      buffer_finish(&names, &build->arena), first->unit.name->text);
}

static void load_unit(void *context, Unit *unit, Span use) {
    Build *build = context;
    SourceUnit *source = unit->owner;
    if (source->signature_state == STEP_RUNNING)
        check_report_cycle(build, &build->loading, source, use);
    if (source->signature_state == STEP_DONE)
        return;
    source->signature_state = STEP_RUNNING;
    VEC_PUSH(&build->arena, &build->loading, source);
    if (source->files.grammar)
        generate_unit(build, source);
    if (source->files.compiled_interface || source->interface.bytes) {
        unit->has_interface = true;
    } else {
        (source->files.interface ? check_interface : check_implementation)(build, source);
        check_save_interface(build, source);
    }
    check_read_interface(build, source, NULL);
    build->loading.count--;
    source->signature_state = STEP_DONE;
}

void check_start(Build *build) {
    build->warnings = build->diagnostics.warnings;
    search_start(build);
    UnitLoader loader = {build, find_unit, expect_unit, load_unit};
    build->typer = typer_create(&build->front_arena, &build->names, &build->diagnostics, loader);
}

void check_unit(Build *build, SourceUnit *source) {
    load_unit(build, &source->unit, SPAN_NONE);
    if (source->files.implementation && !source->typed)
        check_implementation(build, source);
}

const TypedUnit *check_infer(Build *build, SourceUnit *source) {
    source->options.is_only_shown = true;
    if (source->files.implementation) {
        check_implementation(build, source);
        return source->typed;
    }
    check_interface(build, source);
    TypedUnit typed = {&source->unit, .signature = source->unit.signature};
    return arena_copy(&build->front_arena, &typed, sizeof typed);
}
