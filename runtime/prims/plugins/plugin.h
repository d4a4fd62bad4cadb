// Loading a plugin (common/abi/plugin.h), step by step. Dynlink lets one thread do so at a time.
#pragma once
#include "common/abi/plugin.h"
#include "runtime/core/program.h"

#include <limits.h>
#include <string.h>

// As Dynlink's type `failure` numbers them.
typedef enum { PLUGIN_CANNOT_OPEN, PLUGIN_IS_NONE, PLUGIN_LACKS_SYMBOL } PluginFailure;

typedef struct {
    char path[PATH_MAX];
    bool is_native, is_private;

    // While it is open.
    int descriptor;
    const char *file;
    size_t file_bytes;
    PluginTrailer trailer;

    // Once it is mapped.
    void *c_code; // dlopen's handle, or NULL
    char *start, *end;
    const Program *program;

    PluginFailure failure;
    char cause[512];
} Plugin;

// Each step that gives false has filled in `failure` and `cause`.
bool plugin_fail(Plugin *plugin, PluginFailure failure, const char *format, ...) PRINTF_LIKE(3, 4);

// file.c

// Checks that the file is a whole plugin for this engine, so that the later steps can trust it.
bool plugin_open(Plugin *plugin);
void plugin_close(Plugin *plugin);

// mapping.c

// Sets addresses aside for all plugins, before the C heap can grow over them.
void plugin_reserve_room(void);

// Maps and relocates it, and adds its tables to the program's.
bool plugin_link(Plugin *plugin);

// tables.c

// The low bits of a header in the next plugin, with the number that its shape will have.
uintptr_t plugin_renumber_header(uintptr_t header);

// Appends the tables of a plugin that is relocated, and renumbers what its frames say of sites.
bool plugin_add_tables(Plugin *plugin);
