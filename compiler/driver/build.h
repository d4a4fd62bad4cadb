// One run of the compiler: the state that the driver's files share. Any step may report an error
// and leave through the diagnostics; driver.c then cleans up.
#pragma once
#include "common/base/map.h"
#include "compiler/bytecode/bytecode.h"
#include "compiler/driver/driver.h"
#include "compiler/link/machines.h"
#include "compiler/lower/lower.h"
#include "compiler/typing/units.h"

typedef enum { STEP_NOT_STARTED, STEP_RUNNING, STEP_DONE } StepState;

typedef struct SourceUnit SourceUnit;
typedef VEC(SourceUnit *) SourceUnitVec;
typedef struct Project Project;
typedef struct Component Component;

// How a dune file says to compile a .mly file.
typedef struct {
    const char *program; // NULL if none does
    TextVec arguments;
    Span stanza;
} Generator;

// The paths of a module's files. Any may be NULL.
typedef struct {
    const char *implementation, *interface;
    const char *implementation_text, *interface_text; // generated, in place of the files; or NULL
    const char *grammar; // a .mll or .mly file, from which the others may be generated
    Generator generator;
    Span rule; // a dune rule that would make one of them, which is missing
} ModuleFiles;

typedef struct {
    const char *path;
    TextVec options; // besides the request's
} CFile;

// A compilation unit, and how far it has come.
struct SourceUnit {
    Unit unit;
    ModuleFiles files;
    Component *component;     // its dune library or executable, or NULL
    Name short_name;          // what its component calls it
    const char *preprocessor; // from its component's flags, or NULL
    TextVec warnings;         // likewise
    bool is_enlisted;         // in `user_units`
    bool is_optional;         // in a dune library, and so far not known to be needed at run time
    UnitOptions options;
    StepState signature_state, link_state;
    SourceUnitVec mentions; // the user's units that its text names
    TypedUnit *typed;
    LoweredUnit lowered;
};

typedef struct {
    const BuildRequest *request;
    const Machine *machine;
    Arena arena;       // lasts for the whole build
    Arena front_arena; // syntax and types, which are freed once the program is in Core
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    const char *home;    // the folder of the library, the headers and the runtimes
    const char *scratch; // a temporary folder, or NULL until one is needed
    TextVec scratch_files;
    Typer *typer;
    SourceUnitVec user_units; // in the order given; a dune project's join when they are needed
    Project *project;         // NULL without dune files
    WarningSet warnings;      // at the start of each file
    Map user_units_by_name, library_units_by_name;
    SourceUnitVec loading;       // the units whose checking is under way, outermost first
    const SourceUnit *last_unit; // in the program, which is named after it
    VEC(CFile) c_files;
    TextVec link_options; // the request's, then those of dune files
    CoreProgram program;
    NativeOutput native;
    BytecodeOutput bytecode;
    Buffer packed; // the whole of a bytecode executable
} Build;

#define BUILD_FAIL(build, ...) diagnostics_error(&(build)->diagnostics, SPAN_NONE, __VA_ARGS__)

static inline bool texts_contain(const TextVec *texts, const char *text) {
    VEC_EACH (other, texts)
        if (strcmp(*other, text) == 0)
            return true;
    return false;
}

// driver.c

void build_init(Build *build, const BuildRequest *request);
void build_free(Build *build);

// stack.c

// Runs the work on a large stack. Returns false if the work does, or reports an error.
bool stack_run(Build *build, bool (*work)(Build *build));

// sources.c: which files make up the program.

void sources_collect(Build *build);
const char *sources_find_home(Build *build);
SourceUnit *sources_library_unit(Build *build, Name name); // NULL if the library has none

SourceUnit *sources_new_unit(Build *build, Name name, bool is_library);

// Finishes a user's unit, once its files are known.
void sources_complete_unit(Build *build, SourceUnit *source);

// Makes a user's unit part of the program, unless it is already.
void sources_enlist(Build *build, SourceUnit *source);
void sources_add_c_file(Build *build, const char *path, TextVec options);
Name sources_module_name(Build *build, const char *path);
bool sources_is_module_name(Name name);
bool sources_is_ocaml_extension(const char *extension);

// Where `files` keeps the path that has this extension, which must be one of OCaml's.
const char **sources_slot(ModuleFiles *files, const char *extension);

// files.c: paths and folders.

const char *file_extension(const char *path); // "" if it has none
bool file_is_regular(const char *path);
bool file_is_folder(const char *path);
bool file_is_same(const char *a, const char *b);
const char *file_real_path(Build *build, const char *path);
const char *file_join(Build *build, const char *folder, const char *name);
const char *file_folder_of(Build *build, const char *path);

// Like file_join, but without leading `..` where they can be dropped: messages show the result.
const char *file_resolve(Build *build, const char *folder, const char *relative);

// Of real paths. A folder is inside itself.
bool file_is_inside(const char *path, const char *folder);

// The names in a folder, sorted, without hidden ones.
TextVec file_list_folder(Build *build, const char *folder);
void file_write(Build *build, const char *path, const Buffer *contents);

// dune_project.c

// Returns false, having added nothing, unless the path is a folder with a dune file, or names an
// executable that one defines.
bool project_open(Build *build, const char *path);

// Enlists the main module, if no source outside the projects makes the program.
void project_choose_program(Build *build);
SourceUnit *project_find_unit(Build *build, const SourceUnit *asker, Name name);

// The shell command for a unit of a component, or NULL.
const char *project_preprocessor(Build *build, const SourceUnit *source);

// Puts libraries before their users in `user_units`, and the main module last.
void project_order_units(Build *build);

// generate.c

// Gives a unit that has a grammar its texts, unless a generated file that will do lies beside it.
void generate_unit(Build *build, SourceUnit *source);

// check.c: parsing and typing.

void check_start(Build *build);
void check_unit(Build *build, SourceUnit *source);

// Reports that `units`, from `first` on, each need the next, and the last needs `first`.
_Noreturn void check_report_cycle(Build *build, const SourceUnitVec *units, const SourceUnit *first,
                                  Span use);

// program.c: lowers the units that are reached, and puts them in order in `build->program`.

void program_join_units(Build *build);

// link.c: from `build->native` and the C files to the executable.

void link_native(Build *build, const char *output);

// Gives the path of a shared object that holds the C files and needs their libraries.
const char *link_stubs(Build *build);

// A file of the runtime, as CRIA_RUNTIME chooses it: `stem`, "_debug" or not, and `extension`.
const char *link_runtime_file(Build *build, const char *stem, const char *extension);
_Noreturn void link_report_missing(Build *build, const CoreExternal *external);

// pack.c: from `build->bytecode` to the executable.

void pack_bytecode(Build *build, const char *output);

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
