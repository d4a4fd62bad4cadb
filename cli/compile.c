#include "cli/compile.h"

#include "cli/commands.h"
#include "common/base/buffer.h"
#include "compiler/link/machines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char compile_options_help[] =
    "A SOURCE is a .ml, .mli, .mll, .mly or .c file, or a folder of them, in any order;\n"
    "or a dune project's folder, or one of its executables, as in bin/main.exe.\n"
    "\n"
    "Compiler options:\n"
    "  --open MODULE    open MODULE at the start of each file\n"
    "  --pp COMMAND     pass each OCaml file through a preprocessor\n"
    "  --rectypes       allow any recursive type, as OCaml's -rectypes does\n"
    "  --nolabels       ignore the labels of required parameters in types\n"
    "  -w LIST          turn warnings on and off, as in -w +a-4\n"
    "  --ccopt OPTION   pass an option to the C compiler\n"
    "  --cclib OPTION   pass a library or an option to the linker, as in --cclib -lz\n"
    "  --bytecode       compile to bytecode, which needs no assembler or linker\n"
    "  --target T       the machine to compile for: amd64, arm64 or arm\n"
    "  --track-access   also record reads and writes of sampled blocks\n"
    "  --no-optimise    leave out every optional pass\n"
    "  --verify         check the result of each pass\n"
    "  --dump PASS      print the program after lower, opt, flow or asm\n";

_Noreturn PRINTF_LIKE(1, 2) static void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("cria: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

const char *compile_take_value(const char *name, int argc, char **argv, int *index) {
    const char *word = argv[*index];
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] != '\0' && word[length] != '='))
        return NULL;
    ++*index;
    if (word[length] == '=')
        return word + length + 1;
    if (*index == argc)
        refuse("%s needs a value", name);
    return argv[(*index)++];
}

static bool take_list_option(BuildRequest *request, int argc, char **argv, int *index) {
    const struct {
        const char *name;
        TextVec *values;
    } options[] = {{"--open", &request->opens},
                   {"-w", &request->warnings},
                   {"--ccopt", &request->c_options},
                   {"--cclib", &request->link_options}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *value = compile_take_value(options[i].name, argc, argv, index);
        if (value) {
            VEC_PUSH(&request->arena, options[i].values, value);
            return true;
        }
    }
    return false;
}

static void add_dump(BuildRequest *request, const char *pass) {
    static const char *const passes[] = {"lower", "opt", "flow", "asm"};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if (strcmp(pass, passes[i]) == 0) {
            VEC_PUSH(&request->arena, &request->dumps, pass);
            return;
        }
    }
    refuse("--dump takes lower, opt, flow or asm, not '%s'", pass);
}

static void set_target(BuildRequest *request, const char *target) {
    if (!machine_named(target))
        refuse("--target takes amd64, arm64 or arm, not '%s'", target);
    request->target = target;
}

static bool take_valued_option(BuildRequest *request, int argc, char **argv, int *index) {
    const char *value = compile_take_value("--pp", argc, argv, index);
    if (value) {
        request->preprocessor = value;
        return true;
    }
    value = compile_take_value("--dump", argc, argv, index);
    if (value) {
        add_dump(request, value);
        return true;
    }
    value = compile_take_value("--target", argc, argv, index);
    if (value)
        set_target(request, value);
    return value || take_list_option(request, argc, argv, index);
}

bool compile_take_argument(BuildRequest *request, int argc, char **argv, int *index) {
    const char *word = argv[*index];
    if (word[0] != '-')
        VEC_PUSH(&request->arena, &request->sources, word);
    else if (strcmp(word, "--no-optimise") == 0)
        request->unoptimised = true;
    else if (strcmp(word, "--rectypes") == 0)
        request->recursive_types = true;
    else if (strcmp(word, "--nolabels") == 0)
        request->loose_labels = true;
    else if (strcmp(word, "--verify") == 0)
        request->verify = true;
    else if (strcmp(word, "--bytecode") == 0)
        request->bytecode = true;
    else if (strcmp(word, "--track-access") == 0)
        request->tracks_access = true;
    else
        return take_valued_option(request, argc, argv, index);
    ++*index;
    return true;
}

int compile_other_option(const char *command, const char *option, const char *help) {
    if (strcmp(option, "--help") != 0 && strcmp(option, "-h") != 0)
        refuse("there is no option %s; see 'cria %s --help'", option, command);
    printf("%s\n%s", help, compile_options_help);
    return 0;
}

bool compile_has_sources(const BuildRequest *request, const char *command) {
    if (request->sources.count == 0)
        fprintf(stderr, "cria: no source is named; see 'cria %s --help'\n", command);
    if (request->bytecode && !machine_is_host(machine_named(request->target)))
        refuse("--bytecode runs on this machine, so it cannot go with --target %s",
               request->target);
    return request->sources.count > 0;
}

const char *compile_emulator(const BuildRequest *request) {
    const Machine *machine = machine_named(request->target);
    if (machine_is_host(machine))
        return NULL;
    if (!driver_has_command(machine->emulator))
        refuse("running code for %s needs %s, which Debian has in the package qemu-user",
               machine->name, machine->emulator);
    return machine->emulator;
}

// The program sees this name in Sys.argv, and reports show it.
static void add_program_name(Buffer *path, const BuildRequest *request) {
    const char *file = basename(VEC_LAST(&request->sources));
    int length = (int)strcspn(file, ".");
    buffer_printf(path, "/%.*s", length > 0 ? length : INT32_MAX, length > 0 ? file : "program");
}

char *compile_temporary(BuildRequest *request) {
    Buffer path = {0};
    buffer_printf(&path, "%s/cria-XXXXXX", driver_temporary_root());
    if (!mkdtemp(path.bytes))
        refuse("cannot make a temporary folder in %s: %s", driver_temporary_root(),
               strerror(errno));
    add_program_name(&path, request);
    request->output = path.bytes;
    if (driver_build(request))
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
