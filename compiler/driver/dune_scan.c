// Walks a dune project, and notes its stanzas and which files make each module.
#include "compiler/driver/dune.h"

#include <fnmatch.h>
#include <unistd.h>

enum { MAX_FOLDER_DEPTH = 40, MAX_INCLUDES = 16 };

typedef VEC(const Sexp *) Stanzas;

// A `copy_files` stanza, which waits until every folder has been read.
typedef struct {
    const Sexp *stanza;
    const char *path;
    Folder *folder;
} Copy;

typedef VEC(Copy) Copies;

// A folder on disk. Its modules go to `folder`, which may belong to one further up.
typedef struct {
    Build *build;
    const char *root, *inside_root, *path;
    Folder *folder;
    bool shares_folder; // its subfolders' modules go there too
    Stanzas stanzas;
    Copies *copies;
    int depth;
} Place;

// NULL for a file that is no part of a module.
static ModuleFiles *files_for(Build *build, Folder *folder, const char *file) {
    const char *extension = strchr(file, '.');
    if (!extension || !sources_is_ocaml_extension(extension + 1))
        return NULL;
    Name name = sources_module_name(build, file);
    FolderModule *module = map_get(&folder->modules_by_name, name);
    if (!module) {
        module = ARENA_NEW(&build->arena, FolderModule);
        module->name = name;
        map_put(&build->arena, &folder->modules_by_name, name, module);
        VEC_PUSH(&build->arena, &folder->modules, module);
    }
    return &module->files;
}

void dune_add_file(Build *build, Folder *folder, const char *name, const char *path) {
    const char *extension = file_extension(name);
    ModuleFiles *files = files_for(build, folder, name);
    if (files)
        *sources_slot(files, extension) = path;
    else if (strcmp(extension, "c") == 0 || strcmp(extension, "cpp") == 0 ||
             strcmp(extension, "cc") == 0 || strcmp(extension, "cxx") == 0)
        VEC_PUSH(&build->arena, &folder->c_files, path);
}

// Rules

// A file that a rule makes is there if it was promoted, or if dune has built it.
static void add_target(const Place *place, const Sexp *rule, const char *name) {
    Build *build = place->build;
    ModuleFiles *files = files_for(build, place->folder, name);
    if (!files || files->grammar || *sources_slot(files, file_extension(name)))
        return;
    const char *built = file_join(build, file_join(build, place->root, "_build/default"),
                                  file_join(build, place->inside_root, name));
    bool is_built = access(built, R_OK) == 0;
    dune_add_file(build, place->folder, name,
                  is_built ? built : file_join(build, place->path, name));
    if (!is_built)
        files->rule = rule->span;
}

