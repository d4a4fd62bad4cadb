// Mutable variables in SSA form, found while the graph is being built: a read walks back through
// the predecessors, and adds a parameter to each block where paths meet.
#pragma once
#include "compiler/flow/flow.h"

typedef struct {
    FlowFunction *function;
    Map values;  // by block and variable: its value at the end of the block
    Map waiting; // by open block: the variables whose parameters have no arguments yet
} Mutables;

void mutables_write(Mutables *mutables, Block *block, const CoreVar *var, Inst *value);
Inst *mutables_read(Mutables *mutables, Block *block, const CoreVar *var);

// A block must have all its predecessors before it is read from, unless it is open.
void mutables_open(Mutables *mutables, Block *block);
void mutables_close(Mutables *mutables, Block *block);
