// ocamldep -sort. The order is OCaml's own, since it becomes the order in which modules start:
// passes over the files, in turn forwards and backwards, print each whose needs are met.
#include "cli/ocaml/ocamldep.h"
#include "cli/ocaml/tools.h"
#include "common/base/map.h"
#include "common/base/name.h"
#include "compiler/driver/driver.h"

#include <stdio.h>

typedef struct {
    const ScannedFile *file;
    Name module;
    bool is_printed;
} Entry;

typedef struct {
    NameTable names;
    Map interfaces, implementations; // from a module to its Entry
} Index;

static bool is_pending(const Entry *entry) {
    return entry && !entry->is_printed;
}

static bool is_ready(Index *index, const Entry *entry) {
    bool is_interface = entry->file->is_interface;
    if (!is_interface && is_pending(map_get(&index->interfaces, entry->module)))
        return false;
    VEC_EACH (text, &entry->file->modules) {
        Name module = name_of(&index->names, *text);
        const Entry *interface = map_get(&index->interfaces, module);
        if (is_pending(interface) ||
            (!(is_interface && interface) && is_pending(map_get(&index->implementations, module))))
            return false;
    }
    return true;
}

// Returns how many it printed.
static uint32_t run_pass(Index *index, Entry *entries, uint32_t count, bool is_backwards) {
    uint32_t printed = 0;
    for (uint32_t i = 0; i < count; i++) {
        Entry *entry = &entries[is_backwards ? count - 1 - i : i];
        if (entry->is_printed || !is_ready(index, entry))
            continue;
        printf("%s ", entry->file->path);
        entry->is_printed = true;
        printed++;
    }
    return printed;
}

bool sort_files_print(Arena *arena, const ScannedFiles *files) {
    Index index = {0};
    Entry *entries = ARENA_ARRAY(arena, Entry, files->count);
    for (uint32_t i = 0; i < files->count; i++) {
        const ScannedFile *file = &files->items[i];
        entries[i] = (Entry){file, name_of(&index.names, driver_module_name(arena, file->path))};
        map_put(arena, file->is_interface ? &index.interfaces : &index.implementations,
                entries[i].module, &entries[i]);
    }
    uint32_t left = files->count;
    for (uint32_t pass = 0, printed = 1; printed > 0; pass++) {
        printed = run_pass(&index, entries, files->count, pass % 2);
        left -= printed;
    }
    if (left > 0)
        fputs("Error: These files are in a dependency cycle, or need one, and are not sorted:\n",
              stderr);
    for (uint32_t i = 0; i < files->count; i++) {
        if (!entries[i].is_printed) {
            fprintf(stderr, "       %s\n", entries[i].file->path);
            printf("%s ", entries[i].file->path);
        }
    }
    putchar('\n');
    name_table_free(&index.names);
    return left == 0;
}
