// ocaml: runs a script, by compiling it to bytecode. There is no interactive toplevel.
#include "cli/commands.h"
#include "cli/ocaml/flags.h"
#include "cli/ocaml/script.h"
#include "cli/ocaml/tools.h"
#include "common/os/files.h"
#include "common/os/installation.h"
#include "common/os/paths.h"
#include "common/os/process.h"
#include "compiler/driver/build.h"
#include "compiler/driver/stack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Build build; // first, so that the work on the large stack finds the rest
    Script script;
    TextVec expressions; // from -e
    bool reads_input;
    bool has_script;    // so the words that follow are its own
    TextVec arguments;  // the script's path, then its own
    const char *folder; // temporary
} Run;

static void pass_on(void *subject, const Option *option, const char *value) {
    Run *run = subject;
    VEC_PUSH(&run->build.arena, &run->script.compiler_flags, option->name);
    if (value)
        VEC_PUSH(&run->build.arena, &run->script.compiler_flags, value);
}

static void add_folder(void *subject, const Option *option, const char *folder) {
    Run *run = subject;
    (void)option;
    VEC_PUSH(&run->build.arena, &run->script.include_folders,
             tools_include_folder(&run->build.arena, folder));
}

static void take_operand(void *subject, const Option *option, const char *word) {
    Run *run = subject;
    const char *extension = paths_extension(word);
    (void)option;
    run->has_script |= strcmp(extension, "cma") != 0 && strcmp(extension, "cmo") != 0;
    TextVec *words = run->has_script ? &run->arguments : &run->script.archives;
    VEC_PUSH(&run->build.arena, words, word);
}

static void take_input(void *subject, const Option *option, const char *value) {
    Run *run = subject;
    (void)value;
    run->reads_input = true;
    take_operand(run, option, option->name);
}

#define AS_FOR_OCAMLC(name, value)                                                                 \
    { name, value, "As for ocamlc", pass_on }
#define NO_EFFECT(name)                                                                            \
    { name, NULL, "Accepted, and has no effect", flag_ignore }

static const Option options[] = {
    {"-e", "<phrases>", "Run them", OPTION_LIST(offsetof(Run, expressions))},
    {"-stdin", NULL, "Read the script from the standard input", take_input},
    {"-I", "<dir>", "Look there for files and modules", add_folder},
    AS_FOR_OCAMLC("-alert", "<list>"),
    AS_FOR_OCAMLC("-color", "<when>"),
    AS_FOR_OCAMLC("-error-style", "<style>"),
    AS_FOR_OCAMLC("-H", "<dir>"),
    AS_FOR_OCAMLC("-keywords", "<version+list>"),
    AS_FOR_OCAMLC("-labels", NULL),
    AS_FOR_OCAMLC("-no-alias-deps", NULL),
    AS_FOR_OCAMLC("-noassert", NULL),
    AS_FOR_OCAMLC("-nolabels", NULL),
    AS_FOR_OCAMLC("-open", "<module>"),
    AS_FOR_OCAMLC("-ppx", "<command>"),
    AS_FOR_OCAMLC("-principal", NULL),
    AS_FOR_OCAMLC("-rectypes", NULL),
    AS_FOR_OCAMLC("-safe-string", NULL),
    AS_FOR_OCAMLC("-short-paths", NULL),
    AS_FOR_OCAMLC("-strict-formats", NULL),
    AS_FOR_OCAMLC("-strict-sequence", NULL),
    AS_FOR_OCAMLC("-unboxed-types", NULL),
    AS_FOR_OCAMLC("-unsafe", NULL),
    AS_FOR_OCAMLC("-w", "<list>"),
    AS_FOR_OCAMLC("-warn-error", "<list>"),
    NO_EFFECT("-no-version"),
    NO_EFFECT("-noinit"),
    NO_EFFECT("-noprompt"),
    NO_EFFECT("-nopromptcont"),
    {0},
};

static void read_script(Run *run) {
    Build *build = &run->build;
    const char *path =
        run->arguments.count > 0 && !run->reads_input ? run->arguments.items[0] : NULL;
    if (path)
        add_folder(run, NULL, paths_folder_of(&build->arena, path));
    tools_split(&build->arena, &run->script.include_folders, getenv("OCAMLTOP_INCLUDE_PATH"), ":");
    add_folder(run, NULL, "+");
    VEC_EACH (text, &run->expressions)
        script_add(&run->script, "-e", *text);
    if (path)
        script_add(&run->script, path, NULL);
    if (run->reads_input) {
        Buffer text = {0};
        if (!buffer_add_file(&text, "/dev/stdin"))
            BUILD_FAIL(build, "Cannot read the standard input: %s", strerror(errno));
        script_add(&run->script, "(stdin)", buffer_finish(&text, &build->arena));
    }
}

