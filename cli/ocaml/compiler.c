// ocamlc and ocamlopt. They make the same compiled files, and differ only in what they link.
#include "cli/commands.h"
#include "cli/compile.h"
#include "cli/ocaml/compiler_flags.h"
#include "cli/ocaml/configuration.h"
#include "cli/ocaml/flags.h"
#include "cli/ocaml/tools.h"
#include "cli/project/stanzas.h"
#include "common/os/files.h"
#include "common/os/paths.h"
#include "common/os/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

static const char *joined(Invocation *invocation, const char *stem, const char *extension) {
    return arena_printf(&invocation->request.arena, "%s%s", stem, extension);
}

// Build tools expect these files beside the real ones, and never look inside.
static void write_placeholder(Invocation *invocation, const char *stem, const char *extension) {
    const char *path = joined(invocation, stem, extension);
    const char *contents = strcmp(extension, ".a") == 0 ? "!<arch>\n" : "";
    unlink(path);
    if (!files_write(path, contents, strlen(contents)))
        flags_refuse("cannot write %s: %s", path, strerror(errno));
}

static void write_placeholders(Invocation *invocation, const CompileJob *job) {
    if (invocation->request.print_signature || job->only_parses)
        return;
    if (invocation->writes_cmt)
        write_placeholder(invocation, job->stem, job->is_interface ? ".cmti" : ".cmt");
    if (invocation->writes_annot && !job->is_interface)
        write_placeholder(invocation, job->stem, ".annot");
    if (invocation->is_native && job->output)
        write_placeholder(invocation, job->stem, ".o");
}

// Compiling

static bool has_interface(Invocation *invocation, const char *implementation) {
    const char *stem = paths_without_extension(&invocation->request.arena, implementation);
    return invocation->compiled_interface ||
           access(joined(invocation, stem, invocation->interface_suffix), F_OK) == 0;
}

// Dune runs the compiler in a copy of the project's root, and says where the original is.
static bool is_vendored(Invocation *invocation, const char *source) {
    const char *root = getenv("DUNE_SOURCEROOT");
    return root && stanzas_is_vendored(&invocation->request.arena, root, source);
}

// With -c, the name given by -o serves the first source.
static const char *take_output(Invocation *invocation) {
    const char *output = invocation->only_compiles ? invocation->request.output : NULL;
    if (output)
        invocation->request.output = NULL;
    return output;
}

static bool compile_source(Invocation *invocation, const char *path, bool is_interface) {
    BuildRequest *request = &invocation->request;
    const char *output = take_output(invocation), *stop = invocation->stop_after;
    CompileJob job = {path, is_interface,
                      paths_without_extension(&invocation->request.arena, output ? output : path),
                      .only_parses = stop && strcmp(stop, "parsing") == 0};
    if (!is_interface && !request->print_signature) {
        job.is_vendored = is_vendored(invocation, path);
        job.has_interface = has_interface(invocation, path);
        job.compiled_interface = invocation->compiled_interface;
        job.output =
            stop ? NULL : joined(invocation, job.stem, invocation->is_native ? ".cmx" : ".cmo");
    }
    if (!driver_compile(request, &job))
        return false;
    write_placeholders(invocation, &job);
    if (job.output)
        VEC_PUSH(&request->arena, &request->units, job.output);
    return true;
}

static bool compile_c(Invocation *invocation, const char *path) {
    BuildRequest *request = &invocation->request;
    Arena *arena = &request->arena;
    // Unless one is asked for, no output is named: some Makefiles do that with -ccopt.
    const char *output = take_output(invocation);
    Process process = {0};
    TextVec *words = &process.words;
    TextVec last = output ? WORDS("-c", "-o", output, path) : WORDS("-c", path);
    if (!output)
        output = joined(invocation, paths_without_extension(arena, basename(path)), ".o");
    flags_split(arena, words,
                invocation->c_compiler ? invocation->c_compiler : CONFIGURATION_C_COMPILER);
    flags_split(arena, words, CONFIGURATION_C_FLAGS " " CONFIGURATION_CPP_FLAGS);
    VEC_EACH (option, &request->c_options)
        VEC_PUSH(arena, words, *option);
    VEC_EACH (folder, &request->include_folders)
        VEC_PUSH(arena, words, joined(invocation, "-I", *folder));
    VEC_EACH (word, &last)
        VEC_PUSH(arena, words, *word);
    for (uint32_t i = 0; invocation->is_verbose && i < words->count; i++)
        fprintf(stderr, "%s %s%s", i ? "" : "+", words->items[i], i + 1 < words->count ? "" : "\n");
    int status = process_run(&process);
    if (status < 0)
        flags_refuse("cannot run %s: %s", words->items[0], strerror(errno));
    VEC_PUSH(arena, &request->link_options, output);
    return status == 0;
}

