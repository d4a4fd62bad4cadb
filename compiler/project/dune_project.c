// What the rest of the driver sees of dune projects: which sources name one, which executable they
// mean, and which unit a name means inside one.
#include "compiler/project/dune.h"

#include <stdlib.h>

typedef struct {
    Component *component;
    const char *name;
} Executable;

typedef VEC(Executable) Executables;

static bool holds_file(Build *build, const char *folder, const char *name) {
    return file_is_regular(file_join(build, folder, name));
}

static bool is_dune_folder(Build *build, const char *folder) {
    return holds_file(build, folder, "dune") || holds_file(build, folder, "dune-project");
}

// The nearest folder with a dune-project file, or else `folder` itself.
static const char *root_of(Build *build, const char *folder) {
    for (const char *above = folder;; above = file_resolve(build, above, "..")) {
        if (holds_file(build, above, "dune-project"))
            return above;
        if (!file_is_folder(above) || file_is_same(above, file_join(build, above, "..")))
            return folder;
    }
}

static void open_project(Build *build, const char *folder) {
    if (!build->project)
        build->project = ARENA_NEW(&build->arena, Project);
    const char *root = root_of(build, folder), *real = file_real_path(build, root);
    VEC_EACH (known, &build->project->roots)
        if (file_is_inside(real, *known))
            return;
    VEC_PUSH(&build->arena, &build->project->roots, real);
    dune_scan(build, root);
}

