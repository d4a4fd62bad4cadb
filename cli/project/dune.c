// Runs dune. Its compiler is the Cria toolchain on PATH, as in a switch; or else one in the cache,
// and then the libraries of any other OCaml's switch are hidden from it.
#include "cli/ocaml/toolchain.h"
#include "cli/ocaml/tools.h"
#include "cli/options.h"
#include "cli/project/project.h"
#include "common/abi/sites.h"
#include "common/os/files.h"
#include "common/os/installation.h"
#include "common/os/process.h"
#include "common/os/replacement.h"
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const char *toolchain;
    bool is_switch;    // the toolchain is the user's own
    const char *cache; // for what that toolchain builds
} Compiler;

static uint32_t hash(const char *text) {
    return site_file_checksum(text, strlen(text));
}

static void require(bool succeeded, const char *path) {
    if (!succeeded)
        cli_refuse("cannot make %s: %s", path, strerror(errno));
}

static const char *cache_root(Arena *arena) {
    const char *given = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (given && *given == '/')
        return arena_printf(arena, "%s/cria", given);
    if (!home || *home != '/')
        cli_refuse("dune builds in a cache, so set HOME or XDG_CACHE_HOME");
    return arena_printf(arena, "%s/.cache/cria", home);
}

// Makes a folder, and waits until no other Cria works in it. Closing the result unlocks it.
static int lock_folder(const char *folder) {
    int lock = files_make_folders(folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    require(lock >= 0 && flock(lock, LOCK_EX) == 0, folder);
    return lock;
}

// The compiler

// The prefix of the ocamlc on PATH, if that is Cria; else NULL.
static const char *active_toolchain(Arena *arena) {
    static const char ending[] = "/bin/cria";
    TextVec folders = {0};
    tools_split(arena, &folders, getenv("PATH"), ":\n");
    VEC_EACH (folder, &folders) {
        char real[PATH_MAX];
        if (!realpath(arena_printf(arena, "%s/ocamlc", *folder), real))
            continue;
        size_t length = strlen(real) - MIN(strlen(real), strlen(ending));
        return strcmp(real + length, ending) == 0 ? arena_string(arena, real, length) : NULL;
    }
    return NULL;
}

// It changes whenever the Cria at this prefix does.
static const char *stamp_of(Arena *arena, const char *prefix) {
    static const char *const parts[] = {"bin/cria", "lib/cria/" CRIA_HOST_TARGET "/libcria.a",
                                        "lib/cria/64.units"};
    Buffer stamp = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct stat status = {0};
        stat(arena_printf(arena, "%s/%s", prefix, parts[i]), &status);
        buffer_printf(&stamp, "%jd %jd\n", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
    }
    return buffer_finish(&stamp, arena);
}

static const char *own_toolchain(Arena *arena, const char *cache) {
    const char *folder = arena_printf(arena, "%s/toolchain", cache);
    const char *settings = arena_printf(arena, "%s/findlib.conf", folder);
    if (access(settings, F_OK) == 0)
        return folder;
    toolchain_install(folder);
    const char *text = arena_printf(arena, "path=\"%s/lib/ocaml\"\n", folder);
    require(files_write(settings, text, strlen(text)), settings);
    return folder;
}

// What an earlier Cria at the same prefix built is of no more use, so it goes.
static Compiler prepare_compiler(Arena *arena) {
    const char *active = active_toolchain(arena),
               *prefix = active ? active : installation_prefix(arena);
    const char *home = arena_printf(arena, "%s/%08x", cache_root(arena), hash(prefix));
    const char *cache = arena_printf(arena, "%s/%08x", home, hash(stamp_of(arena, prefix)));
    int lock = lock_folder(cache_root(arena));
    if (access(cache, F_OK) != 0)
        files_remove_tree(home);
    require(files_make_folders(cache), cache);
    Compiler compiler = {arena, active ? active : own_toolchain(arena, cache), active != NULL,
                         cache};
    close(lock);
    return compiler;
}

static TextVec library_folders(const Compiler *compiler) {
    Arena *arena = compiler->arena;
    TextVec folders = {0};
    tools_split(arena, &folders, getenv("OCAMLPATH"), ":\n");
    Buffer listed = {0};
    if (compiler->is_switch &&
        process_run(&(Process){WORDS("ocamlfind", "printconf", "path"), .output = &listed,
                               .merges_errors = true}) == 0)
        tools_split(arena, &folders, buffer_text(&listed), ":\n");
    buffer_free(&listed);
    VEC_PUSH(arena, &folders, arena_printf(arena, "%s/lib/ocaml", compiler->toolchain));
    VEC_PUSH(arena, &folders, arena_printf(arena, "%s/lib", compiler->toolchain));
    return folders;
}

// The command

static void add_quoted(Buffer *flags, const char *option, const TextVec *values) {
    VEC_EACH (value, values) {
        buffer_printf(flags, " %s '", option);
        for (const char *at = *value; *at; at++)
            buffer_add(flags, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        buffer_add_char(flags, '\'');
    }
}

// The options that concern a link reach it through CRIA_FLAGS. The others belong in dune files.
static const char *link_flags(Arena *arena, const BuildRequest *request) {
    if (request->opens.count + request->warnings.count + request->c_options.count > 0 ||
        request->preprocessor || request->recursive_types || request->loose_labels)
        cli_refuse("dune builds this project, so give compiler options in its dune files");
    if (request->target || request->print_signature)
        cli_refuse("%s is for loose files, and dune builds this project",
                   request->target ? "--target" : "-i");
    const char *given = getenv("CRIA_FLAGS");
    Buffer flags = {0};
    buffer_printf(&flags, "%s%s%s%s%s", given ? given : "", request->bytecode ? " --bytecode" : "",
                  request->tracks_access ? " --track-access" : "",
                  request->unoptimised ? " --no-optimise" : "", request->verify ? " --verify" : "");
    add_quoted(&flags, "--cclib", &request->link_options);
    add_quoted(&flags, "--dump", &request->dumps);
    return buffer_finish(&flags, arena);
}

// The programs that dune builds and runs along the way are not the ones to be profiled.
static TextVec environment_words(const Compiler *compiler, const TextVec *folders,
                                 const char *flags) {
    Arena *arena = compiler->arena;
    TextVec words = {0};
    tools_add_words(
        arena, &words, NULL,
        WORDS("/usr/bin/env", "-uMEMTRACE", "-uCRIA_MEMPROF", "-uCRIA_CONTROL", "-uINSIDE_DUNE"));
    if (!compiler->is_switch)
        tools_add_words(
            arena, &words, NULL,
            WORDS("-uOPAM_SWITCH_PREFIX", "-uOCAMLLIB", "-uCAML_LD_LIBRARY_PATH",
                  arena_printf(arena, "OCAMLFIND_CONF=%s/findlib.conf", compiler->toolchain),
                  tools_path_setting(arena, compiler->toolchain)));
    // Debian's dune would otherwise look only in Debian's own folder.
    Buffer path = {0};
    VEC_EACH (folder, folders)
        buffer_printf(&path, "%s%s", path.length > 0 ? ":" : "OCAMLPATH=", *folder);
    VEC_PUSH(arena, &words, buffer_finish(&path, arena));
    VEC_PUSH(arena, &words, arena_printf(arena, "CRIA_FLAGS=%s", flags));
    return words;
}

// As for loose files, a program does not take the name of a folder.
static const char *output_of(const Project *project, const BuildRequest *request) {
    struct stat status, source;
    const char *output = request->output ? request->output : project->program;
    if (stat(output, &status) != 0)
        return output;
    if (S_ISREG(status.st_mode) && stat(request->sources.items[0], &source) == 0 &&
        status.st_ino == source.st_ino && status.st_dev == source.st_dev &&
        !(source.st_mode & S_IXUSR))
        cli_refuse("the executable would overwrite the source file %s", output);
    return !request->output && S_ISDIR(status.st_mode)
               ? arena_printf(project->arena, "%s.exe", output)
               : output;
}

// Something like /dev/null is written directly.
static void copy_program(const char *built, const char *output) {
    Buffer contents = {0};
    struct stat status;
    if (!buffer_add_file(&contents, built))
        cli_refuse("cannot read %s: %s", built, strerror(errno));
    if (stat(output, &status) == 0 && !S_ISREG(status.st_mode)) {
        require(files_write(output, contents.bytes, contents.length), output);
    } else {
        Replacement copy = {0};
        mode_t mask = umask(0);
        umask(mask);
        bool is_copied = replacement_begin(&copy, output) &&
                         files_write(copy.draft, contents.bytes, contents.length) &&
                         chmod(copy.draft, 0777 & ~mask) == 0 && replacement_commit(&copy);
        replacement_abandon(&copy);
        require(is_copied, output);
    }
    buffer_free(&contents);
}

bool project_build(const Project *project, const BuildRequest *request, const char *profile) {
    Arena *arena = project->arena;
    const char *flags = link_flags(arena, request);
    if (!process_has_command("dune"))
        cli_refuse("%s is a dune project, and dune is not on PATH; install dune 2.9 or later, with "
                   "'opam install dune' or 'apt install ocaml-dune'",
                   project->root);
    Compiler compiler = prepare_compiler(arena);
    // Dune does not see CRIA_FLAGS, so each choice of them has its own folder.
    const char *folder =
        arena_printf(arena, "%s/%s-%08x", compiler.cache, basename(project->root),
                     hash(arena_printf(arena, "%s\n%s\n%s", project->root, profile, flags)));
    const char *target = project->program
                             ? arena_printf(arena, "./%s%s.exe", project->folder, project->program)
                             : arena_printf(arena, "@%scheck", project->folder);
    TextVec folders = library_folders(&compiler);
    Buffer output = {0};
    Process dune = {environment_words(&compiler, &folders, flags), project->root, &output,
                    .merges_errors = true};
    tools_add_words(arena, &dune.words, NULL,
                    WORDS("dune", "build", "--root", ".", "--build-dir", folder, "--profile",
                          profile, "--cache", "disabled", "--disable-promotion", target));
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "cria: building %s with dune\n", target);
    int lock = lock_folder(folder);
    bool is_built = process_run(&dune) == 0;
    fputs(buffer_text(&output), stderr);
    if (!is_built) {
        project_print_remedy(project, buffer_text(&output), &folders, compiler.is_switch);
    } else if (!request->check_only) {
        copy_program(arena_printf(arena, "%s/default/%s", folder, target),
                     output_of(project, request));
    }
    close(lock);
    buffer_free(&output);
    return is_built;
}
