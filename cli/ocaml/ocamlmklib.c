// ocamlmklib: makes the static and shared libraries of some C stubs, and the OCaml archives that
// link them.
#include "cli/ocaml/flags.h"
#include "cli/ocaml/tools.h"
#include "common/os/installation.h"
#include "common/os/process.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    Arena arena;
    const char *output, *c_output;
    TextVec c_objects, c_libraries, library_folders, linker_options, run_paths;
    TextVec caml_options; // for both compilers
    struct Compiler {
        const char *command;
        TextVec options, units;
    } bytecode, native;
    bool is_static, may_be_static, is_verbose;
    bool expects_run_path; // after -Wl,-rpath
} Library;

static void pass_on(void *subject, const Option *option, const char *value) {
    Library *library = subject;
    VEC_PUSH(&library->arena, &library->caml_options, option->name);
    if (value)
        VEC_PUSH(&library->arena, &library->caml_options, value);
}

// What follows the prefix, or NULL.
static const char *after(const char *prefix, const char *word) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static void take_linker_flag(void *subject, const Option *option, const char *word) {
    Library *library = subject;
    (void)option;
    const char *const run_path_prefixes[] = {"-R", "-Wl,-rpath,", "-Wl,-R",
                                             library->expects_run_path ? "-Wl," : "-R"};
    library->expects_run_path = strcmp(word, "-Wl,-rpath") == 0;
    for (size_t i = 0; i < COUNT_OF(run_path_prefixes); i++) {
        if (after(run_path_prefixes[i], word)) {
            VEC_PUSH(&library->arena, &library->run_paths, after(run_path_prefixes[i], word));
            return;
        }
    }
    if (after("-L/", word))
        VEC_PUSH(&library->arena, &library->run_paths, after("-L", word));
    if (after("-L", word))
        VEC_PUSH(&library->arena, &library->library_folders, word);
    else if (after("-l", word) || after("-pthread", word))
        VEC_PUSH(&library->arena, &library->c_libraries, word);
    else if (!library->expects_run_path) // as OCaml does, since pkg-config's flags end up here
        fprintf(stderr, "ocamlmklib: passing over the unknown option %s\n", word);
}

// These are usually written with no space. They are in the table so that the help lists them.
static void take_apart(void *subject, const Option *option, const char *value) {
    Library *library = subject;
    take_linker_flag(library, option, arena_printf(&library->arena, "%s%s", option->name, value));
}

#define AT(field) offsetof(Library, field)

static const Option options[] = {
    {"-cclib", "<lib>", "A C library, for the OCaml archives only", pass_on},
    {"-ccopt", "<option>", "An option of the C linker, for the OCaml archives only", pass_on},
    {"-custom", NULL, "Make no shared library", option_set_flag, AT(is_static)},
    {"-dllpath", "<dir>", "Look there for shared libraries at run time",
     OPTION_LIST(AT(run_paths))},
    {"-rpath", "<dir>", "The same", OPTION_LIST(AT(run_paths))},
    {"-failsafe", NULL, "Go on if the shared library cannot be made", option_set_flag,
     AT(may_be_static)},
    {"-g", NULL, "Accepted, and has no effect", flag_ignore},
    {"-I", "<dir>", "Look there for compiled OCaml files", pass_on},
    {"-l", "<lib>", "A C library that the stubs need", take_apart},
    {"-L", "<dir>", "Look there for C libraries", take_apart},
    {"-R", "<dir>", "The same as -dllpath", take_apart},
    {"-Wl,-R", "<dir>", "The same", take_apart},
    {"-Wl,-rpath,", "<dir>", "The same", take_apart},
    {"-ldopt", "<option>", "An option for making the shared library",
     OPTION_LIST(AT(linker_options))},
    {"-linkall", NULL, "Programs link every unit of the archives", pass_on},
    {"-o", "<name>", "Make <name>.cma and <name>.cmxa", option_set_text, AT(output)},
    {"-oc", "<name>", "Make lib<name>.a and dll<name>.so; by default as for -o", option_set_text,
     AT(c_output)},
    {"-ocamlc", "<command>", "Run it in place of ocamlc", option_set_text, AT(bytecode.command)},
    {"-ocamlcflags", "<option>", "Give it to ocamlc", OPTION_LIST(AT(bytecode.options))},
    {"-ocamlopt", "<command>", "Run it in place of ocamlopt", option_set_text, AT(native.command)},
    {"-ocamloptflags", "<option>", "Give it to ocamlopt", OPTION_LIST(AT(native.options))},
    {"-v", NULL, "Print each command", option_set_flag, AT(is_verbose)},
    {"-verbose", NULL, "The same", option_set_flag, AT(is_verbose)},
    {0},
};

