#include "cli/ocaml/tools.h"

#include "common/os/installation.h"

#include <stdlib.h>
#include <string.h>

const Tool tools[] = {
    {"ocamlc", ocamlc_main, true},
    {"ocamlopt", ocamlopt_main, true},
    {"ocamlobjinfo", ocamlobjinfo_main},
    {"ocamldep", ocamldep_main, true},
    {"ocamlmklib", ocamlmklib_main},
    {"ocamldoc", ocamldoc_main, true},
    {"ocamlrun", ocamlrun_main},
    {"ocaml", ocaml_main},
    {0},
};

const Tool *tools_find(const char *path) {
    const char *name = basename(path);
    for (const Tool *tool = tools; tool->name; tool++) {
        size_t length = strlen(tool->name);
        if (strncmp(name, tool->name, length) == 0 &&
            (name[length] == '\0' || strcmp(name + length, ".opt") == 0))
            return tool;
    }
    return NULL;
}

const char *tools_library_folder(Arena *arena) {
    return arena_printf(arena, "%s/lib/ocaml", installation_prefix(arena));
}

const char *tools_include_folder(Arena *arena, const char *folder) {
    if (folder[0] != '+')
        return folder;
    return arena_printf(arena, "%s%s%s", tools_library_folder(arena), folder[1] ? "/" : "",
                        folder + 1);
}

void tools_split(Arena *arena, TextVec *words, const char *text, const char *separators) {
    for (size_t length; text && *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        VEC_PUSH(arena, words, arena_string(arena, text, length));
    }
}

void tools_add_words(Arena *arena, TextVec *words, const char *flag, TextVec more) {
    VEC_EACH (word, &more) {
        if (flag)
            VEC_PUSH(arena, words, flag);
        VEC_PUSH(arena, words, *word);
    }
}

const char *tools_path_setting(Arena *arena, const char *prefix) {
    const char *path = getenv("PATH");
    return arena_printf(arena, "PATH=%s/bin:%s", prefix, path ? path : "/usr/bin:/bin");
}
