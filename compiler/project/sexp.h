// The S-expressions of dune files.
#pragma once
#include "compiler/source/diagnostics.h"

typedef struct Sexp Sexp;

typedef struct {
    const Sexp *items;
    uint32_t count;
} Sexps;

struct Sexp {
    const char *atom; // quoted or not; NULL for a list
    Sexps list;
    Span span;
};

// Reports the first syntax error, and leaves through the diagnostics.
Sexps sexp_parse(Arena *arena, Diagnostics *diagnostics, const SourceFile *file);

bool sexp_is(const Sexp *sexp, const char *atom);

// Whether it is a list that starts with this atom.
bool sexp_has_head(const Sexp *sexp, const char *head);

// The items of a list after the first. None for an atom, or for NULL.
Sexps sexp_tail(const Sexp *sexp);

// The first item of a list that is `(name ...)`, or NULL.
const Sexp *sexp_field(const Sexp *sexp, const char *name);
