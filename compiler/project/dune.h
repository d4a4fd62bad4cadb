// Dune projects: what the dune_*.c files share. docs/projects.adoc says what is understood.
//
// Reading a project only indexes it. A stanza is interpreted once the program needs it, and a
// module is compiled once another names it, so what Cria cannot build is an error only if the
// program uses it.
#pragma once
#include "compiler/driver/build.h"
#include "compiler/project/sexp.h"

typedef struct {
    Name name;
    ModuleFiles files;
} FolderModule;

typedef struct {
    const char *path;
    const char *built_root,
        *built_path;             // where dune puts what it makes of the project, and of this
    VEC(FolderModule *) modules; // with those of subfolders, after `include_subdirs`
    Map modules_by_name;
    TextVec c_files;
    const Sexp *obstacle; // a stanza that keeps Cria from building anything here, or NULL
} Folder;

typedef VEC(Component *) ComponentVec;

// A library, or the executables of one stanza.
struct Component {
    const Sexp *stanza;
    Folder *folder;
    bool is_library, is_test;
    StepState state;

    // Once it has been activated:
    uint32_t rank;              // above those of the libraries that it uses
    ComponentVec libraries;     // those that it uses, and those that they do
    const Component *last_user; // the last component to put it in its `libraries`
    SourceUnitVec units;
    Map inner_names, outer_names; // its units, as it knows them and as its users do
};

struct Project {
    TextVec paths; // the folders and .exe targets on the command line
    TextVec roots;
    const char *version; // in the dune-project file last read, or ""
    TextVec scripts;     // dune files in OCaml, which Cria does not run
    VEC(Folder *) folders;
    ComponentVec components;
    Map libraries_by_name; // those among the first `indexed_count` components
    uint32_t indexed_count;
    ComponentVec offered; // the libraries that sources outside the project see
    ComponentVec activating;
    uint32_t active_count;
    SourceUnit *main; // of the executable being built, or NULL
};

typedef VEC(const Sexp *) Stanzas;

// A `copy_files` stanza, which waits until every folder has been read.
typedef struct {
    const Sexp *stanza;
    const char *path;
    Folder *folder;
} Copy;

typedef VEC(Copy) Copies;

// A folder on disk. Its modules go to `folder`, which may belong to one further up.
typedef struct {
    Build *build;
    const char *root, *inside_root, *path;
    Folder *folder;
    bool shares_folder; // its subfolders' modules go there too
    Stanzas stanzas;
    Copies *copies;
    int depth;
} Place;

enum { DUNE_MAX_INCLUDES = 16 }; // one inside another

#define DUNE_FAIL(build, sexp, ...)                                                                \
    diagnostics_error(&(build)->diagnostics, (sexp)->span, __VA_ARGS__)

// dune_values.c: the little languages inside fields.

Sexps dune_read_file(Build *build, const char *path);

// An atom, with the variables that Cria knows replaced. Others stay as they are written.
const char *dune_text(Build *build, const Sexp *sexp);

// The one value of a field such as `(name main)`, or NULL if the stanza has no such field.
const char *dune_field_text(Build *build, const Sexp *stanza, const char *name);

// How to read an ordered set, such as `:standard \ a b`.
typedef struct {
    TextVec standard;
    const Folder *folder; // where `(:include file)` looks; if NULL, it stands for nothing
    bool of_modules;      // so the first letter's case does not matter
} SetContext;

// The value of the field, or the standard one if the stanza has no such field.
TextVec dune_set(Build *build, const Sexp *stanza, const char *name, SetContext context);

// False if the stanza's `enabled_if` is false for OCaml 5.3 on Linux.
bool dune_is_enabled(Build *build, const Sexp *stanza);

// The shell command that the stanza's `preprocess` field asks for on this module, or NULL.
const char *dune_preprocessor(Build *build, const Component *component, Name module);

// dune_scan.c

// Indexes the folders and stanzas of the project at `root`.
void dune_scan(Build *build, const char *root);

// dune_rules.c

// Has the folder hold a file called `name`, whose text is at `path`.
void dune_add_file(Build *build, Folder *folder, const char *name, const char *path);

// Each adds the files that a stanza would make.
void dune_scan_rule(const Place *place, const Sexp *rule);
void dune_scan_ocamlyacc(const Place *place, const Sexp *stanza);
void dune_scan_menhir(const Place *place, const Sexp *stanza);
void dune_copy_files(Build *build, const Copy *copy);

// dune_component.c

// Makes the component's units, after those of its libraries, and adds its C files to the build.
void dune_activate(Build *build, Component *component);
