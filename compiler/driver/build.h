// One run of the compiler: the state that the driver's files share. Any step may report an error
// and leave through the diagnostics; driver.c then cleans up.
#pragma once
#include "common/base/map.h"
#include "common/os/replacement.h"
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
    Replacement output; // the executable, while it is being written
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

void build_init(Build *build, const BuildRequest *request);
void build_free(Build *build);

// Runs the work in a new build.
bool build_run(const BuildRequest *request, const CompileJob *job, bool (*work)(Build *build));
