// Dune stops at the first library of a stanza that it cannot find, and knows nothing of Cria's
// switch. This names all that a program lacks, and the commands that get them.
#include "cli/ocaml/tools.h"
#include "cli/project/project.h"
#include "common/base/buffer.h"
#include "common/os/installation.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Project *project;
    const TextVec *library_folders;
    TextVec seen, missing, foreign; // the last two are packages
} Audit;

static bool has(const TextVec *texts, const char *text) {
    VEC_EACH (other, texts)
        if (strcmp(*other, text) == 0)
            return true;
    return false;
}

static void add_once(Arena *arena, TextVec *texts, const char *text) {
    if (!has(texts, text))
        VEC_PUSH(arena, texts, text);
}

// Cria's compiled interfaces do not begin as OCaml's do.
static bool is_foreign(Arena *arena, const char *folder) {
    glob_t interfaces = {0};
    Buffer contents = {0};
    if (glob(arena_printf(arena, "%s/*.cmi", folder), 0, NULL, &interfaces) == 0)
        buffer_add_file(&contents, interfaces.gl_pathv[0]);
    bool is_ocamls = strncmp(buffer_text(&contents), "Caml1999", strlen("Caml1999")) == 0;
    buffer_free(&contents);
    globfree(&interfaces);
    return is_ocamls;
}

static void audit_installed(Audit *audit, const char *library) {
    Arena *arena = audit->project->arena;
    const char *package = arena_string(arena, library, strcspn(library, "."));
    VEC_EACH (parent, audit->library_folders) {
        const char *folder = arena_printf(arena, "%s/%s", *parent, package);
        if (access(arena_printf(arena, "%s/META", folder), F_OK) != 0)
            continue;
        if (is_foreign(arena, folder))
            add_once(arena, &audit->foreign, package);
        return;
    }
    add_once(arena, &audit->missing, package);
}

static void audit_stanza(Audit *audit, const Stanza *user) {
    VEC_EACH (library, &user->libraries) {
        if (has(&audit->seen, *library))
            continue;
        VEC_PUSH(audit->project->arena, &audit->seen, *library);
        bool is_local = false;
        VEC_EACH (stanza, &audit->project->stanzas) {
            if (stanza->kind == STANZA_LIBRARY &&
                (has(&stanza->names, *library) || has(&stanza->public_names, *library))) {
                is_local = true;
                audit_stanza(audit, stanza);
            }
        }
        if (!is_local)
            audit_installed(audit, *library);
    }
}

static void print_words(const char *before, const TextVec *words, const char *after) {
    if (words->count == 0)
        return;
    fputs(before, stderr);
    VEC_EACH (word, words)
        fprintf(stderr, " %s", *word);
    fputs(after, stderr);
}

static void print_libraries(const Project *project, const TextVec *library_folders,
                            bool is_in_switch) {
    Audit audit = {project, library_folders};
    VEC_EACH (stanza, &project->stanzas)
        if (project->stanza
                ? stanza == project->stanza
                : strncmp(stanza->folder, project->folder, strlen(project->folder)) == 0)
            audit_stanza(&audit, stanza);
    print_words("cria: these libraries are not installed for Cria:", &audit.missing, "\n");
    print_words("cria: these libraries were built by another OCaml:", &audit.foreign, "\n");
    VEC_EACH (package, &audit.foreign)
        VEC_PUSH(project->arena, &audit.missing, *package);
    if (audit.missing.count == 0)
        return;
    if (!is_in_switch)
        fprintf(stderr,
                "Make a Cria switch beside your usual one, and enter it:\n"
                "  opam switch create cria --repos=cria=%s/lib/cria/opam,default "
                "ocaml-variants.5.3.0+cria\n"
                "  eval $(opam env --switch=cria)\n",
                installation_prefix(project->arena));
    print_words("To get them:\n  opam install", &audit.missing, "\n");
    if (audit.foreign.count > 0)
        fputs("Then take the other OCaml's folders out of OCAMLPATH.\n", stderr);
}

void project_print_remedy(const Project *project, const char *output,
                          const TextVec *library_folders, bool is_in_switch) {
    if (strstr(output, "Supported versions") || strstr(output, "dune: unknown option"))
        fputs("cria: the dune on PATH is too old for this project; 'opam install dune' gets a "
              "newer one\n",
              stderr);
    else if (strstr(output, "Library \"") || strstr(output, "another OCaml"))
        print_libraries(project, library_folders, is_in_switch);
}
