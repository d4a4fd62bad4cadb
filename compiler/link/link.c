#include "compiler/link/link.h"

#include "common/os/process.h"
#include "compiler/driver/commands.h"
#include "compiler/driver/files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef VEC(Command) CommandVec;

static const char *write_shard(Build *build, const Buffer *shard) {
    const char *path = scratch_file(build, build->native.are_objects ? ".o" : ".s");
    file_write(build, path, shard);
    return path;
}

// A path that no tool can take for an option.
static const char *as_operand(Build *build, const char *path) {
    return path[0] == '-' || path[0] == '@' ? arena_printf(&build->arena, "./%s", path) : path;
}

static const char *tool(Build *build, const char *name) {
    const Machine *machine = build->machine;
    const char *command = machine_tool(&build->arena, machine, name);
    if (!machine_is_host(machine) && !process_has_command(command))
        BUILD_FAIL(build, "Compiling for %s needs %s, which Debian has in the package gcc-%s",
                   machine->name, command, machine->triple);
    return command;
}

static Command assembler_command(Build *build, const Buffer *shard) {
    Command command = {0};
    command_add(build, &command, tool(build, "as"));
    command_add(build, &command, write_shard(build, shard));
    return command;
}

static Command c_compiler_command(Build *build, const char *file) {
    // On a 32-bit target, stubs must have the runtime's off_t and struct dirent.
    static const char *words[] = {"-c",
                                  "-O2",
                                  "-g",
                                  "-fPIC",
                                  "-fno-strict-aliasing",
                                  "-fwrapv",
                                  "-funwind-tables",
                                  "-D_FILE_OFFSET_BITS=64"};
    Command command = {0};
    command_add(build, &command, tool(build, "gcc"));
    command_add_all(build, &command, &(TextVec){words, COUNT_OF(words)});
    command_add(build, &command, arena_printf(&build->arena, "-I%s/include", build->home));
    command_add_all(build, &command, &build->request->c_options);
    command_add(build, &command, as_operand(build, file));
    return command;
}

static TextVec make_objects(Build *build) {
    CommandVec commands = {0};
    TextVec objects = {0};
    VEC_EACH (shard, &build->native.shards) {
        if (build->native.are_objects)
            VEC_PUSH(&build->arena, &objects, write_shard(build, shard));
        else
            VEC_PUSH(&build->arena, &commands, assembler_command(build, shard));
        buffer_free(shard);
    }
    VEC_EACH (file, &build->c_files)
        VEC_PUSH(&build->arena, &commands, c_compiler_command(build, *file));
    uint32_t finished = 0, at_once = process_processor_count();
    bool succeeded = true;
    VEC_EACH (command, &commands) {
        if ((uint32_t)(command - commands.items) - finished == at_once)
            succeeded &= command_wait(&commands.items[finished++]);
        VEC_PUSH(&build->arena, &objects, scratch_file(build, ".o"));
        command_add(build, command, "-o");
        command_add(build, command, VEC_LAST(&objects));
        command_start(build, command);
    }
    while (finished < commands.count)
        succeeded &= command_wait(&commands.items[finished++]);
    if (!succeeded)
        BUILD_FAIL(build, "The C compiler or the assembler failed; its messages are above");
    return objects;
}

const char *link_runtime_file(Build *build, const char *stem, const char *extension) {
    const char *variant = getenv("CRIA_RUNTIME");
    bool is_debug = variant && strcmp(variant, "debug") == 0;
    if (variant && *variant && !is_debug && strcmp(variant, "release") != 0)
        BUILD_FAIL(build, "CRIA_RUNTIME is '%s'; it can be 'debug' or 'release'", variant);
    const char *path =
        arena_printf(&build->arena, "%s/%s/%s%s%s", build->home, build->machine->name, stem,
                     is_debug ? "_debug" : "", extension);
    if (access(path, R_OK) != 0)
        BUILD_FAIL(build, "Cannot read Cria's runtime, %s: %s%s", path, strerror(errno),
                   machine_is_host(build->machine) ? "" : ". `./bootstrap` builds it");
    return path;
}

// The linker's words depend on the locale, but it always quotes the symbol that it lacks.
static bool quotes_symbol(const char *messages, Name symbol) {
    for (const char *at = strstr(messages, symbol->text); at; at = strstr(at + 1, symbol->text))
        if (at > messages && (at[-1] == '`' || at[-1] == '\'') && at[symbol->length] == '\'')
            return true;
    return false;
}

void link_report_missing(Build *build, const CoreExternal *external) {
    diagnostics_error(&build->diagnostics, external->span,
                      "The external function %s is defined nowhere.\n"
                      "Add its .c file to the sources, or its library with --cclib.",
                      external->name->text);
}

static void report_link_failure(Build *build, const char *messages) {
    if (!strstr(messages, "multiple definition")) {
        VEC_EACH (external, &build->native.externals)
            if (quotes_symbol(messages, (*external)->name))
                link_report_missing(build, *external);
    }
    fputs(messages, stderr);
    BUILD_FAIL(build, "The linker failed; its messages are above");
}

static bool try_linker(Build *build, Command *command, const char **messages) {
    command_start(build, command);
    bool is_linked = command_wait(command);
    Buffer errors = {0};
    buffer_add_file(&errors, command->errors);
    *messages = buffer_finish(&errors, &build->arena);
    return is_linked;
}