// A word of a rule's action, where %{deps} and %{targets} may stand for the one of each.
static const char *rule_word(Build *build, const Sexp *rule, const Sexp *word) {
    static const char *const fields[][2] = {
        {"%{deps}", "deps"}, {"%{targets}", "targets"}, {"%{target}", "target"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        Sexps values = sexp_tail(sexp_field(rule, fields[i][1]));
        if (sexp_is(word, fields[i][0]) && values.count == 1)
            word = values.items;
    }
    return word->atom ? dune_text(build, word) : "";
}

// What an action prints, if that is fixed; otherwise NULL.
static const char *fixed_output(const Place *place, const Sexp *action) {
    Build *build = place->build;
    if (action->atom) {
        const char *text = dune_text(build, action);
        return strstr(text, "%{") ? NULL : text;
    }
    if (sexp_has_head(action, "cat") && action->list.count == 2 && action->list.items[1].atom) {
        const char *path = file_join(build, place->path, dune_text(build, &action->list.items[1]));
        Buffer contents = {0};
        bool is_read = buffer_add_file(&contents, path);
        const char *text = buffer_finish(&contents, &build->arena);
        return is_read ? text : NULL;
    }
    if (!sexp_has_head(action, "echo") && !sexp_has_head(action, "progn"))
        return NULL;
    const char *whole = "", *gap = sexp_has_head(action, "echo") ? " " : "";
    Sexps operands = sexp_tail(action);
    VEC_EACH (operand, &operands) {
        const char *part = fixed_output(place, operand);
        if (!part)
            return NULL;
        whole = arena_printf(&build->arena, "%s%s%s", whole, *whole ? gap : "", part);
    }
    return whole;
}

static void add_written_target(const Place *place, const Sexp *rule, Sexps operands) {
    Build *build = place->build;
    const char *name = rule_word(build, rule, operands.items);
    add_target(place, rule, name);
    ModuleFiles *files = files_for(build, place->folder, name);
    if (files && !span_is_none(files->rule) && strcmp(file_extension(name), "ml") == 0)
        files->implementation_text = fixed_output(place, &operands.items[1]);
}

// Finds the targets of an action. Cria follows only those that copy a file or write fixed text.
static void scan_action(const Place *place, const Sexp *rule, const Sexp *action) {
    Build *build = place->build;
    Sexps operands = sexp_tail(action);
    bool copies = sexp_has_head(action, "copy") || sexp_has_head(action, "copy#");
    if (copies && operands.count == 2) {
        const char *from = file_join(build, place->path, rule_word(build, rule, operands.items));
        const char *to = rule_word(build, rule, &operands.items[1]);
        if (access(from, R_OK) == 0)
            dune_add_file(build, place->folder, to, from);
        else
            add_target(place, rule, to);
    } else if (sexp_has_head(action, "with-stdout-to") || sexp_has_head(action, "write-file") ||
               sexp_has_head(action, "with-outputs-to")) {
        if (operands.count == 2)
            add_written_target(place, rule, operands);
    } else {
        VEC_EACH (operand, &operands)
            scan_action(place, rule, operand);
    }
}

static void scan_rule(const Place *place, const Sexp *rule) {
    scan_action(place, rule, rule);
    const Sexp *field = sexp_field(rule, "targets");
    Sexps targets = sexp_tail(field ? field : sexp_field(rule, "target"));
    VEC_EACH (target, &targets)
        add_target(place, rule, rule_word(place->build, rule, target));
}

// Copies

// fnmatch, with {a,b} for either.
static bool matches_glob(Build *build, const char *pattern, const char *name) {
    const char *opening = strchr(pattern, '{'), *closing = opening ? strchr(opening, '}') : NULL;
    if (!closing)
        return fnmatch(pattern, name, 0) == 0;
    for (const char *choice = opening + 1; choice <= closing; choice += strcspn(choice, ",}") + 1) {
        const char *chosen = arena_printf(&build->arena, "%.*s%.*s%s", (int)(opening - pattern),
                                          pattern, (int)strcspn(choice, ",}"), choice, closing + 1);
        if (matches_glob(build, chosen, name))
            return true;
    }
    return false;
}

// The copy of a module that is generated in `from` is generated in the same way.
static void copy_generated(Build *build, Folder *to, const Folder *from, const char *pattern) {
    VEC_EACH (module, &from->modules) {
        const ModuleFiles *files = &(*module)->files;
        const char *path = files->implementation ? files->implementation : files->grammar;
        if (!path)
            continue;
        const char *name = arena_printf(&build->arena, "%.*s.ml", (int)strcspn(basename(path), "."),
                                        basename(path));
        if (matches_glob(build, pattern, name) &&
            !file_is_regular(file_join(build, from->path, name)))
            *files_for(build, to, name) = *files;
    }
}

static void copy_files(Build *build, const Copy *copy) {
    const Sexp *field = sexp_field(copy->stanza, "files");
    Sexps operands = sexp_tail(field ? field : copy->stanza);
    if (operands.count != 1 || !operands.items->atom)
        return;
    const char *text = dune_text(build, operands.items), *pattern = basename(text);
    const char *from = file_resolve(build, copy->path,
                                    arena_string(&build->arena, text, (size_t)(pattern - text)));
    if (!file_is_folder(from) || file_is_same(from, copy->folder->path))
        return;
    TextVec names = file_list_folder(build, from);
    VEC_EACH (name, &names)
        if (matches_glob(build, pattern, *name))
            dune_add_file(build, copy->folder, *name, file_join(build, from, *name));
    VEC_EACH (folder, &build->project->folders)
        if (file_is_same((*folder)->path, from))
            copy_generated(build, copy->folder, *folder, pattern);
}

// Grammars

static ModuleFiles *grammar_files(const Place *place, const char *stem) {
    Build *build = place->build;
    return files_for(build, place->folder, arena_printf(&build->arena, "%s.mly", stem));
}

static void scan_ocamlyacc(const Place *place, const Sexp *stanza) {
    const Sexp *field = sexp_field(stanza, "modules");
    Sexps stems = sexp_tail(field ? field : stanza);
    VEC_EACH (stem, &stems) {
        ModuleFiles *files = stem->atom ? grammar_files(place, stem->atom) : NULL;
        if (files)
            files->generator = (Generator){.program = "ocamlyacc", .stanza = stanza->span};
    }
}

// A grammar that is merged into another makes no module of its own.
static void drop_grammar(const Place *place, const char *stem) {
    ModuleFiles *files = grammar_files(place, stem);
    if (files)
        files->grammar = NULL;
}

static void scan_menhir(const Place *place, const Sexp *stanza) {
    Build *build = place->build;
    const char *merged = dune_field_text(build, stanza, "merge_into");
    Generator generator = {.program = "menhir", .stanza = stanza->span};
    generator.arguments = dune_set(build, stanza, "flags", (SetContext){0});
    TextVec stems = dune_set(build, stanza, "modules", (SetContext){0});
    VEC_EACH (stem, &stems) {
        if (merged)
            drop_grammar(place, *stem);
        ModuleFiles *files = grammar_files(place, merged ? merged : *stem);
        if (!files)
            continue;
        const char *path =
            file_join(build, place->path, arena_printf(&build->arena, "%s.mly", *stem));
        if (merged && stem != &VEC_LAST(&stems)) {
            VEC_PUSH(&build->arena, &generator.arguments, path);
        } else {
            files->grammar = merged || !files->grammar ? path : files->grammar;
            files->generator = generator;
        }
    }
    if (merged && stems.count > 0) { // The generated file is not named after any of its grammars.
        const char *name = arena_printf(&build->arena, "%s.ml", merged);
        dune_add_file(build, place->folder, name, file_join(build, place->path, name));
    }
}

// Stanzas

static void add_component(const Place *place, const Sexp *stanza, bool is_library, bool is_test) {
    Build *build = place->build;
    Component *component = ARENA_NEW(&build->arena, Component);
    *component = (Component){stanza, place->folder, is_library, is_test};
    VEC_PUSH(&build->arena, &build->project->components, component);
}

static void scan_stanza(const Place *place, const Sexp *stanza) {
    if (!dune_is_enabled(place->build, stanza))
        return;
    if (sexp_has_head(stanza, "library"))
        add_component(place, stanza, true, false);
    else if (sexp_has_head(stanza, "executable") || sexp_has_head(stanza, "executables"))
        add_component(place, stanza, false, false);
    else if (sexp_has_head(stanza, "test") || sexp_has_head(stanza, "tests"))
        add_component(place, stanza, false, true);
    else if (sexp_has_head(stanza, "rule"))
        scan_rule(place, stanza);
    else if (sexp_has_head(stanza, "copy_files") || sexp_has_head(stanza, "copy_files#"))
        VEC_PUSH(&place->build->arena, place->copies, (Copy){stanza, place->path, place->folder});
    else if (sexp_has_head(stanza, "ocamlyacc"))
        scan_ocamlyacc(place, stanza);
    else if (sexp_has_head(stanza, "menhir"))
        scan_menhir(place, stanza);
}

static void add_stanzas(Place *place, Sexps stanzas, int depth) {
    Build *build = place->build;
    VEC_EACH (stanza, &stanzas) {
        Sexps operands = sexp_tail(stanza);
        if (!sexp_has_head(stanza, "include") || operands.count != 1) {
            VEC_PUSH(&build->arena, &place->stanzas, stanza);
            continue;
        }
        if (depth == MAX_INCLUDES)
            DUNE_FAIL(build, stanza, "This file includes itself");
        const char *path = file_join(build, place->path, dune_text(build, operands.items));
        if (access(path, R_OK) == 0)
            add_stanzas(place, dune_read_file(build, path), depth + 1);
    }
}

// A dune file may be an OCaml script, which prints the stanzas.
static bool is_script(const char *path) {
    Buffer text = {0};
    bool found =
        buffer_add_file(&text, path) && strncmp(buffer_text(&text), "(* -*- tuareg", 13) == 0;
    buffer_free(&text);
    return found;
}

static void read_stanzas(Place *place) {
    Build *build = place->build;
    const char *path = file_join(build, place->path, "dune");
    if (!file_is_regular(path))
        return;
    if (is_script(path))
        VEC_PUSH(&build->arena, &build->project->scripts, path);
    else
        add_stanzas(place, dune_read_file(build, path), 0);
}

// Folders

static void choose_folder(Place *place) {
    const Sexp *qualified = NULL;
    bool inherits = place->shares_folder;
    VEC_EACH (stanza, &place->stanzas) {
        if (sexp_has_head(*stanza, "include_subdirs") && (*stanza)->list.count == 2) {
            inherits = false;
            place->shares_folder = !sexp_is(&(*stanza)->list.items[1], "no");
            qualified = sexp_is(&(*stanza)->list.items[1], "qualified") ? *stanza : NULL;
        }
    }
    if (inherits)
        return;
    place->folder = ARENA_NEW(&place->build->arena, Folder);
    *place->folder = (Folder){.path = place->path, .obstacle = qualified};
    VEC_PUSH(&place->build->arena, &place->build->project->folders, place->folder);
}

// Whether a set of patterns, such as `:standard \ test*`, holds the name.
static bool matches(Sexps patterns, const char *name) {
    bool found = false;
    for (uint32_t i = 0; i < patterns.count; i++) {
        const Sexp *pattern = &patterns.items[i];
        if (sexp_is(pattern, "\\"))
            return found && !matches((Sexps){pattern + 1, patterns.count - i - 1}, name);
        found |= sexp_is(pattern, ":standard") ? name[0] != '_'
                 : pattern->atom               ? fnmatch(pattern->atom, name, 0) == 0
                                               : matches(pattern->list, name);
    }
    return found;
}

static bool is_part_of_project(const Place *place, const char *name) {
    bool is_wanted = name[0] != '_';
    VEC_EACH (stanza, &place->stanzas) {
        if (sexp_has_head(*stanza, "dirs"))
            is_wanted = matches(sexp_tail(*stanza), name);
        if ((sexp_has_head(*stanza, "data_only_dirs") ||
             sexp_has_head(*stanza, "ignored_subdirs")) &&
            matches(sexp_tail(*stanza), name))
            return false;
    }
    return is_wanted;
}

static void scan_place(Place *place);

static void scan_subfolder(const Place *parent, const char *name) {
    Build *build = parent->build;
    Place place = *parent;
    place.path = file_join(build, parent->path, name);
    place.inside_root = file_join(build, parent->inside_root, name);
    place.stanzas = (Stanzas){0};
    place.depth++;
    VEC_EACH (stanza, &parent->stanzas) {
        Sexps operands = sexp_tail(*stanza);
        if (sexp_has_head(*stanza, "subdir") && operands.count > 0 && sexp_is(operands.items, name))
            add_stanzas(&place, (Sexps){operands.items + 1, operands.count - 1}, 0);
    }
    scan_place(&place);
}

// Whether the folder is a link to one that holds it.
static bool leads_back(const Place *place, const char *path) {
    const char *target = file_real_path(place->build, path);
    const char *here = file_real_path(place->build, place->path);
    return file_is_inside(here, target);
}

static void scan_place(Place *place) {
    Build *build = place->build;
    read_stanzas(place);
    choose_folder(place);
    TextVec names = file_list_folder(build, place->path), subfolders = {0};
    VEC_EACH (name, &names) {
        const char *path = file_join(build, place->path, *name);
        if (!file_is_folder(path))
            dune_add_file(build, place->folder, *name, path);
        else if (is_part_of_project(place, *name) && access(path, R_OK | X_OK) == 0 &&
                 place->depth < MAX_FOLDER_DEPTH && !leads_back(place, path))
            VEC_PUSH(&build->arena, &subfolders, *name);
    }
    VEC_EACH (stanza, &place->stanzas)
        scan_stanza(place, *stanza);
    VEC_EACH (name, &subfolders)
        scan_subfolder(place, *name);
}

static const char *project_version(Build *build, const char *root) {
    const char *path = file_join(build, root, "dune-project");
    Sexp whole = {.list = file_is_regular(path) ? dune_read_file(build, path) : (Sexps){0}};
    const char *version = dune_field_text(build, &whole, "version");
    return version ? version : "";
}

void dune_scan(Build *build, const char *root) {
    build->project->version = project_version(build, root);
    Copies copies = {0};
    scan_place(&(Place){
        .build = build, .root = root, .inside_root = ".", .path = root, .copies = &copies});
    VEC_EACH (copy, &copies)
        copy_files(build, copy);
}
