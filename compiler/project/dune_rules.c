// The files that make each module of a folder: those on disk, and those that stanzas would make.
#include "compiler/project/dune.h"

#include <fnmatch.h>
#include <unistd.h>

enum { MAX_GLOB_CHOICES = 1000 };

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
    const char *built =
        file_join(build, place->folder->built_root, file_join(build, place->inside_root, name));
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

void dune_scan_rule(const Place *place, const Sexp *rule) {
    scan_action(place, rule, rule);
    const Sexp *field = sexp_field(rule, "targets");
    Sexps targets = sexp_tail(field ? field : sexp_field(rule, "target"));
    VEC_EACH (target, &targets)
        add_target(place, rule, rule_word(place->build, rule, target));
}

// Copies

// The patterns for fnmatch that a glob stands for, where {a,b} means either.
static TextVec expand_glob(Build *build, const Sexp *glob, const char *text) {
    TextVec patterns = {0}, plain = {0};
    VEC_PUSH(&build->arena, &patterns, text);
    for (uint32_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i], *opening = strchr(pattern, '{');
        const char *closing = opening ? strchr(opening, '}') : NULL;
        if (!closing)
            VEC_PUSH(&build->arena, &plain, pattern);
        for (const char *at = opening; closing && at < closing; at += 1 + strcspn(at + 1, ",}")) {
            if (patterns.count == MAX_GLOB_CHOICES)
                DUNE_FAIL(build, glob, "This pattern has more than %d choices", MAX_GLOB_CHOICES);
            VEC_PUSH(&build->arena, &patterns,
                     arena_printf(&build->arena, "%.*s%.*s%s", (int)(opening - pattern), pattern,
                                  (int)strcspn(at + 1, ",}"), at + 1, closing + 1));
        }
    }
    return plain;
}

static bool matches_any(const TextVec *patterns, const char *name) {
    VEC_EACH (pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

// The copy of a module that is generated in `from` is generated in the same way.
static void copy_generated(Build *build, Folder *to, const Folder *from, const TextVec *patterns) {
    VEC_EACH (module, &from->modules) {
        const ModuleFiles *files = &(*module)->files;
        const char *path = files->implementation ? files->implementation : files->grammar;
        if (!path)
            continue;
        const char *name = arena_printf(&build->arena, "%.*s.ml", (int)strcspn(basename(path), "."),
                                        basename(path));
        if (matches_any(patterns, name) && !file_is_regular(file_join(build, from->path, name)))
            *files_for(build, to, name) = *files;
    }
}

void dune_copy_files(Build *build, const Copy *copy) {
    const Sexp *field = sexp_field(copy->stanza, "files");
    Sexps operands = sexp_tail(field ? field : copy->stanza);
    if (operands.count != 1 || !operands.items->atom)
        return;
    const char *text = dune_text(build, operands.items), *pattern = basename(text);
    const char *from = file_resolve(build, copy->path,
                                    arena_string(&build->arena, text, (size_t)(pattern - text)));
    if (!file_is_folder(from) || file_is_same(from, copy->folder->path))
        return;
    TextVec patterns = expand_glob(build, operands.items, pattern);
    TextVec names = file_list_folder(build, from);
    VEC_EACH (name, &names)
        if (matches_any(&patterns, *name))
            dune_add_file(build, copy->folder, *name, file_join(build, from, *name));
    VEC_EACH (folder, &build->project->folders)
        if (file_is_same((*folder)->path, from))
            copy_generated(build, copy->folder, *folder, &patterns);
}

// Grammars

static ModuleFiles *grammar_files(const Place *place, const char *stem) {
    Build *build = place->build;
    return files_for(build, place->folder, arena_printf(&build->arena, "%s.mly", stem));
}

void dune_scan_ocamlyacc(const Place *place, const Sexp *stanza) {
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

void dune_scan_menhir(const Place *place, const Sexp *stanza) {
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