// `libraries` follow the user's objects and options.
static void run_linker(Build *build, TextVec options, const char *output, TextVec libraries) {
    TextVec objects = make_objects(build);
    Command command = {.errors = scratch_file(build, ".txt")};
    if (build->request->c_linker.count > 0)
        command_add_all(build, &command, &build->request->c_linker);
    else
        command_add(build, &command, tool(build, "gcc"));
    command_add_all(build, &command, &options);
    command_add(build, &command, "-o");
    command_add(build, &command, as_operand(build, output));
    command_add_all(build, &command, &objects);
    command_add_all(build, &command, &build->link_options);
    command_add_all(build, &command, &libraries);

    // Linking is a third of a small build, and gold takes half the time. But it refuses options
    // that some compilers pass, conda's among them, so the default linker has the last word.
    Command with_gold = {.errors = scratch_file(build, ".txt")};
    command_add_all(build, &with_gold, &command.words);
    command_add(build, &with_gold, "-fuse-ld=gold");
    bool has_gold = !build->request->is_shared_library && machine_is_host(build->machine) &&
                    process_has_command("ld.gold");
    const char *messages;
    if (!(has_gold && try_linker(build, &with_gold, &messages)) &&
        !try_linker(build, &command, &messages))
        report_link_failure(build, messages);
    fputs(messages, stderr);
}

// The profiler sees malloc in a program that has C of its own, or may reach some through Foreign or
// a plugin. In a static link, the interposer would have no malloc to pass the calls on to.
static bool wants_interposer(const Build *build) {
    VEC_EACH (option, &build->link_options)
        if (strcmp(*option, "-static") == 0 || strcmp(*option, "--static") == 0)
            return false;
    return build->program.uses_malloc || build->program.loads_plugins ||
           build->c_files.count + build->link_options.count > 0;
}

static void add_words(Build *build, TextVec *list, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&build->arena, list, words[i]);
}

#define ADD_WORDS(build, list, ...)                                                                \
    add_words(build, list, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

// Has the linker take a function from an archive, though no object refers to it.
static void ask_for(Build *build, TextVec *options, const char *function) {
    ADD_WORDS(build, options, "-u", function);
}

// A program that loads plugins has all of the runtime, and exports it by name.
void link_native(Build *build, const char *output) {
    bool is_open = build->program.loads_plugins;
    TextVec options = {0}, libraries = {0};
    ADD_WORDS(build, &options, "-no-pie", "-Wl,--gc-sections");
    ADD_WORDS(build, &options, is_open ? "-Wl,--export-dynamic,--no-as-needed" : "-Wl,--as-needed");
    // As under OCaml, dlsym finds the functions of a library's stubs: ctypes calls them so.
    if (build->request->units.count > 0 && build->link_options.count > 0)
        ADD_WORDS(build, &options, "-Wl,--export-dynamic");
    VEC_EACH (name, &build->offered_externals)
        ask_for(build, &options, *name);
    const char *folder = arena_printf(&build->arena, "%s/%s", build->home, build->machine->name);
    const char *interposer = arena_printf(&build->arena, "%s/libcria_malloc.a", folder);
    if (wants_interposer(build) && access(interposer, R_OK) == 0)
        ADD_WORDS(build, &libraries, "-Wl,--undefined=malloc", interposer);
    ADD_WORDS(build, &libraries, is_open ? "-Wl,--whole-archive" : "-Wl,--start-group",
              arena_printf(&build->arena, "%s/libcria_native.a", folder),
              link_runtime_file(build, "libcria", ".a"),
              is_open ? "-Wl,--no-whole-archive" : "-Wl,--end-group", "-lm", "-lpthread");
    run_linker(build, options, output, libraries);
}

const char *link_stubs(Build *build, const Map *in_vm) {
    TextVec options = {0}, libraries = {0};
    ADD_WORDS(build, &options, "-shared", "-Wl,--no-as-needed");
    VEC_EACH (external, &build->bytecode.externals)
        if (!map_get(in_vm, (*external)->name))
            ask_for(build, &options, (*external)->name->text);
    VEC_EACH (external, &build->native.externals)
        ask_for(build, &options, (*external)->name->text);
    VEC_EACH (name, &build->offered_externals)
        ask_for(build, &options, *name);
    ADD_WORDS(build, &libraries, "-lm");
    const char *output = scratch_file(build, ".so");
    run_linker(build, options, output, libraries);
    return output;
}

const char *link_shared_vm(Build *build) {
    TextVec options = {0}, libraries = {0};
    ADD_WORDS(
        build, &options, "-shared", "-Wl,--no-as-needed,-Bsymbolic,--strip-debug",
        arena_printf(&build->arena, "-Wl,--defsym=__executable_start=%#x", BYTECODE_IMAGE_END),
        arena_printf(&build->arena, "-Wl,-Ttext-segment=%#x", BYTECODE_IMAGE_END));
    VEC_EACH (external, &build->bytecode.externals)
        ask_for(build, &options, (*external)->name->text);
    VEC_EACH (name, &build->offered_externals)
        ask_for(build, &options, *name);
    ADD_WORDS(
        build, &libraries, "-Wl,--whole-archive",
        arena_printf(&build->arena, "%s/%s/libcria_shared.a", build->home, build->machine->name),
        "-Wl,--no-whole-archive", "-lm", "-lpthread", "-ldl");
    const char *output = scratch_file(build, ".so");
    run_linker(build, options, output, libraries);
    return output;
}