// Why a toolchain may lack an archive of this name; NULL unless it is one of compiler-libs.
static const char *reason_for_absence(const char *archive) {
    static const char *const from_source =
        "compiler-libs is built only if 'cria toolchain' is given --ocaml-source";
    static const char *const left_out =
        "Cria does not support OCaml's native back end, compiler-libs.optcomp";
    const char *const reasons[][2] = {{"ocamlcommon.", from_source},
                                      {"ocamlbytecomp.", from_source},
                                      {"ocamltoplevel.", from_source},
                                      {"ocamloptcomp.", left_out},
                                      {"ocamlmiddleend.", left_out}};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (strncmp(basename(archive), reasons[i][0], strlen(reasons[i][0])) == 0)
            return reasons[i][1];
    return NULL;
}

static const char *find_unit_file(Invocation *invocation, const char *path) {
    if (access(path, F_OK) == 0)
        return path;
    VEC_EACH (folder, &invocation->request.include_folders) {
        const char *found = arena_printf(&invocation->request.arena, "%s/%s", *folder, path);
        if (path[0] != '/' && access(found, F_OK) == 0)
            return found;
    }
    const char *reason = reason_for_absence(path);
    flags_refuse("cannot find the file %s; %s", path, reason ? reason : "name its folder with -I");
}

static bool is_unit_file(const Invocation *invocation, const char *path) {
    return ends_with(path, invocation->is_native ? ".cmx" : ".cmo") ||
           ends_with(path, invocation->is_native ? ".cmxa" : ".cma") ||
           (invocation->makes_pack && ends_with(path, ".cmi"));
}

static bool take_operand(Invocation *invocation, Operand operand) {
    BuildRequest *request = &invocation->request;
    const char *text = operand.text;
    if (operand.kind == OPERAND_C_LIBRARY)
        flags_split(&request->arena, &request->link_options, text);
    else if (operand.kind != OPERAND_BY_NAME)
        return compile_source(invocation, text, operand.kind == OPERAND_INTERFACE);
    else if (ends_with(text, ".ml") || ends_with(text, ".mlt"))
        return compile_source(invocation, text, false);
    else if (ends_with(text, invocation->interface_suffix))
        return compile_source(invocation, text, true);
    else if (ends_with(text, ".c"))
        return compile_c(invocation, text);
    else if (is_unit_file(invocation, text))
        VEC_PUSH(&request->arena, &request->units, find_unit_file(invocation, text));
    else if (ends_with(text, ".o") || ends_with(text, ".a") || ends_with(text, ".so"))
        VEC_PUSH(&request->arena, &request->link_options, text);
    else
        flags_refuse("does not know what to do with %s", text);
    return true;
}

// Linking

// Stubs are always linked in, so dllNAME.so stands for the libNAME.a that is made with it.
static void add_shared_libraries(Invocation *invocation) {
    BuildRequest *request = &invocation->request;
    VEC_EACH (library, &invocation->shared_libraries) {
        const char *name = basename(*library);
        if (strncmp(name, "dll", 3) == 0)
            name = joined(invocation, "-l",
                          paths_without_extension(&invocation->request.arena, name + 3));
        bool is_known = false;
        VEC_EACH (option, &request->link_options)
            is_known |= strcmp(*option, name) == 0;
        if (!is_known)
            VEC_PUSH(&request->arena, &request->link_options, name);
    }
}

static const char *needed_output(const Invocation *invocation, const char *flag) {
    if (!invocation->request.output)
        flags_refuse("%s needs -o, to name what it makes", flag);
    return invocation->request.output;
}

static bool make_archive(Invocation *invocation) {
    const char *stem =
        paths_without_extension(&invocation->request.arena, needed_output(invocation, "-a"));
    if (!driver_archive(&invocation->request))
        return false;
    if (invocation->is_native)
        write_placeholder(invocation, stem, ".a");
    return true;
}

static bool make_pack(Invocation *invocation) {
    const char *output = needed_output(invocation, "-pack");
    CompileJob job = {.stem = paths_without_extension(&invocation->request.arena, output),
                      .output = output,
                      .has_interface = has_interface(invocation, output),
                      .compiled_interface = invocation->compiled_interface};
    if (!driver_pack(&invocation->request, &job))
        return false;
    write_placeholders(invocation, &job);
    return true;
}

