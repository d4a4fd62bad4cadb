// One run of the compiler: the state that the driver's files share. Any step may report an error
// and leave through the diagnostics; driver.c then cleans up.
#pragma once
#include "common/base/map.h"
#include "compiler/bytecode/bytecode.h"
#include "compiler/driver/driver.h"
#include "compiler/flow/native.h"
#include "compiler/lower/lower.h"
#include "compiler/typing/units.h"

typedef enum { STEP_NOT_STARTED, STEP_RUNNING, STEP_DONE } StepState;

typedef struct SourceUnit SourceUnit;
typedef VEC(SourceUnit *) SourceUnitVec;

// A compilation unit, and how far it has come.
struct SourceUnit {
    Unit unit;
    const char *implementation, *interface; // paths; one may be NULL
    UnitOptions options;
    StepState signature_state, link_state;
    SourceUnitVec mentions; // the user's units that its text names
    TypedUnit *typed;
    LoweredUnit lowered;
};

typedef struct {
    const BuildRequest *request;
    Arena arena;       // lasts for the whole build
    Arena front_arena; // syntax and types, which are freed once the program is in Core
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    const char *home;    // the folder of the library, the headers and the runtimes
    const char *scratch; // a temporary folder, or NULL until one is needed
    TextVec scratch_files;
    Typer *typer;
    SourceUnitVec user_units; // in the order given
    Map user_units_by_name, library_units_by_name;
    SourceUnitVec loading;       // the units whose checking is under way, outermost first
    const SourceUnit *last_unit; // in the program, which is named after it
    TextVec c_files;
    CoreProgram program;
    NativeOutput native;
    BytecodeOutput bytecode;
    Buffer packed; // the whole of a bytecode executable
} Build;

#define BUILD_FAIL(build, ...) diagnostics_error(&(build)->diagnostics, SPAN_NONE, __VA_ARGS__)

// sources.c: which files make up the program.

void sources_collect(Build *build);
const char *sources_find_home(Build *build);
SourceUnit *sources_library_unit(Build *build, Name name); // NULL if the library has none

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
