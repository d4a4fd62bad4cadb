// Gives units their signatures, in the order in which the type checker asks for them. Every unit
// sees the others through their saved interfaces, even those that this build has just checked.
#pragma once
#include "compiler/driver/build.h"
#include "compiler/unit/saved_signature.h"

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
void check_read_interface(Build *build, SourceUnit *source, const UnitResolver *resolver);

// What a compiled file means by a name. It may be missing.
Unit *check_resolve(Build *build, UnitName name);

// The interfaces that have been read from compiled files.
UnitImportVec check_imports(Build *build, const SourceUnit *importer);