static void take_cria_flags(BuildRequest *request) {
    const char *flags = getenv("CRIA_FLAGS");
    TextVec words = {0};
    VEC_PUSH(&request->arena, &words, "build");
    flags_split(&request->arena, &words, flags ? flags : "");
    VEC_PUSH(&request->arena, &words, NULL);
    Compilation compilation = {*request};
    CommandLine line =
        options_parse(&compilation.request.arena, (int)words.count - 1, (char **)words.items, "",
                      (OptionGroup[]){{&compile_options, &compilation}, {0}});
    *request = compilation.request;
    if (request->target && request->bytecode)
        flags_refuse("CRIA_FLAGS has --target, but bytecode runs only on this machine");
    if (line.operands.count > 0)
        flags_refuse("CRIA_FLAGS has '%s', which is no option of 'cria build'",
                     line.operands.items[0]);
}

static bool link_program(Invocation *invocation) {
    BuildRequest *request = &invocation->request;
    if (request->is_plugin)
        needed_output(invocation, "-shared");
    else if (request->units.count == 0 && invocation->operands.count == 0)
        flags_refuse("no input files");
    else if (request->units.count == 0)
        return true;
    request->output = request->output ? request->output : "a.out";
    if (request->is_shared_library && !ends_with(request->output, ".so"))
        flags_refuse("Cria supports -output-obj and -output-complete-obj only to make a .so file");
    request->bytecode |= request->is_shared_library;
    VEC_EACH (option, &request->c_options)
        VEC_PUSH(&request->arena, &request->link_options, *option);
    if (invocation->c_compiler)
        flags_split(&request->arena, &request->c_linker, invocation->c_compiler);
    take_cria_flags(request);
    return driver_build(request);
}

// The current folder comes first, and the library's last.
static void complete_folders(Invocation *invocation) {
    BuildRequest *request = &invocation->request;
    TextVec folders = {0};
    if (!invocation->omits_current_folder)
        VEC_PUSH(&request->arena, &folders, ".");
    VEC_EACH (folder, &request->include_folders)
        VEC_PUSH(&request->arena, &folders, *folder);
    request->toolchain_folder = tools_library_folder(&request->arena);
    if (!invocation->omits_library_folder)
        VEC_PUSH(&request->arena, &folders, request->toolchain_folder);
    request->include_folders = folders;
}

static bool run(Invocation *invocation) {
    const BuildRequest *request = &invocation->request;
    invocation->only_compiles |= request->print_signature || invocation->stop_after;
    if (invocation->makes_archive + invocation->makes_pack + request->is_plugin > 1)
        flags_refuse("only one of -a, -pack and -shared can be given");
    if (invocation->makes_archive || invocation->makes_pack || request->is_plugin)
        invocation->only_compiles = false;
    complete_folders(invocation);
    VEC_EACH (operand, &invocation->operands)
        if (!take_operand(invocation, *operand))
            return false;
    add_shared_libraries(invocation);
    if (invocation->makes_archive)
        return make_archive(invocation);
    if (invocation->makes_pack)
        return make_pack(invocation);
    return invocation->only_compiles || link_program(invocation);
}

static int compiler_main(int argc, char **argv, bool is_native) {
    const Tool *ocamldep = tools_find("ocamldep");
    if (argc > 1 && strcmp(argv[1], "-depend") == 0 && ocamldep)
        return ocamldep->run(argc - 1, argv + 1);
    Invocation invocation = {
        .warnings = warnings_default(), .interface_suffix = ".mli", .is_native = is_native};
    invocation.request.first_warnings = &invocation.warnings;
    invocation.request.bytecode = !is_native;
    invocation.request.tool = is_native ? "ocamlopt" : "ocamlc";
    setenv("CAMLORIGIN", "$CAMLORIGIN",
           true); // so it survives flags_split, for the link to replace
    compiler_flags_parse(&invocation, argc, argv);
    bool succeeded = run(&invocation);
    arena_free(&invocation.request.arena);
    return succeeded ? 0 : EXIT_BAD_INPUT;
}

int ocamlc_main(int argc, char **argv) {
    return compiler_main(argc, argv, false);
}

int ocamlopt_main(int argc, char **argv) {
    return compiler_main(argc, argv, true);
}
