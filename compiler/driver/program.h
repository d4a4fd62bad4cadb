// Puts the sources in the order in which they run: by their dependencies, and otherwise as given.
#pragma once
#include "compiler/driver/build.h"

void program_order_sources(Build *build);
