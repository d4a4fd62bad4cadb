#include "common/os/replacement.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void forget(Replacement *replacement) {
    free(replacement->draft);
    free(replacement->target);
    *replacement = (Replacement){0};
}

bool replacement_begin(Replacement *replacement, const char *path) {
    replacement->target = strdup(path);
    if (!replacement->target || asprintf(&replacement->draft, "%s.tmp-XXXXXX", path) < 0)
        out_of_memory();
    int descriptor = mkstemp(replacement->draft);
    if (descriptor < 0) {
        forget(replacement);
        return false;
    }
    close(descriptor);
    unlink(replacement->draft);
    return true;
}

bool replacement_commit(Replacement *replacement) {
    bool is_moved = rename(replacement->draft, replacement->target) == 0;
    (is_moved ? forget : replacement_abandon)(replacement);
    return is_moved;
}

void replacement_abandon(Replacement *replacement) {
    int cause = errno;
    if (replacement->draft)
        unlink(replacement->draft);
    forget(replacement);
    errno = cause;
}
