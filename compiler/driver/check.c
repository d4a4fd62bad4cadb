// Reads, parses and types units, in the order in which the type checker asks for them.
#include "compiler/driver/build.h"
#include "compiler/syntax/depend.h"
#include "compiler/syntax/parse.h"

#include <errno.h>

// The preprocessor is a shell command, and the file's name reaches it as a parameter.
static const char *preprocess(Build *build, const char *preprocessor, const char *path) {
    Command command = {.output = scratch_file(build, ".pp")};
    command_add(build, &command, "sh");
    command_add(build, &command, "-c");
    command_add(build, &command, arena_printf(&build->arena, "%s \"$1\"", preprocessor));
    command_add(build, &command, "sh");
    command_add(build, &command, path);
    command_start(build, &command);
    if (!command_wait(&command))
        BUILD_FAIL(build, "The preprocessor '%s' failed on %s", preprocessor, path);
    return command.output;
}

// NULL if there is none.
static const char *preprocessor_of(Build *build, const SourceUnit *source) {
    if (source->unit.is_library)
        return NULL;
    const char *command = source->component ? project_preprocessor(build, source) : NULL;
    command = command ? command : source->preprocessor;
    return command ? command : build->request->preprocessor;
}

static SourceFile *read_file(Build *build, const SourceUnit *source, const char *path,
                             const char *generated_text) {
    bool is_library = source->unit.is_library;
    const char *name = is_library ? basename(path) : path;
    if (generated_text)
        return source_add(&build->sources, name, generated_text, strlen(generated_text));
    if (!span_is_none(source->files.rule) && !file_is_regular(path))
        diagnostics_error(&build->diagnostics, source->files.rule,
                          "This rule makes %s, and Cria does not run dune's rules.\n"
                          "Run 'dune build' once, so that the file is in _build, or write it "
                          "yourself.",
                          path);
    const char *preprocessor = preprocessor_of(build, source);
    if (preprocessor)
        path = preprocess(build, preprocessor, path);
    SourceFile *file = source_read(&build->sources, path, name);
    if (!file)
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    file->is_library = is_library;
    return file;
}

// NULL if `name` means none of the user's units there. A unit cannot name itself, so in a user's
// list.ml, List is still the library's.
static SourceUnit *find_user_unit(Build *build, const SourceUnit *asker, Name name) {
    SourceUnit *source = asker->component ? NULL : map_get(&build->user_units_by_name, name);
    if (source && source != asker)
        return source;
    return build->project ? project_find_unit(build, asker, name) : NULL;
}

static void note_mentions(Build *build, SourceUnit *source, Dependencies dependencies) {
    VEC_EACH (dependency, &dependencies) {
        SourceUnit *other = find_user_unit(build, source, dependency->name);
        if (other && !other->is_optional) // Even an alias puts a module in a dune executable.
            sources_enlist(build, other);
        if (other && !dependency->is_alias_only)
            VEC_PUSH(&build->arena, &source->mentions, other);
    }
}

// Returns the warnings of the file that this one interrupts.
static WarningSet start_warnings(Build *build, const SourceUnit *source) {
    WarningSet interrupted = build->diagnostics.warnings;
    build->diagnostics.warnings = build->warnings;
    VEC_EACH (list, &source->warnings)
        warnings_apply(&build->diagnostics.warnings, *list, false);
    return interrupted;
}

static void check_interface(Build *build, SourceUnit *source) {
    WarningSet interrupted = start_warnings(build, source);
    SourceFile *file =
        read_file(build, source, source->files.interface, source->files.interface_text);
    AstSignature *syntax = ARENA_NEW(&build->front_arena, AstSignature);
    *syntax = parse_interface(&build->front_arena, &build->names, &build->diagnostics, file);
    if (!source->unit.is_library)
        note_mentions(build, source, depend_on_interface(&build->front_arena, syntax));
    unit_check_interface(build->typer, &source->unit, syntax, &source->options);
    build->diagnostics.warnings = interrupted;
}

static void check_implementation(Build *build, SourceUnit *source) {
    WarningSet interrupted = start_warnings(build, source);
    SourceFile *file =
        read_file(build, source, source->files.implementation, source->files.implementation_text);
    AstStructure *syntax = ARENA_NEW(&build->front_arena, AstStructure);
    *syntax = parse_implementation(&build->front_arena, &build->names, &build->diagnostics, file);
    if (!source->unit.is_library)
        note_mentions(build, source, depend_on_implementation(&build->front_arena, syntax));
    source->typed = unit_check_implementation(build->typer, &source->unit, syntax, &source->options,
                                              (Span){file->base, file->base});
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
    if (source->component)
        sources_enlist(build, source);
    if (source->files.grammar)
        generate_unit(build, source);
    if (source->files.interface)
        check_interface(build, source);
    else
        check_implementation(build, source);
    build->loading.count--;
    source->signature_state = STEP_DONE;
}

static Unit *find_unit(void *context, Name name, const Unit *asker) {
    Build *build = context;
    SourceUnit *source =
        asker && !asker->is_library ? find_user_unit(build, asker->owner, name) : NULL;
    if (!source)
        source = sources_library_unit(build, name);
    return source ? &source->unit : NULL;
}

void check_start(Build *build) {
    build->warnings = build->diagnostics.warnings;
    UnitLoader loader = {.context = build, .find = find_unit, .load = load_unit};
    build->typer = typer_create(&build->front_arena, &build->names, &build->diagnostics, loader);
}

void check_unit(Build *build, SourceUnit *source) {
    load_unit(build, &source->unit, SPAN_NONE);
    if (source->files.implementation && !source->typed)
        check_implementation(build, source);
}
