// Dune files: the input is the one dune file of a small project, and each of its stanzas is
// interpreted. Nothing is compiled, so no generator or preprocessor runs.
#include "compiler/project/dune.h"
#include "testsuite/fuzz/fuzz.h"

#include <ctype.h>
#include <sys/stat.h>

static void write_file(const char *path, const void *bytes, size_t size) {
    remove(path); // truncating it would wait for the disk
    FILE *file = fopen(path, "wb");
    ASSERT(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void make_project(void) {
    static const char *const files[][2] = {
        {"project/dune-project", "(lang dune 3.0) (version 1.2)"},
        {"project/main.ml", ""},
        {"project/a.ml", ""},
        {"project/a.mli", ""},
        {"project/lexer.mll", ""},
        {"project/parser.mly", ""},
        {"project/stubs.c", ""},
        {"project/flags", "(-open A :standard)"},
        {"project/more", "(library (name more) (modules a))"},
        {"project/lib/b.ml", ""},
    };
    mkdir("project", 0700);
    mkdir("project/lib", 0700);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_file(files[i][0], files[i][1], strlen(files[i][1]));
}

// Whether every path stays in the project: a slash may only follow a letter.
static bool is_confined(Sexps items) {
    VEC_EACH (item, &items) {
        for (const char *at = item->atom; at && *at; at++)
            if (*at == '/' && (at == item->atom || !isalpha((unsigned char)at[-1])))
                return false;
        if (!is_confined(item->list))
            return false;
    }
    return true;
}

static void interpret(Build *build, Component *component) {
    if (setjmp(build->diagnostics.on_error))
        return;
    dune_activate(build, component);
    VEC_EACH (source, &component->units)
        project_preprocessor(build, *source);
}

static void read_project(Build *build) {
    if (setjmp(build->diagnostics.on_error))
        return;
    if (!is_confined(dune_read_file(build, "project/dune")))
        return;
    sources_collect(build);
    project_order_units(build);
    VEC_EACH (component, &build->project->components)
        interpret(build, *component);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!file_is_folder("project"))
        make_project();
    write_file("project/dune", data, size);
    BuildRequest request = {.sources = {(const char *[]){"project"}, 1}, .check_only = true};
    Build build;
    build_init(&build, &request);
    build.diagnostics.output = fuzz_sink();
    read_project(&build);
    build_free(&build);
    return 0;
}
