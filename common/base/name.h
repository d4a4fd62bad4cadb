// Interned strings. Within one table, equal texts are the same Name, so names compare with ==
// and serve as keys of a Map. A zeroed NameTable is empty and ready.
#pragma once
#include "common/base/arena.h"

#include <string.h>

typedef struct {
    uint32_t id; // dense, from 0, in order of first appearance
    uint32_t hash;
    uint32_t length;
    char text[]; // may hold NULs, and is followed by one
} NameEntry;

typedef const NameEntry *Name;

typedef struct {
    Arena arena;
    Name *slots;
    uint32_t count, capacity;
} NameTable;

Name name_intern(NameTable *table, const char *text, size_t length);
Name name_printf(NameTable *table, const char *format, ...) PRINTF_LIKE(2, 3);

// Orders names as String.compare orders their texts.
int name_compare(Name a, Name b);
void name_table_free(NameTable *table);

static inline Name name_of(NameTable *table, const char *text) {
    return name_intern(table, text, strlen(text));
}

static inline bool name_is(Name name, const char *text) {
    return name && name->length == strlen(text) && memcmp(name->text, text, name->length) == 0;
}