// OCaml's own libraries need no findlib.
static TextVec findlib_packages(Run *run) {
    Arena *arena = &run->build.arena;
    TextVec packages = {0};
    VEC_EACH (name, &run->script.packages) {
        const char *archive =
            arena_printf(arena, "%s/%s/%s.cma", tools_library_folder(arena), *name, *name);
        if (!files_is_regular(archive)) {
            VEC_PUSH(arena, &packages, *name);
            continue;
        }
        VEC_PUSH(arena, &run->script.archives, archive);
        add_folder(run, NULL, paths_folder_of(arena, archive));
    }
    if (packages.count > 0 && !process_has_command("ocamlfind"))
        BUILD_FAIL(&run->build, "#require \"%s\" needs ocamlfind, which is not on PATH",
                   packages.items[0]);
    return packages;
}

static Process compiler_command(Run *run) {
    Arena *arena = &run->build.arena;
    const Script *script = &run->script;
    TextVec packages = findlib_packages(run);
    Process compiler = {0};
    tools_add_words(arena, &compiler.words, NULL,
                    WORDS("/usr/bin/env", tools_path_setting(arena, installation_prefix(arena))));
    tools_add_words(arena, &compiler.words, NULL,
                    packages.count > 0 ? WORDS("ocamlfind", "ocamlc", "-linkpkg")
                                       : WORDS("ocamlc"));
    tools_add_words(arena, &compiler.words, "-package", packages);
    tools_add_words(arena, &compiler.words, "-I", WORDS(run->folder));
    tools_add_words(arena, &compiler.words, "-I", script->include_folders);
    tools_add_words(arena, &compiler.words, NULL, script->compiler_flags);
    if (packages.count + script->archives.count > 0) // Loading an archive starts all of it.
        tools_add_words(arena, &compiler.words, NULL, WORDS("-linkall"));
    tools_add_words(arena, &compiler.words, NULL, script->archives);
    return compiler;
}

static const char *write_scratch(Run *run, const char *name, Buffer contents) {
    const char *path = arena_printf(&run->build.arena, "%s/%s", run->folder, name);
    bool is_written = files_write(path, contents.bytes, contents.length);
    buffer_free(&contents);
    if (!is_written)
        BUILD_FAIL(&run->build, "Cannot write %s: %s", path, strerror(errno));
    return path;
}

static const char *program_path(Run *run) {
    return arena_printf(&run->build.arena, "%s/ocaml", run->folder);
}

// The empty interface lets types stay weak, as they may in the toplevel.
static bool compile(Build *build) {
    Run *run = (Run *)build;
    Arena *arena = &build->arena;
    read_script(run);
    SyntaxTree unit = script_finish(&run->script);
    Buffer tree = {0};
    tree_file_write(run->script.context, "script", &unit, &tree);
    Process compiler = compiler_command(run);
    tools_add_words(arena, &compiler.words, NULL,
                    WORDS("-o", program_path(run),
                          write_scratch(run, "ocaml_script.mli", (Buffer){0}),
                          write_scratch(run, "ocaml_script.ml", tree)));
    return process_run(&compiler) == 0;
}

int ocaml_main(int argc, char **argv) {
    Run run = {0};
    BuildRequest request = {0};
    Build *build = &run.build;
    build_init(build, &request);
    run.script.context = (TreeContext){&build->arena, &build->names, &build->diagnostics};
    FlagParser parser = {"ocaml",
                         "Usage: ocaml <options> <.cma and .cmo files> <script> <its arguments>",
                         (const Option *[]){options, flags_for_version, NULL},
                         take_operand,
                         &run,
                         .is_done = &run.has_script};
    flags_parse(&parser, &build->arena, argc, argv);
    if (run.arguments.count + run.expressions.count == 0)
        flags_refuse("Cria has no interactive toplevel: name a script, or give -stdin");
    run.folder = files_new_temporary_folder(&build->arena);
    if (!run.folder)
        flags_refuse("cannot make a folder in %s: %s", files_temporary_root(), strerror(errno));
    // The program takes over this process, from a file that is already deleted.
    int program = stack_run(build, compile) ? open(program_path(&run), O_RDONLY | O_CLOEXEC) : -1;
    files_remove_tree(run.folder);
    if (program < 0)
        return EXIT_BAD_INPUT;
    if (run.arguments.count == 0)
        VEC_PUSH(&build->arena, &run.arguments, argv[0]);
    VEC_PUSH(&build->arena, &run.arguments, NULL);
    fexecve(program, (char *const *)run.arguments.items, environ);
    flags_refuse("cannot run the script: %s", strerror(errno));
}