static TextVec executable_names(Build *build, const Sexp *stanza) {
    static const char *const fields[] = {"name", "names", "public_name", "public_names"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (sexp_field(stanza, fields[i]))
            return dune_set(build, stanza, fields[i], (SetContext){0});
    return (TextVec){0};
}

static bool lies_in(Build *build, const Component *component, const char *folder) {
    return file_is_inside(file_real_path(build, component->folder->path),
                          file_real_path(build, folder));
}

static Executables executables_in(Build *build, const char *folder) {
    Executables found = {0};
    VEC_EACH (component, &build->project->components) {
        if ((*component)->is_library || !lies_in(build, *component, folder))
            continue;
        TextVec names = executable_names(build, (*component)->stanza);
        VEC_EACH (name, &names)
            VEC_PUSH(&build->arena, &found, (Executable){*component, *name});
    }
    return found;
}

static void choose(Build *build, Executable executable) {
    Project *project = build->project;
    dune_activate(build, executable.component);
    project->main =
        map_get(&executable.component->inner_names, sources_module_name(build, executable.name));
    if (!project->main || !project->main->files.implementation)
        DUNE_FAIL(build, executable.component->stanza, "The executable %s has no file %s.ml",
                  executable.name, executable.name);
    sources_enlist(build, project->main);
}

// `path` is FOLDER/NAME.exe or FOLDER/NAME.ml. Returns false if FOLDER defines no such executable.
static bool choose_by_path(Build *build, const char *path) {
    const char *folder = file_folder_of(build, path);
    Executables executables = executables_in(build, folder);
    VEC_EACH (executable, &executables) {
        if (sources_module_name(build, executable->name) == sources_module_name(build, path) &&
            file_is_same(executable->component->folder->path, folder)) {
            choose(build, *executable);
            return true;
        }
    }
    return false;
}

// A program before a test, then an installed one, then one that lies in the very folder.
static int merit(const Executable *executable, const char *folder) {
    const Component *component = executable->component;
    bool is_public = sexp_field(component->stanza, "public_name") ||
                     sexp_field(component->stanza, "public_names");
    return 4 * !component->is_test + 2 * is_public + file_is_same(component->folder->path, folder);
}

// Returns false if the folder has none.
static bool choose_in_folder(Build *build, const char *folder) {
    Executables executables = executables_in(build, folder);
    int best = 0;
    VEC_EACH (executable, &executables)
        best = MAX(best, merit(executable, folder));
    Executables tied = {0};
    Buffer list = {0};
    VEC_EACH (executable, &executables) {
        if (merit(executable, folder) == best) {
            VEC_PUSH(&build->arena, &tied, *executable);
            buffer_printf(&list, "\n  %s.exe",
                          file_join(build, executable->component->folder->path, executable->name));
        }
    }
    const char *choices = buffer_finish(&list, &build->arena);
    if (tied.count > 1)
        BUILD_FAIL(build, "The project has several executables. In place of %s, name one of:%s",
                   folder, choices);
    if (tied.count == 1)
        choose(build, tied.items[0]);
    return tied.count == 1;
}

// Lets sources outside the project use the libraries in the folder. One that cannot be built must
// not get in the way, so each is activated only when its name is used.
static void offer_libraries(Build *build, const char *folder) {
    VEC_EACH (component, &build->project->components)
        if ((*component)->is_library && lies_in(build, *component, folder))
            VEC_PUSH(&build->arena, &build->project->offered, *component);
}

bool project_open(Build *build, const char *path) {
    const char *extension = file_extension(path);
    if (file_is_folder(path)) {
        if (!is_dune_folder(build, path))
            return false;
        open_project(build, path);
    } else {
        bool is_target = strcmp(extension, "exe") == 0;
        bool is_alone = strcmp(extension, "ml") == 0 && build->request->sources.count == 1;
        if (!(is_target || is_alone) || !holds_file(build, file_folder_of(build, path), "dune"))
            return false;
        open_project(build, file_folder_of(build, path));
        if (!is_target)
            return choose_by_path(build, path);
    }
    VEC_PUSH(&build->arena, &build->project->paths, path);
    return true;
}

static void check_whole_libraries(Build *build) {
    VEC_EACH (library, &build->project->offered) {
        dune_activate(build, *library);
        VEC_EACH (source, &(*library)->units)
            sources_enlist(build, *source);
    }
}

void project_choose_program(Build *build) {
    Project *project = build->project;
    VEC_EACH (path, &project->paths) {
        if (file_is_folder(*path))
            offer_libraries(build, *path);
        else if (project->main)
            BUILD_FAIL(build, "Cria builds one executable at a time, and %s is a second", *path);
        else if (!choose_by_path(build, *path))
            BUILD_FAIL(build, "No stanza of %s defines the executable %s",
                       file_join(build, file_folder_of(build, *path), "dune"), basename(*path));
    }
    if (build->user_units.count > 0 || project->paths.count == 0)
        return;
    const char *first = project->paths.items[0];
    if (choose_in_folder(build, first))
        return;
    if (!build->request->check_only || project->offered.count == 0)
        BUILD_FAIL(build,
                   "The dune files in %s define no executable.\n"
                   "To use their libraries, name your program's .ml files too.",
                   first);
    check_whole_libraries(build);
}

// Names

// Whether a library that has not been activated may hold this unit.
static bool may_define(Build *build, const Component *library, Name name) {
    const char *own = dune_field_text(build, library->stanza, "name");
    own = own ? own : dune_field_text(build, library->stanza, "public_name");
    if (own && sources_module_name(build, own) == name)
        return true;
    return sexp_field(library->stanza, "wrapped") &&
           map_get(&library->folder->modules_by_name, name);
}

SourceUnit *project_find_unit(Build *build, const SourceUnit *asker, Name name) {
    Component *home = asker->component;
    SourceUnit *found = home ? map_get(&home->inner_names, name) : NULL;
    if (found && found != asker)
        return found;
    VEC_EACH (library, home ? &home->libraries : &build->project->offered) {
        if (!home && may_define(build, *library, name))
            dune_activate(build, *library);
        found = map_get(&(*library)->outer_names, name);
        if (found)
            return found;
    }
    return NULL;
}

const char *project_preprocessor(Build *build, const SourceUnit *source) {
    return source->short_name ? dune_preprocessor(build, source->component, source->short_name)
                              : NULL;
}

// Order

static int by_library_then_name(const void *left, const void *right) {
    const SourceUnit *a = *(SourceUnit *const *)left, *b = *(SourceUnit *const *)right;
    if (a->component != b->component)
        return a->component->rank < b->component->rank ? -1 : 1;
    return name_compare(a->unit.name, b->unit.name);
}

void project_order_units(Build *build) {
    SourceUnit *main = build->project->main;
    SourceUnitVec ordered = {0};
    VEC_EACH (source, &build->user_units)
        if ((*source)->component && *source != main)
            VEC_PUSH(&build->arena, &ordered, *source);
    if (ordered.count > 1)
        qsort(ordered.items, ordered.count, sizeof(SourceUnit *), by_library_then_name);
    VEC_EACH (source, &build->user_units)
        if (!(*source)->component)
            VEC_PUSH(&build->arena, &ordered, *source);
    if (main)
        VEC_PUSH(&build->arena, &ordered, main);
    build->user_units = ordered;
}
