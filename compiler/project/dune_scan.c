// Walks a dune project, and notes its folders and stanzas.
#include "compiler/project/dune.h"

#include <fnmatch.h>
#include <unistd.h>

enum { MAX_FOLDER_DEPTH = 40 };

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
        dune_scan_rule(place, stanza);
    else if (sexp_has_head(stanza, "copy_files") || sexp_has_head(stanza, "copy_files#"))
        VEC_PUSH(&place->build->arena, place->copies, (Copy){stanza, place->path, place->folder});
    else if (sexp_has_head(stanza, "ocamlyacc"))
        dune_scan_ocamlyacc(place, stanza);
    else if (sexp_has_head(stanza, "menhir"))
        dune_scan_menhir(place, stanza);
}

static void add_stanzas(Place *place, Sexps stanzas, int depth) {
    Build *build = place->build;
    VEC_EACH (stanza, &stanzas) {
        Sexps operands = sexp_tail(stanza);
        if (!sexp_has_head(stanza, "include") || operands.count != 1) {
            VEC_PUSH(&build->arena, &place->stanzas, stanza);
            continue;
        }
        if (depth == DUNE_MAX_INCLUDES)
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
    const char *built_root = file_join(place->build, place->root, "_build/default");
    *place->folder = (Folder){.path = place->path,
                              .built_root = built_root,
                              .built_path = file_join(place->build, built_root, place->inside_root),
                              .obstacle = qualified};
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
    if (strcmp(file_extension(name), "t") == 0)
        return false; // a cram test, whose dune files are its data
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
        dune_copy_files(build, copy);
}
