// "Did you mean": finds the names closest to one that is unknown.
#pragma once
#include "compiler/typing/types/typer.h"

typedef struct {
    Typer *typer;
    Name wanted;
    uint32_t distance; // of the names in `closest`; at first, the greatest worth suggesting
    VEC(Name) closest;
} Speller;

Speller speller_start(Typer *typer, Name wanted);
void speller_consider(Speller *speller, Name candidate);

// Adds a hint to the next error, if some name was close.
void speller_hint(Speller *speller);
