// What a project's dune files declare, as far as a glance shows: enough to choose an executable,
// to tell what is vendored, and to name every library that a failed build lacked. How anything is
// built is left to dune, which also reports any fault in these files.
#pragma once
#include "common/base/vec.h"

typedef enum { STANZA_LIBRARY, STANZA_EXECUTABLE, STANZA_TEST } StanzaKind;

typedef struct {
    StanzaKind kind;
    const char *folder; // from the root: "" or "bin/"
    TextVec names, public_names;
    TextVec libraries; // that it uses, rewriters among them
    bool is_vendored;
} Stanza;

typedef VEC(Stanza) Stanzas;

Stanzas stanzas_find(Arena *arena, const char *root);

// Whether a file, named from the root, lies in a folder that a `vendored_dirs` covers.
bool stanzas_is_vendored(Arena *arena, const char *root, const char *path);
