// Writes a plugin, as common/abi/plugin.h lays it out.
#pragma once
#include "compiler/driver/build.h"

void plugin_write(Build *build, const char *output);
