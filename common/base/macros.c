#include "common/base/macros.h"

#include <stdio.h>
#include <stdlib.h>

void internal_error(const char *file, int line, const char *what) {
    fprintf(stderr, "cria: internal error at %s:%d: %s\n", file, line, what);
    abort();
}

void out_of_memory(void) {
    fputs("cria: out of memory\n", stderr);
    exit(2);
}
