// The order in which a program is compiled, for any back end. Routines are built one at a time,
// each after those that it defines or names, so that only calls within a cycle go to code that is
// not yet known. What nothing names is left out.
#pragma once
#include "compiler/flow/image/image.h"

// Takes a function in high Flow to the back end's own code, marks its routine as compiled, and
// frees it. It may leave the last steps to another thread.
typedef void FunctionFinisher(void *context, FlowFunction *function);

// Lays out the static blocks in `data`, and gives the routine that runs the program.
const Routine *compile_in_order(Image *data, FunctionFinisher *finish, void *context);
