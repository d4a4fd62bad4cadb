// The compiler as a whole: from source files and compiled units to an executable.
#pragma once
#include "common/base/vec.h"
#include "compiler/source/source.h"
#include "compiler/source/warnings.h"

// A zeroed request has every default.
typedef struct {
    Arena arena;     // holds the vectors
    TextVec sources; // .ml, .mli and .c files, and folders of them
    TextVec units; // .cmo, .cmx, .cma and .cmxa files, which run in this order, before the sources
    TextVec include_folders;      // searched for .cmi files, in order
    TextVec hidden_folders;       // likewise, but a source cannot name what they hold
    const char *toolchain_folder; // holds a .cmi for each standard unit, which is not to be read
    TextVec opens;                // modules opened at the start of each of the user's files
    TextVec warnings;             // specifications, as in [@warning]
    const WarningSet *first_warnings; // before those; NULL for OCaml's defaults
    TextVec c_options, link_options;
    TextVec dumps;            // passes whose result goes to standard error
    const char *output;       // the executable; by default it is named after the last module
    const char *preprocessor; // a shell command that is given a file and prints its text
    TextVec c_linker;         // the words of the command, if not the usual one
    const char *tool;         // what rewriters are told is running, or NULL
    TextVec rewriters;        // shell commands that rewrite syntax trees, in order
    const char *for_pack;     // the module that the unit will be packed into, or NULL
    SourceDialect syntax;
    bool recursive_types, loose_labels; // OCaml's -rectypes and -nolabels
    bool strict_sequence, unboxed_types, legacy_formats, safer_matching;
    bool lazy_aliases, omits_stdlib; // -no-alias-deps and -nopervasives
    bool omits_assertions;           // -noassert
    bool link_all;                   // takes every unit of an archive, needed or not
    bool omits_c_libraries;          // those that archives ask for
    bool is_shared_library;          // makes one that C starts with caml_startup; needs `bytecode`
    bool is_plugin;                  // makes a file for Dynlink, in place of an executable
    bool check_only, print_signature;
    bool unoptimised, tracks_access;
    bool bytecode;
    const char *target; // the name of a machine (machines.h), or NULL for this one
    bool verify;        // checks each pass's result
} BuildRequest;

// Returns false once it has printed what went wrong. A failed build leaves the output as it was.
bool driver_build(const BuildRequest *request);

// One file, as OCaml's -c compiles it.
typedef struct {
    const char *source;
    bool is_interface;
    const char *stem;   // of the outputs. It gives the unit its name.
    const char *output; // for the code; NULL stops after typing
    // An implementation has an interface, so it is checked against a .cmi, and writes none. That is
    // the named one, or else the one in the include folders.
    bool has_interface;
    const char *compiled_interface;
    bool only_parses;
    bool is_vendored; // the source is a copy of a dependency, and so counts as library code
} CompileJob;

// These return as driver_build does. `print_signature` makes driver_compile write nothing.
bool driver_compile(const BuildRequest *request, const CompileJob *job);

// Puts the request's units in the archive `output`, with its `c_options` and `link_options`.
bool driver_archive(const BuildRequest *request);

// Makes a unit whose submodules are the request's units. A .cmi file may be among them. The job
// has no source.
bool driver_pack(const BuildRequest *request, const CompileJob *job);

// Prints what each of the request's units holds and imports.
bool driver_describe(const BuildRequest *request);

// Compiles the standard library, whose folder is the request's one source, to the file `output`.
bool driver_precompile(const BuildRequest *request);

// Writes a .cmi file for each standard unit into the folder `output`.
bool driver_extract_interfaces(const BuildRequest *request);

// The name of the module that a file holds: "List" for "src/list.pp.ml".
char *driver_module_name(Arena *arena, const char *path);
