#include "cli/ocaml/toolchain.h"

#include "cli/commands.h"
#include "cli/ocaml/configuration.h"
#include "cli/ocaml/tools.h"
#include "cli/options.h"
#include "common/os/files.h"
#include "common/os/installation.h"
#include "common/os/process.h"
#include "compiler/driver/driver.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *below(Arena *arena, const char *folder, const char *name) {
    return arena_printf(arena, "%s/%s", folder, name);
}

static void require(bool succeeded, const char *path) {
    if (!succeeded)
        cli_refuse("cannot make %s: %s", path, strerror(errno));
}

static const char *make_folder(Arena *arena, const char *parent, const char *name) {
    const char *path = below(arena, parent, name);
    require(files_make_folders(path), path);
    return path;
}

// An earlier file may be running, so it is not written over.
static void make_file(const char *path, const char *bytes, size_t length) {
    unlink(path);
    require(files_write(path, bytes, length), path);
}

static void make_text(const char *path, const char *text) {
    make_file(path, text, strlen(text));
}

static void make_link(const char *path, const char *target) {
    unlink(path);
    require(symlink(target, path) == 0, path);
}

// Cria itself

static void copy_file(const char *from, const char *to) {
    Buffer contents = {0};
    struct stat status;
    if (stat(from, &status) != 0 || !buffer_add_file(&contents, from))
        cli_refuse("cannot read %s: %s", from, strerror(errno));
    make_file(to, contents.bytes, contents.length);
    buffer_free(&contents);
    require(!(status.st_mode & S_IXUSR) || chmod(to, 0755) == 0, to);
}

// In a build tree, the folder of a runtime has all its object files below it.
static void copy_folder(Arena *arena, const char *from, const char *to) {
    bool is_runtime = access(below(arena, from, "libcria.a"), F_OK) == 0;
    DIR *listing = opendir(from);
    if (!listing)
        cli_refuse("cannot read %s: %s", from, strerror(errno));
    require(files_make_folders(to), to);
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        const char *source = below(arena, from, entry->d_name);
        struct stat status;
        if (entry->d_name[0] == '.' || stat(source, &status) != 0)
            continue;
        if (S_ISREG(status.st_mode))
            copy_file(source, below(arena, to, entry->d_name));
        else if (S_ISDIR(status.st_mode) && !is_runtime)
            copy_folder(arena, source, below(arena, to, entry->d_name));
    }
    closedir(listing);
}

static void refuse_other_ocaml(const char *compiler) {
    char target[sizeof "cria"] = "";
    bool is_ours = readlink(compiler, target, sizeof target) == sizeof target - 1 &&
                   strcmp(target, "cria") == 0;
    if (!is_ours && access(compiler, F_OK) == 0)
        cli_refuse("%s belongs to another OCaml; choose another folder", compiler);
}

static void install_commands(Arena *arena, const char *prefix) {
    const char *bin = make_folder(arena, prefix, "bin");
    refuse_other_ocaml(below(arena, bin, "ocamlc"));
    if (strcmp(installation_prefix(arena), prefix) != 0) {
        copy_folder(arena, installation_home(arena), below(arena, prefix, "lib/cria"));
        copy_file(installation_program(arena), below(arena, bin, "cria"));
    }
    for (const Tool *tool = tools; tool->name; tool++) {
        make_link(below(arena, bin, tool->name), "cria");
        if (tool->has_opt_name)
            make_link(arena_printf(arena, "%s/%s.opt", bin, tool->name), "cria");
    }
}

// The library folder. The linker takes the standard units from lib/cria, whether or not their
// archives are named, so those are empty.

static void make_empty_archives(Arena *arena, const char *folder, const char *name) {
    static const char *const extensions[] = {"cma", "cmxa", "cmxs"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        BuildRequest request = {.output =
                                    arena_printf(arena, "%s/%s.%s", folder, name, extensions[i])};
        request.is_plugin = strcmp(extensions[i], "cmxs") == 0;
        if (request.is_plugin && !configuration_has_plugins())
            continue;
        if (!(request.is_plugin ? driver_build : driver_archive)(&request))
            exit(EXIT_BAD_INPUT);
    }
    make_text(arena_printf(arena, "%s/%s.a", folder, name), "!<arch>\n");
}

