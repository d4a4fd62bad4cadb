#include "compiler/driver/library.h"

#include "common/os/installation.h"
#include "common/os/paths.h"
#include "compiler/driver/check.h"
#include "compiler/driver/files.h"
#include "compiler/driver/save.h"
#include "compiler/driver/sources.h"

#include <ctype.h>

void library_open(Build *build) {
    Library *library = &build->library;
    if (!build->home)
        build->home = installation_home(&build->arena);
    build->store.library_sources =
        file_real_path(build, paths_join(&build->arena, build->home, "stdlib"));
    const char *path =
        arena_printf(&build->arena, "%s/%u.units", build->home, 8 * build->machine->word_bytes);
    library->archive = archive_read(&build->store, file_map(build, path));
    VEC_EACH (member, &library->archive.members)
        map_put(&build->arena,
                member->kind == PART_INTERFACE ? &library->interfaces : &library->implementations,
                member->name, member);
}

static SourceUnit *add_unit(Build *build, Name name) {
    SourceUnit *source = sources_new_unit(build, name, true);
    map_put(&build->arena, &build->library_units_by_name, name, source);
    return source;
}

SourceUnit *library_unit(Build *build, Name name) {
    SourceUnit *source = map_get(&build->library_units_by_name, name);
    const ArchiveMember *member = source ? NULL : map_get(&build->library.interfaces, name);
    if (member) {
        source = add_unit(build, name);
        source->interface = member->part;
    }
    return source;
}

// Building it

// stdlib/list.ml is Stdlib__List. Stdlib, Camlinternal* and those in stdlib/extra keep their names.
static void add_sources(Build *build, const char *folder, bool has_prefix) {
    TextVec files = file_list_folder(build, folder);
    VEC_EACH (file, &files) {
        if (strcmp(paths_extension(*file), "ml") != 0)
            continue;
        Name name = sources_module_name(build, *file);
        if (has_prefix && !name_is(name, "Stdlib") && strstr(*file, "camlinternal") != *file)
            name = name_printf(&build->names, "Stdlib__%s", name->text);
        ModuleFiles *paths = &add_unit(build, name)->files;
        paths->implementation = paths_join(&build->arena, folder, *file);
        paths->interface = arena_printf(&build->arena, "%si", paths->implementation);
    }
}

static bool precompile(Build *build) {
    const char *folder = file_real_path(build, build->request->sources.items[0]);
    build->store.library_sources = folder;
    add_sources(build, folder, true);
    add_sources(build, paths_join(&build->arena, folder, "extra"), false);
    check_start(build);
    Archive archive = {0};
    for (uint32_t i = 0; i < build->known_units.count; i++) {
        SourceUnit *source = build->known_units.items[i];
        check_unit(build, source);
        save_implementation(build, source, NULL);
        ArchiveMember member = {source->unit.name, PART_INTERFACE, false, source->digest,
                                source->interface};
        VEC_PUSH(&build->arena, &archive.members, member);
        member.kind = PART_IMPLEMENTATION;
        member.part = source->implementation;
        VEC_PUSH(&build->arena, &archive.members, member);
    }
    Name last = name_of(&build->names, LIBRARY_EXIT_UNIT);
    VEC_PUSH(&build->arena, &archive.members,
             (ArchiveMember){last, PART_IMPLEMENTATION, .part = save_exit(build, last)});
    save_archive(build, &archive, build->request->output);
    return true;
}

bool driver_precompile(const BuildRequest *request) {
    return build_run(request, NULL, precompile);
}

static bool extract_interfaces(Build *build) {
    library_open(build);
    VEC_EACH (member, &build->library.archive.members) {
        const char *name = member->name->text;
        if (member->kind == PART_INTERFACE)
            file_replace(build,
                         arena_printf(&build->arena, "%s/%c%s.cmi", build->request->output,
                                      tolower((unsigned char)name[0]), name + 1),
                         member->part.bytes, member->part.length);
    }
    return true;
}

bool driver_extract_interfaces(const BuildRequest *request) {
    return build_run(request, NULL, extract_interfaces);
}
