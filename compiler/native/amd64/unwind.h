// The .eh_frame section, by which debuggers and C's unwinder find each function's caller.
#pragma once
#include "compiler/native/amd64/operands.h"
#include "compiler/native/amd64/relax.h"
#include "compiler/object/object.h"

typedef struct {
    Spot spot;
    uint32_t end; // of its rule in `rules`
} UnwindNote;

// Of the function in hand.
typedef struct {
    VEC(UnwindNote) notes;
    Buffer rules;
} Unwind;

// Writes what holds on entry to any function.
void unwind_start(Object *object);

// Notes a .cfi directive. Returns false if it is none that Cria knows.
bool unwind_note(Unwind *unwind, Arena *arena, Spot spot, const Line *line);

// Writes the notes of the function that has just been placed, and forgets them.
void unwind_end_function(Unwind *unwind, Object *object, const OpenCode *code);
