// Interprets the stanza of a library or of executables: its libraries, modules, flags and stubs.
#include "compiler/project/dune.h"

// The libraries that are part of Cria's own, or that OCaml 5.3 has made empty.
static bool is_built_in(const char *name) {
    static const char *names[] = {"bigarray", "bytes",  "either", "memtrace",
                                  "seq",      "stdlib", "str",    "stdlib-shims",
                                  "threads",  "uchar",  "unix",   "threads.posix"};
    return texts_contain(&(TextVec){names, COUNT_OF(names)}, name);
}

static const char *library_name(Build *build, const Component *library) {
    const char *name = dune_field_text(build, library->stanza, "name");
    name = name ? name : dune_field_text(build, library->stanza, "public_name");
    if (!name || !*name)
        DUNE_FAIL(build, library->stanza, "This library has no name");
    return name;
}

static void index_library(Build *build, const Component *library, const char *text) {
    Name name = text ? name_of(&build->names, text) : NULL;
    if (name && !map_get(&build->project->libraries_by_name, name))
        map_put(&build->arena, &build->project->libraries_by_name, name, library);
}

// Reads no more stanzas than it must, since a later one may be faulty.
static Component *find_library(Build *build, const char *text) {
    Project *project = build->project;
    Name name = name_of(&build->names, text);
    while (!map_get(&project->libraries_by_name, name) &&
           project->indexed_count < project->components.count) {
        const Component *next = project->components.items[project->indexed_count++];
        if (next->is_library) {
            index_library(build, next, library_name(build, next));
            index_library(build, next, dune_field_text(build, next->stanza, "public_name"));
        }
    }
    return map_get(&project->libraries_by_name, name);
}

// Libraries

static void add_library(Build *build, Component *user, Component *library) {
    if (library->last_user != user)
        VEC_PUSH(&build->arena, &user->libraries, library);
    library->last_user = user;
}

// Puts after each library that the user names those that it uses in turn, each once.
static void inherit_libraries(Build *build, Component *user) {
    ComponentVec named = user->libraries;
    user->libraries = (ComponentVec){0};
    VEC_EACH (library, &named) {
        add_library(build, user, *library);
        VEC_EACH (used, &(*library)->libraries)
            add_library(build, user, *used);
    }
}

static _Noreturn void report_cycle(Build *build, const Component *first, const Sexp *use) {
    Buffer names = {0};
    VEC_EACH (component, &build->project->activating)
        if (*component == first || names.length > 0)
            buffer_printf(&names, "%s -> ", library_name(build, *component));
    DUNE_FAIL(build, use, "These libraries form a dependency cycle: %s%s",
              buffer_finish(&names, &build->arena), library_name(build, first));
}

static void use_library(Build *build, Component *user, const Sexp *use) {
    const char *name = dune_text(build, use);
    Component *library = find_library(build, name);
    if (!library && is_built_in(name))
        return;
    if (!library) {
        VEC_EACH (script, &build->project->scripts)
            diagnostics_note(&build->diagnostics, SPAN_NONE,
                             "Hint: Cria did not read %s, which is an OCaml script.", *script);
        DUNE_FAIL(build, use,
                  "The library %s is not in the sources, and Cria uses no installed library.\n"
                  "Copy its source folder into the project, or name that folder on the command\n"
                  "line too ('opam source' or 'apt-get source' fetches it).",
                  name);
    }
    if (library->state == STEP_RUNNING)
        report_cycle(build, library, use);
    dune_activate(build, library);
    VEC_PUSH(&build->arena, &user->libraries, library);
}

// Whether each literal before the arrow of `(library !other -> file)` is true.
static bool is_chosen(Build *build, Sexps literals) {
    VEC_EACH (literal, &literals) {
        const char *text = dune_text(build, literal), *name = text + (text[0] == '!');
        if ((find_library(build, name) || is_built_in(name)) == (text[0] == '!'))
            return false;
    }
    return true;
}

// (select target from choice...)
static void select_file(Build *build, Component *user, const Sexp *selection) {
    for (uint32_t i = 3; i < selection->list.count; i++) {
        Sexps choice = selection->list.items[i].list;
        Sexps literals = {choice.items, choice.count - 2};
        if (choice.count < 2 || !is_chosen(build, literals))
            continue;
        VEC_EACH (literal, &literals)
            if (literal->atom[0] != '!')
                use_library(build, user, literal);
        dune_add_file(build, user->folder, dune_text(build, &selection->list.items[1]),
                      file_join(build, user->folder->path, dune_text(build, &VEC_LAST(&choice))));
        return;
    }
    DUNE_FAIL(build, selection, "No choice here has all its libraries in the sources");
}

static void use_libraries(Build *build, Component *user) {
    Sexps uses = sexp_tail(sexp_field(user->stanza, "libraries"));
    VEC_EACH (use, &uses) {
        if (sexp_has_head(use, "select"))
            select_file(build, user, use);
        else if (sexp_has_head(use, "re_export") && use->list.count == 2)
            use_library(build, user, &use->list.items[1]);
        else
            use_library(build, user, use);
    }
    inherit_libraries(build, user);
}

