// Where the executable goes. It appears whole or not at all.
#pragma once
#include "compiler/driver/build.h"

// Gives the path to write it at.
const char *output_begin(Build *build);
void output_commit(Build *build);
