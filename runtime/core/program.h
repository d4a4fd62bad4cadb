// The running program's tables (common/abi/program.h), as plugins extend them.
//
// Loading a plugin appends to every table, and points `cria_process.program` at a new Program with
// the greater counts. A number or a pointer that was once valid stays so, and keeps its meaning.
// The two tables that are too large to copy, or whose address is in the code, go on elsewhere.
#pragma once
#include "runtime/core/process.h"

enum { PLUGIN_SITE_ROOM = 8 << 20, PLUGIN_FILE_ROOM = 64 << 10 };

typedef struct {
    // The counts of the executable alone.
    size_t first_site, first_file, first_global;
    Site *sites;
    uintptr_t *globals;
} PluginTables;

extern PluginTables cria_plugin_tables;

static inline const Site *program_site(size_t number) {
    const PluginTables *added = &cria_plugin_tables;
    return LIKELY(number < added->first_site) ? &cria_process.program->sites[number]
                                              : &added->sites[number - added->first_site];
}

static inline value *program_global(size_t index) {
    const PluginTables *added = &cria_plugin_tables;
    return (value *)(LIKELY(index < added->first_global)
                         ? &cria_process.program->globals[index]
                         : &added->globals[index - added->first_global]);
}

// Counts that the sites and the files never pass, whatever is loaded later.

static inline size_t program_site_limit(void) {
    bool grows = cria_process.program->flags & PROGRAM_LOADS_PLUGINS;
    return cria_plugin_tables.first_site + (grows ? PLUGIN_SITE_ROOM : 0);
}

static inline size_t program_file_limit(void) {
    bool grows = cria_process.program->flags & PROGRAM_LOADS_PLUGINS;
    return cria_plugin_tables.first_file + (grows ? PLUGIN_FILE_ROOM : 0);
}
