// OCaml's Marshal format, as far as syntax trees use it: integers, strings and blocks.
#pragma once
#include "common/base/buffer.h"
#include "common/base/vec.h"

typedef enum { DATUM_INTEGER, DATUM_STRING, DATUM_BLOCK } DatumKind;

// A zeroed Datum is the integer 0, which is also None, [] and false.
typedef struct Datum {
    uint8_t kind, tag;
    uint32_t size; // bytes of a string, or fields of a block
    union {
        int64_t integer;
        const char *bytes; // not followed by a NUL
        struct Datum *fields;
    };
} Datum;

typedef struct {
    Datum root;         // shared blocks stay shared, so it may hold a cycle
    VEC(Datum) objects; // each string and block, once
} Unmarshalled;

// Reads one value from [*at, end) and advances past it. Strings point into the input. Returns false
// if it is damaged, or holds anything that a Datum cannot.
bool marshalled_read(Arena *arena, const char **at, const char *end, Unmarshalled *result);
void marshalled_write(Buffer *out, const Datum *root);