// Modules

static bool has_files(const FolderModule *module) {
    return module->files.implementation || module->files.interface || module->files.grammar;
}

static TextVec module_names(Build *build, const Component *component) {
    SetContext context = {.folder = component->folder, .of_modules = true};
    VEC_EACH (module, &component->folder->modules)
        if (has_files(*module))
            VEC_PUSH(&build->arena, &context.standard, (*module)->name->text);
    return dune_set(build, component->stanza, "modules", context);
}

static SourceUnit *add_unit(Build *build, Component *component, Name name, ModuleFiles files) {
    SourceUnit *source = sources_new_unit(build, name, false);
    source->files = files;
    source->component = component;
    source->is_optional = component->is_library;
    sources_complete_unit(build, source);
    VEC_PUSH(&build->arena, &component->units, source);
    map_put(&build->arena, &component->inner_names, name, source);
    map_put(&build->arena, &component->outer_names, name, source);
    return source;
}

// In a wrapped library `shapes`, circle.ml is the unit Shapes__Circle, which only the library's
// own modules may call Circle.
static void add_module(Build *build, Component *component, Name wrapper, Name name) {
    const FolderModule *module = map_get(&component->folder->modules_by_name, name);
    if (!module || !has_files(module))
        DUNE_FAIL(build, sexp_field(component->stanza, "modules"),
                  "The module %s has no source file in %s", name->text, component->folder->path);
    Name unit_name = wrapper && name != wrapper
                         ? name_printf(&build->names, "%s__%s", wrapper->text, name->text)
                         : name;
    if (map_get(&component->inner_names, unit_name))
        return;
    SourceUnit *source = add_unit(build, component, unit_name, module->files);
    source->short_name = name;
    source->unit.is_aliased = unit_name != name || !component->is_library;
    map_put(&build->arena, &component->inner_names, name, source);
}

// The module of aliases that users of a wrapped library see: Shapes, or Shapes__ if the library
// has a shapes.ml of its own.
static void add_aliases(Build *build, Component *library, Name wrapper) {
    Buffer text = {0};
    VEC_EACH (source, &library->units)
        if ((*source)->short_name != wrapper && sources_is_module_name((*source)->short_name))
            buffer_printf(&text, "module %s = %s\n", (*source)->short_name->text,
                          (*source)->unit.name->text);
    if (map_get(&library->outer_names, wrapper))
        wrapper = name_printf(&build->names, "%s__", wrapper->text);
    const char *file = arena_printf(&build->arena, "%s.ml-gen", library_name(build, library));
    ModuleFiles files = {.implementation = file_join(build, library->folder->path, file)};
    files.implementation_text = buffer_finish(&text, &build->arena);
    add_unit(build, library, wrapper, files);
}

// Flags

// Warnings are never errors here: the user has come to run the program.
static const char *without_errors(Build *build, const char *warnings) {
    char *copy = arena_printf(&build->arena, "%s", warnings);
    for (char *at = strchr(copy, '@'); at; at = strchr(at, '@'))
        *at = '+';
    return copy;
}

static void apply_flags(Build *build, SourceUnit *source, const TextVec *flags) {
    source->options.dialect.recursive_types |= texts_contain(flags, "-rectypes");
    source->options.dialect.loose_labels |= texts_contain(flags, "-nolabels");
    for (uint32_t i = 0; i + 1 < flags->count; i++) {
        const char *flag = flags->items[i], *value = flags->items[i + 1];
        if (strcmp(flag, "-open") == 0)
            VEC_PUSH(&build->arena, &source->options.opens, name_of(&build->names, value));
        else if (strcmp(flag, "-w") == 0)
            VEC_PUSH(&build->arena, &source->warnings, without_errors(build, value));
        else if (strcmp(flag, "-pp") == 0)
            source->preprocessor = value;
    }
}

static void add_modules(Build *build, Component *component) {
    Sexps wrapped = sexp_tail(sexp_field(component->stanza, "wrapped"));
    bool is_wrapped =
        component->is_library && !(wrapped.count > 0 && sexp_is(wrapped.items, "false"));
    Name wrapper = is_wrapped ? sources_module_name(build, library_name(build, component)) : NULL;
    TextVec names = module_names(build, component);
    VEC_EACH (name, &names)
        add_module(build, component, wrapper, name_of(&build->names, *name));
    TextVec flags = dune_set(build, component->stanza, "flags", (SetContext){0});
    bool is_in_transition = wrapped.count > 0 && sexp_has_head(wrapped.items, "transition");
    VEC_EACH (source, &component->units) {
        apply_flags(build, *source, &flags);
        if (is_in_transition)
            map_put(&build->arena, &component->outer_names, (*source)->short_name, *source);
    }
    if (wrapper)
        add_aliases(build, component, wrapper);
}

