#include "profiler/analysis/patterns.h"

#include "profiler/analysis/pairs.h"

#include <stdlib.h>
#include <string.h>

void patterns_add(Patterns *patterns, const char *text) {
    regex_t *expression = array_resize(NULL, 1, sizeof *expression);
    if (regcomp(expression, text, REG_EXTENDED | REG_NOSUB) != 0) {
        free(expression);
        expression = NULL;
    }
    patterns->items = array_resize(patterns->items, patterns->count + 1, sizeof(Pattern));
    patterns->items[patterns->count++] = (Pattern){.text = text, .expression = expression};
}

static bool matches(const Pattern *pattern, const char *name) {
    return strstr(name, pattern->text) ||
           (pattern->expression && regexec(pattern->expression, name, 0, NULL, 0) == 0);
}

bool patterns_match(Patterns *patterns, const char *function, const char *file) {
    bool any = false;
    for (uint32_t i = 0; i < patterns->count; i++) {
        Pattern *pattern = &patterns->items[i];
        if (matches(pattern, function) || matches(pattern, file))
            any = pattern->has_matched = true;
    }
    return any;
}

void patterns_free(Patterns *patterns) {
    for (uint32_t i = 0; i < patterns->count; i++) {
        if (patterns->items[i].expression)
            regfree(patterns->items[i].expression);
        free(patterns->items[i].expression);
    }
    free(patterns->items);
    *patterns = (Patterns){0};
}
