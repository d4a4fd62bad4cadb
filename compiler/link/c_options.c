#include "compiler/link/c_options.h"

#include "common/os/paths.h"

static void add_all(Build *build, TextVec *list, const TextVec *more) {
    VEC_EACH (word, more)
        VEC_PUSH(&build->arena, list, *word);
}

// $CAMLORIGIN stands for the folder of the archive.
static void add_with_origin(Build *build, TextVec *list, const TextVec *more, const char *archive) {
    static const char variable[] = "$CAMLORIGIN";
    VEC_EACH (word, more) {
        const char *found = strstr(*word, variable);
        VEC_PUSH(&build->arena, list,
                 found ? arena_printf(&build->arena, "%.*s%s%s", (int)(found - *word), *word,
                                      paths_folder_of(&build->arena, archive),
                                      found + strlen(variable))
                       : *word);
    }
}

// A later archive may need the libraries of an earlier one, so its own go first.
void c_options_add_archive(Build *build, COptions *all, const Archive *archive, const char *path) {
    TextVec libraries = {0};
    add_with_origin(build, &libraries, &archive->c_libraries, path);
    add_all(build, &libraries, &all->libraries);
    all->libraries = libraries;
    add_with_origin(build, &all->options, &archive->c_options, path);
    // OCaml's bytecode finds stubs when it runs, so dune does not say where they are.
    if (archive->c_libraries.count > 0)
        VEC_PUSH(&build->arena, &all->options,
                 arena_printf(&build->arena, "-L%s", paths_folder_of(&build->arena, path)));
}

void c_options_finish(Build *build, const COptions *all) {
    const BuildRequest *request = build->request;
    TextVec *words = &build->link_options;
    if (request->units.count == 0) {
        add_all(build, words, &request->link_options);
        return;
    }
    if (request->link_options.count + all->options.count + all->libraries.count == 0)
        return;
    VEC_EACH (folder, &request->include_folders)
        VEC_PUSH(&build->arena, words, arena_printf(&build->arena, "-L%s", *folder));
    add_all(build, words, &all->options);
    // Stubs and the libraries that they use come in any order, and may be needed only by each
    // other.
    VEC_PUSH(&build->arena, words, "-Wl,--start-group");
    add_all(build, words, &request->link_options);
    add_all(build, words, &all->libraries);
    VEC_PUSH(&build->arena, words, "-Wl,--end-group");
}