static void link_whole(Build *build, const Component *library) {
    VEC_EACH (source, &library->units) {
        (*source)->is_optional = false;
        sources_enlist(build, *source);
    }
}

static void apply_link_flags(Build *build, const Component *component) {
    const char *field = component->is_library ? "library_flags" : "link_flags";
    TextVec flags = dune_set(build, component->stanza, field, (SetContext){0});
    for (uint32_t i = 0; i + 1 < flags.count; i++)
        if (strcmp(flags.items[i], "-cclib") == 0)
            VEC_PUSH(&build->arena, &build->link_options, flags.items[i + 1]);
    if (!texts_contain(&flags, "-linkall"))
        return;
    if (component->is_library) {
        link_whole(build, component);
        return;
    }
    VEC_EACH (library, &component->libraries)
        link_whole(build, *library);
}

// Stubs

static const char *stem_of(Build *build, const char *path) {
    return arena_string(&build->arena, basename(path), strcspn(basename(path), "."));
}

static void add_stubs(Build *build, const Component *component, const Sexp *holder,
                      const char *names_field, TextVec options) {
    const Folder *folder = component->folder;
    SetContext context = {.folder = folder};
    VEC_EACH (path, &folder->c_files)
        VEC_PUSH(&build->arena, &context.standard, stem_of(build, *path));
    VEC_PUSH(&build->arena, &options, arena_printf(&build->arena, "-I%s", folder->path));
    VEC_EACH (library, &component->libraries)
        VEC_PUSH(&build->arena, &options,
                 arena_printf(&build->arena, "-I%s", (*library)->folder->path));
    TextVec names = dune_set(build, holder, names_field, context);
    VEC_EACH (name, &names) {
        uint32_t i = 0;
        while (i < folder->c_files.count && strcmp(context.standard.items[i], basename(*name)) != 0)
            i++;
        if (i == folder->c_files.count)
            DUNE_FAIL(build, sexp_field(holder, names_field), "There is no file %s.c in %s", *name,
                      folder->path);
        sources_add_c_file(build, folder->c_files.items[i], options);
    }
}

static void add_foreign_stubs(Build *build, const Component *component, const Sexp *stubs) {
    const Folder *folder = component->folder;
    TextVec options = dune_set(build, stubs, "flags", (SetContext){.folder = folder});
    Sexps includes = sexp_tail(sexp_field(stubs, "include_dirs"));
    VEC_EACH (include, &includes)
        if (include->atom)
            VEC_PUSH(&build->arena, &options,
                     arena_printf(&build->arena, "-I%s",
                                  file_join(build, folder->path, dune_text(build, include))));
    const char *language = dune_field_text(build, stubs, "language");
    if (language && strcmp(language, "cxx") == 0)
        VEC_PUSH(&build->arena, &build->link_options, "-lstdc++");
    add_stubs(build, component, stubs, "names", options);
}

static void add_c_code(Build *build, const Component *component) {
    const Sexp *stanza = component->stanza;
    SetContext context = {.folder = component->folder};
    VEC_EACH (field, &stanza->list)
        if (sexp_has_head(field, "foreign_stubs"))
            add_foreign_stubs(build, component, field);
    if (sexp_field(stanza, "c_names"))
        add_stubs(build, component, stanza, "c_names", dune_set(build, stanza, "c_flags", context));
    TextVec libraries = dune_set(build, stanza, "c_library_flags", context);
    VEC_EACH (flag, &libraries)
        VEC_PUSH(&build->arena, &build->link_options, *flag);
}

static void refuse_obstacles(Build *build, const Component *component) {
    static const char *const fields[][2] = {
        {"virtual_modules", "Make it an ordinary library that holds one implementation."},
        {"implements", "Move its modules into the library that it implements."},
        {"foreign_archives", "Build the archive, remove this field, and pass it with --cclib."},
        {"ctypes", "Generate the stubs with dune, and list them as ordinary sources."},
    };
    if (component->folder->obstacle)
        DUNE_FAIL(build, component->folder->obstacle,
                  "Cria does not support qualified subfolders.\n"
                  "Use 'unqualified', or make each subfolder a library.");
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const Sexp *field = sexp_field(component->stanza, fields[i][0]);
        if (field)
            DUNE_FAIL(build, field, "Cria does not support the field '%s'.\n%s", fields[i][0],
                      fields[i][1]);
    }
}

void dune_activate(Build *build, Component *component) {
    if (component->state == STEP_DONE)
        return;
    Project *project = build->project;
    refuse_obstacles(build, component);
    component->state = STEP_RUNNING;
    VEC_PUSH(&build->arena, &project->activating, component);
    use_libraries(build, component);
    project->activating.count--;
    component->state = STEP_DONE;
    component->rank = project->active_count++;
    add_modules(build, component);
    apply_link_flags(build, component);
    add_c_code(build, component);
}
