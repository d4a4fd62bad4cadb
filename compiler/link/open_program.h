// Open programs: plugins, and the executables that load them. Each exports the modules of all its
// units, and a plugin imports those that it lacks, through calls of runtime/prims/plugins. So the
// optimiser keeps what is exported, and assumes nothing of what is imported.
#pragma once
#include "compiler/driver/build.h"
#include "compiler/unit/saved_core.h"

typedef struct {
    Build *build;
    Map imports, interfaces; // by their names in the manifest
    uint32_t unit_count;
    VEC(Core *) import_indexes; // they follow those of the units
} OpenProgram;

// Whether a program that loads plugins has this standard unit, even if it does not use it.
bool open_program_offers(Name standard_unit);

// These add to the end of the program. The variable holds the unit's module from there on.
CoreVar *open_program_import(OpenProgram *open, UnitName unit);
void open_program_export(OpenProgram *open, const Implementation *unit);

void open_program_note_interface(OpenProgram *open, UnitImport interface);

// Notes the C functions that a unit declares, which other units may call.
void open_program_note_externals(OpenProgram *open, const Implementation *unit);

// Completes `build->manifest`. An executable hands that to the runtime before anything else.
void open_program_finish(OpenProgram *open);

// Curries the functions that have more than PLUGIN_LARGEST_ARITY parameters. Call it once the
// program is optimised.
void open_program_limit_arities(CoreProgram *program);
