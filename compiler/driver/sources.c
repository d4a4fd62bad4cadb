// Finds the user's files and the library's, and pairs them into units.
#include "compiler/driver/build.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STDLIB_PREFIX "Stdlib__"

static const char *extension_of(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot + 1 : "";
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static SourceUnit *new_unit(Build *build, Name name, bool is_library) {
    SourceUnit *source = ARENA_NEW(&build->arena, SourceUnit);
    source->unit = (Unit){.name = name, .is_library = is_library, .owner = source};
    source->options.open_stdlib =
        !is_library || !(name_is(name, "Stdlib") || name_is(name, "CamlinternalFormatBasics"));
    return source;
}

static SourceUnit *user_unit(Build *build, const char *path) {
    const char *file = basename(path);
    char *text = arena_string(&build->arena, file, strcspn(file, "."));
    text[0] = (char)toupper((unsigned char)text[0]);
    Name name = name_of(&build->names, text);
    SourceUnit *source = map_get(&build->user_units_by_name, name);
    if (source)
        return source;
    source = new_unit(build, name, false);
    VEC_EACH (opened, &build->request->opens)
        if (!name_is(name, *opened))
            VEC_PUSH(&build->arena, &source->options.opens, name_of(&build->names, *opened));
    map_put(&build->arena, &build->user_units_by_name, name, source);
    VEC_PUSH(&build->arena, &build->user_units, source);
    return source;
}

static void add_ocaml_file(Build *build, const char *path, bool is_interface) {
    SourceUnit *source = user_unit(build, path);
    const char **slot = is_interface ? &source->interface : &source->implementation;
    if (*slot && !is_same_file(*slot, path))
        BUILD_FAIL(build, "The files %s and %s both define the module %s", *slot, path,
                   source->unit.name->text);
    *slot = *slot ? *slot : path;
}

static void add_c_file(Build *build, const char *path) {
    VEC_EACH (other, &build->c_files)
        if (is_same_file(*other, path))
            return;
    VEC_PUSH(&build->arena, &build->c_files, path);
}

// Returns false if the file is of no kind that Cria compiles.
static bool add_file(Build *build, const char *path) {
    const char *extension = extension_of(path);
    if (strcmp(extension, "ml") == 0 || strcmp(extension, "mli") == 0)
        add_ocaml_file(build, path, extension[2] == 'i');
    else if (strcmp(extension, "c") == 0)
        add_c_file(build, path);
    else
        return false;
    return true;
}

// Editors leave hidden files such as .#main.ml beside the sources.
static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static void add_folder(Build *build, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        BUILD_FAIL(build, "Cannot read the folder %s: %s", folder, strerror(errno));
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    TextVec paths = {0};
    for (int i = 0; i < count; i++) {
        VEC_PUSH(&build->arena, &paths,
                 arena_printf(&build->arena, "%s%s%s", folder, separator, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    bool has_sources = false;
    VEC_EACH (path, &paths)
        has_sources |= add_file(build, *path);
    if (!has_sources)
        BUILD_FAIL(build, "The folder %s has no .ml, .mli or .c file", folder);
}

static void add_source(Build *build, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    const char *output = build->request->output;
    if (S_ISDIR(status.st_mode))
        add_folder(build, path);
    else if (!add_file(build, path))
        BUILD_FAIL(build, "%s is not a .ml, .mli or .c file, or a folder", path);
    else if (output && is_same_file(output, path))
        BUILD_FAIL(build, "The executable would overwrite the source file %s", path);
}

static const char *existing_file(Build *build, const char *stem, const char *extension) {
    const char *path = arena_printf(&build->arena, "%s%s", stem, extension);
    return access(path, F_OK) == 0 ? path : NULL;
}

void sources_collect(Build *build) {
    VEC_EACH (path, &build->request->sources)
        add_source(build, *path);
    if (build->user_units.count == 0)
        BUILD_FAIL(build, "There is no OCaml source to compile");
    // As for OCaml, an interface that lies beside an implementation counts without being named.
    VEC_EACH (source, &build->user_units)
        if (!(*source)->interface)
            (*source)->interface = existing_file(build, (*source)->implementation, "i");
}

const char *sources_find_home(Build *build) {
    char self[PATH_MAX], home[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        BUILD_FAIL(build, "Cannot find where cria is installed: %s", strerror(errno));
    *strrchr(self, '/') = '\0';
    const char *expected = arena_printf(&build->arena, "%s/../lib/cria", self);
    if (!realpath(expected, home))
        BUILD_FAIL(build, "Cannot find Cria's library at %s: %s", expected, strerror(errno));
    return arena_printf(&build->arena, "%s", home);
}

// Stdlib__List is stdlib/list.ml, Stdlib and Camlinternal* keep their names there, and any other
// unit is in stdlib/extra.
static const char *library_stem(Build *build, Name name) {
    const char *folder = "stdlib", *file = name->text;
    if (strncmp(file, STDLIB_PREFIX, strlen(STDLIB_PREFIX)) == 0)
        file += strlen(STDLIB_PREFIX);
    else if (!name_is(name, "Stdlib") && strstr(file, "Camlinternal") != file)
        folder = "stdlib/extra";
    if (*file == '\0')
        return NULL;
    return arena_printf(&build->arena, "%s/%s/%c%s", build->home, folder,
                        tolower((unsigned char)*file), file + 1);
}

SourceUnit *sources_library_unit(Build *build, Name name) {
    SourceUnit *source = map_get(&build->library_units_by_name, name);
    if (!source) {
        source = new_unit(build, name, true);
        const char *stem = library_stem(build, name);
        source->implementation = stem ? existing_file(build, stem, ".ml") : NULL;
        source->interface = stem ? existing_file(build, stem, ".mli") : NULL;
        map_put(&build->arena, &build->library_units_by_name, name, source);
    }
    return source->implementation || source->interface ? source : NULL;
}
