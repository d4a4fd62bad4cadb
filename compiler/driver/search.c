#include "compiler/driver/search.h"

#include "common/os/files.h"
#include "common/os/paths.h"
#include "compiler/driver/files.h"
#include "compiler/driver/sources.h"
#include "compiler/unit/saved_signature.h"

#include <dirent.h>

typedef struct {
    const char *folder;
    const char *file;
    bool is_hidden;
} InterfaceFile;

// Of two files for one unit, the first counts.
static void note_file(Build *build, const char *folder, const char *file, bool is_hidden) {
    Name name = sources_module_name(build, file);
    if (name->length == 0 || map_get(&build->interface_files, name))
        return;
    InterfaceFile found = {folder, arena_string(&build->arena, file, strlen(file)), is_hidden};
    map_put(&build->arena, &build->interface_files, name,
            arena_copy(&build->arena, &found, sizeof found));
}

static void list_folder(Build *build, const char *folder, bool is_hidden) {
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        if (strcmp(entry->d_name + strcspn(entry->d_name, "."), ".cmi") == 0)
            note_file(build, folder, entry->d_name, is_hidden);
    closedir(listing);
}

void search_start(Build *build) {
    VEC_EACH (folder, &build->request->include_folders)
        list_folder(build, *folder, false);
    VEC_EACH (folder, &build->request->hidden_folders)
        list_folder(build, *folder, true);
}

const char *search_file(Build *build, Name name, SearchScope scope) {
    const InterfaceFile *found = map_get(&build->interface_files, name);
    if (!found || (found->is_hidden && scope == SEARCH_VISIBLE))
        return NULL;
    return paths_join(&build->arena, found->folder, found->file);
}

// A toolchain has copies of the standard interfaces, for the tools that look for them.
static bool is_standard_copy(Build *build, Name name, const InterfaceFile *found) {
    const char *toolchain = build->request->toolchain_folder;
    if (!map_get(&build->library.interfaces, name))
        return false;
    if (toolchain && files_are_same(found->folder, toolchain))
        return true;
    Part file = file_map(build, paths_join(&build->arena, found->folder, found->file));
    return interface_read_summary(&build->store, file).unit.is_standard;
}

SourceUnit *search_unit(Build *build, Name name, SearchScope scope) {
    const InterfaceFile *found = map_get(&build->interface_files, name);
    if (!found || (found->is_hidden && scope == SEARCH_VISIBLE) ||
        (build->job && name == build->user_units.items[0]->unit.name))
        return NULL;
    SourceUnit *source = map_get(&build->compiled_units_by_name, name);
    if (source)
        return source;
    if (is_standard_copy(build, name, found)) {
        map_put(&build->arena, &build->interface_files, name, NULL);
        return NULL;
    }
    source = sources_new_unit(build, name, false);
    source->files.compiled_interface = search_file(build, name, scope);
    map_put(&build->arena, &build->compiled_units_by_name, name, source);
    return source;
}

SourceUnit *search_missing_unit(Build *build, Name name) {
    SourceUnit *source = map_get(&build->compiled_units_by_name, name);
    if (!source) {
        source = sources_new_unit(build, name, false);
        source->unit.is_missing = true;
        map_put(&build->arena, &build->compiled_units_by_name, name, source);
    }
    return source;
}