static void take_file(void *subject, const Option *option, const char *word) {
    Library *library = subject;
    (void)option;
    const struct {
        const char *extension;
        TextVec *list;
    } kinds[] = {{".cmo", &library->bytecode.units}, {".cma", &library->bytecode.units},
                 {".cmx", &library->native.units},   {".ml", &library->bytecode.units},
                 {".ml", &library->native.units},    {".mli", &library->bytecode.units},
                 {".mli", &library->native.units},   {".o", &library->c_objects},
                 {".a", &library->c_objects},        {".so", &library->c_objects}};
    const char *extension = strrchr(word, '.');
    bool is_known = false;
    for (size_t i = 0; extension && i < COUNT_OF(kinds); i++) {
        if (strcmp(extension, kinds[i].extension) == 0) {
            VEC_PUSH(&library->arena, kinds[i].list, word);
            is_known = true;
        }
    }
    if (!is_known)
        flags_refuse("cannot tell what to do with %s", word);
}

// Each text, after `flag` if that is not NULL, and with `prefix` in front.
static void add(Library *library, TextVec *words, const char *flag, const char *prefix,
                TextVec texts) {
    VEC_EACH (text, &texts) {
        if (flag)
            VEC_PUSH(&library->arena, words, flag);
        VEC_PUSH(&library->arena, words, arena_printf(&library->arena, "%s%s", prefix, *text));
    }
}

// `command` is for a shell: users' options may hold several words. The arguments stay as they are.
static bool run(Library *library, const char *command, const TextVec *shell_options,
                TextVec arguments) {
    Buffer script = {0};
    buffer_add_text(&script, command);
    VEC_EACH (option, shell_options)
        buffer_printf(&script, " %s", *option);
    if (library->is_verbose) {
        printf("+ %s", script.bytes);
        VEC_EACH (argument, &arguments)
            printf(" %s", *argument);
        putchar('\n');
    }
    buffer_add_text(&script, " \"$@\"");
    Process shell = {0};
    add(library, &shell.words, NULL, "",
        WORDS("/usr/bin/env",
              tools_path_setting(&library->arena, installation_prefix(&library->arena)), "sh", "-c",
              buffer_finish(&script, &library->arena), "sh"));
    add(library, &shell.words, NULL, "", arguments);
    return process_run(&shell) == 0;
}

static const char *c_file(Library *library, const char *prefix, const char *extension) {
    const char *path = library->c_output, *name = basename(path);
    return arena_printf(&library->arena, "%.*s%s%s%s", (int)(name - path), path, prefix, name,
                        extension);
}

static bool make_shared(Library *library) {
    TextVec words = {0};
    add(library, &words, "-o", "", WORDS(c_file(library, "dll", ".so")));
    add(library, &words, NULL, "", library->c_objects);
    add(library, &words, NULL, "", library->library_folders);
    add(library, &words, NULL, "-Wl,-rpath,", library->run_paths);
    add(library, &words, NULL, "", library->c_libraries);
    return run(library, "gcc -shared", &library->linker_options, words);
}

static bool make_static(Library *library) {
    const char *path = c_file(library, "lib", ".a");
    remove(path);
    TextVec words = {0};
    VEC_PUSH(&library->arena, &words, path);
    add(library, &words, NULL, "", library->c_objects);
    return run(library, "ar rcs", &(TextVec){0}, words);
}

static bool make_archive(Library *library, const struct Compiler *compiler, const char *extension) {
    if (compiler->units.count == 0)
        return true;
    const char *stubs = basename(library->c_output);
    TextVec words = {0};
    add(library, &words, NULL, "",
        WORDS("-a", "-o", arena_printf(&library->arena, "%s%s", library->output, extension)));
    add(library, &words, NULL, "", compiler->units);
    add(library, &words, "-cclib", "-l", WORDS(stubs));
    if (compiler == &library->bytecode && library->is_static)
        VEC_PUSH(&library->arena, &words, "-custom");
    else if (compiler == &library->bytecode)
        add(library, &words, "-dllib", "-l", WORDS(stubs));
    add(library, &words, "-ccopt", "", library->library_folders);
    add(library, &words, "-ccopt", "-Wl,-rpath,", library->run_paths);
    add(library, &words, "-cclib", "", library->c_libraries);
    add(library, &words, NULL, "", library->caml_options);
    return run(library, compiler->command, &compiler->options, words);
}

static bool make_all(Library *library) {
    if (library->c_objects.count > 0) {
        if (!library->is_static && !make_shared(library)) {
            if (!library->may_be_static)
                return false;
            library->is_static = true;
        }
        if (!make_static(library))
            return false;
    }
    return make_archive(library, &library->bytecode, ".cma") &&
           make_archive(library, &library->native, ".cmxa");
}

int ocamlmklib_main(int argc, char **argv) {
    Library library = {.output = "a", .bytecode.command = "ocamlc", .native.command = "ocamlopt"};
    FlagParser parser = {"ocamlmklib",
                         "Usage: ocamlmklib <options> <files> -l<library> -L<dir>",
                         (const Option *[]){options, flags_for_version, NULL},
                         take_file,
                         &library,
                         take_linker_flag};
    flags_parse(&parser, &library.arena, argc, argv);
    library.c_output = library.c_output ? library.c_output : library.output;
    bool succeeded = make_all(&library);
    arena_free(&library.arena);
    return succeeded ? 0 : 2;
}
