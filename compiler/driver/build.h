// One run of the compiler: the state that the driver's files share. Any step may report an error
// and leave through the diagnostics; driver.c then cleans up.
#pragma once
#include "common/base/map.h"
#include "compiler/bytecode/bytecode.h"
#include "compiler/driver/driver.h"
#include "compiler/link/machines.h"
#include "compiler/lower/lower.h"
#include "compiler/typing/units.h"
#include "compiler/unit/archive.h"

typedef enum { STEP_NOT_STARTED, STEP_RUNNING, STEP_DONE } StepState;

typedef struct SourceUnit SourceUnit;
typedef VEC(SourceUnit *) SourceUnitVec;

// The paths of a module's files. Any may be NULL.
typedef struct {
    const char *implementation, *interface;
    const char *implementation_text, *interface_text; // generated, in place of the files; or NULL
    const char *grammar;            // a .mll or .mly file, from which the others may be generated
    const char *compiled_interface; // stands in for `interface`
} ModuleFiles;

// A compilation unit, and how far it has come. It may be known only by a compiled interface.
struct SourceUnit {
    Unit unit;
    ModuleFiles files;
    UnitOptions options;
    StepState signature_state, link_state;
    SourceUnitVec mentions; // the user's units that its text names
    TypedUnit *typed;
    Part interface, implementation; // as they are saved
    uint64_t digest;                // of the interface
    UnitNeedVec needs;
};

typedef struct {
    Archive archive;
    Map interfaces, implementations; // from a name to an ArchiveMember
} Library;

typedef struct {
    const BuildRequest *request;
    const CompileJob *job; // NULL unless one unit is being compiled by itself
    const Machine *machine;
    Arena arena;       // lasts for the whole build
    Arena front_arena; // syntax and types, which are freed once the units are saved
    Arena link_arena;  // what reading Core takes, which is freed once the program is optimised
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    UnitStore store;
    const char *home;    // the folder of the library, the headers and the runtimes
    const char *scratch; // a temporary folder, or NULL until one is needed
    TextVec scratch_files;
    VEC(Part) mapped_files;
    Library library;
    Typer *typer;
    SourceUnitVec user_units;  // the sources, in the order given
    SourceUnitVec known_units; // all of them, from sources or not
    WarningSet warnings;       // at the start of each file
    Map user_units_by_name, library_units_by_name, compiled_units_by_name;
    Map interface_files;      // from a name to where the include folders have it; see search.c
    Map digests;              // see digests.c
    SourceUnitVec loading;    // the units whose checking is under way, outermost first
    SourceUnitVec link_order; // of the sources that have code
    VEC(struct LinkedUnit *) linked; // the program's units, in order; see join.h
    TextVec c_files;
    TextVec link_options;      // the request's, and those of archives
    TextVec offered_externals; // C functions that an open program has for plugins to call
    Buffer manifest;           // of an open program; see open_program.h
    CoreProgram program;
    NativeOutput native;
    BytecodeOutput bytecode;
    Buffer packed; // the whole of a bytecode executable, or of a plugin
} Build;

#define BUILD_FAIL(build, ...) diagnostics_error(&(build)->diagnostics, SPAN_NONE, __VA_ARGS__)

// driver.c

void build_init(Build *build, const BuildRequest *request);
void build_free(Build *build);

// Runs the work in a new build.
bool build_run(const BuildRequest *request, const CompileJob *job, bool (*work)(Build *build));

// stack.c

// Runs the work on a large stack. Returns false if the work does, or reports an error.
bool stack_run(Build *build, bool (*work)(Build *build));

// sources.c: which files make up the program.

void sources_collect(Build *build);
const char *sources_find_home(Build *build);
SourceUnit *sources_new_unit(Build *build, Name name, bool is_library);

// Adds the module of this name from the asker's folder, if it has one; else gives NULL.
SourceUnit *sources_add_sibling(Build *build, const SourceUnit *asker, Name name);
Name sources_module_name(Build *build, const char *path);
bool sources_is_module_name(Name name);

// files.c: paths and folders.

const char *file_extension(const char *path); // "" if it has none
bool file_is_regular(const char *path);
bool file_is_folder(const char *path);
bool file_is_same(const char *a, const char *b);
const char *file_real_path(Build *build, const char *path);
const char *file_join(Build *build, const char *folder, const char *name);
const char *file_folder_of(Build *build, const char *path);

// The names in a folder, sorted, without hidden ones.
TextVec file_list_folder(Build *build, const char *folder);
void file_write(Build *build, const char *path, const Buffer *contents);

// The contents of a file, until file_unmap_all.
Part file_map(Build *build, const char *path);
void file_unmap_all(Build *build);

// Others see the old file or the new one, never a part.
void file_replace(Build *build, const char *path, const void *bytes, size_t length);

// generate.c

// Gives a unit that has a grammar its texts, unless a generated file that will do lies beside it.
void generate_unit(Build *build, SourceUnit *source);

// check.c: parsing and typing.

void check_start(Build *build);
void check_unit(Build *build, SourceUnit *source);

// Types the unit's one file only to show its signature, which may have weak variables.
const TypedUnit *check_infer(Build *build, SourceUnit *source);

// Reports that `units`, from `first` on, each need the next, and the last needs `first`.
_Noreturn void check_report_cycle(Build *build, const SourceUnitVec *units, const SourceUnit *first,
                                  Span use);

// Gives the unit its `interface`, from its signature.
void check_save_interface(Build *build, SourceUnit *source);

// Reads the signature in the unit's `interface`. `resolver` is NULL for the usual one.
struct UnitResolver;
void check_read_interface(Build *build, SourceUnit *source, const struct UnitResolver *resolver);

// What a compiled file means by a name. It may be missing.
Unit *check_resolve(Build *build, UnitName name);

// The interfaces that have been read from compiled files.
UnitImportVec check_imports(Build *build, const SourceUnit *importer);

// program.c: lowers and saves the sources, and puts them in `link_order`.

void program_order_sources(Build *build);

// link.c: from `build->native` and the C files to the executable.

void link_native(Build *build, const char *output);

// Gives the path of a shared object that holds the C files and needs their libraries.
// `in_vm` has the names that the VM defines.
const char *link_stubs(Build *build, const Map *in_vm);

// A file of the runtime, as CRIA_RUNTIME chooses it: `stem`, "_debug" or not, and `extension`.
const char *link_runtime_file(Build *build, const char *stem, const char *extension);
_Noreturn void link_report_missing(Build *build, const CoreExternal *external);

// pack.c: from `build->bytecode` to the executable.

void pack_bytecode(Build *build, const char *output);

// plugin.c: from `build->native` or `build->bytecode` to a plugin.

void plugin_write(Build *build, const char *output);

// output.c: the executable appears whole or not at all.

typedef struct {
    const char *path;
    const char *provisional; // what to write
} Output;

Output output_begin(Build *build);
void output_commit(Build *build, Output output);

// commands.c: other programs, and the files that they work on.

typedef struct {
    TextVec words;
    const char *output; // the file that gets its standard output, or NULL
    const char *errors; // likewise for its standard error
    int process;
} Command;

void command_add(Build *build, Command *command, const char *word);
void command_add_all(Build *build, Command *command, const TextVec *words);
void command_start(Build *build, Command *command);
bool command_wait(Command *command); // true if it succeeded
uint32_t driver_processor_count(void);

// The path of a new file in the temporary folder.
const char *scratch_file(Build *build, const char *suffix);
void scratch_remove(Build *build);
