#include "cli/compile.h"

#include "cli/commands.h"
#include "cli/project/project.h"
#include "common/base/buffer.h"
#include "common/os/files.h"
#include "common/os/process.h"
#include "compiler/link/machines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void check_dump(void *field, const Option *option, const char *value) {
    static const char *const passes[] = {"lower", "opt", "flow", "asm"};
    (void)field;
    option_choose(option, value, passes, COUNT_OF(passes));
}

static void set_target(void *field, const Option *option, const char *value) {
    if (!machine_named(value))
        cli_refuse("--target takes amd64, arm64 or arm, not '%s'", value);
    option_set_text(field, option, value);
}

#define FIELD(name) offsetof(Compilation, request.name)

static const Option options[] = {
    {"--profile", "NAME", "the profile that dune builds with (release)", option_set_text,
     offsetof(Compilation, dune_profile)},
    {"--open", "MODULE", "open MODULE at the start of each file", OPTION_LIST(FIELD(opens))},
    {"--pp", "COMMAND", "pass each OCaml file through a preprocessor", option_set_text,
     FIELD(preprocessor)},
    {"--rectypes", NULL, "allow any recursive type, as OCaml's -rectypes does", option_set_flag,
     FIELD(recursive_types)},
    {"--nolabels", NULL, "ignore the labels of required parameters in types", option_set_flag,
     FIELD(loose_labels)},
    {"-w", "LIST", "turn warnings on and off, as in -w +a-4", OPTION_LIST(FIELD(warnings))},
    {"--ccopt", "OPTION", "pass an option to the C compiler", OPTION_LIST(FIELD(c_options))},
    {"--cclib", "OPTION", "pass a library or an option to the linker, as in --cclib -lz",
     OPTION_LIST(FIELD(link_options))},
    {"--bytecode", NULL, "compile to bytecode, which needs no assembler or linker", option_set_flag,
     FIELD(bytecode)},
    {"--target", "T", "the machine to compile for: amd64, arm64 or arm", set_target, FIELD(target)},
    {"--track-access", NULL, "also record reads and writes of sampled blocks", option_set_flag,
     FIELD(tracks_access)},
    {"--no-optimise", NULL, "leave out every optional pass", option_set_flag, FIELD(unoptimised)},
    {"--verify", NULL, "check the result of each pass", option_set_flag, FIELD(verify)},
    {"--dump", "PASS", "print the program after lower, opt, flow or asm", check_dump, FIELD(dumps),
     .is_list = true},
    {0},
};

const OptionTable compile_options = {
    .heading =
        "A SOURCE is a .ml, .mli, .mll, .mly or .c file, or a folder of them, in any order;\n"
        "or a dune project's folder, or one of its executables, as in bin/main.exe.\n"
        "\n"
        "Compiler options:\n",
    .options = options,
};

void compile_set_sources(BuildRequest *request, TextVec sources, const char *command) {
    request->sources = sources;
    if (sources.count == 0)
        cli_refuse("no source is named; see 'cria %s --help'", command);
    if (request->bytecode && !machine_is_host(machine_named(request->target)))
        cli_refuse("--bytecode runs on this machine, so it cannot go with --target %s",
                   request->target);
}

bool compile_build(const Compilation *compilation) {
    const BuildRequest *request = &compilation->request;
    const char *profile = compilation->dune_profile ? compilation->dune_profile : "release";
    Arena arena = {0};
    Project project;
    bool is_built = project_open(&project, &arena, request)
                        ? project_build(&project, request, profile)
                        : driver_build(request);
    arena_free(&arena);
    return is_built;
}

const char *compile_emulator(const BuildRequest *request) {
    const Machine *machine = machine_named(request->target);
    if (machine_is_host(machine))
        return NULL;
    if (!process_has_command(machine->emulator))
        cli_refuse("running code for %s needs %s, which Debian has in the package qemu-user",
                   machine->name, machine->emulator);
    return machine->emulator;
}

// The program sees this name in Sys.argv, and reports show it.
static void add_program_name(Buffer *path, const BuildRequest *request) {
    const char *file = basename(VEC_LAST(&request->sources));
    int length = (int)strcspn(file, ".");
    buffer_printf(path, "/%.*s", length > 0 ? length : INT32_MAX, length > 0 ? file : "program");
}

char *compile_temporary(Compilation *compilation) {
    BuildRequest *request = &compilation->request;
    const char *folder = files_new_temporary_folder(&request->arena);
    if (!folder)
        cli_refuse("cannot make a temporary folder in %s: %s", files_temporary_root(),
                   strerror(errno));
    Buffer path = {0};
    buffer_add_text(&path, folder);
    add_program_name(&path, request);
    request->output = path.bytes;
    if (compile_build(compilation))
        return path.bytes;
    compile_remove_temporary(path.bytes);
    return NULL;
}

void compile_remove_temporary(char *executable) {
    unlink(executable);
    *strrchr(executable, '/') = '\0';
    rmdir(executable);
    free(executable);
}
