// The patterns of --focus and --hide. A pattern matches a name that contains it, either literally
// or as an extended regular expression, so that `Main.run.(fun)` and `^Cache|^Store` both work.
#pragma once
#include "common/base/macros.h"

#include <regex.h>

typedef struct {
    const char *text;
    regex_t *expression; // NULL if the text is not one
    bool has_matched;
} Pattern;

typedef struct {
    Pattern *items;
    uint32_t count;
} Patterns;

void patterns_add(Patterns *patterns, const char *text);
bool patterns_match(Patterns *patterns, const char *function, const char *file);
void patterns_free(Patterns *patterns);
