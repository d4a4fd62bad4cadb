// Finds the project, and the executable in it, that a command line means.
#include "cli/project/project.h"

#include "cli/options.h"
#include "common/base/buffer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool holds(Arena *arena, const char *folder, const char *name) {
    return access(arena_printf(arena, "%s/%s", folder, name), F_OK) == 0 &&
           access(arena_printf(arena, "%s/%s/.", folder, name), F_OK) != 0;
}

// NULL if neither this folder nor any above it has the file.
static const char *outermost_with(Arena *arena, const char *folder, const char *name) {
    for (const char *end = folder;; end += 1 + strcspn(end + 1, "/")) {
        const char *above = arena_string(arena, folder, (size_t)(end - folder));
        if (holds(arena, above, name))
            return above;
        if (!*end)
            return NULL;
    }
}

// The root is the one that dune would choose there.
static void locate(Project *project, const char *folder) {
    Arena *arena = project->arena;
    const char *root = outermost_with(arena, folder, "dune-workspace");
    root = root ? root : outermost_with(arena, folder, "dune-project");
    project->root = root ? root : folder;
    project->folder = arena_printf(arena, "%s/", folder) + strlen(project->root) + 1;
    project->stanzas = stanzas_find(arena, project->root);
}

static const Stanza *stanza_of(const Project *project, const char *program) {
    VEC_EACH (stanza, &project->stanzas)
        if (stanza->kind != STANZA_LIBRARY && strcmp(stanza->folder, project->folder) == 0)
            VEC_EACH (name, &stanza->names)
                if (strcmp(*name, program) == 0)
                    return stanza;
    return NULL;
}

// Higher is likelier to be what the user means by a folder. 0 is not at all.
static int rank(const Project *project, const Stanza *stanza) {
    if (stanza->kind == STANZA_LIBRARY ||
        strncmp(stanza->folder, project->folder, strlen(project->folder)) != 0)
        return 0;
    return 1 + 8 * !stanza->is_vendored + 4 * (stanza->kind == STANZA_EXECUTABLE) +
           2 * (stanza->public_names.count > 0) + (strcmp(stanza->folder, project->folder) == 0);
}

static void choose_program(Project *project, const char *given) {
    int best = 1;
    VEC_EACH (stanza, &project->stanzas)
        best = MAX(best, rank(project, stanza));
    Buffer choices = {0};
    int count = 0;
    VEC_EACH (stanza, &project->stanzas) {
        if (rank(project, stanza) < best)
            continue;
        VEC_EACH (name, &stanza->names) {
            buffer_printf(&choices, "%s%s/%s%s.exe", count++ ? ", " : "", given,
                          stanza->folder + strlen(project->folder), *name);
            project->stanza = stanza;
            project->program = *name;
        }
    }
    const char *listed = buffer_finish(&choices, project->arena);
    if (count == 0)
        cli_refuse("%s declares no executable; if it makes one, name that, as in bin/main.exe",
                   given);
    if (count > 1)
        cli_refuse("%s has several executables; name one of %s", given, listed);
    project->folder = project->stanza->folder;
}

static bool open_source(Project *project, const char *path, bool is_alone) {
    Arena *arena = project->arena;
    char real[PATH_MAX];
    if (holds(arena, path, "dune") || holds(arena, path, "dune-project")) {
        locate(project, arena_printf(arena, "%s", realpath(path, real) ? real : path));
        return true;
    }
    const char *name = basename(path), *extension = strrchr(name, '.');
    bool is_built = extension && strcmp(extension, ".exe") == 0;
    bool is_main = is_alone && extension && strcmp(extension, ".ml") == 0;
    if (!(is_built || is_main) ||
        !realpath(arena_printf(arena, "%.*s.", (int)(name - path), path), real))
        return false;
    const char *folder = arena_printf(arena, "%s", real);
    if (!holds(arena, folder, "dune") &&
        !(is_built && outermost_with(arena, folder, "dune-project")))
        return false;
    locate(project, folder);
    project->program = arena_string(arena, name, (size_t)(extension - name));
    project->stanza = stanza_of(project, project->program);
    return is_built || project->stanza;
}

bool project_open(Project *project, Arena *arena, const BuildRequest *request) {
    bool is_alone = request->sources.count == 1;
    VEC_EACH (path, &request->sources) {
        *project = (Project){arena};
        if (!open_source(project, *path, is_alone))
            continue;
        if (!is_alone)
            cli_refuse(
                "dune builds %s, so no other source can go with it; declare those in a dune file",
                *path);
        if (!project->program && !request->check_only)
            choose_program(project, *path);
        return true;
    }
    return false;
}