typedef struct {
    const char *name, *description;
    const char *modules[2];
    const char *more; // lines of its META file
} Package;

static const Package packages[] = {
    {"dynlink", "Loading of plugins", {"dynlink"}, ""},
    {"memtrace", "Memory traces, as Cria has them built in", {"memtrace"}, ""},
    {"runtime_events", "A log of the collector's phases", {"runtime_events"}, ""},
    {"str", "Regular expressions", {"str"}, ""},
    {"threads",
     "System threads",
     {"thread", "event"},
     "requires = \"unix\"\ntype_of_threads = \"posix\"\n"
     "package \"posix\" (\n  requires = \"threads\"\n  version = \"[internal]\"\n)\n"},
    {"unix", "System calls", {"unix", "unixLabels"}, ""},
};

static void install_package(Arena *arena, const char *library, const Package *package) {
    const char *name = package->name, *folder = make_folder(arena, library, name);
    for (size_t i = 0; i < COUNT_OF(package->modules) && package->modules[i]; i++) {
        const char *file = arena_printf(arena, "%s.cmi", package->modules[i]);
        if (rename(below(arena, library, file), below(arena, folder, file)) != 0)
            require(errno == ENOENT, below(arena, folder, file));
    }
    make_empty_archives(arena, folder, name);
    make_empty_archives(arena, library, name); // where a dune older than OCaml 5 looks
    make_text(below(arena, folder, "META"),
              arena_printf(arena,
                           "version = \"%s\"\ndescription = \"%s\"\n"
                           "archive(byte) = \"%s.cma\"\narchive(native) = \"%s.cmxa\"\n"
                           "plugin(byte) = \"%s.cma\"\nplugin(native) = \"%s.cmxs\"\n%s",
                           TOOLS_OCAML_VERSION, package->description, name, name, name, name,
                           package->more));
}

static void install_library(Arena *arena, const char *prefix) {
    static const char *const c_libraries[] = {"asmrun",     "camlrun",    "unixbyt", "unixnat",
                                              "camlstrbyt", "camlstrnat", "threads", "threadsnat"};
    const char *library = make_folder(arena, prefix, "lib/ocaml");
    if (!driver_extract_interfaces(&(BuildRequest){.output = library}))
        exit(EXIT_BAD_INPUT);
    make_empty_archives(arena, library, "stdlib");
    make_text(below(arena, make_folder(arena, library, "stdlib"), "META"),
              "version = \"" TOOLS_OCAML_VERSION "\"\ndescription = \"The standard library\"\n"
              "directory = \"+\"\n");
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        install_package(arena, library, &packages[i]);
    for (size_t i = 0; i < COUNT_OF(c_libraries); i++)
        make_text(arena_printf(arena, "%s/lib%s.a", library, c_libraries[i]), "!<arch>\n");
    make_link(below(arena, library, "caml"), "../cria/include/caml");
    make_text(below(arena, library, "ld.conf"),
              arena_printf(arena, "%s\n%s\n", make_folder(arena, library, "stublibs"), library));

    // Without findlib, an old dune looks for packages only beside the library folder.
    const char *beside = below(arena, prefix, "lib/memtrace");
    require(symlink("ocaml/memtrace", beside) == 0 || errno == EEXIST, beside);

    Buffer makefile = {0};
    configuration_add_makefile(&makefile, prefix);
    make_text(below(arena, library, "Makefile.config"), buffer_finish(&makefile, arena));
}

void toolchain_install(const char *folder) {
    char prefix[PATH_MAX];
    require(files_make_folders(folder) && realpath(folder, prefix), folder);
    Arena arena = {0};
    install_commands(&arena, prefix);
    install_library(&arena, prefix);
    arena_free(&arena);
}

void toolchain_add_ocaml_source(const char *folder, const char *source) {
    Arena arena = {0};
    const char *recipe = below(&arena, folder, "lib/cria/toolchain/ocaml_source/build.sh");
    int status = process_run(&(Process){WORDS("bash", "--", recipe, folder, source)});
    if (status < 0)
        cli_refuse("cannot run bash: %s", strerror(errno));
    if (status > 0)
        cli_refuse("could not build ocamllex, ocamlyacc and compiler-libs from %s", source);
    arena_free(&arena);
}
