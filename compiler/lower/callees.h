// Whether it is plain which function an expression gives. ocamlopt evaluates such a callee after
// its arguments, and any other before them.
#pragma once
#include "compiler/lower/lowerer.h"

// Notes what a variable is bound to, if that may lead to a function.
void callees_note(Lowerer *lower, const CoreVar *var, const Core *bound);
// Likewise for a function of a `let rec`, whose code is yet to come.
void callees_note_recursive(Lowerer *lower, const CoreVar *var);

bool callee_comes_last(const Lowerer *lower, const Core *callee, CoreVec arguments);
