// The line table of an object's code, in DWARF 4, for debuggers and for profilers of time.
#pragma once
#include "compiler/object/object.h"

// A zeroed LineTable is empty and ready.
typedef struct {
    Buffer program;
    uint32_t offset, file, line; // of the last row
} LineTable;

// Says that the code from `offset` on comes from that line. Offsets never fall.
void lines_add(LineTable *table, uint32_t offset, uint32_t file, uint32_t line);

// Writes the table, and a unit that covers all the code, by which readers find it. `paths` names
// the files by their index. Frees the table.
void lines_finish(LineTable *table, Object *object, const char *const *paths, size_t path_count);
