#include "compiler/driver/sources.h"

#include "common/os/files.h"
#include "common/os/paths.h"
#include "compiler/driver/files.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

SourceUnit *sources_new_unit(Build *build, Name name, bool is_library) {
    SourceUnit *source = ARENA_NEW(&build->arena, SourceUnit);
    source->unit = (Unit){.name = name, .is_library = is_library, .owner = source};
    VEC_PUSH(&build->arena, &build->known_units, source);
    UnitOptions *options = &source->options;
    if (is_library) {
        options->open_stdlib =
            !name_is(name, "Stdlib") && !name_is(name, "CamlinternalFormatBasics");
        return source;
    }
    const BuildRequest *request = build->request;
    options->open_stdlib = !request->omits_stdlib;
    options->dialect = (Dialect){.recursive_types = request->recursive_types,
                                 .loose_labels = request->loose_labels,
                                 .strict_sequence = request->strict_sequence,
                                 .legacy_formats = request->legacy_formats,
                                 .unboxed_types = request->unboxed_types,
                                 .lazy_aliases = request->lazy_aliases,
                                 .is_bytecode = request->bytecode};
    VEC_EACH (opened, &request->opens)
        if (!name_is(name, *opened))
            VEC_PUSH(&build->arena, &options->opens, name_of(&build->names, *opened));
    return source;
}

// A name may start with a letter of Latin-9. In UTF-8 each takes two bytes, like its capital.
static void capitalise(char *text) {
    static const char *const pairs[][2] = {{"ÿ", "Ÿ"}, {"œ", "Œ"}, {"š", "Š"}, {"ž", "Ž"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (strncmp(text, pairs[i][0], 2) == 0) {
            text[0] = pairs[i][1][0];
            text[1] = pairs[i][1][1];
        }
    }
    if (strncmp(text, "à", 2) >= 0 && strncmp(text, "þ", 2) <= 0)
        text[1] += 'A' - 'a';
    text[0] = (char)toupper((unsigned char)text[0]);
}

char *driver_module_name(Arena *arena, const char *path) {
    const char *file = basename(path);
    char *text = arena_string(arena, file, strcspn(file, "."));
    capitalise(text);
    return text;
}

Name sources_module_name(Build *build, const char *path) {
    return name_of(&build->names, driver_module_name(&build->arena, path));
}

bool sources_is_module_name(Name name) {
    for (const char *at = name->text; *at; at++)
        if (isascii(*at) && !isalnum(*at) && *at != '_' && *at != '\'')
            return false;
    return !isascii(name->text[0]) || isupper(name->text[0]);
}

static bool is_ocaml_extension(const char *extension) {
    return strcmp(extension, "ml") == 0 || strcmp(extension, "mli") == 0 ||
           strcmp(extension, "mll") == 0 || strcmp(extension, "mly") == 0;
}

static const char **slot_for(ModuleFiles *files, const char *extension) {
    return strcmp(extension, "ml") == 0    ? &files->implementation
           : strcmp(extension, "mli") == 0 ? &files->interface
                                           : &files->grammar;
}

static const char *existing_file(Build *build, const char *stem, const char *extension) {
    const char *path = arena_printf(&build->arena, "%s%s", stem, extension);
    return access(path, F_OK) == 0 ? path : NULL;
}

static void complete_unit(Build *build, SourceUnit *source) {
    ModuleFiles *files = &source->files;
    if (files->grammar && !files->implementation)
        files->implementation =
            arena_string(&build->arena, files->grammar, strlen(files->grammar) - 1);
    if (files->grammar && !files->interface && strcmp(paths_extension(files->grammar), "mly") == 0)
        files->interface = arena_printf(&build->arena, "%si", files->implementation);
    // As for OCaml, an interface that lies beside an implementation counts without being named.
    if (!files->interface)
        files->interface = existing_file(build, files->implementation, "i");
}

static void add_ocaml_file(Build *build, const char *path) {
    Name name = sources_module_name(build, path);
    SourceUnit *source = map_get(&build->user_units_by_name, name);
    if (!source) {
        source = sources_new_unit(build, name, false);
        map_put(&build->arena, &build->user_units_by_name, name, source);
        VEC_PUSH(&build->arena, &build->user_units, source);
    }
    const char **slot = slot_for(&source->files, paths_extension(path));
    if (*slot && !files_are_same(*slot, path))
        BUILD_FAIL(build, "The files %s and %s both define the module %s", *slot, path, name->text);
    *slot = *slot ? *slot : path;
}

static void add_c_file(Build *build, const char *path) {
    VEC_EACH (other, &build->c_files)
        if (files_are_same(*other, path))
            return;
    VEC_PUSH(&build->arena, &build->c_files, path);
}

// Returns false if the file is of no kind that Cria compiles.
static bool add_file(Build *build, const char *path) {
    const char *extension = paths_extension(path);
    if (is_ocaml_extension(extension))
        add_ocaml_file(build, path);
    else if (strcmp(extension, "c") == 0)
        add_c_file(build, path);
    else
        return false;
    return true;
}

static void add_folder(Build *build, const char *folder) {
    TextVec names = file_list_folder(build, folder);
    bool has_sources = false;
    VEC_EACH (name, &names)
        has_sources |= add_file(build, paths_join(&build->arena, folder, *name));
    if (!has_sources)
        BUILD_FAIL(build, "The folder %s has no .ml, .mli, .mll, .mly or .c file", folder);
}

static void add_source(Build *build, const char *path) {
    const char *output = build->request->output;
    if (output && files_is_regular(path) && files_are_same(output, path))
        BUILD_FAIL(build, "The executable would overwrite the source file %s", path);
    if (access(path, F_OK) != 0)
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    if (files_is_folder(path))
        add_folder(build, path);
    else if (!add_file(build, path))
        BUILD_FAIL(build, "%s is not a .ml, .mli, .mll, .mly or .c file, or a folder", path);
}

void sources_collect(Build *build) {
    VEC_EACH (path, &build->request->sources)
        add_source(build, *path);
    VEC_EACH (source, &build->user_units)
        complete_unit(build, *source);
    if (build->user_units.count + build->request->units.count == 0 && !build->request->is_plugin)
        BUILD_FAIL(build, "There is no OCaml source to compile");
}

SourceUnit *sources_add_sibling(Build *build, const SourceUnit *asker, Name name) {
    static const char *const extensions[] = {"ml", "mli", "mll", "mly"};
    const char *own =
        asker->files.implementation ? asker->files.implementation : asker->files.interface;
    if (!own || map_get(&build->user_units_by_name, name))
        return NULL;
    const int initials[] = {tolower((unsigned char)name->text[0]), name->text[0]};
    for (size_t i = 0; i < COUNT_OF(initials) * COUNT_OF(extensions); i++) {
        const char *path = arena_printf(&build->arena, "%.*s%c%s.%s", (int)(basename(own) - own),
                                        own, initials[i % 2], name->text + 1, extensions[i / 2]);
        if (files_is_regular(path))
            add_ocaml_file(build, path);
    }
    SourceUnit *sibling = map_get(&build->user_units_by_name, name);
    if (sibling)
        complete_unit(build, sibling);
    return sibling;
}
